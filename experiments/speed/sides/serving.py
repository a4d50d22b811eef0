"""A peer's end of the benchmark: it prepares one job, then runs it for each line on standard input."""

import json
import sys
import time
from collections.abc import Callable, Mapping
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

Run = Callable[[dict[str, Any]], object]
BATCH_PIXELS = 700_000
BATCH_SIZE = 8


def serve(jobs: Mapping[str, Callable[[Path, dict[str, Any]], Run]]) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    folder = Path(sys.argv[2])
    run = jobs[sys.argv[1]](folder, json.loads((folder / "model.json").read_text()))
    print("ready", file=replies, flush=True)
    for line in sys.stdin:
        started = time.perf_counter()
        result = run(json.loads(line))
        print(json.dumps([time.perf_counter() - started, result]), file=replies, flush=True)


def read_weights(folder: Path) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(values) for name, values in np.load(folder / "weights.npz").items()}


def in_colour(grey: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(grey)[:, None].expand(-1, 3, -1, -1)


def detecting(detect: Callable[[torch.Tensor], list[tuple[torch.Tensor, torch.Tensor]]]) -> Run:
    """`detect` gives the boxes and the scores in each image of a batch."""

    @torch.inference_mode()
    def run(request: dict[str, Any]) -> list:
        tiles = np.load(request["tiles"])
        batches = in_colour(tiles).split(min(max(BATCH_PIXELS // tiles[0].size, 1), BATCH_SIZE))
        return [torch.column_stack(found).tolist() for batch in batches for found in detect(batch)]

    return run


def training(folder: Path, model: torch.nn.Module, loss: Callable[[torch.Tensor, list], torch.Tensor]) -> Run:
    """AdamW with clipping, on batches that are already in memory. `loss` takes the images and their polygons."""
    recipe = json.loads((folder / "recipe.json").read_text())
    batches = cycle(zip(np.load(folder / "crops.npy"), recipe["polygons"], strict=True))
    learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(learned, recipe["learning_rate"], weight_decay=recipe["weight_decay"], fused=True)

    def run(request: dict[str, Any]) -> float:
        for crops, polygons in islice(batches, request["steps"]):
            optimizer.zero_grad()
            total = loss(in_colour(crops), [[np.array(polygon) for polygon in crop] for crop in polygons])
            total.backward()
            torch.nn.utils.clip_grad_norm_(learned, recipe["clip_norm"], foreach=True)
            optimizer.step()
        return total.item()

    return run


def boxes_around(polygons: list[np.ndarray]) -> torch.Tensor:
    return torch.tensor([[*ring.min(axis=0), *ring.max(axis=0)] for ring in polygons]).float().view(-1, 4)
