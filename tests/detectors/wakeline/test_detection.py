import numpy as np
import pytest
import torch

from tests.detectors.wakeline.lines import wake_along
from wakebench.detectors.conventions import follow, of_checkpoint
from wakebench.detectors.wakeline import strips
from wakebench.detectors.wakeline.design import Design, JudgeDesign
from wakebench.detectors.wakeline.detection import _judge_every_way, _review
from wakebench.detectors.wakeline.network import Networks
from wakebench.detectors.wakeline.odds import chance, log_odds
from wakebench.detectors.wakeline.pyramid import pyramid
from wakebench.detectors.wakeline.tracks import Track
from wakebench.errors import SettingsError


@pytest.mark.parametrize("seed", range(3))
def test_a_track_gives_the_same_wake_from_either_end(seed):
    torch.manual_seed(seed)
    networks = Networks(Design(judge=JudgeDesign(layers=strips.LAYERS))).eval()
    pictures = 9 * np.random.default_rng(seed).standard_normal((1, strips.ROWS, strips.COLUMNS, strips.LAYERS), "f4")
    ends, wakes = np.array([[20.0, 30], [120, 70]]), []
    for way in (1, -1):
        with torch.no_grad():
            [verdict] = _judge_every_way(networks, pictures[:, ::way, ::way].copy(), np.zeros((1, strips.TRAITS), "f4"))
        wakes.append(strips.to_wake(Track(*ends[::way], 4.0 * way), verdict, 1, with_apex=True))
    assert wakes[0].score == pytest.approx(wakes[1].score, abs=1e-5)
    np.testing.assert_allclose(wakes[0].axis, wakes[1].axis, atol=1e-3)
    assert (wakes[0].shape ^ wakes[1].shape).area < 0.01


def test_a_referee_reorders_the_wakes_of_each_image_and_drops_the_hopeless():
    levels = pyramid(np.random.default_rng(0).uniform(90, 160, (160, 160)).astype("f4"), 2)
    sure, doubtful, false, alone = (
        wake_along((20, row), (140, row), score=chance(odds)) for row, odds in ((30, 4), (70, -1), (110, -2), (50, 2))
    )

    def referee(pictures, traits):
        np.testing.assert_array_equal(pictures[4:], pictures[:4, :, ::-1])
        return np.array([-3, 8, -6, 1, -1, 6, -6, 3], "f4")

    first, none, last = _review(referee, [levels] * 3, [[sure, doubtful, false], [], [alone]])
    assert [wake.apex[1] for wake in first + none + last] == [70, 30, 50]
    assert [log_odds(wake.score) for wake in first + last] == pytest.approx([3, 1, 2])


def test_a_fine_tune_takes_the_judge_of_its_start():
    config = {"type": "Wakeline", "levels": 3, "judge": {"layers": 6, "channels": [8, 8, 8], "blocks": 2}}
    followed = follow(config, of_checkpoint({"type": "Wakeline", "levels": 4}))
    assert Design.of(followed).judge.layers == 3
    assert (followed["levels"], followed["judge"]["channels"]) == (3, [32, 48, 64])


@pytest.mark.parametrize("wrong", [{"levels": 0}, {"judge": {"layers": 7}}, {"judge": {"channels": [8]}}, {"depth": 2}])
def test_a_design_that_cannot_be_built_is_refused(wrong):
    with pytest.raises(SettingsError):
        Design.of(wrong)
