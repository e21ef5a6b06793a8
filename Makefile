PYTHON ?= python3
VENV ?= .venv
TOOLCHAIN_WORKERS ?= 2
# `cpu`, or `default` for the build with CUDA, which takes several gigabytes.
TORCH_BUILD ?= $(if $(shell nvidia-smi --list-gpus 2>/dev/null | grep '^GPU'),default,cpu)
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --no-compile
TORCH := $(shell grep '^torch==' constraints.txt)
CREATED := $(VENV)/created
RUNNABLE := $(VENV)/runnable
INSTALLED := $(VENV)/installed
# On all cores, unlike pip. Some libraries have files for other Pythons, which do not compile.
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j 0 $(VENV)/lib pipeline taskcluster || true

.PHONY: install setup quickstart check test lint pytest pytest-quick test-downloads test-gpu test-toolchains test-large-toolchains test-slurm faults pins generated

# `install` brings what the quick start and its page need. `setup` adds the extras, and the tools for development.
install: $(RUNNABLE)
	@echo "Installed. Next: source $(BIN)/activate"
setup: $(INSTALLED)

# Some indexes carry torch's build for CPUs. Otherwise uv fetches it from PyTorch's own.
$(CREATED): constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mtgraph needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	@if [ $(TORCH_BUILD) = cpu ]; then \
	  echo "Installing torch for CPUs. For a machine or a cluster with GPUs, use TORCH_BUILD=default."; \
	  $(PIP_INSTALL) --no-deps '$(TORCH)+cpu' 2>/dev/null || { \
	    $(PIP_INSTALL) uv && $(BIN)/uv pip install --python $(BIN)/python --no-deps --torch-backend cpu '$(TORCH)'; \
	  } || { \
	    echo "torch's build for CPUs cannot be fetched. TORCH_BUILD=default takes the larger one, with CUDA." >&2; exit 1; \
	  }; \
	fi
	@touch $@

$(RUNNABLE): pyproject.toml $(CREATED)
	$(PIP_INSTALL) --constraint constraints.txt --editable '.[serve]'
	@echo "Compiling the libraries, so that tasks start quickly."; $(COMPILE)
	@touch $@

$(INSTALLED): pyproject.toml $(CREATED)
	$(PIP_INSTALL) --constraint constraints.txt --editable '.[dev]'
	@echo "Compiling the libraries, so that tasks start quickly."; $(COMPILE)
	@touch $(RUNNABLE) $@

quickstart: $(RUNNABLE)
	$(BIN)/mtgraph run configs/quickstart.yml

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	for driver in toolchains/*/driver.py; do $(BIN)/mypy --no-error-summary $$driver || exit; done
	$(BIN)/lint-imports

# The linters, and beside them the tests that neither import torch nor start Python.
check: $(INSTALLED)
	@$(MAKE) --no-print-directory --jobs=2 --output-sync lint pytest-quick

pytest-quick: $(INSTALLED)
	$(BIN)/pytest --quick --quiet -rfE

test: lint pytest

# tests/support/tiers.py puts the longest files first, and xdist must keep that order.
pytest: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# `make test` skips these tests, which download models from the Hugging Face Hub.
test-downloads: $(INSTALLED)
	$(BIN)/pytest --downloads
	$(BIN)/pytest --downloads tests/toolchains/test_scorers.py

# Needs only what tests/gpu/requirements.txt lists, and takes that from $(VENV) if it is set up.
GPU_PYTHON := PYTHONPATH=pipeline:tests:$$PYTHONPATH $(if $(wildcard $(INSTALLED)),$(BIN)/python,$(PYTHON))
test-gpu:
	@if [ -z "$$MTGRAPH_REQUIRE_GPU" ] && ! nvidia-smi --list-gpus >/dev/null 2>&1; then \
	  echo "test-gpu skipped: this machine has no NVIDIA GPU"; \
	else \
	  $(GPU_PYTHON) -m pytest --confcutdir=tests/gpu tests/gpu && $(GPU_PYTHON) benchmarks/gpu.py; \
	fi

# These build real tools, and keep the builds in ~/.cache/mtgraph.
test-toolchains: $(INSTALLED)
	$(BIN)/pytest --numprocesses $(TOOLCHAIN_WORKERS) --dist loadfile \
	  $(addprefix tests/toolchains/,test_marian.py test_scorers.py test_eflomal.py test_bergamot.py)

test-large-toolchains: $(INSTALLED)
	$(BIN)/pytest tests/toolchains/test_large.py

# Starts a Slurm of one node on loopback. Debian's packages: slurmctld slurmd slurm-client munge
test-slurm: $(INSTALLED)
	$(BIN)/pytest tests/slurm

faults: $(INSTALLED)
	cd tests && $(abspath $(BIN))/python -m support.faults --count 200

# After a change to the config's keys.
generated: $(INSTALLED)
	$(BIN)/python -m mtgraph.config.schema.reference > docs/config.md
	$(BIN)/mtgraph schema > docs/config.schema.json

# After a change to constraints.txt.
pins: $(INSTALLED)
	$(BIN)/python docker/pins.py
