"""Time wakebench beside its peers, and write a CSV file for each row. docs/speed.md gives the method."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.speed.bundled import bundled_scene, many_chips, one_image, scaling
from experiments.speed.measuring import REPOSITORY, Measurement, write_table
from experiments.speed.scene import whole_scene
from experiments.speed.tiles import gpu_tiles, paper_tiles, same_tiles
from experiments.speed.training import schedules, training_steps

ROWS: dict[str, Callable[[argparse.Namespace, Path], list[Measurement]]] = {
    "tiles": same_tiles,
    "paper-tiles": paper_tiles,
    "scene": whole_scene,
    "training": training_steps,
    "schedules": schedules,
    "gpu-tiles": gpu_tiles,
    "bundled-scene": bundled_scene,
    "image": one_image,
    "chips": many_chips,
    "scaling": scaling,
}
"""Each takes the options and an empty scratch folder."""


def main() -> None:
    parser = argparse.ArgumentParser("python -m experiments.speed", description=__doc__)
    parser.add_argument("rows", nargs="+", choices=ROWS, metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--checkpoint", type=Path, help="a trained Cascade Mask R-CNN R50")
    parser.add_argument("--scene", type=Path, help="a full-size product")
    parser.add_argument("--part", type=Path, help="a small scene with its truth, on which slow peers are timed")
    parser.add_argument("--chips", type=Path, help="a folder of small images; default simulated ones of 512 px")
    parser.add_argument("--mmdetection", default=os.environ.get("WAKEBENCH_MMCV_PYTHON"), help="that peer's Python")
    parser.add_argument("--detectron2", default=os.environ.get("WAKEBENCH_DETECTRON2_PYTHON"), help="likewise")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="for gpu-tiles, training, schedules")
    parser.add_argument("--rounds", type=int, default=3, help="how often the tools take turns")
    parser.add_argument("--trial", action="store_true", help="tiny sizes, which only show that the rows run")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "experiments" / "results")
    options = parser.parse_args()
    for row in options.rows:
        table = options.out / f"speed-{row}{'-cuda' * (options.device == 'cuda')}.csv"
        with TemporaryDirectory() as scratch:
            write_table(table, ROWS[row](options, Path(scratch)))
        print(table, table.read_text(encoding="utf-8"), sep="\n")


if __name__ == "__main__":
    main()
