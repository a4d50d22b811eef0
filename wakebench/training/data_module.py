"""The loaders of a run."""

from lightning import LightningDataModule
from torch.utils.data import DataLoader, Dataset

from wakebench.training.job import Job
from wakebench.training.samples import Batch, WholeChips


def whole_chip_loader(chips: WholeChips, workers: int = 0, rank: int = 0, ranks: int = 1) -> DataLoader:
    """Ranks take whole batches, so each chip meets the model just as it would on one device."""
    batches = list(chips.batches())
    # DDP hands round the running statistics in a pass's first step, so no rank may go without one.
    own = batches[rank::ranks] or batches[:1]
    return DataLoader(chips, batch_sampler=own, collate_fn=Batch.of, num_workers=workers)


class WakeData(LightningDataModule):
    """One Lightning epoch is the stretch between two validations, so a run resumes exactly at one."""

    def __init__(self, job: Job, crops: Dataset, validation: WholeChips) -> None:
        super().__init__()
        self.job, self.crops, self.validation = job, crops, validation

    def train_dataloader(self) -> DataLoader:
        schedule = self.job.schedule
        first = self.trainer.global_step
        # Scores taken during warm-up could never be chosen, so none are taken.
        stop = min(max(first + schedule.validate_every, schedule.warmup), schedule.iterations)
        starts = range(first * schedule.batch_size, stop * schedule.batch_size, size := self.job.part_size)
        return DataLoader(
            self.crops,
            batch_sampler=[range(at, at + size) for at in starts[self.trainer.global_rank :: self.job.devices]],
            collate_fn=Batch.of,
            num_workers=self.job.workers,
            pin_memory=self.job.device == "cuda",
        )

    def val_dataloader(self) -> DataLoader:
        return whole_chip_loader(self.validation, self.job.workers, self.trainer.global_rank, self.job.devices)
