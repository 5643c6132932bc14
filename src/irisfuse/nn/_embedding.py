"""Training and running a network that embeds feature maps."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from irisfuse.core import progress
from irisfuse.exceptions import InputError

from ._device import mixed_precision, pick_device
from ._state import Weights, restore, seeded, weights_of

_SHARPNESS, _MARGIN = 20, 0.3  # Log odds for each unit of cosine, and the lead that a true match must have.
_TOGETHER = 4  # Images of one identity that share a batch.
_WARM_UP = 0.1
_BATCH = 16


def embed(
    build: Callable[[], Any], weights: Mapping[str, NDArray[Any]], maps: Sequence[Any], device: str
) -> NDArray[np.float32]:
    """Embed maps, each with ``values`` and ``mask``, as (n, columns, depth)."""
    place = pick_device(device)
    network = restore(build, weights, place)
    batches = (maps[start : start + _BATCH] for start in range(0, len(maps), _BATCH))
    return torch.cat([_forward(network, batch, place) for batch in batches]).cpu().numpy()


@dataclass(frozen=True)
class EmbeddingTrainer:
    """Adam on a cosine schedule, stopped early. See :class:`irisfuse.matching.CBAMDenseNet`."""

    loss: str
    max_shift: float
    max_epochs: int
    patience: int
    batch_size: int
    learning_rate: float
    device: str

    def train(
        self,
        build: Callable[[], Any],
        maps: Sequence[Any],
        owners: NDArray[np.intp],
        held: NDArray[np.bool_],
        random: np.random.RandomState,
    ) -> tuple[Weights, dict[str, list[float]]]:
        """Learn from the rows that are not ``held``, and give the best epoch's weights, and the history."""
        device, rows = pick_device(self.device), np.flatnonzero(~held)
        checks = self._batches(np.flatnonzero(held), owners, random) if held.any() else []
        history: dict[str, list[float]] = {}
        lowest, best_epoch = np.inf, 0
        with seeded(random, device), progress(self.max_epochs, "Training", "epoch") as bar:
            network = build().to(device, memory_format=torch.channels_last)
            parameters, centres = list(network.parameters()), None
            if self.loss == "classes":
                shape = _forward(network.eval(), maps[:1], device).shape[1:]
                centres = torch.nn.Parameter(0.01 * torch.randn(owners.max() + 1, *shape, device=device))
                parameters.append(centres)
            optimizer = torch.optim.Adam(parameters, self.learning_rate, fused=True)
            n_steps = self.max_epochs * math.ceil(len(rows) / self.batch_size)
            schedule = torch.optim.lr_scheduler.LambdaLR(
                optimizer, lambda step: _pace((step + 0.5) / n_steps)
            )

            def run(batch: NDArray[np.intp]) -> torch.Tensor:
                embeddings = _forward(network, [maps[row] for row in batch], device)
                labels = torch.as_tensor(owners[batch], device=device)
                losses, right = self._trials(embeddings, labels, centres if network.training else None)
                if network.training:
                    optimizer.zero_grad()
                    (losses.sum() / max(len(losses), 1)).backward()
                    optimizer.step()
                    schedule.step()
                # Left on the device, so that an accelerator works while the next batch is gathered.
                return torch.stack([losses.detach(), right.float()])

            for epoch in range(self.max_epochs):
                for module in network.train().modules():
                    if isinstance(module, torch.nn.BatchNorm2d):
                        module.reset_running_stats()
                _record(history, "", [run(batch) for batch in self._batches(rows, owners, random)])
                network.eval()
                with torch.no_grad():
                    _record(history, "validation_", [run(batch) for batch in checks])
                bar.update()
                loss = history.get("validation_loss", [0.0])[-1]  # With no validation, the last epoch wins.
                if loss <= lowest:
                    lowest, best_epoch, weights = loss, epoch, weights_of(network)
                elif epoch - best_epoch >= self.patience:
                    break
        return weights, history

    def _batches(
        self, rows: NDArray[np.intp], owners: NDArray[np.intp], random: np.random.RandomState
    ) -> list[NDArray[np.intp]]:
        """Shuffle the rows in small groups of one identity, so that every batch has genuine pairs."""
        rows = random.permutation(rows)
        rows = rows[np.argsort(owners[rows], kind="stable")]
        groups = np.split(rows, range(_TOGETHER, len(rows), _TOGETHER))
        rows = np.concatenate([groups[index] for index in random.permutation(len(groups))])
        return np.array_split(rows, math.ceil(len(rows) / self.batch_size))

    def _trials(self, embeddings: Any, labels: Any, centres: Any) -> tuple[Any, Any]:
        """Set each true match against all the false ones. Give its cross-entropy, and whether it wins."""
        others = embeddings if centres is None else functional.normalize(centres, dim=(1, 2))
        reach = round(self.max_shift * embeddings.shape[1])
        shifted = torch.stack([embeddings.roll(shift, 1).flatten(1) for shift in range(-reach, reach + 1)])
        odds = _SHARPNESS * (shifted @ others.flatten(1).T).amax(0)
        same = labels[:, None] == (labels if centres is None else torch.arange(len(others)).to(labels))
        rivals = odds.masked_fill(same, -1e4)
        true = same if centres is not None else same.clone().fill_diagonal_(False)
        losses = functional.softplus(rivals.logsumexp(1, keepdim=True) - odds + _SHARPNESS * _MARGIN)
        return losses[true], (odds > rivals.amax(1, keepdim=True))[true]


def _pace(done: float) -> float:
    return min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)


def _record(history: dict[str, list[float]], prefix: str, results: list[torch.Tensor]) -> None:
    if not any(result.numel() for result in results):
        return
    loss, accuracy = torch.hstack(results).cpu().numpy().mean(axis=1).tolist()
    if not math.isfinite(loss):
        raise InputError("The loss is not finite. Lower learning_rate, and check the maps for NaN.")
    history.setdefault(f"{prefix}loss", []).append(loss)
    history.setdefault(f"{prefix}accuracy", []).append(accuracy)


def _forward(network: Any, maps: Sequence[Any], device: torch.device) -> torch.Tensor:
    tensors = _as_tensors(maps, device)
    with mixed_precision(device, network.training):
        return network(*tensors).float()


def _as_tensors(maps: Sequence[Any], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Standardise each channel over its usable pixels, zero the others, and give their share."""
    values = torch.from_numpy(np.array([item.values for item in maps], np.float32)).to(device)
    usable = torch.from_numpy(np.array([item.mask for item in maps], np.float32)).to(device)
    counts = usable.sum((2, 3), keepdim=True).clamp(min=1)
    values = (values - (values * usable).sum((2, 3), keepdim=True) / counts) * usable
    values /= (values.square().sum((2, 3), keepdim=True) / counts).sqrt() + 1e-4
    return values.contiguous(memory_format=torch.channels_last), usable.mean(1, keepdim=True)
