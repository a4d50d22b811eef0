"""Outlines of probability maps, finer than their pixels."""

import heapq

import numpy as np
import shapely
from contourpy import contour_generator
from numpy.typing import NDArray

from wakebench.geometry.polygons import Points, ring_shape, single_ring

TOLERANCE_PX = 0.1
# An untrained model's mask is hundreds of specks, and joining them takes quadratic time.
MOST_PIECES = 24


def contour_ring(probability: NDArray[np.floating], level: float) -> Points | None:
    """One ring around the largest pieces of what lies above `level`, or None if nothing does."""
    lines = [np.asarray(line) for line in contour_generator(z=np.pad(probability, 1)).lines(level)]
    # Samples sit at pixel centres, and the padding moved them by one.
    shapes = [ring_shape(line - 0.5) for line in heapq.nlargest(MOST_PIECES, lines, len) if len(line) > 3]
    return single_ring(shapely.union_all(shapes).simplify(TOLERANCE_PX))
