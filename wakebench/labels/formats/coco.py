"""COCO, as written by wakebench, Roboflow, CVAT, VIA and scripts."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as run_lengths

from wakebench.errors import InputError
from wakebench.geometry.polygons import Mask
from wakebench.geometry.wake import Wake
from wakebench.labels import shapes
from wakebench.labels.coco_writer import FORMAT_KEY, FORMAT_VERSION
from wakebench.labels.names import split_of_name
from wakebench.labels.options import LabelOptions
from wakebench.labels.sheets import ShapeError, Sheet, read_region

NAME = "COCO"
MAX_MASK_PIXELS = 2**28


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and isinstance(content.get("images"), list) and "annotations" in content


def read(path: Path, content: dict, options: LabelOptions) -> list[Sheet]:
    info = content["info"] if isinstance(content.get("info"), dict) else {}
    if info.get(FORMAT_KEY, FORMAT_VERSION) > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer wakebench (format {info[FORMAT_KEY]}). Upgrade wakebench.")
    by_via = "VGG Image Annotator" in str(info.get("description"))
    blank = Sheet(
        path,
        "VIA's COCO" if by_via else NAME,
        image_name="",
        examined=not by_via,
        pixel_spacing_m=float(info.get("pixel_spacing_m") or 0) or None,
        simulated=info.get("simulated") is True,
        copied_from=tuple(Path(os.path.normpath(path.parent.resolve() / name)) for name in info.get("copied_from", ())),
    )
    sheets: dict[str, Sheet] = {}
    for image in content["images"]:
        sheet = _sheet(blank, image)
        if sheets.setdefault(_identity(image["id"]), sheet).image_name != sheet.image_name:
            raise ValueError(f"two images have the id {image['id']}")
    names = {_identity(category["id"]): category.get("name") for category in content.get("categories") or ()}
    for place, annotation in enumerate(content["annotations"] or (), 1):
        category, image_id = annotation.get("category_id"), _identity(annotation.get("image_id"))
        name, label = f"annotation {annotation.get('id', place)}", names.get(_identity(category)) or category
        if image_id not in sheets:
            sheets[image_id] = replace(blank, image_name=f"the unlisted image {image_id}", regions=[])
        sheets[image_id].regions.append(read_region(name, label, _wake, annotation, by_via))
    return list(sheets.values())


def _identity(value: object) -> str:
    """The same for 7, 7.0 and "7"."""
    return str(value).removesuffix(".0")


def _sheet(blank: Sheet, image: dict) -> Sheet:
    width, height = (float(image.get(side) or 0) for side in ("width", "height"))
    return replace(
        blank,
        image_name=str(image["file_name"]),
        regions=[],
        size=(width, height) if width > 0 and height > 0 else None,
        split=split_of_name(str(image.get("split"))),
        group=None if image.get("group") is None else str(image["group"]),
    )


def _wake(annotation: dict, by_via: bool) -> Wake:
    wake = _outline(annotation)
    # VIA saves a rectangle as a polygon of its corners.
    is_box = wake.is_box or (by_via and len(wake.polygon) == 4 and wake.shape.equals(wake.shape.envelope))
    known: dict = {key: shapes.as_points(annotation[key])[0] for key in ("apex", "ship") if annotation.get(key)}
    if annotation.get("axis") and np.ptp(axis := shapes.as_points(annotation["axis"]), axis=0).any():
        known["axis"] = axis
    if annotation.get("speed_kn") is not None and np.isfinite(speed := float(annotation["speed_kn"])):
        known["speed_kn"] = speed
    ignore = any(float(annotation.get(key) or 0) for key in ("iscrowd", "ignore"))
    return replace(wake, is_box=is_box, ignore=ignore, **known)


def _outline(annotation: dict) -> Wake:
    segmentation = annotation.get("segmentation") or []
    if isinstance(segmentation, dict):
        return shapes.masked(_mask(segmentation))
    is_flat = bool(segmentation) and not isinstance(segmentation[0], list)
    if rings := [segmentation] if is_flat else [ring for ring in segmentation if ring]:
        return shapes.polygons(rings)
    if len(annotation.get("bbox") or ()) == 4:
        # CVAT saves a turned box upright, with its angle beside it.
        attributes, box = annotation.get("attributes"), shapes.sized_box(*annotation["bbox"])
        turn_deg = float(attributes.get("rotation") or 0) if isinstance(attributes, dict) else 0
        return shapes.turned(box, turn_deg) if turn_deg % 180 else box
    raise ShapeError("it has neither an outline nor a box (VIA's COCO loses polylines; use its project file)")


def _mask(encoded: dict) -> Mask:
    height, width = map(int, encoded["size"])
    if not 0 < height * width <= MAX_MASK_PIXELS:
        raise ShapeError(f"its mask is empty or has more than the limit of {MAX_MASK_PIXELS:,} pixels")
    runs: Any = {"size": [height, width], "counts": encoded["counts"]}
    if isinstance(runs["counts"], list):
        if sum(runs["counts"]) != height * width:
            raise ShapeError("its run lengths do not add up to the size of its mask")
        runs = run_lengths.frPyObjects(runs, height, width)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # pycocotools under NumPy 2
        mask = run_lengths.decode(runs).astype(bool)
    # pycocotools leaves the rest of the mask uninitialised when the runs stop short.
    if mask.sum() != run_lengths.area(runs):
        raise ShapeError("its run lengths do not add up to the size of its mask")
    return mask
