# `make demo` and `make test` need only Python: 3.11 to 3.14, for which the pinned versions have
# wheels. Both keep their packages in .venv.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --constraints constraints.txt
EXTRAS := anthropic,local,embeddings,train,ui,mcp,dask,optimize
WHEEL_ENV := .venv/wheel-check

.PHONY: demo test live lint wheel install pins

demo: .venv/.demo
	$(BIN)/mathchat run quickstart

# The tests start the command hundreds of times, so it is compiled first even where Python is told
# to write no bytecode.
test: lint wheel
	$(BIN)/python -m compileall -q mathchat eval
	MATHCHAT_WHEEL_ENV=$(WHEEL_ENV) $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# A short test against a reasoning model: make live URL=http://127.0.0.1:8080/v1 [TEMPLATE=HUB/ID]
live: install
	MATHCHAT_LIVE_URL=$(or $(URL),http://127.0.0.1:8080/v1) MATHCHAT_LIVE_TEMPLATE=$(TEMPLATE) \
	$(BIN)/pytest tests/live

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The wheel is built from the sdist, and installed with no extras for tests/package to try.
wheel: install
	rm -rf dist $(WHEEL_ENV)
	$(BIN)/python -m build --no-isolation --quiet
	$(BIN)/uv venv --quiet --python $(BIN)/python $(WHEEL_ENV)
	$(INSTALL) --python $(WHEEL_ENV) dist/*.whl

install: .venv/.everything

# Pins what is installed now. Torch's GPU libraries are left to torch, which pins them itself.
pins:
	{ echo "# The versions that 'make demo' and 'make test' install. Written by 'make pins'."; \
	$(BIN)/uv pip freeze --quiet --python .venv --exclude-editable \
	| grep -Ev '^(pip=|nvidia-|cuda-|triton)' | sed 's/+.*//'; } > constraints.txt

# Torch comes through pip, so that pip's settings (a mirror, a CPU-only index) choose its build.
.venv/.base: constraints.txt
	@test -n "$(PYTHON)" || { echo "This needs Python 3.11 to 3.14: make PYTHON=..."; exit 2; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv torch
	touch $@

.venv/.demo: .venv/.base pyproject.toml
	$(INSTALL) --python .venv --editable ".[local]"
	touch $@

.venv/.everything: .venv/.base pyproject.toml
	$(INSTALL) --python .venv --editable ".[$(EXTRAS)]" --group dev
	touch $@
