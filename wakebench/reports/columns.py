"""What the comparison tables say: their columns, titles and notes."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass

from wakebench.evaluation.bootstrap import MIN_GROUPS
from wakebench.evaluation.comparison import Entry, Section
from wakebench.evaluation.records import RunRecord
from wakebench.reports.paper import published_scores

Cell = str | int | float | None


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    value: Callable[[Entry], Cell]
    is_number: bool = False
    shown: Callable[[Entry], str | None] | None = None
    """Where people are to see something other than the plain value."""

    def text(self, entry: Entry) -> str:
        value = self.shown(entry) if self.shown else self.value(entry)
        return "-" if value in (None, "") else f"{value:.1f}" if isinstance(value, float) else str(value)


def _over_runs(
    read: Callable[[RunRecord], float | None], pool: Callable[[list[float]], float] = statistics.fmean, least: int = 1
) -> Callable[[Entry], float | None]:
    def value(entry: Entry) -> float | None:
        known = [number for number in map(read, entry.runs) if number is not None]
        return pool(known) if len(known) == len(entry.runs) >= least else None

    return value


def _spread(key: str) -> Column:
    return Column(f"{key}_sd", "", _over_runs(lambda run: run.test.get(key), statistics.stdev, least=2))


def _score(key: str, title: str) -> Column:
    mean, spread = _over_runs(lambda run: run.test.get(key)), _spread(key).value

    def shown(entry: Entry) -> str | None:
        return "±".join(f"{value:.1f}" for value in (mean(entry), spread(entry)) if value is not None)

    return Column(key, title, mean, is_number=True, shown=shown)


def _published(key: str, title: str, place: int) -> Column:
    def value(entry: Entry) -> float | None:
        return scores[place] if (scores := published_scores(entry.first)) else None

    return Column(key, title, value, True, lambda entry: f"{score:.2f}" if (score := value(entry)) else None)


def _cost(key: str, unit: float = 1.0) -> Callable[[Entry], float | None]:
    return _over_runs(lambda run: run.training[key] / unit if key in run.training else None)


def hardware(entry: Entry) -> str | None:
    return ", ".join(sorted({run.training["hardware"] for run in entry.runs if run.training})) or None


def ms_per_chip(entry: Entry) -> float | None:
    is_alike = len({run.training.get("hardware") for run in entry.runs}) == 1
    return _cost("ms_per_chip")(entry) if is_alike else None


def _steps(entry: Entry) -> int | None:
    return None if (steps := _cost("iterations")(entry)) is None else round(steps)


def _interval(entry: Entry) -> str | None:
    return "{:.1f}-{:.1f}".format(*bounds) if (bounds := entry.interval) else None


def _verdict(entry: Entry) -> str | None:
    if entry.p_value is None:
        return "best" if entry.is_best else None
    return "<0.001" if entry.p_value < 0.001 else f"{entry.p_value:.{3 if entry.p_value < 0.1 else 2}f}"


def _seeds(entry: Entry) -> Cell:
    return entry.first.seed if len(entry.by_seed) == 1 else f"{len(entry.by_seed)} seeds"


NAMES = (
    Column("model", "Model", lambda entry: entry.first.row["model"]),
    Column("backbone", "Backbone", lambda entry: entry.first.row["backbone"]),
    Column("neck", "Neck", lambda entry: entry.first.row["neck"]),
    Column("under_trained", "UT", lambda entry: "yes" if entry.first.row.get("under_trained") else None),
    Column("start", "Start", lambda entry: entry.first.start),
)
SEED = Column("seed", "Seed", _seeds, is_number=True)
SCORES = (
    _score("box_ap", "Box AP"),
    _score("box_ap50", "AP50"),
    _score("box_ap75", "AP75"),
    _score("mask_ap", "Mask AP"),
    _score("mask_ap50", "Mask AP50"),
    _score("mask_ap75", "Mask AP75"),
    _score("oriented_ap", "Oriented AP"),
)
INTERVAL = Column("interval", "95% interval", _interval, is_number=True)
VERDICT = (
    Column("gap_to_best", "Gap", lambda entry: entry.gap, is_number=True),
    Column("p_value", "p", lambda entry: entry.p_value, is_number=True, shown=_verdict),
)
PUBLISHED = (
    _published("paper_ap", "Paper AP", 0),
    _published("paper_ap50", "Paper AP50", 1),
    _published("paper_ap75", "Paper AP75", 2),
)
COSTS = (
    Column("million_parameters", "Params (M)", _cost("parameters", 1e6), is_number=True),
    Column("ms_per_chip", "Chip (ms)", ms_per_chip, is_number=True),
    Column("iterations", "Steps", _steps, is_number=True),
    Column("train_minutes", "Minutes", _cost("seconds", 60), is_number=True),
)
REMARKS = (
    Column("status", "Status", lambda entry: entry.first.status),
    Column("settings", "Settings", lambda entry: entry.first.settings),
)
HARDWARE = Column("hardware", "Hardware", hardware)
# Files for programs have every column, with one number in each.
BOUNDS = (
    Column("box_ap_low", "", lambda entry: bounds[0] if (bounds := entry.interval) else None),
    Column("box_ap_high", "", lambda entry: bounds[1] if (bounds := entry.interval) else None),
)
SPREADS = tuple(_spread(score.key) for score in SCORES)
PROTOCOL = (
    Column("data", "", lambda entry: entry.first.data_name),
    Column("schedule", "", lambda entry: entry.first.row["schedule"]),
    Column("selected_on", "", lambda entry: entry.first.selected_on),
    Column("paper_row", "", lambda entry: entry.first.row.get("paper_row")),
    HARDWARE,
)


def shown_columns(section: Section) -> list[Column]:
    """The columns that have something to say about this table."""

    def says_something(column: Column) -> bool:
        texts = {column.text(entry) for entry in section.entries} - {"-", "finished"}
        return column.key.startswith("box") or len(texts) > (column is HARDWARE)

    scores = (SCORES[0], INTERVAL, *VERDICT, *SCORES[1:3], *PUBLISHED, *SCORES[3:])
    return list(filter(says_something, (*NAMES, SEED, *scores, *COSTS, HARDWARE, *REMARKS)))


def row_name(entry: Entry, section: Section) -> str:
    """Enough to tell a row from the others of its table."""
    always, optional = NAMES[:3], (NAMES[4], REMARKS[1])
    varied = [column for column in optional if len({column.text(other) for other in section.entries}) > 1]
    parts = [column.value(entry) for column in (*always, *varied)]
    parts += ["UT"] * bool(entry.first.row.get("under_trained"))
    return " ".join(map(str, filter(None, parts)))


def title(section: Section) -> str:
    protocol, folds = section.protocol, section.entries[0].by_seed[0]
    wakes, chips = (sum(run.data[count]["test"] for run in folds) for count in ("wakes", "chips"))
    about = [f"Data: {protocol.data}", f"{wakes} wakes in {chips} test chips"]
    if protocol.pooled_folds:
        about.append(f"all {protocol.pooled_folds} folds pooled")
    elif fold := folds[0].fold:
        about.append(f"fold {fold['index']} of {fold['count']}, not pooled since some are missing")
    about.append(f"fingerprint {protocol.fingerprint[:8]}")
    if protocol.backgrounds:
        about.append(f"backgrounds {protocol.backgrounds[:8]}")
    warning = " SELECTED ON THE TEST SET: scores are too high." * (protocol.selected_on == "test")
    return f"{'; '.join(about)}. Schedule: {protocol.schedule}.{warning}"


def notes(section: Section) -> list[str]:
    ranked = section.ranked
    pooled = "folds and seeds" if section.protocol.pooled_folds else "seeds"
    with_interval = [entry for entry in ranked if entry.interval]
    lacks_groups = any(not one.box_ap for entry in ranked for one in entry.statistics)
    applying = {
        f"±: standard deviation over {pooled}.": any(len(entry.runs) > 1 for entry in ranked),
        "The interval is of box AP, on other test chips like these; it says nothing of other seas or sensors.": (
            with_interval
        ),
        "With one seed, it leaves out the luck of training.": any(len(entry.by_seed) == 1 for entry in with_interval),
        f"No intervals: they need wakes in {MIN_GROUPS} unrelated test chips.": lacks_groups,
        "p: paired test against the best row, allowing for its being picked afterwards; above 0.05, the gap may be "
        "noise. The best row's own score is likely to be a little high.": any(entry.is_best for entry in ranked),
        "UT: under-trained starting weights.": any(entry.first.row.get("under_trained") for entry in section.entries),
        "Paper: Del Prete et al. 2021, selected on the test set of a split that they do not state.": any(
            published_scores(entry.first) for entry in section.entries
        ),
    }
    return [note for note, applies in applying.items() if applies]
