"""Pictures of segmented eyes, strips and codes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from irisfuse.core import Sample
from irisfuse.exceptions import InputTypeError, MissingStageError

from ._axes import axes_or_new

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CODE_COLOURS = np.array([[30, 30, 30], [245, 245, 245], [232, 166, 115]], np.uint8)  # 0, 1 and masked.
_DEGREES = range(0, 361, 45)


def segmentation(sample: Sample, ax: "Axes | None" = None) -> "Axes":
    """Show an eye with both boundaries traced and the masked iris tinted, or with why it was rejected.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> ax = segmentation(make_eyes(1, 1).samples[0])
    """
    _require_sample(sample)
    if sample.unwrapped or (sample.geometry is None and sample.rejection is None):
        raise MissingStageError("plot.segmentation takes a sample as it comes from IrisSegmenter().")
    ax = axes_or_new(ax, (5, 4))
    ax.imshow(sample.overlay())
    ax.set_axis_off()
    if sample.rejection:
        ax.set_title(f"Rejected: {sample.rejection.reason}", parse_math=False)
    return ax


def strip(sample: Sample, ax: "Axes | None" = None) -> "Axes":
    """Show an unwrapped iris, with the pupil's edge at the top and what is masked tinted.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> from irisfuse.normalization import RubberSheet
    >>> ax = strip(RubberSheet().transform(make_eyes(1, 1).samples)[0])
    """
    _require_sample(sample)
    if sample.rejection:
        return segmentation(sample.replace(unwrapped=False, geometry=None), ax)
    if not sample.unwrapped:
        raise MissingStageError("plot.strip takes an unwrapped iris. Pass the sample through RubberSheet().")
    ax = axes_or_new(ax, (9, 1.9))
    ax.imshow(sample.overlay(), extent=(0, 360, 1, 0), aspect="auto")
    ax.set_yticks([0, 1], ["pupil", "sclera"])
    return _with_angles(ax)


def code(code: Any, ax: "Axes | None" = None) -> "Axes":
    """Show a binary code's planes one below another: ones light, zeros dark and masked bits tinted.

    Parameters
    ----------
    code : object
        With boolean ``bits`` and ``mask`` of shape (planes, rows, columns), as from ``IrisCode``.
    ax : Axes, optional
    """
    if not (hasattr(code, "bits") and hasattr(code, "mask")):
        raise InputTypeError(f"plot.code takes one code from IrisCode(), not {type(code).__name__}.")
    planes, _, columns = code.bits.shape
    picture = _CODE_COLOURS[np.where(code.mask, code.bits, 2).reshape(-1, columns)]
    ax = axes_or_new(ax, (9, 0.8 + min(0.6 * planes, 8)))
    ax.imshow(picture, extent=(0, 360, planes + 0.5, 0.5), aspect="auto", interpolation="nearest")
    ax.hlines(np.arange(1, planes) + 0.5, 0, 360, color="tab:blue", linewidth=1)
    ax.set(yticks=range(1, planes + 1), ylabel="Plane")
    return _with_angles(ax)


def _with_angles(ax: "Axes") -> "Axes":
    ax.set_xticks(_DEGREES, [f"{angle}°" for angle in _DEGREES])
    ax.set_xlabel("Angle, clockwise from three o'clock")
    return ax


def _require_sample(sample: Any) -> None:
    if not isinstance(sample, Sample):
        raise InputTypeError(
            f"Expected one Sample, not {type(sample).__name__}. Take one from stage.transform([image])."
        )
