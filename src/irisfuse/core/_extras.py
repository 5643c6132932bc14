"""Optional dependencies."""

from importlib import import_module
from types import ModuleType

from irisfuse.exceptions import MissingExtraError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional module, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {module}, which is part of the extra irisfuse[{extra}]. "
            f'In a checkout, install it with: pip install ".[{extra}]"'
        ) from error
