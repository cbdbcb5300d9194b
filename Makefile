# Every target sets up what it needs. PYTHON is Python 3.15 or later.
PYTHON ?= python3
# pyDVL pins numpy<2, so the benchmark runs it on Python 3.12.
PEER_PYTHON ?= python3.12
RESULTS ?= results.json
VENV ?= .venv
BIN := $(CURDIR)/$(VENV)/bin
PIP_INSTALL := -m pip install --quiet
# This mode puts the repository on the path, so that notebooks can import `oracles`.
EDITABLE := --config-settings editable_mode=compat --editable
PACKAGING := settings.ini setup.py pyproject.toml
.PHONY: demo test check notebooks test-torch test-pages test-install export outputs docs bench

# Runs the notebooks that match each pattern on standard input, in two processes. nbdev-test's own workers hang on
# notebooks that start processes. numba's cache misses edits to a callee in another file, so it starts empty.
RUN_NOTEBOOKS = { cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
  NUMBA_CACHE_DIR="$$cache" XDG_CACHE_HOME="$$cache" OPENBLAS_NUM_THREADS=1 \
  xargs -n 1 -P 2 $(BIN)/nbdev-test --n-workers 0 $(NOTEBOOK_OPTIONS); }
# Few patterns, the slowest first, since each process imports the libraries and loads the compiled loops again.
# In order: tests 10 and up; the directories a to m, and n to s; tests 01 to 09; the top level and valuation; tutorials.
PATTERNS := 'nbs/tests/[!0]*' 'nbs/[a-m]*' 'nbs/[n-s]*' 'nbs/tests/0*' 'nbs/[!a-t]*' 'nbs/t[!e]*'

demo: $(VENV)/.runtime
	$(BIN)/python -m knnshap_gp

test:
	$(MAKE) --jobs 2 check notebooks

# A fresh export into an empty directory shows both edited and stale modules.
check: $(VENV)/.dev
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && cp -RL nbs pyproject.toml "$$fresh" && \
	  (cd "$$fresh" && $(BIN)/nbdev-export) && \
	  diff -r -x __pycache__ -x py.typed -x _modidx.py "$$fresh/knnshap_gp" knnshap_gp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

notebooks: $(VENV)/.dev
	echo "$(PATTERNS)" | $(RUN_NOTEBOOKS)

test-torch: NOTEBOOK_OPTIONS += --flags torch
test-torch: $(VENV)/.dev-torch
	grep -rlF --include='*.ipynb' '"#| torch' nbs | $(RUN_NOTEBOOKS)

# Pastes the visible code of each page into a fresh interpreter.
test-pages: $(VENV)/.dev-torch
	$(BIN)/nbdev-test nbs/tests/10_docs.ipynb --flags pages --cell-timeout 0

# Runs the demo outside the checkout, from a wheel and then from the last commit, as a git URL.
test-install:
	cd "$$(mktemp -d)" && trap 'rm -rf "$$PWD"' EXIT && $(PYTHON) -m venv env && \
	  env/bin/python -m pip wheel --quiet --no-deps "$(CURDIR)" && \
	  env/bin/python $(PIP_INSTALL) *.whl && env/bin/python -m knnshap_gp && \
	  env/bin/python $(PIP_INSTALL) --force-reinstall --no-deps "git+file://$(CURDIR)" && env/bin/python -m knnshap_gp

export: $(VENV)/.dev
	$(BIN)/ruff format --quiet .
	$(BIN)/nbdev-clean
	$(BIN)/nbdev-export

# The site shows stored outputs; this runs the notebooks and stores them.
outputs: export $(VENV)/.dev-torch
	$(MAKE) notebooks NOTEBOOK_OPTIONS='--save --flags torch'
	$(BIN)/nbdev-clean
	$(BIN)/nbdev-clean --clear-all --fname nbs/tests

# Without Quarto, nbdev would try to install it with sudo.
docs: $(VENV)/.dev
	@command -v quarto > /dev/null || { echo "make docs needs Quarto on the PATH; conda-forge has it."; exit 1; }
	rm -rf _proc
	PATH="$(BIN):$$PATH" nbdev-docs --n-workers 0
	PATH="$(BIN):$$PATH" nbdev-readme

bench: $(VENV)/.torch .venv-pydvl/.peers
	$(BIN)/python benchmarks/run.py $(RESULTS) $(SECTIONS)
	$(BIN)/nbdev-test nbs/reference/05_performance.ipynb --save
	$(BIN)/nbdev-test nbs/index.ipynb --save
	$(BIN)/nbdev-clean

$(VENV)/.runtime: $(PACKAGING)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python $(PIP_INSTALL) --editable .
	touch $@

$(VENV)/.dev: $(PACKAGING)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python $(PIP_INSTALL) $(EDITABLE) '.[ann,dask,dev]'
	touch $@

$(VENV)/.torch: $(VENV)/.dev
	$(BIN)/python $(PIP_INSTALL) $(EDITABLE) '.[torch]'
	touch $@

$(VENV)/.dev-torch: $(VENV)/.torch
	$(BIN)/python $(PIP_INSTALL) $(EDITABLE) '.[dev-torch]'
	touch $@

.venv-pydvl/.peers:
	$(PEER_PYTHON) -m venv $(@D)
	$(@D)/bin/python $(PIP_INSTALL) pydvl datascope
	touch $@
