import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from tests.detectors.wakeline.lines import wake_along
from tests.training.jobs import fit_in, plan
from wakebench.detectors.card import read_card
from wakebench.detectors.wakeline import strips, views
from wakebench.detectors.wakeline.runtime import load_wakeline
from wakebench.errors import SettingsError, TrainingError
from wakebench.geometry.polygons import ring_mask
from wakebench.scenes.radiometry import to_model_input
from wakebench.training.referee import learning
from wakebench.training.referee.cases import STEPS_PER_UNIT, Case, _answers
from wakebench.training.referee.fit import add_referee
from wakebench.training.referee.scenes import sample_scenes
from wakebench.training.stream.backgrounds import Backgrounds
from wakebench.training.stream.windows import sample_window
from wakebench.workflows.planning import path_override


@pytest.fixture
def sea(tmp_path):
    (folder := tmp_path / "sea").mkdir()
    for index, image in enumerate(np.random.default_rng(0).normal(100, 12, (6, 200, 200))):
        cv2.imwrite(str(folder / f"{index}.png"), image.clip(0, 250).astype(np.uint8))
    return folder


def test_scenes_depend_only_on_their_number_and_the_seed(sea):
    backgrounds = Backgrounds(sorted(sea.iterdir()))
    first, again, other = (
        [scene.patch.amplitude for scene in sample_scenes(seed, 3, backgrounds, [(0, np.array([50.0, 50]))])]
        for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(first, again)
    assert np.isfinite(first).all() and not np.array_equal(first[0], other[0])


def test_the_labels_of_a_window_lie_on_its_wakes_however_it_is_turned():
    rng, contrasts = np.random.default_rng(0), []
    for _ in range(14):
        amplitude, wakes = sample_window(rng, 384).imaged(rng)
        level = np.log(amplitude)
        relief = np.abs(cv2.GaussianBlur(level, (0, 0), 2) - cv2.GaussianBlur(level, (0, 0), 12))
        masks = (ring_mask(wake.polygon, 384, 384) for wake in wakes if not wake.ignore)
        contrasts += [relief[mask].mean() / np.median(relief) for mask in masks]
    assert len(contrasts) > 8 and np.mean(np.array(contrasts) > 1.5) > 0.8


def test_only_the_best_piece_along_a_wake_is_right_and_only_what_misses_it_is_wrong():
    label = wake_along((10, 50), (210, 50))
    best, lesser = wake_along((10, 50), (120, 50), score=0.9), wake_along((130, 50), (210, 50), score=0.5)
    askew, astray = wake_along((100, 45), (120, 55), score=0.99), wake_along((10, 150), (210, 150))
    arm = wake_along((170, 108), (30, 57))
    assert dict(_answers([label], [lesser, best, askew, astray, arm])) == {best: True, astray: False}


def test_a_referee_learns_what_tells_its_cases_apart(monkeypatch):
    monkeypatch.setattr(learning, "BATCH_SIZE", 8)
    is_wake = np.arange(200) % 2 == 0
    pictures = np.random.default_rng(0).integers(-16, 17, (200, strips.ROWS, strips.COLUMNS, views.LAYERS), np.int8)
    pictures[is_wake, :, 14:18, 0] -= 40
    traits = np.zeros((200, views.TRAITS), np.float32)
    cases, steps = list(map(Case, pictures, traits, is_wake, np.ones(160))), []
    referee = learning.fit_referee(cases, 0, "cpu", "32", lambda: steps.append(1))
    with torch.no_grad():
        odds = referee(torch.from_numpy(pictures[160:]) / STEPS_PER_UNIT, torch.from_numpy(traits[160:])).numpy()
    assert odds[is_wake[160:]].min() > odds[~is_wake[160:]].max() and len(steps) == 40


def test_a_run_adds_a_referee_to_the_finder_and_judge_that_it_would_have_anyway(sea, tmp_path):
    words = ["model=wakeline", "weights=bundled", path_override("data.backgrounds", sea)]
    plain, job = plan(tmp_path, *words), plan(tmp_path, *words, "schedule.referee_scenes=13")
    records = [fit_in(tmp_path / name, each) for name, each in (("plain", plain), ("refereed", job))]
    checkpoint = tmp_path / "refereed" / "model.safetensors"
    without, stored = load_file(tmp_path / "plain" / "model.safetensors"), load_file(checkpoint)
    assert all(torch.equal(stored[name], tensor) for name, tensor in without.items())
    assert {name.split(".")[1] for name in stored.keys() - without.keys()} == {"referee"}
    assert records[1]["parameters"] > records[0]["parameters"] and plain.folder_name != job.folder_name

    card = read_card(checkpoint)
    assert card.training["referee"]["scenes"] == 13 and card.training["held_out_backgrounds"]["alarms"] == 0
    scenes = sample_scenes(0, 1, Backgrounds(sorted(sea.iterdir())), [])
    assert any(load_wakeline(checkpoint)(np.stack([to_model_input(each.patch, card.preprocessing) for each in scenes])))

    before = checkpoint.read_bytes()  # A resumed run can come here twice.
    add_referee(checkpoint, [], None, job)
    assert checkpoint.read_bytes() == before


def test_a_model_that_proposes_nothing_cannot_have_a_referee(sea, tmp_path):
    job = plan(tmp_path, "model=wakeline", path_override("data.backgrounds", sea), "schedule.referee_scenes=1")
    with pytest.raises(TrainingError, match="for a referee to learn from"):
        fit_in(tmp_path / "run", job)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["model=wakeline", "schedule.referee_scenes=10"], "needs model=wakeline and data.backgrounds"),
        (["model=wakeline", "schedule.referee_scenes=9999999"], "schedule.referee_scenes=9999999 cannot be used"),
        (["model=wakeline", "+model.referee=true"], "would be left untrained"),
    ],
)
def test_a_referee_that_cannot_be_trained_is_refused(tmp_path, words, message):
    with pytest.raises(SettingsError, match=message):
        plan(tmp_path, *words)
