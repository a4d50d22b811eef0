"""Wakeline as an MMDetection model."""

from mmdet.models.detectors import BaseDetector
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from torch import Tensor

from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.detection import detect
from wakebench.detectors.wakeline.loss import losses
from wakebench.detectors.wakeline.network import Networks


@MODELS.register_module()
class Wakeline(BaseDetector):
    with_mask = True

    def __init__(self, **settings: object) -> None:
        super().__init__()
        self.design = Design.of(settings)
        self.networks = Networks(self.design)

    def loss(self, inputs: Tensor, samples: list[DetDataSample]) -> dict[str, Tensor]:
        wakes = [sample.wakes for sample in samples]
        return losses(self.networks, inputs[:, 0].cpu().numpy(), wakes, self.design.levels)

    def predict(self, inputs: Tensor, samples: list[DetDataSample]) -> list[DetDataSample]:
        found = detect(self.networks, inputs[:, 0].cpu().numpy(), self.design, self.networks.rulings)
        for sample, wakes in zip(samples, found, strict=True):
            sample.detected_wakes = wakes
        return samples

    def extract_feat(self, inputs: Tensor, samples: object = None) -> Tensor:
        return self.networks.finder(inputs[:, 0])

    _forward = extract_feat
