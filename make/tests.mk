# The C and C++ clients, and `make test`.

.PHONY: test test-c test-python python-package test-programs sweep valgrind valgrind-quick

# Each c_tests/TOPIC/NAME.c or .cpp becomes build/c_tests/TOPIC/NAME. Deeper folders hold no programs.
C_SOURCES := $(filter-out c_tests/support/harness.c,$(wildcard c_tests/*/*.c c_tests/*/*.cpp))
C_TESTS := $(sort $(basename $(C_SOURCES:%=build/%)) \
  $(addprefix build/c_tests/,nccl/client_no_pie nccl/client_shared trtllm/client_in_old_tree trtllm/client_in_v1_tree))
SWEEPS := $(foreach program,$(C_TESTS),$(if $(filter sweep%,$(notdir $(program))),$(program)))
HARNESS := build/c_tests/support/harness.o
SWEEP_RIG := $(patsubst %.c,build/%.o,$(wildcard c_tests/support/sweep/*.c))

TEST_FLAGS := $(WARNINGS) -D_GNU_SOURCE -Ibuild/include -Ic_tests -isystem $(NVIDIA)/cuda12
TRACK_HEADERS = -MMD -MP -MF $@.d
# The clients export the simulator's hook, and their version functions as NCCL and NVSHMEM do.
TEST_LINK = $(filter %.o,$^) -rdynamic -Lbuild/lib -lgpushim -Wl,-rpath,'$$ORIGIN/../../lib' -pthread -ldl
C_TEST = mkdir -p $(@D) && $(CC) -std=gnu11 $(DROP_IN) $(TEST_FLAGS) $(TRACK_HEADERS) $(CFLAGS) $< $(TEST_LINK)
CXX_TEST = mkdir -p $(@D) && \
  $(CXX) -std=c++17 $(DROP_IN) $(TEST_FLAGS) $(TRACK_HEADERS) $(ADAPTERS) $(CXXFLAGS) $< $(TEST_LINK)

-include $(wildcard build/c_tests/*/*.d build/c_tests/support/sweep/*.d)

$(HARNESS) $(SWEEP_RIG): build/%.o: %.c $(NVIDIA)/cuda12/cuda.h $(HEADERS) | all
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -fPIC $(TEST_FLAGS) $(TRACK_HEADERS) $(CFLAGS) -c $< -o $@

$(C_TESTS): $(HARNESS)
$(SWEEPS): $(SWEEP_RIG)

# Clients of the cuFile drop-in, its benchmark among them. The vector calls are only in CUDA 13's cufile.h.
DROP_IN_TESTS := $(filter build/c_tests/cufile/% %/files/saving %/files/model,$(C_TESTS))
$(DROP_IN_TESTS) build/benches/cufile_batch: $(NVIDIA)/cuda13/cuda.h
$(DROP_IN_TESTS) build/benches/cufile_batch: private DROP_IN = -isystem $(NVIDIA)/cuda13 \
  -Wl,--no-as-needed $(PRELOAD)/libcufile.so.0 -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../../lib/gpushim/preload:$$ORIGIN/../lib/gpushim/preload'

build/c_tests/%: c_tests/%.c
	$(C_TEST) -o $@

build/c_tests/%: c_tests/%.cpp
	$(CXX_TEST) -fPIE -pie -o $@

# Each kind of host reaches an exported variable in its own way.
build/c_tests/%_no_pie: c_tests/%.cpp
	$(CXX_TEST) -fno-PIE -no-pie -o $@

build/c_tests/%_shared: c_tests/%.cpp
	$(CXX_TEST) -MT $@ -fPIC -shared -Wl,-soname,$(@F).so -o $@.so && chmod -x $@.so
	$(CXX) $@.so -Wl,-rpath,'$$ORIGIN' -Wl,-rpath-link,build/lib -o $@

build/c_tests/%_in_old_tree: c_tests/%.cpp
	$(CXX_TEST) -DTREE -Ic_tests/support/fixtures/tllm_tree -o $@

build/c_tests/%_in_v1_tree: c_tests/%.cpp
	$(CXX_TEST) -std=c++20 -DTREE -DTREE_HAS_V1 -DNV_TENSORRT_MAJOR=11 -Ic_tests/support/fixtures/tllm_tree -o $@

test-programs: all $(C_TESTS) $(BENCHES) build/examples/round_trip $(NVIDIA)/cuda13/cuda.h

# The package as the wheel lays it out, and what its tests need. Those that need PyTorch run if $(PYTHON) has it.
PYTHON_TOOLS := $(CARGO_TARGET_DIR)/python-tests
PYTHON_TESTS = PYTHON='$(PYTHON)' PYTHONPATH=$(abspath build/python):$(abspath $(PYTHON_TOOLS))

$(PYTHON_TOOLS)/pytest:
	$(call pip_install,$(@D),'pytest>=8' 'numpy>=2' 'ipython>=8' 'hatchling>=1.27')

python-package: all $(PYTHON_TOOLS)/pytest
	@rm -rf build/python && mkdir -p build/python/gpushim
	@ln -sr packaging/python/gpushim/*.py build/bin build/include build/lib build/python/gpushim

test-python: python-package
	$(PYTHON_TESTS) tests/python/run.sh

# The programs wait for the tools, since both would download NVIDIA's headers at once.
test: test-tools
	$(MAKE) test-programs python-package
	CARGO='$(CARGO)' $(PYTHON_TESTS) tests/run.sh

# ONLY is the start of TOPIC/NAME, and CASES names tests within the program.
test-c: $(filter build/c_tests/$(ONLY)%,$(C_TESTS))
	c_tests/run.sh --sim build '$(ONLY)*' $(CASES)

sweep: $(SWEEPS)
	c_tests/run.sh --sim build '*/sweep*'

valgrind: $(C_TESTS)
	c_tests/run.sh --valgrind

valgrind-quick: $(C_TESTS)
	c_tests/run.sh --valgrind build '@(*/client|layer/*|requests/ending|requests/streams|transfer/engine)'
