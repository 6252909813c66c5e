import pytest
import torch

from agents.model.network import Network
from agents.training.optimizers import STEP_SIZE, Muon, Optimizers


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_muon_steps_as_torchs_own_does(shape):
    generator = torch.Generator().manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.zeros(shape)) for _ in range(2))
    muon = Muon([ours])
    muon.param_groups[0]["lr"] = 0.2 / STEP_SIZE
    reference = torch.optim.Muon([theirs], 1.0, 0.0, adjust_lr_fn="match_rms_adamw")
    for _ in range(5):
        ours.grad = theirs.grad = torch.randn(shape, generator=generator)
        muon.step()
        reference.step()
    assert (ours - theirs).norm() < 0.03 * theirs.norm()  # bfloat16 rounds that much


@pytest.mark.parametrize(("kind", "keeps_squares"), [("muon", False), ("adam", True)])
def test_muon_takes_only_the_hidden_matrices(kind, keeps_squares):
    network = Network(8, 1)
    optimizers = Optimizers(network, kind)
    for weight in network.parameters():
        weight.grad = torch.ones_like(weight)
    optimizers.step(0.01)
    moments = optimizers.moments()
    assert ("exp_avg_sq.blocks.0.inner.weight" in moments) == keeps_squares
    assert {"exp_avg_sq.card_head.weight", "exp_avg_sq.film.weight"} <= set(moments)
