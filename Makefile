PYTHON ?= python3
BIN := .venv/bin
# --inexact leaves uv itself, and any game that you have installed, in place.
SYNC := $(BIN)/uv sync --quiet --locked --inexact --compile-bytecode --python $(BIN)/python
# The tests start hundreds of interpreters, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-csharp test-long test-races test-lowest lint install bench bench-play bench-peers bench-parts soak simulate contracts chaos tournament drills fuzz

demo: install
	$(BIN)/runebus demo

# One process more than two cores have, since the tests often wait for a server.
test: lint
	$(BIN)/pytest -q -n 3 -m "not long"
	$(MAKE) chaos FAULTS=13

# Apart, so that `make test` needs no .NET.
test-csharp: .venv/.dev
	$(BIN)/pytest -q tests/csharp

test-long: .venv/.dev
	$(BIN)/pytest -q -n 2 -m long

# More processes than cores, so that the programs that tests start are held up too.
test-races: .venv/.dev
	$(BIN)/pytest -q -n 5 -m "not long" -p tests.support.jitter $(TESTS)

# The oldest version of each dependency that pyproject.toml allows, in an environment of its own.
LOWEST := .venv/lowest
test-lowest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --no-sources --resolution lowest-direct --all-extras -r pyproject.toml -e .
	$(LOWEST)/bin/python -m tests.lowest

FAULTS ?= 200
# WITH=examples/clans installs that package for this run alone, in an environment laid over .venv.
PYTHON_WITH = $(if $(WITH),$(BIN)/uv run --quiet --no-sync $(addprefix --with-editable ,$(WITH)) python,$(BIN)/python)
chaos: .venv/.dev
	$(PYTHON_WITH) -m tools.chaos storm --faults $(FAULTS) $(if $(SEED),--seed $(SEED))

ENTRANTS ?= 1024
ROUNDS ?= 10
tournament: .venv/.dev
	$(BIN)/python -m tools.chaos tournament --entrants $(ENTRANTS) --rounds $(ROUNDS) $(if $(SEED),--seed $(SEED))

drills: .venv/.dev
	$(BIN)/python -m tools.chaos traps
	$(BIN)/python -m tools.chaos drills

EXAMPLES ?= 5000
fuzz: .venv/.dev
	FUZZ_EXAMPLES=$(EXAMPLES) $(BIN)/pytest -v -n 2 tests/fuzz

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.runtime

# One at a time, and the second even if the first misses a target.
bench: .venv/.dev
	$(MAKE) --no-print-directory -j1 --keep-going bench-play bench-peers

bench-play: .venv/.dev
	$(BIN)/python -m tools.benchmarks.real_play $(PLAY)

bench-peers: .venv/.dev
	$(BIN)/python -m tools.benchmarks.comparison $(BENCH)

bench-parts: .venv/.dev
	$(BIN)/python -m tools.benchmarks.batching
	$(BIN)/python -m tools.benchmarks.spelling
	$(BIN)/python -m tools.benchmarks.wallet_history
	$(BIN)/python -m tools.benchmarks.purchase_history
	$(BIN)/python -m tools.benchmarks.finding
	$(BIN)/python -m tools.benchmarks.tcg_balance
	$(BIN)/python -m tools.benchmarks.play_out
	$(BIN)/uv run --quiet --no-sync --with open_spiel==2.0.2 python -m tools.benchmarks.search
	$(BIN)/python -m tools.benchmarks.idle_sockets
	$(BIN)/python -m tools.benchmarks.pairing
	$(BIN)/python -m tools.benchmarks.swiss
	$(BIN)/python -m tools.benchmarks.analytics
	$(BIN)/python -m tools.benchmarks.topologies
	$(BIN)/python -m tools.benchmarks.sizing

soak: .venv/.dev
	$(BIN)/python -m tools.benchmarks.archive_soak

RUNS ?= 10000
simulate: .venv/.dev
	$(PYTHON_WITH) -m tools.simulator --runs $(RUNS)

# After any change to a message or a route.
contracts: .venv/.dev
	$(BIN)/runebus contracts
	$(BIN)/python -m tools.client_types
	$(BIN)/python -m tools.csharp_package

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Runebus needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.runtime: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --no-dev
	@touch $@

.venv/.dev: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC)
	@touch $@
