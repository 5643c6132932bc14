"""Find unreadable files, copies and wrong labels in a labelled folder."""

import argparse

from ._evaluate import add_data_arguments, load_data
from ._output import Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("--threshold", type=float, help="the largest distance that is a match")


def run(args: argparse.Namespace) -> Outcome:
    from irisfuse import audit

    findings = audit(load_data(args), threshold=args.threshold)
    return Outcome(str(findings), findings.to_dict())
