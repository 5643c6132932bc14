"""A DenseNet with attention, which embeds feature maps."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import nn

from ._attention import CBAM

# A plain average over an epoch is right even when a small set gives only a few batches.
_norm = partial(nn.BatchNorm2d, momentum=None)


def _unit(inputs: int, outputs: int, side: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        _norm(inputs),
        nn.ReLU(inplace=True),
        nn.Conv2d(inputs, outputs, side, padding="same", bias=False),
        nn.Dropout2d(dropout),
    )


class _DenseLayer(nn.Sequential):
    def __init__(self, inputs: int, growth: int, dropout: float) -> None:
        super().__init__(_unit(inputs, 4 * growth, 1, dropout), _unit(4 * growth, growth, 3, dropout))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return torch.cat([maps, super().forward(maps)], dim=1)


class DenseNet(nn.Module):
    """Dense blocks, each after a CBAM, and a dense layer on each cell of a grid.

    After *Densely Connected Convolutional Networks*, with a 1 x 1 convolution after each block and
    transition. ``blocks`` gives each block's layers, each of which adds ``growth`` channels, and ``stride``
    is the first convolution's. The rest is as in :class:`irisfuse.matching.CBAMDenseNet`.
    """

    def __init__(
        self,
        channels: int,
        blocks: Sequence[int],
        growth: int,
        stride: int,
        grid: tuple[int, int] | None,
        n_features: int,
        attention: str,
        dropout: float,
        reduction: int = 16,
    ) -> None:
        super().__init__()
        self.grid, width = grid, 2 * growth
        layers = [nn.Conv2d(channels, width, 2 * stride + 1, stride, padding=stride, bias=False)]
        for number, depth in enumerate(blocks, 1):
            is_last = number == len(blocks)
            if attention == "every" or (attention == "last" and is_last):
                layers.append(CBAM(width, reduction))
            layers += [_DenseLayer(width + index * growth, growth, dropout) for index in range(depth)]
            width += depth * growth
            layers.append(nn.Conv2d(width, width, 1, bias=False))
            if not is_last:
                layers += [_unit(width, width // 2, 1, dropout), nn.AvgPool2d(2, ceil_mode=True)]
                width //= 2
                layers.append(nn.Conv2d(width, width, 1, bias=False))
        self.body = nn.Sequential(*layers, _norm(width), nn.ReLU(inplace=True))
        self.dense = nn.Sequential(nn.Conv2d(width, n_features, 1), _norm(n_features, affine=False))

    def forward(self, maps: torch.Tensor, usable: torch.Tensor) -> torch.Tensor:
        """Embed maps (n, channels, height, width) as unit vectors, laid out (n, columns, rows x features).

        ``usable`` (n, 1, height, width) weights each pixel, so that a hidden cell is zero.
        """
        features = self.dense(self.body(maps))
        features = features * nn.functional.adaptive_avg_pool2d(usable, features.shape[2:])
        cells = nn.functional.adaptive_avg_pool2d(features, self.grid) if self.grid else features
        return nn.functional.normalize(cells.permute(0, 3, 2, 1).flatten(2), dim=(1, 2))
