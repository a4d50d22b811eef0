"""Scanning AIS files of any size for the reports around a scene."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import numpy as np

from wakebench.errors import InputError
from wakebench.vessels.ais.files import PACKED_SUFFIXES, find_files, tables_in
from wakebench.vessels.ais.reports import Extent, Reports
from wakebench.vessels.ais.tables import OPEN_QUOTE, NotAisError, Table, open_table
from wakebench.vessels.ais.times import time_in_seconds

DATABASE: dict = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "memory_limit": "4GB",
    "temp_directory": "",
}
SPARE_S, SPARE_DEG = 300, 1.5
"""A scan keeps this much more than is asked for, which serves the next slice of a pass or the next chip."""
STEP_S = 30
ADVICE = "AIS needs columns for MMSI, time, latitude and longitude, in UTF-8; docs/vessels.md lists the layouts."
SETUP = """
SET TimeZone = 'UTC';
CREATE MACRO number(text) AS
    coalesce(TRY_CAST(text AS DOUBLE), TRY_CAST(translate(text, ',' || chr(8722), '.-') AS DOUBLE));
CREATE MACRO whole_number(text) AS
    coalesce(number(text), TRY_CAST(regexp_replace(text, '[^0-9]([0-9]{3})', '\\1', 'g') AS DOUBLE));
CREATE MACRO is_vessel(id) AS id BETWEEN 1 AND 999999999 AND NOT (
    id BETWEEN 2000000 AND 7999999 OR id BETWEEN 111200000 AND 111799999  -- base stations, aircraft
    OR id BETWEEN 970000000 AND 974999999 OR id BETWEEN 992000000 AND 997999999);  -- beacons, aids to navigation
"""
# One pass keeps a report for each vessel and step. All other rows fall into one group, which gives the file's span.
SCAN = """
WITH timed AS (SELECT *, {seconds} AS t FROM ({table}) WHERE regexp_matches(mmsi, '[0-9]')),
placed AS (
    SELECT *, t BETWEEN $start_s AND $stop_s AS is_now, if(is_now, whole_number(mmsi), NULL) AS id,
        if(is_now, number(lon), NULL) AS x, if(is_now, number(lat), NULL) AS y
    FROM timed),
judged AS (
    SELECT *,
        t IS NULL OR is_now AND (id IS NULL OR id != floor(id) OR (x + y) IS NULL AND lon || lat != '') AS is_unread,
        is_now AND is_vessel(id) AND coalesce(station NOT ILIKE '%base%' AND station NOT ILIKE '%aton%', true)
        AND abs(y) <= 90 AND x BETWEEN -180 AND 360 AND x != 181 AND (x != 0 OR y != 0)
        AND y BETWEEN $south AND $north AND (x - $west + 720) % 360 <= $east - $west AS is_kept
    FROM placed)
SELECT if(is_kept, id, 0)::BIGINT AS mmsi, min(t) AS time_s,
    arg_min(x, t) FILTER (is_kept) AS lon, arg_min(y, t) FILTER (is_kept) AS lat,
    arg_min(if(is_kept, number(speed), NULL), t) AS speed_kn,
    arg_min(if(is_kept, number(course), NULL), t) AS course_deg,
    max(if(is_kept, nullif(trim(left(name, 80), ' @'), ''), NULL)) AS name, max(t) AS last_s,
    count(*) FILTER (is_unread) AS unread, count(*) FILTER (is_now AND NOT is_unread) AS read_now, count(t) AS timed
