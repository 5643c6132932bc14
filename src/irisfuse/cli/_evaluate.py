"""Measure a recipe's error rates on a labelled folder."""

import argparse
import warnings
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from irisfuse.exceptions import InputError

from ._output import Outcome

if TYPE_CHECKING:
    from irisfuse.datasets import Dataset


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a folder of eye images, or a CSV table of them")
    parser.add_argument("--layout", help="how paths give labels, such as iitd or folders (default: detected)")
    parser.add_argument(
        "--encoding", default="utf-8-sig", help="the table's, such as cp1252 (default: UTF-8)"
    )


def load_data(args: argparse.Namespace) -> "Dataset":
    """Load what :func:`add_data_arguments` names. Missing files stay in, for the command to list."""
    from irisfuse.datasets import load_folder

    return load_folder(args.folder, args.layout, encoding=args.encoding, keep_missing=True)


def configure(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("--recipe", default="default", metavar="NAME", help="such as meemd_fusion")
    parser.add_argument("--variant", help="a paper's recipe as published, or our best")
    parser.add_argument("--backbones", metavar="A,B", help="the recipe's networks, such as vgg16,resnet50")
    parser.add_argument(
        "--protocol",
        help="identification, verification, claims or open-set "
        "(default: verification if the recipe compares pairs, else identification)",
    )
    parser.add_argument("--split", type=_split, help="5 for folds, 0.2 to hold out, first-3, or session")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--cache", metavar="DIR", help="keep each image's results here, to resume a run")
    parser.add_argument("--html", type=_output, metavar="FILE", help="save the report as one page")
    parser.add_argument("--pictures", action="store_true", help="show the worst pairs of eyes on that page")
    parser.add_argument("--scores", type=_output, metavar="FILE", help="save each pair's distance as CSV")
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: all cores)")


def run(args: argparse.Namespace) -> Outcome:
    import joblib

    from irisfuse import evaluation, recipes

    if args.pictures and not args.html:
        raise InputError("--pictures needs --html, the page that shows them.")
    options = {"backbones": args.backbones.split(",")} if args.backbones else {}
    options |= {"variant": args.variant} if args.variant else {}
    model = recipes.by_name(args.recipe, random_state=args.seed, **options).set_params(n_jobs=args.jobs)
    with joblib.parallel_config(n_jobs=args.jobs):
        data, unreadable = evaluation.drop_unreadable(load_data(args))
    for cause in unreadable:
        warnings.warn(cause, stacklevel=1)
    report = evaluation.evaluate(
        model, data, args.protocol, split=args.split, memory=args.cache, random_state=args.seed
    )
    if args.html:
        report.to_html(args.html, pictures=args.pictures)
    if args.scores:
        report.save_scores(args.scores)
    text = f"{report}\nUnreadable files left out: {len(unreadable)}" if unreadable else str(report)
    return Outcome(text, {**report.to_dict(), "unreadable": unreadable})


def _split(text: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def _output(text: str) -> Path:
    """Refuse a hopeless path now, rather than after a long run."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{text} must be a file in a folder that exists")
    return path
