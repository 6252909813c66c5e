PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

.PHONY: train test lint bench findings soak

train: .venv/installed
	$(BIN)/romme train configs/quick.toml

# The engine compiles first, so that no test waits for it.
test: .venv/installed-dev
	$(BIN)/romme compile
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 8 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(INSTALL) --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks --write $(PARTS)

findings: .venv/installed
	$(BIN)/python -m benchmarks.findings

soak: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m tests.support.soak 1000000

# TORCH=cpu takes PyTorch's small build, from its own index.
.venv/installed: pyproject.toml constraints.txt
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null && test -x $(BIN)/pip || { \
		$(PYTHON) $(NEW_ENOUGH) || { \
			echo "romme-env needs Python 3.11 or newer. Name one: make PYTHON=python3.12"; exit 1; }; \
		$(PYTHON) -m venv --clear .venv; }
ifeq ($(TORCH),cpu)
	$(INSTALL) --index-url https://download.pytorch.org/whl/cpu torch
else
	@echo "On Linux, PyTorch may bring 3 GB of CUDA. Without a GPU, stop and run: make TORCH=cpu"
endif
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --quiet --editable ".[dev,sb3,open-spiel,torchrl,tianshou,onnx]"
	touch $@
