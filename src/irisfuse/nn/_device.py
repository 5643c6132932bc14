"""Where networks run."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from irisfuse.exceptions import InputError


def pick_device(device: str = "auto") -> torch.device:
    """Give the named torch device. ``"auto"`` takes the accelerator if there is one, and else the CPU."""
    if device == "auto":
        device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
        return torch.device(device)
    try:
        return torch.empty(0, device=device).device
    except (AssertionError, RuntimeError, TypeError) as error:
        raise InputError(f'device={device!r} cannot be used here; "auto" and "cpu" can. {error}') from error


def mixed_precision(device: torch.device, training: bool = False) -> AbstractContextManager[Any]:
    """Run convolutions and products in sixteen bits, on an accelerator only.

    Gradients need the range of bfloat16. Results need the finer steps of float16.
    """
    if device.type == "cpu":
        return nullcontext()
    return torch.autocast(device.type, torch.bfloat16 if training else torch.float16)
