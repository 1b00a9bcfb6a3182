# `make install` and `make uninstall`.

PREFIX ?= /usr/local
LIBDIR ?= lib
DESTDIR ?=

.PHONY: install uninstall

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
