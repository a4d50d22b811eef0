"""Score headings, speeds and AIS statuses on simulated scenes in real Sentinel-1 geometry, through the command line.

python experiments/score_vessels.py --template ASCENDING.zip --template DESCENDING.SAFE [--wakes 500] [--out DIR]

Each template is moved out over the Atlantic. Scenes that are already in `out` are used again.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.evaluation.scene_scores import match_scene
from wakebench.geometry.wake import Wake
from wakebench.scenes.products import product_stem
from wakebench.scenes.wake_file import read_wake_file

OPEN_SEA_LONGITUDE = -20
OFF_AZIMUTH_DEG = 30


class Outcome(NamedTuple):
    """A true vessel with the rows of its detections, the best first; or a false alarm, which has no truth."""

    truth: Wake | None
    vessel: dict
    rows: list[dict]

    @property
    def is_off_azimuth(self) -> bool:
        across, down = np.abs(self.truth.axis[0] - self.truth.axis[1])
        return np.degrees(np.arctan2(across, down)) > OFF_AZIMUTH_DEG


def wakebench(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "wakebench", *map(str, words)], check=True)


def outcomes_of(truth_file: Path, predictions: Path) -> list[Outcome]:
    stem = truth_file.name.removesuffix(".truth.json")
    truth, found = (read_wake_file(path).wakes for path in (truth_file, predictions / stem / "wakes.json"))
    vessels = json.loads(truth_file.with_name(f"{stem}.vessels.json").read_text())["vessels"]
    features = json.loads((predictions / stem / "wakes.geojson").read_text())["features"]
    rows = {wake: feature["properties"] for wake, feature in zip(found, features, strict=True)}
    match = match_scene(truth, found, None)
    hits = [
        Outcome(wake, vessel, [rows[piece] for piece in match.pieces[wake]])
        for wake, vessel in zip(truth, vessels, strict=True)
    ]
    return hits + [Outcome(None, {}, [rows[wake]]) for wake in match.false_alarms]


def share(name: str, flags: list[bool], target: str = "") -> None:
    print(f"{name}: {sum(flags)}/{len(flags)} = {np.mean(flags):.1%} {target}" if flags else f"{name}: none")


def print_scores(outcomes: list[Outcome]) -> None:
    """Errors and coverage count every detection of a true wake that states a value, wrong ends and pieces too."""
    found = [one for one in outcomes if one.truth and one.rows]
    pairs = [(one, row) for one in found for row in one.rows]
    share("Wakes detected", [bool(one.rows) for one in outcomes if one.truth])
    print(f"Detections of them: {len(pairs)}; false alarms: {sum(one.truth is None for one in outcomes)}")
    allowing = [one for one in found if one.truth.ship is not None and one.is_off_azimuth]
    measured = [any(None not in (row["heading_deg"], row["speed_kn"]) for row in one.rows) for one in allowing]
    share("Heading and speed, of detected wakes off azimuth with a ship", measured, "(target 90%)")

    headed = [(one, row) for one, row in pairs if row["heading_deg"] is not None]
    errors = np.array([abs((row["heading_deg"] - one.vessel["heading_deg"] + 180) % 360 - 180) for one, row in headed])
    stated = np.array([row["heading_uncertainty_deg"] for _, row in headed])
    print(f"Median heading error: {np.median(errors):.2f} degrees (target 2)")
    share("Headings within their uncertainty", list(errors <= stated), "(target 95%)")
    share("  of those with a sure apex", list((errors <= stated)[stated < 180]))

    timed = [(one, row, abs(row["speed_kn"] - one.truth.speed_kn)) for one, row in pairs if row["speed_kn"] is not None]
    relative = [error / one.truth.speed_kn for one, _, error in timed if one.is_off_azimuth]
    print(f"Median speed error off azimuth: {np.median(relative):.1%} of {len(relative)} (target 10%)")
    share("Speeds within their uncertainty", [e <= row["speed_uncertainty_kn"] for _, row, e in timed], "(target 95%)")
    kelvin = [row["kelvin_speed_kn"] / one.truth.speed_kn for one, row in pairs if row["kelvin_speed_kn"]]
    share("Kelvin speeds within 5%", [abs(ratio - 1) <= 0.05 for ratio in kelvin])

    every = [(one, row) for one in outcomes for row in one.rows]
    right = [row["mmsi"] == one.vessel.get("mmsi") for one, row in every if row["ais_status"] == "matched"]
    share("Matches that are right", right, "(target 98%)")
    sending = [one for one in found if one.vessel["mmsi"]]
    share("Detected AIS vessels matched", [one.vessel["mmsi"] in (row["mmsi"] for row in one.rows) for one in sending])
    truly = [one.truth is not None and not one.vessel["mmsi"] for one, row in every if row["ais_status"] == "dark"]
    share("Dark precision, false alarms counted", truly, "(target 95%)")
    flagged = ["dark" in (row["ais_status"] for row in one.rows) for one in found if not one.vessel["mmsi"]]
    share("Dark recall among detected wakes", flagged, "(target 90%)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--template", type=Path, action="append", required=True)
    parser.add_argument("--wakes", type=int, default=500, help="in each scene")
    parser.add_argument("--seed", type=int, default=2000, help="of the first scene; the rules were set on 1000")
    parser.add_argument("--checkpoint", type=Path, default=BUNDLED_CHECKPOINT)
    parser.add_argument("--out", type=Path, default=Path("outputs/score_vessels"))
    arguments = parser.parse_args()
    predictions, outcomes = arguments.out / "predictions", []
    for seed, template in enumerate(arguments.template, arguments.seed):
        folder, stem = arguments.out / f"seed{seed}-wakes{arguments.wakes}", product_stem(template)
        if not (folder / f"{stem}.ais.csv").exists():
            settings = f"wakes={arguments.wakes}", f"seed={seed}", f"longitude={OPEN_SEA_LONGITUDE}"
            wakebench("simulate", f"template={template}", f"out={folder}", *settings)
        settings = f"ais={folder / stem}.ais.csv", f"checkpoint={arguments.checkpoint}", f"out={predictions}"
        wakebench("predict", folder / f"{stem}.zip", *settings)
        print(f"\nSimulated in {stem}")
        print_scores(scene := outcomes_of(folder / f"{stem}.truth.json", predictions))
        outcomes += scene
    print("\nAll simulated scenes")
    print_scores(outcomes)
