"""Find ship wakes in radar images of the sea, and benchmark the detectors that do it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wakebench.errors import WakebenchError as WakebenchError

if TYPE_CHECKING:
    from wakebench.workflows.data import inspect_data as inspect_data
    from wakebench.workflows.doctor import doctor as doctor
    from wakebench.workflows.dry_run import dry_run as dry_run
    from wakebench.workflows.evaluate import evaluate as evaluate
    from wakebench.workflows.evaluate_scenes import evaluate_scenes as evaluate_scenes
    from wakebench.workflows.export import export as export
    from wakebench.workflows.launcher import Launcher as Launcher
    from wakebench.workflows.predict import PredictOptions as PredictOptions
    from wakebench.workflows.predict import predict as predict
    from wakebench.workflows.report import report as report
    from wakebench.workflows.simulate import simulate_chips as simulate_chips
    from wakebench.workflows.simulate import simulate_scene as simulate_scene
    from wakebench.workflows.sweep import sweep as sweep
    from wakebench.workflows.sweep import train as train

# Each is imported on first use, since training alone takes seconds to import.
_WORKFLOWS = {
    "Launcher": "launcher",
    "PredictOptions": "predict",
    "doctor": "doctor",
    "dry_run": "dry_run",
    "evaluate": "evaluate",
    "evaluate_scenes": "evaluate_scenes",
    "export": "export",
    "inspect_data": "data",
    "predict": "predict",
    "report": "report",
    "simulate_chips": "simulate",
    "simulate_scene": "simulate",
    "sweep": "sweep",
    "train": "sweep",
}
__all__ = ["WakebenchError", *_WORKFLOWS]


def __getattr__(name: str) -> Any:
    if name not in _WORKFLOWS:
        raise AttributeError(f"module 'wakebench' has no attribute {name!r}")
    return getattr(import_module(f"wakebench.workflows.{_WORKFLOWS[name]}"), name)
