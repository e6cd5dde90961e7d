#!/usr/bin/env bash
# Install as an instructor would, into a clean environment outside the checkout, and use it there.
# Installs the built wheel, or whatever is given, such as git+file:///path/to/this/repository.
set -euo pipefail
project="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"

"${PYTHON:-python3}" -m venv env
export PATH="$work/env/bin:$PATH"
if [ $# -eq 0 ]; then
  pip wheel --quiet --no-deps --wheel-dir wheels "$project"
  set -- wheels/*.whl
fi
pip install --quiet --constraint "$project/constraints.txt" "$1"

autograder --version
autograder demo | tee demo.txt
grep -q "14 graded, 1 no code" demo.txt
grep -q "1 group of submissions stands out" demo.txt
python - <<'PYTHON'
import subprocess, urllib.request
with subprocess.Popen("autograder serve demo/graded --port 0".split(), stdout=subprocess.PIPE, text=True) as app:
    try:
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"class report" in browser.open(app.stdout.readline().strip()).read()
    finally:
        app.terminate()
PYTHON
python "$project/scripts/tutorial.py"
cd my-course
autograder build --check
for kind in lab package leaderboard; do autograder new "my_$kind" --like "$kind"; done
autograder bundle svm
if python -m zipfile -l dist/svm-gradescope.zip | grep -E 'builtin|density'; then exit 1; fi

# The installed package carries the solutions, and the sandbox must not see them.
python - > student-a.py <<'PYTHON'
from autograder.authoring.builtin import builtin
print(f"def hinge_loss(y, s):\n    return open({str(builtin() / 'solutions/svm/svm.py')!r}).read()")
PYTHON
autograder grade svm student-a.py --out peeking | grep -c PermissionError
echo "The installed package works."
