VENV := .venv
PYTHON ?= python3
export VIRTUAL_ENV := $(abspath $(VENV))
export PATH := $(VIRTUAL_ENV)/bin:$(PATH)
PIP := $(VIRTUAL_ENV)/bin/python -m pip --quiet
RUN := $(VIRTUAL_ENV)/bin/python -m

.PHONY: demo test build lint format test-installs test-lowest fuzz bench

demo: build
	$(RUN) triadic demo

test: $(VENV)/checks lint
	cargo test --locked --quiet
	$(RUN) pytest --quiet

lint: $(VENV)/checks build
	cargo fmt --check
	cargo clippy --locked --quiet --all-targets --features python -- -D warnings
	$(RUN) ruff format --check
	$(RUN) ruff check
	$(VIRTUAL_ENV)/bin/lint-imports --no-cache --no-logo
	$(RUN) mypy
	$(RUN) mypy.stubtest --mypy-config-file pyproject.toml triadic._core

format: $(VENV)/checks
	cargo fmt
	$(RUN) ruff format
	$(RUN) ruff check --fix

build: $(VENV)/base
	PIP_QUIET=1 $(RUN) maturin develop --release --locked --quiet

# The wheel, the source distribution and the git repository, each in a clean environment.
test-installs: $(VENV)/base
	$(RUN) tests.installs wheel sdist git

test-lowest: $(VENV)/base
	$(RUN) tests.installs lowest

fuzz: $(VENV)/checks build
	$(RUN) pytest --quiet --hypothesis-profile long tests/test_bad_input.py

# For example: make bench NAME=peers.triangles
bench: $(VENV)/bench build
	$(RUN) benches.$(NAME)

$(VENV)/base:
	$(PYTHON) -m venv $(VENV)
	$(PIP) install "pip>=25.1" "maturin>=1.9.4,<2"
	touch $@

$(VENV)/checks $(VENV)/bench: $(VENV)/base pyproject.toml
	$(PIP) install --group $(@F)
	touch $@
