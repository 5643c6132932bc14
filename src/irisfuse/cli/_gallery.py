"""Enrol, verify, identify, list and remove people in a gallery file."""

import argparse
import warnings
from typing import Any

from ._compare import outcome_of
from ._evaluate import add_data_arguments, load_data
from ._output import Exit, Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(name: str, act: Any, *, person: bool = False) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=act.__doc__, description=act.__doc__)
        command.add_argument("gallery", metavar="FILE", help="the gallery")
        if person:
            command.add_argument("identity", metavar="ID")
            command.add_argument("--eye", choices=["left", "right"])
        command.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print the result as JSON"
        )
        command.set_defaults(act=act, model=None, threshold=None)
        return command

    enroll, bulk = action("enroll", _enroll, person=True), action("import", _import)
    verify, identify = action("verify", _verify, person=True), action("identify", _identify)
    action("remove", _remove, person=True)
    action("list", _list)
    enroll.add_argument("images", nargs="+", metavar="IMAGE")
    add_data_arguments(bulk)
    for command in (enroll, bulk):
        command.add_argument("--model", metavar="FILE", help="a saved model, for a new gallery")
        command.add_argument(
            "--check-duplicates",
            action=argparse.BooleanOptionalAction,
            help="refuse an eye that has another identity",
        )
    for command in (verify, identify):
        command.add_argument("image", metavar="IMAGE")
    for command in (enroll, bulk, verify, identify):
        command.add_argument(
            "--threshold", type=float, help="the largest one-to-one distance that is a match"
        )
    identify.add_argument("--candidates", type=int, default=5, metavar="N", help="default: %(default)s")
    identify.add_argument("--exact", action="store_true", help="do without the coarse scan")


def run(args: argparse.Namespace) -> Outcome:
    from irisfuse import Gallery, load
    from irisfuse.exceptions import RejectionWarning

    model, creates = args.model and load(args.model), args.act in (_enroll, _import)
    with (
        Gallery(args.gallery, model=model, threshold=args.threshold, create=creates) as gallery,
        warnings.catch_warnings(action="ignore", category=RejectionWarning),  # Each is listed.
    ):
        return Outcome(*args.act(gallery, args))


def _enroll(gallery: Any, args: argparse.Namespace) -> Outcome:
    """Add images to an identity."""
    return _enrolled(
        gallery.enroll(args.identity, args.images, eye=args.eye, check_duplicates=args.check_duplicates), []
    )


def _import(gallery: Any, args: argparse.Namespace) -> Outcome:
    """Enrol a labelled folder."""
    from irisfuse.evaluation import drop_unreadable

    data, unreadable = drop_unreadable(load_data(args))
    result = gallery.enroll_many(
        map(str, data.identities), data.images, check_duplicates=args.check_duplicates
    )
    return _enrolled(result, unreadable)


def _verify(gallery: Any, args: argparse.Namespace) -> Outcome:
    """Decide whether an image shows an identity."""
    return outcome_of(gallery.verify(args.identity, args.image, eye=args.eye))


def _identify(gallery: Any, args: argparse.Namespace) -> Outcome:
    """Search for the identity that an image shows."""
    result = gallery.identify(args.image, n_candidates=args.candidates, exact=args.exact)
    lines = [f"{candidate.distance:.3f}  {_one_line(candidate.identity)}" for candidate in result.candidates]
    return outcome_of(result)._replace(text="\n".join([str(result), *lines]))


def _remove(gallery: Any, args: argparse.Namespace) -> Outcome:
    """Erase an identity's templates."""
    count = gallery.remove(args.identity, eye=args.eye)
    return Outcome(f"Templates removed: {count}", {"removed": count})


def _list(gallery: Any, args: argparse.Namespace) -> Outcome:
    """List who is enrolled."""
    identities = gallery.identities
    return Outcome("\n".join(map(_one_line, identities)), {"identities": identities})


def _enrolled(result: Any, unreadable: list[str]) -> Outcome:
    is_poor = any(refusal.duplicate_of is None for refusal in result.refusals)
    return Outcome(
        "\n".join([*unreadable, *map(str, result.refusals), str(result)]),
        {"enrolled": result.enrolled, "refusals": result.refusals, "unreadable": unreadable},
        Exit.SUCCESS if result else Exit.UNUSABLE if is_poor else Exit.ERROR,
    )


def _one_line(identity: str) -> str:
    return identity if identity.isprintable() else repr(identity)
