# `make demo` and `make test` need only Python 3.11 or later, and make.
PYTHON ?= python3
PORT ?= 8000
STACK ?= homewatt
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: demo test lint lint-web format test-browser test-install test-stack test-localstack test-home-assistant \
	test-devices test-faults bench stack up down template deploy token lock

demo: .venv/product
	$(BIN)/homewatt demo --port $(PORT)

test: .venv/dev
	$(BIN)/pytest -q -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lint-web:
	$(BIOME) ci --error-on-warnings

format: .venv/dev
	$(BIN)/ruff format .
	$(BIOME) check --write

test-browser: .venv/dev
	$(BIN)/pytest -q -m browser

test-install: .venv/dev
	$(BIN)/pytest -q -m install

test-stack: .venv/dev
	$(BIN)/pytest -q -m stack

test-localstack: .venv/dev
	HOMEWATT_TEST_EMULATOR=localstack $(BIN)/pytest -q -m stack tests/stack/test_journey.py

test-home-assistant: .venv/dev
	$(BIN)/pytest -q -m home_assistant

test-devices: .venv/dev
	HOMEWATT_TEST_SEQUENCES=1000 $(BIN)/pytest -q -n auto tests/test_device_sequences.py

test-faults: .venv/dev
	$(BIN)/pytest -q -m faults

bench: .venv/dev
	@for file in benchmarks/bench_$(or $(ONLY),*).py; do \
		echo "== $$file"; $(BIN)/python -m benchmarks.$$(basename $$file .py) || exit; done

stack: .venv/dev
	$(BIN)/python -m infra.stack --port $(PORT)

up:
	docker compose build
	docker compose up --detach --wait gateway
	docker compose run --rm demo

down:
	docker compose down

template: .venv/dev
	$(BIN)/python -m infra.template

deploy: template
	SERVICES="$(SERVICES)" infra/deploy.sh $(STACK) $(PARAMETERS)

# boto3 cannot read every kind of sign-in that the AWS CLI can.
token: .venv/dev
	@credentials=$$(aws configure export-credentials --format env) && eval "$$credentials" \
		&& $(BIN)/python -m homewatt.app.aws.first_token --stack $(STACK)

lock: .venv/uv
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml -o constraints.txt

# uv installs in seconds; pip is the fallback because it alone reads a machine's pip settings.
install = $(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -c constraints.txt -e $(1) \
	|| $(BIN)/python -m pip install -q -c constraints.txt -e $(1)

.venv/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Homewatt needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q uv
	@touch $@

.venv/product: .venv/uv pyproject.toml constraints.txt
	$(call install,.)
	@touch $@

.venv/dev: .venv/uv pyproject.toml constraints.txt
	$(call install,'.[dev]')
	@touch $@ .venv/product
