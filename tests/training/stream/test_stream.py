import cv2
import numpy as np
import pytest

from tests.training.jobs import fit_in, plan
from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.detectors.card import read_card
from wakebench.errors import WakebenchError
from wakebench.geometry.polygons import box_ring, ring_mask
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Preprocessing
from wakebench.simulation.chips import simulate_chip
from wakebench.training.samples import TrainingCrops
from wakebench.training.stream import alarms
from wakebench.training.stream.backgrounds import Backgrounds, split_backgrounds
from wakebench.training.stream.crops import StreamCrops
from wakebench.workflows.planning import path_override, plan_jobs
from wakebench.workflows.settings import compose_settings
from wakebench.workflows.simulate import simulate_chips


@pytest.fixture
def sea(tmp_path):
    """Images of several sizes and depths, one with land and one blank, under a name that Hydra would misread."""
    folder = tmp_path / "l'été, ${2024}"
    folder.mkdir()
    rng = np.random.default_rng(0)
    for index, shape in enumerate([(200, 200), (40, 300), (200, 200), (333, 201), (200, 200), (200, 200)]):
        image = rng.normal(100, 12, shape).clip(0, 250)
        image[:, : {2: 90, 4: 200}.get(index, 0)] = 255
        cv2.imwrite(
            str(folder / f"{index}.png"), (image * 40).astype(np.uint16) if index == 5 else image.astype(np.uint8)
        )
    return folder


def stream(sea, seed=0):
    labelled = TrainingCrops([], Preprocessing(1.0, None, 512, "soft"), None, 96, seed)
    return StreamCrops(labelled, Backgrounds(split_backgrounds(sea)[0]), [(1, np.array([10.0, 190]))], share=1)


def test_a_crop_depends_only_on_its_number_and_the_seed(sea):
    forwards, backwards = stream(sea), stream(sea)
    images = [forwards[number].image for number in range(8)]
    np.testing.assert_array_equal(images[::-1], [backwards[number].image for number in reversed(range(8))])
    assert not np.array_equal(images[0], stream(sea, seed=1)[0].image)


def test_labels_lie_on_their_wakes_however_the_crop_is_turned(sea):
    crops = stream(sea)
    samples = [crops[number] for number in range(150)]
    assert all(sample.image.shape == (96, 96) and np.isfinite(sample.image).all() for sample in samples)
    assert 15 < sum(not sample.wakes for sample in samples) < 75
    stands_out = []
    for sample in samples:
        energy = np.abs(cv2.GaussianBlur(sample.image, (0, 0), 1.5) - np.median(sample.image))
        for mask in (ring_mask(wake.polygon, 96, 96) for wake in sample.wakes if not wake.ignore):
            stands_out.append(energy[mask].mean() > np.median(energy) * 1.3)
    assert np.mean(stands_out) > 0.75


def test_held_out_images_set_the_threshold_and_are_not_trained_on(sea, tmp_path):
    seas, [held_out] = split_backgrounds(sea)
    assert held_out not in seas
    amplitude = next(chip for index in range(9) if (chip := simulate_chip(0, index)).wakes).amplitude
    cv2.imwrite(str(held_out), (amplitude * 3000).astype(np.uint16))
    job = plan(tmp_path, "model=wakeline", "weights=bundled", path_override("data.backgrounds", sea))
    assert fit_in(tmp_path / "run", job)["start_tensors"]["fresh"] == []
    card = read_card(tmp_path / "run" / "model.safetensors")
    assert card.training["held_out_backgrounds"] == {"images": 1, "alarms": 0}


def test_other_backgrounds_make_another_run(sea, tmp_path):
    before = plan(tmp_path, "model=wakeline", path_override("data.backgrounds", sea))
    cv2.imwrite(str(sea / "1.png"), np.eye(50, dtype=np.uint8))
    assert plan(tmp_path, "model=wakeline", path_override("data.backgrounds", sea)).folder_name != before.folder_name


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("data.backgrounds=nowhere", "nowhere holds 0 images"),
        ("experiment=bundled", "backgrounds"),
        ("schedule.stretch=clip", "schedule.stretch=soft"),
        ("model.levels=0", "model.levels=0"),
    ],
)
def test_bad_settings_are_refused_before_training(tmp_path, override, message):
    with pytest.raises(WakebenchError, match=message):
        plan(tmp_path, "model=wakeline", override)


def test_wakeline_has_its_own_quick_schedule_and_the_recipe_avoids_the_benchmark_chips():
    def settings(*overrides):
        return compose_settings("train", overrides)

    assert settings("model=wakeline")["schedule"]["iterations"] > settings("model=mask")["schedule"]["iterations"]
    assert settings("model=wakeline", "schedule.iterations=7")["schedule"]["iterations"] == 7
    assert settings("model=wakeline", "schedule=smoke")["schedule"]["iterations"] < 10
    recipe = settings("experiment=bundled", "data.backgrounds=sea")
    assert recipe["data"]["simulate"]["seed"] != settings()["data"]["simulate"]["seed"]


def test_auto_starts_from_the_bundled_weights_except_on_the_simulator(tmp_path):
    simulate_chips(tmp_path / "own", count=12, seed=3, size_px=256)
    overrides = ["model=wakeline", "schedule=smoke", "device=cpu"]
    [own] = plan_jobs([[*overrides, path_override("data.root", tmp_path / "own")]], tmp_path)
    [simulated] = plan_jobs([[*overrides, "data=tiny"]], tmp_path)
    assert (own.start.path, simulated.start.kind) == (str(BUNDLED_CHECKPOINT.resolve()), "none")


def test_the_backgrounds_that_score_highest_are_taken_for_wakes_and_left_out(monkeypatch):
    scores = {3: 0.6, 7: 0.99, 9: 0.1, 150: 0.9}
    found = [[Wake(box_ring(0, 0, n, 2), scores[n])] if n in scores else [] for n in range(200)]
    monkeypatch.setattr(alarms, "_detect", lambda *_: found)
    paths, false_alarms = alarms.find_lessons(None, list(range(200)), None)
    assert set(range(200)) - set(paths) == {7}
    assert [(paths[index], x) for index, (x, _) in false_alarms] == [(3, 1.5), (150, 75)]
