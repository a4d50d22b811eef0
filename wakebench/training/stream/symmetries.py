"""The eight symmetries of a square, numbered from 0 to 7."""

from collections.abc import Sequence

import numpy as np

from wakebench.geometry.wake import Wake


def turned(image: np.ndarray, turn: int) -> np.ndarray:
    image = image[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]
    return np.ascontiguousarray(image.T if turn & 4 else image)


def turned_wakes(wakes: Sequence[Wake], turn: int, size: int) -> list[Wake]:
    flips = np.array([turn & 1, turn >> 1 & 1])
    matrix = np.column_stack([np.diag(1 - 2 * flips), flips * size])[:: -1 if turn & 4 else 1]
    return [wake.transformed(matrix) for wake in wakes]
