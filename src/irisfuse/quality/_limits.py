"""Checks of the limits that are set on measures."""

import math
from numbers import Real
from typing import Any

from irisfuse.exceptions import InputError


def check_limit(name: str, value: Any) -> float:
    """Give a number that is not NaN, which would let everything through, or raise."""
    if not isinstance(value, Real) or math.isnan(value):
        raise InputError(f"{name} must be a number, not {value!r}.")
    return float(value)


def check_range(name: str, value: Any) -> tuple[float, float]:
    """Give (lowest, highest), with an infinity for ``None``, or raise."""
    try:
        low, high = value
    except (TypeError, ValueError):
        raise InputError(
            f"The limits of {name} are (lowest, highest), with None for no limit, not {value!r}."
        ) from None
    low = -math.inf if low is None else check_limit(f"The lowest {name}", low)
    high = math.inf if high is None else check_limit(f"The highest {name}", high)
    if low > high:
        raise InputError(f"The lowest {name}, {low:g}, is above the highest, {high:g}.")
    return low, high
