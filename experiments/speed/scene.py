"""The row in which one checkpoint searches a whole scene: our default tiling against SAHI at the paper's."""

import shutil
from argparse import Namespace
from functools import partial
from math import ceil
from pathlib import Path

import cv2
import numpy as np

from experiments.speed.measuring import Measurement, alternate, time_wakebench
from experiments.speed.peers import Peer, started_peers
from wakebench.detectors.card import ModelCard, read_card
from wakebench.evaluation.scene_scores import SceneScores, match_scene, score_scenes
from wakebench.files import write_json
from wakebench.geometry.wake import Wake
from wakebench.scenes.products import open_scene, product_stem
from wakebench.scenes.radiometry import to_model_input
from wakebench.scenes.scene import Window
from wakebench.scenes.wake_file import read_wake_file
from wakebench.workflows.evaluate_scenes import evaluate_scenes
from wakebench.workflows.predict_options import PredictOptions

TILE_PX, STRIDE_PX = 1000, 500
PRECISIONS = ("32", "int8")


def whole_scene(options: Namespace, scratch: Path) -> list[Measurement]:
    card, product = read_card(options.checkpoint), options.part if options.trial else options.scene
    with open_scene(product) as scene:
        work = f"{scene.width} x {scene.height} px"
        peer_tiles = ceil((scene.width - STRIDE_PX) / STRIDE_PX) * ceil((scene.height - STRIDE_PX) / STRIDE_PX)
    _prepare_for_sahi(options, card, scratch)

    def ours(precision: str) -> float:
        shutil.rmtree(scratch / "out", ignore_errors=True)  # A second search would resume the first.
        settings = f"checkpoint={options.checkpoint}", f"precision={precision}", "device=cpu", "land=false"
        return time_wakebench("predict", product, *settings, f"out={scratch / 'out'}")

    def scaled_up(peer: Peer) -> float:
        return peer.start_seconds + peer.run() * peer_tiles / peer.result["tiles"]

    with started_peers(options, "slice", options.checkpoint, scratch, ("mmdetection",)) as peers:
        runs = {name: partial(scaled_up, peer) for name, peer in peers.items()}
        seconds = alternate(runs | {precision: partial(ours, precision) for precision in PRECISIONS}, options.rounds)
    truth = read_wake_file(options.part.with_name(f"{product_stem(options.part)}.truth.json")).wakes
    measurements = []
    for name, peer in peers.items():
        found = [Wake(np.reshape(outline, (-1, 2))) for outline in peer.result["outlines"]]
        share = f"{work}, scaled up from {peer.result['tiles']} of {peer_tiles} tiles"
        scores = score_scenes([match_scene(truth, found, None)])
        measurements.append(Measurement(f"{name} with SAHI", seconds[name], share, _accuracy(scores), is_peer=True))
    for precision in PRECISIONS:
        settings = PredictOptions(land=False, device="cpu", precision=precision)
        scores = evaluate_scenes(options.part, options.checkpoint, scratch / precision, settings).scores
        measurements.append(Measurement(f"wakebench {precision}", seconds[precision], work, _accuracy(scores)))
    return measurements


def _prepare_for_sahi(options: Namespace, card: ModelCard, scratch: Path) -> None:
    """An 8-bit picture of the small scene, stretched so that its resized tiles look as the model expects."""
    with open_scene(options.part) as scene:
        scale = card.preprocessing.scale_for(min(scene.pixel_spacing_m) if scene.pixel_spacing_m else None)
        size = scene.width, scene.height
        patch = scene.read(Window(0, 0, *size), (round(scene.height * scale), round(scene.width * scale)))
    grey = to_model_input(patch, card.preprocessing).round().astype(np.uint8)
    picture = cv2.cvtColor(cv2.resize(grey, size, interpolation=cv2.INTER_NEAREST_EXACT), cv2.COLOR_GRAY2RGB)
    np.save(scratch / "scene.npy", picture[:2000, :2000] if options.trial else picture)
    recipe = {"tile_px": TILE_PX, "overlap": 1 - STRIDE_PX / TILE_PX, "input_px": round(TILE_PX * scale)}
    write_json(scratch / "recipe.json", recipe | {"threshold": card.score_threshold})


def _accuracy(scores: SceneScores) -> str:
    return f"{scores.found} of {scores.wakes} wakes and {scores.false_alarms} false alarms in the small scene"
