"""The result folders of the bridge commands that predict, compare, optimise and check."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from structsolve.model.bridge import Bridge
from structsolve.model.bridge_frame import skeleton_of
from structsolve.model.bridge_results import Assessment, Prediction
from structsolve.model.errors import listing
from structsolve.model.report import Report, TextTable
from structsolve.report.bridge_file import bridge_yaml
from structsolve.report.bridge_tables import (
    csv_rows,
    cutting_list,
    figures,
    listing_table,
    members_csv,
    prediction_remarks,
    prediction_row,
    prediction_summary,
    prediction_table,
)

_HEADLINES = ("mass_g", "failure_load_N", "failure_load_interval_N", "ideal_failure_load_N")


def _methods(predictions: Sequence[Prediction]) -> str:
    return ", ".join(dict.fromkeys(prediction.method for prediction in predictions))


def _mechanics(prediction: Prediction) -> Assessment:
    assert prediction.mechanics is not None
    return prediction.mechanics


def bridge_report(prediction: Prediction, *, plots: bool) -> Report:
    """Return the results of one design."""
    files = {"prediction.csv": csv_rows([prediction_row(prediction)])}
    title = []
    if mechanics := prediction.mechanics:
        title = [mechanics.bridge.title] if mechanics.bridge.title else []
        files["members.csv"] = members_csv(mechanics)
        if plots:
            from structsolve.report.bridge_plots import utilisation_png

            files["utilisation.png"] = utilisation_png(mechanics)
    display: list[str | TextTable] = [*title, prediction_table(prediction), *prediction_remarks(prediction)]
    return Report(prediction_summary(prediction), files, display)


def sizes_report(unknown: Sequence[str], predictions: Sequence[Prediction], *, plots: bool) -> Report:
    """Return a table over usual sizes. It has no headline, since any would rest on a guess."""
    sizes = [(_mechanics(p).bridge.span * 1e3, p.assumed_strands) for p in predictions]
    pairs = list(zip(sizes, predictions, strict=True))
    advice = (
        f"The {' and the '.join(unknown)} cannot be told from this, so these are usual sizes. "
        f"For one answer, give {' and '.join(f'--{name}' for name in unknown)}."
    )
    notes = [note for note in predictions[0].notes if all(note in p.notes for p in predictions)]
    summary = {
        "method": _methods(predictions),
        **dict.fromkeys(_HEADLINES),
        "unknown": unknown,
        "sizes": [prediction_summary(prediction) for prediction in predictions],
        "notes": notes,
    }
    rows = [{"span [mm]": span, "strands": strands} | prediction_row(p) for (span, strands), p in pairs]
    shown = [((figures(span), str(strands or "as given")), p) for (span, strands), p in pairs]
    files = {"sizes.csv": csv_rows(rows)}
    if plots:
        from structsolve.report.bridge_plots import comparison_png

        names = [f"{figures(span)} mm" + (f", {n} strands" if n else "") for span, n in sizes]
        files["sizes.png"] = comparison_png(names, predictions)
    return Report(summary, files, [advice, listing_table("", ("span [mm]", "strands"), shown), *notes])


def rows_report(rows: Sequence[tuple[str, Prediction | str]]) -> Report:
    """Return the results of named designs. Text in place of a prediction says why there is none."""
    answered = [(name, result) for name, result in rows if isinstance(result, Prediction)]
    blank = dict.fromkeys(prediction_row(answered[0][1])) if answered else {}
    table = [
        {"name": name}
        | (
            blank | {"problem": result}
            if isinstance(result, str)
            else prediction_row(result) | {"problem": None}
        )
        for name, result in rows
    ]
    summary = {
        "method": _methods([prediction for _, prediction in answered]),
        "designs": [{"name": name} | prediction_summary(prediction) for name, prediction in answered],
    }
    notes = dict.fromkeys(note for _, prediction in answered for note in prediction.notes)
    remarks = [f"{_holders(answered, note)}: {note}" for note in notes]
    listed = listing_table("", ("design", "method"), [((name, p.method), p) for name, p in answered])
    return Report(summary, {"predictions.csv": csv_rows(table)}, [listed, *remarks] if answered else [])


def _holders(rows: Sequence[tuple[str, Prediction]], note: str) -> str:
    return listing((name for name, prediction in rows if note in prediction.notes), 4)


def comparison_report(rows: Sequence[tuple[str, Prediction]], *, plots: bool) -> Report:
    """Return designs side by side, the strongest as built first."""
    ranked = sorted(rows, key=lambda row: -row[1].load.value)
    (strongest, first), (_, second) = ranked[:2]
    efficient = max(ranked, key=lambda row: row[1].load.value / row[1].mass.value)[0]
    lines = [f"Strongest: {strongest}. Strongest for its mass: {efficient}."]
    if second.load.high > first.load.low:
        lines.append("The first two intervals overlap: the better build may beat the better design.")
    report = rows_report(ranked)
    files = {"comparison.csv": report.files["predictions.csv"]}
    if plots:
        from structsolve.report.bridge_plots import comparison_png

        files["comparison.png"] = comparison_png(*zip(*ranked, strict=True))
    summary = {**report.summary, "strongest": strongest, "most_load_per_mass": efficient}
    return Report(summary, files, [*report.display, *lines])


def optimum_report(before: Prediction, after: Prediction, max_mass: float, *, plots: bool) -> Report:
    """Return an optimised bridge, its file and its cutting list, beside the one that it started from."""
    bridge, report = _mechanics(after).bridge, bridge_report(after, plots=plots)
    cuts = cutting_list(bridge)
    strands = math.ceil(sum(row["total_length [m]"] for row in cuts) / bridge.strand.length)
    comment = f"Optimised for a mass of at most {max_mass * 1e3:.4g} g, glue included."
    files = {"bridge.yaml": bridge_yaml(bridge, comment=comment).encode(), "cutting_list.csv": csv_rows(cuts)}
    pair = [
        ((name, figures(_mechanics(p).bridge.height * 1e3)), p)
        for name, p in (("start", before), ("optimised", after))
    ]
    cut_rows = [
        (
            str(row["bundles"]),
            str(row["strands"]),
            f"{row['length [mm]']:.1f}",
            listing(row["members"].split(" / "), 4),
        )
        for row in cuts
    ]
    display: list[str | TextTable] = [
        listing_table("", ("design", "height [mm]"), pair),
        TextTable(
            "Cutting list, from joint centre to joint centre",
            ("bundles", "strands", "length [mm]", "members"),
            cut_rows,
        ),
        f"It takes {strands} strands of {bridge.strand.length * 1e3:.0f} mm, before laps and offcuts.",
        f"One build in 20 weighs over {figures(after.mass.high * 1e3)} g: keep clear of a contest's limit.",
        *after.notes,
    ]
    summary = {"max_mass_g": max_mass * 1e3, "strands_needed": strands, "start": prediction_summary(before)}
    return Report({**report.summary, **summary}, {**report.files, **files}, display)


def description_report(bridge: Bridge, *, plots: bool) -> Report:
    """Return a bridge's size, and its mass if nothing is unknown."""
    truss = bridge.truss
    mass = None if bridge.unknowns else skeleton_of(bridge).mass(bridge) * 1e3
    summary = {
        "method": "check",
        "kind": "bridge",
        "joints": len(truss.nodes),
        "members": len(truss.members),
        "span_mm": bridge.span * 1e3 if bridge.to_scale else None,
        "mass_g": mass,
        "unknown": bridge.unknowns,
    }
    groups = ", ".join(f"{count} {group}" for group, count in Counter(bridge.groups).items())
    lines = [
        f"A bridge whose trusses have {len(truss.nodes)} joints and {len(truss.members)} members: {groups}."
    ]
    if mass is None:
        lines.append(f"Still unknown: {', '.join(bridge.unknowns)}.")
    else:
        lines.append(f"It spans {figures(bridge.span * 1e3)} mm and weighs {figures(mass)} g.")
    files = {}
    if plots:
        from structsolve.report.bridge_plots import drawing_png

        files["bridge.png"] = drawing_png(bridge)
    return Report(summary, files, lines)
