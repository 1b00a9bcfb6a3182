# The C and C++ clients, and `make test`.

.PHONY: test test-programs sweep valgrind

# NVIDIA's headers, which only the tests use.
NVIDIA := $(CARGO_TARGET_DIR)/nvidia
WHEELS_12 := nvidia-cuda-runtime-cu12==12.9.79 nvidia-cufile-cu12==1.14.1.1
WHEELS_13 := nvidia-cuda-runtime==13.5.76 nvidia-cufile==1.20.1.14

$(NVIDIA)/cuda%/cuda.h:
	rm -rf $(@D) $(@D).wheels
	$(PYTHON) -m pip install --quiet --no-deps --no-compile --target $(@D).wheels $(WHEELS_$*)
	mkdir $(@D).wheels/include && cp -R $(@D).wheels/nvidia/*/include/. $(@D).wheels/include
	mv $(@D).wheels/include $(@D) && rm -rf $(@D).wheels

SWEEPS := $(patsubst c_tests/sweep/%,build/c_tests/sweep_%,$(basename $(wildcard c_tests/sweep/*.c*)))
C_TESTS := $(basename $(addprefix build/,$(wildcard c_tests/*.c c_tests/*.cpp))) $(SWEEPS) \
  $(addprefix build/c_tests/,nccl_no_pie nccl_shared trtllm_in_old_tree trtllm_in_v1_tree)
HARNESS := build/c_tests/harness.o
TEST_NEEDS := $(HARNESS) $(wildcard c_tests/support/*.h) $(HEADERS)
TEST_FLAGS := $(WARNINGS) -D_GNU_SOURCE -Ibuild/include -isystem $(NVIDIA)/cuda12
# The clients export the simulator's hook, and their version functions as NCCL and NVSHMEM do.
C_TEST = $(CC) -std=gnu11 $(DROP_IN) $(TEST_FLAGS) $(CFLAGS) $< $(filter %.o,$^) -rdynamic $(LINK) -ldl
CXX_TEST = $(CXX) -std=c++17 $(TEST_FLAGS) $(ADAPTERS) $(CXXFLAGS) $< $(filter %.o,$^) -rdynamic $(LINK) -ldl

$(HARNESS): c_tests/support/harness.c c_tests/support/harness.h $(NVIDIA)/cuda12/cuda.h | all
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -fPIC $(TEST_FLAGS) $(CFLAGS) -c $< -o $@

build/c_tests/%: c_tests/%.c $(TEST_NEEDS)
	$(C_TEST) -o $@

# Clients of the cuFile drop-in. The vector calls are only in CUDA 13's cufile.h.
DROP_IN_TESTS := $(filter build/c_tests/cufile% build/c_tests/sweep_cufile,$(C_TESTS))
$(DROP_IN_TESTS): $(NVIDIA)/cuda13/cuda.h
$(DROP_IN_TESTS): private DROP_IN = -isystem $(NVIDIA)/cuda13 -Wl,--no-as-needed $(PRELOAD)/libcufile.so.0 \
  -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/gpushim/preload'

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

RIG_HEADERS := $(wildcard c_tests/sweep/rig/*.h)
RIG := $(patsubst c_tests/sweep/rig/%.c,build/c_tests/rig/%.o,$(wildcard c_tests/sweep/rig/*.c))

$(RIG): build/c_tests/rig/%.o: c_tests/sweep/rig/%.c $(RIG_HEADERS) $(TEST_NEEDS)
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -fPIC $(TEST_FLAGS) $(CFLAGS) -c $< -o $@

build/c_tests/sweep_%: c_tests/sweep/%.c $(RIG) $(TEST_NEEDS)
	$(C_TEST) -o $@

build/c_tests/sweep_%: c_tests/sweep/%.cpp $(RIG) $(TEST_NEEDS)
	$(CXX_TEST) -o $@

test-programs: all $(C_TESTS) $(BENCHES) build/examples/round_trip $(NVIDIA)/cuda13/cuda.h

test: test-programs
	$(CARGO) test --locked --workspace
	c_tests/run.sh --sim

sweep: $(SWEEPS)
	c_tests/run.sh --sim build 'sweep_*'

valgrind: $(C_TESTS)
	c_tests/run.sh --valgrind
