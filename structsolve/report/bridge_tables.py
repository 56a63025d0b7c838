"""A bridge prediction as a summary, as CSV tables and as text."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from structsolve.model.bridge import Bridge
from structsolve.model.bridge_frame import skeleton_of
from structsolve.model.bridge_results import Assessment, Estimate, Prediction
from structsolve.model.report import TextTable
from structsolve.model.units import GRAVITY
from structsolve.report.csv_table import csv_bytes

Row = dict[str, Any]
_MOST_SHOWN = 40


def csv_rows(rows: Sequence[Row]) -> bytes:
    """Return a CSV file of rows that all have the same headings."""
    return csv_bytes({name: [row[name] for row in rows] for name in rows[0]})


def _estimates(mass: Estimate, load: Estimate, ideal: float | None) -> Row:
    return {
        "mass_g": mass.value * 1e3,
        "mass_interval_g": mass.times(1e3)[1:],
        "failure_load_N": load.value,
        "failure_load_interval_N": load[1:],
        "failure_load_kgf": load.value / GRAVITY,
        "failure_load_interval_kgf": load.times(1 / GRAVITY)[1:],
        "load_per_mass": load.value / GRAVITY / mass.value,
        "ideal_failure_load_N": ideal,
    }


def prediction_summary(prediction: Prediction) -> Row:
    """Return the headline results, and under `mechanics` and `network` the answers behind them."""
    summary = {"method": prediction.method} | _estimates(
        prediction.mass, prediction.load, prediction.ideal_load
    )
    if mechanics := prediction.mechanics:
        bridge = mechanics.bridge
        summary |= {
            "span_mm": bridge.span * 1e3,
            "height_mm": bridge.height * 1e3,
            "width_mm": bridge.width and bridge.width * 1e3,
            "failure_mode": next(iter(mechanics.as_built_modes)),
            "weakest_member": mechanics.name_of(mechanics.as_built_member),
            "ideal_failure_mode": mechanics.ideal.mode,
            "ideal_weakest_member": mechanics.name_of(mechanics.ideal.member),
            "mechanics": _estimates(mechanics.mass, mechanics.as_built, mechanics.ideal.load)
            | {
                "strand_mass_g": mechanics.strand_mass * 1e3,
                "buckling_load_N": None if math.isinf(mechanics.buckling_load) else mechanics.buckling_load,
                "deflection_mm": mechanics.deflection * 1e3,
                "failure_modes": mechanics.as_built_modes,
            },
        }
    if answer := prediction.network:
        # Outside its range a network's numbers mean nothing, so they are not given.
        ideal = answer.ideal_load.value if answer.ideal_load else None
        numbers = {} if answer.outside else _estimates(answer.mass, answer.load, ideal)
        summary["network"] = {"name": answer.network, "outside_range": answer.outside or None} | numbers
    assumed = {"strands": prediction.assumed_strands} if prediction.assumed_strands else {}
    return summary | assumed | {"notes": prediction.notes}


def prediction_row(prediction: Prediction) -> Row:
    """Return the headline as one row of a CSV file."""
    mass, load, summary = prediction.mass.times(1e3), prediction.load, prediction_summary(prediction)
    network = summary.get("network", {})
    return {
        "method": prediction.method,
        **dict(zip(("mass [g]", "mass_low [g]", "mass_high [g]"), mass, strict=True)),
        **dict(zip(("failure_load [N]", "failure_load_low [N]", "failure_load_high [N]"), load, strict=True)),
        "failure_load [kgf]": summary["failure_load_kgf"],
        "load_per_mass [kgf/kg]": summary["load_per_mass"],
        "ideal_failure_load [N]": prediction.ideal_load,
        "failure_mode": summary.get("failure_mode"),
        "weakest_member": summary.get("weakest_member"),
        "network_mass [g]": network.get("mass_g"),
        "network_failure_load [N]": network.get("failure_load_N"),
    }


def members_csv(mechanics: Assessment) -> bytes:
    """Return every member of the 3D frame at the ideal failure load."""
    bridge, skeleton = mechanics.bridge, mechanics.skeleton
    return csv_bytes(
        {
            "member": skeleton.member_names,
            "group": np.array([*bridge.groups, "bracing"])[skeleton.owners],
            "strands": skeleton.counts(bridge),
            "length [mm]": skeleton.lengths * 1e3,
            "mass [g]": skeleton.strand_masses(bridge) * 1e3,
            "N [N]": mechanics.axial,
            "M [N*mm]": mechanics.moment * 1e3,
            "stress [MPa]": mechanics.stress / 1e6,
            "utilisation": mechanics.utilisation,
        }
    )


def cutting_list(bridge: Bridge) -> list[Row]:
    """Return the bundles to make, for both trusses and the bracing, with like ones in one row."""
    skeleton = skeleton_of(bridge)
    sizes = list(
        zip((skeleton.lengths * 1e3).round(1).tolist(), skeleton.counts(bridge).tolist(), strict=True)
    )
    names: dict[tuple[float, int], list[str]] = {}
    for index, (size, name) in enumerate(zip(sizes, skeleton.member_names, strict=True)):
        if index // len(bridge.strands) != 1:  # the far truss repeats the near one's names
            names.setdefault(size, []).append(name)
    return [
        {
            "members": " / ".join(names[length, strands]),
            "length [mm]": length,
            "strands": strands,
            "bundles": bundles,
            "splices_per_strand": math.ceil(length / (bridge.strand.length * 1e3) - 1e-9) - 1,
            "total_length [m]": length * strands * bundles / 1e3,
        }
        for (length, strands), bundles in Counter(sizes).items()
    ]


def figures(value: float) -> str:
    """Return a number to three figures, or whole if it has more."""
    return f"{value:.0f}" if abs(value) >= 99.95 else f"{value:.3g}"


def _with_interval(estimate: Estimate, factor: float = 1.0) -> str:
    return "{} ({} to {})".format(*map(figures, estimate.times(factor)))


def prediction_table(prediction: Prediction) -> TextTable:
    """Return the headline's column, and beside it the other answers."""
    columns = {prediction.method: (prediction.mass, prediction.load, prediction.ideal_load)}
    if mechanics := prediction.mechanics:
        columns.setdefault("mechanics", (mechanics.mass, mechanics.as_built, mechanics.ideal.load))
    if (answer := prediction.network) and not answer.outside:
        columns.setdefault(
            answer.network, (answer.mass, answer.load, answer.ideal_load and answer.ideal_load.value)
        )
    labels = (
        "mass [g]",
        "failure load as built [N]",
        "failure load as built [kgf]",
        "load / mass",
        "ideal load [N]",
    )
    cells = [
        (
            _with_interval(mass, 1e3),
            _with_interval(load),
            _with_interval(load, 1 / GRAVITY),
            figures(load.value / GRAVITY / mass.value),
            "" if ideal is None else figures(ideal),
        )
        for mass, load, ideal in columns.values()
    ]
    return TextTable("", ("with 90% intervals", *columns), list(zip(labels, *cells, strict=True)))


