"""The training crops that are made from wake-free images."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from torch.utils.data import Dataset

from wakebench.geometry.polygons import Points
from wakebench.scenes.radiometry import to_model_input
from wakebench.training.samples import Sample, TrainingCrops
from wakebench.training.stream.backgrounds import Backgrounds
from wakebench.training.stream.blending import sample_background, with_traffic
from wakebench.training.stream.traffic import Traffic, sample_traffic

# Drawing traffic costs more than all the rest, so each is used on several seas, turned another way each time.
TRAFFIC_POOL, TRAFFIC_USES = 256, 6


class StreamCrops(Dataset):
    """Labelled crops, with a `share` of them replaced. Crop `number` depends only on the seed."""

    def __init__(
        self,
        labelled: TrainingCrops,
        backgrounds: Backgrounds,
        false_alarms: Sequence[tuple[int, Points]],
        share: float,
    ) -> None:
        """`false_alarms` are backgrounds, by index, and places in them to show more often."""
        self.labelled, self.backgrounds, self.false_alarms, self.share = labelled, backgrounds, false_alarms, share
        self.preprocessing, self.crop_px, self.seed = labelled.preprocessing, labelled.crop_px, labelled.seed

    def __getitem__(self, number: int) -> Sample:
        rng, size = np.random.default_rng([self.seed, 3, number]), self.crop_px
        if rng.random() >= self.share:
            return self.labelled[number]
        sea = sample_background(rng, self.backgrounds, self.false_alarms, size, self.seed)
        index = number // (TRAFFIC_POOL * TRAFFIC_USES) * TRAFFIC_POOL + number % TRAFFIC_POOL
        crop, wakes = with_traffic(rng, sea, _traffic(self.seed, index, size))
        return Sample(number, to_model_input(crop, self.preprocessing), wakes)


@lru_cache(maxsize=TRAFFIC_POOL)
def _traffic(seed: int, index: int, size: int) -> Traffic:
    return sample_traffic(np.random.default_rng([seed, 4, index]), size)
