PYTHON ?= python3
# An older wheel is better than a newer source release, which needs a compiler: Intel Macs have several such.
INSTALL ?= .venv/bin/python -m pip install --prefer-binary
# PyTorch is installed only for a GPU that its build on PyPI can use: compute capability 7.5, and driver 580.
USABLE_GPU = $(shell nvidia-smi --query-gpu=compute_cap,driver_version --format=csv,noheader 2>/dev/null \
	| awk -F, '$$1 + 0 >= 7.5 && $$2 + 0 >= 580')
EXTRA ?= $(if $(USABLE_GPU),model,cpu)
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run quick test lint

run: .venv/$(EXTRA)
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

# .venv/cpu, .venv/model and .venv/dev record that the extra of that name is installed.
.venv/%: pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[$*]'
	touch $@
