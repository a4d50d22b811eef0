"""Finding the wakes in products, images and folders of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from wakebench.detectors.baseline import resolve_checkpoint
from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.detectors.card import read_card
from wakebench.errors import InputError, SettingsError
from wakebench.files import file_digest, value_digest
from wakebench.reports.map_files import write_geojson, write_scene_table, write_wake_tables, write_wakeless_vessels
from wakebench.reports.scene_index import SceneIndex
from wakebench.reports.scene_page import write_scene_page
from wakebench.scenes.findings import Findings, SceneSummary
from wakebench.scenes.passes import merge_slices
from wakebench.scenes.products import find_products
from wakebench.scenes.search import Search, SearchPlan
from wakebench.scenes.sightings import AIS_STATUSES, AisVessel, Sighting
from wakebench.scenes.wake_file import WakeFile, write_wake_file
from wakebench.vessels.describing import describe_vessels
from wakebench.workflows.predict_options import PredictOptions
from wakebench.workflows.product_batch import result_folders, search_products
from wakebench.workflows.scene_jobs import search_in_jobs

__all__ = ["PredictOptions", "Prediction", "predict"]


@dataclass(frozen=True)
class Prediction:
    scenes: list[SceneSummary]
    """One for each input, in order."""
    sightings: list[Sighting]
    """The rows of `wakes.csv`."""
    threshold: float

    @property
    def failures(self) -> list[SceneSummary]:
        return [scene for scene in self.scenes if scene.error is not None]

    @property
    def wakeless_vessels(self) -> list[AisVessel]:
        """The rows of `ais_without_wake.csv`. A vessel's wake may lie in another slice of its pass."""
        pairs = [(scene.pass_id or scene.scene, vessel) for scene in self.scenes for vessel in scene.ais_vessels]
        matched = {(name, vessel.mmsi) for name, vessel in pairs if vessel.wake_id}
        return [vessel for name, vessel in pairs if (name, vessel.mmsi) not in matched]

    @property
    def headline(self) -> str:
        wakes, inputs = len(self.sightings), len(self.scenes) - len(self.failures)
        text = f"{wakes:,} wake{'s' * (wakes != 1)} in {inputs:,} input{'s' * (inputs != 1)}"
        if any(scene.dark is not None for scene in self.scenes):
            statuses = Counter(sighting.ais_status for sighting in self.sightings)
            text += ": " + ", ".join(f"{statuses[name]:,} {name}" for name in AIS_STATUSES)
        return text + (f"; {len(self.failures):,} failed" if self.failures else "")


def predict(
    paths: str | Path | Iterable[str | Path],
    out: str | Path,
    checkpoint: str | Path = BUNDLED_CHECKPOINT,
    options: PredictOptions | None = None,
    on_findings: Callable[[Findings], None] | None = None,
) -> Prediction:
    """Search each input and write the files of docs/outputs.md under `out`.

    An input that cannot be used is listed in the result's `failures`; if none can, an InputError is raised.
    `on_findings` is called for each input while it is open.
    """
    out, checkpoint, options = Path(out), resolve_checkpoint(checkpoint), options or PredictOptions()
    inputs = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    folders = result_folders(_products(inputs), out)
    card = read_card(checkpoint)
    threshold = card.score_threshold if options.threshold is None else options.threshold
    identity = value_digest([file_digest(checkpoint), asdict(options.reading), options.precision])
    plan = SearchPlan(card.preprocessing, identity, options.scene, options.land, options.land_buffer_m, options.aoi)
    ais = None
    if options.ais is not None:
        from wakebench.vessels.ais.source import AisSource

        (ais := AisSource(Path(options.ais), options.ais_dates)).check()
    summaries: dict[Path, SceneSummary] = {}
    index = SceneIndex(card.name, threshold)

    def finish(search: Search) -> None:
        findings = Findings(search, threshold, card.score_threshold)
        describe_vessels(findings, ais)
        _write_findings(findings, options)
        if len(folders) == 1:
            write_scene_page(out / "report.html", findings, card.name)
        else:
            index.add_page(findings)
        if on_findings is not None:
            on_findings(findings)
        summaries[search.folder] = findings.summary

    failures = search_in_jobs(folders, checkpoint, plan, options, out)
    others = {product: folder for product, folder in folders.items() if product not in failures}
    failures |= search_products(others, checkpoint, plan, options, finish)
    if not summaries:
        raise InputError("\n".join(dict.fromkeys(map(str, failures.values())))) from next(iter(failures.values()))
    for product, error in failures.items():
        summaries[folders[product]] = SceneSummary(folders[product].name, str(product), error=str(error))
    scenes = [summaries[folder] for folder in folders.values()]
    prediction = Prediction(scenes, _each_wake_once(scenes), threshold)
    write_wake_tables(out, prediction.sightings, ["csv", *options.formats])
    write_scene_table(out / "scenes.csv", scenes)
    write_wakeless_vessels(out / "ais_without_wake.csv", prediction.wakeless_vessels if ais else None)
    if len(folders) > 1:
        index.write(out / "report.html", scenes, prediction.sightings, prediction.headline)
    return prediction


def _products(paths: list[Path]) -> list[Path]:
    if not paths:
        raise SettingsError("No input is named. Give a product, an image or a folder: wakebench predict PATH.")
    if not (products := find_products(paths)):
        raise InputError(f"{paths[0]}: no radar product or image in this folder. docs/products.md lists the formats.")
    return products


def _write_findings(findings: Findings, options: PredictOptions) -> None:
    scene, summary = findings.scene, findings.summary
    content = WakeFile(summary.source, scene.width, scene.height, findings.wakes, findings.threshold, summary.simulated)
    if scene.locator is not None:
        write_geojson(findings.folder / "wakes.geojson", summary.sightings)
    write_wake_tables(findings.folder, summary.sightings, options.formats)
    write_wake_file(findings.folder / "wakes.json", content)


def _each_wake_once(scenes: list[SceneSummary]) -> list[Sighting]:
    passes: dict[str, list[Sighting]] = defaultdict(list)
    for scene in scenes:
        passes[scene.pass_id or scene.scene] += scene.sightings
    place = {scene.scene: number for number, scene in enumerate(scenes)}
    merged = (sighting for sightings in passes.values() for sighting in merge_slices(sightings))
    return sorted(merged, key=lambda sighting: (place[sighting.scene], sighting.id))
