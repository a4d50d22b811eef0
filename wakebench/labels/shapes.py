"""Turning what labelling tools draw into outlines."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely
import shapely.affinity
from numpy.typing import ArrayLike

from wakebench.geometry.polygons import Mask, Points, box_ring, mask_ring, ring_shape, single_ring, strip_ring
from wakebench.geometry.wake import Wake
from wakebench.labels.sheets import ShapeError

MAX_COORDINATE = 1e9
MAX_PIECES = 500
CLOSING_GAP_PX = 3
ELLIPSE_CORNERS = 32


def as_points(coordinates: ArrayLike) -> Points:
    """Pairs from a flat or nested list of numbers."""
    numbers = np.asarray(coordinates, dtype=np.float64)
    if numbers.size % 2:
        raise ShapeError("it has an odd number of coordinates")
    if not (np.abs(numbers) < MAX_COORDINATE).all():
        raise ShapeError("a coordinate is missing or is not a usable number")
    return numbers.reshape(-1, 2)


def polygon(coordinates: ArrayLike) -> Wake:
    ring = as_points(coordinates)
    if len(ring) > 1 and (ring[0] == ring[-1]).all():
        ring = ring[:-1]
    if len(ring) < 3:
        raise ShapeError("a polygon needs three corners")
    return Wake(ring) if shapely.is_valid(shapely.polygons(ring)) else _with_area(single_ring(ring_shape(ring)))


def polygons(rings: Sequence[ArrayLike]) -> Wake:
    """One wake from several rings. Tracing a mask leaves specks of one or two points, which cover nothing."""
    return joined([polygon(ring) for ring in [ring for ring in rings if len(as_points(ring)) > 2] or rings[:1]])


def joined(pieces: Sequence[Wake]) -> Wake:
    """One wake from its pieces."""
    if len(pieces) == 1:
        return pieces[0]
    _limit_pieces(len(pieces))
    whole = _with_area(single_ring(shapely.union_all([piece.shape for piece in pieces])))
    return box(whole.polygon) if all(piece.is_box for piece in pieces) else whole


def box(corners: ArrayLike) -> Wake:
    """An upright box from two opposite corners, in either order."""
    points = as_points(corners)
    low, high = points.min(axis=0), points.max(axis=0)
    return replace(_with_area(box_ring(*low, *high) if (high > low).all() else None), is_box=True)


def sized_box(*left_top_width_height: float) -> Wake:
    corner, size = as_points(left_top_width_height)
    return box([corner, corner + size])


def turned(wake: Wake, turn_deg: float) -> Wake:
    """Clockwise about the middle of its bounds."""
    return polygon(shapely.get_coordinates(shapely.affinity.rotate(wake.shape, turn_deg)))


def line(coordinates: ArrayLike, width_px: float) -> Wake:
    """A strip along a line. A line that returns to its start was drawn as an outline."""
    points = as_points(coordinates)
    if len(points) < 2:
        raise ShapeError("a line needs two points")
    gap, extent = np.linalg.norm(points[-1] - points[0]), np.linalg.norm(np.ptp(points, axis=0))
    if len(points) > 3 and gap <= min(CLOSING_GAP_PX, extent / 10):
        return polygon(points)
    return _with_area(strip_ring(points, width_px))


def ellipse(centre: ArrayLike, radii: ArrayLike, turn_rad: float = 0.0) -> Wake:
    angles = np.linspace(0, 2 * np.pi, ELLIPSE_CORNERS, endpoint=False)
    upright = np.column_stack([np.cos(angles), np.sin(angles)]) * as_points(radii)
    return turned(polygon(upright + as_points(centre)), np.degrees(turn_rad))


def masked(mask: Mask, corner: ArrayLike = (0, 0)) -> Wake:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not rows.size:
        raise ShapeError("its mask is empty")
    inside = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    _limit_pieces(cv2.connectedComponents(inside.astype(np.uint8), connectivity=4)[0] - 1)
    ring = _with_area(mask_ring(inside)).polygon
    return Wake(ring + as_points(corner) + (columns[0], rows[0]))


def no_outline(kind: object) -> ShapeError:
    return ShapeError(f"a {kind} has no outline; draw a polygon, a polyline or a box")


def _with_area(ring: Points | None) -> Wake:
    if ring is None:
        raise ShapeError("it has no area")
    return Wake(ring)


def _limit_pieces(count: int) -> None:
    if count > MAX_PIECES:
        raise ShapeError(f"it has more than the limit of {MAX_PIECES} separate pieces")
