"""Seeding a network's training, and keeping its weights as plain arrays."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

Weights = dict[str, NDArray[Any]]

_GENERATOR = threading.RLock()  # torch has one for all threads.


@contextmanager
def seeded(random: np.random.RandomState, device: torch.device) -> Iterator[None]:
    """Seed torch from ``random``, and afterwards leave its generator as it was."""
    with _GENERATOR, torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        torch.manual_seed(random.randint(2**31 - 1))
        yield


def weights_of(network: torch.nn.Module) -> Weights:
    """Copy a network's state."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def restore(build: Callable[[], Any], weights: Mapping[str, NDArray[Any]], device: torch.device) -> Any:
    """Give a network of these weights, ready to run. It draws no random number."""
    with torch.device("meta"):
        network = build()
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()}, assign=True)
    return network.to(device, memory_format=torch.channels_last).eval().requires_grad_(False)
