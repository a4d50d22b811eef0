"""YOLO text: a class number, then a box, an oriented box or a polygon in fractions of the image."""

from pathlib import Path

import yaml

from wakebench.errors import InputError
from wakebench.geometry.wake import Wake
from wakebench.labels import shapes
from wakebench.labels.formats.lines import is_number
from wakebench.labels.sheets import ShapeError, Sheet, read_region, reading

NAME = "YOLO"
NAME_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels", "labels.txt")
LEVELS_UP = 3
MAX_FRACTION = 2
"""Corners of oriented boxes can lie outside the image."""


def recognises(words: list[str]) -> bool:
    return len(words) >= 5 and all(map(is_number, words)) and max(abs(float(w)) for w in words[1:]) <= MAX_FRACTION


def read(path: Path, rows: dict[str, list[str]], names: dict[str, str]) -> Sheet:
    sheet = Sheet(path, NAME, path.stem, normalised=True)
    for name, words in rows.items():
        number = f"{float(words[0]):g}" if is_number(words[0]) else None
        sheet.regions.append(read_region(name, number and names.get(number, number), _outline, words))
    return sheet


def class_names(folder: Path) -> dict[str, str]:
    """The name of each class number, from the folder's data.yaml or list of names."""
    for path in sorted(filter(Path.is_file, folder.glob("[!.]*.y*ml")), key=lambda path: (path.stem != "data", path)):
        text = path.read_text("utf-8-sig", errors="replace")
        if "names" in text and (names := _names_in_yaml(path, text)):
            return names
    for path in filter(Path.is_file, (folder / name for name in NAME_LISTS)):
        lines = path.read_text("utf-8-sig", errors="replace").strip().splitlines()
        return {str(number): name for number, name in enumerate(lines)}
    return {}


def _names_in_yaml(path: Path, text: str) -> dict[str, str]:
    with reading(path, "YOLO settings", yaml.YAMLError):
        settings = yaml.load(text, yaml.BaseLoader)  # Every value stays text, so that `no` is no boolean.
    names = settings.get("names") if isinstance(settings, dict) else None
    if not isinstance(names, dict | list):
        return {}
    if "kpt_shape" in settings:
        raise InputError(f"{path} describes YOLO keypoints, which give no outline. Export polygons or boxes.")
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    return {str(number): name for number, name in pairs if isinstance(name, str)}


def _outline(words: list[str]) -> Wake:
    if not recognises(words) or not float(words[0]).is_integer():
        raise ShapeError("a YOLO line has a class number, then coordinates as fractions of the image")
    points = shapes.as_points(words[1:])
    if len(points) > 2:
        return shapes.polygon(points)
    centre, size = points
    return shapes.box([centre - size / 2, centre + size / 2])
