PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
BENCHMARKS ?= accuracy associations starter startup text_encoder speech stages word_error scale interfaces \
	evaluation_speed evaluation_coverage check voices dialogues questionnaire spoken_totals \
	covarep_speed covarep_agreement covarep_held_out covarep_glottal server change symptoms long_interviews \
	papers rutowski leakage self_harm interview adaptation gpu
PACKAGES := $(patsubst src/phqlab/%/__init__.py,phqlab.%,$(wildcard src/phqlab/*/__init__.py))

.PHONY: demo quick test lint docs wheel-test bench

demo: .venv/.server
	$(BIN)/phqlab demo

quick: .venv/.dev
	$(BIN)/pytest -m "not slow"

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# pdoc only warns of a module or name that it cannot load, so those warnings are made errors.
docs: .venv/.dev
	$(BIN)/python -W 'error:Error loading' -W 'error:Cannot find spec' -W "error:Couldn't import" -W 'error:Found' \
		-m pdoc --docformat numpy --output-directory build/reference phqlab $(PACKAGES)

wheel-test: .venv/.dev
	bash scripts/check_wheel.sh

# Needs PHQLAB_DATA, and for the evaluation's peer, R with pROC.
bench: .venv/.bench
	@test -d "$(PHQLAB_DATA)" || { echo "Set PHQLAB_DATA to the folder of benchmark data."; exit 2; }
	@for name in $(BENCHMARKS); do echo "## $$name"; $(BIN)/python -m benchmarks.$$name || exit; done

# pip byte-compiles what it installs, but not an editable package.
.venv/.server: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable '.[server]'
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.models: .venv/.server
	$(PIP) torch==2.13.0
	$(PIP) --editable '.[models]'
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.models
	$(PIP) --editable '.[cluster,$*]'
	touch $@
