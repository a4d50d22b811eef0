import shutil
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from tests.scenes.builders import (
    CALIBRATION_GAIN,
    Radar,
    read_whole,
    sea,
    worst_error_m,
    write_raster,
    write_safe,
    write_zip,
)
from wakebench.errors import InputError
from wakebench.scenes.products import ReadOptions, open_scene, read_image
from wakebench.scenes.readers import gdal
from wakebench.scenes.scene import Window

BANDS = {"VH": sea(level=40, seed=1).astype(np.uint16), "VV": sea().astype(np.uint16)}


@pytest.mark.parametrize("variant", ["esa", "cog", "cloud"])
@pytest.mark.parametrize("given", ["folder", "manifest", "zip"])
def test_every_form_of_a_product_reads_alike(tmp_path, variant, given):
    folder = write_safe(tmp_path, BANDS, variant=variant)
    path = {"folder": folder, "manifest": folder / "manifest.safe"}.get(given) or write_zip(
        tmp_path / "é !.zip", folder
    )
    with open_scene(path) as scene:
        patch = read_whole(scene)
        assert patch.valid.all() and scene.pixel_spacing_m == (10, 10)
        np.testing.assert_array_equal(patch.amplitude, BANDS["VV"])
    np.testing.assert_array_equal(read_image(path, ReadOptions("VH")).amplitude, BANDS["VH"])


def test_metadata(tmp_path):
    radar = Radar(spacing_m=(600, 600))
    with open_scene(write_safe(tmp_path, BANDS, radar, relief_m=2000, tags={"WAKEBENCH_SIMULATED": "1"})) as scene:
        about, xy = scene.acquisition, np.array([[0.0, 10], [320, 200]])
        assert (about.sensor, about.polarisation, about.simulated) == ("Sentinel-1A", "VV", True)
        assert about.start == datetime(2024, 3, 5, 6, 7, 8, 250000, UTC) and "52000" in about.pass_id
        assert worst_error_m(scene, radar) < 20
        np.testing.assert_allclose(scene.incidence_deg(xy), radar.incidence_deg(xy[:, 0]), atol=0.01)
        np.testing.assert_allclose(scene.sigma0(xy, [CALIBRATION_GAIN / 10] * 2), [0.01, 0.04], rtol=1e-3)


def test_a_product_unzipped_into_a_folder_of_its_name(tmp_path):
    write_safe(tmp_path / "a.SAFE", BANDS)
    with open_scene(tmp_path / "a.SAFE") as scene:
        assert scene.sigma0(np.zeros((1, 2)), [CALIBRATION_GAIN]) == pytest.approx(1)


def test_an_image_taken_out_of_its_product_loses_its_border_noise(tmp_path):
    pixels = np.where(np.arange(320) < 30, 25, BANDS["VV"])
    tags = {"TIFFTAG_IMAGEDESCRIPTION": "Sentinel-1A IW GRD HR L1", "TIFFTAG_SOFTWARE": "Sentinel-1 IPF 002.84"}
    valid = read_image(write_raster(tmp_path / "a.tiff", pixels, tags=tags, gcps=Radar().gcps(), crs="EPSG:4326")).valid
    assert not valid[:, :30].any() and valid[:, 40:].all()


def test_a_product_without_calibration_still_opens(tmp_path):
    folder = write_safe(tmp_path, BANDS)
    shutil.rmtree(folder / "annotation/calibration")
    with open_scene(folder) as scene:
        assert scene.sigma0(np.ones((1, 2)), [1]) is None


@pytest.mark.parametrize(("processor", "noise"), [("002.36", 30), ("003.71", 8)])
def test_border_noise_is_masked_and_a_wake_that_meets_the_edge_is_not(tmp_path, processor, noise):
    radar = Radar(shape=(900, 700))
    is_noise = np.zeros(radar.shape, bool)
    is_noise[:300, :40] = is_noise[300:, :70] = is_noise[:, -25:] = is_noise[:30] = is_noise[-12:, 350:] = True
    pixels = np.where(is_noise, sea(radar.shape, level=noise), sea(radar.shape, seed=1))
    pixels[:, :10] = 0
    pixels[500:515, 70:] *= 0.15
    with open_scene(write_safe(tmp_path, {"VV": pixels}, radar, processor=processor)) as scene:
        corner = scene.read(Window(30, 250, 670, 650)).valid
        valid = read_whole(scene).valid
    assert not valid[is_noise].any()
    assert valid[40:-20, 80:-35].all()
    np.testing.assert_array_equal(corner, valid[250:, 30:])


