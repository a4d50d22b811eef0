"""Wakeline's networks as whole ONNX files, for other runtimes."""

import json
from pathlib import Path

import onnx

from wakebench.detectors.card import ModelCard
from wakebench.detectors.wakeline.stored import Part, StoredNetworks
from wakebench.files import atomic_path


def write_onnx(networks: StoredNetworks, card: ModelCard, folder: Path) -> dict[str, Path]:
    """The file of each part."""
    metadata = card.to_metadata() | {"knows_apex": json.dumps(networks.knows_apex)}
    paths = {name: folder / f"{name}.onnx" for name in networks.parts}
    for name, part in networks.parts.items():
        model = _with_weights(part)
        onnx.helper.set_model_props(model, metadata)
        with atomic_path(paths[name]) as scratch:
            onnx.save(model, scratch)
    return paths


def _with_weights(part: Part) -> onnx.ModelProto:
    model = onnx.load_from_string(part.graph)
    for slot in [slot for slot in model.graph.input if slot.name in part.weights]:
        model.graph.initializer.append(onnx.numpy_helper.from_array(part.weights[slot.name], slot.name))
        model.graph.input.remove(slot)
    return model
