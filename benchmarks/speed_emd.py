"""Time the decompositions beside their peers."""

import warnings
from collections.abc import Iterator
from functools import partial

import emd as emd_package
import numpy as np
import PyEMD
import pysdkit

from irisfuse import emd

from ._timing import Comparison, cpu_seconds, print_comparisons

N_IMFS, N_TRIALS, N_SIFTS, NOISE = 5, 20, 10, 0.2


def make_signals(*shape: int) -> np.ndarray:
    """Random walks with a little white noise, which have modes at every scale."""
    rng = np.random.default_rng(1)
    return rng.normal(size=shape).cumsum(axis=-1) + rng.normal(size=shape)


def pyemd_modes(signals: np.ndarray) -> list[np.ndarray]:
    modes = []
    for signal in signals:
        width = NOISE * signal.std() / np.ptp(signal)  # PyEMD scales its noise by the range.
        ensemble = PyEMD.EEMD(N_TRIALS, width, ext_EMD=PyEMD.EMD(FIXE=N_SIFTS), parallel=False)
        modes.append(ensemble.eemd(signal, max_imf=N_IMFS))
    return modes


def with_emd_package(signals: np.ndarray) -> None:
    sifting = {"stop_method": "fixed", "max_iters": N_SIFTS}
    for signal in signals:
        emd_package.sift.ensemble_sift(signal, N_TRIALS, NOISE, max_imfs=N_IMFS, imf_opts=sifting)


def compare() -> Iterator[Comparison]:
    for shape in [(8, 512), (1, 20_000)]:
        signals = make_signals(*shape)
        ours = partial(
            emd.eemd, signals, n_imfs=N_IMFS, n_trials=N_TRIALS, n_sifts=N_SIFTS, noise=NOISE, n_jobs=1
        )
        for name, peer in [("EMD-signal", pyemd_modes), ("emd", with_emd_package)]:
            peer(make_signals(1, 256))
            theirs = cpu_seconds(partial(peer, signals), warm_up=False)
            yield Comparison(f"EEMD, {shape[0]} x {shape[1]:,}", cpu_seconds(ours), name, theirs)

    # Both sift to the same stopping rule, and we take as many modes as the peer finds.
    signal = make_signals(4, 512)
    peer = partial(pysdkit.MEMD(n_dir=64).fit_transform, signal)
    n_imfs = len(peer()) - 1
    ours = partial(emd.meemd, signal, method="projections", n_imfs=n_imfs, n_sifts=None, noise=0, n_jobs=1)
    yield Comparison(
        "Multivariate EMD, 4 x 512", cpu_seconds(ours), "pysdkit", cpu_seconds(peer, warm_up=False)
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The peers' own warnings.
    print_comparisons(compare())
