"""Rebuilding the comparison from run folders."""

import sys
from collections.abc import Sequence
from pathlib import Path

import yaml

from wakebench.errors import InputError, SettingsError
from wakebench.evaluation.comparison import Section, compare, in_table_order
from wakebench.evaluation.records import CONFIG_FILE, RunRecord, read_records
from wakebench.reports.comparison_page import write_comparison_page
from wakebench.reports.table import write_tables
from wakebench.training.job import Tracking
from wakebench.workflows.settings import Settings, compose_settings

DEFAULT_OUT = Path("outputs/report")


def report(
    folders: Sequence[str | Path], out: str | Path = DEFAULT_OUT, overrides: Sequence[str] = ()
) -> list[RunRecord]:
    """Write the tables and `report.html` for the runs in, or directly under, the folders.

    With the override "wandb.mode=offline" or "wandb.mode=online", the comparison goes to Weights & Biases as well.
    """
    paths, out = [Path(folder) for folder in folders], Path(out)
    for path in paths:
        if not path.is_dir() or not read_records([path]):
            raise InputError(f"{path} holds no runs. Give the `out` folder of a sweep, or the folder of one run.")
    wandb = compose_settings("report", overrides)["wandb"]
    if wandb["mode"] not in ("disabled", "offline", "online"):
        raise SettingsError(f"wandb.mode={wandb['mode']} is unknown. Choose disabled, offline or online.")
    records, sections = write_comparison(paths, out)
    if wandb["mode"] != "disabled":
        given = {key: str(value) for key, value in wandb.items() if value is not None}
        settings = _wandb_settings(records[0]) | given
        tracking = Tracking.model_validate({key: settings.get(key) for key in Tracking.model_fields})
        publish(sections, out, tracking, with_report=tracking.mode == "online")
    return records


def write_comparison(folders: Sequence[Path], out: Path) -> tuple[list[RunRecord], list[Section]]:
    records = in_table_order(read_records(folders))
    sections = compare(records)
    write_tables(out, records, sections)
    write_comparison_page(out / "report.html", sections)
    return records, sections


def publish(sections: Sequence[Section], out: Path, tracking: Tracking, with_report: bool) -> None:
    """Log the tables as a summary run in Weights & Biases."""
    from wandb.errors import Error

    from wakebench.training.tracking import log_summary

    try:
        entity = log_summary(sections, out, tracking)
        if with_report:
            from wakebench.reports.wandb_report import build_report

            saved = build_report(sections, str(entity), tracking.project, f"Wake detectors: {tracking.group}").save()
            print(f"W&B report: {saved.url}", file=sys.stderr)
    except Error as error:
        raise SettingsError(
            f"Weights & Biases failed: {error} Check `wandb login` and wandb.entity. The tables are in {out}."
        ) from error


def _wandb_settings(record: RunRecord) -> Settings:
    path = record.folder / CONFIG_FILE
    try:
        return dict(yaml.safe_load(path.read_bytes())["wandb"])
    except (OSError, KeyError, TypeError, yaml.YAMLError) as error:
        raise InputError(f"{path}: cannot read the run's W&B settings ({error}). Restore the file.") from error
