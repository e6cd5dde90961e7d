PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable
# On all cores, which pip cannot do. A sandbox may not write bytecode, so it must be there already.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x /tests/ $(VENV)/lib autograder || true
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick verify lint browser system-browser wheel-check proof examples torch
.PHONY: labs jupyterlab libraries environments bench clean-root pins

demo: $(VENV)/has-grader
	$(BIN)/autograder demo

# Some tests wait for a time limit or a browser, so one process more than cores keeps all busy.
TEST_JOBS ?= $(shell $(PYTHON) -c "import os; print(min(os.cpu_count() or 1, 7) + 1)")

# The folders whose tests need no kernel, browser, cluster or stock otter.
QUICK := assignments code course gradebook grading intake lms term values

test:
	$(MAKE) --no-print-directory --jobs 3 lint browser verify
	$(BIN)/pytest -q -n $(TEST_JOBS) --dist loadfile --no-loadscope-reorder --durations 10

quick: $(VENV)/has-test
	$(BIN)/pytest -q -n auto --dist loadfile $(addprefix tests/,$(QUICK))

verify: $(VENV)/has-test
	$(BIN)/autograder build --check
	$(BIN)/autograder verify

lint: $(VENV)/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# For the tests of the pages. Without a browser they are skipped, except in CI.
browser: $(VENV)/has-test system-browser
	-@command -v chromium || command -v google-chrome || $(BIN)/playwright install chromium

system-browser:
	-@command -v chromium >/dev/null || command -v google-chrome >/dev/null || [ "$$(id -u)" != 0 ] \
	  || { apt-get update -qq && apt-get install -qqy chromium >/dev/null; }

wheel-check: $(VENV)/has-grader
	PYTHON=$(PYTHON) scripts/wheel_check.sh

proof: $(VENV)/has-grader
	$(BIN)/autograder verify --quick --mutants --seeds 100

# The examples of `autograder new --like`: verify --mutants, and a batch against the Gradescope zip.
examples: $(VENV)/has-test
	$(BIN)/pytest -q tests/examples/in_full.py tests/examples/test_examples.py

# Labelled answers to two more labs than `make test` judges.
labs: $(VENV)/has-test
	$(BIN)/pytest -q tests/labs/in_full.py

# PyTorch is a large download, so nothing else needs it.
torch: $(VENV)/has-test
	$(BIN)/python -m pip install --quiet torch
	$(BIN)/pytest -q tests/examples/with_torch.py

# Large libraries in the sandbox, against a plain run.
libraries: $(VENV)/has-test
	$(BIN)/python -m pip install --quiet statsmodels sympy networkx xgboost torch
	$(BIN)/pytest -q tests/sandbox/with_libraries.py

# A student's steps in JupyterLab, through Chromium. Nothing else needs JupyterLab.
jupyterlab: browser
	$(BIN)/python -m pip install --quiet jupyterlab
	$(BIN)/pytest -q tests/student/in_jupyterlab.py

# The demo and `verify` under conda-forge's Pythons, with the lowest and the newest libraries.
environments: $(VENV)/has-test
	$(BIN)/python -m scripts.environments $(CASES)

bench: browser
	$(BIN)/python -m benchmarks $(BENCH)

# Needs root and debootstrap. CLEAN_ROOT="--suite bookworm" builds Debian in place of Ubuntu.
clean-root: $(VENV)/has-test
	$(BIN)/python -m scripts.clean_root $(CLEAN_ROOT)

pins: $(VENV)/has-grader
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.10 \
	  --no-python-downloads --no-header --no-annotate --output-file constraints.txt

$(VENV)/has-grader: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	@$(COMPILE)
	touch $@

$(VENV)/has-%: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) '.[$*]'
	@$(COMPILE)
	touch $@ $(VENV)/has-grader
