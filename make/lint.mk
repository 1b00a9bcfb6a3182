# `make lint`.

.PHONY: lint

SHELL_SCRIPTS = $(shell grep -rlE $(addprefix --exclude-dir=,.git build target) '^.!/.*sh$$' .)
PYTHON_FILES = $(shell find * -name '*.py' -not -path 'build/*' -not -path 'target/*')

RUFF_VERSION := 0.17.8
MYPY_VERSION := 2.5.0
# The type checker needs the annotations of the wheel's build back end.
HATCHLING_VERSION := 1.33.0
LINTERS := $(CARGO_TARGET_DIR)/ruff-$(RUFF_VERSION)-mypy-$(MYPY_VERSION)-hatchling-$(HATCHLING_VERSION)
RUFF_OPTIONS := --no-cache --line-length 110

$(LINTERS)/bin/ruff:
	$(call pip_install,$(LINTERS),ruff==$(RUFF_VERSION) mypy==$(MYPY_VERSION) hatchling==$(HATCHLING_VERSION))

lint: $(LINTERS)/bin/ruff $(call fetched,actionlint)
	@make/need.sh shellcheck clang-format
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	shellcheck $(SHELL_SCRIPTS)
	actionlint .github/workflows/*.yml
	clang-format --dry-run --Werror $(shell find benches c_tests examples packaging include/gpushim/compat -name '*.[ch]' -o -name '*.[ch]pp')
	$< check $(RUFF_OPTIONS) $(PYTHON_FILES)
	$< format --check $(RUFF_OPTIONS) $(PYTHON_FILES)
	PYTHONPATH=$(LINTERS) $(PYTHON) -m mypy --ignore-missing-imports --cache-dir $(LINTERS)/cache $(filter benches/% examples/% make/%,$(PYTHON_FILES))
	PYTHONPATH=$(LINTERS) $(PYTHON) -m mypy --strict --cache-dir $(LINTERS)/strict-cache packaging/python
