"""Searching many products in one go, so that a bad one does not stop the others."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import count
from pathlib import Path

from wakebench.errors import InputError, WakebenchError
from wakebench.scenes.journal import journal_source
from wakebench.scenes.products import open_scene, product_stem
from wakebench.scenes.search import Search, SearchPlan
from wakebench.scenes.tiler import run_searches
from wakebench.workflows import runtimes
from wakebench.workflows.predict_options import PredictOptions

RESERVED_NAMES = ("", ".", "..", "report.html", "wakes.csv", "wakes.csvt", "wakes.gpkg", "scenes.csv", "scenes.csvt")


def result_folders(products: Sequence[Path], out: Path) -> dict[Path, Path]:
    """A folder for each product, named by its stem. A number is added if another input has, or had, that folder."""
    owners = {folder.name: journal_source(folder) for folder in out.glob("*/")}
    earlier = {owner: name for name, owner in owners.items() if owner is not None and owner.exists()}
    taken = {name.casefold() for name in (*RESERVED_NAMES, *earlier.values())}
    folders = {}
    for product in products:
        stem = product_stem(product)
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        name = earlier.pop(product.resolve(), None) or next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        folders[product] = out / name
    return folders


def search_products(
    folders: dict[Path, Path],
    checkpoint: Path,
    plan: SearchPlan,
    options: PredictOptions,
    finish: Callable[[Search], None],
) -> dict[Path, WakebenchError]:
    """Call `finish` on each complete search while its scene is open. Returns why the other products failed."""
    failures: dict[Path, WakebenchError] = {}
    unfinished: set[Search] = set()
    with ExitStack() as stack:
        advance = stack.enter_context(_progress_bar(len(folders)))
        # Loading a model takes seconds, which a run that only changes the threshold is spared.
        runtime = cache(lambda: stack.enter_context(runtimes.open_runtime(checkpoint, options)))
        stack.callback(lambda: [search.scene.close() for search in unfinished])

        def searches() -> Iterator[Search]:
            for product, folder in folders.items():
                try:
                    search = open_search(product, folder, plan, options)
                except Exception as error:
                    failures[product] = _naming(product, error)
                    advance(1)
                    continue
                unfinished.add(search)
                search.on_tile = partial(advance, 1 / len(search.grid.tiles))
                advance(1 - search.remaining / len(search.grid.tiles))
                if search.remaining:
                    runtime()
                yield search

        for search in run_searches(searches(), lambda tiles: runtime()(tiles), *runtimes.pace(checkpoint, options)):
            unfinished.remove(search)
            with search.scene:
                try:
                    if search.error is not None:
                        raise search.error
                    finish(search)
                except Exception as error:
                    failures[search.product] = _naming(search.product, error)
    return failures


@contextmanager
def _progress_bar(total: int) -> Iterator[Callable[[float], object]]:
    """Yields what advances it. Where nobody watches, the time to import it is saved."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        yield partial(progress.advance, progress.add_task("Searching", total=total))


def _naming(product: Path, error: Exception) -> WakebenchError:
    """Whatever one product raises, the rest of a week's batch must still run."""
    if isinstance(error, WakebenchError):
        return error
    named = InputError(f"{product}: {type(error).__name__}: {error}. Check the file and the output folder.")
    named.__cause__ = error
    return named


def open_search(product: Path, folder: Path, plan: SearchPlan, options: PredictOptions) -> Search:
    with ExitStack() as on_failure:
        search = Search(product, on_failure.enter_context(open_scene(product, options.reading)), folder, plan)
        on_failure.pop_all()
        return search
