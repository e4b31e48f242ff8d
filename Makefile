PYTHON ?= python3
BIN := .venv/bin
OLDEST := $(CURDIR)/.venv/oldest
# The tests' arrays are small, so threads would only compete with other test processes.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: install demo test test-oldest lint

install: .venv/installed .venv/kernels

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

# numba does not notice when a function that a kernel calls changes in another file.
.venv/kernels: $(shell grep -rl --include='*.py' wugsmith.kernels wugsmith) | .venv/installed
	find wugsmith -name '*.nb[ic]' -delete
	touch $@

demo: install
	$(BIN)/wugsmith demo

test: install
	$(ONE_THREAD) $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Each direct dependency at its lower bound in pyproject.toml. Those bounds have wheels for
# Python 3.11 and 3.12.
test-oldest: install
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable ".[test]"
	$(ONE_THREAD) NUMBA_CACHE_DIR=$(OLDEST)/kernels $(OLDEST)/bin/pytest $(TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
