"""The only way in which rasters are opened: named drivers, local files and a bounded cache."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from wakebench.errors import InputError

IMAGE_DRIVERS = ("GTiff", "PNG", "JPEG", "BMP")
BLOCK_CACHE_BYTES = (128 * 2**20, 640 * 2**20)
"""The least and the most. GDAL's default is a share of the machine's memory."""
GDAL_OPTIONS = {
    # Listing a folder of many chips for each one's sidecars would take longer than reading it.
    "GDAL_DISABLE_READDIR_ON_OPEN": "TRUE",
    # This shortcut reads a truncated PNG without complaint.
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",
}
MAX_SIDE_PX = 500_000
MAX_PIXELS = 20_000_000_000
SLC_REMEDY = "Only GRD products are read: download the GRD of the same acquisition."


class _BandsOnly(DatasetReader):
    """GDAL opens mask and overview files with any driver, at any address that an image names.

    rasterio would have it look for them on every read. For the same reason, bands are read at full size only.
    """

    @property
    def mask_flag_enums(self) -> tuple[list[MaskFlags], ...]:
        return ([MaskFlags.all_valid],) * self.count


@contextmanager
def gdal_errors(product: Path) -> Iterator[None]:
    """Call GDAL with our options, and turn its failures into errors that name the product."""
    try:
        with rasterio.Env(**GDAL_OPTIONS):
            yield
    except RasterioError as error:
        raise InputError(
            f"{product}: the image cannot be read ({error.__cause__ or error}). "
            "It is damaged, cut short or in another format; download or export it again."
        ) from error


@contextmanager
def metadata_errors(product: Path) -> Iterator[None]:
    """Turn missing or senseless metadata, and files that will not open, into errors that name the product."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{product}: cannot be read ({error}). Check the path and its permissions.") from error
    except ValueError as error:
        raise InputError(f"{product}: the metadata is damaged ({error}). Download or export it again.") from error


def keep_rows_cached(dataset: DatasetReader, rows: int) -> None:
    """Size GDAL's cache so that the tiles of one row decompress a zip, a PNG or a striped TIFF only once."""
    is_sequential = dataset.block_shapes[0][1] == dataset.width or "/vsizip/" in dataset.name
    sample_bytes = 4 if dataset.dtypes[0] == "complex_int16" else np.dtype(dataset.dtypes[0]).itemsize
    wanted = is_sequential * rows * dataset.width * dataset.count * sample_bytes
    rasterio.env.set_gdal_config("GDAL_CACHEMAX", int(np.clip(wanted, *BLOCK_CACHE_BYTES)))


def open_raster(product: Path, name: str | None = None, drivers: Sequence[str] = IMAGE_DRIVERS) -> DatasetReader:
    """Open a raster of a product by its GDAL name, or else the product itself."""
    with gdal_errors(product), warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        try:
            dataset = _BandsOnly(name or product.absolute(), driver=list(drivers))
        except UnicodeEncodeError as error:
            raise InputError(f"{product}: its name or its folder's is not UTF-8. Rename it.") from error
    if max(dataset.shape) > MAX_SIDE_PX or dataset.width * dataset.height > MAX_PIXELS:
        dataset.close()
        raise InputError(
            f"{product}: {dataset.width:,} x {dataset.height:,} pixels is over the limit of {MAX_SIDE_PX:,} a side "
            f"and {MAX_PIXELS:,} in all. Cut it into parts."
        )
    if dataset.count:
        keep_rows_cached(dataset, 0)
    return dataset
