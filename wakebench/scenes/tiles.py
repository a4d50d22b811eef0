"""Where the tiles of a scene lie, and at what scale the model sees them."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, inf
from typing import Annotated, Literal, NamedTuple

import numpy as np
from annotated_types import Interval

from wakebench.errors import SettingsError
from wakebench.geometry.polygons import Points
from wakebench.scenes.checks import check_fields
from wakebench.scenes.radiometry import Preprocessing
from wakebench.scenes.scene import Window

MAX_ENLARGEMENT = 4.0
MAX_TILE_SIDE = 4096
MAX_TILES = 1_000_000
MIN_TILE_PX = 32
TILE_CHIPS = 2.0
OVERLAP_CHIPS = 0.25
PADDED_TO_PX = 32  # The coarsest stride of a ResNet.
GAP_CHIPS = 0.25
MAX_GAP_M = 1500  # Beyond this, the next piece may well be the next ship of a lane.


@dataclass(frozen=True)
class Tiling:
    """The recipe for a scene. Sizes are in the scene's pixels; None takes a size from the checkpoint."""

    tile_px: Annotated[float | None, Interval(ge=MIN_TILE_PX, lt=1e7)] = None
    overlap_px: Annotated[float | None, Interval(ge=0, lt=1e7)] = None
    preprocessing: Literal["checkpoint", "paper"] = "checkpoint"
    """`paper` stretches the whole scene once, and resizes each tile to the size of a training chip."""
    merge: Literal["stitch", "nms"] = "stitch"
    max_gap_px: Annotated[float | None, Interval(ge=0, lt=1e7)] = None
    """The longest faint stretch that stitching bridges."""

    def __post_init__(self) -> None:
        check_fields(self, "scene.")
        if self.tile_px is None and self.preprocessing == "paper":
            raise SettingsError("scene.preprocessing=paper needs a tile size. Set scene.tile_px, or use scene=paper.")
        if self.tile_px is not None and (self.overlap_px or 0) >= self.tile_px:
            raise SettingsError(f"scene.overlap_px={self.overlap_px} must be below scene.tile_px={self.tile_px}.")


class Tile(NamedTuple):
    window: Window
    core: Window
    """The part that no other tile sees better. The cores cover the region exactly once."""
    shape: tuple[int, int]
    """Rows and columns of the model's input."""


@dataclass(frozen=True)
class TileGrid:
    tiles: list[Tile]
    """Row by row from the top, which is the order in which a zip can be read."""
    scale: tuple[float, float]
    """Model pixels per scene pixel, in x and y."""
    max_gap: float
    """In model pixels."""


def plan_tiles(region: Window, spacing_m: tuple[float, float] | None, model: Preprocessing, tiling: Tiling) -> TileGrid:
    if tiling.preprocessing == "paper" and tiling.tile_px:
        scale_x = scale_y = model.window_px / tiling.tile_px
    else:
        scale_x, scale_y = (min(model.scale_for(metres), _most_scale(model)) for metres in spacing_m or (None, None))
    columns = _spans(region.left, region.width, model.window_px, scale_x, tiling)
    rows = _spans(region.top, region.height, model.window_px, scale_y, tiling)
    shape = max(round(rows[0].size * scale_y), 1), max(round(columns[0].size * scale_x), 1)
    if max(shape) > MAX_TILE_SIDE:
        raise SettingsError(f"Tiles would be {max(shape)} px for the model, over {MAX_TILE_SIDE}. Lower scene.tile_px.")
    if len(rows) * len(columns) > MAX_TILES:
        raise SettingsError(f"That makes over {MAX_TILES:,} tiles. Lower scene.overlap_px, or set aoi.")
    tiles = [
        Tile(
            Window(x.start, y.start, x.size, y.size),
            Window(x.core_start, y.core_start, x.core_size, y.core_size),
            shape,
        )
        for y in rows
        for x in columns
    ]
    usual_gap = min(GAP_CHIPS * model.window_px, MAX_GAP_M / model.ground_spacing_m if model.ground_spacing_m else inf)
    return TileGrid(tiles, (scale_x, scale_y), usual_gap if tiling.max_gap_px is None else tiling.max_gap_px * scale_x)


def is_too_coarse(spacing_m: tuple[float, float] | None, model: Preprocessing) -> bool:
    """Whether reaching the model's ground scale would take more enlargement than is worth computing."""
    return spacing_m is not None and model.scale_for(max(spacing_m)) > _most_scale(model)


def window_matrix(window: Window, shape: tuple[int, ...]) -> Points:
    """The affine matrix from the pixels of a window, read at `shape`, to those of the scene."""
    return np.array([[window.width / shape[1], 0, window.left], [0, window.height / shape[0], window.top], [0, 0, 1]])


def window_around(points: Points, margin: float, within: Window) -> Window | None:
    """The window that holds these points with a margin, cut to `within`. None if nothing is left."""
    left, top = np.maximum(np.floor(points.min(axis=0) - margin), within[:2]).astype(int).tolist()
    limits = within.left + within.width, within.top + within.height
    right, bottom = np.minimum(np.ceil(points.max(axis=0) + margin), limits).astype(int).tolist()
    return Window(left, top, right - left, bottom - top) if right > left and bottom > top else None


def window_bounds(window: Window) -> tuple[int, int, int, int]:
    return window.left, window.top, window.left + window.width, window.top + window.height


def _most_scale(model: Preprocessing) -> float:
    return MAX_ENLARGEMENT * max(model.scale, 1)


class _Span(NamedTuple):
    start: int
    size: int
    core_start: int
    core_size: int


def _fitting_size(length: int, overlap: int, step: float, scale: float) -> int:
    """The size gives a little, so that no strip is searched twice just to fill the last tile, and little is padded."""
    nearest = max(round((length - overlap) / step), 1)
    counts = (nearest, nearest + 1) if nearest > 1 else (1,)
    sizes = {count: min(ceil((length + (count - 1) * overlap) / count), length) for count in counts}
    return sizes[min(sizes, key=lambda count: count * ceil(round(sizes[count] * scale) / PADDED_TO_PX))]


def _spans(origin: int, length: int, window_px: int, scale: float, tiling: Tiling) -> list[_Span]:
    """Tiles of one size along one side."""
    chip = window_px / scale
    overlap = int(OVERLAP_CHIPS * chip if tiling.overlap_px is None else tiling.overlap_px)
    if tiling.tile_px is None:
        size = _fitting_size(length, overlap, (TILE_CHIPS - OVERLAP_CHIPS) * chip, scale)
    else:
        size = min(int(tiling.tile_px), length)
        overlap = overlap if tiling.overlap_px is not None else min(overlap, size // 2)
    starts = [*range(0, length - size, max(size - overlap, 1)), length - size]
    cuts = [0, *((start + size + following) // 2 for start, following in pairwise(starts)), length]
    return [
        _Span(origin + start, size, origin + low, high - low)
        for start, (low, high) in zip(starts, pairwise(cuts), strict=True)
    ]
