"""Lightning's predict loop, kept running for a whole batch of scenes and fed through the tiler's callback."""

import copy
import sys
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import Any

import lightning
import torch

from wakebench.detectors.devices import choose_device
from wakebench.errors import InstallError
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image
from wakebench.scenes.tiler import CPU_BATCH_PIXELS, Detect
from wakebench.training.devices import trainer_options


class _Request:
    def __init__(self, images: torch.Tensor) -> None:
        self.images = images
        self.found: Future[list[list[Wake]]] = Future()


class _Requests:
    """What each Trainer loads its batches from. None ends a Trainer's loop."""

    def __init__(self, for_gpu: bool) -> None:
        self.for_gpu = for_gpu
        self.queue: SimpleQueue[_Request | None] = SimpleQueue()
        self.closing = Event()
        self._door = Lock()

    def detect(self, images: Image) -> list[list[Wake]]:
        # Pinned here, in the caller's thread, while the GPU is busy with another caller's batch.
        request = _Request(torch.from_numpy(images).pin_memory() if self.for_gpu else torch.from_numpy(images))
        with self._door:
            if self.closing.is_set():
                raise RuntimeError("the predict loop has been closed")
            self.queue.put(request)
        return request.found.result()

    def close(self, threads: list[Thread]) -> None:
        """End the loops, leaving no caller waiting."""
        with self._door:
            self.closing.set()
        for _ in threads:
            self.queue.put(None)
        for thread in threads:
            thread.join()
        while not self.queue.empty():
            if (request := self.queue.get()) is not None:
                request.found.cancel()

    def __iter__(self) -> Iterator[_Request]:
        return iter(self.queue.get, None)

    def __len__(self) -> int:
        # Without a length, Lightning would wait for the next batch before it ran this one.
        return sys.maxsize


class _TileModule(lightning.LightningModule):
    def __init__(self, detector: Any, closing: Event) -> None:
        super().__init__()
        self.detector, self.closing = detector, closing
        self.most_pixels = sys.maxsize

    def predict_step(self, request: _Request) -> None:
        try:
            request.found.set_result(self._detect(request.images))
        except Exception as error:
            request.found.set_exception(error)

    def _detect(self, images: torch.Tensor) -> list[list[Wake]]:
        if self.device.type == "cpu":
            self.most_pixels = min(self.most_pixels, CPU_BATCH_PIXELS)
        found: list[list[Wake]] = []
        while len(found) < len(images) and not self.closing.is_set():
            part = images[len(found) :][: max(self.most_pixels // images[0].numel(), 1)]
            try:
                found += self.detector.detect(part.to(self.device, non_blocking=True))
            except torch.OutOfMemoryError as error:
                if len(part) == 1:
                    raise InstallError(
                        "The GPU has too little free memory for one tile. Lower scene.tile_px, or use device=cpu."
                    ) from error
                self.most_pixels = part.numel() // 2
        return found


@contextmanager
def predict_loop(detector: Any, device: str = "auto", devices: int = 1, precision: str = "auto") -> Iterator[Detect]:
    """A callback for the tiler, which many threads may call at once: each device takes the next batch.

    `detector` is a module with `detect(images)`. Every device has a Trainer of its own in this process, so that a
    scene is read only once.
    """
    trainers = [lightning.Trainer(**_options(device, index, precision)) for index in range(devices)]
    requests = _Requests(for_gpu=choose_device(device) == "cuda")
    copies = [detector, *(copy.deepcopy(detector) for _ in trainers[1:])]
    threads = [
        Thread(target=_serve, args=(trainer, _TileModule(model, requests.closing), requests), daemon=True)
        for trainer, model in zip(trainers, copies, strict=True)
    ]
    for thread in threads:
        thread.start()
    try:
        yield requests.detect
    finally:
        requests.close(threads)


def _options(device: str, index: int, precision: str) -> dict[str, Any]:
    options = trainer_options(device, 1, precision)
    if options["accelerator"] == "cpu":
        return options
    if index >= torch.cuda.device_count():
        raise InstallError(f"torch sees only {torch.cuda.device_count()} GPUs. Lower the setting devices.")
    return options | {"devices": [index]}


def _serve(trainer: lightning.Trainer, module: _TileModule, requests: _Requests) -> None:
    try:
        trainer.predict(module, requests, return_predictions=False)
    except Exception as error:
        # Callers would wait for ever if nothing answered them.
        while not requests.closing.is_set() and (request := requests.queue.get()) is not None:
            request.found.set_exception(error)
