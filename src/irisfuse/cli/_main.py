"""Parsing the command line, and turning errors into exit statuses.

A sub-command is a module named in ``COMMANDS``. Its docstring is its help, ``configure(parser)`` adds its
arguments, and ``run(args)`` gives an ``Outcome``. It imports the library inside ``run``, to keep help fast.
"""

import argparse
import sys
import traceback
import warnings
from collections.abc import Sequence
from importlib import import_module

from irisfuse import __version__
from irisfuse.exceptions import IrisfuseError, UnusableImageError

from ._output import Exit, as_json, say

COMMANDS = [
    "demo",
    "compare",
    "evaluate",
    "audit",
    "segment",
    "gallery",
    "quality",
]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and give 0 for success or a match, 1 for no match, 2 for an error, 3 for no iris."""
    try:
        args = _parser().parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"irisfuse: warning: {message}", sys.stderr)
            outcome = args.run(args)
        say(as_json(outcome.data) if args.json else outcome.text, sys.stdout)
    except KeyboardInterrupt:
        return int(Exit.INTERRUPTED)
    except BrokenPipeError:
        return int(Exit.ERROR)
    except Exception as error:  # Left to Python, a bug would exit with 1, which means no match.
        return int(_report(error, args.json))
    return int(outcome.status)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="irisfuse",
        description="Iris recognition.",
        epilog="Exit status: 0 success or match, 1 no match, 2 error, 3 unusable image.",
    )
    parser.add_argument("--version", action="version", version=f"irisfuse {__version__}")
    json_help = "print the result as JSON"
    parser.add_argument("--json", action="store_true", help=json_help)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"._{name}", __package__)
        about = module.__doc__ or ""
        command = commands.add_parser(name, help=about.partition("\n")[0], description=about)
        module.configure(command)
        command.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help=json_help)
        command.set_defaults(run=module.run)
    return parser


def _report(error: Exception, in_json: bool) -> Exit:
    if not isinstance(error, (IrisfuseError, OSError)):
        traceback.print_exception(error)
    message = " ".join(str(error).splitlines())
    say(f"irisfuse: error: {message}", sys.stderr)
    if in_json:
        say(as_json({"error": message}), sys.stdout)
    return Exit.UNUSABLE if isinstance(error, UnusableImageError) else Exit.ERROR
