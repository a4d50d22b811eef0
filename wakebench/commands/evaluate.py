"""`wakebench evaluate PATH checkpoint=FILE`"""

from pathlib import Path

from wakebench.commands.arguments import Arguments
from wakebench.errors import SettingsError

PATH_KEYS = ("out", "checkpoint", "aoi", "land")
HELP = """\
usage: wakebench evaluate PATH [checkpoint=FILE] [SETTING=VALUE...]

Score a model, by default the bundled one. Writes result.json and report.html under out=outputs/evaluate.

On labelled chips: COCO box and mask AP.
  split=all                   all, train, val or test, drawn by data.split_seed as in training
  data.pixel_spacing_m=null   what a PNG cannot say; the other settings of `wakebench data` apply too
  device=auto                 auto, cpu or cuda
  precision=auto              as a training run tests; 32, bf16, 16 or int8 as predict computes

On scenes with NAME.truth.json or NAME.geojson beside them: recall, pieces per wake and false alarms
per 1,000 km² of sea. The settings of `wakebench predict` apply."""


def run(arguments: Arguments) -> int:
    if len(arguments.paths) != 1:
        raise SettingsError("evaluate takes one PATH. See wakebench evaluate --help.")
    from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
    from wakebench.workflows.evaluate_scenes import has_scene_truth

    [path] = arguments.paths
    arguments.named_paths.setdefault("checkpoint", BUNDLED_CHECKPOINT)
    out = arguments.named_paths.setdefault("out", Path("outputs/evaluate"))
    print(_on_scenes(path, arguments) if has_scene_truth(path) else _on_chips(path, arguments))
    print(f"Report: {out / 'report.html'}")
    return 0


def _on_chips(path: Path, arguments: Arguments) -> str:
    from wakebench.workflows.evaluate import evaluate

    paths = arguments.named_paths
    if paths.keys() & {"aoi", "land"}:
        raise SettingsError(f"aoi and land apply to scenes, and {path} has no scene with its truth beside it.")
    result = evaluate(path, paths["checkpoint"], paths["out"], arguments.overrides, arguments.config_dirs)
    scores = "  ".join(f"{name} {score:.1f}" for name, score in result.scores.items() if score is not None)
    return f"{result.model} on {result.wakes} wakes in {result.chips} {'simulated ' * result.simulated}chips\n{scores}"


def _on_scenes(path: Path, arguments: Arguments) -> str:
    from wakebench.workflows.evaluate_scenes import evaluate_scenes
    from wakebench.workflows.predict_options import compose_prediction

    out, checkpoint, options = compose_prediction(arguments.overrides, arguments.named_paths, arguments.config_dirs)
    result = evaluate_scenes(path, checkpoint, out, options)
    scores = "  ".join(
        f"{name} {round(score, 3):g}" for name, score in vars(result.scores).items() if score is not None
    )
    return f"{result.model} on {len(result.scenes)} {'simulated ' * result.simulated}scene(s)\n{scores}"
