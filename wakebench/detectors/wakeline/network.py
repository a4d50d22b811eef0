"""The networks. Plain 3 x 3 convolutions run far nearer to a CPU's peak than depthwise ones."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wakebench.detectors.wakeline import strips, views
from wakebench.detectors.wakeline.design import Design, JudgeDesign
from wakebench.detectors.wakeline.tracks import ORIENTATIONS, STRIDE
from wakebench.scenes.radiometry import Image

LINE_CHANNELS = (32, 48, 64, 96)
REFEREE_CHANNELS = (24, 48, 64)
REFEREE_DROPOUT = 0.2
PRIOR_LOGIT = -6.0


def _layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layer = _layer(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


def _folded(images: Tensor, side: int) -> Tensor:
    """From (N, H, W, C) to channels-last features in which each square of pixels is one cell."""
    count, height, width, layers = images.shape
    squares = images.reshape(count, height // side, side, width // side, side * layers).transpose(2, 3)
    return squares.flatten(3).permute(0, 3, 1, 2)


class LineFinder(nn.Module):
    """From pyramid levels (N, H, W) to the logits of a centre line, (N, H / 4, W / 4, orientations)."""

    def __init__(self) -> None:
        super().__init__()
        finest = LINE_CHANNELS[0]
        self.stem = nn.Sequential(_layer(STRIDE**2, finest), _layer(finest, finest))
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, 2), *(_Residual(coarse) for _ in range(repeats)))
            for (fine, coarse), repeats in zip(pairwise(LINE_CHANNELS), (1, 2, 1), strict=True)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(LINE_CHANNELS))
        self.up = nn.ModuleList(_layer(fine, fine) for fine in LINE_CHANNELS[:-1])
        self.head = nn.Conv2d(finest, ORIENTATIONS, 1)
        nn.init.constant_(self.head.bias, PRIOR_LOGIT)

    def forward(self, levels: Tensor) -> Tensor:
        skips = [self.stem(_folded(levels[..., None], STRIDE))]
        for stage in self.down:
            skips.append(stage(skips[-1]))
        features = skips.pop()
        for narrow, up, skip in reversed(list(zip(self.narrow, self.up, skips, strict=True))):
            context = functional.interpolate(narrow(features), scale_factor=2.0)
            features = up(skip + context[..., : skip.shape[2], : skip.shape[3]])
        return self.head(features).permute(0, 2, 3, 1).float()


class TrackJudge(nn.Module):
    """From strips and their traits to verdicts, as `strips` lays them out."""

    def __init__(self, design: JudgeDesign) -> None:
        super().__init__()
        self.layers, (fine, middle, coarse) = design.layers, design.channels
        self.body = nn.Sequential(
            _layer(4 * design.layers, fine),
            _layer(fine, middle, 2, 4),
            _Residual(middle),
            _layer(middle, coarse, 2, 4),
            *(_Residual(coarse) for _ in range(design.blocks)),
        )
        rows, columns, hidden = strips.ROWS // 8, strips.COLUMNS // 8, middle
        self.section = nn.Linear(coarse * columns + strips.TRAITS, hidden)
        self.whole = nn.Sequential(nn.Linear(rows * hidden, 2 * hidden), nn.ReLU(), nn.Linear(2 * hidden, 4))
        self.outline = nn.Linear(coarse * columns, 3)

    def forward(self, pictures: Tensor, traits: Tensor) -> Tensor:
        rows = self.body(_folded(pictures[..., : self.layers], 2)).permute(0, 2, 3, 1).flatten(2)
        with torch.autocast(rows.device.type, enabled=False):
            rows = rows.float()
            sections = self.section(torch.cat([rows, traits[:, None].expand(-1, rows.shape[1], -1)], dim=2)).relu()
            # The first and last rows are the margins beyond the track's ends.
            return torch.cat([self.whole(sections.flatten(1)), self.outline(rows[:, 1:-1]).flatten(1) / 4], dim=1)


class Referee(nn.Module):
    """From a wake's views and their traits to its log odds. Each group of views has a tower of its own."""

    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = REFEREE_CHANNELS
        self.towers = nn.ModuleList(
            nn.Sequential(
                _layer(4 * layers, fine),
                _layer(fine, middle, 2),
                _Residual(middle),
                _layer(middle, coarse, 2),
                _Residual(coarse),
                _layer(coarse, coarse, 2),
                nn.Flatten(),
                nn.Linear(coarse * (strips.ROWS // 16) * (strips.COLUMNS // 16), coarse),
            )
            for layers in views.GROUPS
        )
        self.traits = nn.Sequential(nn.Linear(views.TRAITS, coarse), nn.ReLU(), nn.Linear(coarse, coarse))
        self.head = nn.Sequential(
            nn.ReLU(),
            nn.Dropout(REFEREE_DROPOUT),
            nn.Linear((len(views.GROUPS) + 1) * coarse, 2 * coarse),
            nn.ReLU(),
            nn.Linear(2 * coarse, 1),
        )

    def forward(self, pictures: Tensor, traits: Tensor) -> Tensor:
        groups = zip(self.towers, pictures.split(views.GROUPS, dim=3), strict=True)
        seen = [tower(_folded(group, 2)).float() for tower, group in groups]
        with torch.autocast(pictures.device.type, enabled=False):
            # The first trait is a quarter of the judge's log odds, so the head learns only what to change.
            return self.head(torch.cat([*seen, self.traits(traits)], dim=1))[:, 0] + 2 * traits[:, 0]


class Networks(nn.Module):
    """All that wakeline learns, with numpy calls for `detection`."""

    def __init__(self, design: Design = Design()) -> None:  # noqa: B008
        super().__init__()
        self.finder, self.judge = LineFinder(), TrackJudge(design.judge)
        if design.referee:
            self.referee = Referee()
        self.register_buffer("has_seen_an_apex", torch.zeros(()))

    @property
    def knows_apex(self) -> bool:
        return bool(self.has_seen_an_apex)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.has_seen_an_apex.device)

    def line_chances(self, levels: Image) -> Image:
        return self.finder(self.tensor(levels)).sigmoid().cpu().numpy()

    def verdicts(self, pictures: Image, traits: Image) -> Image:
        return self.judge(self.tensor(pictures), self.tensor(traits)).cpu().numpy()

    def rulings(self, pictures: Image, traits: Image) -> Image:
        return self.referee(self.tensor(pictures), self.tensor(traits)).cpu().numpy()
