"""Frozen timm networks, run as far as a chosen layer."""

import difflib
import threading
from contextlib import nullcontext
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from numpy.typing import NDArray

from irisfuse.core import check_choice
from irisfuse.exceptions import InputError, WeightsError

from ._convolutions import quicken
from ._device import mixed_precision, pick_device

# One batch at a time: torch spreads it over every core, and memory does not grow with the callers' threads.
_TURN = threading.Lock()


class _Reached(Exception):
    """Ends a forward pass, carrying a layer's output."""


def _stop(module: Any, inputs: Any, output: Any) -> None:
    raise _Reached(output)


class Backbone:
    """A frozen network that any thread may run. Get one from :func:`load_backbone`."""

    def __init__(self, name: str, network: Any, device: torch.device, precision: str) -> None:
        self.name, self.device, self.is_mixed = name, device, precision == "mixed"
        self.dtype = torch.float32 if self.is_mixed else getattr(torch, precision)
        self.network = network.eval().requires_grad_(False)
        network.to(device, self.dtype, memory_format=torch.channels_last)
        if (device.type, self.dtype) == ("cpu", torch.float32):
            quicken(network)
        self._modules = dict(network.named_modules())
        self._mean, self._std = (
            255 * torch.tensor(network.pretrained_cfg[key], device=device) for key in ("mean", "std")
        )

    def run(self, images: NDArray[np.uint8], layer: str | None = None) -> NDArray[np.float32]:
        """Turn RGB images (n, height, width, 3) into a layer's maps (n, rows, columns, channels)."""
        if layer is not None and layer not in self._modules:
            children = dict(self.network.named_children())
            names = difflib.get_close_matches(str(layer), self._modules) or children
            raise InputError(f"{self.name} has no layer {layer!r}. It has, among others: {', '.join(names)}.")
        with _TURN, torch.inference_mode(), mixed_precision(self.device) if self.is_mixed else nullcontext():
            pixels = (torch.from_numpy(images).to(self.device) - self._mean) / self._std
            try:
                output = self._forward(pixels.to(self.dtype).permute(0, 3, 1, 2), layer)
            except (AssertionError, RuntimeError) as error:
                raise InputError(
                    f"{self.name} failed on a batch of {images.shape}: change size or batch_size. {error}"
                ) from error
            return self._as_maps(output, images.shape[1:3], layer).float().cpu().numpy()

    def _forward(self, batch: torch.Tensor, layer: str | None) -> Any:
        if layer is None:
            return self.network.forward_features(batch)
        try:
            with self._modules[layer].register_forward_hook(_stop):
                self.network(batch)
        except _Reached as reached:
            return reached.args[0]
        return None

    def _as_maps(self, output: Any, size: tuple[int, ...], layer: str | None) -> torch.Tensor:
        ndim = output.ndim if isinstance(output, torch.Tensor) else 0
        if ndim == 2:
            return output[:, None, None]
        if ndim == 4:
            channels_last = getattr(self.network, "output_fmt", None) == "NHWC"
            return output if channels_last else output.permute(0, 2, 3, 1)
        if ndim == 3:  # A transformer's patches, row by row, after any class tokens.
            patches = output[:, getattr(self.network, "num_prefix_tokens", 0) :]
            rows = max(round((patches.shape[1] * size[0] / size[1]) ** 0.5), 1)
            if patches.shape[1] % rows == 0:
                return patches.unflatten(1, (rows, -1))
        raise InputError(f"Layer {layer!r} of {self.name} gives no feature map. Choose another layer.")


def load_backbone(
    name: str, weights: str | PathLike[str] | None = None, device: str = "auto", precision: str = "mixed"
) -> Backbone:
    """Load a timm network with its pretrained weights, or a local file's. The last eight stay loaded."""
    check_choice("precision", precision, ("float32", "mixed", "bfloat16", "float16"))
    file = None if weights is None else Path(weights).expanduser().resolve()
    if file and not file.is_file():
        raise WeightsError(f"There is no file {file}. Set weights= to a state file for {name}.")
    with _TURN:
        return _load(name, file, file and file.stat().st_mtime_ns, pick_device(device), precision)


@lru_cache(maxsize=8)
def _load(
    name: str, file: Path | None, modified: int | None, device: torch.device, precision: str
) -> Backbone:
    if not (isinstance(name, str) and timm.is_model(name)):
        raise InputError(f"timm has no backbone {name!r}. timm.list_models(pretrained=True) names them all.")
    try:
        with torch.random.fork_rng(devices=[]):  # Building a network draws from the caller's generator.
            network = timm.create_model(name, pretrained=True, **(_local_options(name, file) if file else {}))
    except Exception as error:  # The hub, the decoders and torch each have errors of their own.
        cause = " ".join(str(error).split())[:300]
        raise WeightsError(
            f"The weights of {name} could not be loaded from {file or 'the Hugging Face hub'}. "
            f'Pass weights="PATH" with a local state file for this network. The cause: {cause}'
        ) from error
    return Backbone(name, network, device, precision)


def _local_options(name: str, file: Path) -> dict[str, Any]:
    """Make timm load the file. It insists on every key only if told the file's number of classes."""
    config = timm.models.get_pretrained_cfg(name)
    head = timm.models.load_state_dict(str(file), weights_only=True).get(f"{config.classifier}.weight")
    n_classes = config.num_classes if head is None else len(head)
    return {"num_classes": n_classes, "pretrained_cfg_overlay": {"file": str(file), "num_classes": n_classes}}
