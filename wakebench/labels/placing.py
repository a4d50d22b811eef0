"""Laying a sheet's regions on its image."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from wakebench.errors import InputError
from wakebench.geometry.wake import Wake
from wakebench.labels.chips import Problem, Role
from wakebench.labels.sheets import UNNAMED, Sheet

MIN_AREA_PX = 1.0
ASPECT_TOLERANCE = 0.01
NOTABLE_CUT = 0.5
ROUNDING_PX = 2


@dataclass(frozen=True)
class Placed:
    """The wakes of one sheet, in the pixels of its image."""

    sheet: Sheet
    wakes: tuple[Wake, ...]
    lost: int
    """How many regions that are or could be wakes were unusable."""


def image_size(path: Path) -> tuple[int, int]:
    """The width and height, from the header alone."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=("PNG", "JPEG", "BMP")) as image:
            return image.size
    except (OSError, Image.DecompressionBombError):
        from wakebench.scenes.products import open_scene

        with open_scene(path) as scene:
            return scene.width, scene.height


def place(sheet: Sheet, size: tuple[int, int], roles: Mapping[str, Role], problems: list[Problem]) -> Placed:
    """Every region either becomes a wake or adds to `problems`."""
    stretch = _stretch(sheet, size, problems)
    wakes: dict[bytes, Wake] = {}
    lost = 0
    for region in sheet.regions:
        role, note = roles.get(region.label, "wake"), None
        if role == "left out" and (region.outline or region.label != UNNAMED):
            note = f"Left out: class {region.label!r} is not a wake class."
        elif region.outline is None:
            lost, note = lost + 1, f"Left out: {region.fault}."
        else:
            whole = region.outline if stretch is None else region.outline.transformed(stretch)
            wake = whole.clipped(*size)
            if wake is None or wake.shape.area < MIN_AREA_PX:
                lost, note = lost + 1, "Left out: it lies outside the image, or covers less than a pixel."
            elif wake.polygon.tobytes() in wakes:
                note = "Left out: it repeats another region of the image."
            else:
                wakes[wake.polygon.tobytes()] = replace(wake, ignore=True) if role == "doubtful" else wake
                if role == "doubtful":
                    note = "Counts neither way: it has no class, in a set with several."
                elif wake.shape.area < NOTABLE_CUT * whole.shape.area:
                    note = "Cut at the edge: most of it lies outside the image."
        if note:
            problems.append(Problem(sheet.source, region.name, note))
    return Placed(sheet, tuple(wakes.values()), lost)


def fullest(versions: list[Placed], image: Path, problems: list[Problem]) -> Placed:
    """Where several files label one image, the version that holds all the others."""
    best, *others = sorted(versions, key=lambda one: (-len(one.wakes), sum(wake.is_box for wake in one.wakes)))
    for other in others:
        if not _holds(best.wakes, other.wakes):
            raise InputError(
                f"{best.sheet.source} and {other.sheet.source} give {image.name} different wakes. "
                "Give the path of the label file to use, or move the outdated labels away."
            )
        if 0 < len(other.wakes) < len(best.wakes):
            note = f"Passed over: {best.sheet.source.name} has the same wakes and more."
            problems.append(Problem(other.sheet.source, image.name, note))
    return best


def _holds(kept: Sequence[Wake], wakes: Sequence[Wake]) -> bool:
    """Whether each wake is among the kept ones, allowing for rounding and for an export as boxes."""
    corners = shapely.STRtree([shapely.Point(wake.xyxy[:2]) for wake in kept])
    return all(
        any(_alike(wake, kept[at]) for at in corners.query(shapely.Point(wake.xyxy[:2]), "dwithin", 2 * ROUNDING_PX))
        for wake in wakes
    )


def _alike(one: Wake, other: Wake) -> bool:
    if np.abs(one.xyxy - other.xyxy).max() > ROUNDING_PX:
        return False
    return one.is_box or other.is_box or one.shape.hausdorff_distance(other.shape) <= ROUNDING_PX


def _stretch(sheet: Sheet, size: tuple[int, int], problems: list[Problem]) -> np.ndarray | None:
    if sheet.normalised:
        return np.diag([*size, 1])
    if sheet.size in (None, size) or not sheet.regions:
        return None
    across, down = np.divide(size, sheet.size)
    change = "drawn on {:g} x {:g} pixels, and the image has {} x {}".format(*sheet.size, *size)
    if not abs(across / down - 1) <= ASPECT_TOLERANCE:
        raise InputError(f"its labels were {change}. Use the image that was labelled.")
    problems.append(Problem(sheet.source, sheet.image_name, f"Rescaled: the labels were {change}."))
    return np.diag([across, down, 1])