def prediction_remarks(prediction: Prediction) -> list[str]:
    """Return how the bridge fails, and what the user should know about the answer."""
    lines = []
    if mechanics := prediction.mechanics:
        mode, share = next(iter(mechanics.as_built_modes.items()))
        lines += [
            f"As built, {share:.0%} of simulated builds fail by {_in_words(mode)}, and "
            f"{mechanics.name_of(mechanics.as_built_member)} is the likeliest member to go.",
            f"A perfect build fails by {_in_words(mechanics.ideal.mode)} at "
            f"{mechanics.name_of(mechanics.ideal.member)}, "
            f"after sagging {figures(mechanics.deflection * 1e3)} mm.",
        ]
    if (answer := prediction.network) and answer.outside:
        lines.append(f"The network does not cover this bridge: {answer.outside}.")
    return [*lines, *prediction.notes]


def _in_words(mode: str) -> str:
    return "a joint giving way" if mode == "joint" else mode


def listing_table(
    title: str, header: Sequence[str], rows: Sequence[tuple[Sequence[str], Prediction]]
) -> TextTable:
    """Return a line for each prediction, after its own cells for `header`. A long list is cut short."""

    def cells(prediction: Prediction) -> tuple[str, ...]:
        summary = prediction_summary(prediction)
        weak = f"{summary['weakest_member']}, {summary['failure_mode']}" if prediction.mechanics else ""
        return (
            figures(summary["mass_g"]),
            _with_interval(prediction.load),
            figures(summary["failure_load_kgf"]),
            figures(summary["load_per_mass"]),
            "" if prediction.ideal_load is None else figures(prediction.ideal_load),
            "collapses unloaded" if prediction.ideal_load == 0 else weak,
        )

    results = ("mass [g]", "as built [N] (90%)", "[kgf]", "load / mass", "ideal [N]", "weakest")
    if len(rows) > _MOST_SHOWN:
        title = f"{title} (the first {_MOST_SHOWN} of {len(rows):,})"
    return TextTable(title, (*header, *results), [(*own, *cells(p)) for own, p in rows[:_MOST_SHOWN]])
