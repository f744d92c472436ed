PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run quick test lint

run: .venv/model
	dvc repro
	@curate results

quick: .venv/dev
	pytest -n 2 -m "not slow"

test: .venv/dev
	pytest -n 2

lint: .venv/dev
	ruff check .
	ruff format --check .
	mypy

# .venv/model and .venv/dev record that the extra of that name is installed.
.venv/%: pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --editable '.[$*]'
	touch $@
