"""Checks of parameters, with errors that name them."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from irisfuse.exceptions import InputError


def check_count(name: str, value: Any, *, least: int = 1, most: int = 10**6) -> int:
    """Give a whole number that lies in range, or raise."""
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def check_positive(name: str, value: Any, *, most: float = math.inf) -> float:
    """Give a finite number above zero, or raise."""
    if not (isinstance(value, Real) and 0 < float(value) <= most and math.isfinite(value)):
        limit = f" and at most {most:g}" if math.isfinite(most) else ""
        raise InputError(f"{name} must be a number above 0{limit}, not {value!r}.")
    return float(value)


def check_share(name: str, value: Any, most: float = 1.0) -> float:
    """Give a number from 0 to ``most``, such as a share or a probability, or raise."""
    if not (isinstance(value, Real) and 0 <= float(value) <= most):
        raise InputError(f"{name} must be a number from 0 to {most:g}, not {value!r}.")
    return float(value)


def check_shape(name: str, value: Any, *, most: int = 2**14) -> tuple[int, int]:
    """Give a pair (rows, columns) of whole numbers from 1, or raise."""
    try:
        rows, columns = (check_count(name, side, most=most) for side in value)
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be (rows, columns), two whole numbers from 1 to {most:,}, not {value!r}."
        ) from None
    return rows, columns


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """Give one of the choices, or raise."""
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value
