import sys
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.scenes.builders import Radar, read_whole, sea, worst_error_m, write_geotiff, write_raster
from wakebench.errors import InputError
from wakebench.scenes.products import ReadOptions, open_scene, read_image
from wakebench.scenes.radiometry import resample
from wakebench.scenes.readers import raster
from wakebench.scenes.scene import Window

GREY = np.clip(sea() * 2 - 100, 0, 255).astype(np.uint8)
AS_UNIT = {"amplitude": lambda a: a, "intensity": np.square, "db": lambda a: 20 * np.log10(a)}


def assert_same_up_to_gain(found, expected):
    np.testing.assert_allclose(found / found.mean(), expected / expected.mean(), rtol=2e-3)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "é #1?!.PNG"])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P"])
def test_grey_is_the_same_however_it_is_saved(tmp_path, name, mode):
    picture = Image.fromarray(255 - GREY if mode == "P" else GREY).convert(mode)
    if mode == "P":
        picture.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    picture.save(tmp_path / name)
    patch = read_image(tmp_path / name)
    assert (GREY == 0).any() and patch.valid.all()
    np.testing.assert_array_equal(patch.amplitude, GREY)


def test_grey_with_chroma_noise_and_coloured_marks_is_read(tmp_path):
    noisy = np.clip(GREY[..., None] + np.random.default_rng(0).integers(-2, 3, (*GREY.shape, 3)), 0, 255).astype("u1")
    cv2.rectangle(noisy, (20, 20), (200, 200), (255, 0, 0), 3)
    Image.fromarray(noisy).save(tmp_path / "a.jpg", quality=95)
    assert np.median(np.abs(read_image(tmp_path / "a.jpg").amplitude - GREY)) < 4


