# make          stage the library in build/
# make demo     round-trip 256 MiB through the GPU, or through the simulator if there is none
# make test     Rust tests and C clients, on the simulator
# make lint     formatters and linters
# make bench    benchmarks; they need a GPU, and the last one GDRCopy
# make headers  rewrite include/ after a change to src/abi/

CARGO ?= cargo
PYTHON ?= python3
CARGO_TARGET_DIR ?= target
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
RELEASE := $(CARGO_TARGET_DIR)/release
TOOLS := $(CARGO_TARGET_DIR)/tools
SIMULATED := cuda gdrapi cufile
WARNINGS := -Wall -Wextra -Werror
HEADERS := $(shell find include -name '*.h')
# The TensorRT-LLM adapters, with a stand-in for TensorRT's own header.
ADAPTERS := -Ibuild/include/gpushim/compat -Ic_tests/fixtures/tensorrt
LINK := -Lbuild/lib -lgpushim -Wl,-rpath,'$$ORIGIN/../lib' -pthread

.PHONY: all libraries demo test test-programs lint bench bench-programs headers clean
.DELETE_ON_ERROR:

# ---- The staged tree

METADATA := build/lib/pkgconfig/gpushim.pc build/lib/cmake/gpushim/gpushimConfig.cmake

PRELOAD := build/lib/gpushim/preload
ALIASES := $(PRELOAD)/libgdrapi.so.2 $(PRELOAD)/libgdrapi.so $(PRELOAD)/libcufile.so

all: libraries $(ALIASES) $(HEADERS:%=build/%) $(METADATA)

# Cargo skips link-time optimisation when it also builds the rlib.
libraries:
	$(CARGO) rustc --locked --release --lib --crate-type cdylib,staticlib
	@install -CD $(RELEASE)/libgpushim.so build/lib/libgpushim.so.1
	@install -CD -m 644 $(RELEASE)/libgpushim.a build/lib/libgpushim.a
	@$(call link_name,build/lib/libgpushim.so.1)
	$(CARGO) rustc --locked --release -p gpushim-cufile -- -L native=build/lib -l dylib=gpushim
	@install -CD $(RELEASE)/libgpushim_cufile.so $(PRELOAD)/libcufile.so.0
	$(CARGO) build --locked --profile tools -p gpushim-cli $(SIMULATED:%=-p gpushim-sim-%)
	@install -CD $(TOOLS)/gpushim build/bin/gpushim
	@$(call simulated,cuda,1) && $(call simulated,gdrapi,2) && $(call simulated,cufile,0)

link_name = { test -L $(basename $1) || ln -s $(notdir $1) $(basename $1); }
simulated = install -CD $(TOOLS)/libgpushim_sim_$1.so build/lib/gpushim/sim/lib$1.so.$2 && \
  $(call link_name,build/lib/gpushim/sim/lib$1.so.$2)

# An alias is an empty library. It answers dlopen by its soname, and dlsym through what it depends on.
alias = $(CC) -shared -nostdlib -x c /dev/null -x none -Wl,--no-as-needed $1 -Wl,-soname,$(@F) \
  -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../..' -o $@

$(PRELOAD)/libgdrapi.so.2 $(PRELOAD)/libgdrapi.so: | libraries
	$(call alias,build/lib/libgpushim.so.1)

$(PRELOAD)/libcufile.so: | libraries
	$(call alias,$(PRELOAD)/libcufile.so.0)

build/include/%: include/%
	@install -D -m 644 $< $@

build/lib/pkgconfig/% build/lib/cmake/gpushim/%: VERSIONED = sed 's/@VERSION@/$(VERSION)/' $< > $@

build/lib/pkgconfig/%: packaging/%.in Cargo.toml
	@mkdir -p $(@D) && $(VERSIONED)

build/lib/cmake/gpushim/%: packaging/%.in Cargo.toml
	@mkdir -p $(@D) && $(VERSIONED)

headers:
	$(CARGO) run --locked -p gpushim-headers

# ---- Examples and benchmarks

