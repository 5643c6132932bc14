"""Spreading work over threads or a cluster, and showing its progress."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import joblib

from irisfuse.exceptions import InputError

from ._cluster import Shard, active_client, map_on_cluster, map_on_shards

T = TypeVar("T")

_QUIET_SECONDS = 2


def count_workers(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``. ``None`` follows :func:`joblib.parallel_config`, and else takes every core."""
    n_jobs = _configured(n_jobs)
    if n_jobs == 0:
        raise InputError("n_jobs=0 has no meaning: give a number of threads, or -1 for every core.")
    return n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1)


def cluster_for(n_jobs: int | None) -> Any:
    """Give the Dask client that takes portable work, if there is one. ``n_jobs=1`` keeps the work here."""
    return None if _configured(n_jobs) == 1 else active_client()


def _configured(n_jobs: int | None) -> int:
    return joblib.parallel.get_active_backend()[1] or -1 if n_jobs is None else n_jobs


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
    portable: bool = False,
) -> Iterator[T]:
    """Call ``work`` on consecutive slices of ``items``, in threads, and yield the results in order.

    ``portable`` work changes nothing in place and is worth sending, so a Dask client's workers run it,
    or the processes that :func:`joblib.parallel_config` asks for.
    """
    total = len(items)
    client = cluster_for(n_jobs) if portable and total > 1 else None
    workers = (
        1 if total <= 1 else max(sum(client.nthreads().values()), 2) if client else count_workers(n_jobs)
    )
    rounds = max(-(-total // (workers * max(max_size, 1))), 1)
    size = max(-(-total // (workers * rounds)), 1)  # Equal shares, so that no worker is left idle at the end.
    if total <= size:
        yield from [work(items)] if total else []
        return
    starts = range(0, total, size)
    chunks = (items[start : start + size] for start in starts)
    if client:
        results = map_on_cluster(client, work, chunks)
    else:
        threads = {"prefer": "threads"} if portable else {"require": "sharedmem"}
        pool = joblib.Parallel(min(workers, len(starts)), return_as="generator", batch_size=1, **threads)
        results = pool(map(joblib.delayed(work), chunks))
    with progress(total, label, unit) as bar:
        for start, result in zip(starts, results, strict=True):
            bar.update(min(size, total - start))
            yield result


def map_shards(work: Callable[[Any], T], shards: Sequence[Shard], *, n_jobs: int | None = None) -> list[T]:
    """Call ``work`` on each shard's value, in threads or on the Dask workers that keep the shards."""
    if len(shards) > 1 and (client := cluster_for(n_jobs)):
        return map_on_shards(client, work, shards)
    chunks = map_chunks(
        lambda chunk: [work(shard.value) for shard in chunk], shards, max_size=len(shards), n_jobs=n_jobs
    )
    return [result for chunk in chunks for result in chunk]
