"""Recognise some synthetic eyes, with no data and no download."""

import argparse

from ._output import Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")


def run(args: argparse.Namespace) -> Outcome:
    from irisfuse import compare, datasets, evaluate, recipes

    eyes = datasets.make_eyes(20, 5, random_state=args.seed)
    first = eyes.images[0]
    others = {"The same eye": eyes.images[1], "Another eye": eyes.images[-1], "A blank frame": 0 * first}
    decisions = {name: compare(first, other) for name, other in others.items()}
    report = evaluate(recipes.default(), eyes, protocol="verification")
    lines = [f"{name + ':':15}{decision}" for name, decision in decisions.items()]
    text = "\n".join(["One synthetic eye, compared with:", *lines, "", str(report)])
    return Outcome(text, {"decisions": decisions, **report.to_dict()})
