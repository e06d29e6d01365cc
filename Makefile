PYTHON ?= $(shell command -v python$(shell cat .python-version) || echo python3)
BIN := .venv/bin

.PHONY: run test bench check clients docs clean

run: .venv/installed
	$(BIN)/rumpus serve $(ARGS)

test: .venv/installed-dev
	@if command -v npm >/dev/null; then $(MAKE) --no-print-directory clients; fi
	$(BIN)/pytest -q -n 2 --dist worksteal $(ARGS)

bench: .venv/installed-dev
	$(BIN)/python -m tools.bench $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clients: tests/clients/node_modules

docs: .venv/installed
	$(BIN)/python -m tools.event_tables

clean:
	rm -rf .venv tests/clients/node_modules

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@ .venv/installed

tests/clients/node_modules: tests/clients/package.json
	cd tests/clients && npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@
