"""Writing simulated chips and scenes, with their truth."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, TypeVar

import cv2
import numpy as np
from annotated_types import Interval
from rich.console import Console
from rich.progress import track

from wakebench.errors import InputError, SettingsError
from wakebench.geometry.wake import Wake
from wakebench.labels.chips import Chip, LabelledSet
from wakebench.labels.coco_writer import write_coco
from wakebench.scenes.checks import check_fields
from wakebench.scenes.radiometry import Patch, Preprocessing, to_model_input
from wakebench.scenes.wake_file import WakeFile, write_wake_file
from wakebench.simulation.chips import PIXEL_SPACING_M, simulate_chip

MAX_LATITUDE_DEG = 80
MAX_THREADS = 8
_OWN_FOLDER_MARK = ".simulated"

Orbit = Literal["descending", "ascending"]
_Step = TypeVar("_Step")


@dataclass(frozen=True)
class _Limits:
    """The range of each setting. The defaults only stand in for those that a job does not have."""

    seed: Annotated[int, Interval(ge=0, lt=2**63)]
    ships: Annotated[bool, "true or false"]
    count: Annotated[int, Interval(ge=1, le=200_000)] = 1
    size_px: Annotated[int, Interval(ge=64, le=2048)] = 64
    width: Annotated[int, Interval(ge=256, le=100_000)] = 256
    height: Annotated[int, Interval(ge=256, le=100_000)] = 256
    orbit: Orbit = "descending"
    wakes: Annotated[int | None, Interval(ge=0, le=5000)] = None
    dark: Annotated[float, Interval(ge=0, le=1)] = 0
    longitude: Annotated[float | None, Interval(ge=-180, le=180)] = None


@dataclass(frozen=True)
class SimulatedScene:
    image: Path
    truth: Path
    wakes: Sequence[Wake]
    ais: Path
    vessels: Path
    """The true heading and MMSI of each wake's vessel."""


def simulate_chips(out: Path, count: int, seed: int, size_px: int = 512, ships: bool = True) -> Path:
    """Write 8-bit chips under `out/images`, then their labels. Returns the path of `coco.json`."""
    check_fields(_Limits(seed, ships, count, size_px))
    images, labels = out / "images", out / "coco.json"
    _clear_earlier_chips(images, labels)
    pool = ThreadPoolExecutor(min(cv2.getNumberOfCPUs(), MAX_THREADS))
    try:
        written = pool.map(partial(_write_chip, images, seed, size_px, ships), range(count))
        chips = list(_with_progress(written, "Simulating chips", count))
    finally:
        pool.shutdown(cancel_futures=True)
    write_coco(LabelledSet(out, "coco", chips, PIXEL_SPACING_M, simulated=True), labels)
    return labels


