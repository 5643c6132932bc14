"""Timing in CPU seconds, which other work on the machine hardly changes, and printing the results."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

ONE_CORE = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "LOKY_MAX_CPU_COUNT"), "1"
)


def cpu_seconds(work: Callable[[], object], *, budget: float = 0.5, warm_up: bool = True) -> float:
    """The median CPU time of ``work()``, over all threads, repeated for ``budget`` seconds."""
    if warm_up:
        work()
    times: list[float] = []
    deadline = time.process_time() + budget
    while not times or time.process_time() < deadline:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """The wall and CPU seconds of one call."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


class Comparison(NamedTuple):
    """Our time for some work beside a peer's, in seconds."""

    work: str
    ours: float
    peer: str
    theirs: float


def format_seconds(seconds: float) -> str:
    """Write a duration to three figures, in the unit that suits it."""
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print an aligned Markdown table."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)), "|")


def print_comparisons(comparisons: Iterable[Comparison]) -> None:
    """Print each comparison with its speed-up."""
    print_table(
        ["Work", "irisfuse", "Peer", "Peer's time", "Speed-up"],
        [
            [work, format_seconds(ours), peer, format_seconds(theirs), f"{theirs / ours:,.1f}x"]
            for work, ours, peer, theirs in comparisons
        ],
    )
