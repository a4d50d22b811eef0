import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from wakebench.detectors.onednn import winograd
from wakebench.detectors.onednn.integers import Ranges
from wakebench.detectors.onednn.layers import Convolution
from wakebench.detectors.onednn.support import can_accelerate
from wakebench.detectors.onednn.training import WideLinear
from wakebench.errors import SettingsError

pytestmark = pytest.mark.skipif(not can_accelerate("RetinaNet", "cpu", "32"), reason="needs an x86 processor")


@settings(max_examples=15)
@given(count=st.integers(1, 3), height=st.integers(1, 70), width=st.integers(1, 70))
@torch.no_grad()
def test_winograd_equals_the_direct_convolution_at_any_size(count, height, width):
    torch.manual_seed(0)
    layer, images = nn.Conv2d(5, 7, 3, padding=1), torch.randn(count, 5, height, width)
    torch.testing.assert_close(winograd.Winograd(layer.weight, layer.bias)(images), layer(images), rtol=0, atol=5e-5)


@pytest.mark.parametrize("has_vnni", [False, torch.cpu._is_vnni_supported()])
@torch.no_grad()
def test_int8_stays_within_its_rounding_and_saturates_beyond_its_range(monkeypatch, has_vnni):
    monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda: has_vnni)
    torch.manual_seed(0)
    layer, images = nn.Conv2d(16, 8, 3, padding=1), torch.rand(2, 16, 9, 11) * 3 - 1
    fast = Convolution(layer)
    fast.ranges = Ranges()
    fast(images)
    fast.finish_calibration()
    assert 0 < (fast(images) - layer(images)).abs().max() < 0.03
    torch.testing.assert_close(fast(images * 9), layer((images * 9).clamp(-1, 2)), rtol=0, atol=0.1)


def test_other_models_run_plain_and_refuse_int8():
    assert not can_accelerate("DINO", "cpu", "auto")
    with pytest.raises(SettingsError, match="precision=int8 is for"):
        can_accelerate("DINO", "cpu", "int8")
    with pytest.raises(SettingsError, match="precision=int4 is unknown"):
        can_accelerate("RetinaNet", "cpu", "int4")


@pytest.mark.parametrize("count", [0, 5])
def test_a_wide_linear_layer_learns_as_a_plain_one(count):
    torch.manual_seed(0)
    layer, rows = WideLinear(40, 8), torch.randn(count, 40, requires_grad=True)
    wanted = [rows, layer.weight, layer.bias]
    ours, plain = (layer.train(is_training)(rows) for is_training in (True, False))
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(outputs.square().sum(), wanted) for outputs in (ours, plain)))
