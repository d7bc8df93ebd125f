PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

# See the rule for .venv/installed.
export LD_LIBRARY_PATH := $(CURDIR)/.venv/openmp$(if $(LD_LIBRARY_PATH),:$(LD_LIBRARY_PATH))

# Tests start many processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

PYTEST := -m pytest -n 2 --dist loadgroup

FOLDERS := $(filter-out build/ dist/ node_modules/,$(wildcard */))
EXEMPT = $(shell grep -E '^[a-z]' lint-exempt.txt)
checked = $(filter-out $(EXEMPT),$(shell find $(FOLDERS:/=) -name '$(1)'))
# Given no file, Biome would take them all.
SCRIPTS = biome.json $(call checked,*.js) $(call checked,*.mjs)
TEMPLATES = $(call checked,*.html)

.PHONY: install demo test test-slow test-postgres lint lint-python lint-web format \
	bench screenshots pins messages

install: .venv/installed

.venv/installed: requirements.txt requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Cephalog needs Python 3.11+")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -r requirements-dev.txt
	@# LightGBM needs the system's OpenMP. Where Linux has none, lend it scikit-learn's copy.
	@$(BIN)/python -c 'import lightgbm' 2>/dev/null || { mkdir -p .venv/openmp && \
		ln -sf "$(CURDIR)"/.venv/lib/*/site-packages/scikit_learn.libs/libgomp* .venv/openmp/libgomp.so.1; }
	@touch $@

demo: install
	$(BIN)/python manage.py demo --port $(PORT)

# With COVERAGE=1, it measures the tests and the processes that they start, and fails below a floor.
test: install
ifdef COVERAGE
	$(BIN)/coverage erase
	$(BIN)/coverage run $(PYTEST)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report
else
	$(BIN)/python $(PYTEST)
endif

test-slow: install
	$(BIN)/python $(PYTEST) -m slow

# Starts a PostgreSQL server of its own.
test-postgres: install
	$(BIN)/python -m tests.daemons $(BIN)/python $(PYTEST) -m postgres

lint: lint-python lint-web

lint-python: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	CEPHALOG_DATA_DIR=build/lint $(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Needs Node.js and npm.
lint-web: install node_modules/installed
	@ls $(EXEMPT) >/dev/null || { echo "Strike what is gone off lint-exempt.txt."; false; }
	node_modules/.bin/biome ci --error-on-warnings $(SCRIPTS)
	$(if $(TEMPLATES),$(BIN)/djlint --lint --check $(TEMPLATES))

format: install node_modules/installed
	$(BIN)/ruff format
	@# djLint's exit status is 1 when it has changed a file.
	$(if $(TEMPLATES),$(BIN)/djlint --reformat --quiet $(TEMPLATES) || true)
	node_modules/.bin/biome check --write $(SCRIPTS)

node_modules/installed: package.json package-lock.json
	@command -v npm >/dev/null || { echo "Checking JavaScript needs Node.js and npm."; false; }
	npm ci --silent --ignore-scripts --no-audit --no-fund
	@touch $@

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

# Needs Chromium.
screenshots: install
	$(BIN)/python docs/screenshots/make.py

# Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--group dev -c requirements.txt -o requirements-dev.txt

# Needs gettext. For example: make messages LOCALE=de
messages: install
	mkdir -p diary/locale
	cd diary && ../$(BIN)/python ../manage.py makemessages --locale $(LOCALE)
	cd diary && ../$(BIN)/python ../manage.py makemessages --locale $(LOCALE) --domain djangojs
	cd diary && ../$(BIN)/python ../manage.py compilemessages
