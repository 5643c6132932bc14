"""Write overlays, masks, strips and a table of circles for eye images."""

import argparse
from collections import Counter

from ._output import Exit, Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="PATH", help="images, or folders to search for them")
    parser.add_argument("-o", "--out", default="segmented", metavar="DIR", help="default: %(default)s")
    parser.add_argument("--classical", action="store_true", help="use thresholds and edges, not the network")
    parser.add_argument("--overwrite", action="store_true", help="replace the results of an earlier run")
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: all cores)")


def run(args: argparse.Namespace) -> Outcome:
    from irisfuse import segmentation
    from irisfuse.export import segment_files

    segmenter = segmentation.ClassicalSegmenter() if args.classical else None
    files = segment_files(args.inputs, args.out, segmenter, overwrite=args.overwrite, n_jobs=args.jobs)
    counts = Counter(file.status for file in files)
    lines = [f"{file.status}: {file.path}: {file.reason}" for file in files if file.reason]
    lines.append(f"Segmented {counts['segmented']} of {len(files)} images into {args.out}.")
    status = Exit.SUCCESS if counts["segmented"] else Exit.UNUSABLE if counts["rejected"] else Exit.ERROR
    return Outcome("\n".join(lines), {"out": args.out, "images": files}, status)
