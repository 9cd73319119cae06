# Needs only Python 3.11+ and make. Without uv on the PATH, a private copy goes in .tools.
PYTHON ?= python3
UV := $(or $(shell uv --version >/dev/null 2>&1 && echo uv),.tools/bin/uv)
RUN := $(UV) run --frozen

.PHONY: book test lint benchmarks mutants

book: | $(filter .tools/%,$(UV))
	$(RUN) pu book $(ARGS)

test: | $(filter .tools/%,$(UV))
	$(RUN) pytest -n auto --dist loadfile $(ARGS)

lint: | $(filter .tools/%,$(UV))
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	rm -rf _build/lint && mkdir -p _build/lint && cp $$(grep -l '{code-cell}' chapters/*.md) _build/lint
	$(RUN) jupytext --quiet --to ipynb _build/lint/*.md
	$(RUN) ruff check --ignore ANN,E703,RUF005,B023 _build/lint/*.ipynb

benchmarks: | $(filter .tools/%,$(UV))
	$(RUN) --group peers python -m benchmarks $(ARGS)

mutants: | $(filter .tools/%,$(UV))
	$(RUN) python tests/mutants.py $(ARGS)

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
