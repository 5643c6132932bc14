"""What a gallery answers."""

from dataclasses import dataclass
from typing import NamedTuple

from irisfuse._compare import Decision


@dataclass(frozen=True)
class Candidate:
    """An enrolled identity, with the distance and the eye of its nearest template."""

    identity: str
    distance: float
    eye: str | None = None


@dataclass(frozen=True)
class Identification(Decision):
    """The result of a search: a :class:`~irisfuse.Decision` on the nearest identity.

    Attributes
    ----------
    identity : str or None
        Who it is, or ``None`` unless the status is a match.
    candidates : tuple of Candidate
        The nearest identities in order, whether they match or not.
    """

    identity: str | None = None
    candidates: tuple[Candidate, ...] = ()

    def __str__(self) -> str:
        return f"{self.identity!r}, {super().__str__()}" if self.match else super().__str__()


@dataclass(frozen=True)
class Refusal:
    """An image that was not enrolled.

    Attributes
    ----------
    place : int
        Its position among the images given.
    identity, reason : str
    source : str or None
        Its file.
    duplicate_of : str or None
        The other identity that has this eye, if that is the reason.
    """

    place: int
    identity: str
    reason: str
    source: str | None = None
    duplicate_of: str | None = None

    def __str__(self) -> str:
        return f"{self.source or f'image {self.place}'}: {self.reason}"


@dataclass(frozen=True)
class Enrolment:
    """How many images were stored, and why the others were not."""

    enrolled: int
    refusals: tuple[Refusal, ...] = ()

    def __bool__(self) -> bool:
        return self.enrolled > 0

    def __str__(self) -> str:
        return f"Enrolled {self.enrolled:,} of {self.enrolled + len(self.refusals):,} images."


class Entry(NamedTuple):
    """A stored template. A free slot has no identity."""

    slot: int
    revision: int
    identity: str | None
    eye: str | None
    content: bytes
