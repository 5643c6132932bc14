"""Measure the quality of eye images, as a CSV table."""

import argparse
from collections import Counter

from ._output import Exit, Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="PATH", help="images, or folders to search for them")
    parser.add_argument("-o", "--out", metavar="FILE", help="write the table here, in place of printing it")
    parser.add_argument(
        "--min-score", type=float, default=0, metavar="S", help="reject lower scores (0 to 1)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the table of an earlier run")
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: all cores)")


def run(args: argparse.Namespace) -> Outcome:
    from irisfuse.core import format_csv
    from irisfuse.export import measure_files
    from irisfuse.quality import QualityFilter

    gate = QualityFilter(min_score=args.min_score)
    rows = measure_files(args.inputs, args.out, gate=gate, overwrite=args.overwrite, n_jobs=args.jobs)
    counts = Counter(row["status"] for row in rows)
    if args.out is None:
        lines = [format_csv(list(rows[0]), (row.values() for row in rows)).rstrip("\n")]
    else:
        lines = ["{status}: {path}: {reason}".format_map(row) for row in rows if row["reason"]]
        lines.append(f"{counts['passed']} of {len(rows)} images passed. The table is in {args.out}.")
    status = Exit.SUCCESS if counts["passed"] else Exit.UNUSABLE if counts["rejected"] else Exit.ERROR
    return Outcome("\n".join(lines), {"out": args.out, "images": rows}, status)
