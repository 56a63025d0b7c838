"""Time `--optimizer adam` beside 25,000 plain Adam epochs of the frame paper's setup, on one core.

    python benchmarks/frame_adam.py [--seeds 5] [--epochs 1000] [--in-full tapered_cantilever]
    python benchmarks/frame_adam.py --ablation

The plain setup has separate networks for each member, whose one output is w or u, with standard normal
first weights and the paper's loss weights. It is kept quick: single precision, no scheduler, and the joint
conditions are one matrix on values that the collocation pass already has. All times are CPU times.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy as np
import torch
from numpy.polynomial import Legendre

from structsolve.api.frame import load_frame
from structsolve.frame.adam import fit, train_frame
from structsolve.frame.adam.conditions import JointConditions
from structsolve.frame.adam.networks import COLLOCATION, QUADRATIC, rod_activations
from structsolve.frame.adam.weights import weigh
from structsolve.frame.comparison import differences
from structsolve.frame.solve import solve_structure
from structsolve.mechanics.plane.equations import N, S
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.mesh import first_mesh
from structsolve.mechanics.plane.pieces import Conditions, state_problem
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.model.training import LossWeights, Training

PAPER_EPOCHS = 25_000
CONFIGS = Path(__file__).parents[1] / "configs"
EXAMPLES = {  # the paper's neurons and loss weights
    "tapered_cantilever": (10, LossWeights(beam=10)),
    "point_load": (30, LossWeights()),
    "t_structure": (10, LossWeights(10, 1e3, 10, 100, 10, 10, 1e3, 10)),
    "two_hinged_frame": (10, LossWeights(100, 1e4, 400, 400, 200, 200, 4.4e6, 200)),
}


def single(values):
    return torch.tensor(values, dtype=torch.float32)


class PlainNetwork(torch.nn.Module):
    def __init__(self, neurons, activation, order):
        super().__init__()
        self.hidden, self.output = torch.nn.Linear(1, neurons), torch.nn.Linear(neurons, 1)
        self.activation, self.order = activation, order
        for parameter in self.parameters():
            torch.nn.init.normal_(parameter)

    def forward(self, x):
        """Return the output and its derivatives."""
        found = [self.output(self.activation(self.hidden(x[:, None])))[:, 0]]
        for _ in range(self.order):
            found += torch.autograd.grad(found[-1].sum(), x, create_graph=True, materialize_grads=True)
        return found


def plain_adam(structure, neurons, weights, epochs):
    """Return the seconds that the epochs take, and w in metres at the collocation points of each member."""
    torch.manual_seed(0)
    bare = replace(structure, loads=replace(structure.loads, points=structure.loads.points[:0]))
    statement = state_problem(MemberProperties(bare), mesh := first_mesh(bare), Conditions())
    coefficients, shapes = statement.on(np.arange(len(mesh)), COLLOCATION)
    sources = statement.amounts * shapes
    n, q = (-sources[:, statement.targets == state].sum(axis=1) for state in (N, S))
    for load in structure.loads.points:  # a triangle over three points
        member = load["member"]
        point = round(100 * load["at"] / structure.lengths[member])
        q[member, point] += 100 * load["value"][1] / statement.scale[member, S]
    curves = [Legendre.fit(COLLOCATION, 1 / flexibility, 3) for flexibility in coefficients.bending]
    stiffness = single(np.array([[curve.deriv(k)(COLLOCATION) for k in range(3)] for curve in curves]))
    n, q = single(n), single(q)

    conditions = JointConditions(Joints(bare, mesh), mesh)
    weighting = weigh(statement, conditions, weights)
    matrix = weighting.conditions[:, None] * conditions.residuals.toarray()
    matrix, known = single(matrix[:, :-1] * weighting.unknowns), single(matrix[:, -1])
    movements = torch.zeros(len(conditions.joints.free), requires_grad=True)
    beams = torch.nn.ModuleList(PlainNetwork(neurons, torch.tanh, 4) for _ in curves)
    rods = torch.nn.ModuleList(
        PlainNetwork(3, lambda z: z * z + z, 2) if kind == QUADRATIC else PlainNetwork(1, lambda z: z, 1)
        for kind in rod_activations(statement)
        if len(mesh) > 1  # the paper's single beams only bend
    )
    x, zero = single(COLLOCATION).requires_grad_(), torch.zeros(len(COLLOCATION))
    optimizer = torch.optim.Adam([movements, *beams.parameters(), *rods.parameters()], lr=1e-2)
    started = time.process_time()
    for _ in range(epochs):
        loss, edges = 0.0, []
        for member, (ei, rate, curvature) in enumerate(stiffness):
            w, u = beams[member](x), rods[member](x) if rods else (zero, zero)
            load = ei * w[4] + 2 * rate * w[3] + curvature * w[2]
            loss = loss + weights.beam * (load - q[member]).square().mean()
            if len(u) > 2:
                loss = loss + weights.rod * (u[2] + n[member]).square().mean()
            edges.append(torch.stack([u[0], w[0], w[1], u[1], -ei * w[3] - rate * w[2], ei * w[2]])[:, ::100])
        unknowns = torch.cat([torch.stack(edges).permute(2, 0, 1).flatten(), movements])
        optimizer.zero_grad()
        (loss + (matrix @ unknowns + known).square().sum()).backward()
        optimizer.step()
    seconds = time.process_time() - started
    return seconds, np.array([beam(x)[0].detach().numpy() for beam in beams]) * structure.lengths[:, None]


def trained(structure, seed, training=None):
    """Return the seconds of one training, and its worst difference from the reference solver."""
    structure = replace(structure, analysis=replace(structure.analysis, training=training or Training()))
    started = time.process_time()
    result = train_frame(structure, seed)
    return time.process_time() - started, max(differences(result, solve_structure(structure, "fem")).values())


def whole_process(path):
    with tempfile.TemporaryDirectory() as out:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "structsolve", "frame", path, "--optimizer", "adam", "--no-plots"]
        subprocess.run([*command, "--out", out], check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def speed(arguments):
    print("| Example | Worst difference | Training | Whole process | 25,000 plain epochs | Share |")
    for name, (neurons, weights) in EXAMPLES.items():
        structure = load_frame(path := CONFIGS / f"{name}.yaml")
        trained(structure, 0, Training(epochs=2, lbfgs=0))  # torch loads its optimizers on first use
        seconds, errors = np.array([trained(structure, seed) for seed in range(arguments.seeds)]).T
        epochs = PAPER_EPOCHS if name in arguments.in_full else arguments.epochs
        plain, w = plain_adam(structure, neurons, weights, epochs)
        plain, whole = plain * PAPER_EPOCHS / epochs, whole_process(path)
        note = f"from {epochs:,}"
        if epochs == PAPER_EPOCHS:
            exact, members = solve_structure(structure, "fem"), structure.members.names
            true = [exact.along(m, COLLOCATION * structure.lengths[i])["w"] for i, m in enumerate(members)]
            note = f"in full, w off by {np.abs(w - true).max() / np.abs(true).max():.0e}"
        print(
            f"| {name} | {errors.max():.0e} | {seconds.max():.1f} s | {whole:.1f} s | "
            f"{plain:.0f} s, {note} | {whole / plain:.2f} |",
            flush=True,
        )


def ablation():
    print("| Example | Default | Hidden layers frozen | Not preconditioned | Nor automatic weights |")
    for name, (_, weights) in EXAMPLES.items():
        structure = load_frame(CONFIGS / f"{name}.yaml")
        plain = Training(epochs=1000, lbfgs=500, precondition=False)
        default, *others = (
            trained(structure, 0, t)[1] for t in (None, plain, replace(plain, weights=weights))
        )
        rate, fit._HIDDEN_RATE = fit._HIDDEN_RATE, 0.0
        frozen = trained(structure, 0, Training(lbfgs=0))[1]
        fit._HIDDEN_RATE = rate
        print(f"| {name} |", *(f"{error:.0e} |" for error in (default, frozen, *others)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=1000, help="plain epochs to time and scale up")
    parser.add_argument("--in-full", nargs="*", default=["tapered_cantilever"], choices=EXAMPLES)
    parser.add_argument("--ablation", action="store_true", help="leave out one aid at a time instead")
    arguments = parser.parse_args()
    ablation() if arguments.ablation else speed(arguments)
