"""Reaching a matcher's members by name."""

from typing import Any, Self

from sklearn.base import BaseEstimator

from irisfuse.core import name_steps


class NamedMembers(BaseEstimator):
    """Makes each of ``members`` a parameter, ``name``, and its own parameters ``name__parameter``."""

    members: Any

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the parameters, and if ``deep``, those of the members that were given."""
        params: dict[str, Any] = super().get_params(deep=False)
        if deep and isinstance(self.members, list | tuple):
            for name, member in self._named_members():
                own = member.get_params() if hasattr(member, "get_params") else {}
                params |= {name: member} | {f"{name}__{key}": value for key, value in own.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set the parameters, a member as ``name``, or its parameters as ``name__parameter``."""
        super().set_params(**{key: params.pop(key) for key in self.get_params(deep=False) if key in params})
        if params:
            self.members = [(name, params.pop(name, member)) for name, member in self._named_members()]
            super().set_params(**params)
        return self

    def _named_members(self) -> list[tuple[str, Any]]:
        return name_steps(self.members)
