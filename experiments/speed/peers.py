"""Starting the peers, each in its own Python, and asking them to work."""

import json
import os
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from experiments.speed.measuring import REPOSITORY
from wakebench.detectors.card import read_card
from wakebench.files import write_json

NAMES = {"mmdetection": "MMDetection", "detectron2": "Detectron2"}


class Peer:
    def __init__(self, process: subprocess.Popen, log: Path) -> None:
        self._process, self._log = process, log
        started = time.perf_counter()
        self._reply()
        self.start_seconds = time.perf_counter() - started
        self.result: Any = None
        """Of the latest run."""

    def run(self, **request: object) -> float:
        """The seconds that the peer took, by its own clock."""
        print(json.dumps(request), file=self._process.stdin, flush=True)
        seconds, self.result = json.loads(self._reply())
        return seconds

    def _reply(self) -> str:
        assert self._process.stdout is not None
        if not (line := self._process.stdout.readline()):
            raise SystemExit(f"A peer failed. Its output ends:\n{self._log.read_text()[-3000:]}")
        return line


@contextmanager
def started_peers(
    options: Namespace, job: str, checkpoint: Path, folder: Path, sides: tuple[str, ...] = tuple(NAMES)
) -> Iterator[dict[str, Peer]]:
    """Those whose Python is given, by name. `folder` holds whatever else the job reads."""
    write_json(folder / "model.json", read_card(checkpoint).detector)
    np.savez(folder / "weights.npz", **load_file(checkpoint))
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY)}
    with ExitStack() as stack:
        peers = {}
        for side in filter(vars(options).get, sides):
            command = [vars(options)[side], "-m", f"experiments.speed.sides.{side}_side", job, folder]
            log = folder / f"{side}.log"
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stack.enter_context(log.open("w"))}
            peers[NAMES[side]] = Peer(
                stack.enter_context(subprocess.Popen(command, env=environment, text=True, **pipes)), log
            )
        yield peers
