"""LabelMe: one JSON file an image."""

import base64
import io
import json
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from wakebench.files import atomic_path, cache_folder, file_digest
from wakebench.geometry.wake import Wake
from wakebench.labels import shapes
from wakebench.labels.names import stem_key
from wakebench.labels.options import LabelOptions
from wakebench.labels.sheets import ShapeError, Sheet, read_region, reading

NAME = "LabelMe"


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and "shapes" in content and "imagePath" in content


def read(path: Path, content: dict, options: LabelOptions) -> list[Sheet]:
    name = str(content["imagePath"])
    # Renaming an image and its label file leaves the old name inside.
    renamed = stem_key(name) != stem_key(path.stem) and path.with_suffix(Path(name).suffix).is_file()
    sheet = Sheet(path, NAME, path.with_suffix(Path(name).suffix).name if renamed else name)
    if content.get("imageWidth") and content.get("imageHeight"):
        sheet.size = (float(content["imageWidth"]), float(content["imageHeight"]))
    if content.get("imageData"):
        sheet.unpack_image = partial(_unpack_image, path)
    objects = defaultdict(list)
    for number, shape in enumerate(content["shapes"], 1):
        # Shapes of one label and group are pieces of one object.
        is_piece = shape.get("group_id") is not None and shape.get("shape_type") != "point"
        objects[f"group {shape['group_id']}" if is_piece else f"shape {number}", shape.get("label")].append(shape)
    for (region, label), pieces in objects.items():
        sheet.regions.append(read_region(region, label, _object, pieces, options.strip_width_px))
    return [sheet]


def _object(pieces: list[dict], strip_width_px: float) -> Wake:
    wake = shapes.joined([_outline(shape, strip_width_px) for shape in pieces])
    return replace(wake, ignore=any(shape.get("difficult") is True for shape in pieces))


def _outline(shape: dict, strip_width_px: float) -> Wake:
    points = shapes.as_points(shape["points"])
    match kind := shape.get("shape_type") or "polygon":
        case "polygon" | "rotation" | "oriented_rectangle":
            return shapes.polygon(points)
        case "rectangle":
            return shapes.box(points)
        case "line" | "linestrip":
            return shapes.line(points, strip_width_px)
        case "circle":
            return shapes.ellipse(points[0], np.full(2, np.linalg.norm(points[1] - points[0])))
        case "mask":
            try:
                mask = Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"]).convert("L")
            except (OSError, Image.DecompressionBombError) as error:
                raise ShapeError("its mask is not a readable PNG") from error
            return shapes.masked(np.asarray(mask) > 0, np.floor(points.min(axis=0)))
    raise shapes.no_outline(kind)


def _unpack_image(path: Path) -> Path:
    with reading(path, NAME):
        content = json.loads(path.read_bytes())
        name = path.with_suffix(Path(content["imagePath"]).suffix).name
        image = cache_folder() / "chips" / file_digest(path)[:16] / name
        if not image.exists():
            with atomic_path(image) as scratch:
                scratch.write_bytes(base64.b64decode(content["imageData"]))
    return image
