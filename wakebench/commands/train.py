"""`wakebench [-m] SETTING=VALUE...`"""

from pathlib import Path

from wakebench.commands.arguments import Arguments
from wakebench.errors import SettingsError, TrainingError

PATH_KEYS = ("out", "data.root", "data.backgrounds", "weights")
HELP = """\
usage: wakebench [-m] [SETTING=VALUE...]    train and test a detector; -m sweeps over a,b,c
       wakebench COMMAND [--help]           predict, evaluate, data, report, simulate, export, doctor

  model=mask           faster, mask, cascade, retinanet, rtmdet, dino or wakeline
  backbone=r18         r18, r50 or r101; neck=fpn, or c4 or dc5 for faster and mask
  experiment=table3    with -m, the 21 rows of the paper's table; row=8,21 picks some
  data=simulated       simulated, tiny, sswd, opensarwake or folder
  data.root=PATH       your own labelled chips
  data.backgrounds=DIR wake-free images, to train on simulated wakes in them as well
  schedule=quick       quick, smoke or paper
  weights=auto         auto, coco, coco_1x, imagenet, bundled, none or a file
  seed=0               for training; data.split_seed draws the splits
  device=auto          auto, cpu or cuda; devices=2 shares each batch, parallel=2 runs two jobs at once
  hydra/launcher=NAME  submitit_slurm or submitit_local; see docs/cluster.md
  dry_run=true         only check the jobs, and estimate their hours and disk
  wandb.mode=offline   offline, online or disabled
  out=outputs/train    a folder a run, table.csv, table.md and report.html
  --config-dir DIR     your own YAML files

Any key under conf/ can be set, such as schedule.iterations=2000 or model.backbone.frozen_stages=2.
The same command with the same out skips finished runs and resumes a broken one.

example: wakebench -m model=cascade,retinanet backbone=r50,r101"""


def run(arguments: Arguments) -> int:
    if arguments.paths:
        raise SettingsError(f"'{arguments.paths[0]}' is neither a command nor a setting. See wakebench --help.")
    from wakebench.detectors.starts import NAMED_STARTS
    from wakebench.evaluation.records import PICTURE_FILE, read_records
    from wakebench.reports.table import in_table_order, print_table
    from wakebench.workflows.planning import path_override
    from wakebench.workflows.sweep import DEFAULT_OUT, sweep, train

    paths, overrides = arguments.named_paths, list(arguments.overrides)
    if "weights" in paths and set(str(paths["weights"]).split(",")) <= set(NAMED_STARTS):
        overrides.append(f"weights={paths.pop('weights')}")
    if "data.backgrounds" in paths:
        overrides.append(path_override("data.backgrounds", paths["data.backgrounds"]))
    out: Path = paths.get("out", DEFAULT_OUT)
    where: dict = {
        "data_root": paths.get("data.root"),
        "weights": paths.get("weights"),
        "config_dirs": arguments.config_dirs,
    }
    switches = [override for override in overrides if override.startswith("dry_run=")]
    overrides = [override for override in overrides if override not in switches]
    if switches and _is_true(switches[-1]):
        _print_estimate(overrides, where)
        return 0
    records = sweep(overrides, out, **where) if arguments.multirun else [train(overrides, out, **where)]

    print_table(in_table_order(read_records([out])))
    print(f"Report: {out / 'report.html'}")
    if not arguments.multirun:
        print(f"Model: {records[0].checkpoint}\nPredictions: {records[0].folder / PICTURE_FILE}")
    if failed := [record for record in records if record.status != "finished"]:
        raise TrainingError(f"{len(failed)} of {len(records)} jobs failed. The same command tries them again.")
    return 0


def _is_true(switch: str) -> bool:
    value = switch.partition("=")[2].lower()
    if value not in ("true", "false"):
        raise SettingsError(f"{switch} is neither true nor false. Write dry_run=true.")
    return value == "true"


def _print_estimate(overrides: list[str], where: dict) -> None:
    from wakebench.workflows.dry_run import dry_run

    estimate = dry_run(overrides, **where)
    width = max(len(job.name) for job in estimate.jobs)
    for job in estimate.jobs:
        print(f"{job.name:{width}}  {job.hours:8.2f} h  {job.model_bytes / 1e9:5.2f} GB  start: {job.start}")
    print(
        f"Jobs: {len(estimate.jobs)}. Time: about {estimate.hours:.2f} h on this machine, if none is finished already "
        f"or stops early.\nDisk: {estimate.kept_bytes / 1e9:.1f} GB of models, {estimate.working_bytes / 1e9:.1f} GB "
        f"more while one trains, and about {estimate.download_bytes / 1e9:.1f} GB of COCO weights to download."
    )
