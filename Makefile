# Each target sets up the environment that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := pyproject.toml CMakeLists.txt \
           $(shell find cpp python -type f ! -name '*.pyc' ! -name '*.so')
CPP := $(shell find cpp -name '*.cpp' -o -name '*.hpp')
# A lasting build folder makes rebuilds incremental, and gives clang-tidy its commands.
INSTALL := $(BIN)/pip install --quiet --no-build-isolation -C build-dir=build/venv \
           -C cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON

.PHONY: demo test lint format bench clean

demo: .venv/installed
	$(BIN)/python examples/demo.py

test: .venv/installed .venv/extra-test
	$(BIN)/pytest

lint: .venv/installed .venv/extra-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	echo $(filter %.cpp,$(CPP)) | xargs -n 1 -P $$(getconf _NPROCESSORS_ONLN) \
	  $(BIN)/clang-tidy --quiet -p build/venv

format: .venv/extra-lint
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(CPP)

bench: .venv/installed .venv/extra-bench
	$(BIN)/python bench/run.py $(ARGS)

clean:
	rm -rf .venv build

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -c 'import tomllib; project = tomllib.load(open("pyproject.toml", "rb")); \
	  print(*project["build-system"]["requires"], "cmake", "ninja", sep="\n")' > .venv/build.txt
	$(BIN)/pip install --quiet --requirement .venv/build.txt
	touch $@

export PATH := $(abspath $(BIN)):$(PATH)

.venv/installed: .venv/ready $(SOURCES)
	$(INSTALL) .
	touch $@

.venv/extra-%: .venv/ready | .venv/installed
	$(INSTALL) '.[$*]'
	touch $@
