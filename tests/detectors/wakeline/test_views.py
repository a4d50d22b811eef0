import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.detectors.wakeline.lines import wake_along
from wakebench.detectors.wakeline import strips, views
from wakebench.detectors.wakeline.pyramid import pyramid

HEIGHT, WIDTH = 256, 320
BODY, OUTSIDE, SHIPS = 0, 5, 7
APEX_PEAK, TAIL_PEAK = 7, 13
points = st.tuples(st.floats(-40, WIDTH + 40), st.floats(-40, HEIGHT + 40))


def sea(seed=0):
    return np.random.default_rng(seed).normal(120, 8, (HEIGHT, WIDTH)).astype(np.float32)


def view(image, wake):
    [picture], [traits] = views.cut_views(pyramid(image, 4), [wake])
    return picture, traits


@pytest.mark.parametrize(("apex", "tail"), [((90, 60), (230, 190)), ((250, 128), (100, 128)), ((160, 200), (160, 70))])
def test_a_wake_runs_down_the_middle_with_its_shifted_ship_on_top(apex, tail):
    image = cv2.line(sea(), apex, tail, 90, 3)
    cv2.circle(image, (apex[0] + 2, apex[1] - 22), 2, 255, -1)
    picture, traits = view(image, wake_along(apex, tail))
    profile = picture[16:48, :, BODY].mean(axis=0)
    assert np.flatnonzero(profile < profile.min() / 2).mean() == pytest.approx(15.5, abs=1.5)
    row, column = np.unravel_index(picture[..., SHIPS].argmax(), picture.shape[:2])
    assert abs(row - 15.5) < 4 and abs(column - 15.5) < 4
    assert traits[APEX_PEAK] > traits[TAIL_PEAK] + 0.3


def test_a_mirrored_image_gives_mirrored_views_and_the_same_traits():
    image = cv2.circle(cv2.line(sea(), (90, 60), (230, 150), 90, 3), (92, 45), 2, 255, -1)
    picture, traits = view(image, wake_along((90, 60), (230, 150)))
    mirrored, same = view(image[:, ::-1].copy(), wake_along((WIDTH - 90, 60), (WIDTH - 230, 150)))
    assert np.corrcoef(picture[..., :OUTSIDE].ravel(), mirrored[:, ::-1, :OUTSIDE].ravel())[0, 1] > 0.95
    np.testing.assert_allclose(same[:TAIL_PEAK], traits[:TAIL_PEAK], atol=0.1)


def test_the_edge_of_the_image_is_marked():
    inland, by_the_edge = (view(sea(), wake_along((140, y), (180, y)))[0][..., OUTSIDE] for y in (128, 4))
    assert inland.mean() == 0 and 0.35 < by_the_edge.mean() < 0.55


@settings(max_examples=60, deadline=None, derandomize=True)
@given(points, st.floats(0, 2 * np.pi), st.floats(2, 500), st.floats(0.5, 150), st.floats(0, 1), st.booleans())
def test_any_wake_on_any_sea_gives_finite_views(apex, angle, length, width, score, is_blank):
    tail = np.add(apex, length * np.array([np.cos(angle), np.sin(angle)]))
    picture, traits = view(sea() * (not is_blank), wake_along(apex, tail, width=width, score=score))
    assert picture.shape == (strips.ROWS, strips.COLUMNS, views.LAYERS) and traits.shape == (views.TRAITS,)
    assert np.isfinite(picture).all() and np.isfinite(traits).all()
