# Every target sets up what it needs in .venv. Only Python 3.11 or newer is required.

PYTHON ?= python3
VENV ?= .venv
# Tests and benchmarks start `scrapy` and `focuscrawl` by name.
export PATH := $(abspath $(VENV))/bin:$(PATH)
# Tests start many processes, and each would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo test lint chaos bench chromium

help:
	@echo "make demo    crawl ten bundled employers, show the report and write jobs.xlsx"
	@echo "make test    run the tests on real servers (ARGS=... goes to pytest)"
	@echo "make lint    check style, types and layers"
	@echo "make chaos   run the long fault suite"
	@echo "make bench   run the benchmarks"

demo: $(VENV)/.installed
	$(VENV)/bin/focuscrawl demo --employers -o jobs.xlsx

# A file's tests stay in one process, as they may share a crawl.
test: $(VENV)/.installed-dev chromium
	$(VENV)/bin/python -m pytest -n 4 --dist loadfile $(ARGS)

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

chaos: $(VENV)/.installed-dev
	$(VENV)/bin/python -m tests.chaos $(ARGS)

bench: $(VENV)/.installed-dev
	$(VENV)/bin/python -m benchmarks $(ARGS)

# As root on Debian, as in a container. Elsewhere the tests download Playwright's if there is none.
chromium:
	-@if [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release && \
	  ! { command -v chromium && command -v chromium-headless-shell; } >/dev/null; then \
	  echo "Installing Chromium for the tests..."; apt-get update -qq && \
	  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
	  chromium chromium-headless-shell >/dev/null; fi

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "focuscrawl needs Python 3.11 or newer; $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo missing)." >&2; \
	  echo "Name another one, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.installed: pyproject.toml $(VENV)/.created
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml $(VENV)/.created
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.installed
