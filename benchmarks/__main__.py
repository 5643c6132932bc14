"""Run every speed benchmark, on synthetic eyes. It needs: pip install ".[all,benchmarks]"

Run with: python -m benchmarks [PART ...]

open-iris pins old packages. Install it in an environment of its own, and set OPEN_IRIS to that interpreter.
To time the kernels without AVX-512, set NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+avx2,+fma,+popcnt.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from ._timing import ONE_CORE

PARTS = sorted(path.stem.removeprefix("speed_") for path in Path(__file__).parent.glob("speed_*.py"))
ON_ALL_CORES = ("commands", "cores")

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("parts", nargs="*", metavar="PART", default=PARTS, help=", ".join(PARTS))
for part in parser.parse_args().parts:
    print(f"\n## {part}\n", flush=True)
    limits = {} if part in ON_ALL_CORES else ONE_CORE
    subprocess.run([sys.executable, "-m", f"benchmarks.speed_{part}"], env=os.environ | limits, check=True)
