"""Consecutive stages as one lazy computation for each image.

A chain pulls each image through all its stages before it reads the next, so few full-size
images are alive at once. With a cache it pulls only from the last stage that has no entry.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ._cache import Cache
from ._fingerprint import digest_image, digest_stage
from ._reading import name_of, read_image
from ._sample import Sample

_LARGEST_STORED_IMAGE = 256 * 256


@dataclass
class Job:
    """One input on its way through a chain."""

    image: Any
    shared: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return digest_image(self.image)


def _read(jobs: Sequence[Job]) -> Iterator[Any]:
    return (job.image if isinstance(job.image, Mapping) else read_image(job.image) for job in jobs)


@dataclass(frozen=True)
class Chain:
    """A recipe for one row per job: a sample, features, or a rejection."""

    cache: Cache | None = None
    run: Callable[[Sequence[Job]], Iterator[Any]] = _read
    key: str = ""

    def then(self, stage: Any, stream: Callable[[Iterable[Any]], Iterator[Any]]) -> "Chain":
        """Append a stage, whose ``stream`` yields one row for each that it takes."""
        if self.cache is None:
            return Chain(None, lambda jobs: stream(self.run(jobs)))
        key = _join(self.key, digest_stage(stage))
        return Chain(self.cache, _CachedStep(self, stream, self.cache, key), key)

    def elsewhere(self, stream: Callable[[Iterable[Any]], Iterator[Any]]) -> "Chain":
        """Give a chain whose rows ``stream`` makes from the inputs in other processes, to cache them here."""
        inputs, key = Chain(run=lambda jobs: (job.image for job in jobs)), _join(self.key, "elsewhere")
        return Chain(self.cache, _CachedStep(inputs, stream, self.cache, key), key) if self.cache else self

    def fork(self) -> "Chain":
        """Give a chain that several branches can pull from, computing each row once."""
        token = object()

        def run(jobs: Sequence[Job]) -> Iterator[Any]:
            missing = [job for job in jobs if token not in job.shared]
            for job, row in zip(missing, self.run(missing), strict=True):
                job.shared[token] = row
            return (job.shared[token] for job in jobs)

        return Chain(self.cache, run, self.key)

    def merge(self, stage: Any, branches: Sequence["Chain"], join: Callable[..., Any]) -> "Chain":
        """Join the rows of several branches, which are cached one by one."""
        key = self.cache and _join(self.key, digest_stage(stage))
        return Chain(
            self.cache, lambda jobs: map(join, *(branch.run(jobs) for branch in branches)), key or ""
        )


@dataclass(frozen=True)
class _Notes:
    """All that a stage added to an image that it left alone, which is far smaller than the image."""

    mask: bytes
    fields: dict[str, Any]

    @classmethod
    def of(cls, sample: Sample) -> "_Notes":
        fields = {name: getattr(sample, name) for name in ("geometry", "rejection", "unwrapped")}
        return cls(
            zlib.compress(np.packbits(sample.mask).tobytes(), 1), {**fields, "quality": {**sample.quality}}
        )

    def onto(self, sample: Sample) -> Sample:
        bits = np.unpackbits(np.frombuffer(zlib.decompress(self.mask), np.uint8), count=sample.mask.size)
        return sample.replace(mask=bits.reshape(sample.mask.shape), **self.fields)


@dataclass(frozen=True)
class _CachedStep:
    upstream: Chain
    stream: Callable[[Iterable[Any]], Iterator[Any]]
    cache: Cache
    key: str

    def __call__(self, jobs: Sequence[Job]) -> Iterator[Any]:
        keys = [_join(self.key, job.digest) for job in jobs]
        entries = [self.cache.get(key) for key in keys]
        noted = self.upstream.run(
            [j for j, entry in zip(jobs, entries, strict=True) if isinstance(entry, _Notes)]
        )
        computed = self._compute([job for job, entry in zip(jobs, entries, strict=True) if entry is None])
        for job, key, entry in zip(jobs, keys, entries, strict=True):
            if entry is None:
                row, entry = next(computed)
                if entry is not None:
                    self.cache.put(key, entry)
                yield row
            elif isinstance(entry, _Notes):
                yield entry.onto(next(noted))
            else:
                yield entry.replace(source=name_of(job.image)) if isinstance(entry, Sample) else entry

    def _compute(self, jobs: Sequence[Job]) -> Iterator[tuple[Any, Any]]:
        """Yield each row, with what to store for it."""
        last_image = None

        def watch(row: Any) -> Any:
            nonlocal last_image
            last_image = getattr(row, "image", None)
            return row

        for row in self.stream(map(watch, self.upstream.run(jobs))):
            if not isinstance(row, Sample):
                yield row, row
            elif row.image is last_image:
                yield row, _Notes.of(row)
            else:
                yield row, row if row.unwrapped or row.mask.size <= _LARGEST_STORED_IMAGE else None


def _join(*digests: str) -> str:
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()
