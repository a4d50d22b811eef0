"""The one layer that learns faster on oneDNN than on torch's default kernels."""

import torch
from torch import Tensor, nn

HAS_BOTH_KERNELS = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()


class WideLinear(nn.Linear):
    """In float32 on a CPU torch multiplies with MKL, which is half as fast on AMD's processors."""

    def forward(self, rows: Tensor) -> Tensor:
        if HAS_BOTH_KERNELS and self.training and rows.is_cpu and len(rows) and not torch.is_autocast_enabled("cpu"):
            return super().forward(rows.to_mkldnn()).to_dense()
        return super().forward(rows)
