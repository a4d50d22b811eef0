"""Finding and opening radar products, whatever their format."""

import math
import re
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import get_args

from wakebench.errors import InputError, SettingsError
from wakebench.scenes.radiometry import Patch
from wakebench.scenes.readers.archive import Archive, is_hidden
from wakebench.scenes.readers.gdal import metadata_errors
from wakebench.scenes.readers.polarisation import CO_POLARISED, CROSS_POLARISED
from wakebench.scenes.readers.snap import open_dimap, open_image
from wakebench.scenes.scene import ReadOptions, Scene, Unit, Window

__all__ = ["ReadOptions", "find_products", "open_scene", "product_stem", "read_image"]

IMAGE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp")
PRODUCT_SUFFIXES = (*IMAGE_SUFFIXES, ".zip", ".safe", ".dim", ".h5")
TERRASAR_XML = r"(TSX1|TDX1|PAZ1)_SAR[^/]*\.xml"
MAIN_FILES = (r"manifest\.safe", TERRASAR_XML, r".*\.dim", r".*\.h5", r".*\.(tiff?|png|jpe?g|bmp)")
"""The file that stands for a product. The first kind that a folder or zip holds decides what it is."""
MAX_WHOLE_PIXELS = 200_000_000
AS_STORED = ReadOptions()


def open_scene(path: Path, options: ReadOptions = AS_STORED) -> Scene:
    """Open a product or an image; close it with `with`."""
    _check(options)
    with metadata_errors(path):
        files, name = _main_file(path)
        try:
            scene = _open(files, name, options)
        finally:
            files.unpacker.remove()
    weakref.finalize(scene, files.unpacker.remove)
    if scene.pixel_spacing_m is None and options.pixel_spacing_m is not None:
        scene.pixel_spacing_m = (options.pixel_spacing_m, options.pixel_spacing_m)
    return scene


def read_image(path: Path, options: ReadOptions = AS_STORED) -> Patch:
    """The whole of a chip."""
    with open_scene(path, options) as scene:
        if scene.width * scene.height > MAX_WHOLE_PIXELS:
            raise InputError(f"{path}: a chip may have {MAX_WHOLE_PIXELS:,} pixels at most. Cut the scene into chips.")
        return scene.read(Window(0, 0, scene.width, scene.height))


def find_products(paths: Iterable[Path]) -> list[Path]:
    """The named products, and those in and below the named folders, each once. Missing paths are kept."""
    seen: set[Path] = set()
    return [product for path in paths for product in _products_at(path, seen)]


def product_stem(path: Path) -> str:
    """A product's name without the endings of its format."""
    path = path.resolve() if path.name in ("", "..") else path.absolute()
    if path.name.lower() == "manifest.safe":
        path = path.resolve().parent if path.parent.name == ".." else path.parent
    endings = "|".join(map(re.escape, (*PRODUCT_SUFFIXES, ".xml")))
    return re.sub(f"(?i)(?<=[^.])({endings})+$", "", path.name)


def _products_at(path: Path, seen: set[Path]) -> Iterator[Path]:
    place = (path.parent if path.name == "manifest.safe" else path).resolve()
    if place in seen:
        return
    seen.add(place)
    if not path.is_dir():
        yield path
        return
    with metadata_errors(path):
        entries = sorted(entry for entry in path.iterdir() if not is_hidden(entry.name))
    if path.suffix.upper() == ".SAFE" or any(_stands_for_folder(entry.name) for entry in entries):
        yield path
        return
    names = {entry.name for entry in entries}
    for entry in entries:
        if entry.is_dir():
            is_wanted = not (entry.suffix == ".data" and f"{entry.stem}.dim" in names)
        else:
            is_wanted = entry.suffix.lower() in PRODUCT_SUFFIXES and not _is_preview(entry.name)
        if is_wanted:
            yield from _products_at(entry, seen)


def _stands_for_folder(name: str) -> bool:
    return name == "manifest.safe" or bool(re.fullmatch(TERRASAR_XML, name))


def _is_preview(name: str) -> bool:
    return bool(re.search(r"(?i)(quick-?look|thumbnail|[._]QLK)\.[a-z]+$", name))


def _main_file(path: Path) -> tuple[Archive, str]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    if path.is_dir():
        files = Archive.of_folder(path, path)
    elif not path.is_file() or path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty. Download or export it again.")
    elif path.suffix.lower() == ".zip":
        files = Archive.of_zip(path)
    elif _stands_for_folder(path.name):
        return Archive.of_folder(path, path.parent), path.name
    elif path.suffix.lower() == ".dim":
        return Archive.of_folder(path, path.parent, ("*.[dD][iI][mM]", "*.data/*", "*.data/*/*")), path.name
    elif path.name.lower().endswith((".tar", ".gz", ".tgz")):
        raise InputError(f"{path}: of archives, only zips are read as they are. Unpack it first.")
    else:
        return Archive(path, path.parent, [path.name]), path.name

    has_safe_layout = any(re.search(r"(^|/)(annotation|measurement)/", name) for name in files.names)
    for pattern in MAIN_FILES[:1] if has_safe_layout else MAIN_FILES:
        found = [name for name in files.names if re.fullmatch(pattern, PurePosixPath(name).name, re.IGNORECASE)]
        found = [name for name in found if not _is_preview(name)]
        if len(found) > 1:
            raise InputError(f"{path}: it holds {len(found)} products or images. Unpack it, and give them one by one.")
        if found:
            return files, found[0]
    if any(name.lower().endswith(".zip") for name in files.names):
        raise InputError(f"{path}: it holds a further zip. Unpack it, and give the zip inside.")
    raise InputError(
        f"{path}: it holds no manifest.safe, nor any other product or image that can be read. "
        "Download the whole product; docs/products.md lists the formats."
    )


def _open(files: Archive, name: str, options: ReadOptions) -> Scene:
    """The readers of radar geometry are imported late, as SciPy takes longer to load than a chip to search."""
    file = PurePosixPath(name)
    if file.name.lower() == "manifest.safe":
        from wakebench.scenes.readers.sentinel1 import Sentinel1Scene

        return Sentinel1Scene(files, name, options)
    if re.fullmatch(TERRASAR_XML, file.name, re.IGNORECASE):
        from wakebench.scenes.readers.terrasar import TerraSarScene

        return TerraSarScene(files, name, options)
    if file.suffix.lower() == ".h5":
        from wakebench.scenes.readers.cosmo import CosmoScene

        return CosmoScene(files, name, options)
    return open_dimap(files, name, options) if file.suffix.lower() == ".dim" else open_image(files, name, options)


def _check(options: ReadOptions) -> None:
    polarisations = (*CO_POLARISED, *CROSS_POLARISED)
    if options.polarisation is not None and str(options.polarisation).upper() not in polarisations:
        raise SettingsError(f"polarisation={options.polarisation} is unknown. Use {', '.join(polarisations)} or null.")
    if options.unit not in get_args(Unit):
        raise SettingsError(f"unit={options.unit} is unknown. Use one of {', '.join(get_args(Unit))}.")
    spacing = options.pixel_spacing_m
    if spacing is not None and not (isinstance(spacing, int | float) and 0 < spacing < math.inf):
        raise SettingsError(f"pixel_spacing_m={spacing} is not a size. Give the metres in one pixel, above 0.")
