"""Checking every job of a sweep, with its data and starting weights, before any of them trains."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString

from wakebench.detectors.initialisation import adapt_to_start
from wakebench.detectors.starts import Start, choose_starts, expect_starts
from wakebench.detectors.trial import try_detector
from wakebench.errors import SettingsError
from wakebench.files import value_digest
from wakebench.labels.checks import require_readable
from wakebench.scenes.checks import naming_bad_settings
from wakebench.training.job import Job, Schedule
from wakebench.workflows.datasets import SplitSet, choose_preprocessing, load_splits, mention_problems
from wakebench.workflows.drafts import Draft, draft_job
from wakebench.workflows.launcher import Launcher
from wakebench.workflows.placement import Slot, choose_slots, resolve_hardware

MAX_JOBS = 10_000


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    launcher: Launcher | None
    slots: list[Slot]
    """This machine's, where there is no launcher."""

    def __iter__(self) -> Iterator[Job]:
        return iter(self.jobs)


def plan_jobs(
    override_sets: Sequence[Sequence[str]],
    out: Path,
    config_dirs: Sequence[Path] = (),
    *,
    only_estimate: bool = False,
) -> Plan:
    """One checked job for each distinct set of settings. Data and weights are in the cache afterwards.

    With `only_estimate` no host is asked, and the jobs are planned for this machine whatever their launcher.
    """
    if len(override_sets) > MAX_JOBS:
        raise SettingsError(f"This sweep has {len(override_sets):,} jobs, and the limit is {MAX_JOBS:,}. Split it.")
    drafts = [draft_job(overrides, config_dirs) for overrides in override_sets]
    launcher, parallel = (None, 1) if only_estimate else _placement(drafts)
    data_sets: dict[str, SplitSet] = {}
    for draft in drafts:
        if (key := value_digest(draft.settings["data"])) not in data_sets:
            data_sets[key] = load_splits(draft.settings["data"])
            mention_problems(data_sets[key].labelled)
            if "simulate" not in draft.settings["data"]:
                # A job meets a bad training chip in its first pass, but these only after training.
                require_readable([*data_sets[key].splits["val"], *data_sets[key].splits["test"]])
    find_starts = expect_starts if only_estimate else choose_starts
    starts = {
        kind: find_starts(kind, [draft.sources for draft in drafts if draft.settings["weights"] == kind])
        for kind in {draft.settings["weights"] for draft in drafts}
    }
    jobs: dict[tuple[str, str | None], Job] = {}
    has_masks: dict[str, bool] = {}
    for draft in drafts:
        data = data_sets[value_digest(draft.settings["data"])]
        job = _job(draft, data, starts[draft.settings["weights"]][draft.sources], out, launcher)
        if (key := value_digest([job.model, job.start.sha256])) not in has_masks:
            has_masks[key] = try_detector(job.row.name, job.model, job.start).has_masks
        if has_masks[key] and not draft.traits.learns_from_boxes:
            _require_outlines(job, data)
        jobs.setdefault((job.folder_name, job.start.sha256 or job.start.source), job)
    planned = list(jobs.values())
    return Plan(planned, launcher, [] if launcher or only_estimate else choose_slots(planned, parallel))


def with_paths(overrides: Sequence[str], data_root: str | Path | None, weights: str | Path | None) -> list[str]:
    # With ++, a root beside simulated data gets a plainer refusal than Hydra's.
    paths = {"++data.root": data_root, "weights": weights}
    return [*overrides, *(path_override(key, Path(path).absolute()) for key, path in paths.items() if path is not None)]


def path_override(key: str, path: Path) -> str:
    """An override that Hydra reads back as this very path."""
    literal = re.sub(r"(\\*)\$\{", r"\1\1\\${", str(path))
    return f"{key}={QuotedString(literal, Quote.single).with_quotes()}"


def _placement(drafts: Sequence[Draft]) -> tuple[Launcher | None, object]:
    launcher, parallel = drafts[0].launcher, drafts[0].parallel
    if any((draft.launcher, draft.parallel) != (launcher, parallel) for draft in drafts):
        raise SettingsError("The jobs differ in their launcher or in parallel, which hold for a whole sweep. Split it.")
    if launcher is not None and parallel != "auto":
        raise SettingsError("parallel is for a sweep with no launcher. On Slurm, set hydra.launcher.array_parallelism.")
    return launcher, parallel


def _require_outlines(job: Job, data: SplitSet) -> None:
    if all(wake.is_box or wake.ignore for chip in data.splits["train"] for wake in chip.wakes):
        without_masks = ", or add model.roi_head.mask_head=null" * ("roi_head" in job.model)
        raise SettingsError(
            f"model={job.row.model} learns outlines, but the labels in {data.labelled.root} are only boxes. "
            f"Choose model=faster or model=retinanet{without_masks}."
        )


def _job(draft: Draft, data: SplitSet, start: Start, out: Path, launcher: Launcher | None) -> Job:
    settings = {key: value for key, value in draft.settings.items() if key != "weights"}
    sweep_name = f"{out.resolve().name}-{value_digest(str(out.resolve()))[:6]}"
    resolved = {
        "row": draft.row,
        "start": start,
        "model": adapt_to_start(settings["model"], start, draft.model_keys),
        "preprocessing": choose_preprocessing(Schedule.model_validate(settings["schedule"]), data),
        "data_summary": data.summary,
        **resolve_hardware(settings, launcher),
        "wandb": settings["wandb"] | {"group": str(settings["wandb"]["group"] or sweep_name)},
    }
    with naming_bad_settings():
        return Job.model_validate(settings | resolved)
