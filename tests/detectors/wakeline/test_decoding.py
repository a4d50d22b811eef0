from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.detectors.wakeline.lines import BLANK, SIDE, line_map, wake_along
from wakebench.detectors.wakeline import strips
from wakebench.detectors.wakeline.merging import Candidate, one_for_each_wake
from wakebench.detectors.wakeline.pyramid import pyramid
from wakebench.detectors.wakeline.targets import level_labels, match, wanted_verdict
from wakebench.detectors.wakeline.tracks import Track, find_tracks
from wakebench.geometry.polygons import box_ring
from wakebench.geometry.wake import Wake


@given(st.floats(0, 2 * np.pi), st.floats(20, 65), st.floats(-0.12, 0.12), st.floats(-2, 2))
def test_perfect_answers_from_both_networks_give_the_label_back(angle, reach, bow, shift):
    half = reach * np.array([np.cos(angle), np.sin(angle)])
    true = Track(SIDE / 2 + shift - half, SIDE / 2 + shift + half, bow * reach)
    wake = wake_along(*true.at(np.linspace(0, 1, 9)))
    [track] = find_tracks(line_map(wake)[0], 10)
    verdict = wanted_verdict(track, *match(track, level_labels([wake], BLANK, 1)))
    assert verdict[strips.SCORE] == 1
    verdict[strips.APEX_AT_START] -= 0.5
    found = strips.to_wake(track, np.nan_to_num(verdict), 1, with_apex=True)
    assert np.linalg.norm(found.apex - wake.apex) < 3
    assert (found.shape & wake.shape).area > 0.75 * (found.shape | wake.shape).area


@pytest.mark.parametrize(
    "other", [[(80, 20), (80, 140)], [(30, 45), (130, 115)], [(20, 96), (140, 96)]], ids=["across", "35 deg", "beside"]
)
def test_crossing_and_parallel_wakes_stay_apart(other):
    wakes = [wake_along((20, 80), (140, 80)), wake_along(*other)]
    labels = level_labels(wakes, BLANK, 1)
    tracks = find_tracks(line_map(*wakes)[0], 10)
    assert sorted(labels.index(match(track, labels)[0]) for track in tracks) == [0, 1]
    assert all(track.length > 115 for track in tracks)
    assert len(one_for_each_wake([Candidate(wake, 1) for wake in wakes])) == 2


def test_a_short_gap_is_bridged_and_a_long_one_is_not():
    for start, count in ((82, 1), (110, 2)):
        assert (
            len(find_tracks(line_map(wake_along((10, 50), (70, 50)), wake_along((start, 50), (150, 50)))[0], 9))
            == count
        )


def test_a_doubtful_label_teaches_nothing():
    doubtful = replace(wake_along((20, 80), (140, 80)), ignore=True)
    target, weight = line_map(doubtful)
    assert (target.max(), weight[20, 20], weight[5, 5]) == (0, 0, 1)
    labels = level_labels([doubtful], BLANK, 1)
    assert np.isnan(match(labels[0].track, labels)[1])
    assert match(Track(np.array([20.0, 20]), np.array([140.0, 20])), labels) == (None, 0)


@pytest.mark.parametrize("ends", [[(30, 40), (130, 110)], [(30, 110), (130, 40)]])
@pytest.mark.parametrize("contrast", [-1, 1])
def test_a_box_takes_the_diagonal_that_the_image_shows(ends, contrast):
    image = np.random.default_rng(0).standard_normal(BLANK.shape).astype(np.float32)
    image += contrast * cv2.line(BLANK.copy(), *ends, 1.5, 3)
    [label] = level_labels([Wake(box_ring(30, 40, 130, 110), is_box=True)], image, 1)
    assert abs(label.track.direction @ Track(*np.array(ends, float)).direction) > 0.999
    assert not label.starts_at_apex


def test_other_levels_and_kelvin_arms_add_no_detection():
    strip = wake_along((100, 100), (300, 100), score=0.99)
    coarse = wake_along((104, 103), (260, 102), width=14, score=0.995)
    arm = wake_along((119, 107), (213, 140), score=0.9)
    [kept] = one_for_each_wake([Candidate(arm, 1), Candidate(coarse, 2), Candidate(strip, 1)])
    assert kept.score > 0.995
    np.testing.assert_array_equal(kept.axis, strip.axis)


def test_a_doubtful_coarse_view_swallows_no_sure_wake():
    sure = [wake_along((100, 100), (260, 100), score=0.99), wake_along((420, 135), (590, 170), score=0.99)]
    views = [Candidate(replace(wake, ship=wake.apex), 1, 1.0) for wake in sure]
    vague = Candidate(wake_along((110, 100), (730, 110), width=60, score=0.56), 8, 1.0)
    kept = one_for_each_wake([vague, *views])
    assert {tuple(wake.apex) for wake in kept} == {(100, 100), (420, 135)}


@pytest.mark.parametrize(("ship", "count"), [(None, 1), (np.array([220.0, 100]), 2)])
def test_a_piece_on_another_wake_stays_apart_if_it_has_its_own_ship(ship, count):
    leader = replace(wake_along((100, 100), (500, 100), score=0.99), ship=np.array([98.0, 100]))
    follower = replace(wake_along((222, 101), (340, 101), score=0.99), ship=ship)
    assert len(one_for_each_wake([Candidate(leader, 1, 1.0), Candidate(follower, 1, float(ship is not None))])) == count


def test_a_strip_shows_a_speck_in_calm_water_as_dim_and_the_shore_beside_it():
    sigmas = np.random.default_rng(0).standard_normal((SIDE, SIDE))
    sigmas[:, :120] *= 0.05
    sigmas[40, 80], sigmas[:, 125:] = 1, 9
    [level] = pyramid((127.5 + 32 * np.arcsinh(sigmas)).astype(np.float32), 1)
    track = Track(np.array([80.5, 40.5]), np.array([80.5, 120.5]))
    [strip], _ = strips.cut_strips(level, line_map()[0], [track])
    _, peaks, _, plain, surroundings, _ = strip.max(axis=(0, 1))
    assert plain < 1 < peaks
    assert surroundings > 2


def test_a_ship_and_length_each_raise_the_score():
    def score(length, ship_odds):
        [wake] = one_for_each_wake([Candidate(wake_along((0, 9), (length, 9), score=0.8), 1, ship_odds)])
        return wake.score

    assert score(40, 0) < score(80, 0) < score(200, 0) == pytest.approx(0.8)
    assert score(40, 0) < score(40, 1) < score(200, 1)


def test_every_level_has_the_same_roughness_even_beside_filled_land():
    grey = (127.5 + 32 * np.arcsinh(np.random.default_rng(0).standard_normal((650, 701)))).astype(np.float32)
    grey[:, :320] = 127.5
    levels = [level.contrast for level in pyramid(grey, 9)]
    assert [level.shape for level in levels] == [(656, 704), (328, 352), (168, 176), (88, 88)]
    for number, level in enumerate(levels):
        coast = level[:, 320 >> number :][:, :16]
        assert coast.std() == pytest.approx(levels[0][:, 500:].std(), rel=0.2)
