PYTHON ?= python3
BIN := .venv/bin

.PHONY: train test lint bench soak

train: .venv/installed
	$(BIN)/romme train configs/quick.toml

test: .venv/installed
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks --write $(PARTS)

soak: .venv/installed
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m tests.support.soak 1000000

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,sb3]"
	touch $@
