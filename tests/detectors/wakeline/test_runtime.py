"""The bundled weights, on simulated chips that they were not trained on."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from experiments.trace_wakeline import usual_designs
from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.detectors.card import read_card
from wakebench.detectors.checkpoint import load_detector
from wakebench.detectors.wakeline import strips, views
from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.detection import detect
from wakebench.detectors.wakeline.network import Networks
from wakebench.detectors.wakeline.runtime import CompiledNetworks, load_wakeline
from wakebench.detectors.wakeline.stored import GRAPHS, graph_path, read_networks
from wakebench.errors import InputError
from wakebench.evaluation.scene_scores import match_scene, score_scenes
from wakebench.scenes.radiometry import Patch, to_model_input
from wakebench.simulation.chips import simulate_chip

CARD = read_card(BUNDLED_CHECKPOINT)


@pytest.fixture(scope="module")
def chips():
    return [simulate_chip(0, index) for index in range(12)]


def as_tiles(amplitudes):
    patches = (Patch(amplitude.astype(np.float32), np.ones(amplitude.shape, bool)) for amplitude in amplitudes)
    return np.stack([to_model_input(patch, CARD.preprocessing) for patch in patches])


def as_jpeg(amplitude):
    grey = (amplitude * 90 / np.median(amplitude)).clip(0, 255).astype(np.uint8)
    return cv2.imdecode(cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, 70))[1], cv2.IMREAD_GRAYSCALE)


def listed(wakes):
    return [wake for wake in wakes if wake.score >= CARD.score_threshold]


@pytest.mark.parametrize(
    "saved",
    [np.copy, np.log, as_jpeg, lambda amplitude: cv2.blur(amplitude, (5, 5))],
    ids=["raw", "dB", "JPEG", "smoothed"],
)
def test_wakes_are_found_once_at_an_unknown_spacing_in_any_stretch(chips, saved):
    found = load_wakeline(BUNDLED_CHECKPOINT)(as_tiles(saved(chip.amplitude) for chip in chips))
    matches = [match_scene(chip.wakes, listed(wakes), None) for chip, wakes in zip(chips, found, strict=True)]
    scores = score_scenes(matches)
    assert scores.recall > 0.75 and scores.pieces_per_wake < 1.2 and scores.false_alarms <= 1
    pairs = [(label, pieces[0]) for match in matches for label, pieces in match.pieces.items() if pieces]
    assert np.median([np.linalg.norm(label.apex - wake.apex) for label, wake in pairs]) < 20
    if saved is np.copy:
        ships = [(label.ship, wake.ship) for label, wake in pairs if label.ship is not None and wake.ship is not None]
        assert np.median([np.linalg.norm(true - seen) for true, seen in ships]) < 10


@pytest.mark.parametrize(("half_precision", "tolerance_px"), [(False, 0.05), (True, 8)])
def test_the_light_runtime_agrees_with_the_mmdetection_model(chips, half_precision, tolerance_px):
    tiles = as_tiles(cv2.resize(chip.amplitude, (256, 256), interpolation=cv2.INTER_AREA) for chip in chips[:4])
    plain = [
        wake for wakes in load_detector(BUNDLED_CHECKPOINT).detect(torch.from_numpy(tiles)) for wake in listed(wakes)
    ]
    light = [wake for wakes in load_wakeline(BUNDLED_CHECKPOINT, half_precision)(tiles) for wake in listed(wakes)]
    assert len(plain) >= 2
    for one, other in zip(plain, light, strict=True):
        assert one.shape.hausdorff_distance(other.shape) < tolerance_px
        assert one.score == pytest.approx(other.score, abs=0.01)


def test_a_caller_with_no_referee_gets_the_judges_scores(chips):
    stored, tiles = read_networks(BUNDLED_CHECKPOINT), as_tiles(chip.amplitude for chip in chips[:3])
    networks = CompiledNetworks(stored, "32")
    unasked, absent, refereed = (
        [wake.score for wakes in detect(networks, tiles, *rest) for wake in listed(wakes)]
        for rest in ([stored.design], [replace(stored.design, referee=False)], [stored.design, networks.rulings])
    )
    assert unasked and unasked == absent != refereed


@pytest.mark.parametrize("shape", [(1, 1), (8, 300), (33, 47), (200, 200)])
@pytest.mark.parametrize("grey", [0, 127.5, 255])
def test_a_blank_tile_of_any_size_has_no_wake(shape, grey):
    assert load_wakeline(BUNDLED_CHECKPOINT)(np.full((2, *shape), grey, np.float32)) == [[], []]


def test_threads_that_share_the_runtime_get_their_own_answers(chips):
    tiles = as_tiles(chip.amplitude[:200, :300] for chip in chips)[:, None]
    shared = load_wakeline(BUNDLED_CHECKPOINT, callers=2)
    with ThreadPoolExecutor(3) as pool:
        alone, together = (
            [[wake.score for wake in wakes] for [wakes] in run(shared, tiles)] for run in (map, pool.map)
        )
    assert any(alone) and alone == together


def test_predict_needs_no_torch_and_sends_no_usage_report(tmp_path, chips):
    cv2.imwrite(tmp_path / "chip.png", as_jpeg(chips[0].amplitude))
    script = (
        "import sys, wakebench; wakebench.predict('chip.png', 'out', options=wakebench.PredictOptions(device='cpu'));"
        "print([name for name in ('torch', 'lightning', 'mmengine', 'openvino_telemetry') if sys.modules.get(name)])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def test_the_shipped_graphs_are_those_of_the_usual_designs():
    wanted = {graph_path(design, part) for design in usual_designs() for part in design.parts}
    assert set(GRAPHS.iterdir()) == wanted, "run: python experiments/trace_wakeline.py"


@pytest.mark.parametrize("settings", [*map(asdict, usual_designs()), {"judge": {"channels": [8, 8, 16]}}])
def test_shipped_and_freshly_traced_graphs_compute_what_torch_does(tmp_path, settings):
    torch.manual_seed(0)
    networks = Networks(Design.of(settings))
    levels, pictures = torch.randn(3, 56, 136), torch.randn(70, strips.ROWS, strips.COLUMNS, strips.LAYERS)
    traits = torch.randn(70, strips.TRAITS)
    with torch.no_grad():
        networks.finder(2 * levels + 1), networks.judge(2 * pictures[:8] + 1, traits[:8])  # Moves the running means.
        inputs = {"line_chances": [levels.numpy()], "verdicts": [pictures.numpy(), traits.numpy()]}
        if settings.get("referee"):
            sights = torch.randn(70, strips.ROWS, strips.COLUMNS, views.LAYERS), torch.randn(70, views.TRAITS)
            networks.referee(2 * sights[0][:8] + 1, sights[1][:8])
            inputs["rulings"] = [sight.numpy() for sight in sights]
        wanted = {call: getattr(networks.eval(), call)(*given) for call, given in inputs.items()}
    card = replace(CARD, detector={"type": "Wakeline", **settings})
    save_file(networks.state_dict(prefix="networks."), tmp_path / "a.safetensors", card.to_metadata())
    compiled = CompiledNetworks(read_networks(tmp_path / "a.safetensors"), "32")
    assert not compiled.knows_apex
    for call, given in inputs.items():
        np.testing.assert_allclose(getattr(compiled, call)(*given), wanted[call], rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        lambda _: {"backbone.weight": torch.zeros(1)},
        lambda tensors: tensors | {"networks.finder.head.bias": torch.zeros(1)},
        lambda tensors: tensors | {"networks.judge.spare": torch.zeros(1)},
        lambda tensors: {name: tensor for name, tensor in tensors.items() if "outline" not in name},
    ],
)
def test_other_weights_are_refused_by_name(tmp_path, change):
    save_file(change(load_file(BUNDLED_CHECKPOINT)), tmp_path / "other.safetensors", CARD.to_metadata())
    with pytest.raises(InputError, match=r"other\.safetensors: these are not the weights of a wakeline model"):
        load_wakeline(tmp_path / "other.safetensors")


def test_the_bundled_weights_are_small_and_say_where_they_came_from():
    assert BUNDLED_CHECKPOINT.stat().st_size < 10_000_000
    assert CARD.training["simulated"] and CARD.training["backgrounds"]
    held_out = CARD.training["held_out_backgrounds"]
    assert held_out["alarms"] <= 0.0075 * held_out["images"]
