# `make demo` and `make test` each set up all that they need, in .venv.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := pyproject.toml CMakeLists.txt $(shell find cpp python -type f -not -name '*.pyc')

# The build tools live in the environment, at a fixed path, so that ccache can reuse objects.
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1
export PATH := $(CURDIR)/$(BIN):$(PATH)
INSTALL := $(BIN)/pip install --quiet --no-build-isolation

.PHONY: demo test docs lint packaging sanitize sanitize-threads aarch64 newest-python workflows fuzz clean

demo: .venv/installed
	$(BIN)/pparc demo

test: .venv/with-test
	$(BIN)/pytest

# Any warning fails, but for the annotations that pdoc cannot resolve, which it prints as written.
docs: .venv/with-lint
	$(BIN)/python -W error::UserWarning -W 'ignore:Error parsing type annotation' \
	  -W 'ignore:Failed to run TYPE_CHECKING' -m pdoc --docformat google -o build/api \
	  pparc pparc.adapters.marked pparc.adapters.rows

lint: docs
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	find cpp examples tests bench -name "*.[ch]pp" -o -name "*.[ch]" | xargs $(BIN)/clang-format --dry-run --Werror

packaging: .venv/with-lint
	bash .ci/packaging
	bash .ci/library install

sanitize: .venv/with-test
	bash .ci/sanitize address,undefined

sanitize-threads: .venv/with-test
	bash .ci/sanitize thread
	bash .ci/library threads

aarch64: .venv/tools
	bash .ci/library aarch64
	bash .ci/aarch64

# These two need micromamba, for conda-forge's Python 3.14 and actionlint.
newest-python: .venv/with-lint
	bash .ci/packaging newest

workflows:
	micromamba create --quiet --yes --prefix build/actionlint --channel conda-forge actionlint
	build/actionlint/bin/actionlint

fuzz: .venv/with-test .venv/with-fuzz
	for target in corpora text words models; do \
	  $(BIN)/python tests/fuzzing.py $$target -max_total_time=600 || exit; done
	bash .ci/library fuzz

clean:
	rm -rf .venv build dist

.venv/tools:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip scikit-build-core 'pybind11>=3' 'cmeel-eigen>=3.4,<4' cmake ninja
	touch $@

.venv/installed: .venv/tools $(SOURCES)
	@echo "Compiling pparc; the first time, this takes some minutes."
	$(INSTALL) -C build-dir=build/release .
	touch $@

.venv/with-%: .venv/installed
	$(INSTALL) -C build-dir=build/release '.[$*]'
	touch $@
