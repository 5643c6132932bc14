"""Images with their labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images and their labels, one entry each."""

    images: Sequence[Any]
    identities: NDArray[Any]
    persons: NDArray[Any]
    sessions: NDArray[Any]

    def __len__(self) -> int:
        return len(self.images)
