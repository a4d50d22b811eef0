"""A wakeline checkpoint without torch: its tensors, and ONNX graphs that were traced from `network` to take them.

The graphs of the usual designs ship in `graphs/`. Any other is traced when it is loaded.
"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from wakebench.detectors.card import read_card
from wakebench.detectors.openvino_cpu import core, openvino
from wakebench.detectors.wakeline import strips, tracks, views
from wakebench.detectors.wakeline.design import Design
from wakebench.errors import InputError, SettingsError
from wakebench.files import value_digest
from wakebench.scenes.radiometry import Image

GRAPHS = Path(__file__).with_name("graphs")


@dataclass(frozen=True)
class Part:
    graph: bytes
    parsed: openvino.Model
    weights: dict[str, Image]
    """By the names of the graph's inputs."""

    def to_openvino(self) -> openvino.Model:
        model = self.parsed.clone()
        for name, weight in self.weights.items():
            slot = model.input(name)
            slot.replace(openvino.op.Constant(weight).output(0))
            model.remove_parameter(slot.get_node())
        return model


@dataclass(frozen=True)
class StoredNetworks:
    parts: dict[str, Part]
    design: Design
    knows_apex: bool


def read_networks(checkpoint: Path) -> StoredNetworks:
    card = read_card(checkpoint)
    try:
        design, tensors = Design.of(card.detector), load_file(checkpoint)
        knows_apex = bool(tensors["networks.has_seen_an_apex"])
        parts = {name: _part(design, name, tensors) for name in design.parts}
    except (SettingsError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{checkpoint}: these are not the weights of a wakeline model ({error}). Give another checkpoint."
        ) from error
    return StoredNetworks(parts, design, knows_apex)


def graph_path(design: Design, part: str) -> Path:
    """Named after all that shapes the graph, so that a stale one is never used."""
    source = Path(__file__).with_name("network.py").read_text(encoding="utf-8")
    sizes = strips.ROWS, strips.COLUMNS, strips.LAYERS, strips.TRAITS, tracks.STRIDE, tracks.ORIENTATIONS
    settings = asdict(replace(design.judge, ship_odds=0)) if part == "judge" else [views.GROUPS, views.TRAITS]
    return GRAPHS / f"{part}-{value_digest([settings, source, sizes])}.onnx"


def _part(design: Design, name: str, tensors: dict[str, np.ndarray]) -> Part:
    graph, prefix = _graph(design, name), f"networks.{name}."
    # Normalisation layers also store a count of batches, which has no dimension.
    weights = {key: value.astype(np.float32) for key, value in tensors.items() if key.startswith(prefix) and value.ndim}
    parsed = core().read_model(graph)
    slots = (slot for slot in parsed.inputs if slot.any_name.startswith(prefix))
    wanted = {(slot.any_name, tuple(slot.shape)) for slot in slots}
    if misfits := wanted ^ {(key, weight.shape) for key, weight in weights.items()}:
        raise ValueError(f"{min(misfits)[0]} does not fit its settings")
    return Part(graph, parsed, weights)


def _graph(design: Design, part: str) -> bytes:
    if (path := graph_path(design, part)).is_file():
        return path.read_bytes()
    from wakebench.detectors.wakeline.tracing import trace

    return trace(design, part)
