# `make run` and `make test` each set up whatever they need, in .venv.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/installed
	$(BIN)/ruledsl run games/quicksand.rules

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -q -rs

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

# An editable install leaves the sources uncompiled, which doubles the time to start where Python may not
# write its own caches.
.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q ruledsl
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q ruledsl
	touch $@ .venv/installed
