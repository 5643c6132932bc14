"""Running work on a Dask cluster, when the caller has started a client.

All that a task needs stays in its graph, so Dask can run it again when a worker dies.
"""

import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from typing import Any

import joblib

_TASKS_PER_THREAD = 4


def active_client() -> Any:
    """Give Dask's default client, or ``None``. A task that is already on a worker stays there."""
    distributed = sys.modules.get("distributed")
    if distributed is None:
        return None
    try:
        distributed.get_worker()
    except ValueError:
        try:
            client = distributed.default_client()
        except ValueError:
            return None
        return client if client.status == "running" and not client.asynchronous else None
    return None


class Shard:
    """A value that a cluster keeps on a worker between calls. Make a new shard when the value changes."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self._future: Any = None

    def on(self, client: Any) -> Any:
        """Give the value's future, sending it first if need be."""
        future = self._future
        if future is None or future.client is not client or future.cancelled():
            future = self._future = _submit(client, pickle.loads, _pickled(self.value))
        return future


def map_on_cluster(client: Any, work: Callable[[Any], Any], chunks: Iterable[Any]) -> Iterator[Any]:
    """Yield ``work(chunk)`` in order, with a bounded number of tasks under way."""
    threads = client.nthreads()
    sent = _submit(client, bytes, _pickled(work))
    # Dask runs a task where its inputs are, so each worker unpacks a copy and takes its turn.
    copies = [
        _submit(client, pickle.loads, sent, workers=address, allow_other_workers=True)
        for address in threads or [None]
    ]
    pending: deque[Any] = deque()
    for chunk, copy in zip(chunks, cycle(copies)):
        pending.append(_submit(client, _run, copy, _pickled(chunk)))
        if len(pending) > _TASKS_PER_THREAD * sum(threads.values()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def map_on_shards(client: Any, work: Callable[[Any], Any], shards: Iterable[Shard]) -> list[Any]:
    """Give ``work(shard.value)`` for each shard, from the worker that holds it."""
    sent = _pickled(work)
    return list(client.gather([_submit(client, _run, sent, shard.on(client)) for shard in shards]))


def _run(*task: Any) -> Any:
    work, value = (pickle.loads(part) if isinstance(part, bytes) else part for part in task)
    with joblib.parallel_config(n_jobs=1):  # The worker's threads are all in use.
        return work(value)


def _pickled(value: Any) -> bytes:
    """Keep Dask from searching a value for keys and tasks of its own."""
    import cloudpickle

    return bytes(cloudpickle.dumps(value))


def _submit(client: Any, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    import dask

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        return client.submit(function, *arguments, pure=False, **options)
