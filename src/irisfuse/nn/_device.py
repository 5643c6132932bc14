"""Where networks run."""

import torch

from irisfuse.exceptions import InputError


def pick_device(device: str = "auto") -> torch.device:
    """Give the named torch device. ``"auto"`` takes the accelerator if there is one, and else the CPU."""
    if device == "auto":
        return (
            torch.accelerator.current_accelerator()
            if torch.accelerator.is_available()
            else torch.device("cpu")
        )
    try:
        return torch.empty(0, device=device).device
    except (AssertionError, RuntimeError, TypeError) as error:
        raise InputError(f'device={device!r} cannot be used here; "auto" and "cpu" can. {error}') from error
