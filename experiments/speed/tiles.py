"""The rows in which one checkpoint detects in the same tiles."""

import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from scipy.spatial.distance import cdist

from experiments.speed.measuring import Measurement, alternate
from experiments.speed.peers import Peer, started_peers
from wakebench.detectors.card import read_card
from wakebench.detectors.checkpoint import load_detector
from wakebench.evaluation.coco_scores import score_chips
from wakebench.geometry.polygons import box_ring
from wakebench.geometry.wake import Wake
from wakebench.scenes.products import open_scene
from wakebench.scenes.radiometry import Image
from wakebench.scenes.search import Search, SearchPlan
from wakebench.scenes.tiler import Detect
from wakebench.scenes.tiles import Tiling
from wakebench.training.samples import WholeChips
from wakebench.workflows.datasets import load_splits
from wakebench.workflows.predict_options import PredictOptions
from wakebench.workflows.runtimes import open_runtime, pace
from wakebench.workflows.settings import compose_settings

PRECISIONS = ("32", "bf16", "int8")
PAPER_TILE_PX, PAPER_TILES = 800, 4264
SAME_PX, SAME_SCORE = 0.01, 0.0001


def same_tiles(options: Namespace, scratch: Path) -> list[Measurement]:
    tiles = _scene_tiles(options, Tiling(), 2 if options.trial else 16, scratch)
    data = load_splits(compose_settings("train", [])["data"])
    chips = [*data.splits["test"], *data.splits["val"]][: 8 if options.trial else None]
    whole = WholeChips(chips, read_card(options.checkpoint).preprocessing, data.summary.pixel_spacing_m)
    images = np.stack([whole[number].image for number in range(len(chips))])

    def accuracy(detect: Detect) -> str:
        found = [whole.to_chip_pixels(number, wakes) for number, wakes in enumerate(detect(images))]
        scores = score_chips(chips, found, any(not wake.is_box for wakes in found for wake in wakes))
        masks = f" and mask AP {scores.mask.ap:.2f}" if scores.mask else ""
        return f"; box AP {scores.box.ap:.2f}{masks} on {len(chips)} simulated chips"

    return _compare(options, options.checkpoint, tiles, Tiling(), scratch, accuracy)


def paper_tiles(options: Namespace, scratch: Path) -> list[Measurement]:
    return _compare(options, *_as_in_the_paper(options, scratch), scratch, lambda _: "")


