"""The one way in which kernels are compiled."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile with Numba, free of the GIL, and cached on disk where there is somewhere to write."""
    if function is None:
        return partial(kernel, **options)
    options = {"nogil": True, "error_model": "numpy", **options}
    # Numba's cache watches a kernel's own file, but not the neighbours whose kernels it takes in.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):x}"
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # A read-only install with no writable home.
        return numba.njit(function, **options)


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
