"""The page that compares runs: tables, charts, mistakes and predictions."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wakebench.evaluation.comparison import Section
from wakebench.reports.charts import MAX_CURVES, draw_charts
from wakebench.reports.columns import NAMES, Column, notes, row_name, shown_columns, title
from wakebench.reports.pages import write_page
from wakebench.reports.predictions import picture_uris

# The page is written again after every job of a sweep.
MAX_CHARTS = 8
MAX_PICTURED_ROWS = 8


def write_comparison_page(path: Path, sections: Sequence[Section]) -> None:
    charted = sorted((one for one in sections if one.ranked), key=lambda one: -len(one.ranked))[:MAX_CHARTS]
    pictured_rows = MAX_PICTURED_ROWS // max(len(charted), 1)
    tables = [
        {"title": title(section), "columns": _columns(section), "notes": notes(section), "section": section}
        | (_figures(section, pictured_rows) if any(section is one for one in charted) else {})
        for section in sections
    ]
    write_page(path, "runs.html", tables=tables, most_curves=MAX_CURVES)


def _columns(section: Section) -> list[Column]:
    """Settings may be all that tells two rows apart, so they stand where a narrow window shows them."""
    return sorted(shown_columns(section), key=lambda column: column not in NAMES and column.key != "settings")


def _figures(section: Section, pictured_rows: int) -> dict[str, Any]:
    return {
        "charts": f"data:image/svg+xml;base64,{base64.b64encode(draw_charts(section)).decode()}",
        "pictures": [
            (row_name(entry, section), entry.first.folder.resolve().name, uris)
            for entry in section.ranked[:pictured_rows]
            if (uris := picture_uris(entry.first.folder))
        ],
    }
