"""Telling a living eye from a still picture, by the response of its pupil."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from irisfuse.core import ImageStage, Sample, as_inputs, check_count, check_positive, make_pipeline
from irisfuse.exceptions import UnusableImageError

from ._measures import take_measures
from ._subtraction import close_up, seen_shrinkage
from ._video import read_video

_FRAMES_AT_ONCE = 32
_LEAST_PUPIL_VISIBILITY = 0.7  # Under a closing lid, the pupil's size is a guess.


@dataclass(frozen=True, eq=False)
class Liveness:
    """The result of :func:`check_liveness`. It is true only for a live eye.

    Attributes
    ----------
    status : {"live", "no_response", "unusable"}
        After ``"unusable"``, ask for another recording.
    change : float
        How much smaller the pupil was in one window than in another, as a share of its radius.
    threshold : float
        The least change that would have been live.
    reason : str or None
        Why nothing could be decided. The change is then NaN.
    ratios : ndarray of shape (n_frames,)
        The ratio in each frame, and NaN where the pupil was not in view.
    """

    status: Literal["live", "no_response", "unusable"]
    change: float
    threshold: float
    reason: str | None
    ratios: NDArray[np.float64] = field(repr=False)

    @property
    def live(self) -> bool:
        """Whether the pupil responded."""
        return self.status == "live"

    def __bool__(self) -> bool:
        return self.live

    def __str__(self) -> str:
        if self.status == "unusable":
            return f"unusable: {self.reason}"
        verdict = "live" if self.live else "no response"
        return f"{verdict}: the pupil changed by {self.change:.1%}, threshold {self.threshold:.1%}"


def check_liveness(
    frames: Any,
    *,
    light_on: int | None = None,
    min_change: float = 0.05,
    window: int = 5,
    segmenter: Any = None,
    n_jobs: int | None = None,
) -> Liveness:
    """Check that a pupil changes size across frames, as it does when the light changes.

    The pupil is measured against the iris, so a change of distance does not count, and by its median over
    a window of frames, so noise does not. The two windows that differ most are then laid over each other,
    and the change counts only as far as their pixels bear it out.

    This stops a still print or screen. It does **not** stop a video of a real response, pictures with
    different pupils shown in turn, or a lens or a cut-out over a real eye.

    Parameters
    ----------
    frames : path of a video, or iterable of images
        One eye, in order of time. They are read a few at a time.
    light_on : int, optional
        The first frame after your light came on. Then only a constriction from the window before it counts.
    min_change : float
        The least change, as a share of the larger radius. The default is the paper's.
    window : int
        Frames in each median. At least twice as many must show the pupil.
    segmenter : stage or Pipeline, optional
        By default ``IrisSegmenter()``.
    n_jobs : int, optional
        Threads; by default all cores.

    References
    ----------
    "CBAM-DenseNet with multi-feature quality filtering".

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> check_liveness(make_eyes(1, 1).images * 10).status
    'no_response'
    """
    check_positive("min_change", min_change, most=1)
    check_count("window", window)
    if light_on is not None:
        check_count("light_on", light_on, least=window)
    if segmenter is None:
        from irisfuse.segmentation import IrisSegmenter

        segmenter = IrisSegmenter()
    pipeline = make_pipeline(segmenter, _CloseUp(), n_jobs=n_jobs)
    eyes = [_detached(sample) for chunk in _chunks(frames) for sample in pipeline.transform(chunk)]
    ratios = np.array([np.nan if isinstance(eye, str) else eye.geometry.dilation for eye in eyes], float)
    try:
        wide, narrow, change = _farthest_windows(ratios, window, light_on)
    except UnusableImageError as error:
        causes = Counter(eye for eye in eyes if isinstance(eye, str)).most_common(1)
        reason = "; ".join([str(error), *(f"in {count}, {cause}" for cause, count in causes)])
        return Liveness("unusable", np.nan, min_change, reason, ratios)
    seen = np.median([seen_shrinkage(eyes[a], eyes[b]) for a, b in zip(wide, narrow, strict=True)])
    change = max(min(change, float(seen)), 0.0)
    return Liveness("live" if change >= min_change else "no_response", change, min_change, None, ratios)


class _CloseUp(ImageStage):
    """Cut out the eye, where enough of the pupil is in view."""

    def apply(self, sample: Sample) -> Sample:
        [visibility] = take_measures(sample, ["pupil_visibility"], "Checking liveness").values()
        if sample.geometry is None or visibility < _LEAST_PUPIL_VISIBILITY:
            raise UnusableImageError("the pupil is too hidden or too faint")
        return close_up(sample, sample.geometry)


def _detached(sample: Sample) -> Any:
    """Keep only the reason of a rejected frame, which still holds its full image."""
    return sample.rejection.reason if sample.rejection else sample


def _chunks(frames: Any) -> Iterator[list[Any]]:
    if isinstance(frames, str | os.PathLike):
        frames = read_video(frames)
    stream: Iterable[Any] = frames if isinstance(frames, Iterator) else iter(as_inputs(frames))
    while chunk := list(islice(stream, _FRAMES_AT_ONCE)):
        yield chunk


def _farthest_windows(
    ratios: NDArray[np.float64], window: int, light_on: int | None
) -> tuple[NDArray[np.intp], NDArray[np.intp], float]:
    """Give the frames of the wide pupil's window, those of the narrow one's, and the ratio's fall."""
    seen = np.flatnonzero(~np.isnan(ratios))
    if len(seen) < 2 * window:
        raise UnusableImageError(f"{len(seen)} of {len(ratios)} frames show the pupil, and {2 * window} must")
    windows = sliding_window_view(seen, window)
    levels = np.median(ratios[windows], axis=1)
    if light_on is None:
        wide, narrow = levels.argmax(), levels.argmin()
    else:
        before = np.searchsorted(seen, light_on)
        if not window <= before <= len(seen) - window:
            raise UnusableImageError(f"{window} frames must show the pupil on each side of frame {light_on}")
        wide, narrow = before - window, before + levels[before:].argmin()
    # In this order, the widest pupil meets the narrowest, and the two medians meet each other.
    first, second = (frames[np.argsort(ratios[frames])] for frames in windows[[wide, narrow]])
    return first[::-1], second, float(1 - levels[narrow] / levels[wide])
