"""Time start-up and every command, in new processes, by the clock. The baseline is importing scikit-learn."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ._files import write_eyes
from ._timing import format_seconds, print_table, timed


def seconds(folder: str, *arguments: object, repeats: int = 1) -> str:
    """Run Python with these arguments, and with its compile cache in the folder."""
    command, env = [sys.executable, *map(str, arguments)], os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache"}
    runs = (
        timed(lambda: subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL))
        for _ in range(repeats)
    )
    return format_seconds(min(wall for wall, _ in runs))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = write_eyes(Path(folder, "eyes"), 40, 5)
        a, b, identity = *data.images[:2], data.identities[0]
        rows = [
            [code, seconds(folder, "-c", code, repeats=3)]
            for code in ("import irisfuse", "import sklearn.pipeline")
        ]
        for label, repeats, *arguments in [
            ("compare, the very first time", 1, "compare", a, b),
            ("compare", 3, "compare", a, b),
            ("--help", 3, "--help"),
            ("demo", 1, "demo"),
            ("evaluate, 200 images", 1, "evaluate", "eyes"),
            ("audit, 200 images", 1, "audit", "eyes"),
            ("segment, 200 images", 1, "segment", "eyes", "--out", "segmented"),
            ("quality, 200 images", 1, "quality", "eyes"),
            ("gallery import, 200 images", 1, "gallery", "import", "staff.db", "eyes"),
            ("gallery verify", 2, "gallery", "verify", "staff.db", identity, b),
            ("gallery identify", 2, "gallery", "identify", "staff.db", b),
        ]:
            rows.append([f"irisfuse {label}", seconds(folder, "-m", "irisfuse", *arguments, repeats=repeats)])
    print_table(["Command", "Time"], rows)


if __name__ == "__main__":
    main()
