PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run site test test-all test-quick test-site lint format compile translations

run: $(VENV)/.run
	$(BIN)/polystack serve $(ARGS)

# Many tests wait for a child process or a browser, so there is one worker more than the cores of a small machine.
PYTEST := $(BIN)/pytest -n 3 --dist worksteal

test: compile site
	$(PYTEST) -rs --sampled $(ARGS)

test-all: compile site
	$(PYTEST) -rs $(ARGS)

test-quick: $(VENV)/.test
	$(PYTEST) -q -m "not slow" $(ARGS)

# `make test` runs only some of the page's tests on the static site. This runs all that apply, and Firefox's games.
test-site: compile site
	POLYSTACK_ALL_ON_SITE=1 $(PYTEST) tests/page -k hosted $(ARGS)

site: $(VENV)/.test
	$(BIN)/polystack site --out build/site

# Or else each worker would compile the same kernels, and each child process the same Python.
compile: $(VENV)/.test
	$(BIN)/python -m compileall -q src
	$(BIN)/polystack --compile

# The page's scripts are checked with Biome and TypeScript, so these two need Node.
lint: $(VENV)/.test node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports
	npm run --silent lint

format: $(VENV)/.test node_modules/.installed
	$(BIN)/ruff check --fix --exit-zero --quiet .
	$(BIN)/ruff format .
	npm run --silent format

# Bring the catalogues in step with the source, and compile them. Run it again after filling in the new entries.
LOCALE := src/polystack/locale
KEYWORDS_pages := -k _ -k gettext
KEYWORDS_phrases := -k phrase
translations: translations-pages translations-phrases
translations-%: $(VENV)/.test
	mkdir -p build
	$(BIN)/pybabel -q extract -F pyproject.toml --no-default-keywords $(KEYWORDS_$*) --add-location=file -o build/$*.pot src/polystack
	$(BIN)/pybabel -q update -D $* -i build/$*.pot -d $(LOCALE) --ignore-obsolete --ignore-pot-creation-date -w 120
	$(BIN)/pybabel compile -D $* -d $(LOCALE) --statistics

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[test,lint]"
	touch $@

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
