"""What every reader gives, whatever the product."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakebench.geometry.polygons import Points
from wakebench.scenes.radiometry import Patch

Values: TypeAlias = NDArray[np.float64]
Unit: TypeAlias = Literal["auto", "amplitude", "intensity", "db"]


@dataclass(frozen=True)
class ReadOptions:
    """What a file may leave open."""

    polarisation: str | None = None
    """VV, HH, VH or HV. None takes the co-polarised band."""
    unit: Unit = "auto"
    pixel_spacing_m: float | None = None
    """The size of a pixel on the ground, for images that do not state theirs."""


class Window(NamedTuple):
    """A rectangle of whole pixels in a scene."""

    left: int
    top: int
    width: int
    height: int


class Locator(Protocol):
    """Converts (N, 2) arrays between scene pixels and WGS 84 degrees at sea level.

    Longitudes are continuous over a scene, so they pass 180 where it crosses the antimeridian.
    """

    def to_lonlat(self, xy: Points) -> Points: ...

    def to_pixels(self, lonlat: Points) -> Points: ...


@dataclass(frozen=True)
class Acquisition:
    """What the product says of itself. Times are UTC, of the first and the last row."""

    sensor: str | None = None
    polarisation: str | None = None
    start: datetime | None = None
    stop: datetime | None = None
    pass_id: str | None = None
    """Equal for the slices of one pass."""
    simulated: bool = False


class Scene(ABC):
    """An open product or image. Positions are in its own pixels."""

    path: Path
    width: int
    height: int
    pixel_spacing_m: tuple[float, float] | None = None
    """Ground metres from one column to the next, and from one row to the next."""
    locator: Locator | None = None
    acquisition: Acquisition = Acquisition()

    @abstractmethod
    def read(self, window: Window, shape: tuple[int, int] | None = None) -> Patch:
        """Amplitude in a window inside the scene, averaged to `shape` (rows, columns) in bounded memory.

        Several threads may read at once.
        """

    def sigma0(self, xy: Points, amplitude: ArrayLike) -> Values | None:
        """Linear backscatter, thermal noise included, of amplitudes read at (N, 2) positions. None if uncalibrated."""
        return None

    def incidence_deg(self, xy: Points) -> Values | None:
        """The incidence angle at (N, 2) positions. None if the product does not give it."""
        return None

    def azimuth_shift_s(self, xy: Points) -> Values | None:
        """Metres by which a ship appears towards the first row, for each m/s of its speed towards the last column.

        That is slant range over orbital speed, times the sine of the incidence. None unless columns run to far range,
        rows follow the flight, and the orbit is known. The metres are those of `pixel_spacing_m`.
        """
        return None

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
