PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint docs bench precompile

# Open the window. Other commands go in ARGS, as in: make run ARGS="run acorn -g 5206"
run: .venv/installed
	$(BIN)/lifeloom $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/pdoc lifeloom --output-directory build/api

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

precompile: .venv/installed-dev
	$(BIN)/python -m benchmarks.precompile

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
