"""Recipes chosen by text, as on a command line."""

import inspect
from typing import Any

from irisfuse import recipes
from irisfuse.core import Pipeline
from irisfuse.exceptions import InputError


def names() -> list[str]:
    """List the recipes.

    Examples
    --------
    >>> "meemd_fusion" in names()
    True
    """
    return sorted(set(dir(recipes)) - {"by_name", "names"})


def by_name(name: str, **options: Any) -> Pipeline:
    """Make the recipe of this name, in which a hyphen may stand for an underscore.

    Examples
    --------
    >>> list(by_name("meemd-fusion", backbones=["resnet50"])["fusion"].named_transformers)
    ['meemd', 'lbp', 'resnet50']
    """
    key = name.replace("-", "_")
    if key not in names():
        raise InputError(f"There is no recipe {name!r}. The recipes are {', '.join(names())}.")
    recipe = getattr(recipes, key)
    accepted = inspect.signature(recipe).parameters
    if strays := sorted(set(options) - set(accepted)):
        raise InputError(f"The recipe {key} has no option {strays[0]}. It takes {', '.join(accepted)}.")
    return recipe(**options)
