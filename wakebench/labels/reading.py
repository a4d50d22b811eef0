"""Reading a labelled set from a folder or a label file, in whichever format it was saved."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median

from wakebench.errors import InputError, SettingsError
from wakebench.labels.chips import Chip, LabelClass, LabelledSet, Problem
from wakebench.labels.classes import is_wake, sort_classes
from wakebench.labels.families import join_groups
from wakebench.labels.gathering import Gatherer
from wakebench.labels.inventory import Inventory
from wakebench.labels.matching import match_images
from wakebench.labels.names import ROBOFLOW_COPY, group_of_name
from wakebench.labels.options import LabelOptions
from wakebench.labels.recognition import read_label_files
from wakebench.labels.sheets import UNNAMED, Sheet

__all__ = ["LabelOptions", "read_labelled_set"]

DEFAULTS = LabelOptions()
SPACING_TOLERANCE = 1.1


def read_labelled_set(root: Path, options: LabelOptions = DEFAULTS) -> LabelledSet:
    """Whatever is left out or changed on the way is listed in the set's `problems`."""
    if not root.exists():
        raise InputError(f"{root}: no such file or folder. Give a folder of labelled images, or a label file.")
    inventory = Inventory(root.resolve() if root.is_dir() else root.parent.resolve() / root.name)
    found = read_label_files(inventory, options)
    classes = sort_classes(_class_counts(found.sheets), options.classes, root)
    gathered = Gatherer(inventory, options, found, classes)
    matched = match_images(found.sheets, inventory, found.problems)
    for image, sheets in matched.items():
        gathered.add_labelled(image, sheets)
    if not gathered.chips:
        raise InputError(_nothing_usable(root, found.problems))
    if not any(sheet.is_scene for sheet in found.sheets):
        gathered.add_unlisted([image for image in inventory.own_images if image not in matched])
    return LabelledSet(
        root=inventory.folder,
        format=", ".join(sorted({sheet.format for sheet in found.sheets} - {""})) or "empty text files",
        chips=_grouped(gathered.chips, options.groups, found.problems),
        pixel_spacing_m=options.pixel_spacing_m or _one_spacing(gathered.spacings(), root, found.problems),
        simulated=any(sheet.simulated for sheet in found.sheets),
        problems=[*_guesses(classes, options, root), *found.problems],
        sources=list(dict.fromkeys(sheet.source for sheet in found.sheets)),
        classes=classes,
        unlabelled=gathered.unlabelled,
    )


def _class_counts(sheets: list[Sheet]) -> Counter[str]:
    """A line too broken to show its class is no class of its own."""
    regions = (region for sheet in sheets for region in sheet.regions)
    return Counter(region.label for region in regions if region.outline or region.label != UNNAMED)


def _guesses(classes: list[LabelClass], options: LabelOptions, root: Path) -> list[Problem]:
    expected = {UNNAMED, "0"} if len(classes) == 1 else set()
    guessed = [one.name for one in classes if one.role == "wake" and not is_wake(one.name) and one.name not in expected]
    note = "Taken as wakes: class {!r}. Set data.classes to confirm or change that."
    return [] if options.classes else [Problem(root, None, note.format(name)) for name in guessed]


def _nothing_usable(root: Path, problems: list[Problem]) -> str:
    if not problems:
        return f"{root}: no image has a region. Draw the wakes, and save the labels again."
    first = next((problem for problem in problems if "not a wake class" not in problem.message), problems[0])
    return (
        f"{root} has no usable labelled image. The first of {len(problems)} problems: {first} "
        "Keep the images in or below the folder of the labels, under the names that the labels use."
    )


def _grouped(chips: list[Chip], pattern: str | None, problems: list[Problem]) -> list[Chip]:
    """Groups from the user's pattern, from the files and from Roboflow's names are joined where they share a chip."""
    named = [pattern and group_of_name(chip.path.name, pattern) for chip in chips]
    if pattern and not any(named):
        raise SettingsError(f"data.groups={pattern} matches no file name, such as {chips[0].path.name}. Correct it.")
    if pattern:
        alone = [chip.path for chip, name in zip(chips, named, strict=True) if not name]
        problems += [Problem(path, None, "In no group: data.groups does not match its name.") for path in alone]
    copied = [group_of_name(chip.path.name, ROBOFLOW_COPY) for chip in chips]
    groups = join_groups(list(zip(named, [chip.group for chip in chips], copied, strict=True)))
    return [replace(chip, group=group) for chip, group in zip(chips, groups, strict=True)]


def _one_spacing(spacings: list[float], root: Path, problems: list[Problem]) -> float | None:
    if spacings and max(spacings) > SPACING_TOLERANCE * min(spacings):
        note = f"Pixel spacing taken as unknown: it ranges from {min(spacings):.3g} to {max(spacings):.3g} m."
        problems.append(Problem(root, None, note))
        return None
    return median(spacings) if spacings else None
