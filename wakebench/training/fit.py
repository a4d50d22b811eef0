"""Training one job to its best `model.safetensors`."""

import time
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer

from wakebench.detectors.allocator import keep_freed_memory
from wakebench.detectors.card import ModelCard
from wakebench.detectors.checkpoint import load_detector
from wakebench.detectors.initialisation import start_detector
from wakebench.errors import TrainingError
from wakebench.evaluation.records import MODEL_FILE, RESUME_FILE
from wakebench.labels.chips import Chip, Split
from wakebench.training.data_module import WakeData
from wakebench.training.devices import trainer_options
from wakebench.training.job import Job
from wakebench.training.module import WakeModule
from wakebench.training.progress import IterationBar
from wakebench.training.ranks import Seat, from_first_rank, join_ranks, leave_ranks, strategy_options
from wakebench.training.referee.fit import add_referee
from wakebench.training.samples import TrainingCrops, WholeChips
from wakebench.training.selection import Point, Selection
from wakebench.training.stream.alarms import find_lessons, raise_threshold
from wakebench.training.stream.backgrounds import Backgrounds, split_backgrounds
from wakebench.training.stream.crops import StreamCrops
from wakebench.training.tracking import Log

LARGEST_TENSOR_MB = 1000


def fit(job: Job, splits: dict[Split, list[Chip]], folder: Path, log: Log, seat: Seat | None = None) -> dict[str, Any]:
    """Train, or go on training, and return what the run's record says about it. Each of several ranks has a seat."""
    keep_freed_memory(LARGEST_TENSOR_MB)
    torch.manual_seed(job.seed)
    detector, keys = start_detector(job.model, job.start)
    if seat is not None:
        # Built among ranks, RTMDet would swap its norms for SyncBN, which a CPU lacks.
        join_ranks(seat, job.devices, job.device)
    crop_px = min(job.preprocessing.window_px, job.schedule.max_crop_px)
    on_chips = replace(job.preprocessing, scale=job.preprocessing.scale_for(job.data_summary.pixel_spacing_m))
    crops = TrainingCrops(splits["train"], on_chips, job.augmentation, crop_px, job.seed)
    if backgrounds := job.data.get("backgrounds"):
        seas, held_out = split_backgrounds(Path(backgrounds))
        is_trained = job.start.kind == "file"
        kept, alarms = from_first_rank(partial(find_lessons, detector, seas, job)) if is_trained else (seas, [])
        crops = StreamCrops(crops, Backgrounds(kept), alarms, job.schedule.background_share)
    validation = WholeChips(splits[job.schedule.select_on], job.preprocessing, job.data_summary.pixel_spacing_m)
    loss_crops = TrainingCrops(validation.chips, on_chips, job.augmentation, crop_px, seed=0)
    bar = IterationBar(job.row.name, job.schedule.iterations)

    def on_point(split: str, point: Point) -> None:
        bar.show(split, point)
        log(split, point)

    selection = Selection(folder, _card(job), on_point)
    trainer = Trainer(
        **trainer_options(job.device, job.devices, job.precision),
        **strategy_options(job.devices),
        callbacks=[bar, selection],
        max_steps=job.schedule.iterations,
        accumulate_grad_batches=job.schedule.accumulate,
        reload_dataloaders_every_n_epochs=1,
        num_sanity_val_steps=0,
    )
    resume = folder / RESUME_FILE
    module = WakeModule(detector, validation, loss_crops, job.schedule, job.seed)
    data = WakeData(job, crops, validation)
    try:
        with bar.progress:
            trainer.fit(module, datamodule=data, ckpt_path=resume if resume.is_file() else None, weights_only=True)
    except torch.OutOfMemoryError as error:
        raise TrainingError("Out of GPU memory. Raise schedule.accumulate, which splits each batch.") from error
    leave_ranks()
    history = selection.history
    if backgrounds and trainer.is_global_zero:
        if job.schedule.referee_scenes:
            started = time.perf_counter()
            add_referee(folder / MODEL_FILE, seas, validation, job)
            history.seconds += time.perf_counter() - started
            detector = load_detector(folder / MODEL_FILE)
        raise_threshold(folder / MODEL_FILE, held_out, job)
    return {
        "iterations": trainer.global_step,
        "seconds": history.seconds,
        "parameters": sum(parameter.numel() for parameter in detector.parameters()),
        "hardware": torch.cuda.get_device_name() if job.device == "cuda" else f"{torch.get_num_threads()} CPU threads",
        "start_tensors": asdict(keys),
        "curves": {"train": history.training, "val": history.validation},
    }


def _card(job: Job) -> ModelCard:
    training = {
        "data": job.row.data,
        **job.data_summary.model_dump(),
        "schedule": job.row.schedule,
        "selected_on": job.schedule.select_on,
        "start": job.start.label,
        "seed": job.seed,
    }
    return ModelCard(job.row.name, job.model, job.preprocessing, score_threshold=0.5, training=training)