FROM judged
GROUP BY 1, if(is_kept, floor(t / {step_s}), 0), if(is_kept, round(x, 1), 0), if(is_kept, round(y, 1), 0)
"""
NUMBERS = ("time_s", "lon", "lat", "speed_kn", "course_deg")


class AisSource:
    """The AIS files of one run."""

    def __init__(self, given: Path, date_order: str | None = None) -> None:
        self._given, self._date_order, self._files = given, date_order, find_files(given)
        self._spans: dict[Path, tuple[float, float]] = {}
        self._passed_over: dict[Path, str] = {}
        self._latest: tuple[Extent, Reports] | None = None

    @property
    def coverage(self) -> str:
        """The span of the files, as a sentence."""
        spans = [span for span in self._spans.values() if span[0] <= span[1]]
        if not spans:
            return "The AIS files hold no reports."
        limits = np.clip([min(span[0] for span in spans), max(span[1] for span in spans)], 0, 2**33)
        first, last = (f"{datetime.fromtimestamp(limit, UTC):%Y-%m-%d %H:%M}" for limit in limits)
        return f"The AIS files run from {first} to {last} UTC."

    def check(self) -> None:
        """Raise now what the first table shows to be wrong, rather than after a long search. Nothing is unpacked."""
        with self._database() as database:
            any(file.suffix.lower() in PACKED_SUFFIXES or list(self._tables(database, file)) for file in self._files)

    def reports(self, extent: Extent) -> Reports:
        """At most one report for a vessel in each `STEP_S`, without base stations or missing positions."""
        if self._latest is None or not self._latest[0].holds(extent):
            wider = extent.widened(SPARE_S, SPARE_DEG)
            self._latest = wider, self._scan(wider)
        return self._latest[1].within(extent)

    def _scan(self, extent: Extent) -> Reports:
        parts, notes = [np.empty((0, 1 + len(NUMBERS)))], []
        names: dict[int, str] = {}
        with self._database() as database:
            for file in self._files:
                first, last = self._spans.get(file, (-np.inf, np.inf))
                if first > extent.stop_s or last < extent.start_s:
                    continue
                first, last = np.inf, -np.inf
                for table, seconds in self._tables(database, file):
                    query = SCAN.format(seconds=seconds, table=table.query, step_s=STEP_S)
                    with _naming(file):
                        rows = database.execute(query, table.parameters | extent._asdict()).fetchnumpy()
                        notes += _unread_notes(file, rows)
                    values = np.column_stack([np.ma.filled(rows[name], np.nan) for name in (*NUMBERS, "last_s")])
                    first = np.fmin.reduce(values[:, 0], initial=first)
                    last = np.fmax.reduce(values[:, -1], initial=last)
                    parts.append(np.column_stack([rows["mmsi"], values[:, :-1]])[rows["mmsi"] > 0])
                    is_named = ~np.ma.getmaskarray(rows["name"])
                    names |= dict(zip(rows["mmsi"][is_named].tolist(), rows["name"][is_named], strict=True))
                self._spans[file] = first, last
        notes += [f"{file.name} was passed over: {cause}." for file, cause in self._passed_over.items()]
        mmsi, time_s, lon, lat, speed, course = np.vstack(parts).T
        speed[~((speed >= 0) & (speed < 102.2))] = np.nan
        course[~((course >= 0) & (course < 360))] = np.nan
        return Reports(mmsi.astype(np.int64), time_s, lon, lat, speed, course, names, " ".join(notes[:5]) or None)

    def _tables(self, database: duckdb.DuckDBPyConnection, file: Path) -> Iterator[tuple[Table, str]]:
        """Each AIS table of a file, with the SQL for its times. A read-me beside the tables is no error."""
        cause: str | None = "it holds no table"
        for path in tables_in(file):
            with _naming(file):
                try:
                    table = open_table(database, path)
                except NotAisError as error:
                    cause = cause and str(error)
                    continue
                seconds = time_in_seconds(database, table, self._date_order)
            cause = None
            yield table, seconds
        if cause:
            self._passed_over[file] = cause
        if len(self._passed_over) == len(self._files):
            raise InputError(f"ais={self._given} holds no AIS table. {file.name}: {cause}. {ADVICE}")

    @contextmanager
    def _database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with duckdb.connect(config=DATABASE) as database:
            yield database.execute(SETUP)


def _unread_notes(file: Path, rows: dict) -> list[str]:
    unread, read_now, timed = (int(rows[name].sum()) for name in ("unread", "read_now", "timed"))
    if unread > (read_now or timed - unread):
        raise ValueError(f"the MMSI, time or position cannot be read in most rows. {ADVICE[:-1]}")
    return [f"{file.name}: {unread:,} unreadable row{'s' * (unread > 1)} left out."] if unread else []


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{file}: {error}.") from error
    except duckdb.Error as error:
        if OPEN_QUOTE in str(error):
            line = re.search(r"Line: (\d+)", str(error))
            place = f"line {line[1]}" if line else "a name or destination"
            raise InputError(f"{file}: {place} opens a quote and does not close it. Remove the quote.") from error
        cause = " ".join(re.split("Possible |Please ", str(error))[0].split())[:400]
        raise InputError(f"{file}: cannot be read as AIS ({cause}). {ADVICE}") from error
