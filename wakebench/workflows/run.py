"""One job, from the `config.yaml` in its folder to its record."""

import time
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from wakebench.detectors.card import read_card
from wakebench.detectors.checkpoint import load_detector
from wakebench.errors import InputError, WakebenchError
from wakebench.evaluation.assessment import assess
from wakebench.evaluation.records import CONFIG_FILE, RunRecord, installed_versions, read_record
from wakebench.files import write_json
from wakebench.reports.predictions import write_predictions
from wakebench.training.fit import fit
from wakebench.training.job import Job
from wakebench.training.module import timed_detections
from wakebench.training.ranks import Seat
from wakebench.training.samples import WholeChips
from wakebench.training.tracking import tracked
from wakebench.workflows.datasets import SplitSet, load_splits
from wakebench.workflows.job_process import FAILURE_FILE


def run_job(record: RunRecord, job: Job, data: SplitSet, seat: Seat | None = None) -> RunRecord:
    """Train, then score the test split once, with the model as it was saved."""
    folder = record.folder
    with tracked(job, folder) as tracker:
        training = fit(job, data.splits, folder, tracker.log, seat)
        card, detector = read_card(record.checkpoint), load_detector(record.checkpoint)
        chips = data.splits["test"]
        started = time.perf_counter()
        test = WholeChips(chips, card.preprocessing, job.data_summary.pixel_spacing_m)
        detections, model_seconds = timed_detections(detector, test, job.device, job.precision)
        test_seconds = time.perf_counter() - started
        tested = assess(data.labelled, chips, detections, detector.has_masks, card.score_threshold)
        write_predictions(folder, tested, card.name)
        finished = replace(
            record,
            status="finished",
            test=tested.scores,
            validation=card.training["validation"],
            best_iteration=card.training["iteration"],
            score_threshold=card.score_threshold,
            test_seconds=test_seconds,
            versions=installed_versions(),
            training=training | {"ms_per_chip": 1000 * model_seconds / len(chips)},
        )
        tracker.log_results(finished, tested)
    return finished


def run_rank(folder: Path, meeting: Path, rank: int) -> int:
    """Only the first rank writes in `folder`. `meeting` is a scratch folder that the ranks and the sweep share."""
    try:
        job, record = Job.load(folder / CONFIG_FILE), read_record(folder)
        assert record is not None
        data = _unchanged_data(job)
        seat = Seat(rank, meeting / "ranks") if job.devices > 1 else None
        if rank == 0:
            run_job(record, job, data, seat).save()
        else:
            fit(job, data.splits, folder, lambda *_: None, seat)
    except Exception as error:
        cause = str(error) if isinstance(error, WakebenchError) else f"{type(error).__name__}: {error}"
        write_json(own := meeting / f"{rank}.json", [cause, traceback.format_exc()])
        # The first failure is the cause. Ranks that fail later have only lost their peer.
        with suppress(FileExistsError):
            (meeting / FAILURE_FILE).hardlink_to(own)
        return 1
    return 0


def _unchanged_data(job: Job) -> SplitSet:
    data = load_splits(job.data)
    if data.summary != job.data_summary:
        raise InputError(f"{data.labelled.root} has changed since the sweep began. Run the command again.")
    return data
