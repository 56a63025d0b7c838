import numpy as np
import pytest
import torch

from structsolve.learning.checkpoint import Checkpoint
from structsolve.learning.device import choose_device, seed_torch
from structsolve.learning.plan import Plan
from structsolve.learning.trainer import train
from structsolve.model.errors import InputError, NoAnswerError

X = torch.linspace(-1, 1, 32, dtype=torch.float64)[:, None]


def line():
    seed_torch(0)
    return torch.nn.Linear(1, 1).double()


def fit(network, rows=slice(None)):
    return {"data": (network(X[rows]) - (3 * X[rows] - 2)).square().mean()}


def test_lbfgs_finish_reaches_the_least_squares_solution():
    network = line()
    outcome = train(network, lambda _: fit(network), Plan(20, 0.01, lbfgs_steps=60))
    assert [network.weight.item(), network.bias.item()] == pytest.approx([3, -2], abs=1e-10)
    assert outcome.history.terms["total"][19] > 1


def test_history_holds_each_term_and_their_sum():
    network = line()

    def losses(_):
        return fit(network) | {"size": network.weight.square().sum()}

    history = train(network, losses, Plan(25, record_every=10)).history
    assert list(history.steps) == [10, 20, 25]
    assert list(history.terms) == ["total", "data", "size"]
    assert history.terms["total"] == pytest.approx(history.terms["data"] + history.terms["size"])


def test_schedules():
    halving = Plan(1000, schedule="halving")
    assert [halving.rate_factor(0, s, 0) for s in (0, 0.19, 0.2, 0.99)] == [1, 1, 0.5, 1 / 16]
    cyclic = Plan(1000, schedule="cyclic", period=100)
    factors = [cyclic.rate_factor(step, 0, 0) for step in (0, 50, 100, 150)]
    assert factors == pytest.approx([0.1, 1, 0.1, 0.55])


def test_plateau_schedule_settles_where_a_constant_rate_keeps_bouncing():
    def final_error(schedule):
        network = line()
        plan = Plan(400, 0.3, schedule, period=10)
        train(network, lambda _: {"data": (network.bias - 2).abs().sum()}, plan)
        return abs(network.bias.item() - 2)

    assert final_error("plateau") < 1e-4 < final_error("constant")


def test_soap_beats_adam_on_correlated_inputs():
    powers = X ** torch.arange(8)

    def final_loss(optimizer):
        seed_torch(0)
        network = torch.nn.Linear(8, 1, bias=False).double()
        plan = Plan(300, 0.3, "cosine", optimizer=optimizer)
        outcome = train(network, lambda _: {"data": (network(powers) - (4 * X).sin()).square().mean()}, plan)
        return outcome.history.terms["total"][-1]

    assert final_loss("soap") < final_loss("adam") / 10


def test_early_stopping_restores_the_best_weights():
    network = line()
    plan = Plan(1000, 0.05, validate_every=1, patience=5)
    # Training pulls the slope to 3; the held-out data wants 1.
    outcome = train(network, lambda _: fit(network), plan, validate=lambda: abs(network.weight.item() - 1))
    assert (outcome.stopped, outcome.steps) == ("patience", outcome.best_step + 5)
    assert network.weight.item() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("optimizer", ["adam", "soap"])
def test_interrupted_run_resumes_to_the_same_weights(tmp_path, optimizer):
    def run(checkpoint, progress=None):
        network = line()
        plan = Plan(30, 0.05, "cosine", record_every=4, validate_every=5, optimizer=optimizer)
        outcome = train(
            network,
            lambda random: fit(network, random.integers(32, size=4)),
            plan,
            validate=lambda: fit(network)["data"].item(),
            checkpoint=checkpoint,
            progress=progress,
        )
        return network.weight.item(), outcome

    def interrupt(step, *_):
        if step == 13:
            raise KeyboardInterrupt

    checkpoint = Checkpoint(tmp_path / "run", "data", every_seconds=0)
    with pytest.raises(KeyboardInterrupt):
        run(checkpoint, interrupt)
    (resumed, outcome), (unbroken, reference) = run(checkpoint), run(None)
    assert (resumed, outcome.resumed_at) == (unbroken, 13)
    assert np.array_equal(outcome.history.terms["total"], reference.history.terms["total"])
    assert run(Checkpoint(tmp_path / "run", "other data"))[1].resumed_at == 0


def test_a_loss_that_is_not_finite_is_refused():
    network = line()
    with pytest.raises(NoAnswerError, match="diverged"):
        train(network, lambda _: {"data": network.bias.sum() * np.nan}, Plan(100))


def test_devices(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    for name in ("cuda", "tpu"):
        with pytest.raises(InputError, match=name):
            choose_device(name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert [choose_device(name).type for name in ("AUTO", "cpu")] == ["cuda", "cpu"]
