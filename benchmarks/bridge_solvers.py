"""Compare the bridge mechanics with OpenSees and PyNite, on one core.

    python benchmarks/bridge_solvers.py

Both peers get the same 3D frame. OpenSees gives the member forces. PyNite gives the elastic and geometric
stiffness of the frame with every member cut into pieces, and so the buckling load.
"""

import time
from dataclasses import replace

import numpy as np
import openseespy.opensees as ops
from Pynite import FEModel3D
from scipy.sparse.linalg import eigsh

from structsolve.mechanics.axes import space_axes
from structsolve.mechanics.space_frame import SpaceFrame
from structsolve.model.bridge_frame import LOAD_CASE, bridge_structure, skeleton_of
from structsolve.model.bridge_trusses import Design

PIECES = 6
BRIDGES = {
    "Warren": Design("warren", 0.5, 0.12, 5, 0.08, 10, 4, 4, 2).bridge(),
    "Pratt": Design("pratt", 0.6, 0.1, 6, 0.08, 8, 4, 3, 2).bridge(),
    "Howe": Design("howe", 0.4, 0.1, 4, 0.06, 6, 3, 4, 1).bridge(),
    "bowstring": Design("bowstring", 0.5, 0.15, 5, 0.08, 9, 5, 2, 2).bridge(),
    "spoked arch": Design("spoked-arch", 0.5, 0.25, 6, 0.08, 12, 3, 3, 2).bridge(),
    "unbraced Warren": replace(Design("warren", 0.5, 0.15, 4, 0.05, 8, 4, 6, 1).bridge(), bracing="struts"),
}


def opensees_forces(structure):
    """Return each member's axial force and its larger end moment under the test load."""
    ops.wipe()
    ops.model("basic", "-ndm", 3, "-ndf", 6)
    for node, point in enumerate(structure.nodes.xyz.tolist(), 1):
        ops.node(node, *point)
    for node, held in zip(structure.supports.nodes.tolist(), structure.supports.stiffness, strict=True):
        ops.fix(node + 1, *(held > 0).astype(int).tolist())
    material, normals = structure.materials[0], space_axes(structure.chords)[:, 2].tolist()
    for index, ends in enumerate((structure.members.nodes + 1).tolist()):
        area, inertia, *_ = structure.sections[structure.members.section[index]].properties()
        ops.geomTransf("Linear", index + 1, *normals[index])
        stiffness = (area, material.elastic_modulus, material.shear_modulus, 2 * inertia, inertia, inertia)
        ops.element("elasticBeamColumn", index + 1, *ends, *stiffness, index + 1)
    ops.timeSeries("Constant", 1)
    ops.pattern("Plain", 1, 1)
    for load in structure.loads.joints[structure.loads.joints["case"] == LOAD_CASE]:
        ops.load(int(load["node"]) + 1, 0.0, float(load["value"][1]), 0.0, 0.0, 0.0, 0.0)
    ops.system("BandSPD")
    ops.numberer("RCM")
    ops.constraints("Plain")
    ops.integrator("LoadControl", 1.0)
    ops.algorithm("Linear")
    ops.analysis("Static")
    ops.analyze(1)
    forces = np.array([ops.eleResponse(tag, "localForce") for tag in ops.getEleTags()])
    return forces[:, 6], np.maximum(np.hypot(*forces[:, 4:6].T), np.hypot(*forces[:, 10:12].T))


def pynite_buckling(structure):
    """Return the test load that buckles the weightless frame."""
    model, xyz, material = FEModel3D(), structure.nodes.xyz, structure.materials[0]
    model.add_material("pasta", material.elastic_modulus, material.shear_modulus, 0.3, 0.0)
    for index, section in enumerate(structure.sections):
        area, inertia, *_ = section.properties()
        model.add_section(str(index), area, inertia, inertia, 2 * inertia)
    for node, point in enumerate(xyz):
        model.add_node(str(node), *point)
    for index, (first, second) in enumerate(structure.members.nodes):
        inner = np.linspace(xyz[first], xyz[second], PIECES + 1)[1:-1]
        for piece, point in enumerate(inner):
            model.add_node(f"{index}.{piece}", *point)  # PyNite cuts a member at every node on it
        model.add_member(f"M{index}", str(first), str(second), "pasta", str(structure.members.section[index]))
    for node, held in zip(structure.supports.nodes, structure.supports.stiffness, strict=True):
        model.def_support(str(node), *(held > 0).tolist())
    for load in structure.loads.joints[structure.loads.joints["case"] == LOAD_CASE]:
        model.add_node_load(str(load["node"]), "FY", load["value"][1])
    model.analyze_linear(check_stability=False)

    free = np.ones((len(model.nodes), 6), dtype=bool)
    held_nodes = [model.nodes[str(node)].ID for node in structure.supports.nodes]
    free[held_nodes] = structure.supports.stiffness == 0
    keep = np.flatnonzero(free)
    elastic = model.Ke(check_stability=False).tocsc()[keep][:, keep]
    geometric = model.Kg(first_step=False).tocsc()[keep][:, keep]
    return 1 / eigsh(-geometric, 1, elastic, which="LA", return_eigenvectors=False)[0]


def ours(structure, *, buckling):
    frame = SpaceFrame(structure)
    statics = frame.statics()
    axial = statics.axial[LOAD_CASE]
    return frame.buckling(0 * axial, axial).factor if buckling else (axial, statics.moments[LOAD_CASE].max(1))


def timed(work, repeats):
    """Return the result, and the least CPU time in ms."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        times.append(time.process_time() - started)
    return result, 1e3 * min(times)


def compare(name, bridge):
    structure = bridge_structure(bridge, skeleton_of(bridge))
    forces, forces_ms = timed(lambda: ours(structure, buckling=False), 20)
    peer_forces, opensees_ms = timed(lambda: opensees_forces(structure), 20)
    load, load_ms = timed(lambda: ours(structure, buckling=True), 5)
    peer_load, pynite_ms = timed(lambda: pynite_buckling(structure), 1)
    error = max(np.abs(a - b).max() / np.abs(b).max() for a, b in zip(forces, peer_forces, strict=True))
    print(
        f"| {name} | {error:.0e} | {load:.3f} | {peer_load:.3f} | {load / peer_load - 1:+.3%} "
        f"| {forces_ms:.2f} / {opensees_ms:.2f} | {load_ms:.1f} / {pynite_ms:.0f} |"
    )


if __name__ == "__main__":
    print(
        "| Bridge | Forces: worst error | Buckling [N] | PyNite [N] | Difference | Statics ms | Buckling ms |"
    )
    for title, example in BRIDGES.items():
        compare(title, example)
