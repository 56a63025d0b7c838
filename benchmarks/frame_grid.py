"""The storey frame that the frame benchmarks solve, as plain data and as a frame file. Units: kN, m, t."""

import random

E, DENSITY, LINE_LOAD, WIND = 2.1e8, 7.85, -20.0, 10.0
COLUMN, BEAM = (0.03, 8e-4), (0.012, 4e-4)  # area, second moment
WIDTH = 0.2  # of tapered members


def grid(bays, storeys, tapered=False):
    """Return places by node number, and members as (first node, second node, is a beam, depths or None)."""
    draw = random.Random(0)
    places = [(6.0 * i, 3.5 * j) for j in range(storeys + 1) for i in range(bays + 1)]
    members = []
    for node in range(bays + 1, len(places)):
        for other, is_beam in ((node - bays - 1, False), (node - 1, True)):
            if not (is_beam and node % (bays + 1) == 0):
                depths = (
                    (round(draw.uniform(0.5, 0.9), 6), round(draw.uniform(0.3, 0.6), 6)) if tapered else None
                )
                members.append((other, node, is_beam, depths))
    return places, members


def frame_text(bays, storeys, tapered=False, analysis="{}"):
    places, members = grid(bays, storeys, tapered)
    lines = [
        "units: {length: m, force: kN}",
        f"materials: {{steel: {{E: {E}, density: {DENSITY} t/m3}}}}",
        f"sections: {{column: {{A: {COLUMN[0]}, I: {COLUMN[1]}}}, beam: {{A: {BEAM[0]}, I: {BEAM[1]}}}}}",
        f"analysis: {analysis}",
        "nodes:",
        *(f"  n{number}: [{x}, {y}]" for number, (x, y) in enumerate(places)),
        "members:",
    ]
    for number, (first, second, is_beam, depths) in enumerate(members):
        section = (
            f"{{shape: rectangle, b: {WIDTH}, h: {list(depths)}}}" if depths else ("column", "beam")[is_beam]
        )
        lines.append(f"  m{number}: {{nodes: [n{first}, n{second}], section: {section}}}")
    beams = ", ".join(f"m{number}" for number, member in enumerate(members) if member[2])
    windward = ", ".join(f"n{node}" for node in range(bays + 1, len(places), bays + 1))
    lines += ["supports:", *(f"  n{node}: fixed" for node in range(bays + 1))]
    lines += [
        "loads:",
        f"  - {{member: [{beams}], q: {LINE_LOAD}}}",
        f"  - {{node: [{windward}], fx: {WIND}}}",
    ]
    return "\n".join(lines) + "\n"
