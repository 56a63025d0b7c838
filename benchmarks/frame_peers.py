"""The benchmark frame in OpenSeesPy, PyNite and anaStruct, each on its fastest settings.

As a program it is a peer's whole job: build, solve, and write displacements and member forces at 11 stations.

python benchmarks/frame_peers.py pynite|anastruct BAYS STOREYS OUT
"""

import csv
import sys
from pathlib import Path

from frame_grid import BEAM, COLUMN, DENSITY, LINE_LOAD, WIDTH, WIND, E, grid


def subdivided(places, members, parts):
    """Return the places, and the members' equal prismatic parts as (first, second, is a beam, A, I)."""
    places, elements = list(places), []
    for first, second, is_beam, depths in members:
        (x0, y0), (x1, y1) = places[first], places[second]
        chain = [first, *range(len(places), len(places) + parts - 1), second]
        places += [(x0 + (x1 - x0) * k / parts, y0 + (y1 - y0) * k / parts) for k in range(1, parts)]
        for k in range(parts):
            section = rectangle(depths, (k + 0.5) / parts) if depths else BEAM if is_beam else COLUMN
            elements.append((chain[k], chain[k + 1], is_beam, *section))
    return places, elements


def rectangle(depths, share):
    depth = depths[0] + (depths[1] - depths[0]) * share
    return WIDTH * depth, WIDTH * depth**3 / 12


def opensees(bays, places, members, system, parts=1, rule=None):
    """Return the nodes' displacements. A (places, weights) rule makes members force-based elements."""
    import openseespy.opensees as ops

    every, elements = subdivided(places, members, parts)
    ops.wipe()
    ops.model("basic", "-ndm", 2, "-ndf", 3)
    for tag, place in enumerate(every):
        ops.node(tag, *place)
    for tag in range(bays + 1):
        ops.fix(tag, 1, 1, 1)
    ops.geomTransf("Linear", 1)
    for tag, (first, second, _, area, inertia) in enumerate(elements):
        if rule:
            sections = range(tag * len(rule[0]), (tag + 1) * len(rule[0]))
            for section, share in zip(sections, rule[0], strict=True):
                ops.section("Elastic", section, E, *rectangle(members[tag][3], share))
            ops.beamIntegration("UserDefined", tag, len(sections), *sections, *rule[0], *rule[1])
            ops.element("forceBeamColumn", tag, first, second, 1, tag)
        else:
            ops.element("elasticBeamColumn", tag, first, second, area, E, inertia, 1)
    ops.timeSeries("Constant", 1)
    ops.pattern("Plain", 1, 1)
    ops.eleLoad(
        "-ele",
        *(tag for tag, element in enumerate(elements) if element[2]),
        "-type",
        "-beamUniform",
        LINE_LOAD,
    )
    for tag in range(bays + 1, len(places), bays + 1):
        ops.load(tag, WIND, 0.0, 0.0)
    ops.constraints("Plain")
    ops.numberer("RCM" if parts > 1 and "SPD" in system else "Plain")
    ops.system(system)
    ops.algorithm("Newton" if rule else "Linear")
    ops.test("NormDispIncr", 1e-8, 10)
    ops.integrator("LoadControl", 1.0)
    ops.analysis("Static")
    ops.analyze(1)
    for tag in range(len(elements)):
        if tag % parts in (0, parts - 1):
            ops.eleForce(tag)
    return [ops.nodeDisp(tag) for tag in range(len(places))]


def pynite(bays, places, members, parts=1, weight_only=False):
    from Pynite import FEModel3D

    every, elements = subdivided(places, members, parts)
    model = FEModel3D()
    model.add_material("steel", E, E / 2.6, 0.3, DENSITY)
    for name, (area, inertia) in (("column", COLUMN), ("beam", BEAM)):
        model.add_section(name, area, inertia, inertia, inertia)
    for tag, (x, y) in enumerate(every):
        model.add_node(f"n{tag}", x, y, 0)
        model.def_support(f"n{tag}", tag <= bays, tag <= bays, True, True, True, tag <= bays)
    for tag, (first, second, is_beam, *_) in enumerate(elements):
        model.add_member(f"m{tag}", f"n{first}", f"n{second}", "steel", "beam" if is_beam else "column")
        if is_beam and not weight_only:
            model.add_member_dist_load(f"m{tag}", "FY", LINE_LOAD, LINE_LOAD)
    if weight_only:
        model.add_member_self_weight("FY", -1)
    else:
        for tag in range(bays + 1, len(places), bays + 1):
            model.add_node_load(f"n{tag}", "FX", WIND)
    return model


def pynite_displacements(model, count):
    nodes = [model.nodes[f"n{tag}"] for tag in range(count)]
    return [[node.DX["Combo 1"], node.DY["Combo 1"], node.RZ["Combo 1"]] for node in nodes]


def pynite_job(bays, places, members):
    model = pynite(bays, places, members)
    model.analyze_linear(check_stability=False)
    forces = [
        zip(
            *member.axial_array(11),
            member.shear_array("Fy", 11)[1],
            member.moment_array("Mz", 11)[1],
            strict=True,
        )
        for member in model.members.values()
    ]
    return pynite_displacements(model, len(places)), [row for rows in forces for row in rows]


def anastruct_job(bays, places, members):
    from anastruct import SystemElements

    model = SystemElements(mesh=11)
    numbers = {}
    for first, second, is_beam, area, inertia in subdivided(places, members, 1)[1]:
        tag = model.add_element([places[first], places[second]], EA=E * area, EI=E * inertia)
        numbers[first], numbers[second] = model.element_map[tag].node_id1, model.element_map[tag].node_id2
        if is_beam:
            model.q_load(LINE_LOAD, tag, direction="y")
    model.add_support_fixed([numbers[node] for node in range(bays + 1)])
    for node in range(bays + 1, len(places), bays + 1):
        model.point_load(numbers[node], Fx=WIND)
    model.solve(naked=False)
    moves = [model.get_node_displacements(numbers[node]) for node in range(len(places))]
    forces = [zip(e["N"], e["Q"], e["M"], strict=True) for e in model.get_element_results(verbose=True)]
    return [[move["ux"], move["uy"], move["phi_z"]] for move in moves], [
        row for rows in forces for row in rows
    ]


if __name__ == "__main__":
    peer, bays, storeys, out = sys.argv[1:]
    tables = {"pynite": pynite_job, "anastruct": anastruct_job}[peer](
        int(bays), *grid(int(bays), int(storeys))
    )
    for name, rows in zip(("displacements", "members"), tables, strict=True):
        with open(Path(out, f"{name}.csv"), "w", newline="") as file:
            csv.writer(file).writerows(rows)
