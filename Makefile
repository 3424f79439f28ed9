PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: demo test lint pins

demo: $(INSTALLED)
	$(BIN)/nextstop demo

# The test processes fill the cores, so more threads would only wait for each other.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

# Resolves pyproject.toml afresh, after its dependencies have changed. A build tag such as +cpu is left out.
pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet --upgrade pip
	build/pins/bin/python -m pip install --quiet torch==2.13.0 ".[all]" --group dev
	echo "# The versions that the make targets install. Written by \`make pins\`." > requirements.txt
	build/pins/bin/python -m pip freeze --exclude nextstop | sed 's/+.*//' >> requirements.txt