def test_a_dim_sea_is_not_border_noise(tmp_path):
    assert read_image(write_safe(tmp_path, {"HH": sea(level=25)}, processor="002.36")).valid.all()


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="counts bytes as Linux does")
def test_tiles_inflate_a_zip_once_where_it_cannot_be_unpacked(tmp_path, monkeypatch):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    radar = Radar(shape=(7000, 600))
    path = write_zip(tmp_path / "a.zip", write_safe(tmp_path, {"VV": np.tile(sea((700, 600)), (10, 1))}, radar))
    monkeypatch.setenv("WAKEBENCH_CACHE", str(path / "not-a-folder"))
    monkeypatch.setattr(gdal, "BLOCK_CACHE_BYTES", (2**20, 2**30))
    with open_scene(path) as scene:
        before = bytes_read()
        for top in range(0, 6001, 750):
            for left in range(0, 501, 50):
                scene.read(Window(left, top, 100, 1000), (100, 10))
        assert bytes_read() - before < 1.5 * path.stat().st_size


def remove(pattern):
    return lambda folder: [path.unlink() for path in folder.glob(pattern)]


def rewrite(pattern, change):
    return lambda folder: [path.write_bytes(change(path.read_bytes())) for path in folder.glob(pattern)]


BOMB = b'<!DOCTYPE p [<!ENTITY a0 "aaaaaaaaaa">%s]><p>&a9;</p>' % b"".join(
    b'<!ENTITY a%d "%s">' % (level + 1, b"&a%d;" % level * 10) for level in range(9)
)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (remove("measurement/*-vv-*"), "VV or HH band is missing.*polarisation to VH"),
        (remove("measurement/*"), "image is missing"),
        (remove("annotation/*-vv-*"), "VV annotation is missing"),
        (remove("manifest.safe"), "no manifest.safe"),
        (rewrite("measurement/*", lambda content: content[:9000]), "cut short"),
        (rewrite("annotation/*.xml", lambda content: content[:900]), "not whole XML"),
        (rewrite("annotation/*.xml", lambda _: BOMB), "not whole XML"),
        (rewrite("annotation/*.xml", lambda content: content.replace(b"latitude", b"x")), "has no latitude"),
        (rewrite("annotation/*.xml", lambda content: content.replace(b">320<", b">999<")), "320 x 240.*999 x 240"),
        (rewrite("manifest.safe", lambda content: content.replace(b"GRD", b"SLC")), "SLC product.*download the GRD"),
    ],
)
def test_a_damaged_product_is_explained(tmp_path, capfd, damage, message):
    folder = write_safe(tmp_path, BANDS)
    damage(folder)
    with pytest.raises(InputError, match=f"ABCD.SAFE.*{message}"):
        read_image(folder)
    assert not capfd.readouterr().err


def test_a_truncated_zip_is_explained(tmp_path):
    path = write_zip(tmp_path / "a.zip", write_safe(tmp_path, BANDS))
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(InputError, match=r"a\.zip.*truncated.*Download it again"):
        open_scene(path)


def test_a_real_product(shared_data):
    with open_scene(next(shared_data.glob("sentinel1/*5371.SAFE"))) as scene:
        assert (scene.width, scene.height, scene.acquisition.sensor) == (26102, 16705, "Sentinel-1B")
        assert scene.incidence_deg(np.array([[0.0, 0], [26102, 0]])) == pytest.approx([30.3, 46], abs=0.3)
        assert scene.sigma0(np.array([[0.0, 0]]), [100]) == pytest.approx(0.0227, rel=0.01)


def test_real_metadata_without_images(shared_data):
    for pattern in ("S1A_EW*", "S1C*", "*3768.zip"):
        with pytest.raises(InputError, match="image is missing"):
            open_scene(next((shared_data / "sentinel1").glob(pattern)))
