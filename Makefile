# `make` lists the targets. Whatever they install goes into .venv and .tools.

PYTHON ?= $(shell for python in python3 python3.11 python3.12 python3.13 python3.14; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
# The gateway's gRPC port in the demo; the page is on the next one.
PORT ?= 7400
# For `monitor`.
DATA ?= newsloom-data
PROMETHEUS_PORT ?= 9090
# The labelled news that `bench` and `train` read: see docs/accuracy.md.
CORPORA ?= ../shared/corpora
# More arguments for pytest, the benchmarks or the training.
ARGS ?=

BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)
CONDA_TOOLS := buf docker-compose grpcurl kustomize
export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/conda/bin:$(PATH):/usr/sbin
# The tests start hundreds of processes, each of which would translate the same sources again.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadgroup --no-loadscope-reorder

.PHONY: help install demo test test-oldest lint format stubs check-deploy secrets monitor bench \
	train clean compile-analysis compile-trackers test-tools nats-server nats-server-oldest prometheus
.DELETE_ON_ERROR:

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

install: .venv/installed .venv/compiled nats-server ## install Newsloom into .venv, and a current nats-server if there is none
	@[ ! -e .tools/bin/nats-server ] || ln -sf ../../.tools/bin/nats-server $(BIN)/

demo: install ## start everything, feed the invented sample and show its topics, until Ctrl-C
	@exec $(BIN)/newsloom demo --port $(PORT)

test: test-tools compile-analysis compile-trackers lint ## lint, check types and run the tests
	$(PYTEST) $(ARGS)

test-oldest: .venv/installed-dev .venv/compiled nats-server-oldest ## some of the tests again, on nats-server 2.9
	NEWSLOOM_NATS_SERVER=nats-server-oldest $(PYTEST) -m oldest $(ARGS)

lint: .venv/installed-dev ## check style, types, import direction and that the stubs are current
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python protos/generate.py --check

format: .venv/installed-dev ## format the code, and fix what ruff can
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

stubs: .venv/installed-dev ## regenerate the gRPC stubs from protos/
	$(BIN)/python protos/generate.py

check-deploy: .venv/installed-dev nats-server .tools/conda/installed ## the checks that need conda-forge's tools
	cd protos && PATH="$$PATH" buf lint
	$(BIN)/pytest -m conda $(ARGS)

secrets: .env ## write random secrets for docker-compose.yml into .env

monitor: prometheus ## run Prometheus on 127.0.0.1:9090 for the `newsloom up` that keeps DATA
	@test -f "$(DATA)/prometheus-targets.json" || { echo "Give DATA=the folder of newsloom up." >&2; exit 1; }
	cp deploy/prometheus/local.yml deploy/prometheus/alerts.yml "$(DATA)"
	exec prometheus --config.file="$(DATA)/local.yml" --storage.tsdb.path="$(DATA)/prometheus" \
		--web.listen-address=127.0.0.1:$(PROMETHEUS_PORT)

bench: .venv/installed-dev .venv/compiled nats-server ## time everything on CORPORA, beside the peer and the targets
	$(BIN)/python -m benchmarks $(CORPORA) $(ARGS)

train: .venv/installed-dev .venv/compiled ## retrain every shipped weight from CORPORA
	$(PIP) --editable '.[bench]'
	$(BIN)/python -m training $(CORPORA) $(ARGS)

clean: ## remove what make installed, and the caches; data and .env stay
	rm -rf .venv .tools dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

# Before the tests, whose processes would otherwise each compile the same code at once.
compile-analysis compile-trackers: .venv/installed-dev .venv/compiled
	$(BIN)/python -m newsloom_services.runtime.warm_up $(@:compile-%=%)

# One after another, since they share apt's folders.
test-tools: | $(BIN)/pip
	@for tool in nats-server prometheus chromium nginx; do scripts/install-tool $$tool || exit; done

nats-server nats-server-oldest prometheus:
	@scripts/install-tool $@

$(BIN)/pip:
	$(if $(PYTHON),,$(error Newsloom needs Python 3.11 or later; name it with PYTHON=))
	$(PYTHON) -m venv --without-pip .venv
	$(BIN)/python -m ensurepip --default-pip >/dev/null 2>&1 \
		|| { scripts/install-tool pip \
		&& $(BIN)/python .tools/pip.whl/pip install --quiet --ignore-installed pip; }

.venv/installed: pyproject.toml | $(BIN)/pip
	$(PIP) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(PIP) --no-compile --editable '.[dev]'
	@touch $@ .venv/installed

# numba's cache does not notice a change to a function that compiled code calls in another file.
.venv/compiled: $(shell grep -rl --include='*.py' newsloom.arrays.compiled shared) | $(BIN)/pip
	find shared -name '*.nb[ic]' -delete
	@touch $@

.tools/conda/installed:
	$(if $(CONDA),,$(error This needs micromamba, mamba or conda, to install $(CONDA_TOOLS)))
	$(CONDA) create --quiet --yes --prefix $(CURDIR)/$(@D) --override-channels -c conda-forge $(CONDA_TOOLS)
	@touch $@

.env:
	umask 077 && $(PYTHON) -c 'import secrets, sys; [print(f"{name}=s{secrets.token_hex(24)}") for name in sys.argv[1:]]' \
		NEWSLOOM_TOKEN NEWSLOOM_NATS_PASSWORD GRAFANA_PASSWORD >$@
