# Python 3.11, 3.12 or 3.13. Choose another with `make PYTHON=/path/to/python`.
PYTHON ?= $(firstword $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null && echo $$name && break; done))
# The real videos and the quality suites, which are not ours to distribute.
SHARED ?= ../shared
BIN := $(CURDIR)/.venv/bin
PACKAGES := cli migrations ranking schema sources tasks web workers

.PHONY: run test lint stack bench train quality constraints

# The made-up example goes into a store of its own, out of reach of .env, so that it never mixes with real channels.
run: export SOURCE := $(value SOURCE)
run: .venv/installed
ifdef SOURCE
	@"$(BIN)/tagtide" backfill -- "$$SOURCE"
else
	@mkdir -p .example && cd .example && unset TAGTIDE_DATABASE_URL TAGTIDE_BROKER_URL && \
	"$(BIN)/tagtide" --home . trends import ../examples/made-up-trends.csv --category "Howto & Style" && \
	"$(BIN)/tagtide" --home . backfill ../examples/made-up-bakery.jsonl
	@echo "To look through the example: .venv/bin/tagtide --home .example web"
endif

test: .venv/installed-dev
	"$(BIN)/python" -m tests.support.programs
	"$(BIN)/pytest" $(ARGS)

# mypy has to see the checkout under its import name.
lint: .venv/installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	folder=$$(mktemp -d) && trap 'rm -r "$$folder"' EXIT && ln -s "$(CURDIR)" "$$folder/tagtide" && cd "$$folder" && \
	"$(BIN)/mypy" --config-file tagtide/pyproject.toml --cache-dir "$(CURDIR)/.mypy_cache" $(PACKAGES:%=-p tagtide.%)

stack: .venv/installed-dev
	@exec "$(BIN)/python" -m ops.stack $(ARGS)

bench: .venv/installed-dev
	"$(BIN)/python" -m bench.speed $(ARGS)

train: .venv/installed-dev
	"$(BIN)/python" -m bench.training "$(SHARED)/data"

quality: .venv/installed-dev
	"$(BIN)/python" -m bench.training.cross_validation "$(SHARED)/bench" "$(SHARED)/data"

# Takes the newest releases that every supported Python can install.
constraints: .venv/installed-dev
	"$(BIN)/uv" pip compile --quiet --upgrade --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt

.venv/pyvenv.cfg:
	@test -n "$(PYTHON)" || { echo "tagtide needs Python 3.11, 3.12 or 3.13: name one with make PYTHON=..." >&2; exit 1; }
	@"$(PYTHON)" -m venv .venv || { rm -f $@; exit 1; }

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing tagtide into .venv. The first time, this takes a minute or two."
	@"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable '.[dev,bench]'
	@touch $@ .venv/installed
