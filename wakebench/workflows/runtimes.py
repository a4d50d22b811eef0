"""Choosing what runs a checkpoint."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from wakebench.detectors.card import read_card
from wakebench.detectors.devices import choose_device, choose_precision
from wakebench.detectors.onednn.support import KINDS, can_accelerate
from wakebench.scenes.threads import worker_count
from wakebench.scenes.tiler import CPU_BATCH_PIXELS, Detect, Pace
from wakebench.workflows.predict_options import PredictOptions

SMALL_CHIP_PX = 128


def open_runtime(checkpoint: Path, options: PredictOptions) -> AbstractContextManager[Detect]:
    """The tiler's callback, which the workers of `pace` call at once."""
    kind = read_card(checkpoint).detector.get("type")
    if kind == "Radon":
        from wakebench.detectors.radon import detect_lines

        return nullcontext(detect_lines)
    if can_accelerate(kind, options.device, options.precision):
        from wakebench.detectors.mmdetection.runtime import load_accelerated, tile_callback

        return tile_callback(load_accelerated(checkpoint, options.precision), pace(checkpoint, options).workers)
    if _is_wakeline_on_cpu(kind, options):
        from wakebench.detectors.wakeline.runtime import load_wakeline

        is_half = None if options.precision == "auto" else choose_precision(options.precision, "cpu") == "bf16"
        return nullcontext(load_wakeline(checkpoint, is_half, worker_count()))

    from wakebench.detectors.checkpoint import load_detector
    from wakebench.training.predict_loop import predict_loop

    return predict_loop(load_detector(checkpoint), options.device, options.devices, options.precision)


def pace(checkpoint: Path, options: PredictOptions) -> Pace:
    """It imports no torch, since a run may only finish from its journals."""
    card = read_card(checkpoint)
    kind = card.detector.get("type")
    if _is_wakeline_on_cpu(kind, options):
        # Half of its work is outside its networks, so each core takes a small batch of its own.
        return Pace(options.batch_size, worker_count(), CPU_BATCH_PIXELS)
    if _is_on_gpu(options):
        # A GPU has two callers, so that the next batch is stacked and pinned while it works.
        return Pace(options.batch_size, 2 * options.devices)
    # Small tiles keep cores waiting on each other at every layer. Large ones would double the memory.
    has_small_tiles = options.scene.tile_px is None and card.preprocessing.window_px <= SMALL_CHIP_PX
    callers = min(worker_count(), 2) if kind in KINDS and has_small_tiles else 1
    return Pace(options.batch_size, max(callers, options.devices))


def _is_wakeline_on_cpu(kind: object, options: PredictOptions) -> bool:
    return kind == "Wakeline" and not _is_on_gpu(options)


def _is_on_gpu(options: PredictOptions) -> bool:
    # A machine with no GPU may finish, from the journals, what was searched with device=cuda elsewhere.
    return options.device == "cuda" or choose_device(options.device) == "cuda"
