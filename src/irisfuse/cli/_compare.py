"""Decide whether two images show the same eye."""

import argparse
import dataclasses
from typing import Any

from ._output import Exit, Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="an image of an eye")
    parser.add_argument("b", metavar="B", help="another")
    parser.add_argument("--threshold", type=float, help="the largest distance that is a match")


def run(args: argparse.Namespace) -> Outcome:
    from irisfuse import compare

    return outcome_of(compare(args.a, args.b, threshold=args.threshold))


def outcome_of(decision: Any) -> Outcome:
    status = {"match": Exit.SUCCESS, "no_match": Exit.NO_MATCH, "unusable": Exit.UNUSABLE}[decision.status]
    return Outcome(str(decision), {**dataclasses.asdict(decision), "match": decision.match}, status)
