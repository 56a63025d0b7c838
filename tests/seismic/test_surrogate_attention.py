import pytest
import torch

from structsolve.seismic.network.favor import causal_favor, orthogonal_features
from structsolve.seismic.network.mechformer import Mechformer


def exact(query, key, value):
    return torch.nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True)


def test_favor_converges_to_exact_attention():
    torch.manual_seed(0)
    query, key, value = 0.4 * torch.randn(3, 4, 150, 8)  # 150 steps span three chunks
    truth = exact(query, key, value)
    errors = [
        float((causal_favor(query, key, value, orthogonal_features(count, 8)) - truth).norm() / truth.norm())
        for count in (64, 4096)
    ]
    # Monte Carlo error falls as the root of the count: eight times here.
    assert errors[1] < min(errors[0] / 4, 0.03)
    assert (exact(0 * query, key, value) - truth).norm() > 0.1 * truth.norm()  # a plain average would fail


def test_favor_keeps_memory_linear_in_the_length():
    def kept(steps):
        sizes = []
        parts = torch.randn(3, 1, steps, 8, requires_grad=True)
        with torch.autograd.graph.saved_tensors_hooks(lambda x: sizes.append(x.numel()) or x, lambda x: x):
            causal_favor(*parts, orthogonal_features(16, 8))
        return sum(sizes)

    assert kept(8192) == pytest.approx(8 * kept(1024), rel=0.02)


@pytest.mark.parametrize("step", [1, 63, 64, 130])
def test_mechformer_is_causal(step):
    torch.manual_seed(step)
    network = Mechformer(2, 4, 2, width=16)
    torch.nn.init.normal_(network.output.weight)
    stimulus, embedding = torch.randn(1, 200, 2), torch.randn(1, 4)
    changed = stimulus.clone()
    changed[:, step] += 3
    with torch.no_grad():
        before, after = network(stimulus, embedding), network(changed, embedding)
        cut = network(stimulus[:, :step], embedding)
    assert torch.equal(before[:, :step], after[:, :step])
    assert (before != after)[0, step:].any(dim=1).all()
    assert cut == pytest.approx(before[:, :step], abs=1e-4)


def test_the_mechformer_learns_an_oscillator_over_one_period():
    torch.manual_seed(0)
    lag = (torch.arange(16)[:, None] - torch.arange(16)).clamp(min=0) * 2 * torch.pi / 16
    impulse = torch.exp(-0.05 * lag) * torch.sin(lag) / 2
    network = Mechformer(1, 1, 1, width=16, blocks=1, features=16)
    optimizer = torch.optim.Adam(network.parameters(), 5e-3)
    for _ in range(400):
        ground = torch.randn(32, 16, 1)  # new records at every step
        truth = impulse @ ground
        error = (network(ground, torch.zeros(32, 1)) - truth).norm() / truth.norm()
        optimizer.zero_grad()
        error.backward()
        optimizer.step()
    assert error < 0.4  # predicting no motion gives 1
