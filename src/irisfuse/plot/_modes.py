"""A picture of a signal's intrinsic modes."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from irisfuse.exceptions import InputError

from ._axes import axes_or_new

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def modes(modes: ArrayLike, ax: "Axes | None" = None) -> "Axes":
    """Show a signal above its modes and its residue, each about its mean and all on one scale.

    Parameters
    ----------
    modes : array of shape (n_imfs + 1, n) or (n_channels, n_imfs + 1, n)
        As ``emd.eemd`` and ``emd.meemd`` give them. Each channel has a colour.
    ax : Axes, optional

    Examples
    --------
    >>> from irisfuse.emd import eemd
    >>> ax = modes(eemd(np.sin(np.arange(256) / 2) + np.sin(np.arange(256) / 16), n_imfs=3))
    """
    channels = np.array(modes, float, ndmin=3)
    if np.ndim(modes) not in (2, 3) or not channels.size:
        raise InputError(f"Modes have the shape ([n_channels,] n_imfs + 1, n), not {np.shape(modes)}.")
    traces = np.concatenate([channels.sum(axis=1, keepdims=True), channels], axis=1)
    traces -= traces.mean(axis=2, keepdims=True)
    names = ["Signal", *(f"Mode {number}" for number in range(1, channels.shape[1])), "Residue"]

    reaches = np.abs(traces).max(axis=(0, 2))
    reaches += 0.15 * reaches.max() or 1
    baselines = reaches - 2 * reaches.cumsum()
    ax = axes_or_new(ax, (9, 1 + 0.7 * len(names)))
    for index, channel in enumerate(traces):
        ax.plot(channel.T + baselines, color=f"C{index}", linewidth=1)
    ax.set_yticks(baselines, names)
    ax.set_xlabel("Position")
    ax.margins(x=0)
    return ax
