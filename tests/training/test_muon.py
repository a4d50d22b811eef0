import copy

import pytest
import torch
from torch import nn

from wakebench.training.muon import ADAMW_RMS, Muon


def network():
    torch.manual_seed(0)
    layers = nn.Sequential(nn.Conv2d(4, 16, 3), nn.ReLU(), nn.Conv2d(16, 1, 3))
    return layers.to(memory_format=torch.channels_last)


def step(layers, optimizer):
    images = torch.randn(8, 4, 12, 12, generator=torch.Generator().manual_seed(1))
    optimizer.zero_grad()
    loss = (layers(images) - images[:, :1, 2:-2, 2:-2]).square().mean()
    loss.backward()
    optimizer.step()
    return loss.item()


def test_a_hidden_layer_moves_about_equally_in_every_direction():
    layers = network()
    before = layers[0].weight.detach().clone()
    step(layers, Muon(layers.parameters(), 0.01, weight_decay=0))
    move = (layers[0].weight.detach() - before).flatten(1)
    sizes = torch.linalg.svdvals(move)
    assert sizes.max() < 2 * sizes.min()
    assert move.square().mean().sqrt().item() == pytest.approx(0.01 * ADAMW_RMS, rel=0.3)


def test_it_learns_and_resumes_exactly():
    layers = network()
    optimizer = Muon(layers.parameters(), 0.01, fused=True)
    losses = [step(layers, optimizer) for _ in range(40)]
    assert losses[-1] < losses[0] / 5
    twin = copy.deepcopy(layers)
    resumed = Muon(twin.parameters(), 0.01, fused=True)
    resumed.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    assert [step(twin, resumed) for _ in range(3)] == [step(layers, optimizer) for _ in range(3)]
