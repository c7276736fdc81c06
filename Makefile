PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-agents test-servers soak test-install check format generate screenshots bench

demo: .venv/.program
	$(BIN)/foredeck demo

test: .venv/.test
	$(BIN)/pytest -q -n 4 --dist worksteal

# Needs Linux, iproute2 and Node.js 22 or newer. See docs/testing.md.
test-agents: .venv/.test
	tests/real_agents/install
	tests/real_agents/offline $(BIN)/pytest -q -m agents -n 2 tests/real_agents

# Needs sshd and PostgreSQL's programs. The tests start their own servers.
test-servers: .venv/.test
	$(BIN)/pytest -q -m 'servers and not soak' -n 2

# Needs Linux. SOAK_MINUTES shortens the longest part.
soak: .venv/.test
	unshare --map-root-user --mount $(BIN)/pytest -q -m soak tests/soak/test_disks.py
	$(BIN)/pytest -q -s -m soak --ignore tests/soak/test_disks.py

test-install: .venv/.test .venv/.install
	$(BIN)/pytest -q -m install -n 2 tests/packaging

check: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

format: .venv/.lint
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

generate: .venv/.program
	$(BIN)/python -m foredeck.app.generate .

screenshots: .venv/.test
	$(BIN)/python tests/app/dashboard/make_screenshots.py screenshots

# Times an installed wheel, beside the peers that are installed. See docs/performance.md.
bench: .venv/.test
	tests/real_agents/install
	rm -rf build
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/python -m pip install --quiet '.[postgres]' pytest
	tests/real_agents/offline .venv/bench/bin/python benchmarks/run.py $(ONLY)

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Foredeck needs Python 3.11 or newer: set PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/.program: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.test .venv/.lint .venv/.install: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@ .venv/.program
