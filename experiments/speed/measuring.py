"""What every row of the benchmark shares: taking turns, and the table."""

import csv
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

REPOSITORY = Path(__file__).parents[2]


@dataclass(frozen=True)
class Measurement:
    tool: str
    seconds: Sequence[float]
    """One for each round."""
    work: str
    """What was done in that time."""
    accuracy: str = ""
    is_peer: bool = False
    """The ratios of a row are to its fastest peer."""


def alternate(runs: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    """The seconds that each run reports. They take turns, so that a busy moment hurts all alike."""
    seconds: dict[str, list[float]] = {tool: [] for tool in runs}
    for _ in range(rounds):
        for tool, run in runs.items():
            seconds[tool].append(run())
    return seconds


def time_wakebench(*words: object) -> float:
    """The seconds of a command, from process start to exit."""
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "wakebench", *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def write_table(path: Path, measurements: Sequence[Measurement]) -> None:
    peers = [median(measured.seconds) for measured in measurements if measured.is_peer]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["tool", "work", "median_s", "least_s", "most_s", "rounds", "times_faster", "accuracy"])
        for measured in measurements:
            middle = median(measured.seconds)
            times = [f"{seconds:.4g}" for seconds in (middle, min(measured.seconds), max(measured.seconds))]
            ratio = f"{min(peers) / middle:.2f}" if peers else ""
            table.writerow([measured.tool, measured.work, *times, len(measured.seconds), ratio, measured.accuracy])
