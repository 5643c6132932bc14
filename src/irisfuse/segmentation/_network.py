"""Running the segmenter's network, without torch."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from irisfuse.exceptions import WeightsError

from ._window import Window

SHIPPED_WEIGHTS = Path(__file__).with_name("segmenter.onnx")


class Network:
    """The network in an ONNX file. Any number of threads may use it at once."""

    def __init__(self, weights: Path | bytes) -> None:
        try:
            self._session = _open(weights, 0 if isinstance(weights, bytes) else weights.stat().st_mtime_ns)
        except Exception as error:  # ONNX Runtime's errors share no base.
            source = "memory" if isinstance(weights, bytes) else weights
            raise WeightsError(f"Cannot load the segmenter's weights from {source}: {error}") from error

    def look(self, gray: NDArray[np.uint8], window: Window) -> NDArray[np.float32]:
        """Give the planes' logits in a window, of shape (4, rows, columns)."""
        return np.asarray(self._session.run(None, {"images": window.network_input(gray)[None, None]})[0][0])


@lru_cache(maxsize=4)
def _open(weights: Path | bytes, modified: int) -> Any:
    options = onnxruntime.SessionOptions()
    # Images are spread over threads already, and a pool of its own would not survive a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    content = bytes(weights) if isinstance(weights, bytes) else weights.read_bytes()
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
