"""A run's progress bar, over all its iterations."""

from lightning import Callback, Trainer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from wakebench.training.ranks import is_first_rank


def progress_bars() -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True, quiet=not is_first_rank()), refresh_per_second=2)


class IterationBar(Callback):
    def __init__(self, name: str, iterations: int) -> None:
        self.name, self.progress = name, progress_bars()
        self.task = self.progress.add_task(name, total=iterations)

    def show(self, split: str, point: dict[str, float]) -> None:
        if split == "train":
            self.progress.update(self.task, description=f"{self.name}  loss {point['loss']:.3f}")
        else:
            scores = f"validation box AP {point['box_ap']:.1f}, AP50 {point['box_ap50']:.1f}"
            self.progress.console.print(f"  iteration {point['iteration']}: {scores}", highlight=False)

    def on_train_start(self, trainer: Trainer, *_: object) -> None:
        if trainer.global_step:
            self.progress.console.print(f"  resuming from iteration {trainer.global_step}", highlight=False)
            self.progress.reset(self.task, completed=trainer.global_step)

    def on_train_batch_end(self, trainer: Trainer, *_: object) -> None:
        self.progress.update(self.task, completed=trainer.global_step)
