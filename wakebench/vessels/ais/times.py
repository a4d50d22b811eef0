"""How a table spells its times."""

import re

from duckdb import DuckDBPyConnection

from wakebench.vessels.ais.tables import Table

SAMPLES = 200
NUMERIC_DATE = r"^\s*(\d\d?)([./-])(\d\d?)[./-](\d{4}|\d\d)[ T,]+\d\d?:"
CLOCKS = (" %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S%z", "T%H:%M:%S", ", %H:%M:%S")
NAMED_MONTHS = ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%d %B %Y", "%B %d, %Y")
SHORT_YEAR = r"\d\d?[ -][A-Za-z]+[ -]\d\d "
ISO = r"epoch(coalesce(TRY_CAST(time AS TIMESTAMPTZ), TRY_CAST(regexp_replace(time, ' ([+-])', '\1') AS TIMESTAMPTZ)))"


def time_in_seconds(database: DuckDBPyConnection, table: Table, date_order: str | None) -> str:
    """SQL for the `time` column as seconds since 1970, or null. A time with no zone is UTC."""
    query = rf"SELECT trim(time) FROM ({table.query}) WHERE regexp_matches(time, '\d') LIMIT {SAMPLES}"
    samples = [text for (text,) in database.execute(query, table.parameters).fetchall()]
    for text in samples:
        if re.match(r"\d{4}[-/]\d\d?[-/]\d\d?[ T]+\d\d?:", text):
            # Looking up a zone for each row would take longer than all the rest.
            return f"if(length(time) = 19 AND time LIKE '%:__:__', epoch(TRY_CAST(time AS TIMESTAMP)), {ISO})"
        if date := re.match(NUMERIC_DATE, text):
            is_day_first = date_order == "day_first" if date_order else _is_day_first(database, table, samples)
            parts = ["%d", "%m"] if is_day_first else ["%m", "%d"]
            return _parsed(date[2].join([*parts, "%Y" if len(date[4]) == 4 else "%y"]))
        if re.fullmatch(r"20\d{12}", text):
            return "epoch(try_strptime(time, '%Y%m%d%H%M%S'))"
        if digits := re.fullmatch(r"([12]\d{9}((?:\d{3})*))(\.\d*)?", text):
            return f"TRY_CAST(time AS DOUBLE) / 1e{len(digits[2])}"
        if re.search(r"[A-Za-z]{3}.*\d:\d\d", text):
            # %Y would take 24 for the year 24.
            year = "%y" if re.match(SHORT_YEAR, text) else "%Y"
            return _parsed(*(date.replace("%Y", year) for date in NAMED_MONTHS))
    if samples:
        raise ValueError(f"'{samples[0][:40]}' is not a date with a time of day. Write it as 2024-06-01 05:12:00")
    return ISO


def _parsed(*dates: str) -> str:
    formats = ", ".join(f"'{date}{clock}'" for date in dates for clock in CLOCKS)
    return f"coalesce(epoch(try_strptime(time, '{dates[0]}{CLOCKS[0]}')), epoch(try_strptime(time, [{formats}])))"


def _is_day_first(database: DuckDBPyConnection, table: Table, samples: list[str]) -> bool:
    """A number above 12 shows which is the day. Only the Danish layout is known without one."""
    pairs = [(int(date[1]), int(date[3]), text) for text in samples if (date := re.match(NUMERIC_DATE, text))]
    if not table.is_danish and all(max(first, second) <= 12 for first, second, _ in pairs):
        numbers = ", ".join(f"TRY_CAST(regexp_extract(time, '{NUMERIC_DATE}', {group}) AS INT)" for group in (1, 3))
        query = f"SELECT a, b, min(time) FROM (SELECT {numbers}, time FROM ({table.query})) AS t(a, b, time)"
        pairs = database.execute(f"{query} WHERE a > 0 GROUP BY a, b ORDER BY 3", table.parameters).fetchall()
    firsts, seconds = any(pair[0] > 12 for pair in pairs), any(pair[1] > 12 for pair in pairs)
    unclear = next((text for first, second, text in pairs if first != second), None)
    if firsts and seconds:
        raise ValueError("some dates have the day first, and some the month. Write them all as 2024-06-01")
    if firsts or seconds or table.is_danish or unclear is None:
        return not seconds
    raise ValueError(
        f"'{unclear[:40]}' may have the day or the month first. Add ais_dates=day_first or ais_dates=month_first"
    )
