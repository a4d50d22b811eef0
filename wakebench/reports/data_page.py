"""The page that shows a labelled set: counts, problems, orientations, sizes and overlays."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from wakebench.errors import InputError
from wakebench.geometry.axes import principal_axis, wake_length, wake_width
from wakebench.geometry.wake import Wake
from wakebench.labels.checks import PREVIEW_PX, read_preview
from wakebench.labels.chips import Chip, LabelledSet, Problem, Split
from wakebench.reports.overlays import draw_wakes
from wakebench.reports.pages import image_uri, write_page
from wakebench.scenes.radiometry import Patch

MAX_OVERLAYS = 240
MAX_UNFOLDED_ALIKE = 8
ROSE_STEP_DEG = 15
LENGTH_BINS = 12


def write_data_page(
    path: Path, labelled: LabelledSet, splits: Mapping[Split, Sequence[Chip]], coco_digest: str
) -> None:
    wakes = [_as_seen(wake, chip) for chip in labelled.chips for wake in chip.wakes if not wake.ignore]
    outlined = [wake for wake in wakes if not wake.is_box]
    lengths = [wake_length(wake) for wake in wakes]
    sizes = {"Length": lengths, "Width": [wake_width(wake) for wake in outlined]}
    alike: dict[str, list[Problem]] = defaultdict(list)
    for problem in labelled.problems:
        alike[problem.message].append(problem)
    split_of = {chip.path: name for name, chips in splits.items() for chip in chips}
    write_page(
        path,
        "data.html",
        labelled=labelled,
        coco_digest=coco_digest,
        short=lambda file: _short(file, labelled.root),
        counts={name: _counts(chips) for name, chips in [*splits.items(), ("all", labelled.chips)]},
        given_splits=sorted({chip.split for chip in labelled.chips if chip.split}),
        rare_problems=[problem for group in alike.values() if len(group) <= MAX_UNFOLDED_ALIKE for problem in group],
        common_problems={message: group for message, group in alike.items() if len(group) > MAX_UNFOLDED_ALIKE},
        petals=_petals(outlined),
        outlined=len(outlined),
        sizes={name: np.percentile(values, (0, 50, 100)) for name, values in sizes.items() if values},
        length_bars=_bars(lengths),
        image_sizes=Counter((chip.width, chip.height) for chip in labelled.chips).most_common(),
        overlays=[(chip, split_of.get(chip.path), _overlay(chip)) for chip in _shown(labelled)],
    )


def recorded_digest(page: Path) -> str | None:
    """The digest of the coco.json that a data page was written with. None for any other file."""
    with page.open("rb") as file:
        mark = re.search(rb'data-coco-sha256="(\w+)"', file.read(2**14))
    return mark[1].decode() if mark else None


def _as_seen(wake: Wake, chip: Chip) -> Wake:
    """A wake that was cut at the chip's edge keeps its whole axis, so only its outline measures what is left."""
    is_whole = wake.axis is None or ((wake.axis >= 0) & (wake.axis <= (chip.width, chip.height))).all()
    return wake if is_whole else replace(wake, axis=None)


def _short(file: Path, root: Path) -> str:
    return str(file.relative_to(root)) if root in file.parents else file.name


def _counts(chips: Sequence[Chip]) -> dict[str, int]:
    wakes = [wake for chip in chips for wake in chip.wakes]
    return {
        "Chips": len(chips),
        "Wake-free": sum(not chip.wakes for chip in chips),
        "Wakes": sum(not wake.ignore for wake in wakes),
        "Boxes only": sum(wake.is_box and not wake.ignore for wake in wakes),
        "Doubtful": sum(wake.ignore for wake in wakes),
    }


def _petals(wakes: list[Wake]) -> list[dict]:
    """Wakes by the bearing of their axis, in bins centred on up. A petal's area grows with its count."""
    axes = [principal_axis(wake) for wake in wakes]
    bearings = np.degrees([np.arctan2(axis[-1, 0] - axis[0, 0], axis[0, 1] - axis[-1, 1]) for axis in axes])
    counts = Counter((np.rint(bearings / ROSE_STEP_DEG) * ROSE_STEP_DEG % 180).astype(int).tolist())
    half_step = np.radians(ROSE_STEP_DEG / 2)
    petals = []
    for bearing, count in sorted(counts.items()):
        radius = 100 * (count / max(counts.values())) ** 0.5
        petals.append({"bearing": bearing, "count": count, "x": radius * np.sin(half_step), "y": radius})
    return petals


def _bars(lengths: list[float]) -> list[dict]:
    if not lengths:
        return []
    step = 10 * np.ceil(max(lengths) / LENGTH_BINS / 10)
    counts = np.bincount((np.array(lengths) // step).astype(int))
    return [
        {"start": place * step, "stop": (place + 1) * step, "count": count, "share": count / counts.max()}
        for place, count in enumerate(counts)
    ]


def _shown(labelled: LabelledSet) -> list[Chip]:
    """All chips of a small set; of a large one, some with problems and an even sample of the rest."""
    flagged = {problem.file for problem in labelled.problems}
    first = [chip for chip in labelled.chips if chip.path in flagged][: MAX_OVERLAYS // 2]
    taken = {chip.path for chip in first}
    rest = [chip for chip in labelled.chips if chip.path not in taken]
    places = np.linspace(0, len(rest) - 1, min(len(rest), MAX_OVERLAYS - len(first))).round().astype(int)
    return first + [rest[place] for place in places]


def _overlay(chip: Chip) -> str | None:
    try:
        patch = read_preview(chip)
    except InputError:
        # Training refuses a colour picture, but its labels are still worth seeing.
        try:
            with Image.open(chip.path, formats=("PNG", "JPEG", "BMP", "TIFF")) as picture:
                picture.thumbnail((PREVIEW_PX, PREVIEW_PX))
                grey = np.asarray(picture.convert("F"))
        except (OSError, ValueError, Image.DecompressionBombError):
            return None
        patch = Patch(grey, np.ones(grey.shape, bool))
    shrink = np.diag([patch.amplitude.shape[1] / chip.width, patch.amplitude.shape[0] / chip.height, 1])
    return image_uri(draw_wakes(patch, [wake.transformed(shrink) for wake in chip.wakes], side_px=PREVIEW_PX))
