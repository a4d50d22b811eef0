import sys

import pytest
from safetensors.numpy import save_file

from wakebench.detectors.card import ModelCard
from wakebench.scenes.radiometry import Preprocessing
from wakebench.scenes.tiles import Tiling
from wakebench.workflows import runtimes
from wakebench.workflows.predict_options import PredictOptions


@pytest.mark.parametrize(
    ("options", "workers"),
    [
        (PredictOptions(device="cpu"), 2),
        (PredictOptions(device="cpu", scene=Tiling(tile_px=4000)), 1),
        (PredictOptions(device="cuda", devices=2), 4),
    ],
)
def test_the_pace_needs_neither_torch_nor_the_gpu_that_filled_the_journals(tmp_path, monkeypatch, options, workers):
    card = ModelCard("cascade", {"type": "CascadeRCNN"}, Preprocessing(0.1875, 53.3, 96), 0.5)
    save_file({}, tmp_path / "model", card.to_metadata())
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(runtimes, "worker_count", lambda: 4)
    assert runtimes.pace(tmp_path / "model", options).workers == workers
