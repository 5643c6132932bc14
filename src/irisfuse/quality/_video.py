"""Reading the frames of a video file."""

import os
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.exceptions import MissingFileError, UnreadableImageError


def read_video(path: str | os.PathLike[str]) -> Iterator[NDArray[np.uint8]]:
    """Yield a video file's frames one at a time, as RGB arrays of shape (height, width, 3).

    To check one of two eyes, crop them: ``(frame[:, :320] for frame in read_video(path))``.
    """
    # Given anything but the full path of a file, OpenCV might open a camera or a stream.
    file = Path(path).expanduser().absolute()
    if not os.path.isfile(file):  # noqa: PTH113  (never raises on odd text)
        raise MissingFileError(f"There is no video file {os.fspath(path)}.")
    return _frames(file)


def _frames(file: Path) -> Iterator[NDArray[np.uint8]]:
    capture = cv2.VideoCapture(str(file))
    try:
        found, frame = capture.read()
        if not found:
            raise UnreadableImageError(f"Cannot read the video {file}: it has no frame in a known format.")
        while found:
            yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
            found, frame = capture.read()
    finally:
        capture.release()
