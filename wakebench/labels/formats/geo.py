"""GeoJSON and GeoPackage, drawn over a georeferenced scene."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyproj
import shapely
from pyproj.exceptions import ProjError

from wakebench.errors import InputError
from wakebench.geometry.polygons import Points
from wakebench.geometry.wake import Wake
from wakebench.labels import shapes
from wakebench.labels.classes import classes_from_attributes
from wakebench.labels.options import LabelOptions
from wakebench.labels.sheets import ShapeError, Sheet, read_region, reading
from wakebench.scenes.products import find_products, open_scene, product_stem
from wakebench.scenes.scene import Locator

LONLAT = "OGC:CRS84"
SQLITE_MARK = b"SQLite format 3\0"
WORD_START, WORD_END = "(?<![a-z0-9])", "(?![a-z0-9])"

Products = dict[str, list[Path]]


class Feature(NamedTuple):
    name: str
    geometry: dict | bytes | None
    crs: str
    attributes: dict
    layer: str


def products_by_name(folder: Path) -> Products:
    products = defaultdict(list)
    for product in find_products([folder]):
        products[product_stem(product).casefold()].append(product)
    return dict(products)


def read(
    path: Path,
    content: dict | None,
    folder: Path,
    options: LabelOptions,
    products_in: Callable[[Path], Products] = products_by_name,
) -> Sheet:
    """`content` is that of a GeoJSON file, or None for a GeoPackage. The scene is sought in `folder`."""
    format = "GeoPackage" if content is None else "GeoJSON"
    with reading(path, format, ProjError):
        features = list(_package_features(path) if content is None else _json_features(content))
        for crs in {feature.crs for feature in features}:
            _to_lonlat(crs)
        labels = classes_from_attributes([feature.attributes for feature in features], options.classes)
    with open_scene(scene_path := _scene_of(path, map(products_in, (path.parent, folder)))) as scene:
        if scene.locator is None:
            raise InputError(f"{scene_path} has no georeferencing to place {path.name} on. Give the original product.")
        sheet = Sheet(path, format, str(scene_path), is_scene=True, simulated=scene.acquisition.simulated)
        for feature, label in zip(features, labels, strict=True):
            name = label or _class_of_layer(feature.layer or path.stem, scene_path)
            sheet.regions.append(read_region(feature.name, name, _outline, feature, scene.locator, options))
    return sheet


def _class_of_layer(layer: str, scene_path: Path) -> str:
    """Where no attribute gives the class, people keep ships and wakes in layers or files of their own."""
    rest = re.sub(WORD_START + re.escape(product_stem(scene_path).casefold()) + WORD_END, "", layer.casefold())
    return re.sub(r"labels?|annotations?|truth", "", rest).strip("_-. ")


def _scene_of(path: Path, listings: Iterable[Products]) -> Path:
    """The product that the label file is named after, or else the only one there is."""
    stem = path.stem.casefold()
    starts, ends = ([edge.start() for edge in re.finditer(side, stem)] for side in (WORD_START, WORD_END))
    phrases = sorted({stem[start:end] for start in starts for end in ends})
    for products in listings:
        named = [phrase for phrase in phrases if phrase in products]
        longest = max(map(len, named), default=0)
        names = [name for name in named if len(name) == longest] or list(products)
        fitting = [product for name in names for product in products[name]]
        fitting = [product for product in fitting if product.suffix.lower() not in (".png", ".jpg")] or fitting
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise InputError(
                f"{path} could belong to {fitting[0].name} or to {fitting[1].name}. "
                "Give it the name of its scene, or put the two in a folder of their own."
            )
    raise InputError(f"{path} has no scene beside it. Put the GeoTIFF or product that it was drawn on in its folder.")


def _json_features(content: dict) -> Iterator[Feature]:
    crs = content["crs"]["properties"]["name"] if content.get("crs") else LONLAT
    for number, feature in enumerate(content.get("features", [content]), 1):
        yield Feature(f"feature {number}", feature.get("geometry"), str(crs), feature.get("properties") or {}, "")


def _package_features(path: Path) -> Iterator[Feature]:
    import pyogrio

    # GDAL goes by content, and some of its other formats can point at a URL.
    with path.open("rb") as file:
        if file.read(len(SQLITE_MARK)) != SQLITE_MARK:
            raise ValueError("it is not an SQLite database")
    with reading(path, "GeoPackage", pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
        for layer in (name for name, geometry_type in pyogrio.list_layers(path) if geometry_type):
            about, ids, geometries, columns = pyogrio.raw.read(path, layer=layer, return_fids=True, force_2d=True)
            if about["crs"] is None:
                raise ValueError(f"layer '{layer}' has no coordinate system")
            for number, geometry, *values in zip(ids, geometries, *columns, strict=True):
                attributes = dict(zip(about["fields"], values, strict=True))
                yield Feature(f"layer {layer}, feature {number}", geometry, about["crs"], attributes, layer)


@cache
def _to_lonlat(crs: str) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(crs, LONLAT, always_xy=True)


def _outline(feature: Feature, locator: Locator, options: LabelOptions) -> Wake:
    def to_pixels(line: Any) -> Points:
        lonlat = np.column_stack(_to_lonlat(feature.crs).transform(*shapely.get_coordinates(line).T))
        if not (np.abs(lonlat) <= (360, 90)).all():
            raise ShapeError("its coordinates are not longitude and latitude, and the file names no other system")
        return locator.to_pixels(lonlat)

    if not feature.geometry:
        raise ShapeError("it has no geometry")
    saved = feature.geometry
    geometry = shapely.from_wkb(saved) if isinstance(saved, bytes) else shapely.geometry.shape(saved)
    parts = shapely.get_parts(shapely.get_parts(geometry))
    pieces = [shapes.polygon(to_pixels(part.exterior)) for part in parts if part.geom_type == "Polygon"]
    lines = [part for part in parts if part.geom_type == "LineString"]
    if not pieces and not lines:
        raise shapes.no_outline("point")
    return shapes.joined(pieces or [shapes.line(to_pixels(line), options.strip_width_px) for line in lines])
