"""RoIAlign on a CPU, as weighted sums of whole pixels. torchvision's goes channel by channel."""

from collections.abc import Sequence

import torch
from mmcv.ops import RoIAlign
from mmdet.models.roi_heads import SingleRoIExtractor
from torch import Tensor, nn
from torch.nn import functional

from wakebench.detectors.mmdetection.pooling_gradient import bilinear_taps


def is_average_pooling(extractor: SingleRoIExtractor) -> bool:
    return all(type(layer) is RoIAlign and layer.aligned and layer.pool_mode == "avg" for layer in extractor.roi_layers)


class Pooling(nn.Module):
    """In the place of MMDetection's extractor."""

    def __init__(self, extractor: SingleRoIExtractor) -> None:
        super().__init__()
        self.extractor, self.num_inputs = extractor, extractor.num_inputs

    def forward(self, levels: Sequence[Tensor], rois: Tensor) -> Tensor:
        layers, channels = self.extractor.roi_layers, levels[0].shape[1]
        cells = layers[0].output_size
        chosen = self.extractor.map_roi_levels(rois, len(levels))
        scales = torch.tensor([layer.spatial_scale for layer in layers])[chosen, None]
        # In the kernel's order of operations, since a last bit can change the number of samples.
        boxes = rois[:, 1:] * scales - 0.5
        samples = ((boxes[:, 2:] - boxes[:, :2]).flip(1) / torch.tensor(cells)).ceil().long()
        samples = samples.fill_(layers[0].sampling_ratio) if layers[0].sampling_ratio > 0 else samples
        pooled = torch.zeros(len(rois), *cells, channels)
        kinds = torch.cat([chosen[:, None], samples], dim=1)
        for kind in kinds[(samples > 0).all(dim=1)].unique(dim=0):
            level, *counts = kind.tolist()
            alike = (kinds == kind).all(dim=1).nonzero()[:, 0]
            pixels, weights = bilinear_taps(
                rois[alike], levels[level].shape, layers[level].spatial_scale, cells, counts
            )
            table = levels[level].permute(0, 2, 3, 1).reshape(-1, channels)
            sums = functional.embedding_bag(pixels, table, mode="sum", per_sample_weights=weights)
            pooled.index_copy_(0, alike, sums.view(-1, *cells, channels))
        return pooled.permute(0, 3, 1, 2)
