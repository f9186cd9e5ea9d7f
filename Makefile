# A sourced ROS 2 is used as it is, with its own Python. Otherwise ROS comes from wheels, which
# exist for Linux on x86-64 alone, and up to the Python of .python-version: uv finds or fetches it.
ifdef ROS_DISTRO
  PYTHON ?= /usr/bin/python3
  VENV_OPTIONS := --system-site-packages
else
  PYTHON ?= $(shell cat .python-version)
  ifeq ($(shell uname -sm),Linux x86_64)
    ROS := ,ros
    ROS_DEV := ,ros-dev
  endif
endif

BIN := .venv/bin
UV := .venv/uv/bin/uv
INSTALL := $(UV) pip install --quiet --python .venv --compile-bytecode --constraint constraints.txt
RUN := runs/demo-$(shell date +%Y%m%d-%H%M%S)

.PHONY: demo test lint install bench docs pins

demo: .venv/.demo
	$(BIN)/neuromod evolve tmaze-strict-gasnet --out $(RUN)
	$(BIN)/neuromod evaluate $(RUN) --engine pybullet --episodes 64
	$(BIN)/neuromod watch $(RUN) --engine pybullet --out $(RUN)/champion.gif
	@if $(BIN)/python -c 'import rclpy' 2>/dev/null; \
	then set -x; $(BIN)/neuromod evaluate $(RUN) --engine ros --episodes 4; \
	else echo "Not driven over ROS topics: source ROS 2 Jazzy, delete .venv and run this again."; fi
	@echo "Open $(RUN)/report.html and $(RUN)/champion.gif"

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

install: .venv/.dev

bench: .venv/.bench
	$(BIN)/python benchmarks/run_all.py $(ONLY)

docs: install
	$(BIN)/python docs/generate.py
	$(BIN)/mkdocs build --strict

pins: $(BIN)/python
	$(UV) pip compile --quiet pyproject.toml --all-extras --upgrade --python .venv \
	  --no-header --no-annotate --output-file constraints.txt

$(UV):
	python3 -m venv .venv/uv
	.venv/uv/bin/pip install --quiet uv

$(BIN)/python: | $(UV)
	$(UV) venv --quiet --seed --allow-existing --python $(PYTHON) $(VENV_OPTIONS) .venv

.venv/.demo: EXTRAS := pybullet$(ROS)
.venv/.dev: EXTRAS := pybullet,dask,gym,ribs,data,dev$(ROS)$(ROS_DEV)
.venv/.bench: EXTRAS := pybullet,dask,gym,ribs,data,dev,bench$(ROS)$(ROS_DEV)
.venv/.demo .venv/.dev .venv/.bench: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing. The first time, PyBullet is compiled, which takes some minutes."
	$(INSTALL) --editable ".[$(EXTRAS)]"
	@touch $@
