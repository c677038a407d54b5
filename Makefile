PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run test lint wheel test-model test-mcp snapshots messages bench soak fuzz constraints

run: .venv/.app
	$(BIN)/sideroom

test: .venv/.test
	$(BIN)/pytest -q -n auto

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.check_names

# Builds the wheel, installs it outside the checkout, and runs the main job from it.
wheel: .venv/.lint
	$(BIN)/python -m tests.check_wheel

# Needs a model server of your own; see docs/rooms.md.
test-model: .venv/.test
	$(BIN)/pytest -q -s -m real_model

# Installs two published MCP servers under .venv/, and talks to them. Needs Node and npm.
test-mcp: .venv/.test .venv/mcp/.installed
	$(BIN)/pytest -q -s -m real_mcp

.venv/mcp/.installed: | $(BIN)/python
	$(PYTHON) -m venv .venv/mcp
	.venv/mcp/bin/python -m pip install --quiet --disable-pip-version-check mcp-server-time
	npm install --silent --ignore-scripts --prefix .venv/mcp @modelcontextprotocol/server-everything
	@touch $@

snapshots: .venv/.test
	$(BIN)/pytest -q tests/test_snapshots.py --snapshot-update

# Brings the translations up to date with the source. NEW=fr also starts one for French.
messages: .venv/.test
	$(BIN)/python -m tests.messages $(NEW)

bench: .venv/.test
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/.test
	$(BIN)/python -m benchmarks.soak $(ARGS)

# Random input against the real app. SEEDS is the first seed, and the one after the last.
SEEDS ?= 0 100
fuzz: .venv/.test
	FUZZ_SEEDS="$(SEEDS)" $(BIN)/pytest -q -n auto tests/tui/test_random_input.py

# Pins the newest versions that pyproject.toml allows. Run it with the oldest supported Python.
constraints:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e '.[test,lint]'
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

.venv/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[test]'
	@touch $@

.venv/.lint: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[test,lint]'
	@touch $@
