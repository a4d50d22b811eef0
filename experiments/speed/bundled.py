"""The rows of the bundled detector: a whole product, small images, and how time grows with the job."""

import subprocess
import sys
import time
from argparse import Namespace
from itertools import cycle, islice
from pathlib import Path
from shutil import copyfile
from tempfile import mkdtemp

from experiments.speed.measuring import Measurement, alternate
from wakebench.evaluation.scene_scores import match_scene, score_scenes
from wakebench.scenes.products import find_products, open_scene, product_stem
from wakebench.scenes.wake_file import read_wake_file
from wakebench.workflows.simulate import simulate_chips, simulate_scene

OPEN_SEA = (-40, 40)
CALLS = {
    "wakebench predict": "import sys; from wakebench.commands.main import main;"
    "sys.exit(main(['predict', sys.argv[1], 'device=cpu', f'out={sys.argv[2]}']))",
    "wakebench.predict()": "import sys, wakebench;"
    "wakebench.predict(*sys.argv[1:], options=wakebench.PredictOptions(device='cpu'))",
}


class _Run:
    """Each call searches afresh, in a process of its own, and gives the seconds from its start to its exit."""

    def __init__(self, script: str, path: Path, scratch: Path) -> None:
        self.script, self.path, self.scratch, self.peak_mb = script, path, scratch, 0

    def __call__(self) -> float:
        self.out = Path(mkdtemp(dir=self.scratch))
        # A child's own count of its peak would start from this process's size.
        script = f"import atexit; atexit.register(lambda: print(open('/proc/self/status').read())); {self.script}"
        started = time.perf_counter()
        printed = subprocess.check_output([sys.executable, "-c", script, self.path, self.out], text=True)
        seconds = time.perf_counter() - started
        self.peak_mb = max(self.peak_mb, int(printed.split("VmHWM:")[1].split()[0]) * 1024 // 10**6)
        return seconds


def bundled_scene(options: Namespace, scratch: Path) -> list[Measurement]:
    product = options.part if options.trial else options.scene
    with open_scene(product) as scene:
        work = f"{scene.width} x {scene.height} px, {product.suffix[1:]}"
    return _both_ways(product, work, options.rounds, scratch)


def one_image(options: Namespace, scratch: Path) -> list[Measurement]:
    [image] = _chips(options, 1, scratch).iterdir()
    return _both_ways(image, "1 chip", options.rounds, scratch)


def many_chips(options: Namespace, scratch: Path) -> list[Measurement]:
    count = 10 if options.trial else 1000
    return _both_ways(_chips(options, count, scratch), f"{count} chips", options.rounds, scratch)


def scaling(options: Namespace, scratch: Path) -> list[Measurement]:
    """Each job at one size and at ten times that, less a job of the same kind that is all start-up."""
    side, chips = (1000, 2) if options.trial else (4000, 40)

    def sea(width: int, height: int, wakes: int) -> Path:
        return simulate_scene(
            Path(mkdtemp(dir=scratch)), width=width, height=height, centre=OPEN_SEA, wakes=wakes
        ).image

    wakes = side**2 // 1_200_000 + 1
    idle, small = sea(512, 512, 1), sea(side, side, wakes)
    jobs = {
        "area": (idle, small, sea(side * 5 // 2, side * 4, 10 * wakes)),
        "wakes": (idle, small, sea(side, side, 10 * wakes)),
        "chips": tuple(_chips(options, count, scratch) for count in (1, chips, 10 * chips)),
    }
    runs = {str(path): _Run(CALLS["wakebench predict"], path, scratch) for paths in jobs.values() for path in paths}
    seconds = alternate(runs, options.rounds)
    measurements = []
    for name, (least, *sizes) in jobs.items():
        for factor, path in zip((1, 10), map(str, sizes), strict=True):
            net = [whole - min(seconds[str(least)]) for whole in seconds[path]]
            work = f"{name} x {factor}, less start-up; peak {runs[path].peak_mb} MB"
            measurements.append(Measurement("wakebench predict", net, work, _accuracy(runs[path])))
    return measurements


def _both_ways(path: Path, work: str, rounds: int, scratch: Path) -> list[Measurement]:
    runs = {tool: _Run(script, path, scratch) for tool, script in CALLS.items()}
    seconds = alternate(runs, rounds)
    return [
        Measurement(tool, seconds[tool], f"{work}; peak {run.peak_mb} MB", _accuracy(run)) for tool, run in runs.items()
    ]


def _chips(options: Namespace, count: int, scratch: Path) -> Path:
    """A folder of so many of `--chips`, or of simulated ones. They repeat where there are too few."""
    source = options.chips or scratch / "simulated"
    if not source.exists():
        simulate_chips(source, 10 if options.trial else 100, seed=0)
    images, folder = find_products([source]), Path(mkdtemp(dir=scratch))
    for number, image in enumerate(islice(cycle(images[:: max(len(images) // count, 1)]), count)):
        copyfile(image, folder / f"{number}{image.suffix}")
    return folder


def _accuracy(run: _Run) -> str:
    found = [wake for file in run.out.glob("*/wakes.json") for wake in read_wake_file(file).wakes]
    if not (truth := run.path.with_name(f"{product_stem(run.path)}.truth.json")).is_file():
        return f"{len(found)} detections"
    scores = score_scenes([match_scene(read_wake_file(truth).wakes, found, None)])
    return f"{scores.found} of {scores.wakes} simulated wakes and {scores.false_alarms} false alarms"
