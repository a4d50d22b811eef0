import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from wakebench.geometry.polygons import box_ring, ring_mask, strip_ring
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Patch
from wakebench.training.augmentation import random_matrix, warp_patch, warp_wakes
from wakebench.training.job import Augmentation

POLICY = Augmentation(zoom=(0.7, 1.4), shift=0.3, flip=0.5, rotation_deg=180)
WIDTH, HEIGHT, CROP = 200, 160, 96
seeds = st.integers(0, 2**32 - 1)


def random_wake(rng):
    angle = rng.uniform(0, 2 * np.pi)
    reach = rng.uniform(25, 60) * np.array([np.cos(angle), np.sin(angle)])
    middle = rng.uniform(70, 90, 2)
    return Wake(strip_ring([middle - reach, middle + reach], rng.uniform(12, 20)))


def augment(amplitude, wakes, rng, valid=None):
    matrix = random_matrix(POLICY, (WIDTH, HEIGHT), wakes, 0.5, CROP, rng)
    moved = warp_wakes(wakes, matrix, CROP)
    patch = Patch(amplitude.astype(np.float32), np.ones(amplitude.shape, bool) if valid is None else valid)
    return warp_patch(patch, matrix, CROP, moved, rng), moved


@given(seeds)
def test_polygons_and_boxes_follow_the_pixels(seed):
    rng = np.random.default_rng(seed)
    wake = random_wake(rng)
    crop, [moved] = augment(ring_mask(wake.polygon, HEIGHT, WIDTH), [wake], rng)
    drawn, labelled = crop.amplitude > 0.5, ring_mask(moved.polygon, CROP, CROP)
    assert (drawn & labelled).sum() / (drawn | labelled).sum() > 0.8
    # A slip of half a pixel between OpenCV's origin and ours would show here.
    centre = np.array(ndimage.center_of_mass(crop.amplitude * ndimage.binary_dilation(labelled, iterations=2)))[::-1]
    assert np.allclose(centre + 0.5, moved.shape.centroid.coords[0], atol=0.25)
    rows, columns = np.nonzero(drawn)
    assert np.allclose(moved.xyxy, [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], atol=2.5)


@given(seeds)
def test_the_corners_show_no_dark_edge_and_no_second_wake(seed):
    rng = np.random.default_rng(seed)
    wake = Wake(strip_ring([(0, rng.uniform(20, 140)), (WIDTH, rng.uniform(20, 140))], 16)).clipped(WIDTH, HEIGHT)
    sea = 100 + rng.normal(0, 10, (HEIGHT, WIDTH))
    crop, moved = augment(np.where(ring_mask(wake.polygon, HEIGHT, WIDTH), 20, sea), [wake], rng)
    near_wake = np.zeros((CROP, CROP), bool)
    for visible in moved:
        near_wake |= ndimage.binary_dilation(ring_mask(visible.polygon, CROP, CROP), iterations=4)
    assert crop.valid.all()
    assert np.abs(ndimage.uniform_filter(crop.amplitude, 5) - 100)[~near_wake].max() < 15


def test_the_fill_has_the_speckle_of_the_sea():
    rng = np.random.default_rng(0)
    patch = Patch(rng.normal(100, 10, (96, 96)).astype(np.float32), np.ones((96, 96), bool))
    crop = warp_patch(patch, np.array([[0.5, 0, 0], [0, 0.5, 0]]), CROP, [], rng).amplitude
    assert crop[50:].std() == pytest.approx(crop[:48, :48].std(), rel=0.1)


def test_no_data_stays_no_data():
    valid = np.ones((HEIGHT, WIDTH), bool)
    valid[60:100, 80:120] = False
    crop, _ = augment(np.ones((HEIGHT, WIDTH)), [], np.random.default_rng(0), valid)
    assert 150 < (~crop.valid).sum() < 900


@given(seeds)
def test_a_label_that_is_only_a_box_is_never_inflated(seed):
    box = Wake(box_ring(60, 70, 140, 90), is_box=True)
    matrix = random_matrix(POLICY, (WIDTH, HEIGHT), [box], 0.5, CROP, np.random.default_rng(seed))
    moved = box.transformed(matrix)
    assert np.ptp(moved.polygon, axis=0).prod() == pytest.approx(moved.shape.area)


def test_rotating_by_boxes_inflates_a_thin_box_and_leaves_the_outline():
    slanting = Wake(strip_ring([(-30, -30), (30, 30)], 2))
    level = np.array([[0.5**0.5, 0.5**0.5, 48], [-(0.5**0.5), 0.5**0.5, 20]])
    [tight], [inflated] = (warp_wakes([slanting], level, CROP, by_boxes) for by_boxes in (False, True))
    assert tight.xyxy == pytest.approx([5.6, 19, 90.4, 21], abs=0.1)
    assert inflated.xyxy == pytest.approx([4.6, 0, 91.4, 63.4], abs=0.1)
    assert (inflated.polygon == tight.polygon).all()


def test_the_default_rotation_is_not_saved_so_that_earlier_runs_keep_their_folders():
    assert "rotate" not in POLICY.model_dump()
    assert Augmentation(**POLICY.model_dump(), rotate="boxes").model_dump()["rotate"] == "boxes"


def test_polygons_turn_to_every_heading():
    rng = np.random.default_rng(0)
    matrices = [random_matrix(POLICY, (WIDTH, HEIGHT), [], 1, CROP, rng) for _ in range(400)]
    assert np.histogram([np.arctan2(m[1, 0], m[0, 0]) for m in matrices], 16, (-np.pi, np.pi))[0].min() > 10


def test_a_remnant_at_the_edge_counts_neither_way():
    wakes = [Wake(box_ring(90, 10, 200, 20)), Wake(box_ring(10, 30, 900, 40)), Wake(box_ring(100, 0, 120, 10))]
    assert [wake.ignore for wake in warp_wakes(wakes, np.eye(3)[:2], CROP)] == [True, False]
