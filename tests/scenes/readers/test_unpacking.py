import zipfile

import numpy as np
import pytest

from tests.scenes.builders import read_whole, sea, write_raster
from wakebench.errors import InputError
from wakebench.scenes.products import open_scene, read_image
from wakebench.scenes.readers import unpacking

# Noise that hardly shrinks, and then fill that shrinks a thousandfold.
PIXELS = np.vstack([sea((300, 600)), np.ones((1500, 600), np.float32)])


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WAKEBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def zipped(folder, method=zipfile.ZIP_DEFLATED, level=1):
    with zipfile.ZipFile(folder / "a.zip", "w", method, compresslevel=level) as archive:
        archive.write(write_raster(folder / "a.tif", PIXELS), "deep/a.tif")
    return folder / "a.zip"


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_an_open_scene_reads_a_copy_that_a_kill_would_not_leave_behind(tmp_path, cache, method):
    with open_scene(zipped(tmp_path, method)) as scene:
        assert str(cache) in scene.dataset.name and not any(cache.iterdir())
        np.testing.assert_array_equal(read_whole(scene).amplitude, PIXELS)


@pytest.mark.parametrize(
    ("method", "level"), [(zipfile.ZIP_STORED, None), *((zipfile.ZIP_DEFLATED, n) for n in (0, 1))]
)
@pytest.mark.parametrize("place", [41, 5000, 400_000])
def test_one_changed_byte_is_noticed(tmp_path, cache, method, level, place):
    content = bytearray(zipped(tmp_path, method, level).read_bytes())
    content[place] ^= 0x55
    (tmp_path / "a.zip").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.zip: the zip is truncated or damaged .* Download it again"):
        open_scene(tmp_path / "a.zip")
    assert not any(cache.iterdir())


def test_an_image_too_large_to_unpack_is_read_in_the_zip(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 1000)
    with open_scene(zipped(tmp_path)) as scene:
        assert scene.dataset.name.startswith("/vsizip/")
        np.testing.assert_array_equal(read_whole(scene).amplitude, PIXELS)


def test_sidecars_are_unpacked_too(tmp_path):
    with zipfile.ZipFile(zipped(tmp_path), "a") as archive:
        band = f'<PAMRasterBand band="1"><NoDataValue>{float(PIXELS[0, 0])!r}</NoDataValue></PAMRasterBand>'
        archive.writestr("deep/a.tif.aux.xml", f"<PAMDataset>{band}</PAMDataset>")
    assert read_image(tmp_path / "a.zip").valid[0, :2].tolist() == [False, True]
