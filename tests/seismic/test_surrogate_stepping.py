import numpy as np
import pytest
import torch

from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.network.cells import Cells
from structsolve.seismic.network.core import HystereticCore
from structsolve.seismic.network.stepping import LIMIT

DT = 0.02


def shear_building(floors=2):
    """Storeys of 3 m with frames at x = 0, 10 and y = 0, 6, the last one stiffer. Also returns K."""
    mass = np.tile([1e5, 1e5, 1e6], floors)
    edges = np.tile([[0.0, 10], [0, 6]], (floors, 1, 1))
    shape = (np.tile([4.0, 3], (floors, 1)), np.full(floors, 3.0), edges)
    drifts = FloorSystem(mass, *np.zeros((3, 1)), *shape).edge_drifts.reshape(4 * floors, -1)
    stiffness = drifts.T @ (np.tile([2e8, 5e8, 3e8, 3e8], floors)[:, None] * drifts)
    squares, vectors = np.linalg.eigh(stiffness / np.sqrt(np.outer(mass, mass)))
    omega = np.sqrt(squares)
    return FloorSystem(mass, vectors / np.sqrt(mass)[:, None], omega, np.diag(0.1 * omega), *shape), stiffness


def plain_torch(integrator, ground, solve, weights, bias):
    """The equations of `stepping`, written for autograd."""

    def squash(x):
        return x / (1 + x * x).sqrt()

    gather, n = torch.tensor(integrator.gather).double(), len(solve)
    state, memory, motion = torch.zeros(2 * n, len(ground)).double(), {}, []
    for shake in ground.permute(1, 2, 0):
        rows = (gather @ state).clamp(-LIMIT, LIMIT)
        for k, (seen, springs, peaks, neurons, start) in enumerate(integrator.layers.tolist()):
            drive = (
                weights[:, start : start + (springs + peaks + neurons) * seen].unflatten(1, (-1, seen)) @ rows
            )
            if k < len(integrator.layers) - 1:
                a, b, c = drive.split([springs, peaks, neurons], dim=1)
                slip, peak = memory.get(k, (0, torch.zeros_like(b)))
                stress, peak = (a - slip).clamp(-1, 1), torch.where(squash(b) > peak, squash(b), peak)
                memory[k] = a - stress, peak
                shift = bias[:, seen + springs + peaks :, None][:, :neurons]
                rows = torch.cat([rows, stress, peak, squash(c + shift) - squash(shift)], dim=1)
        acceleration = solve @ torch.cat([state, shake, drive.flatten(0, 1)])
        motion.append(torch.stack([state[:n], acceleration]))
        velocity = state[n:] + DT * acceleration
        state = torch.cat([state[:n] + DT * velocity, velocity])
    return torch.stack(motion).permute(1, 3, 0, 2)


def untrained_core(system, codes):
    return HystereticCore(system, DT, Cells(4 * system.floors, codes, 0.0))


def test_compiled_loop_and_adjoint_match_autograd():
    torch.manual_seed(0)
    core = untrained_core(shear_building()[0], codes=2)
    for parameter in core.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    # 18 records fill one block of lanes and start another; the shaking yields most springs.
    ground = 8 * torch.sin(torch.arange(40)[:, None] * torch.rand(18, 1, 2) * 0.5)
    ground[0] *= 30  # past the limit of the inputs
    parts = [
        part.detach().requires_grad_()
        for part in (core._solve(), *core.cells(torch.randn(8, 2), *torch.ones(2, 8)))
    ]
    compiled = core.integrator(ground, *parts)
    reference = plain_torch(core.integrator, ground.double(), *(part.double() for part in parts))
    pull = torch.randn_like(compiled) / compiled.detach().std(dim=(1, 2, 3), keepdim=True)
    pairs = [(compiled[0], reference[0]), (compiled[1], reference[1])]
    pairs += zip(*(torch.autograd.grad((x * pull).sum(), parts) for x in (compiled, reference)), strict=True)
    for found, expected in pairs:
        assert (found - expected).norm() < 1e-3 * expected.norm()  # float32 against float64
    with torch.no_grad():
        assert torch.equal(core.integrator(ground, *parts), compiled)


def test_elastic_cells_give_newmarks_linear_response():
    system, stiffness = shear_building()
    core = untrained_core(system, codes=1)
    core.cells.shared[-1].data[:] = 0
    core.cells.shared[-1].data[0, 0] = 4  # the output's gain is a quarter
    ground = np.sin(np.arange(200)[:, None] * [0.2, 0.33])
    found = core(torch.tensor(ground[None]).float(), torch.zeros(8, 1))[0][0].detach().numpy()
    mass = np.diag(system.mass)
    damping = mass @ system.modes @ system.damping @ system.modes.T @ mass
    u, v, a, expected = *np.zeros((3, 6)), []
    for x, y in ground:
        u, v = u + DT * v + DT**2 / 4 * a, v + DT / 2 * a
        load = -mass @ np.tile([x, y, 0], 2) - damping @ v - stiffness @ u
        a = np.linalg.solve(mass + DT / 2 * damping + DT**2 / 4 * stiffness, load)
        u, v = u + DT**2 / 4 * a, v + DT / 2 * a
        expected.append(u)
    assert found == pytest.approx(np.array(expected), abs=1e-4 * np.abs(expected).max())


def test_equivalent_lines_have_the_storeys_stiffness():
    system, stiffness = shear_building(3)
    positions, springs = system.equivalent_lines()
    drifts = system.drift_map(positions).reshape(12, -1)
    assert drifts.T @ (springs.reshape(-1, 1) * drifts) == pytest.approx(
        stiffness, abs=1e-9 * stiffness.max()
    )


def test_untrained_core_is_odd_and_rests_without_shaking():
    torch.manual_seed(1)
    core = untrained_core(shear_building()[0], codes=1)
    core.cells.shared[-1].data += 0.01 * torch.randn_like(core.cells.shared[-1])
    ground = 6 * torch.sin(torch.arange(100)[:, None] * torch.tensor([0.2, 0.3]))
    push, pull, rest = core(torch.stack([ground, -ground, 0 * ground]), torch.zeros(8, 1))[0].detach()
    assert (push + pull).norm() < 1e-4 * push.norm()
    assert rest.abs().max() < 1e-7 < 0.01 < push.abs().max()
