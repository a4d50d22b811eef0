"""Searching a batch of products through a launcher. The jobs only fill journals, and the caller finishes from those."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from wakebench.errors import InputError, WakebenchError
from wakebench.scenes.search import Search, SearchPlan
from wakebench.workflows.launcher import launch
from wakebench.workflows.predict_options import PredictOptions
from wakebench.workflows.product_batch import open_search, search_products


def search_in_jobs(
    folders: dict[Path, Path], checkpoint: Path, plan: SearchPlan, options: PredictOptions, out: Path
) -> dict[Path, WakebenchError]:
    """Returns why some products still have tiles to search. Without a launcher it does nothing."""
    if options.launcher is None:
        return {}

    def needs_search(product: Path) -> bool:
        try:
            search = open_search(product, folders[product], plan, options)
        except Exception:  # The caller meets the same fault, and names it.
            return False
        with search.scene:
            return search.remaining > 0

    wanted = list(filter(needs_search, folders))
    count = min(len(wanted), options.launcher.width)
    shares = [{product: folders[product] for product in wanted[first::count]} for first in range(count)]
    tasks = [partial(search_products, share, checkpoint, plan, options, _leave_for_later) for share in shares]
    failures: dict[Path, WakebenchError] = {}
    with closing(launch(options.launcher, tasks, out)) as outcomes:
        for ended, outcome in enumerate(outcomes, start=1):
            print(f"{ended} of {count} jobs ended", file=sys.stderr)
            if outcome.failure is None:
                failures |= outcome.result
                continue
            for product in filter(needs_search, shares[outcome.number]):
                failures[product] = InputError(f"{product}: {outcome.failure} The same command goes on from there.")
    return failures


def _leave_for_later(_: Search) -> None:
    """Wakes that cross from one product to the next can be merged only when all are searched."""
