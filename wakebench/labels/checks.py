"""Checks that need every image's pixels, and so are not part of reading."""

from collections.abc import Iterable, Sequence

import numpy as np

from wakebench.errors import InputError
from wakebench.labels.chips import Chip, Problem
from wakebench.scenes.products import open_scene
from wakebench.scenes.radiometry import Patch
from wakebench.scenes.scene import Window

PREVIEW_PX = 384


def read_preview(chip: Chip) -> Patch:
    """A chip as training reads it, shrunk in bounded memory."""
    zoom = min(PREVIEW_PX / max(chip.width, chip.height), 1)
    with open_scene(chip.path) as scene:
        shape = max(round(scene.height * zoom), 1), max(round(scene.width * zoom), 1)
        return scene.read(Window(0, 0, scene.width, scene.height), shape)


def require_readable(chips: Iterable[Chip]) -> None:
    for chip in chips:
        try:
            read_preview(chip)
        except InputError as error:
            raise InputError(f"{error} `wakebench data` lists every unusable image of the set.") from error


def find_unusable_images(chips: Sequence[Chip]) -> list[Problem]:
    problems = []
    for chip in chips:
        try:
            patch = read_preview(chip)
        except InputError as error:
            problems.append(Problem.from_error(chip.path, "Unusable", error))
            continue
        if not patch.valid.any() or np.ptp(patch.amplitude[patch.valid]) == 0:
            problems.append(Problem(chip.path, None, "Blank: the image has one value, or no valid pixel."))
    return problems
