"""Timing a few of a job's steps, on its own crops and device."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from statistics import median

import torch

from wakebench.detectors.initialisation import start_detector
from wakebench.errors import TrainingError
from wakebench.labels.chips import Chip, Split
from wakebench.training.job import Job
from wakebench.training.optimizers import make_optimizer
from wakebench.training.samples import Batch, TrainingCrops, WholeChips

TIMING_SECONDS = 2.0
LONG_SECONDS = 10.0
MAX_REPEATS = 6


@dataclass(frozen=True)
class Pace:
    step_seconds: float
    chip_seconds: float
    """To detect in one whole chip."""
    model_bytes: int
    optimizer_bytes: int


def measure_pace(job: Job, splits: dict[Split, list[Chip]]) -> Pace:
    detector = start_detector(job.model, job.start)[0].to(job.device)
    schedule, spacing_m, device = job.schedule, job.data_summary.pixel_spacing_m, torch.device(job.device)
    on_chips = replace(job.preprocessing, scale=job.preprocessing.scale_for(spacing_m))
    crop_px = min(job.preprocessing.window_px, schedule.max_crop_px)
    crops, numbers = TrainingCrops(splits["train"], on_chips, job.augmentation, crop_px, job.seed), count()
    chips = WholeChips(splits["val"], job.preprocessing, spacing_m)
    scored = next(chips.batches())
    optimizer = make_optimizer(schedule.optimizer, [{"params": detector.parameters(), "lr": 0}], fused=True)
    half = torch.float16 if job.precision == "16" else torch.bfloat16
    autocast = torch.autocast(job.device, half, enabled=job.precision != "32")

    def step() -> None:
        optimizer.zero_grad()
        for _ in range(schedule.accumulate):
            batch = Batch.of([crops[next(numbers)] for _ in range(job.part_size)])
            with autocast:
                loss = sum(detector.train().losses(batch.to(device).images, batch.wakes).values())
            torch.autograd.backward(loss)
        optimizer.step()

    def detect() -> None:
        with autocast:
            detector.eval().detect(Batch.of([chips[number] for number in scored]).to(device).images)

    try:
        step_seconds = _typical_seconds(step, job.device)
        # An untrained model's masks are noise, whose outlines take a hundred times longer to trace than the model runs.
        detector.model.register_forward_hook(lambda *_: [])
        batch_seconds = _typical_seconds(detect, job.device)
    except torch.OutOfMemoryError as error:
        raise TrainingError(
            f"{job.row.name} does not fit in the GPU's memory. Raise schedule.accumulate, which splits each batch."
        ) from error
    return Pace(
        step_seconds,
        batch_seconds / len(scored),
        model_bytes=sum(tensor.nbytes for tensor in detector.state_dict().values()),
        optimizer_bytes=sum(tensor.nbytes for state in optimizer.state.values() for tensor in state.values()),
    )


def _typical_seconds(work: Callable[[], None], device: str) -> float:
    """The first call pays for warming up. It counts only where a CPU takes so long that this hardly shows."""
    seconds: list[float] = []
    while len(seconds) < 2 or (sum(seconds[1:]) < TIMING_SECONDS and len(seconds) < MAX_REPEATS):
        started = time.perf_counter()
        work()
        if device == "cuda":
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - started)
        if device == "cpu" and seconds[0] > LONG_SECONDS:
            return seconds[0]
    return median(seconds[1:])
