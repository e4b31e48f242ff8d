PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint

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
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
