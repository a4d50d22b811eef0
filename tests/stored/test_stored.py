"""Files as release 0.1.0 wrote them, from simulated data. Never write them again: add a folder for a new format."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from wakebench import predict, report, simulate_chips
from wakebench.detectors.checkpoint import load_detector
from wakebench.detectors.initialisation import adapt_to_start, start_detector
from wakebench.detectors.starts import Start
from wakebench.scenes.wake_file import read_wake_file, write_wake_file
from wakebench.training.job import Job
from wakebench.workflows.settings import compose_settings

STORED = Path(__file__).with_name("format-1")
CHECKPOINT = STORED / "wakeline.safetensors"


def test_a_run_keeps_its_identity_and_its_row(tmp_path):
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    assert Job.load(run / "config.yaml").folder_name == "wakeline-seed0-fa2669f6"
    [record] = report([run], tmp_path / "out")
    [row] = csv.DictReader((tmp_path / "out/table.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["model"], row["status"], record.seed) == ("wakeline", "finished", 0)


def test_a_wake_file_loses_nothing(tmp_path):
    write_wake_file(tmp_path / "again.json", read_wake_file(STORED / "wakes.json"))
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads((STORED / "wakes.json").read_bytes())


def test_a_checkpoint_finds_the_wake_that_it_found_then(tmp_path):
    simulate_chips(tmp_path / "chips", count=1, seed=0)
    predict(tmp_path / "chips", tmp_path / "out", CHECKPOINT)
    [then], [now] = (read_wake_file(folder / "wakes.json").wakes for folder in (STORED, tmp_path / "out/000000"))
    assert now.score == pytest.approx(then.score, abs=0.02)
    assert np.linalg.norm(now.apex - then.apex) < 10
    assert (now.shape & then.shape).area > 0.7 * (now.shape | then.shape).area


def test_a_checkpoint_is_fine_tuned_with_every_tensor():
    start = Start("file", path=str(CHECKPOINT))
    _, keys = start_detector(adapt_to_start(compose_settings("train", ["model=wakeline"])["model"], start), start)
    assert (keys.fresh, keys.unused) == ([], [])
    assert load_detector(CHECKPOINT).has_masks
