"""Telling from each file's content whether it holds labels, and in which format."""

import csv
import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from wakebench.errors import InputError
from wakebench.labels.chips import Problem, Split
from wakebench.labels.formats import coco, dota, labelme, verdicts, via, yolo
from wakebench.labels.formats.lines import rows_of
from wakebench.labels.inventory import LABEL_FOLDERS, Inventory
from wakebench.labels.names import split_of_name, stem_key
from wakebench.labels.options import LabelOptions
from wakebench.labels.sheets import Sheet, reading

FORMATS = "COCO, VIA 1 or 2, LabelMe, DOTA, YOLO, GeoJSON, GeoPackage or verdict"
MAX_LABEL_BYTES = 2**30
LABEL_WORDS = re.compile(rb'"(images|annotations|categories|regions|shapes|features|_via_settings|wake_verdicts)"')


@dataclass
class Findings:
    sheets: list[Sheet] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    split_lists: list[tuple[Path, Split, list[str]]] = field(default_factory=list)
    """Files such as train.txt, with their split and the images that they name."""
    unread_stems: set[str] = field(default_factory=set)
    """An image whose label file could not be read must not pass for wake-free."""


def read_label_files(inventory: Inventory, options: LabelOptions) -> Findings:
    reader = _Reader(inventory, options)
    for path in inventory.files:
        reader.read(path)
    found = reader.found
    found.sheets += verdicts.read_latest(reader.verdicts, found.problems)
    # `wakebench data` may have left its copy among the originals, which the user goes on editing.
    sources = {source.resolve() for source in [*{sheet.source for sheet in found.sheets}, *reader.maps]}
    copies = {sheet.source: sheet.copied_from for sheet in found.sheets}
    stale = {copy for copy, originals in copies.items() if sources.intersection(originals) - {copy.resolve()}}
    found.sheets = [sheet for sheet in found.sheets if sheet.source not in stale]
    if any(sheet.regions or sheet.reviewed for sheet in found.sheets):
        found.problems += [Problem(path, None, "Not read: the set has labels in pixels.") for path in reader.maps]
    elif reader.maps:
        from wakebench.labels.formats import geo

        listed = cache(geo.products_by_name)
        found.sheets = [geo.read(path, saved, inventory.base, options, listed) for path, saved in reader.maps.items()]
    if not found.sheets:
        unread = "".join(f" {problem.file.name}: {problem.message}" for problem in found.problems[:3])
        raise InputError(f"{inventory.root} holds no labels.{unread} Give a folder or file with {FORMATS} labels.")
    return found


class _Reader:
    def __init__(self, inventory: Inventory, options: LabelOptions) -> None:
        self.inventory, self.options, self.found = inventory, options, Findings()
        self.maps: dict[Path, dict | None] = {}
        self.verdicts: dict[Path, dict] = {}
        self._class_names = cache(yolo.class_names)

    def read(self, path: Path) -> None:
        match path.suffix.casefold():
            case ".json" | ".geojson":
                self._json(path)
            case ".csv" | ".tsv":
                self._csv(path)
            case ".txt" if path.name not in yolo.NAME_LISTS:
                self._text(path)
            case ".gpkg":
                self.maps[path] = None
            case ".zip" if path == self.inventory.root:
                self._unread(path, "a zip must be unpacked first")
            case ".xml" | ".shp" | ".kml" if not path.name.endswith(".aux.xml"):
                self._unread(path, "its format is not supported")

    def _json(self, path: Path) -> None:
        saved = _limited(path).read_bytes()
        try:
            with reading(path, "JSON"):
                content = json.loads(saved)
        except InputError as error:
            # Going on without a file of many images' labels would change the set; one image can be left out.
            if LABEL_WORDS.search(saved) and not self._has_image(path):
                raise
            return self._unread(path, f"it is not valid JSON ({error.__cause__})")
        for format in (coco, labelme, via):
            if format.recognises(content):
                with reading(path, format.NAME):
                    return self.found.sheets.extend(format.read(path, content, self.options))
        is_map = isinstance(content, dict) and content.get("type") in ("FeatureCollection", "Feature")
        # The STAC item that comes with a downloaded scene is GeoJSON too, of the scene's footprint.
        if is_map and "stac_version" not in content:
            self.maps[path] = content
        elif verdicts.recognises(content):
            self.verdicts[path] = content
        else:
            self._unread(path, "it is in no known label format")

    def _csv(self, path: Path) -> None:
        with reading(path, "VIA CSV", csv.Error):
            if (entries := via.entries_from_csv(_text_of(path))) is not None:
                self.found.sheets += via.read(path, entries, self.options)
            else:
                self._unread(path, "it lacks the region_shape_attributes column of a VIA export")

    def _text(self, path: Path) -> None:
        text = _text_of(path)
        rows = rows_of(text)
        first = next((words for words in rows.values() if yolo.recognises(words) or dota.recognises(words)), None)
        if first and yolo.recognises(first):
            nearest_first = map(self._class_names, path.parents[: yolo.LEVELS_UP])
            self.found.sheets.append(yolo.read(path, rows, next(filter(None, nearest_first), {})))
        elif first:
            self.found.sheets.append(dota.read(path, rows))
        elif self._has_image(path) and not rows:
            self.found.sheets.append(Sheet(path, "", path.stem))
        elif not self._has_image(path) and (split := split_of_name(path.stem)):
            self.found.split_lists.append((path, split, list(filter(None, map(str.strip, text.splitlines())))))
        elif self._has_image(path) or (rows and path.parent.name.casefold() in LABEL_FOLDERS):
            self._unread(path, "its lines are neither YOLO (class, then fractions of the image) nor DOTA, in UTF-8")

    def _has_image(self, path: Path) -> bool:
        return stem_key(path.stem) in self.inventory.by_stem

    def _unread(self, path: Path, cause: str) -> None:
        self.found.problems.append(Problem(path, None, f"Not read: {cause}."))
        self.found.unread_stems.add(stem_key(path.stem))


def _limited(path: Path) -> Path:
    if path.stat().st_size > MAX_LABEL_BYTES:
        raise InputError(f"{path} is over the limit of 1 GiB for a label file. Split it, or move it out of the set.")
    return path


def _text_of(path: Path) -> str:
    return _limited(path).read_text("utf-8-sig", errors="replace")
