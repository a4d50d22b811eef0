"""Recognising the columns of an AIS table. No text from a file ever becomes SQL: columns go by their number."""

import csv
import glob
import re
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

NAMES = {
    "mmsi": ("mmsi", "mmsinumber", "ssvid", "userid"),
    "time": ("timestamp", "basedatetime", "datetime", "positiontimestamp", "msgtime", "tstamp", "time", "epoch", "ts"),
    "date": ("date",),
    "lat": ("latitude", "lat"),
    "lon": ("longitude", "lon", "long", "lng"),
    "speed": ("sog", "speedoverground", "speed"),
    "course": ("cog", "courseoverground", "course"),
    "name": ("vesselname", "shipname", "name"),
    "station": ("typeofmobile",),
}
FREE_TEXT = (*NAMES["name"], "callsign", "destination")
OPEN_QUOTE = "quoted new lines"
"""As DuckDB words it."""
NEEDED = ("mmsi", "time", "lat", "lon")
UNITS = re.compile("(utc|knots|kn|kts|degrees|deg)$")
SEPARATORS = ",;\t|"
HEADER_LINES = 30
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}
CSV = (
    "read_csv($path, auto_detect = false, header = false, strict_mode = false, null_padding = true, "
    "hive_partitioning = false, compression = $compression, delim = $separator, columns = $columns, {})"
)


class NotAisError(ValueError):
    """The table lacks a column that AIS needs."""


@dataclass(frozen=True)
class Table:
    query: str
    """Gives a text column for each of `NAMES`, but for `date`."""
    parameters: dict[str, object]
    is_danish: bool


def open_table(database: DuckDBPyConnection, path: Path) -> Table:
    parameters: dict[str, object] = {"path": glob.escape(str(path))}
    is_broken = "false"
    if path.suffix.lower() == ".parquet":
        source = "read_parquet($path, hive_partitioning = false)"
        header = [row[0] for row in database.execute(f"DESCRIBE FROM {source}", parameters).fetchall()]
    else:
        parameters["compression"] = COMPRESSIONS.get(path.suffix.lower(), "none")
        skipped, separator, header = _find_header(database, parameters)
        parameters |= {"separator": separator, "columns": {f"c{n}": "VARCHAR" for n in range(len(header))}}
        source = CSV.format(f"""quote = '"', escape = '"', skip = {skipped}""")
        # A quote that is never closed would take the rest of the file into its cell, without an error.
        typed = [number for number, word in enumerate(_words(header)) if word in FREE_TEXT]
        is_broken = " OR ".join([is_broken, *(f"contains(c{number}, chr(10))" for number in typed)])
    numbers = _column_numbers(header)
    if missing := [name for name in NEEDED if name not in numbers]:
        raise NotAisError(f"it has no column for {' or '.join(missing)}")
    columns = {name: f"c{numbers[name]}::VARCHAR" if name in numbers else "NULL::VARCHAR" for name in NAMES}
    date, time = columns.pop("date"), columns["time"]
    if "date" in numbers:
        columns["time"] = rf"if(regexp_matches({time}, '^\s*\d\d?:'), trim({date}) || ' ' || trim({time}), {time})"
    selected = ", ".join(f'{column} AS "{name}"' for name, column in columns.items())
    numbered = ", ".join(f"c{number}" for number in range(len(header)))
    rows = f"{source} AS file({numbered}) WHERE if({is_broken}, error('{OPEN_QUOTE}'), true)"
    return Table(f"SELECT {selected} FROM {rows}", parameters, "station" in numbers)


def _find_header(database: DuckDBPyConnection, parameters: dict[str, object]) -> tuple[int, str, list[str]]:
    """The lines up to and with the one that names most columns, its separator and its cells."""
    whole_lines = parameters | {"separator": "\x1f", "columns": {"line": "VARCHAR"}}
    source = CSV.format("quote = '', escape = ''")
    lines = database.execute(f"FROM {source} LIMIT {HEADER_LINES}", whole_lines).fetchall()
    readings = [
        (number, separator, next(csv.reader([(line or "")[:10_000]], delimiter=separator), []))
        for number, (line,) in enumerate(lines, 1)
        for separator in SEPARATORS
    ]
    return max(readings, key=lambda reading: len(_column_numbers(reading[2])), default=(0, ",", []))


def _words(header: list[str]) -> list[str]:
    return [UNITS.sub("", re.sub("[^a-z0-9]", "", cell.casefold())) for cell in header]


def _column_numbers(header: list[str]) -> dict[str, int]:
    words = _words(header)
    found = {name: [words.index(word) for word in known if word in words] for name, known in NAMES.items()}
    found["time"] += found["date"]
    return {name: numbers[0] for name, numbers in found.items() if numbers}
