"""Training one run or a sweep, on this machine or through a launcher, and comparing the runs."""

import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from wakebench.errors import SettingsError, TrainingError
from wakebench.evaluation.comparison import Section
from wakebench.evaluation.records import RunRecord
from wakebench.training.job import Job
from wakebench.workflows.job_process import finished_record, record_failure, run_alone, run_in_slots
from wakebench.workflows.launcher import Launcher, launch
from wakebench.workflows.paper_rows import expand_jobs
from wakebench.workflows.planning import Plan, plan_jobs, with_paths
from wakebench.workflows.report import publish, write_comparison

DEFAULT_OUT = Path("outputs/train")


def sweep(
    overrides: Sequence[str] = (),
    out: str | Path = DEFAULT_OUT,
    *,
    data_root: str | Path | None = None,
    weights: str | Path | None = None,
    config_dirs: Sequence[str | Path] = (),
) -> list[RunRecord]:
    """Train and test every combination in the Hydra overrides, and write the comparison of all runs under `out`.

    Finished runs are skipped and broken ones resume. A job that fails gives a record with status "failed".
    `weights` is a file to start from; the named starts are overrides, such as "weights=imagenet".
    """
    out, folders = Path(out), [Path(folder) for folder in config_dirs]
    plan = plan_jobs(expand_jobs(with_paths(overrides, data_root, weights), folders), out, folders)
    records, sections = _carry_out(plan, out)
    if (tracking := plan.jobs[0].wandb).mode != "disabled":
        publish(sections, out, tracking, with_report=False)
    return records


def train(
    overrides: Sequence[str] = (),
    out: str | Path = DEFAULT_OUT,
    *,
    data_root: str | Path | None = None,
    weights: str | Path | None = None,
    config_dirs: Sequence[str | Path] = (),
) -> RunRecord:
    """Train and test one run, as `sweep` would. Raises TrainingError if it fails."""
    out, folders = Path(out), [Path(folder) for folder in config_dirs]
    if len(jobs := expand_jobs(with_paths(overrides, data_root, weights), folders)) > 1:
        raise SettingsError(f"These settings make {len(jobs)} jobs. Add -m (in Python, call sweep) to run them all.")
    [record], _ = _carry_out(plan_jobs(jobs, out, folders), out)
    if record.status != "finished":
        raise TrainingError(f"{record.folder} failed: {record.error}")
    return record


def _carry_out(plan: Plan, out: Path) -> tuple[list[RunRecord], list[Section]]:
    """The record of each job, in order, and the tables of all runs under `out`."""
    ended: dict[str, RunRecord] = {}
    ending = _launch_jobs(plan.jobs, out, plan.launcher) if plan.launcher else run_in_slots(plan.jobs, out, plan.slots)
    with closing(ending):
        for record in ending:
            ended[record.folder.name] = record
            if record.error:
                print(f"  {record.folder.name} failed: {record.error}", file=sys.stderr)
            if plan.launcher is None and len(ended) < len(plan.jobs):
                write_comparison([out], out)
    return [ended[job.folder_name] for job in plan.jobs], write_comparison([out], out)[1]


def _launch_jobs(jobs: Sequence[Job], out: Path, launcher: Launcher) -> Generator[RunRecord, None, None]:
    wanted = []
    for job in jobs:
        if record := finished_record(out / job.folder_name):
            print(f"{job.folder_name} is already finished", file=sys.stderr)
            yield record
        else:
            wanted.append(job)
    with closing(launch(launcher, [partial(run_alone, job, out.resolve()) for job in wanted], out)) as outcomes:
        for count, outcome in enumerate(outcomes, start=1):
            job = wanted[outcome.number]
            folder = out / job.folder_name
            print(f"[{count}/{len(wanted)}] {job.folder_name} has ended", file=sys.stderr)
            yield (
                record_failure(job, folder, outcome.failure)
                if outcome.failure
                else replace(outcome.result, folder=folder)
            )
