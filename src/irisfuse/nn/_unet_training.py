"""Training the segmenter's network, and keeping it as an ONNX file."""

import copy
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch

from irisfuse.core import progress

from ._unet import UNet

_OVERLAP_PLANES = 2  # The pupil and the iris can be tiny, and pixel-wise loss alone would overlook them.
_EMPTY_SLACK = 30  # In pixels; it keeps the overlap defined for an image with no eye.


def train_unet(
    network: UNet,
    next_batch: Callable[[], tuple[Any, Any, Any]],
    n_steps: int,
    learning_rate: float,
    device: torch.device,
) -> list[float]:
    """Train in place on batches of images, targets and weights, and give each step's Dice loss."""
    network.to(device, memory_format=torch.channels_last).train()
    optimizer = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.03 * n_steps), 1, (n_steps - step) / (0.6 * n_steps))
    )
    use_bfloat16 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
    losses = []
    with progress(n_steps, "Training", "step") as bar:
        for _ in range(n_steps):
            images, targets, weights = (
                torch.from_numpy(array).to(device).permute(0, 3, 1, 2) for array in next_batch()
            )
            with torch.autocast("cpu", torch.bfloat16, enabled=use_bfloat16):
                logits = network(images)
            objective, loss = _losses(logits.float(), targets, weights)
            optimizer.zero_grad()
            objective.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
            bar.update()
    return losses


def save_unet(network: UNet, path: Path) -> None:
    """Write a network that ONNX Runtime can run on images of any size."""
    folded = copy.deepcopy(network).fold().to("cpu", memory_format=torch.contiguous_format)
    sides = {2: 16 * torch.export.Dim("rows"), 3: 16 * torch.export.Dim("columns")}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        program = torch.onnx.export(
            folded,
            (torch.zeros(1, 1, 64, 96),),
            input_names=["images"],
            dynamic_shapes=(sides,),
            verbose=False,
        )
    model = program.model_proto
    # The exporter notes stack traces, with the paths of the machine that it ran on.
    graph = model.graph
    tensors = *graph.input, *graph.output, *graph.value_info, *graph.initializer
    for part in (model, graph, *graph.node, *tensors):
        del part.metadata_props[:]
    onnx.save(model, path)


def load_unet(path: Path) -> UNet:
    """Read a network that :func:`save_unet` wrote, to train it further."""
    saved = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    network = UNet().fold()
    network.load_state_dict({name: torch.tensor(saved[name]) for name in network.state_dict()})
    return network


def _losses(
    logits: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Give the objective, which is cross-entropy plus Dice loss, and the Dice loss alone."""
    probabilities = logits.sigmoid()
    # This has the gradient of cross-entropy without its logarithms, which take a quarter of a step.
    entropy = (logits * (weights * (probabilities.detach() - targets))).mean()
    found = probabilities[:, :_OVERLAP_PLANES] * weights[:, :_OVERLAP_PLANES]
    true = targets[:, :_OVERLAP_PLANES]
    overlap, sizes = (found * true).sum((2, 3)), (found * found + true * true).sum((2, 3))
    dice_loss = 1 - ((2 * overlap + _EMPTY_SLACK) / (sizes + _EMPTY_SLACK)).mean()
    return 4 * entropy + 0.3 * dice_loss, dice_loss
