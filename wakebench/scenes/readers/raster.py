"""What all readers share: windows of a GDAL raster, averaged strip by strip."""

from abc import abstractmethod
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.io import DatasetReader

from wakebench.geometry.polygons import Points
from wakebench.scenes.radiometry import Patch, resample
from wakebench.scenes.readers.gdal import gdal_errors, keep_rows_cached
from wakebench.scenes.scene import Scene, Values, Window

if TYPE_CHECKING:
    from wakebench.scenes.swath import ControlPoints, Drift, SwathLocator

STRIP_PIXELS = 4_000_000
CHIP_VALUES = 1_000_000
SPARE_ROWS = 2600
"""Border noise is measured this far ahead of a window."""
SENTINEL1_INCIDENCE_DEG = {" IW GRD ": (30.5, 38.9, 46.0), " EW GRD ": (19.4, 34.9, 46.7)}
"""At near range, mid-swath and far range."""
EARTH_RADIUS_M = 6_371_000
SENTINEL1_ALTITUDE_M, SENTINEL1_SPEED_M_S = 703_000, 7590


class RasterScene(Scene):
    """A scene whose pixels are one GDAL dataset."""

    _swath: "SwathLocator | None" = None

    def __init__(self, path: Path, dataset: DatasetReader) -> None:
        self.path, self.dataset = path, dataset
        self.height, self.width = dataset.shape
        self._turn = Lock()  # GDAL serves one thread at a time.

    @abstractmethod
    def read_strip(self, window: Window) -> Patch:
        """Amplitude at full size in a window that fits in memory."""

    def read(self, window: Window, shape: tuple[int, int] | None = None) -> Patch:
        left, top, width, height = window
        if min(left, top, width - 1, height - 1, self.width - left - width, self.height - top - height) < 0:
            raise ValueError(f"{window} is not inside the {self.width} x {self.height} scene")
        keep_rows_cached(self.dataset, SPARE_ROWS + (height if width < self.width else 0))
        rows, columns = shape or (height, width)
        step = max(1, STRIP_PIXELS * rows // (width * height))
        if step >= rows:
            return resample(self.read_strip(window), rows, columns)
        whole = Patch(np.empty((rows, columns), np.float32), np.empty((rows, columns), bool))
        for first, last in pairwise([*range(0, rows, step), rows]):
            start = min(round(first * height / rows), height - 1)
            stop = max(round(last * height / rows), start + 1)
            strip = resample(self.read_strip(Window(left, top + start, width, stop - start)), last - first, columns)
            whole.amplitude[first:last], whole.valid[first:last] = strip.amplitude, strip.valid
        return whole

    def read_bands(self, bands: int | list[int], window: Window) -> NDArray[Any]:
        """The stored values of one band, or a stack of several."""
        area = rasterio.windows.Window(*window)
        if self._held is not None:
            return self._held[np.subtract(bands, 1), *area.toslices()].copy()
        with self._turn, gdal_errors(self.path):
            return self.dataset.read(bands, window=area)

    @cached_property
    def _held(self) -> NDArray[Any] | None:
        """All the bands of a chip, which is sampled several times and decodes faster than GDAL is called."""
        if self.width * self.height * self.dataset.count > CHIP_VALUES:
            return None
        with self._turn, gdal_errors(self.path):
            return self.dataset.read()

    def locate_from_dataset(self) -> None:
        """Use the raster's own transform or control points, if it has any."""
        dataset = self.dataset
        gcps, gcp_crs = dataset.gcps
        if (
            dataset.crs
            and (dataset.crs.is_geographic or dataset.crs.is_projected)
            and not dataset.transform.is_identity
        ):
            self.locate_on_map(dataset.transform, dataset.crs)
        elif gcps and gcp_crs:
            from rasterio.warp import transform

            from wakebench.scenes.swath import ControlPoints

            table = np.array([(gcp.col, gcp.row, gcp.x, gcp.y, gcp.z or 0) for gcp in gcps], float)
            lonlat = np.column_stack(transform(gcp_crs, "EPSG:4326", table[:, 2], table[:, 3]))
            incidence = _nominal_incidence_deg(dataset, table[:, 0])
            self.locate_in_swath(ControlPoints(table[:, :2], lonlat, table[:, 4], incidence))

    def locate_on_map(self, transform: rasterio.Affine, crs: object) -> None:
        from wakebench.scenes.geolocation import MapLocator, ground_spacing_m

        self.locator = MapLocator(transform, crs, self.width, self.height)
        self.pixel_spacing_m = ground_spacing_m(self.locator, self.width, self.height)

    def locate_in_swath(self, points: "ControlPoints", drift: "Drift | None" = None) -> None:
        from wakebench.scenes.geolocation import ground_spacing_m
        from wakebench.scenes.swath import NO_DRIFT, SwathLocator

        self.locator = self._swath = SwathLocator(points, self.width, self.height, drift or NO_DRIFT)
        self.pixel_spacing_m = ground_spacing_m(self.locator, self.width, self.height)

    def incidence_deg(self, xy: Points) -> Values | None:
        return self._swath.incidence_deg(xy) if self._swath else None

    def azimuth_shift_s(self, xy: Points) -> Values | None:
        """From Sentinel-1's usual orbit, for an image that still lies as it was taken."""
        incidence_deg = self.incidence_deg(xy)
        if incidence_deg is None or not (self.acquisition.sensor or "").startswith("Sentinel-1") or self._is_flipped:
            return None
        sine, cosine = np.sin(np.radians(incidence_deg)), np.cos(np.radians(incidence_deg))
        orbit_m = EARTH_RADIUS_M + SENTINEL1_ALTITUDE_M
        slant_m = np.sqrt(orbit_m**2 - (EARTH_RADIUS_M * sine) ** 2) - EARTH_RADIUS_M * cosine
        return slant_m / SENTINEL1_SPEED_M_S * sine

    @cached_property
    def _is_flipped(self) -> bool:
        """A radar that looks right makes a mirror image of the map, with incidence growing along its rows."""
        corners = np.array([[0, 0], [self.width, 0], [0, self.height]], float)
        if self.locator is None or (incidence_deg := self.incidence_deg(corners)) is None:
            return True
        places = self.locator.to_lonlat(corners)
        along_row, down_column = incidence_deg[1:] - incidence_deg[0]
        return bool(
            np.linalg.det(places[1:] - places[0]) < 0 or along_row / self.width <= abs(down_column) / self.height
        )

    def close(self) -> None:
        self.dataset.close()


def _nominal_incidence_deg(dataset: DatasetReader, columns: Values) -> Values | None:
    """For a Sentinel-1 image taken out of its product, whose control points still span the swath."""
    description = dataset.tags().get("TIFFTAG_IMAGEDESCRIPTION", "")
    for mode, angles in SENTINEL1_INCIDENCE_DEG.items():
        if description.startswith("Sentinel-1") and mode in description:
            return np.polyval(np.polyfit(np.linspace(columns.min(), columns.max(), 3), angles, 2), columns).astype(
                float
            )
    return None


def parse_time(text: str | None) -> datetime | None:
    """An ISO 8601 time in UTC, which is assumed where no zone is given. None if the text is no such time."""
    try:
        time = datetime.fromisoformat((text or "").strip())
    except ValueError:
        return None
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def is_simulated(dataset: DatasetReader) -> bool:
    return dataset.tags().get("WAKEBENCH_SIMULATED") == "1"


def nonzero_amplitude(values: NDArray[Any]) -> Patch:
    """A detected or complex product's numbers, in which 0 means no data."""
    amplitude = np.nan_to_num(np.abs(values), posinf=0) if values.dtype.kind in "cf" else values
    return Patch(amplitude.astype(np.float32, copy=False), amplitude > 0)
