"""Weights & Biases runs: one for each job, and one for a sweep's table. Nothing leaves the machine unless online."""

import os
import re
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

from wakebench.evaluation.assessment import Assessment
from wakebench.evaluation.bootstrap import interval
from wakebench.evaluation.comparison import Section
from wakebench.evaluation.records import WANDB_ID_FILE, RunRecord
from wakebench.files import value_digest, write_text
from wakebench.reports.table import pooled_rows
from wakebench.training.job import Job, Tracking

Log = Callable[[str, Mapping[str, float | None]], None]


@dataclass(frozen=True)
class Tracker:
    run: Any
    """None if tracking is disabled."""

    def log(self, split: str, figures: Mapping[str, float | None]) -> None:
        if self.run:
            self.run.log({name if name == "iteration" else f"{split}/{name}": value for name, value in figures.items()})

    def log_results(self, record: RunRecord, tested: Assessment) -> None:
        if not self.run:
            return
        import wandb

        from wakebench.reports.wandb_media import precision_recall, prediction_table

        bounds = dict(zip(("box_ap_low", "box_ap_high"), interval(tested.statistics.box_ap) or (), strict=False))
        self.log("test", record.test | bounds | {key: record.training[key] for key in ("parameters", "ms_per_chip")})
        self.run.log({"test/precision_recall": precision_recall(tested), "test/predictions": prediction_table(tested)})
        name = re.sub(r"[^\w.-]", "_", record.folder.name, flags=re.ASCII)[-100:]
        model = wandb.Artifact(name, "model", metadata={"test": record.test, "score_threshold": record.score_threshold})
        # By default W&B would keep one copy for the upload, and another in its cache.
        model.add_file(str(record.checkpoint.resolve()), policy="immutable", skip_cache=True)
        self.run.log_artifact(model)


@contextmanager
def tracked(job: Job, folder: Path) -> Iterator[Tracker]:
    """The run ends as failed if the block raises."""
    if job.wandb.mode == "disabled":
        yield Tracker(None)
        return
    # A resumed job must go on in the same W&B run.
    id_file = folder / WANDB_ID_FILE
    if not id_file.is_file():
        write_text(id_file, secrets.token_hex(8))
    about = {"name": folder.name, "job_type": "train", "config": job.model_dump(mode="json")}
    with _open_run(job.wandb, folder, id_file.read_text(), about) as run:
        run.define_metric("*", step_metric="iteration")
        yield Tracker(run)


def log_summary(sections: Sequence[Section], out: Path, tracking: Tracking) -> str | None:
    """Log the tables as a run of their own, and return its entity. The same tables are always the same run."""
    keys, rows = pooled_rows(sections)
    run_id = value_digest([tracking.model_dump(exclude={"mode"}), rows])
    if tracking.mode == "disabled" or (tracking.mode == "offline" and any(out.glob(f"wandb/offline-run-*-{run_id}"))):
        return None
    with _open_run(tracking, out, run_id, {"name": f"summary of {tracking.group}", "job_type": "summary"}) as run:
        import wandb

        run.log({"comparison": wandb.Table(keys, rows)})
        return run.entity


@contextmanager
def _open_run(tracking: Tracking, folder: Path, run_id: str, about: dict[str, Any]) -> Iterator[Any]:
    # Tables wait for their upload in a staging folder, which would otherwise be under the user's home.
    own_files = str(folder.resolve() / "wandb")
    with patch.dict(os.environ, WANDB_ERROR_REPORTING="false", WANDB_DATA_DIR=own_files, WANDB_CACHE_DIR=own_files):
        import wandb

        run = wandb.init(
            **tracking.model_dump(),
            **about,
            id=run_id,
            resume="allow" if tracking.mode == "online" else None,
            reinit="create_new",
            dir=folder,
            settings=wandb.Settings(silent=True, console="off", disable_git=True, save_code=False),
        )
        # As a context manager, the run would print a traceback for a mere fault in the data.
        exit_code = 1
        try:
            yield run
            exit_code = 0
        finally:
            run.finish(exit_code=exit_code)
