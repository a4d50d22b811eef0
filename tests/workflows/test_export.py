import json
import re
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest

import wakebench
from tests.scenes.toy import write_card
from wakebench.commands.main import main
from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.detectors.card import read_card
from wakebench.simulation.chips import simulate_chip

PAGE = Path(__file__).parents[2] / "docs" / "export.md"


def test_the_files_are_whole_and_carry_the_card(tmp_path):
    paths = wakebench.export(out=tmp_path / "é")
    for name, inputs in {"finder": ["levels"], **dict.fromkeys(("judge", "referee"), ("pictures", "traits"))}.items():
        onnx.checker.check_model(model := onnx.load(paths[name]), full_check=True)
        assert [slot.name for slot in model.graph.input] == list(inputs)
        metadata = {entry.key: entry.value for entry in model.metadata_props}
        assert metadata == read_card(BUNDLED_CHECKPOINT).to_metadata() | {"knows_apex": "true"}


def test_the_documented_example_finds_what_predict_does(tmp_path, monkeypatch, capsys):
    pytest.importorskip("onnxruntime")
    monkeypatch.chdir(tmp_path)
    amplitude = np.hstack([simulate_chip(0, index).amplitude for index in (0, 1)])[:, :800]
    cv2.imwrite("chip.png", (amplitude * 90 / np.median(amplitude)).clip(0, 255).astype(np.uint8))
    assert main(["predict", "chip.png", "device=cpu", "precision=32"]) == main(["export"]) == 0
    capsys.readouterr()
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1], {})
    scores = [float(line.split()[0]) for line in capsys.readouterr().out.splitlines()]
    wakes = json.loads(Path("outputs/predict/chip/wakes.json").read_text())["wakes"]
    assert scores and scores == pytest.approx([wake["score"] for wake in wakes], abs=0.002)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("checkpoint=toy.safetensors", "toy.safetensors: this model is toy, and only wakeline is exported"),
        ("checkpoint=radon", "only wakeline is exported"),
        ("checkpoint=missing", "missing: no such file"),
        ("checkpoint=.", "this is a folder"),
        ("toy.safetensors", "Write checkpoint=toy.safetensors"),
    ],
)
def test_anything_else_is_refused(tmp_path, monkeypatch, capsys, word, message):
    monkeypatch.chdir(write_card(tmp_path / "toy.safetensors").parent)
    assert main(["export", word]) == 1
    assert message in capsys.readouterr().err and not Path("outputs").exists()
