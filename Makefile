# `make run` and `make test` each set up whatever they need, in .venv.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

.PHONY: run test thorough lint bench vscode windows

run: .venv/installed
	$(BIN)/ruledsl run games/quicksand.rules

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -q -rs

# The same with the cases in tests/thorough.txt, which are slow.
thorough: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -q -rs --thorough

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks

# Tests the VS Code extension, and packs it as dist/ruledsl.vsix. It needs Node.js.
vscode:
	cd editors/vscode && npm ci && npm run package

# Runs the main commands and a sandbox job on Windows' Python. It needs Wine and micromamba.
windows: .venv/installed-dev
	tests/platforms/wine.sh

$(BIN)/python:
	$(PYTHON) -m venv .venv

# An editable install leaves the sources uncompiled, which doubles the time to start where Python may not
# write its own caches. pip would compile the libraries on one core, with their own tests. Like pip, this
# passes over a library's file that does not compile.
COMPILE = $(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests?/' ruledsl .venv/lib || true

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	$(COMPILE)
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[dev]'
	$(COMPILE)
	touch $@ .venv/installed
