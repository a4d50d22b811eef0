from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
import torch

from tests.detectors.configs import MODELS, model_config
from tests.scenes.builders import write_geotiff
from tests.scenes.toy import sea_with
from wakebench.detectors.card import ModelCard
from wakebench.detectors.checkpoint import save_detector
from wakebench.detectors.initialisation import start_detector
from wakebench.detectors.starts import Start
from wakebench.errors import InstallError
from wakebench.scenes.radiometry import Preprocessing
from wakebench.training.predict_loop import predict_loop
from wakebench.workflows.predict import PredictOptions, predict

TILES = np.arange(7, dtype=np.float32)[:, None, None] * np.ones((4, 4), np.float32)


class Echo(torch.nn.Module):
    """Answers with each tile's value, and runs out of memory above `room` tiles."""

    def __init__(self, room=99, before=lambda: None):
        super().__init__()
        self.room, self.before, self.sizes = room, before, []

    def detect(self, images):
        self.before()
        self.sizes.append(len(images))
        if len(images) > self.room:
            raise torch.OutOfMemoryError
        assert torch.is_inference_mode_enabled() and not self.training
        return [[(image[0, 0].item(), torch.is_autocast_enabled("cpu"))] for image in images]


@pytest.mark.parametrize("precision", ["32", "bf16"])
def test_a_batch_shrinks_when_memory_runs_out_and_stays_small(precision):
    detector = Echo(room=3)
    with predict_loop(detector, "cpu", 1, precision) as detect:
        assert detect(TILES) == detect(TILES) == [[(value, precision == "bf16")] for value in range(7)]
    assert detector.sizes == [7, 3, 3, 1, 3, 3, 1]


def test_no_room_for_one_tile_is_a_clear_error_and_a_closed_loop_leaves_nobody_waiting():
    with predict_loop(Echo(room=0), "cpu") as detect, pytest.raises(InstallError, match="tile_px"):
        detect(TILES)
    with pytest.raises(RuntimeError, match="closed"):
        detect(TILES)


def test_a_trainer_that_cannot_start_fails_its_callers(monkeypatch):
    monkeypatch.setattr("lightning.Trainer.predict", lambda *_, **__: 1 / 0)
    with predict_loop(Echo(), "cpu") as detect, pytest.raises(ZeroDivisionError):
        detect(TILES)


def test_two_devices_work_at_once():
    together = Barrier(2)
    with predict_loop(Echo(before=lambda: together.wait(30)), "cpu", 2, "32") as detect, ThreadPoolExecutor(2) as pool:
        assert list(pool.map(detect, (TILES[:1], TILES[1:2]))) == [[[(0, False)]], [[(1, False)]]]


def candidate_scores(folder, model, **options):
    """The best scores that an untrained model gives in a scene."""
    torch.manual_seed(0)
    config = model_config(f"model={model}")
    card = ModelCard(model, config, Preprocessing(0.25, 40.0, 48), 0.0)
    save_detector(folder / "model", start_detector(config, Start("none"))[0], card)
    scene = write_geotiff(folder / "scene.tif", sea_with(shape=(256, 640)))
    settings = PredictOptions(land=False, **{"precision": "32"} | options)
    return [wake.score for wake in predict(scene, folder / options["device"], folder / "model", settings).sightings[:3]]


def test_the_loop_on_two_devices_finds_what_the_faster_layers_find(tmp_path, monkeypatch):
    (tmp_path / "two").mkdir()
    alone = candidate_scores(tmp_path, "faster", device="cpu", precision="auto")
    monkeypatch.setattr("wakebench.workflows.runtimes.can_accelerate", lambda *_: False)
    shared = candidate_scores(tmp_path / "two", "faster", device="cpu", devices=2, batch_size=1)
    assert alone and shared == pytest.approx(alone, abs=1e-3)


@pytest.mark.gpu
@pytest.mark.parametrize("model", MODELS)
def test_a_scene_on_cuda_agrees_with_the_cpu(tmp_path, model):
    on_cpu, on_cuda = (candidate_scores(tmp_path, model, device=device) for device in ("cpu", "cuda"))
    assert on_cuda == pytest.approx(on_cpu, abs=0.02)
    mixed = candidate_scores(tmp_path, model, device="cuda", precision="auto", batch_size=2)
    assert mixed == pytest.approx(on_cpu, abs=0.05)


@pytest.mark.gpu
def test_tiles_are_pinned_by_their_caller_and_reach_the_gpu_in_order(monkeypatch):
    pinned, pin = [], torch.Tensor.pin_memory
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tiles: pinned.append(len(tiles)) or pin(tiles))
    with predict_loop(Echo(), "cuda") as detect, ThreadPoolExecutor(2) as pool:
        found = [value for batch in pool.map(detect, (TILES[:3], TILES[3:])) for [(value, _)] in batch]
    assert found == list(range(7)) and sorted(pinned) == [3, 4]
