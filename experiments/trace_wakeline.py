"""Trace the graphs that wakeline ships. Run it after a change to its networks, its YAML or the bundled design."""

import shutil

import yaml

from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.detectors.card import read_card
from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.stored import GRAPHS, graph_path
from wakebench.detectors.wakeline.tracing import trace
from wakebench.workflows.settings import CONF


def usual_designs() -> list[Design]:
    """That of checkpoints which state none, of the bundled weights, and of a new training run."""
    untrained = yaml.safe_load((CONF / "model" / "wakeline.yaml").read_text(encoding="utf-8"))
    return [Design(), Design.of(read_card(BUNDLED_CHECKPOINT).detector), Design.of(untrained)]


if __name__ == "__main__":
    graphs = {graph_path(design, part): trace(design, part) for design in usual_designs() for part in design.parts}
    shutil.rmtree(GRAPHS, ignore_errors=True)
    GRAPHS.mkdir()
    for path, graph in graphs.items():
        path.write_bytes(graph)
        print(path)
