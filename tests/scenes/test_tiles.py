import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wakebench.errors import SettingsError
from wakebench.scenes.radiometry import Preprocessing
from wakebench.scenes.scene import Window
from wakebench.scenes.tiles import Tiling, plan_tiles, window_bounds

MODEL = Preprocessing(0.25, 40.0, 128)
TILINGS = st.sampled_from([Tiling(), Tiling(overlap_px=0), Tiling(300), Tiling(1000, 500, "paper", "nms")])


@given(st.integers(1, 2500), st.integers(1, 2500), st.none() | st.tuples(*[st.floats(3, 60)] * 2), TILINGS)
def test_cores_cover_the_region_once_with_tiles_of_one_shape(width, height, spacing_m, tiling):
    tiles = plan_tiles(Window(7, 9, width, height), spacing_m, MODEL, tiling).tiles
    covered = np.zeros((9 + height, 7 + width), np.uint8)
    for window, core, _ in tiles:
        outer, inner = np.array(window_bounds(window)), np.array(window_bounds(core))
        assert (outer[:2] >= (7, 9)).all() and (outer[:2] <= inner[:2]).all()
        assert (inner[2:] <= outer[2:]).all() and (outer[2:] <= (7 + width, 9 + height)).all()
        covered[inner[1] : inner[3], inner[0] : inner[2]] += 1
    assert (covered[9:, 7:] == 1).all()
    assert len({tile.shape for tile in tiles}) == 1


def test_a_small_image_is_one_tile_without_padding_at_the_ground_scale():
    [tile] = plan_tiles(Window(0, 0, 400, 300), (10, 20), MODEL, Tiling()).tiles
    assert tile.shape == (150, 100)


def test_one_more_row_of_tiles_is_taken_where_that_spares_a_band_of_padding():
    grid = plan_tiles(Window(0, 0, 18_000, 9_200), (10, 10), MODEL, Tiling())
    assert grid.tiles[0].shape == (238, 256)


def test_the_paper_steps_by_500_and_resizes_a_tile_to_a_training_chip():
    grid = plan_tiles(Window(0, 0, 2200, 1000), (10, 10), Preprocessing(1.5625, 6.4, 800), Tiling(1000, 500, "paper"))
    assert [tile.window for tile in grid.tiles] == [Window(left, 0, 1000, 1000) for left in (0, 500, 1000, 1200)]
    assert grid.tiles[0].shape == (800, 800)


@pytest.mark.parametrize("settings", [(8,), (500, 500), (None, -1), (None, None, "paper"), (100_000,), (64, 63)])
def test_senseless_tilings_are_refused(settings):
    with pytest.raises(SettingsError, match=r"scene\."):
        plan_tiles(Window(0, 0, 26_000, 17_000), None, MODEL, Tiling(*settings))