def simulate_scene(
    out: Path,
    seed: int = 0,
    *,
    width: int = 6000,
    height: int = 4000,
    centre: Sequence[float] = (12.25, 37.93),
    orbit: Orbit = "descending",
    wakes: int | None = None,
    ships: bool = True,
    template: Path | None = None,
    longitude: float | None = None,
    dark: float = 0.2,
) -> SimulatedScene:
    """Write a georeferenced scene around a longitude and latitude as `out/scene.tif`, with its truth and AIS.

    A `template` is a real Sentinel-1 product. It decides size, place and orbit, and the scene is a zip of its name.
    `longitude` moves it east or west. `dark` is the share of the wakes whose vessels send no AIS.
    """
    from wakebench.scenes.products import open_scene, product_stem
    from wakebench.simulation.ais import AisSimulator
    from wakebench.simulation.geotiff import made_up_pass, write_image
    from wakebench.simulation.scene import STRIP_ROWS, SceneSimulator
    from wakebench.simulation.swath import Swath
    from wakebench.simulation.template import copy_template

    check_fields(_Limits(seed, ships, orbit=orbit, wakes=wakes, dark=dark, longitude=longitude))
    _check_centre(centre)
    stem = product_stem(template) if template else "scene"
    image, truth = out / f"{stem}.{'zip' if template else 'tif'}", out / f"{stem}.truth.json"
    if image.exists() and not _is_simulated(image):
        raise InputError(f"{image}: exists and is not a simulated scene, so it is kept. Choose another out=DIR.")
    ais, vessels = out / f"{stem}.ais.csv", out / f"{stem}.vessels.json"
    if ais.exists() and not vessels.exists():
        raise InputError(f"{ais}: exists and is not simulated AIS, so it is kept. Choose another out=DIR.")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=out) as scratch:
        safe = copy_template(template, Path(scratch, f"{stem}.SAFE"), longitude) if template else None
        width, height = (safe.header.width, safe.header.height) if safe else (width, height)
        check_fields(_Limits(seed, ships, width=width, height=height))
        header = safe.header if safe else made_up_pass(width, height, PIXEL_SPACING_M, (centre[0], centre[1]), orbit)
        blank, finished = safe.image if safe else Path(scratch, "blank.tif"), Path(scratch, "image.tif")
        # Land is placed through the reader's own geolocation, so a blank image is opened first.
        write_image(blank, header)
        with open_scene(safe.folder if safe else blank) as place:
            swath = safe.swath(place) if safe else Swath.like_iw(width, height, PIXEL_SPACING_M)
            simulator = SceneSimulator(swath, place, seed, wakes, ships)
            strips = _with_progress(simulator.strips(), "Simulating the scene", -(-header.height // STRIP_ROWS))
            write_image(finished, header, strips, None if safe else swath.azimuth_shifts_s)
            assert place.locator
            receiver = AisSimulator(header, place.locator, swath.spacing_m, seed)
        if safe:
            finished.replace(safe.image)
            with Console(stderr=True).status("Compressing"):
                safe.write_zip(finished := Path(scratch, "product.zip"))
        truth.unlink(missing_ok=True)
        finished.replace(image)
    write_wake_file(truth, WakeFile(image.name, header.width, header.height, simulator.wakes, simulated=True))
    receiver.add_traffic(simulator.wakes, simulator.idle_ships_m, simulator.open_sea_m, dark)
    receiver.write(ais, vessels)
    return SimulatedScene(image, truth, simulator.wakes, ais, vessels)


def _write_chip(folder: Path, seed: int, size_px: int, ships: bool, index: int) -> Chip:
    chip = simulate_chip(seed, index, size_px, ships)
    patch = Patch(chip.amplitude, np.ones(chip.amplitude.shape, bool))
    grey = to_model_input(patch, Preprocessing(1.0, PIXEL_SPACING_M, size_px)).round().astype(np.uint8)
    path = folder / f"{index:06d}.png"
    # Speckle does not compress, so trying would only cost time.
    path.write_bytes(cv2.imencode(".png", grey, [cv2.IMWRITE_PNG_COMPRESSION, 0])[1].tobytes())
    return Chip(path, size_px, size_px, chip.wakes)


def _clear_earlier_chips(images: Path, labels: Path) -> None:
    mark = images / _OWN_FOLDER_MARK
    if not mark.exists() and (labels.exists() or any(images.glob("*"))):
        raise InputError(f"{labels.parent}: holds other images or labels, which are kept. Choose another out=DIR.")
    images.mkdir(parents=True, exist_ok=True)
    mark.touch()
    for path in (labels, *images.glob("[0-9]" * 6 + ".png")):
        path.unlink(missing_ok=True)


def _is_simulated(image: Path) -> bool:
    from wakebench.scenes.products import open_scene

    try:
        with open_scene(image) as scene:
            return scene.acquisition.simulated
    except InputError:
        return False


def _with_progress(steps: Iterable[_Step], title: str, total: int) -> Iterable[_Step]:
    console = Console(stderr=True)
    return track(steps, title, total, console=console, transient=True, disable=not console.is_terminal)


def _check_centre(centre: object) -> None:
    match centre:
        case [int() | float() as lon, int() | float() as lat] if abs(lon) <= 180 and abs(lat) <= MAX_LATITUDE_DEG:
            return
    raise SettingsError(
        f"centre={centre} cannot be used. Give [longitude,latitude], up to {MAX_LATITUDE_DEG} degrees N or S."
    )
