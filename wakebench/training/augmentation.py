"""Resize, shift, flip and rotation, as one matrix for pixels and polygons."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from wakebench.geometry.polygons import box_ring, ring_mask, transform_points
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image, Patch, resample
from wakebench.training.job import Augmentation

# Interpolating at the output's own scale would smooth the speckle more than at test time.
SUPERSAMPLING = 2
# A remnant below both limits is too little to ask for, and too much to call sea.
MIN_VISIBLE_SHARE = 0.3
MIN_VISIBLE_SPAN = 0.25
AIMED_AT_A_WAKE = 0.7
FILL_SMOOTHING_PX = 8


def random_matrix(
    policy: Augmentation,
    size: tuple[int, int],
    wakes: Sequence[Wake],
    scale: float,
    crop_px: int,
    rng: np.random.Generator,
) -> NDArray[np.float64]:
    """A 2 x 3 matrix from an image of `size` (width, height) to a square crop, at about `scale`."""
    angle = np.radians(rng.uniform(-policy.rotation_deg, policy.rotation_deg))
    if policy.rotate == "polygons" and any(wake.is_box and not wake.ignore for wake in wakes):
        # A box does not say where in it the wake lies, so any other angle would inflate it.
        angle = np.round(angle / (np.pi / 2)) * np.pi / 2
    zoom = scale * np.exp(rng.uniform(*np.log(sorted(policy.zoom))))
    mirror = np.where(rng.random(2) < policy.flip, -1.0, 1.0)
    linear = zoom * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * mirror

    middle = np.array(size) / 2
    slack = np.maximum(middle - crop_px / zoom / 2, 0)
    aim = middle + rng.uniform(-1, 1, 2) * slack
    if wakes and rng.random() < AIMED_AT_A_WAKE:
        aim = np.clip(wakes[int(rng.integers(len(wakes)))].polygon.mean(axis=0), middle - slack, middle + slack)
    target = crop_px * (0.5 + rng.uniform(-policy.shift, policy.shift, 2))
    return np.column_stack([linear, target - linear @ aim])


def warp_wakes(wakes: Sequence[Wake], matrix: NDArray[np.float64], crop_px: int, by_boxes: bool = False) -> list[Wake]:
    """The wakes inside the crop. Their boxes follow from their clipped polygons, or `by_boxes` from their old boxes."""
    kept = []
    for wake in wakes:
        whole = wake.transformed(matrix)
        if (visible := whole.clipped(crop_px, crop_px)) is None:
            continue
        if by_boxes:
            visible = replace(visible, box=transform_points(box_ring(*wake.xyxy), matrix).clip(0, crop_px))
        is_remnant = (
            visible.shape.area < MIN_VISIBLE_SHARE * whole.shape.area
            and np.hypot(*np.ptp(visible.polygon, axis=0)) < MIN_VISIBLE_SPAN * crop_px
        )
        kept.append(replace(visible, ignore=True) if is_remnant else visible)
    return kept


def warp_patch(
    patch: Patch, matrix: NDArray[np.float64], crop_px: int, wakes: Sequence[Wake], rng: np.random.Generator
) -> Patch:
    """The crop, with plain sea wherever it reaches past the image. `wakes` are in the crop's pixels."""
    fine = matrix * SUPERSAMPLING
    # OpenCV puts the origin at the centre of the first pixel.
    fine[:, 2] += fine[:, :2].sum(axis=1) / 2 - 0.5
    size = (crop_px * SUPERSAMPLING,) * 2
    amplitude = cv2.warpAffine(patch.amplitude, fine, size, flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    no_data, sea, outside = 0, 1, 2
    kind = cv2.warpAffine(patch.valid.view(np.uint8), fine, size, flags=cv2.INTER_NEAREST, borderValue=outside)
    crop = resample(Patch(amplitude, kind == sea), crop_px, crop_px)
    missing = ~crop.valid & (kind[::SUPERSAMPLING, ::SUPERSAMPLING] != no_data)
    return _fill_with_sea(crop, missing, wakes, rng) if missing.any() else crop


def _fill_with_sea(crop: Patch, missing: NDArray[np.bool_], wakes: Sequence[Wake], rng: np.random.Generator) -> Patch:
    """Continue the nearby brightness under shuffled speckle: a constant would draw an edge, and a mirror a wake."""
    in_wakes = np.zeros(missing.shape, np.uint8)
    for wake in wakes:
        in_wakes |= ring_mask(wake.polygon, *missing.shape)
    sea = crop.valid & (cv2.dilate(in_wakes, np.ones((3, 3), np.uint8)) == 0)
    if not sea.any():
        return crop
    # The small constant hands over to the mean far from any sea.
    mean = crop.amplitude[sea].mean()
    level = mean + _smooth((crop.amplitude - mean) * sea) / (_smooth(sea.astype(np.float32)) + 1e-3)
    amplitude = crop.amplitude.copy()
    amplitude[missing] = level[missing] + rng.choice((crop.amplitude - level)[sea], int(missing.sum()))
    return Patch(amplitude, crop.valid | missing)


def _smooth(image: Image) -> Image:
    return cv2.GaussianBlur(image, (0, 0), FILL_SMOOTHING_PX)
