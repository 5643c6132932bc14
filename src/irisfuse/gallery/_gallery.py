"""Enrolling people, and later verifying or identifying them."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from irisfuse._compare import Decision, Status
from irisfuse.core import Pipeline, Rejection, as_inputs, check_choice, check_count, check_positive, name_of
from irisfuse.exceptions import (
    DuplicateError,
    InputError,
    InputTypeError,
    MissingFileError,
    RejectionWarning,
    UnknownIdentityError,
    UnusableImageError,
)
from irisfuse.templates import Template

from . import _settings, _tables
from ._database import Database
from ._duplicates import DuplicateCheck
from ._index import Index
from ._results import Candidate, Enrolment, Entry, Identification, Refusal
from ._tightening import tightened

_MOST_UNASKED_PAIRS = 200_000_000  # About a minute on one core.
_MOST_TO_SEARCH_EXACTLY = 16_384
_FIRST_NOMINEES, _MOST_NOMINEES = 32, 4096


class Gallery:
    """Enrolled people's templates in one SQLite file, which threads and processes may share.

    Wherever a method takes an image, it also takes a :class:`~irisfuse.Template`.

    Parameters
    ----------
    path : path
        A new file is private to its owner.
    model : Pipeline, optional
        One that compares pairs; :func:`irisfuse.recipes.default` by default. A new gallery keeps it, so
        leave it out from then on. A model with another encoder is refused.
    threshold : float, optional
        The largest one-to-one distance that is a match; the model's own by default. A new gallery keeps
        it. For an existing one, it holds for this object alone. Searches tighten it as the gallery grows.
    create : bool
        Whether to make the file if there is none.
    timeout : float
        The seconds to wait while someone else holds the file.
    trusted : sequence of classes and functions
        Your own stages in the kept model, as for :func:`irisfuse.load`.

    Attributes
    ----------
    encoder : TemplateEncoder
        Makes templates that this gallery takes.
    threshold : float

    Examples
    --------
    >>> import tempfile
    >>> from irisfuse.datasets import make_eyes
    >>> ann, ann_again, stranger, _ = make_eyes(2, 2).images
    >>> with tempfile.TemporaryDirectory() as folder, Gallery(f"{folder}/staff.db") as gallery:
    ...     print(gallery.enroll("ann", [ann]))
    ...     print(gallery.identify(ann_again).identity, gallery.verify("ann", stranger).match)
    Enrolled 1 of 1 images.
    ann False
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        model: Pipeline | None = None,
        threshold: float | None = None,
        create: bool = True,
        timeout: float = 120.0,
        trusted: Iterable[Any] = (),
    ) -> None:
        self.path = Path(path).expanduser().resolve()
        self._database = Database(self.path, check_positive("timeout", timeout, most=10**6))
        if not self._database.is_gallery():
            if not create:
                raise MissingFileError(f"There is no gallery at {path}.")
            _settings.create(self._database, model, threshold)
        self.encoder, self.threshold = _settings.read(self._database, model, threshold, trusted)
        self._index: Index | None = Index(self._database)

    @property
    def model(self) -> Pipeline:
        """The model in use."""
        return self.encoder.model

    @property
    def identities(self) -> list[str]:
        """Who is enrolled, in order."""
        with self._transaction() as db:
            return _tables.identities(db)

    def enroll(
        self, identity: str, images: Any, *, eye: str | None = None, check_duplicates: bool = True
    ) -> Enrolment:
        """Add one or more images to a new or an enrolled identity. Once it returns, they are on the disk.

        Poor images are left out, with a warning. If it raises, nothing was stored.

        Parameters
        ----------
        identity : str
            Any text.
        images : image or sequence of images
        eye : {"left", "right"}, optional
        check_duplicates : bool
            Whether to refuse an eye that is enrolled under another identity.

        Raises
        ------
        UnusableImageError
            If no image is good enough.
        DuplicateError
        """
        images = _as_images(images)
        result = self._enrol(
            [identity] * len(images), images, [eye] * len(images), check_duplicates is not False
        )
        if twin := next((refusal for refusal in result.refusals if refusal.duplicate_of is not None), None):
            raise DuplicateError(
                f"Cannot enrol {identity!r}: {twin.reason}. To allow it, turn the duplicate check off."
            )
        if not result:
            raise UnusableImageError(f"Cannot enrol {identity!r}: {'; '.join(map(str, result.refusals))}.")
        return _warned(result)

    def enroll_many(
        self,
        identities: Iterable[str],
        images: Iterable[Any],
        *,
        eyes: Iterable[str | None] | None = None,
        check_duplicates: bool | None = None,
    ) -> Enrolment:
        """Enrol each image under its identity, in one transaction. Refusals are listed, with a warning.

        Parameters
        ----------
        identities, images, eyes : sequences of equal length
        check_duplicates : bool, optional
            The check's time grows with the square of the size. By default it is made, but an import
            that needs over 200 million comparisons raises until you choose.
        """
        if isinstance(identities, str) or isinstance(eyes, str):
            raise InputTypeError(
                "enroll_many takes an identity and an eye for each image. For one, use enroll."
            )
        identities, images = list(identities), as_inputs(images)
        eyes = [None] * len(images) if eyes is None else list(eyes)
        if not len(identities) == len(images) == len(eyes):
            raise InputError(
                f"There are {len(images)} images, {len(identities)} identities and {len(eyes)} eyes."
            )
        with self._transaction() as db:
            pairs = len(images) * (_tables.extent(db)[0] + len(images) // 2)
        if check_duplicates is None and pairs > _MOST_UNASKED_PAIRS:
            raise InputError(
                f"Checking for duplicates would take {pairs:,} comparisons. Pass check_duplicates=True "
                "to wait for them, or False if each eye is known to have one identity."
            )
        return _warned(self._enrol(identities, images, eyes, check_duplicates is not False))

    def verify(self, identity: str, image: Any, *, eye: str | None = None) -> Decision:
        """Decide whether an image shows this identity, by the nearest of its templates or of one eye's.

        The result is true only for a match. An identity that is not enrolled raises.
        """
        [probe], entries = self.encoder.encode([image]), self._entries(identity, eye)
        threshold = self._tightened(len(entries))
        if isinstance(probe, Rejection):
            return Decision.of(np.inf, threshold, probe.reason)
        return Decision.of(min(self._distances(probe, entries)), threshold)

    def identify(self, image: Any, *, n_candidates: int = 5, exact: bool = False) -> Identification:
        """Search for the identity that an image shows. The first call reads the templates into memory.

        Parameters
        ----------
        image : image
        n_candidates : int
            How many of the nearest identities to list.
        exact : bool
            Whether to do without the coarse scan that shortens a search of over 16,384 templates.
        """
        n_candidates = check_count("n_candidates", n_candidates)
        [probe], view = self.encoder.encode([image]), self._open_index().view()
        n_templates = int(np.count_nonzero(view.live))
        threshold = self._tightened(n_templates)
        if isinstance(probe, Rejection):
            return Identification(Status.UNUSABLE, np.inf, threshold, probe.reason)
        self._require_form(probe)
        # The scan's short list is too short for a long list of candidates.
        exact = exact or n_templates <= max(_MOST_TO_SEARCH_EXACTLY, 1000 * n_candidates)
        [distances] = view.distances(
            self.encoder.matcher, self.encoder.gather([probe]), exact, self.model.n_jobs
        )
        slots = np.flatnonzero(distances < np.inf)
        candidates = self._candidates(probe, slots[np.argsort(distances[slots], kind="stable")], n_candidates)
        if not candidates and (len(slots) or not n_templates):
            return Identification(Status.NO_MATCH, np.inf, threshold)
        decision = Decision.of(candidates[0].distance if candidates else np.inf, threshold)
        identity = candidates[0].identity if decision else None
        return Identification(**vars(decision), identity=identity, candidates=candidates)

    def remove(self, identity: str, *, eye: str | None = None) -> int:
        """Erase an identity's templates, or one eye's, and count them. One that is not enrolled raises."""
        _check_label(identity, eye)
        with self._transaction(write=True) as db:
            count = _tables.erase(db, identity, eye)
        if not count:
            raise _unknown(identity, eye)
        return count

    def templates(self, identity: str, *, eye: str | None = None) -> list[Template]:
        """Give an identity's templates, oldest first."""
        return [Template.from_bytes(entry.content) for entry in self._entries(identity, eye)]

    def close(self) -> None:
        """Free the memory. Everything is on the disk already."""
        self._index = None

    def __contains__(self, identity: str) -> bool:
        _check_label(identity, None)
        with self._transaction() as db:
            return bool(_tables.entries_of(db, identity))

    def __len__(self) -> int:
        with self._transaction() as db:
            return _tables.count_identities(db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Gallery({str(self.path)!r})"

    def _open_index(self) -> Index:
        if (index := self._index) is None:
            raise InputError(f"{self!r} is closed. Open it again.")
        return index

    def _transaction(self, write: bool = False) -> Any:
        self._open_index()
        return self._database.transaction(write)

    def _tightened(self, n_tries: int, newcomers: Mapping[str, Template] | None = None) -> float:
        return tightened(self.threshold, n_tries, self.encoder, self._database, newcomers or {})

    def _require_form(self, template: Template) -> None:
        with self._transaction() as db:
            (_tables.form(db) or template.form).require(template.form)

    def _entries(self, identity: str, eye: str | None) -> list[Entry]:
        _check_label(identity, eye)
        with self._transaction() as db:
            entries = _tables.entries_of(db, identity, eye)
        if not entries:
            raise _unknown(identity, eye)
        return entries

    def _distances(self, probe: Template, entries: list[Entry]) -> list[float]:
        references = _tables.as_block(probe.form, entries)
        return list(self.encoder.distances([probe], references)[0].tolist()) if entries else []

    def _candidates(self, probe: Template, slots: Any, count: int) -> tuple[Candidate, ...]:
        """Read the nominated slots, nearest first, until they give enough identities."""
        nearest: dict[str | None, Candidate] = {}
        start, step = 0, _FIRST_NOMINEES
        while start < len(slots) and len(nearest) < count:
            with self._transaction() as db:
                entries = _tables.entries_at(db, slots[start : start + step].tolist())
            for distance, entry in zip(self._distances(probe, entries), entries, strict=True):
                if distance < getattr(nearest.get(entry.identity), "distance", np.inf):
                    nearest[entry.identity] = Candidate(str(entry.identity), distance, entry.eye)
            start, step = start + step, min(4 * step, _MOST_NOMINEES)
        return tuple(sorted(nearest.values(), key=lambda candidate: candidate.distance)[:count])

    def _enrol(
        self, identities: Sequence[str], images: list[Any], eyes: Sequence[Any], check: bool
    ) -> Enrolment:
        self._open_index()
        for identity, eye in zip(identities, eyes, strict=True):
            _check_label(identity, eye)
        results = self.encoder.encode(images, enrolment=True)
        rows = [row for row in zip(identities, eyes, results, strict=True) if isinstance(row[2], Template)]
        twins = self._store(rows, check) if rows else {}
        refusals = []
        for place, (identity, result) in enumerate(zip(identities, results, strict=True)):
            if (twin := twins.get(identity)) is not None:
                reason = f"this eye is already enrolled as {twin!r}"
            elif isinstance(result, Rejection):
                reason = result.reason
            else:
                continue
            refusals.append(Refusal(place, str(identity), reason, name_of(images[place]), twin))
        return Enrolment(len(images) - len(refusals), tuple(refusals))

    def _store(self, rows: Sequence[tuple[str, Any, Any]], check: bool) -> dict[str, str]:
        """Store (identity, eye, template) rows. Give each refused identity, with the one that has its eye."""
        identities, templates = [row[0] for row in rows], [row[2] for row in rows]
        self._require_form(templates[0])
        duplicates = None
        if check:
            view, newcomers = self._open_index().view(), dict(zip(identities, templates, strict=True))
            threshold = self._tightened(int(view.live.sum()) + len(rows), newcomers)
            duplicates = DuplicateCheck(self.encoder, templates, identities, threshold)
            duplicates.start(self._database, view)
        with self._transaction(write=True) as db:
            twins = duplicates.finish(db) if duplicates else {}
            _tables.add(db, [row for row in rows if row[0] not in twins])
        return twins


def _as_images(images: Any) -> list[Any]:
    try:
        listed = as_inputs(images)
    except (InputError, InputTypeError):  # It refuses a lone image.
        return [images]
    if not listed:
        raise InputError("There is no image to enrol.")
    return listed


def _check_label(identity: Any, eye: Any) -> None:
    if not isinstance(identity, str):
        raise InputTypeError(f"An identity is text, not {type(identity).__name__}. Convert it with str().")
    if eye is not None:
        check_choice("eye", eye, ("left", "right"))


def _unknown(identity: str, eye: str | None) -> UnknownIdentityError:
    return UnknownIdentityError(
        f"{identity!r} has no {eye} eye enrolled." if eye else f"{identity!r} is not enrolled."
    )


def _warned(result: Enrolment) -> Enrolment:
    if result.refusals:
        warnings.warn(f"{result} Left out first: {result.refusals[0]}.", RejectionWarning, stacklevel=3)
    return result
