PYTHON ?= python3
BIN := .venv/bin
ASSIGNMENTS := $(notdir $(patsubst %/assignment.toml,%,$(wildcard source/*/assignment.toml)))
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# Without bytecode, each of the tests' many processes would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

# In this mode rpy2 installs without R and without a compiler.
export RPY2_CFFI_MODE := ABI

.PHONY: demo test test-all lint bench textbook

# Only a folder that an earlier `make demo` made is removed.
demo: .venv/.product
	@if [ -e demo/.made-by-make ]; then rm -r demo; fi
	$(BIN)/riskgrader demo demo
	@touch demo/.made-by-make

# pytest already has a process on each core.
test: .venv/.dev
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(PYTEST)

test-all: .venv/.dev
	THOROUGH=1 $(PYTEST)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry .

bench: .venv/.bench
	$(BIN)/python -m benchmark $(ARGS)

textbook: .venv/.product
	rm -rf variants/textbook
	for assignment in $(ASSIGNMENTS); do $(BIN)/riskgrader release $$assignment --student textbook || exit; done

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[$*]'
	@# Quicker than pip: on every core, and without the libraries' own tests. Like pip, it passes over bad files.
	@$(BIN)/python -m compileall -qq -j 0 -x '/tests/' .venv/lib || true
	@touch $@ .venv/.product