@pytest.mark.parametrize(("name", "mode"), [("a.png", "RGB"), ("a.jpg", "RGB"), ("a.tif", "RGB"), ("a.png", "P")])
def test_a_colour_picture_is_refused(tmp_path, name, mode):
    Image.fromarray(np.dstack([GREY // 3, GREY // 2, GREY])).convert(mode).save(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}.*colour picture"):
        open_scene(tmp_path / name)


def test_a_clipped_wake_is_sea_but_fill_and_painted_land_are_not(tmp_path):
    grey = GREY.copy()
    cv2.line(grey, (40, 239), (200, 90), 0, 12)
    grey[:60, :80], grey[170:, 250:], grey[:, -2:] = 255, 0, 0
    valid = read_image(write_geotiff(tmp_path / "a.tif", grey, nodata=0)).valid
    assert not (valid[:60, :80].any() or valid[170:, 250:].any() or valid[:, -2:].any())
    assert valid[70:, :240].all()


def test_transparent_pixels_are_not_sea(tmp_path):
    alpha = np.where(np.arange(320) < 9, 0, 255).astype(np.uint8) * np.ones_like(GREY)
    Image.fromarray(np.dstack([GREY, alpha])).save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_image(tmp_path / "a.png").valid, alpha > 0)


@pytest.mark.parametrize("unit", AS_UNIT)
@pytest.mark.parametrize("level", [0.05, 0.15, 1, 100])
@pytest.mark.parametrize("looks", [1, 4.4, 20])
def test_every_unit_gives_the_same_amplitude(tmp_path, unit, level, looks):
    amplitude = sea(looks=looks, level=level) * np.linspace(1.3, 0.7, 320, dtype=np.float32)
    assert_same_up_to_gain(read_image(write_raster(tmp_path / "a.tif", AS_UNIT[unit](amplitude))).amplitude, amplitude)


@pytest.mark.parametrize(
    ("unit", "labels", "options"),
    [
        ("intensity", {"names": ["Sigma0_VV"]}, {}),
        ("db", {"names": ["Sigma0_VV_db"]}, {}),
        ("db", {"tags": {"Units": "dB"}}, {}),
        ("intensity", {"names": ["Amplitude"]}, {"unit": "intensity"}),
    ],
)
def test_names_and_options_settle_the_unit_of_an_image_without_speckle(tmp_path, unit, labels, options):
    amplitude = np.linspace(5, 9, 6400, dtype=np.float32).reshape(80, 80)
    path = write_raster(tmp_path / "a.tif", AS_UNIT[unit](amplitude), **labels)
    assert_same_up_to_gain(read_image(path, ReadOptions(**options)).amplitude, amplitude)


@pytest.mark.parametrize(("fill", "nodata"), [(np.nan, None), (-np.inf, None), (-9999, None), (0, None), (-50, -50)])
def test_no_data_in_decibels(tmp_path, fill, nodata):
    decibels = 20 * np.log10(sea(level=0.1))
    decibels[:, :200] = fill
    patch = read_image(write_raster(tmp_path / "a.tif", decibels, nodata=nodata))
    assert np.isfinite(patch.amplitude).all() and not patch.valid[:, :200].any() and patch.valid[:, 203:].all()
    np.testing.assert_allclose(patch.amplitude[:, 203:], sea(level=0.1)[:, 203:], rtol=1e-4)


def test_the_unit_of_a_small_area_in_a_large_image(tmp_path):
    decibels, amplitude = np.full((1500, 1500), np.nan, np.float32), sea((60, 60), level=0.1)
    decibels[:60, :60] = 20 * np.log10(amplitude)
    assert_same_up_to_gain(read_image(write_raster(tmp_path / "a.tif", decibels)).amplitude[:60, :60], amplitude)


def test_an_image_of_nothing_and_one_of_one_pixel(tmp_path):
    assert not read_image(write_geotiff(tmp_path / "a.tif", np.full((50, 50), np.nan, np.float32))).valid.any()
    for dtype in (np.uint8, np.uint16, np.float32):
        assert read_image(write_geotiff(tmp_path / "b.tif", np.full((1, 1), 7, dtype))).amplitude.tolist() == [[7]]


@pytest.mark.parametrize("names", [("VH", "VV", "angle"), ("Sigma0_VH", "Sigma0_VV"), ("", "")])
def test_the_co_polarised_band_is_the_default(tmp_path, names):
    bands = np.square([sea(level=0.04, seed=1), sea(level=0.15), sea(level=6)])[: len(names)]
    path = write_geotiff(tmp_path / "a.tif", bands, names=names)
    np.testing.assert_allclose(read_image(path).amplitude, sea(level=0.15), rtol=1e-5)
    np.testing.assert_allclose(read_image(path, ReadOptions("vh")).amplitude, sea(level=0.04, seed=1), rtol=1e-5)


def test_a_missing_band_is_named(tmp_path):
    with pytest.raises(InputError, match=r"HH band is missing.*VV"):
        open_scene(write_raster(tmp_path / "a.tif", sea(), names=["VV"]), ReadOptions("HH"))


def test_what_a_geotiff_says_of_itself(tmp_path):
    tags = {
        "WAKEBENCH_SIMULATED": "1",
        "ACQUISITION_START_TIME": "2024-03-05 06:07:08",
        "ACQUISITION_STOP_TIME": "2024-03-05T08:07:33+02:00",
    }
    with open_scene(write_geotiff(tmp_path / "a.tif", sea(), tags=tags), ReadOptions(pixel_spacing_m=3)) as scene:
        assert scene.acquisition.simulated and scene.pixel_spacing_m == (10, 10)
        assert scene.acquisition.start == datetime(2024, 3, 5, 6, 7, 8, tzinfo=UTC)
        assert scene.acquisition.stop == datetime(2024, 3, 5, 6, 7, 33, tzinfo=UTC)
        assert scene.sigma0(np.ones((1, 2)), [1]) is None and scene.incidence_deg(np.ones((1, 2))) is None


def test_a_plain_image_takes_the_stated_spacing(tmp_path):
    with open_scene(write_raster(tmp_path / "a.png", GREY, "PNG"), ReadOptions(pixel_spacing_m=3)) as scene:
        assert scene.locator is None and scene.pixel_spacing_m == (3, 3)


def test_control_points_on_hills_are_lowered_without_an_incidence_angle(tmp_path):
    radar = Radar(spacing_m=(600, 600))
    with open_scene(write_raster(tmp_path / "a.tif", sea(), gcps=radar.gcps(2000), crs="EPSG:4326")) as scene:
        assert worst_error_m(scene, radar) < 20


@pytest.fixture(scope="module")
def scene_with_fill(tmp_path_factory):
    grey = GREY.copy()
    cv2.fillPoly(grey, [np.array([[0, 0], [300, 0], [0, 170]])], 0)
    with open_scene(write_raster(tmp_path_factory.mktemp("fill") / "a.tif", grey)) as scene:
        yield scene


@given(st.integers(0, 319), st.integers(0, 239), st.integers(1, 320), st.integers(1, 240))
def test_a_window_is_a_part_of_the_whole(scene_with_fill, left, top, width, height):
    window = Window(left, top, min(width, 320 - left), min(height, 240 - top))
    part, whole = scene_with_fill.read(window), read_whole(scene_with_fill)
    np.testing.assert_array_equal(part.valid, whole.valid[top : top + height, left : left + width])
    np.testing.assert_array_equal(part.amplitude, whole.amplitude[top : top + height, left : left + width])


@pytest.mark.parametrize("shape", [(240, 320), (60, 80), (80, 50)])
def test_strips_average_as_the_whole_would(scene_with_fill, monkeypatch, shape):
    expected = resample(read_whole(scene_with_fill), *shape)
    monkeypatch.setattr(raster, "STRIP_PIXELS", 9000)
    found = read_whole(scene_with_fill, shape)
    np.testing.assert_allclose(found.amplitude, expected.amplitude, rtol=1e-4)
    np.testing.assert_array_equal(found.valid, expected.valid)


def test_real_chips(shared_data):
    assert all(read_image(path).valid.all() for path in (shared_data / "real-wakes").glob("*.png"))
    assert 0.4 < read_image(shared_data / "sea/check/BAH_sea_0342.jpg").valid.mean() < 0.7
    with pytest.raises(InputError, match="colour picture"):
        open_scene(shared_data / "labels/dota/images/P1888.png")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf_8_is_named_as_the_cause(tmp_path):
    Image.fromarray(GREY).save(path := tmp_path / "mar\udce9e.png")
    with pytest.raises(InputError, match="not UTF-8"):
        read_image(path)
