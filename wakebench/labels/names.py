"""What the names of files and folders say: which image, which split and which group."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from wakebench.labels.chips import Split

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp")
SPLIT_WORDS: dict[Split, str] = {
    "train": "train|training|trainval",
    "val": "val|valid|validation",
    "test": "test|testing",
}
ROBOFLOW_COPY = r"^(.+)\.rf\.[0-9a-zA-Z]{16,}\.\w+$"
"""Its bracket names the original that Roboflow made augmented copies of."""


def name_key(name: str) -> str:
    """The last part of a path from any system, as macOS and Windows compare names."""
    return unicodedata.normalize("NFC", name.replace("\\", "/").rpartition("/")[2]).casefold()


def stem_key(name: str) -> str:
    key = name_key(name)
    return key.rpartition(".")[0] if key.endswith(IMAGE_SUFFIXES) else key


@lru_cache(maxsize=1024)
def split_of_name(name: str) -> Split | None:
    """The one split among the words of a name, such as `Validation` or `instances_train2017`."""
    named = [
        split
        for split, words in SPLIT_WORDS.items()
        if re.search(f"(?<![a-z])({words})(set|data|images|labels)?(?![a-z])", name.casefold())
    ]
    return named[0] if len(named) == 1 else None


def split_of_folders(folders: Sequence[str]) -> Split | None:
    return next(filter(None, map(split_of_name, reversed(folders))), None)


def split_of_label_file(source: Path, image_name: str) -> Split | None:
    """A file that is named after its one image, such as test_site_4.json, names no split."""
    return split_of_name(source.stem) if stem_key(source.stem) != stem_key(image_name) else None


def group_of_name(file_name: str, pattern: str) -> str | None:
    match = re.search(pattern, file_name)
    return match and (match[1 if match.re.groups else 0] or None)
