"""A context aggregation network, and its training on patches."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from irisfuse.core import progress

from ._attention import SqueezeExcitation
from ._device import mixed_precision, pick_device
from ._state import Weights, restore, seeded, weights_of


class _Layer(nn.Module):
    """A dilated convolution, a learned blend of it with its batch norm, and a leaky ReLU."""

    def __init__(self, inputs: int, outputs: int, dilation: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation)
        self.norm = nn.BatchNorm2d(outputs)
        self.plain, self.normalised = nn.Parameter(torch.ones(())), nn.Parameter(torch.zeros(()))
        # The first layer's other channels stay random, or they would all learn the same.
        nn.init.dirac_(self.convolution.weight[:inputs])
        nn.init.zeros_(self.convolution.bias)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        maps = self.convolution(maps)
        return nn.functional.leaky_relu(self.plain * maps + self.normalised * self.norm(maps), 0.2)


class CAN(nn.Sequential):
    """Dilated convolutions that start as the identity on grey images in 0..1.

    After *Fast Image Processing with Fully-Convolutional Networks*. The parameters are those of
    :class:`irisfuse.preprocessing.SECAN`.
    """

    def __init__(self, width: int = 24, depth: int = 8, squeeze: bool = True, reduction: int = 4) -> None:
        dilations = [2**index for index in range(depth - 1)] + [1]
        layers = [_Layer(width if index else 1, width, dilation) for index, dilation in enumerate(dilations)]
        output = nn.Conv2d(width, 1, 1)
        nn.init.dirac_(output.weight)
        nn.init.zeros_(output.bias)
        if squeeze:
            layers.append(SqueezeExcitation(width, reduction))
            for parameter in layers[-1].gate[-1].parameters():
                nn.init.zeros_(parameter)
            output.weight.data *= 2  # The gates start half open.
        super().__init__(*layers, output)


def train_filter(
    build: Callable[[], Any],
    next_batch: Callable[[], tuple[Any, Any]],
    n_steps: int,
    learning_rate: float,
    device: str,
    random: np.random.RandomState,
) -> tuple[Weights, list[float]]:
    """Fit batches of images to their targets, both (n, rows, columns). Give the weights and the losses."""
    place = pick_device(device)
    # Read only at the end, so that an accelerator works while the next batch is cut.
    losses = torch.empty(n_steps, device=place)
    with seeded(random, place):
        network = build().to(place, memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 20, 1) * (1 - step / n_steps)
    )
    with progress(n_steps, "Training", "step") as bar:
        for step in range(n_steps):
            images, targets = (torch.as_tensor(array, device=place)[:, None] for array in next_batch())
            with mixed_precision(place, training=True):
                outputs = network(images)
            loss = nn.functional.mse_loss(outputs.float(), targets)
            optimizer.zero_grad()
            loss.log().backward()  # Adam keeps its pace as the error falls by orders of magnitude.
            optimizer.step()
            schedule.step()
            losses[step] = loss.detach()
            bar.update()
    return weights_of(network), losses.tolist()


def run_filter(
    build: Callable[[], Any], weights: Mapping[str, NDArray[Any]], images: NDArray[np.float32], device: str
) -> NDArray[np.float32]:
    """Filter images of shape (n, rows, columns)."""
    place = pick_device(device)
    network = restore(build, weights, place)
    with mixed_precision(place):
        return network(torch.as_tensor(images, device=place)[:, None])[:, 0].float().cpu().numpy()
