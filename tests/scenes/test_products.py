import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import rasterio

from tests.scenes.builders import read_whole, sea, write_dimap, write_raster, write_safe, write_terrasar, write_zip
from wakebench.errors import InputError, SettingsError
from wakebench.scenes.products import ReadOptions, find_products, open_scene, product_stem, read_image
from wakebench.scenes.scene import Window


def test_folders_are_searched_but_not_products(tmp_path):
    safe = write_safe(tmp_path / "week/day", {"VV": sea()})
    products = [
        safe,
        write_zip(tmp_path / "week/b.zip", safe),
        write_safe(tmp_path / "week", {"VV": sea()}, variant="cloud"),
        write_terrasar(tmp_path / "week", sea(), variant="MGD"),
        write_dimap(tmp_path / "week/c.dim", {"Sigma0_VV": ("intensity", sea())}),
        write_raster(tmp_path / "week/d.TIF", sea()),
    ]
    for name in ("d.TIF.aux.xml", "d.tfw", "d.TIF.ovr", "coco.json", "._d.TIF", "quick-look.png", "c.data/x.png"):
        (tmp_path / "week" / name).touch()
    (tmp_path / "week/loop").symlink_to(tmp_path / "week")
    found = find_products([tmp_path / "week", safe / "manifest.safe", tmp_path / "missing.tif"])
    assert sorted(found) == sorted([*products, tmp_path / "missing.tif"])


@pytest.mark.parametrize(
    "name",
    ["x/a.b.SAFE", "a.b.SAFE.zip", "a.b.zip", "a.b.TIFF", "a.b.SAFE/manifest.safe", "a.b.tif.zip", "a.b", "a.b.dim"],
)
def test_stem(name):
    assert product_stem(Path(name)) == "a.b"


def test_a_stem_is_always_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert product_stem(Path()) == product_stem(Path("manifest.safe")) == tmp_path.name
    assert product_stem(Path("...png")) == "...png"


def test_a_zip_of_one_image_is_read_and_one_of_several_is_not(tmp_path):
    images = [write_raster(tmp_path / f"{name}.tif", sea()) for name in "ab"]
    np.testing.assert_array_equal(read_image(write_zip(tmp_path / "one.zip", images[0])).amplitude, sea())
    with pytest.raises(InputError, match="holds 2 products or images"):
        open_scene(write_zip(tmp_path / "two.zip", *images))


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.zip", "a.h5", "a.dim", "a.txt", "a.tar.gz", "manifest.safe"])
@pytest.mark.parametrize("content", [None, b"", b"<html>Please log in</html>"])
def test_what_is_no_product_is_named(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        open_scene(tmp_path / name)


@pytest.mark.parametrize(("name", "driver"), [("a.png", "PNG"), ("a.jpg", "JPEG"), ("a.tif", "GTiff")])
def test_a_truncated_image_is_refused(tmp_path, name, driver):
    path = write_raster(tmp_path / name, sea().astype(np.uint8), driver)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut short"):
        read_image(path)


@pytest.mark.parametrize("driver", ["GTiff", "PNG", "JPEG"])
def test_no_file_leads_gdal_to_another(tmp_path, caplog, driver):
    image = write_raster(tmp_path / "a.tif", sea().astype(np.uint8), driver)
    overviews = f'<Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{tmp_path}/vrt.tif</MDI></Metadata>'
    (tmp_path / "a.tif.aux.xml").write_text(f"<PAMDataset>{overviews}</PAMDataset>")
    write_raster(tmp_path / "other.tif", np.zeros((240, 320), np.uint8))
    vrt = (
        '<VRTDataset rasterXSize="320" rasterYSize="240"><Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>'
        f'<VRTRasterBand band="1"><SimpleSource><SourceFilename>{tmp_path}/other.tif</SourceFilename></SimpleSource>'
        "</VRTRasterBand></VRTDataset>"
    )
    for name in ("vrt.tif", "a.tif.msk", "a.tif.ovr"):
        (tmp_path / name).write_text(vrt)
    with pytest.raises(InputError, match="another format"):
        open_scene(tmp_path / "vrt.tif")
    with rasterio.Env(CPL_DEBUG=True), caplog.at_level(logging.DEBUG, "rasterio"), open_scene(image) as scene:
        assert read_whole(scene, (60, 80)).valid.all()
    assert f"succeeds as {driver}" in caplog.text and "succeeds as VRT" not in caplog.text


def test_an_image_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="over the limit"):
        open_scene(write_raster(tmp_path / "a.tif", np.ones((1, 600_000), np.uint8)))


@pytest.mark.parametrize("option", [{"polarisation": "XX"}, {"unit": "watts"}, {"pixel_spacing_m": -1}])
def test_bad_options(option):
    with pytest.raises(SettingsError, match=next(iter(option))):
        open_scene(Path("a.tif"), ReadOptions(**option))


def test_threads_may_read_one_scene_at_once(tmp_path):
    pixels = np.tile(sea((300, 300)), (4, 4))
    windows = [Window(left, top, 150, 200) for top in range(0, 1000, 70) for left in range(0, 1000, 170)]
    with open_scene(write_raster(tmp_path / "a.tif", pixels)) as scene, ThreadPoolExecutor(4) as pool:
        for (left, top, width, height), patch in zip(windows, pool.map(scene.read, windows), strict=True):
            np.testing.assert_array_equal(patch.amplitude, pixels[top : top + height, left : left + width])
