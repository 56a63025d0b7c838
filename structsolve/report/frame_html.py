"""A frame run as one printable page that needs no other file."""

from __future__ import annotations

import base64
import codecs
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from html import escape
from itertools import groupby
from typing import Any

import numpy as np

from structsolve import __version__
from structsolve.model import units as u
from structsolve.model.frame_digest import ENVELOPED, FrameDigest
from structsolve.model.structure import Structure
from structsolve.report.csv_table import heading
from structsolve.report.frame_summary import METHODS
from structsolve.report.frame_tables import Columns, unit_of

MOST_ROWS = 150
MOST_LINES = 1000
MOST_CHARACTERS = 100_000

_TABLES = {
    "reactions": "Reactions",
    "displacements": "Node displacements",
    "extremes": "Extremes in each member",
    "members": "Along the members",
    "reaction_envelope": "Envelope of reactions",
    "envelope": "Envelope along the members",
    "buckling": "Critical load factors",
    "modes": "Natural modes",
    "influence": "Influence lines",
    "moving": "Envelopes under moving loads",
    "moving_reactions": "Reactions under moving loads",
}
_CONVENTIONS = {
    "Axes": "x is to the right and y is up. Rotations and moments are positive counter-clockwise.",
    "Member axes": "x runs from the member's first node, and y is that turned counter-clockwise. "
    "u and w are the movements along them.",
    "Forces": "N is positive in tension. M is positive with tension on the member's −y side (sagging), "
    "and is drawn on the tension side. V = dM/dx.",
    "Reactions": "They act on the structure, in global axes.",
    "Scope": "A plane frame of elastic members with small rotations. Strength, and buckling out of the "
    "plane, are not checked.",
}
_STYLE = """
body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem; color: #1d2733; background: #fff;
       font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin-bottom: .2rem } h2 { margin-top: 2.4rem; border-bottom: 2px solid #1f5fa8 }
h3 { margin: 1.6rem 0 .4rem; font-size: 1rem } h2, h3 { break-after: avoid }
nav a { margin-right: 1.2rem; color: #1f5fa8 } .note { margin: .3rem 0; color: #59626d }
.warning { padding: .5rem .8rem; border-left: 4px solid #d9730d; background: #fdf3e7 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums;
        overflow-wrap: break-word }
th, td { padding: .15rem .7rem; border-bottom: 1px solid #dde1e6; text-align: right }
th { background: #eef2f7 } td { white-space: nowrap } tr, img { break-inside: avoid }
.text { max-width: 22rem; text-align: left; white-space: normal }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .3rem 1.2rem }
dt { font-weight: 600 } dd { margin: 0 }
pre { padding: .8rem; background: #f5f6f8; font-size: 12px; white-space: pre-wrap }
img { display: block; max-width: 100%; margin: .6rem 0; border: 1px solid #dde1e6; box-sizing: border-box }
@page { margin: 16mm }
@media print {
  body { max-width: none; margin: 0; padding: 0; font-size: 10pt } nav { display: none }
  table { font-size: 8pt } th, td { padding: .1rem .4rem } .table { overflow: visible }
  img { max-height: 225mm }
}
"""


def frame_html(
    digest: FrameDigest,
    summary: Mapping[str, Any],
    tables: Mapping[str, Columns],
    pictures: Mapping[str, bytes],
    name: str,
    source: bytes,
) -> bytes:
    """Return `report.html`. It holds no date or timing, so one input always gives one page.

    Args:
        summary, tables, pictures: What `frame_summary`, `frame_tables` and `frame_pictures` return. The
            summary may also have `settings` and `seed`, and `pictures` may be empty.
        name, source: The input file's name and content.
    """
    result, structure = digest.result, digest.result.structure
    sections = {
        "Summary": _summary(digest, summary, tables),
        "Checks": _checks(digest),
        "Conventions": [_conventions(structure)],
        "Diagrams": _diagrams(digest, pictures),
        "Tables": _tables(digest, tables),
        "Input": _input(structure, name, source, summary.get("settings", ())),
    }
    title = escape(structure.title or name)
    seed = f", seed {summary['seed']}" if "seed" in summary else ""
    page = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">",
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n<h1>{title}</h1>",
        _note(
            f"Nodes {summary['nodes']:,}, members {summary['members']:,}. Solved by structsolve "
            f"{__version__}: {METHODS[result.method]}{seed}."
        ),
        "<nav>" + " ".join(f'<a href="#{key.lower()}">{key}</a>' for key in sections) + "</nav>",
    ]
    for key, parts in sections.items():
        page += [f'<h2 id="{key.lower()}">{key}</h2>', *parts]
    return "\n".join([*page, "</html>\n"]).encode(errors="replace")