def gpu_tiles(options: Namespace, scratch: Path) -> list[Measurement]:
    """Ours against a plain loop, since the peers' environments are for CPUs."""
    checkpoint, tile, tiling = _as_in_the_paper(options, scratch)
    settings = PredictOptions(device=options.device, scene=tiling)
    count, size = (2, 2) if options.trial else (PAPER_TILES, settings.batch_size)
    plain, batches = load_detector(checkpoint).to(options.device), [tile.repeat(size, axis=0)] * (count // size)

    def one_by_one(_: Image) -> list[list[Wake]]:
        return [plain.detect(torch.from_numpy(tile).to(options.device))[0] for _ in range(count)]

    with open_runtime(checkpoint, settings) as detect, ThreadPoolExecutor(pace(checkpoint, settings).workers) as pool:
        tools = {
            "tile by tile in float32": one_by_one,
            "wakebench": lambda _: [wakes for found in pool.map(detect, batches) for wakes in found],
        }
        expected = plain.detect(torch.from_numpy(tile).to(options.device))
        agreement = _agreement(detect(batches[0])[:1], expected)
        seconds = alternate({name: partial(_seconds, tool, tile) for name, tool in tools.items()}, options.rounds)
    work = f"one tile of {len(tile[0])} px, {count} times, on {options.device}"
    return [
        Measurement("tile by tile in float32", seconds["tile by tile in float32"], work, is_peer=True),
        Measurement("wakebench", seconds["wakebench"], work, agreement),
    ]


def _compare(
    options: Namespace, checkpoint: Path, tiles: Image, tiling: Tiling, scratch: Path, accuracy: Callable[[Detect], str]
) -> list[Measurement]:
    expected = load_detector(checkpoint).detect(torch.from_numpy(tiles))
    with ExitStack() as stack:
        peers = stack.enter_context(started_peers(options, "detect", checkpoint, scratch))
        tools: dict[str, Detect] = {name: partial(_ask, peer, scratch / "tiles.npy") for name, peer in peers.items()}
        runs = {name: partial(peer.run, tiles=str(scratch / "tiles.npy")) for name, peer in peers.items()}
        settings = PredictOptions(device="cpu", scene=tiling)
        pool = stack.enter_context(ThreadPoolExecutor(pace(checkpoint, settings).workers))
        for precision in PRECISIONS:
            runtime = stack.enter_context(open_runtime(checkpoint, replace(settings, precision=precision)))
            tools[f"wakebench {precision}"] = detect = partial(_in_batches, pool, runtime)
            runs[f"wakebench {precision}"] = partial(_seconds, detect, tiles)
        # This also warms each tool up.
        agreement = {name: _agreement(detect(tiles), expected) for name, detect in tools.items()}
        seconds, work = alternate(runs, options.rounds), "{} tiles of {} x {} px".format(*tiles.shape)
        return [
            Measurement(name, seconds[name], work, agreement[name] + accuracy(detect), name in peers)
            for name, detect in tools.items()
        ]


def _ask(peer: Peer, file: Path, tiles: Image) -> list[list[Wake]]:
    np.save(file, tiles)
    peer.run(tiles=str(file))
    return [[Wake(box_ring(*box), score, is_box=True) for *box, score in found] for found in peer.result]


def _in_batches(pool: ThreadPoolExecutor, detect: Detect, tiles: Image) -> list[list[Wake]]:
    """As the tiler calls it."""
    size = PredictOptions.batch_size
    batches = (tiles[first : first + size] for first in range(0, len(tiles), size))
    return [wakes for found in pool.map(detect, batches) for wakes in found]


def _seconds(detect: Detect, tiles: Image) -> float:
    started = time.perf_counter()
    detect(tiles)
    return time.perf_counter() - started


def _agreement(found: list[list[Wake]], expected: list[list[Wake]]) -> str:
    same = 0
    for pair in zip(found, expected, strict=True):
        if all(pair):
            ours, theirs = ([[*wake.xyxy / SAME_PX, wake.score / SAME_SCORE] for wake in wakes] for wakes in pair)
            same += int((cdist(ours, theirs, "chebyshev").min(axis=1) <= 1).sum())
    return f"{same} of {sum(map(len, found))} detections are among the plain model's {sum(map(len, expected))}"


def _scene_tiles(options: Namespace, tiling: Tiling, count: int, scratch: Path) -> Image:
    plan = SearchPlan(read_card(options.checkpoint).preprocessing, "benchmark", tiling, land=False)
    with open_scene(options.part) as scene:
        return np.stack([tile.image for tile in islice(Search(options.part, scene, scratch, plan).pending(), count)])


def _as_in_the_paper(options: Namespace, scratch: Path) -> tuple[Path, Image, Tiling]:
    """The same weights with the paper's numbers of proposals and samples, and tiles of its size."""
    card = read_card(options.checkpoint)
    paper = compose_settings("train", ["model=cascade", "backbone=r50", "schedule=paper"])["model"]
    extractors = {name: part for name, part in paper["roi_head"].items() if name.endswith("extractor")}
    config = card.detector | {"test_cfg": paper["test_cfg"], "roi_head": card.detector["roi_head"] | extractors}
    save_file(load_file(options.checkpoint), scratch / "model", replace(card, detector=config).to_metadata())
    tiling = Tiling(tile_px=round((128 if options.trial else PAPER_TILE_PX) / card.preprocessing.scale))
    return scratch / "model", _scene_tiles(options, tiling, 1, scratch), tiling
