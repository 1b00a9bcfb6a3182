# make            stage the library in build/
# make demo       round-trip 256 MiB through the GPU, or through the simulator if there is none
# make install    copy build/ to PREFIX; `make uninstall` undoes it (docs/install.md)
# make dist       a tarball, a wheel and a .deb in build/dist/, for glibc 2.28 and later
# make test       Rust tests and C clients, on the simulator
# make sweep      the fault sweep alone; `make valgrind` runs the clients under Valgrind
# make lint       formatters and linters
# make bench      benchmarks; they need a GPU, and the last one GDRCopy
# make test-aarch64, make dist-aarch64    cross-build, and test under QEMU (docs/maintainers/testing.md)
# make headers    rewrite include/ after a change to src/abi/
# make abi        the same, and record what is new in the ABI baseline
# make registry   rewrite the table of NVIDIA's functions; CUDA=13.6.0 moves it to a new release

CARGO ?= cargo
PYTHON ?= python3
CARGO_TARGET_DIR ?= target
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
COMPILED := $(CARGO_TARGET_DIR)$(addprefix /,$(CARGO_BUILD_TARGET))
RELEASE := $(COMPILED)/release
TOOLS := $(COMPILED)/tools
# What any binary with libgpushim.a inside needs. Workers and the fork handler outlive a host's dlclose.
STATIC_NEEDS := -Wl,-z,nodelete -lpthread -ldl -lm
WARNINGS := -Wall -Wextra -Werror
HEADERS := $(shell find include -name '*.h')
# The TensorRT-LLM adapters, with a stand-in for TensorRT's own header.
ADAPTERS := -Ibuild/include/gpushim/compat -Ic_tests/support/fixtures/tensorrt
LINK := -Lbuild/lib -lgpushim -Wl,-rpath,'$$ORIGIN/../lib' -pthread

.PHONY: all libraries demo headers abi clean
.DELETE_ON_ERROR:

# ---- The staged tree

MANUAL := README.md CHANGELOG.md CONTRIBUTING.md LICENSE-APACHE LICENSE-MIT $(shell find docs examples -type f)
SOURCES := Makefile make packaging Cargo.toml Cargo.lock build.rs src crates include $(MANUAL)
STAGED := build/.staged
DOC := build/share/doc/gpushim

METADATA := $(addprefix build/lib/,pkgconfig/gpushim.pc pkgconfig/gpushim-static.pc pkgconfig/gpushim-cuda.pc \
  cmake/gpushim/gpushimConfig.cmake cmake/gpushim/gpushimConfigVersion.cmake)

PRELOAD := build/lib/gpushim/preload
ALIASES := $(PRELOAD)/libgdrapi.so $(PRELOAD)/libcufile.so
SANITIZER_OPTIONS := build/lib/gpushim/sim/libsanitizer_options.so

all: libraries build/lib/libgpushim-cuda.a simulator $(ALIASES) $(SANITIZER_OPTIONS) $(HEADERS:%=build/%) $(METADATA) \
  $(addprefix $(DOC)/,$(MANUAL) include)
	@touch $(STAGED)

# Cargo is always asked. It skips link-time optimisation when it also builds the rlib.
build/lib/libgpushim.a: build-tools
	$(CARGO) rustc --locked --release --lib --crate-type staticlib
	@install -CD -m 644 $(RELEASE)/libgpushim.a $@

# rustc cannot give symbols a version, so the C compiler links.
# -Bsymbolic would hide our writes to pfn_* from programs.
# With its own unwinder, it does not load the system's libgcc_s ahead of a program's newer one.
build/lib/libgpushim.so.1: build/lib/libgpushim.a packaging/gpushim.map
	$(CC) -shared -o $@ -Wl,-soname,$(@F),--version-script=packaging/gpushim.map \
	  -Wl,-z,defs,-z,relro,-z,now,-z,noexecstack,--gc-sections,--strip-debug $(LDFLAGS) \
	  -Wl,--whole-archive $< -Wl,--no-whole-archive,--as-needed -lgcc_eh $(STATIC_NEEDS)
	@$(call link_name,$@)

