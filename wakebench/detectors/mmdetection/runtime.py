"""Running a checkpoint of the ResNet detectors on a CPU, without Lightning."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from wakebench.detectors.allocator import keep_freed_memory
from wakebench.detectors.card import read_card
from wakebench.detectors.checkpoint import load_detector
from wakebench.detectors.mmdetection.accelerating import swap_layers
from wakebench.detectors.mmdetection.detector import Detector
from wakebench.detectors.onednn.integers import Ranges
from wakebench.detectors.onednn.layers import Convolution
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image, Patch, Preprocessing, resample, to_model_input
from wakebench.scenes.tiler import Detect, in_cpu_batches
from wakebench.simulation.chips import PIXEL_SPACING_M, simulate_chip

CALIBRATION_SEED, CALIBRATION_CHIPS, CALIBRATION_SIDE_PX = 8_000_008, 8, 256


def load_accelerated(path: Path, precision: str) -> Detector:
    """The stored detector with faster layers. `auto` is float32, which keeps the plain model's detections."""
    # Smaller weights leave room to keep the features of an 800 px tile.
    keep_freed_memory(64 if precision in ("int8", "bf16") else 32)
    detector = load_detector(path)
    swap_layers(detector.model)
    layers = [module for module in detector.modules() if isinstance(module, Convolution)]
    if precision == "int8":
        _calibrate(detector, layers, read_card(path).preprocessing)
    elif precision == "bf16":
        for layer in layers:
            layer.dtype = torch.bfloat16
    return detector.eval()


@contextmanager
def tile_callback(detector: Detector, callers: int = 1) -> Iterator[Detect]:
    """torch's threads are shared out among `callers`, the threads that will call it at once."""
    threads = torch.get_num_threads()

    def detect(tiles: Image) -> list[list[Wake]]:
        if torch.get_num_threads() != (share := max(threads // callers, 1)):
            torch.set_num_threads(share)
        with torch.inference_mode():
            return in_cpu_batches(lambda batch: detector.detect(torch.from_numpy(batch)), tiles)

    try:
        yield detect
    finally:
        torch.set_num_threads(threads)


def _calibrate(detector: Detector, layers: list[Convolution], preprocessing: Preprocessing) -> None:
    """On fixed simulated chips, so that a tile's result never depends on which other tiles are searched."""
    for layer in layers:
        layer.ranges = Ranges()
    chips = np.stack([_sea(index, preprocessing) for index in range(CALIBRATION_CHIPS)])
    for pair in torch.from_numpy(chips).split(2):  # The boxes of all at once would set the peak of memory.
        detector.eval().detect(pair)
    for layer in layers:
        layer.finish_calibration()


def _sea(index: int, preprocessing: Preprocessing) -> Image:
    amplitude = simulate_chip(CALIBRATION_SEED, index).amplitude
    side = max(round(len(amplitude) * preprocessing.scale_for(PIXEL_SPACING_M)), 1)
    grey = to_model_input(resample(Patch(amplitude, np.ones(amplitude.shape, bool)), side, side), preprocessing)
    first = max(side - CALIBRATION_SIDE_PX, 0) // 2
    return grey[first : first + CALIBRATION_SIDE_PX, first : first + CALIBRATION_SIDE_PX]
