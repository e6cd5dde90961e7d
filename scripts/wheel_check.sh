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
grep -q "12 graded, 1 no code" demo.txt
autograder init course
cd course
autograder build --check
autograder new hw1
autograder verify hw1
autograder bundle svm
if python -m zipfile -l dist/svm-gradescope.zip | grep -E 'builtin|density'; then exit 1; fi

# The installed package carries the solutions, and the sandbox must not see them.
python - > student-a.py <<'PYTHON'
from autograder.authoring.builtin import builtin
print(f"def hinge_loss(y, s):\n    return open({str(builtin() / 'solutions/svm/svm.py')!r}).read()")
PYTHON
autograder grade svm student-a.py --out graded | grep -c PermissionError
autograder export graded --to csv --out grades.csv
echo "The installed package works."
