"""The files of a product, in a folder or a zip alike."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

import numpy as np
from isal.igzip_lib import IsalError
from rasterio.io import DatasetReader

from wakebench.errors import InputError
from wakebench.scenes.readers.gdal import IMAGE_DRIVERS, open_raster
from wakebench.scenes.readers.unpacking import Unpacker
from wakebench.scenes.scene import Values

MAX_XML_BYTES = 200 * 2**20
NEAR_THE_TOP = ("*", "*/*", "*/*/*", "*/*/*/*")
"""Deep enough for a product that was unzipped into a folder of its own name."""


class Archive:
    """Files by their relative names. Only listed files open, so metadata cannot point outside the product."""

    def __init__(self, product: Path, container: Path, names: Sequence[str]) -> None:
        self.product, self._container = product, container.absolute()
        self.names = sorted(names)
        self.unpacker = Unpacker(self._container)
        self._gdal_names: dict[str, str] = {}

    @classmethod
    def of_folder(cls, product: Path, folder: Path, patterns: Sequence[str] = NEAR_THE_TOP) -> "Archive":
        paths = [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]
        return cls(product, folder, _shown(path.relative_to(folder).as_posix() for path in paths))

    @classmethod
    def of_zip(cls, product: Path) -> "Archive":
        with _zip_errors(product), zipfile.ZipFile(product) as zipped:
            if any(member.flag_bits & 1 for member in zipped.infolist()):
                raise InputError(f"{product}: the zip has a password. Unpack it first.")
            return cls(product, product, _shown(member.filename for member in zipped.infolist() if not member.is_dir()))

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        self._require(name)
        if self._container.is_dir():
            with (self._container / name).open("rb") as file:
                yield file
        else:
            with _zip_errors(self.product), zipfile.ZipFile(self._container) as zipped, zipped.open(name) as member:
                yield member

    def gdal_name(self, name: str) -> str:
        """A zipped image is unpacked with its sidecars. Where there is no room for that, GDAL reads it in the zip."""
        self._require(name)
        if self._container.is_dir():
            return str(self._container / name)
        if name not in self._gdal_names:
            stem = name.rpartition(".")[0] or name
            with _zip_errors(self.product):
                folder = self.unpacker.unpack([other for other in self.names if _is_named(other, stem)])
            in_zip = f"/vsizip/{{{self._container}}}/{name}"
            self._gdal_names[name] = str(folder / Path(name).name) if folder else in_zip
        return self._gdal_names[name]

    def raster(self, name: str, drivers: Sequence[str] = IMAGE_DRIVERS) -> DatasetReader:
        return open_raster(self.product, self.gdal_name(name), drivers)

    def xml(self, name: str) -> ElementTree.Element:
        with self.open(name) as file:
            text = file.read(MAX_XML_BYTES + 1)
        if len(text) > MAX_XML_BYTES:
            raise InputError(f"{self.product}: {name} is over the limit of {MAX_XML_BYTES >> 20} MB for metadata.")
        return parse_xml(text, name)

    def _require(self, name: str) -> None:
        if name not in self.names:
            raise InputError(f"{self.product}: {name} is missing. Download or copy the whole product again.")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _is_named(name: str, stem: str) -> bool:
    return name == stem or (name.startswith(f"{stem}.") and "/" not in name.removeprefix(stem))


def _shown(names: Iterable[str]) -> list[str]:
    return [name for name in names if not any(map(is_hidden, name.split("/")))]


@contextmanager
def _zip_errors(product: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, IsalError, EOFError, NotImplementedError) as error:  # type: ignore[misc]
        raise InputError(f"{product}: the zip is truncated or damaged ({error}). Download it again.") from error


def parse_xml(text: bytes | str, name: str) -> ElementTree.Element:
    """ElementTree fetches no external entity, and its parser refuses entities that multiply."""
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"{name} is not whole XML: {error}") from error


def text_at(element: ElementTree.Element, path: str) -> str:
    text = element.findtext(path)
    if not text:
        raise ValueError(f"<{element.tag}> has no {path}")
    return text.strip()


def numbers_in(text: str) -> Values:
    return np.array(text.split(), float)


def table_of(elements: Sequence[ElementTree.Element], *paths: str) -> Values:
    """A row for each element, and a column for each path."""
    return np.array([[text_at(element, path) for path in paths] for element in elements], float).reshape(-1, len(paths))
