"""Quicker forms of a frozen network's convolutions, for a CPU."""

import torch
from torch import nn

_POINTS = torch.tensor([0, 1, -1, 2, -2], dtype=torch.float64)
_LEAST_CHANNELS = 128  # With fewer, changing the basis costs more than it saves.
_LEAST_DENSE_WEIGHTS = 10_000_000
_TILES_AT_ONCE = 256  # Enough to pay for reading the filters, and few enough to stay in the cache.


def _evaluation(n_terms: int) -> torch.Tensor:
    """Evaluate a polynomial at the five points and at infinity."""
    return torch.cat([torch.vander(_POINTS, n_terms, increasing=True), torch.eye(n_terms)[-1:]])


_FROM_FILTER, _FROM_TILE, _TO_OUTPUT = (
    torch.kron(matrix.contiguous(), matrix.contiguous()).float()
    for matrix in (_evaluation(3), _evaluation(6).inverse().T, _evaluation(4).T)
)


class WinogradConv(nn.Module):
    """A padded 3 x 3 convolution with a quarter of the multiplications, exact to about five figures.

    This is F(4 x 4, 3 x 3) of *Fast Algorithms for Convolutional Neural Networks*. Each 6 x 6 tile is taken
    to a basis in which convolving is one matrix product for each of its 36 coefficients.
    """

    def __init__(self, plain: nn.Conv2d) -> None:
        super().__init__()
        taps = plain.weight.detach().permute(2, 3, 1, 0).flatten(0, 1)
        self.filters = torch.tensordot(_FROM_FILTER, taps, 1)
        self.bias = torch.zeros(plain.out_channels) if plain.bias is None else plain.bias.detach()

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        count, channels, height, width = maps.shape
        rows, columns, depth = -(-height // 4), -(-width // 4), len(self.bias)
        margins = (0, 0, 1, 4 * columns + 1 - width, 1, 4 * rows + 1 - height)
        output = maps.new_empty(count, rows, 4, columns, 4, depth)
        step = max(_TILES_AT_ONCE // (rows * columns), 1)
        for part, out in zip(maps.permute(0, 2, 3, 1).split(step), output.split(step), strict=True):
            tiles = nn.functional.pad(part, margins).unfold(1, 6, 4).unfold(2, 6, 4)
            spectra = _FROM_TILE @ tiles.permute(4, 5, 0, 1, 2, 3).reshape(36, -1)
            products = spectra.view(36, -1, channels) @ self.filters
            pixels = (_TO_OUTPUT @ products.flatten(1)).view(4, 4, -1, rows, columns, depth)
            torch.add(pixels.permute(2, 3, 0, 4, 1, 5), self.bias, out=out)
        return output.view(count, 4 * rows, 4 * columns, depth)[:, :height, :width].permute(0, 3, 1, 2)


class DenseConv(nn.Module):
    """A dense layer that is written as a convolution. As one, its weights would be repacked on every call."""

    def __init__(self, plain: nn.Conv2d) -> None:
        super().__init__()
        self.plain = plain

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        if maps.shape[2:] != self.plain.kernel_size:
            return self.plain(maps)
        inputs, weights = (part.permute(0, 2, 3, 1).flatten(1) for part in (maps, self.plain.weight))
        return nn.functional.linear(inputs, weights, self.plain.bias)[..., None, None]


def quicken(network: nn.Module) -> None:
    """Replace the convolutions that gain by it. Each keeps its name."""
    for name, conv in list(network.named_modules()):
        if type(conv) is not nn.Conv2d or conv.in_channels < _LEAST_CHANNELS:
            continue
        if (conv.stride, conv.dilation, conv.groups, conv.padding_mode) != ((1, 1), (1, 1), 1, "zeros"):
            continue
        if (conv.kernel_size, conv.padding) == ((3, 3), (1, 1)):
            network.set_submodule(name, WinogradConv(conv))
        elif conv.padding == (0, 0) and conv.weight.numel() >= _LEAST_DENSE_WEIGHTS:
            network.set_submodule(name, DenseConv(conv))
