"""Each fast path against the plain model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from tests.detectors.configs import model_config
from wakebench.detectors.card import ModelCard
from wakebench.detectors.checkpoint import save_detector
from wakebench.detectors.mmdetection import runtime
from wakebench.detectors.mmdetection.building import build_model
from wakebench.detectors.mmdetection.detector import Detector
from wakebench.detectors.mmdetection.pooling import Pooling
from wakebench.detectors.onednn.layers import Convolution
from wakebench.detectors.onednn.support import can_accelerate
from wakebench.scenes.radiometry import Preprocessing
from wakebench.workflows.evaluate import evaluate
from wakebench.workflows.predict import PredictOptions, predict
from wakebench.workflows.simulate import simulate_chips

pytestmark = pytest.mark.skipif(not can_accelerate("RetinaNet", "cpu", "32"), reason="needs an x86 processor")
PREPROCESSING = Preprocessing(0.1875, 53.3, 96)
GROUP_NORM = "{type: GN, num_groups: 4}"
MODELS = {
    "cascade": [
        "model=cascade",
        "backbone=r50",
        "+model.backbone.base_channels=16",
        "backbone.channels=[64,128,256,512]",
    ],
    "winograd": ["model=mask", "neck.channels=64"],
    "retinanet": ["model=retinanet", "model.test_cfg.score_thr=0"],
    "c4": ["model=mask", "neck=c4"],
    "normalised neck": ["model=faster", f"+model.neck.norm_cfg={GROUP_NORM}"],
    "normalised backbone": ["model=faster", f"++model.backbone.norm_cfg={GROUP_NORM}"],
}


@pytest.fixture(scope="module")
def tiles():
    return np.stack([runtime._sea(index, PREPROCESSING)[:90] for index in range(2)])


def stored(folder, name):
    """A model with torch's own initial weights, which give no two boxes the same score."""
    torch.manual_seed(0)
    config = model_config(*MODELS[name])
    plain = Detector(config).eval()
    with torch.no_grad():
        for norm in filter(lambda module: isinstance(module, torch.nn.BatchNorm2d), plain.modules()):
            for tensor, low in (
                (norm.weight, 0.5),
                (norm.bias, -0.3),
                (norm.running_mean, -0.5),
                (norm.running_var, 0.5),
            ):
                tensor.uniform_(low, low + 1)
    save_detector(folder / "model", plain, ModelCard(name, config, PREPROCESSING, 0.5))
    return plain, folder / "model"


def dense_outputs(detector, tiles):
    """Scores and offsets before any box is chosen, where rounding cannot change which boxes are compared."""
    model, outputs = detector.model, []
    head = model.rpn_head if hasattr(model, "rpn_head") else model.bbox_head
    with head.register_forward_hook(lambda _, __, levels: outputs.extend(levels)):
        detector.detect(torch.from_numpy(tiles))
    return torch.cat([level.flatten() for levels in outputs for level in levels])


@pytest.mark.parametrize("name", MODELS)
def test_float32_keeps_the_detections(tmp_path, tiles, name):
    plain, path = stored(tmp_path, name)
    fast = runtime.load_accelerated(path, "auto")
    with runtime.tile_callback(fast) as detect:
        expected, found = plain.detect(torch.from_numpy(tiles)), detect(tiles)
    assert all(expected) and list(map(len, found)) == list(map(len, expected))
    for ours, theirs in zip(sum(found, []), sum(expected, []), strict=True):  # noqa: RUF017
        assert ours.score == pytest.approx(theirs.score, abs=1e-4)
        assert ours.xyxy == pytest.approx(theirs.xyxy, abs=0.01)
        assert (ours.shape ^ theirs.shape).area <= 0.01 * theirs.shape.area
    assert not any(type(module) is torch.nn.Conv2d for module in fast.modules())
    assert any(layer._winograd for layer in fast.modules() if isinstance(layer, Convolution)) or name != "winograd"


@pytest.mark.parametrize(
    ("name", "precision"), [("cascade", "bf16"), ("c4", "bf16"), *((name, "int8") for name in MODELS)]
)
def test_lower_precision_stays_close(tmp_path, tiles, monkeypatch, name, precision):
    if not can_accelerate("RetinaNet", "cpu", precision):
        pytest.skip("needs AVX-512")
    monkeypatch.setattr(runtime, "CALIBRATION_CHIPS", 2)
    plain, path = stored(tmp_path, name)
    fast = runtime.load_accelerated(path, precision)
    expected, found = dense_outputs(plain, tiles), dense_outputs(fast, tiles)
    assert 1e-4 < (found - expected).norm() / expected.norm() < 0.06
    torch.testing.assert_close(dense_outputs(fast, tiles[::-1].copy()).sort()[0], found.sort()[0])


@pytest.mark.parametrize("precision", ["32", "int8"])
def test_two_callers_find_what_one_does_and_give_the_threads_back(tmp_path, tiles, monkeypatch, precision):
    monkeypatch.setattr(runtime, "CALIBRATION_CHIPS", 1)
    fast, threads = runtime.load_accelerated(stored(tmp_path, "cascade")[1], precision), torch.get_num_threads()
    batches = [tiles[:1], tiles[1:], tiles[:, ::-1].copy()] * 2
    with runtime.tile_callback(fast, callers=2) as detect, ThreadPoolExecutor(2) as pool:
        together = list(pool.map(detect, batches))
        in_turn = list(map(detect, batches))
    assert torch.get_num_threads() == threads
    for found, expected in zip(together, in_turn, strict=True):
        assert [wake.score for wake in found[0]] == pytest.approx([wake.score for wake in expected[0]], abs=1e-4)


def test_predict_and_evaluate_take_int8_and_repeat_themselves(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "CALIBRATION_CHIPS", 1)
    path, labels = stored(tmp_path, "cascade")[1], simulate_chips(tmp_path / "chips", count=2, seed=0, size_px=256)

    def found(precision, out):
        options = PredictOptions(threshold=0, device="cpu", precision=precision)
        return [wake.score for wake in predict(labels.parent, tmp_path / out, path, options).sightings]

    assert found("int8", "first") == found("int8", "second") != found("auto", "first")
    for precision in ("int8", "32"):
        evaluate(labels, path, tmp_path / precision, [f"precision={precision}", "device=cpu"])
    assert (tmp_path / "int8/predictions.json").read_text() != (tmp_path / "32/predictions.json").read_text()


@pytest.mark.parametrize("samples", [0, 1, 2])
def test_pooling_equals_roi_align_for_boxes_of_any_shape(samples):
    torch.manual_seed(0)
    layer = {"type": "RoIAlign", "output_size": 7, "sampling_ratio": samples}
    config = {"type": "SingleRoIExtractor", "roi_layer": layer, "out_channels": 3, "featmap_strides": [4, 8, 16]}
    extractor, levels = build_model(config), [torch.randn(2, 3, 320 // step, 288 // step) for step in (4, 8, 16)]
    corners, sides = torch.rand(200, 2) * 340 - 20, (torch.rand(200, 2) ** 2 * 340 - 5).clamp(min=0)
    rois = torch.cat([torch.arange(200.0)[:, None] % 2, corners, corners + sides], dim=1)
    torch.testing.assert_close(Pooling(extractor)(levels, rois), extractor(levels, rois), rtol=0, atol=1e-4)
    assert Pooling(extractor)(levels, rois[:0]).shape == (0, 3, 7, 7)
