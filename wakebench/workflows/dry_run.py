"""Estimating the hours and the disk that a sweep needs, without running it."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wakebench.detectors.downloads import cached_path
from wakebench.files import value_digest
from wakebench.training.job import Job
from wakebench.training.pace import Pace, measure_pace
from wakebench.workflows.datasets import load_splits
from wakebench.workflows.paper_rows import expand_jobs
from wakebench.workflows.planning import plan_jobs, with_paths

SHAPES_THE_PACE = {"model", "schedule", "preprocessing", "data_summary", "device", "devices", "precision"}


@dataclass(frozen=True)
class JobEstimate:
    name: str
    start: str
    hours: float
    """With no early stopping."""
    model_bytes: int


@dataclass(frozen=True)
class Estimate:
    jobs: list[JobEstimate]
    working_bytes: int
    """The most that a job needs for its resume state, which is deleted when it finishes."""
    download_bytes: int
    """COCO weights that are not in the cache yet."""

    @property
    def hours(self) -> float:
        return sum(job.hours for job in self.jobs)

    @property
    def kept_bytes(self) -> int:
        return sum(job.model_bytes for job in self.jobs)


def dry_run(
    overrides: Sequence[str] = (),
    *,
    data_root: str | Path | None = None,
    weights: str | Path | None = None,
    config_dirs: Sequence[str | Path] = (),
) -> Estimate:
    """Check every job as `sweep` would, and time a few steps of each on this machine. Nothing is downloaded."""
    folders = [Path(folder) for folder in config_dirs]
    listed = expand_jobs(with_paths(overrides, data_root, weights), folders)
    jobs = plan_jobs(listed, Path(), folders, only_estimate=True)
    paces: dict[str, Pace] = {}
    estimates, to_fetch = [], {}
    for job in jobs:
        if (key := value_digest(job.model_dump(mode="json", include=SHAPES_THE_PACE))) not in paces:
            print(f"Timing {job.row.name} on {job.device}", file=sys.stderr)
            paces[key] = measure_pace(job, load_splits(job.data).splits)
        pace = paces[key]
        name = job.folder_name.rpartition("-")[0]
        estimates.append(JobEstimate(name, job.start.label, _seconds(job, pace) / 3600, pace.model_bytes))
        if job.start.kind.startswith("coco") and not cached_path(str(job.start.source)).is_file():
            to_fetch[job.start.source] = pace.model_bytes
    # A new resume state is written beside the one that it replaces.
    working_bytes = 2 * max(pace.model_bytes + pace.optimizer_bytes for pace in paces.values())
    return Estimate(estimates, working_bytes, sum(to_fetch.values()))


def _seconds(job: Job, pace: Pace) -> float:
    schedule, chips = job.schedule, job.data_summary.chips
    first_validation = min(max(schedule.warmup, schedule.validate_every), schedule.iterations)
    validations = 1 + len(range(first_validation, schedule.iterations, schedule.validate_every))
    return schedule.iterations * pace.step_seconds + (validations * chips["val"] + chips["test"]) * pace.chip_seconds
