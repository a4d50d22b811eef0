"""Tracing the networks into ONNX graphs that take their weights as inputs."""

import io
import warnings

import torch
from torch import Tensor, nn

from wakebench.detectors.wakeline import strips, views
from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.network import Networks

OPSET = 17


class _Part(nn.Module):
    """Its weights have the names that they have in a checkpoint."""

    def __init__(self, design: Design, part: str) -> None:
        super().__init__()
        self.part, self.networks = part, Networks(design)

    def forward(self, *inputs: Tensor) -> Tensor:
        output = getattr(self.networks, self.part)(*inputs)
        return output.sigmoid() if self.part == "finder" else output


def trace(design: Design, part: str) -> bytes:
    """The graph of one of `design.parts`."""
    shapes: dict[str, tuple[int, ...]]
    if part == "finder":
        output, shapes = "chances", {"levels": (2, 88, 104)}
        axes = {"levels": ["images", "rows", "columns"], output: ["images", "cell_rows", "cell_columns"]}
    else:
        output, count, layout = ("verdicts", "tracks", strips) if part == "judge" else ("rulings", "wakes", views)
        shapes = {"pictures": (2, strips.ROWS, strips.COLUMNS, layout.LAYERS), "traits": (2, layout.TRAITS)}
        axes = {name: [count] for name in (*shapes, output)}
    graph = io.BytesIO()
    # The newer exporter needs a further library, takes several times as long, and writes source paths into the graph.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning), torch.random.fork_rng([]):
        torch.onnx.export(
            _Part(design, part).eval(),
            tuple(map(torch.zeros, shapes.values())),
            graph,
            input_names=list(shapes),
            output_names=[output],
            dynamic_axes={name: dict(enumerate(sides)) for name, sides in axes.items()},
            opset_version=OPSET,
            export_params=False,
            keep_initializers_as_inputs=True,  # Otherwise tensors that start out equal become one.
            do_constant_folding=False,
            dynamo=False,
        )
    return graph.getvalue()
