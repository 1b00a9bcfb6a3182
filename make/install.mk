# `make install`, `make uninstall` and `make dist`.

PREFIX ?= /usr/local
LIBDIR ?= lib
DESTDIR ?=

.PHONY: install uninstall dist

# The environment carries names with spaces and quotes unharmed.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)

install: $(STAGED)

install uninstall:
	@packaging/install.sh $@

# `all` always asks cargo, which root seldom has, so it is made only when a source has changed.
$(STAGED): $(shell find $(SOURCES) -type f) | $(filter all,$(MAKECMDGOALS))
	@$(CARGO) --version >/dev/null 2>&1 || \
	  { echo 'build/ is missing or out of date, and cargo does not run here. Run make first.' >&2; exit 1; }
	$(MAKE) all

# The CPU that $(CC) compiles for.
TARGET_CPU = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
DIST := $(CARGO_TARGET_DIR)/dist
ZIG_VERSION := 0.15.2
ZIG_PACKAGE := $(DIST)/zig-$(ZIG_VERSION)

$(ZIG_PACKAGE)/ziglang/zig:
	$(call pip_install,$(ZIG_PACKAGE),--no-compile ziglang==$(ZIG_VERSION))

# A copy of the sources gets a build/ of its own, so that two toolchains' files never mix.
# Cargo.toml names files in tests/, so cargo needs that folder too.
copy_sources = rm -rf $1 && mkdir -p $1 && cp -a --parents $(SOURCES) pyproject.toml tests $2 $1

dist: $(ZIG_PACKAGE)/ziglang/zig $(call fetched,cmake pkg-config)
	@$(call copy_sources,$(DIST)/source) && mkdir -p build/dist
	PYTHON=$(PYTHON) MACHINE=$(TARGET_CPU) packaging/dist.sh $(VERSION) $< $(DIST)/source build/dist
