#!/usr/bin/env bash
# Install the wheel, the sdist and a git URL, each in a new environment, and run the demo outside the checkout.
# Usage: tools/check_installs.sh [PYTHON [EXTRAS]], as in: tools/check_installs.sh python3.13 all
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${1:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$python" -m venv builder
builder/bin/pip install --quiet build
builder/bin/python -m build --outdir dist "$root" >/dev/null

for source in "file://$work"/$(echo dist/*.whl) "file://$work"/$(echo dist/*.tar.gz) "git+file://$root"; do
    "$python" -m venv --clear env
    env/bin/pip install --quiet "irisfuse[${2:-}] @ $source"
    ls env/lib/*/site-packages/irisfuse/py.typed >/dev/null
    env/bin/irisfuse demo >/dev/null
    echo "Works: $source"
done
