"""Spreading work over threads, and showing its progress."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import joblib

from irisfuse.exceptions import InputError

T = TypeVar("T")

_QUIET_SECONDS = 2


def count_workers(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``. ``None`` follows :func:`joblib.parallel_config`, and else takes every core."""
    if n_jobs is None:
        n_jobs = joblib.parallel.get_active_backend()[1] or -1
    if n_jobs == 0:
        raise InputError("n_jobs=0 has no meaning: give a number of threads, or -1 for every core.")
    return n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1)


def progress(total: int, label: str, unit: str = "image") -> Any:
    """Make a progress bar that appears only on long work, in a terminal or a notebook."""
    from tqdm import tqdm

    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(total=total, desc=label, unit=unit, delay=_QUIET_SECONDS, leave=False, disable=not watched)


def map_chunks(
    work: Callable[[Any], T],
    items: Any,
    *,
    max_size: int,
    n_jobs: int | None = None,
    label: str = "",
    unit: str = "image",
) -> Iterator[T]:
    """Call ``work`` on consecutive slices of ``items``, in threads, and yield the results in order."""
    total = len(items)
    workers = count_workers(n_jobs) if total > 1 else 1
    size = max(min(max_size, -(-total // workers)), 1)
    if total <= size:
        yield from [work(items)] if total else []
        return
    starts = range(0, total, size)
    pool = joblib.Parallel(min(workers, len(starts)), prefer="threads", return_as="generator", batch_size=1)
    results = pool(joblib.delayed(work)(items[start : start + size]) for start in starts)
    with progress(total, label, unit) as bar:
        for start, result in zip(starts, results, strict=True):
            bar.update(min(size, total - start))
            yield result
