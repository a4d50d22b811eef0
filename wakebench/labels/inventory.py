"""The files of a set, and finding the image that a label file means."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from wakebench.errors import InputError
from wakebench.labels.names import IMAGE_SUFFIXES, name_key, split_of_folders, split_of_label_file, stem_key

LABEL_FOLDERS = ("annotations", "annotation", "annfiles", "labels", "label", "labeltxt")
NOT_LABELS = ({"manifest.safe"}, {"model.safetensors"}, {"wakes.json", "wakes.geojson"})
"""Files that mark a folder as a product, a training run or a prediction."""
MAX_FILES = 1_000_000


class Inventory:
    """The files under a folder, or around one label file. Nothing is listed until it is needed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root if root.is_dir() else root.parent
        # Images lie beside a folder of labels, such as labels/ or labels/train/, and not in it.
        near = [self.folder, self.folder.parent] if split_of_folders([self.folder.name]) else [self.folder]
        self.base = next((at.parent for at in near if at.name.casefold() in LABEL_FOLDERS), self.folder)

    @cached_property
    def files(self) -> list[Path]:
        """The files that the user pointed at."""
        return list(_walk(self.root)) if self.root.is_dir() else [self.root]

    @cached_property
    def own_images(self) -> list[Path]:
        return _images(self.files) if self.root.is_dir() else []

    @cached_property
    def by_stem(self) -> dict[str, list[Path]]:
        images = defaultdict(list)
        for image in self.own_images if self.base == self.root else _images(list(_walk(self.base))):
            images[stem_key(image.name)].append(image)
        return dict(images)

    @cached_property
    def by_bytes(self) -> dict[int, list[Path]]:
        images = defaultdict(list)
        for image in (image for namesakes in self.by_stem.values() for image in namesakes if image.exists()):
            images[image.stat().st_size].append(image)
        return dict(images)

    @cached_property
    def _by_place(self) -> dict[tuple[str, ...], list[Path]]:
        images = defaultdict(list)
        for stem, namesakes in self.by_stem.items():
            for image in namesakes if len(namesakes) > 1 else ():
                images[_place(self.folders(image), stem)].append(image)
        return dict(images)

    def folders(self, path: Path) -> tuple[str, ...]:
        """The folders between the top of the set and a file; none for a file outside it."""
        top = self.base.parts
        return path.parts[len(top) : -1] if path.parts[: len(top)] == top else ()

    def find(self, source: Path, name: str, size_bytes: int | None = None) -> list[Path]:
        """The images that fit a name in a label file best: one, unless it is missing or ambiguous."""
        written = PurePosixPath(name.replace("\\", "/"))
        for folder in (source.parent, self.base) if len(written.parts) > 1 else (source.parent,):
            if os.path.isfile(folder / written):  # noqa: PTH113 - unlike Path's, it accepts any text
                return [_without_dots(folder / written)]
        own_folders = [*self.folders(source), *written.parent.parts]
        split = split_of_label_file(source, name) or split_of_folders(own_folders)
        namesakes, fits = self.by_stem.get(stem_key(name), []), {}
        # A thousand folders may each have a 1.png. The one that mirrors the label's folder spares ranking them all.
        if size_bytes is None and split == split_of_folders(own_folders):
            namesakes = self._by_place.get(_place(own_folders, stem_key(name)), namesakes)
        for image in namesakes:
            folders = self.folders(image)
            # Chips are often numbered afresh in each split, so train/1.png is no stand-in for val/1.png.
            if split is None or split_of_folders(folders) in (split, None):
                fits[image] = (
                    size_bytes is not None and image.exists() and image.stat().st_size == size_bytes,
                    not any("mask" in folder.casefold() for folder in folders),
                    len(set(folders) & set(own_folders)),
                    split_of_folders(folders) == split,
                    name_key(image.name) == name_key(name),
                )
        best = max(fits.values(), default=None)
        return [image for image, fit in fits.items() if fit == best]


def _place(folders: Sequence[str], stem: str) -> tuple[str, ...]:
    return *(folder for folder in folders if folder.casefold() not in (*LABEL_FOLDERS, "images")), stem


def _without_dots(path: Path) -> Path:
    return path.parent.resolve() / path.name if ".." in path.parts else path


def _images(files: list[Path]) -> list[Path]:
    return [file for file in files if file.name.casefold().endswith(IMAGE_SUFFIXES)]


def _walk(root: Path) -> Iterator[Path]:
    seen, count = set(), 0
    for folder, inner, names in os.walk(root, followlinks=True):
        here = Path(folder)
        if here.resolve() in seen or any(marks <= set(names) for marks in NOT_LABELS if here != root):
            inner.clear()
            continue
        seen.add(here.resolve())
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__MACOSX")))
        if (count := count + len(names)) > MAX_FILES:
            raise InputError(f"{root} holds more than the limit of {MAX_FILES:,} files. Give the folder of one set.")
        yield from (here / name for name in sorted(names) if not name.startswith("."))