libraries: build/lib/libgpushim.so.1
	$(CARGO) build --locked --release -p gpushim-cuda -p gpushim-cufile -p gpushim-gdrapi
	@install -CD $(RELEASE)/libgpushim_cuda.so build/lib/gpushim/libcuda.template
	@install -CD $(RELEASE)/libgpushim_cufile.so $(PRELOAD)/libcufile.so.0
	@install -CD $(RELEASE)/libgpushim_gdrapi.so $(PRELOAD)/libgdrapi.so.2
	$(CARGO) build --locked --profile tools -p gpushim-cli
	@install -CD $(TOOLS)/gpushim build/bin/gpushim
	@build/bin/gpushim write-manual build/share

# The import library. Each row of the registry starts with "fn" and a symbol.
build/lib/libgpushim-cuda.a: crates/base/sys/src/generated/cuda_functions.rs $(wildcard packaging/import/*)
	@mkdir -p build/import $(@D)
	sed -n 's/^ *fn \([A-Za-z0-9_]*\)(.*/function \1/p' $< > build/import/functions.inc
	$(CC) -c -Ibuild/import packaging/import/functions.S -o build/import/functions.o
	rm -f $@ && $(AR) rcs $@ build/import/functions.o

link_name = { test -L $(basename $1) || ln -s $(notdir $1) $(basename $1); }

# An alias is an empty library. It answers dlopen by its soname, and dlsym through what it depends on.
alias = $(CC) -shared -nostdlib -x c /dev/null -x none -Wl,--no-as-needed $1 -Wl,-soname,$(@F) \
  -Wl,-rpath,'$$ORIGIN' -o $@

$(PRELOAD)/libgdrapi.so: | libraries
	$(call alias,$(PRELOAD)/libgdrapi.so.2)

$(PRELOAD)/libcufile.so: | libraries
	$(call alias,$(PRELOAD)/libcufile.so.0)

$(SANITIZER_OPTIONS): packaging/sanitizer_options.c
	@mkdir -p $(@D)
	$(CC) -shared -nostdlib -fPIC $(WARNINGS) $< -o $@

build/include/%: include/%
	@install -D -m 644 $< $@

$(DOC)/%: %
	@install -D -m 644 $< $@

# The manual's links to headers lead through here.
$(DOC)/include:
	@mkdir -p $(@D) && ln -sfT ../../../include $@

# The sources are not installed, so a link to one becomes its path.
$(DOC)/%.md: %.md Makefile
	@mkdir -p $(@D)
	@sed -zE 's#\[([^]]*)\]\((\.\./)*((benches|c_tests|crates|make|packaging|src|tests)/[^)]*)\)#\1 (`\3` in the source tree)#g' $< > $@

fill_in = mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/; s/@STATIC_NEEDS@/$(STATIC_NEEDS)/' $< > $@

build/lib/pkgconfig/%: packaging/%.in Cargo.toml Makefile
	@$(fill_in)

build/lib/cmake/gpushim/%: packaging/%.in Cargo.toml Makefile
	@$(fill_in)

headers:
	$(CARGO) run --locked -p gpushim-headers

abi: headers
	$(MAKE) all $(NVIDIA)/cuda12/cuda.h
	RECORD_ABI=1 $(CARGO) test --locked --test packaging the_baseline_holds

# ---- Examples

build/examples/%: examples/%.c $(HEADERS) | all
	@mkdir -p $(@D)
	$(CC) -std=c99 $(WARNINGS) $(CFLAGS) -Ibuild/include $< -o $@ $(LINK)

# The example exits with 2 when the machine has no usable GPU.
demo: build/examples/round_trip
	@$< || { test $$? = 2 && \
	  echo 'Running on the simulator instead. These speeds say nothing about a GPU.' && \
	  GPUSHIM_LIBCUDA=build/lib/gpushim/sim $<; }

include $(addprefix make/,tools.mk registry.mk benches.mk tests.mk layer.mk simulator.mk install.mk aarch64.mk lint.mk)

clean:
	rm -rf build
	$(CARGO) clean
