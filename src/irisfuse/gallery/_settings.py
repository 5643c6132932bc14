"""The model and the threshold that a gallery keeps."""

from collections.abc import Iterable
from typing import Any

from irisfuse._compare import decision_threshold
from irisfuse.core import classes_in, digest_model, dump_model, load_model
from irisfuse.exceptions import EncoderMismatchError, InputError
from irisfuse.templates import TemplateEncoder

from . import _tables
from ._database import Database

# What a fitted model has enrolled must stay out of the file, where `remove` could not reach it.
_ENROLLED = ("templates_",)


def create(database: Database, model: Any, threshold: float | None) -> None:
    """Make a gallery for this model, unless someone else is first."""
    encoder = TemplateEncoder(model)
    checked = decision_threshold(encoder.model, threshold)
    kept = None if threshold is None else checked
    settings = {
        "model": dump_model(encoder.model, omit=_ENROLLED),
        "encoder": encoder.digest,
        "threshold": kept,
        "decider": _decider(encoder, kept),
    }
    with database.creation() as db:
        if db is not None:
            _tables.create(db, settings)


def read(
    database: Database, model: Any, threshold: float | None, trusted: Iterable[Any]
) -> tuple[TemplateEncoder, float]:
    """Give the encoder and the threshold: the caller's, or else the file's."""
    with database.transaction() as db:
        content, digest, kept, decider = (
            _tables.setting(db, name) for name in ("model", "encoder", "threshold", "decider")
        )
    if model is None:
        encoder = TemplateEncoder(
            load_model(content, trusted=trusted, source=f"the model in {database.path}")
        )
        advice = "This installation cannot reproduce it. Use the one that made the gallery, or enrol again."
    else:
        encoder = TemplateEncoder(_copy(TemplateEncoder(model).model))
        advice = "Leave model= out to use the gallery's own."
    if encoder.digest != digest:
        raise EncoderMismatchError(
            f"The gallery {database.path} was made with the encoder {digest}, not {encoder.digest}. {advice}"
        )
    if threshold is None and kept is not None and _decider(encoder, kept) != decider:
        raise InputError(
            f"The threshold in the gallery {database.path} was set for another matcher, or is damaged. "
            "Pass threshold=."
        )
    return encoder, decision_threshold(encoder.model, kept if threshold is None else threshold)


def _decider(encoder: TemplateEncoder, threshold: Any) -> str:
    """Digest a threshold with the matcher that gives it its meaning, whoever that matcher has enrolled."""
    return digest_model([encoder.matcher, threshold], (*_ENROLLED, "classes_", "spread_", "starts_"))


def _copy(model: Any) -> Any:
    """Give the model as the file would, safe from the caller's later changes."""
    return load_model(dump_model(model, omit=_ENROLLED), trusted=classes_in(model))
