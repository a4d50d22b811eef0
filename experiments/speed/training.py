"""The rows about training. wakebench's own loop runs, and is timed and stopped from its log."""

import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np

from experiments.speed.measuring import Measurement
from experiments.speed.peers import started_peers
from wakebench.detectors.card import ModelCard
from wakebench.detectors.checkpoint import save_detector
from wakebench.detectors.devices import choose_precision
from wakebench.detectors.initialisation import start_detector
from wakebench.detectors.mmdetection.detector import Detector
from wakebench.evaluation.coco_scores import score_chips
from wakebench.files import write_json
from wakebench.training.fit import fit
from wakebench.training.job import Job
from wakebench.training.module import detect_in_chips
from wakebench.training.samples import TrainingCrops, WholeChips
from wakebench.training.selection import CURVE_EVERY, Point
from wakebench.workflows.datasets import load_splits
from wakebench.workflows.planning import plan_jobs

PEER_STEPS = 3
WANTED_AP50 = 50
CUT_OFF = 4.2
"""The paper's schedule is stopped after this many times the quick one's time."""
CHIPS_AT_CUT_OFF = 24


class Stop(Exception):
    pass


def training_steps(options: Namespace, scratch: Path) -> list[Measurement]:
    """Mask R-CNN R50, since all three libraries have the very same one."""
    precisions = dict.fromkeys(["32", choose_precision("auto", options.device)])
    sizes = ["schedule.batch_size=2"] if options.trial else ["schedule=paper"] * (options.device == "cuda")
    jobs = [_job(options, scratch, "model=mask", f"precision={precision}", *sizes) for precision in precisions]
    loading = _prepare_for_peers(jobs[0], scratch)
    seconds: dict[str, list[float]] = defaultdict(list)
    with started_peers(options, "train", scratch / "start", scratch) as peers:
        for peer in peers.values():
            peer.run(steps=1)

        def take_turns(job: Job, _: str, point: Point, elapsed: float) -> None:
            if point["iteration"] > CURVE_EVERY:
                seconds[f"wakebench {job.precision}"].append(elapsed / CURVE_EVERY)
                for name, peer in peers.items():
                    seconds[name].append(peer.run(steps=PEER_STEPS) / PEER_STEPS)
            if point["iteration"] > options.rounds * CURVE_EVERY:
                raise Stop

        for job in jobs:
            _train(job, scratch, take_turns)
    work = f"one step of {jobs[0].schedule.batch_size} crops on {options.device}"
    plain = {*peers} or {"wakebench 32"}
    return [
        Measurement(name, steps, work, "" if name in peers else _shares(loading, median(steps)), name in plain)
        for name, steps in seconds.items()
    ]


def schedules(options: Namespace, scratch: Path) -> list[Measurement]:
    tiny = ["schedule.iterations=20", "schedule.warmup=1", "schedule.batch_size=1", "schedule.scale=0.125"]
    quick, paper = (
        _job(options, scratch, "model=retinanet", f"schedule={name}", *tiny * options.trial)
        for name in ("quick", "paper")
    )
    first = _time_to_wanted(quick, scratch, np.inf)
    second = _time_to_wanted(paper, scratch, 0 if options.trial else CUT_OFF * first.seconds[0])
    return [first, replace(second, is_peer=True)]


def _time_to_wanted(job: Job, scratch: Path, limit_s: float) -> Measurement:
    points: list[Point] = []

    def watch(_: Job, __: str, point: Point, elapsed: float) -> None:
        points.append(point | {"seconds": elapsed + (points[-1]["seconds"] if points else 0)})
        if point.get("box_ap50", 0) >= WANTED_AP50 or points[-1]["seconds"] > limit_s:
            raise Stop

    detector, last = _train(job, scratch, watch), points[-1]
    ap50, chips = last.get("box_ap50"), load_splits(job.data).splits["val"]
    if ap50 is None:
        chips = chips[:CHIPS_AT_CUT_OFF]
        whole = WholeChips(chips, job.preprocessing, job.data_summary.pixel_spacing_m)
        ap50 = score_chips(chips, detect_in_chips(detector, whole, job.device, job.precision), False).box.ap50
    work = f"{last['iteration']} steps in {job.precision}" + ", stopped short: a lower bound" * (ap50 < WANTED_AP50)
    return Measurement(job.row.schedule, [last["seconds"]], work, f"AP50 {ap50:.1f} on {len(chips)} simulated chips")


def _job(options: Namespace, scratch: Path, *overrides: str) -> Job:
    [job] = plan_jobs([["backbone=r50", "weights=imagenet", f"device={options.device}", *overrides]], scratch)
    return job


def _train(job: Job, scratch: Path, on_point: Callable[[Job, str, Point, float], None]) -> Detector:
    """`on_point` also gets the seconds since it last returned, and may raise Stop."""
    started, splits = start_detector(job.model, job.start), load_splits(job.data).splits
    clock = time.perf_counter()

    def log(split: str, point: Point) -> None:
        nonlocal clock
        on_point(job, split, point, time.perf_counter() - clock)
        clock = time.perf_counter()

    with suppress(Stop), patch("wakebench.training.fit.start_detector", return_value=started):
        fit(job, splits, scratch / job.folder_name, log)
    return started[0]


def _prepare_for_peers(job: Job, scratch: Path) -> list[float]:
    """Returns the seconds that loading a batch takes, when its chips are first read, later, and over the run."""
    schedule, size = job.schedule, job.schedule.batch_size
    detector = start_detector(job.model, job.start)[0]
    save_detector(scratch / "start", detector, ModelCard(job.row.name, job.model, job.preprocessing, 0.5))
    crop_px = min(job.preprocessing.window_px, schedule.max_crop_px)
    crops = TrainingCrops(load_splits(job.data).splits["train"], job.preprocessing, job.augmentation, crop_px, job.seed)
    loading = []
    for _ in range(2):
        started = time.perf_counter()
        batches = [[crops[step * size + place] for place in range(size)] for step in range(CURVE_EVERY)]
        loading.append((time.perf_counter() - started) / CURVE_EVERY)
    first_share = min(len(crops.chips) / (schedule.iterations * size), 1)
    loading.append(first_share * loading[0] + (1 - first_share) * loading[1])
    np.save(scratch / "crops.npy", [[crop.image for crop in batch] for batch in batches])
    polygons = [
        [[wake.polygon.tolist() for wake in crop.wakes if not wake.ignore] for crop in batch] for batch in batches
    ]
    # The peers have no warm-up, so they take the rate of its fifth step.
    recipe = {
        "learning_rate": schedule.learning_rate / 10,
        **schedule.model_dump(include={"weight_decay", "clip_norm"}),
    }
    write_json(scratch / "recipe.json", recipe | {"polygons": polygons})
    return loading


def _shares(loading: list[float], step_seconds: float) -> str:
    first, later, whole = (seconds / step_seconds for seconds in loading)
    return f"loading is {first:.1%} of a step in the first pass, {later:.1%} later and {whole:.1%} over the run"
