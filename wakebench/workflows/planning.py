"""Checking every job of a sweep, with its data and starting weights, before any of them trains."""

import os
from collections.abc import Sequence
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString

from wakebench.detectors.devices import choose_device, choose_precision
from wakebench.detectors.initialisation import adapt_to_start
from wakebench.detectors.starts import Start, choose_starts, expect_starts
from wakebench.detectors.trial import try_detector
from wakebench.errors import SettingsError
from wakebench.files import value_digest
from wakebench.training.job import Job, Schedule
from wakebench.workflows.datasets import SplitSet, choose_preprocessing, load_splits, mention_problems
from wakebench.workflows.drafts import Draft, draft_job, naming_bad_settings

MAX_JOBS = 10_000
MAX_WORKERS = 8


def plan_jobs(
    override_sets: Sequence[Sequence[str]],
    out: Path,
    data_root: Path | None = None,
    weights: Path | None = None,
    config_dirs: Sequence[Path] = (),
    *,
    download: bool = True,
) -> list[Job]:
    """One checked job for each distinct set of settings. Data and weights are in the cache afterwards.

    Without `download` no host is asked, and the jobs are good only for an estimate.
    """
    if len(override_sets) > MAX_JOBS:
        raise SettingsError(f"This sweep has {len(override_sets):,} jobs, and the limit is {MAX_JOBS:,}. Split it.")
    drafts = [draft_job(overrides, data_root, weights, config_dirs) for overrides in override_sets]
    data_sets: dict[str, SplitSet] = {}
    for draft in drafts:
        if (key := value_digest(draft.settings["data"])) not in data_sets:
            data_sets[key] = load_splits(draft.settings["data"])
            mention_problems(data_sets[key].labelled)
    find_starts = choose_starts if download else expect_starts
    starts = {
        kind: find_starts(kind, [draft.sources for draft in drafts if draft.settings["weights"] == kind])
        for kind in {draft.settings["weights"] for draft in drafts}
    }
    jobs: dict[tuple[str, str | None], Job] = {}
    has_masks: dict[str, bool] = {}
    for draft in drafts:
        data = data_sets[value_digest(draft.settings["data"])]
        job = _job(draft, data, starts[draft.settings["weights"]][draft.sources], out)
        if (key := value_digest([job.model, job.start.sha256])) not in has_masks:
            has_masks[key] = try_detector(job.row.name, job.model, job.start).has_masks
        if has_masks[key] and not draft.traits.learns_from_boxes:
            _require_outlines(job, data)
        jobs.setdefault((job.folder_name, job.start.sha256 or job.start.source), job)
    return list(jobs.values())


def path_override(key: str, path: Path) -> str:
    """An override that Hydra reads back as this very path."""
    literal = str(path).replace("${", r"\${")
    return f"{key}={QuotedString(literal, Quote.single).with_quotes()}"


def _require_outlines(job: Job, data: SplitSet) -> None:
    if all(wake.is_box or wake.ignore for chip in data.splits["train"] for wake in chip.wakes):
        without_masks = ", or add model.roi_head.mask_head=null" * ("roi_head" in job.model)
        raise SettingsError(
            f"model={job.row.model} learns outlines, but the labels in {data.labelled.root} are only boxes. "
            f"Choose model=faster or model=retinanet{without_masks}."
        )


def _job(draft: Draft, data: SplitSet, start: Start, out: Path) -> Job:
    settings = {key: value for key, value in draft.settings.items() if key != "weights"}
    device = choose_device(settings["device"])
    spare_cores = min((os.cpu_count() or 1) - 1, MAX_WORKERS) if device == "cuda" else 0
    sweep_name = f"{out.resolve().name}-{value_digest(str(out.resolve()))[:6]}"
    resolved = {
        "row": draft.row,
        "start": start,
        "model": adapt_to_start(settings["model"], start, draft.model_keys),
        "preprocessing": choose_preprocessing(Schedule.model_validate(settings["schedule"]), data),
        "data_summary": data.summary,
        "device": device,
        "precision": choose_precision(settings["precision"], device),
        "workers": spare_cores if settings["workers"] == "auto" else settings["workers"],
        "wandb": settings["wandb"] | {"group": str(settings["wandb"]["group"] or sweep_name)},
    }
    with naming_bad_settings():
        return Job.model_validate(settings | resolved)