def _note(text: str, kind: str = "note") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _number_cell(value: float) -> str:
    return f"<td>{value + 0.0:.6g}" if value == value else "<td>"


def _table(title: str, columns: Mapping[str, Any], whole: str, count: int | None = None) -> str:
    """Return a table's first rows.

    Args:
        whole: The file that has every row, named if some are left out.
        count: How many rows there are, when `columns` holds only the first.
    """
    text_cell = cache(lambda text: f'<td class="text">{escape(text)}')
    count = count or len(next(iter(columns.values())))
    header, cells = [], []
    for name, column in columns.items():
        shown = column[:MOST_ROWS]
        values = shown.tolist() if isinstance(shown, np.ndarray) else shown
        is_text = bool(values) and isinstance(values[0], str)
        header.append(('<th class="text">' if is_text else "<th>") + escape(name))
        cells.append(map(text_cell if is_text else _number_cell, values))
    rows = "\n".join(["<tr>" + "".join(row) for row in zip(*cells, strict=True)])
    cut = _note(f"The first {MOST_ROWS} of {count:,} rows; {whole} has all.") if count > MOST_ROWS else ""
    return (
        f'<h3>{escape(title)}</h3>{cut}\n<div class="table"><table>\n<thead><tr>{"".join(header)}</thead>\n'
        f"{rows}\n</table></div>"
    )


