"""The segmenter's network."""

import itertools

import torch
from torch import nn
from torch.nn import functional


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (size - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class UNet(nn.Module):
    """A small U-Net from a grey image, with sides that are multiples of 16, to planes of logits.

    It works at half the resolution, where convolutions cost a quarter, and unfolds channels into
    pixels at the end. After *U-Net: Convolutional Networks for Biomedical Image Segmentation*.
    """

    def __init__(self, planes: int = 4, widths: tuple[int, ...] = (16, 32, 48, 80)) -> None:
        super().__init__()
        steps = list(itertools.pairwise(widths))
        self.stem = nn.Sequential(_convolution(1, widths[0], 4, 2), _convolution(widths[0], widths[0]))
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(narrow, wide, stride=2), _convolution(wide, wide))
            for narrow, wide in steps
        )
        self.context = nn.ModuleList(_convolution(widths[-1], widths[-1]) for _ in range(3))
        self.narrow = nn.ModuleList(_convolution(wide, narrow, size=1) for narrow, wide in reversed(steps))
        self.up = nn.ModuleList(_convolution(narrow, narrow) for narrow, _ in reversed(steps))
        self.head = nn.Conv2d(widths[0], 4 * planes, 1)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        levels = [self.stem(images)]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for context in self.context:
            features = features + context(features)
        for narrow, up in zip(self.narrow, self.up, strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        return functional.pixel_shuffle(self.head(features), 2)

    def fold(self) -> "UNet":
        """Merge each batch normalisation into its convolution, as the saved network has them."""
        for block in list(self.eval().modules()):
            if isinstance(block, nn.Sequential) and isinstance(block[1], nn.BatchNorm2d):
                block[0], block[1] = nn.utils.fuse_conv_bn_eval(block[0], block[1]), nn.Identity()
        return self