BENCHES := $(basename $(addprefix build/,$(wildcard benches/*.c benches/*.cpp)))

build/examples/%: examples/%.c $(HEADERS) | all
	@mkdir -p $(@D)
	$(CC) -std=c99 $(WARNINGS) $(CFLAGS) -Ibuild/include $< -o $@ $(LINK)

build/benches/%: benches/%.c benches/timing.h $(HEADERS) | all
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(WARNINGS) $(CFLAGS) -Ibuild/include $< -o $@ $(LINK) -ldl

build/benches/%: benches/%.cpp benches/timing.h $(HEADERS) | all
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(WARNINGS) $(CXXFLAGS) -Ibuild/include $(ADAPTERS) $< -o $@ $(LINK)

# The example exits with 2 when the machine has no usable GPU.
demo: build/examples/round_trip
	@$< || { test $$? = 2 && \
	  echo 'Running on the simulator instead. These speeds say nothing about a GPU.' && \
	  GPUSHIM_LIBCUDA=build/lib/gpushim/sim $<; }

bench-programs: $(BENCHES)

bench: bench-programs
	build/benches/transfer
	build/benches/engine_load /var/tmp
	build/benches/mapping

# ---- Tests

# NVIDIA's headers, which only the tests use.
NVIDIA := $(CARGO_TARGET_DIR)/nvidia
WHEELS_12 := nvidia-cuda-runtime-cu12==12.9.79 nvidia-cufile-cu12==1.14.1.1
WHEELS_13 := nvidia-cuda-runtime==13.5.76 nvidia-cufile==1.20.1.14

$(NVIDIA)/cuda%/cuda.h:
	rm -rf $(@D) $(@D).wheels
	$(PYTHON) -m pip install --quiet --no-deps --no-compile --target $(@D).wheels $(WHEELS_$*)
	mkdir $(@D).wheels/include && cp -R $(@D).wheels/nvidia/*/include/. $(@D).wheels/include
	mv $(@D).wheels/include $(@D) && rm -rf $(@D).wheels

C_TESTS := $(basename $(addprefix build/,$(wildcard c_tests/*.c c_tests/*.cpp))) \
  $(addprefix build/c_tests/,nccl_no_pie nccl_shared trtllm_in_old_tree trtllm_in_v1_tree)
HARNESS := build/c_tests/harness.o
TEST_NEEDS := $(HARNESS) $(wildcard c_tests/support/*.h) $(HEADERS)
TEST_FLAGS := $(WARNINGS) -D_GNU_SOURCE -Ibuild/include -isystem $(NVIDIA)/cuda12
# The clients export their version functions, as NCCL and NVSHMEM do.
CXX_TEST = $(CXX) -std=c++17 $(TEST_FLAGS) $(ADAPTERS) $(CXXFLAGS) $< $(HARNESS) -rdynamic $(LINK) -ldl

$(HARNESS): c_tests/support/harness.c c_tests/support/harness.h $(NVIDIA)/cuda12/cuda.h | all
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -fPIC $(TEST_FLAGS) $(CFLAGS) -c $< -o $@

build/c_tests/%: c_tests/%.c $(TEST_NEEDS)
	$(CC) -std=gnu11 $(TEST_FLAGS) $(CFLAGS) $< $(HARNESS) -o $@ $(LINK) -ldl

# The vector calls are only in CUDA 13's cufile.h.
build/c_tests/cufile: c_tests/cufile.c $(TEST_NEEDS) $(NVIDIA)/cuda13/cuda.h
	$(CC) -std=gnu11 -isystem $(NVIDIA)/cuda13 $(TEST_FLAGS) $(CFLAGS) $< $(HARNESS) -o $@ $(LINK) -ldl \
	  $(PRELOAD)/libcufile.so.0 -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/gpushim/preload'

build/c_tests/%: c_tests/%.cpp $(TEST_NEEDS)
	$(CXX_TEST) -fPIE -pie -o $@

# Each kind of host reaches an exported variable in its own way.
build/c_tests/%_no_pie: c_tests/%.cpp $(TEST_NEEDS)
	$(CXX_TEST) -fno-PIE -no-pie -o $@

build/c_tests/%_shared: c_tests/%.cpp $(TEST_NEEDS)
	$(CXX_TEST) -fPIC -shared -Wl,-soname,$(@F).so -o $@.so && chmod -x $@.so
	$(CXX) $@.so -Wl,-rpath,'$$ORIGIN' -Wl,-rpath-link,build/lib -o $@

build/c_tests/%_in_old_tree: c_tests/%.cpp $(TEST_NEEDS)
	$(CXX_TEST) -DTREE -Ic_tests/fixtures/tllm_tree -o $@

build/c_tests/%_in_v1_tree: c_tests/%.cpp $(TEST_NEEDS)
	$(CXX_TEST) -std=c++20 -DTREE -DTREE_HAS_V1 -DNV_TENSORRT_MAJOR=11 -Ic_tests/fixtures/tllm_tree -o $@

test-programs: all $(C_TESTS) $(BENCHES) build/examples/round_trip $(NVIDIA)/cuda13/cuda.h

test: test-programs
	$(CARGO) test --locked --workspace
	c_tests/run.sh --sim

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	shellcheck .ci/run c_tests/run.sh
	clang-format --dry-run --Werror $(shell find benches c_tests examples include/gpushim/compat -name '*.[ch]' -o -name '*.[ch]pp')

clean:
	rm -rf build
	$(CARGO) clean