def _columns(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Columns:
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def _summary(digest: FrameDigest, summary: Mapping[str, Any], tables: Mapping[str, Columns]) -> list[str]:
    structure, cases = digest.result.structure, summary["cases"]
    parts = [_note(f"Warning: {warning}", "warning") for warning in digest.warnings]
    if cases:
        governing, rows = structure.loads.combinations or cases, []
        for quantity in ENVELOPED:
            row = [quantity, unit_of(quantity, structure.units)]
            for side, best in (("min", min), ("max", max)):
                values = {name: cases[name][quantity][side] for name in governing}
                name = best(values, key=values.__getitem__)
                row += [values[name], cases[name][quantity][f"{side}_member"], name]
            rows.append(row)
        header = ("quantity", "unit", "min", "min_member", "min_case", "max", "max_member", "max_case")
        kind = "combinations" if structure.loads.combinations else "load cases"
        parts.append(_table(f"Extremes over all members and {kind}", _columns(header, rows), "extremes.csv"))
        if structure.analysis.patterns or digest.trains:
            parts.append(_note("These leave out load patterns and moving loads, whose envelopes are below."))
    parts += [
        _table(_TABLES[stem], tables[stem], f"{stem}.csv") for stem in ("buckling", "modes") if stem in tables
    ]
    return parts or [_note("The file has no load case. Its results are under Diagrams and Tables.")]


def _checks(digest: FrameDigest) -> list[str]:
    result, units = digest.result, digest.result.structure.units
    parts = [
        f"<p>The largest dimensionless residual of the members' equations is {result.residual:.1e}, with the "
        f"members split into {result.pieces:,} pieces.</p>"
    ]
    if digest.cases:
        sums = (
            heading(f"{kind} {axis}", units.force) for kind in ("loads", "reactions") for axis in ("fx", "fy")
        )
        rows = [
            [
                name,
                *case.balance.loads / units.newtons,
                *case.balance.reactions / units.newtons,
                float(f"{case.balance.error:.0e}"),
            ]
            for name, case in digest.cases.items()
        ]
        columns = _columns(("case", *sums, "relative misfit"), rows)
        parts += [
            _table("Balance of loads and reactions", columns, "summary.json"),
            _note("The misfit covers moments too. Reactions include those of foundations."),
        ]
    if not digest.reference:
        return [*parts, _note("The result was not compared with the other solver; --check does that.")]
    rows = [[kind, float(f"{ratio:.0e}")] for kind, ratio in digest.differences.items()]
    title = f"Comparison with the other solver ({METHODS[digest.reference.method]})"
    if not rows:
        return [*parts, _note("The file has no load case or mode to compare with the other solver.")]
    return [*parts, _table(title, _columns(("result", "largest relative difference"), rows), "summary.json")]


def _conventions(structure: Structure) -> str:
    units, analysis = structure.units, structure.analysis
    order = "Second order, on the deflected shape" if analysis.order == 2 else "First order"
    entries = {
        "Units": f"Lengths are in {units.length}, forces in {units.force} and rotations in rad.",
        "Theory": f"{order}, {'with' if analysis.shear_deformation else 'without'} shear deformation.",
        **_CONVENTIONS,
    }
    return "<dl>" + "".join(f"<dt>{term}<dd>{escape(text)}\n" for term, text in entries.items()) + "</dl>"


def _diagrams(digest: FrameDigest, pictures: Mapping[str, bytes]) -> list[str]:
    if not pictures:
        return [_note("None was drawn, because the run had --no-plots.")]
    from structsolve.report.frame_plots.plan import ResultPlan  # loads Matplotlib

    plan = ResultPlan(digest)
    parts = [_note(sentence) for sentence in plan.left_out]
    for group, members in groupby(plan.pictures, key=lambda picture: picture.group):
        parts.append(f"<h3>{escape(group)}</h3>")
        for picture in members:
            data = base64.b64encode(pictures[picture.name]).decode()
            parts.append(f'<img alt="{picture.name}" src="data:image/png;base64,{data}">')
    return parts


def _tables(digest: FrameDigest, tables: Mapping[str, Columns]) -> list[str]:
    structure = digest.result.structure
    repeated = {"buckling", "modes"}  # they are in the summary
    if len(structure.loads.combinations or digest.cases) == 1 and not structure.analysis.patterns:
        repeated |= {"envelope", "reaction_envelope"}  # the envelope of one case is that case
    stems = [stem for stem in _TABLES if stem in tables and stem not in repeated]
    parts = [_table(_TABLES[stem], tables[stem], f"{stem}.csv") for stem in stems]
    return parts or [_note("The file asks for no results but those in the summary.")]


def _sections(structure: Structure) -> str:
    """Return the properties that the sections in use came to, since a catalogue name does not show them."""
    units, rows = structure.units, []
    used, member = np.unique(structure.members.section, return_index=True)
    for index, length in zip(used[:MOST_ROWS], structure.lengths[member], strict=False):
        section = structure.sections[index]
        first, last = (section.properties(np.array(share * length), length) for share in (0, 1))
        sizes = [
            f"{start / size:.6g}" + ("" if section.is_uniform else f" to {end / size:.6g}")
            for start, end, size in zip(
                first, last, (units.size(u.AREA), units.size(u.INERTIA)), strict=False
            )
        ]
        rows.append([section.name, *sizes])
    header = ("section", heading("A", units.label(u.AREA)), heading("I", units.label(u.INERTIA)))
    return _table(
        "Sections, from a member's first node to its second",
        _columns(header, rows),
        "the input file",
        len(used),
    )


def _input(structure: Structure, name: str, source: bytes, settings: Sequence[str]) -> list[str]:
    wide = source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = source[: 4 * MOST_CHARACTERS + 8].decode("utf-16" if wide else "utf-8-sig", "replace")
    shown = "".join(text[:MOST_CHARACTERS].splitlines(keepends=True)[:MOST_LINES])
    parts = [_sections(structure)]
    if settings:
        lines = "\n".join(f"--set {setting}" for setting in settings)
        parts.append(f"<h3>Values that replace the file's</h3>\n<pre>{escape(lines)}</pre>")
    cut = f" Only the start of its {len(source):,} bytes is shown." if len(shown) < len(text) else ""
    return [
        *parts,
        f"<h3>{escape(name)}</h3>",
        _note(f"SHA-256 {hashlib.sha256(source).hexdigest()}.{cut}"),
        f"<pre>\n{escape(shown)}</pre>",
    ]
