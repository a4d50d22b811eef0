"""Scoring a saved model on labelled chips."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from wakebench.detectors.baseline import resolve_checkpoint
from wakebench.detectors.card import read_card
from wakebench.detectors.checkpoint import load_detector
from wakebench.detectors.mmdetection.runtime import load_accelerated
from wakebench.detectors.onednn.support import can_accelerate
from wakebench.errors import InputError, SettingsError
from wakebench.evaluation.assessment import assess
from wakebench.evaluation.bootstrap import Interval, interval
from wakebench.evaluation.records import FORMAT, RESULT_FILE, installed_versions, refuse_run_folder
from wakebench.files import file_digest, write_json
from wakebench.labels.chips import SPLITS, count_wakes
from wakebench.reports.predictions import write_evaluation_page, write_predictions
from wakebench.training.module import detect_in_chips
from wakebench.training.samples import WholeChips
from wakebench.workflows.datasets import choose_splits, load_labelled_set, mention_problems
from wakebench.workflows.settings import compose_settings


@dataclass(frozen=True)
class Evaluation:
    source: str
    simulated: bool
    split: str
    chips: int
    wakes: int
    model: str
    checkpoint_sha256: str
    scores: dict[str, float | None]
    box_ap_interval: Interval | None
    """At 95%, by bootstrap. None if too few unrelated chips have a wake."""


def evaluate(
    path: str | Path,
    checkpoint: str | Path,
    out: str | Path,
    overrides: Sequence[str] = (),
    config_dirs: Sequence[str | Path] = (),
) -> Evaluation:
    """Score the model on a labelled set, or on the part that the `split` override names."""
    out, checkpoint = Path(out), resolve_checkpoint(checkpoint)
    settings = compose_settings("evaluate", overrides, [Path(folder) for folder in config_dirs])
    if (split := settings["split"]) not in ("all", *SPLITS):
        raise SettingsError(f"split={split} is unknown. Choose all, train, val or test.")
    refuse_run_folder(out)
    card = read_card(checkpoint)
    labelled = load_labelled_set(settings["data"] | {"root": path})
    mention_problems(labelled)
    chips = labelled.chips if split == "all" else choose_splits(labelled, settings["data"])[0][split]
    wake_count = count_wakes(chips)
    if not wake_count:
        raise InputError(f"{path} has no labelled wake, so AP has no meaning. Check it with `wakebench data`.")

    device, precision = settings["device"], str(settings["precision"])
    # With `auto`, scores repeat the run's own test to the last digit. A named precision scores what predict computes.
    if precision != "auto" and can_accelerate(card.detector.get("type"), device, precision):
        detector, precision = load_accelerated(checkpoint, precision), "32"
    else:
        detector = load_detector(checkpoint)
    whole_chips = WholeChips(chips, card.preprocessing, labelled.pixel_spacing_m)
    detections = detect_in_chips(detector, whole_chips, device, precision)
    tested = assess(labelled, chips, detections, detector.has_masks, card.score_threshold)
    about = (str(path), labelled.simulated, split, len(chips), wake_count, card.name, file_digest(checkpoint))
    result = Evaluation(*about, tested.scores, interval(tested.statistics.box_ap))
    write_predictions(out, tested, card.name)
    write_evaluation_page(out, asdict(result))
    content = {"format": FORMAT, "kind": "evaluation", **asdict(result), "versions": installed_versions()}
    write_json(out / RESULT_FILE, content, indent=1)
    return result
