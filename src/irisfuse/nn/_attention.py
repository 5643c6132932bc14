"""Modules that reweight a feature map."""

import torch
from torch import nn


def _bottleneck(channels: int, reduction: int) -> nn.Sequential:
    hidden = max(channels // reduction, 2)
    return nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))


class SqueezeExcitation(nn.Module):
    """Scale each channel by a gate on the channels' means. From *Squeeze-and-Excitation Networks*."""

    def __init__(self, channels: int, reduction: int = 4) -> None:
        super().__init__()
        self.gate = _bottleneck(channels, reduction)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        """Reweight maps of shape (n, channels, rows, columns)."""
        return maps * self.gate(maps.mean((2, 3))).sigmoid()[..., None, None]


class CBAM(nn.Module):
    """Scale each channel, and then each pixel. From *CBAM: Convolutional Block Attention Module*."""

    def __init__(self, channels: int, reduction: int = 16) -> None:
        super().__init__()
        self.channel_gate = _bottleneck(channels, reduction)
        self.pixel_gate = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        """Reweight maps of shape (n, channels, rows, columns)."""
        peaks = nn.functional.adaptive_max_pool2d(maps, 1).flatten(1)
        gates = self.channel_gate(maps.mean((2, 3))) + self.channel_gate(peaks)
        maps = maps * gates.sigmoid()[..., None, None]
        return maps * self.pixel_gate(torch.stack([maps.mean(1), maps.max(1).values], dim=1)).sigmoid()
