"""Wakes and scenes as GeoJSON, GeoPackage and CSV, with types that GDAL reads back."""

import csv
from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import shapely
import shapely.affinity
from shapely.geometry.base import BaseGeometry

from wakebench.files import atomic_path, write_json, write_text
from wakebench.reports.spreadsheets import as_text
from wakebench.scenes.findings import SceneSummary
from wakebench.scenes.sightings import AisVessel, Sighting

Format: TypeAlias = Literal["gpkg", "csv"]

DEGREE_GRID = 1e-7
CSV_TYPES = {str: "String", int: "Integer", float: "Real", bool: "Integer(Boolean)", datetime: "DateTime"}
CSV_COORDINATES = {"lon": "CoordX", "lat": "CoordY"}
ARRAY_TYPES = {str: "object", int: "int64", float: "float64", bool: "bool", datetime: "datetime64[ms]"}


def write_geojson(path: Path, sightings: Sequence[Sighting]) -> None:
    features = [
        {
            "type": "Feature",
            "id": sighting.id,
            "geometry": None if (outline := map_outline(sighting)) is None else outline.__geo_interface__,
            "properties": {name: _plain(getattr(sighting, name)) for name in _columns(Sighting)},
        }
        for sighting in sightings
    ]
    write_json(path, {"type": "FeatureCollection", "features": features})


def write_wake_tables(folder: Path, sightings: Sequence[Sighting], formats: Collection[str]) -> None:
    """Write the formats asked for, and those of an earlier run, which would otherwise be left out of date."""
    if "csv" in formats or (folder / "wakes.csv").exists():
        _write_csv(folder / "wakes.csv", sightings, _columns(Sighting))
    if "gpkg" in formats or (folder / "wakes.gpkg").exists():
        _write_geopackage(folder / "wakes.gpkg", sightings)


def write_scene_table(path: Path, scenes: Sequence[SceneSummary]) -> None:
    _write_csv(path, scenes, _columns(SceneSummary))


def write_wakeless_vessels(path: Path, vessels: Sequence[AisVessel] | None) -> None:
    """None stands for a run without AIS, which removes the table of an earlier run."""
    if vessels is not None:
        return _write_csv(path, vessels, _columns(AisVessel))
    for stale in (path, path.with_suffix(".csvt")):
        stale.unlink(missing_ok=True)


def map_outline(sighting: Sighting) -> BaseGeometry | None:
    """As RFC 7946 wants it: valid, anticlockwise, and cut at the antimeridian."""
    if sighting.on_map is None:
        return None
    shape = sighting.on_map.shape
    if shape.bounds[0] < -180 or shape.bounds[2] > 180:
        world = shapely.box(-180, -90, 180, 90)
        parts = shapely.get_parts([shapely.affinity.translate(shape, turn) & world for turn in (-360, 0, 360)])
        shape = shapely.MultiPolygon([part for part in parts if part.area > 0])
    return shapely.orient_polygons(shapely.set_precision(shape, DEGREE_GRID))


def _columns(row_type: type) -> dict[str, Any]:
    """The name and type of each field that belongs in a table."""
    return {field.name: (*get_args(field.type), field.type)[0] for field in fields(row_type) if field.repr}


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return round(value, 6) if isinstance(value, float) else value


def _write_csv(path: Path, rows: Sequence[object], columns: dict[str, type]) -> None:
    types = (CSV_COORDINATES.get(name, CSV_TYPES[kind]) for name, kind in columns.items())
    write_text(path.with_suffix(".csvt"), ",".join(types) + "\n")
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_cell(getattr(row, name)) for name in columns] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return int(value) if isinstance(value, bool) else _plain(value)


def _write_geopackage(path: Path, sightings: Sequence[Sighting]) -> None:
    import pyogrio.raw

    columns = _columns(Sighting)
    arrays, nulls = [], []
    for name, kind in columns.items():
        values = [getattr(sighting, name) for sighting in sightings]
        nulls.append(np.array([value is None for value in values], bool))
        if kind is datetime:
            values = [value and value.replace(tzinfo=None) for value in values]
        arrays.append(np.array([value or 0 for value in values] if kind is int else values, ARRAY_TYPES[kind]))
    outlines = shapely.to_wkb(np.array([map_outline(sighting) for sighting in sightings], object))
    utc = {"time_utc": np.full(len(sightings), 100)}  # GDAL's code for UTC.
    with atomic_path(path) as scratch:
        pyogrio.raw.write(
            str(scratch.absolute()),
            outlines,
            arrays,
            list(columns),
            field_mask=nulls,
            layer="wakes",
            driver="GPKG",
            geometry_type="MultiPolygon",
            crs="EPSG:4326",
            promote_to_multi=True,
            gdal_tz_offsets=utc,
        )
