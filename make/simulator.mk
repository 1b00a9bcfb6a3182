# The simulated vendor libraries.

SIMULATED := cuda cudart nvml gdrapi cufile module
SIM := build/lib/gpushim/sim

.PHONY: simulator simulated-libraries

simulator: simulated-libraries $(SIM)/libcudart.so.12 $(SIM)/libcudart.so.13

simulated-libraries: build-tools
	$(CARGO) build --locked --profile tools $(SIMULATED:%=-p gpushim-sim-%)
	@$(call simulated,cuda,libcuda.so.1) && $(call simulated,nvml,libnvidia-ml.so.1)
	@$(call simulated,gdrapi,libgdrapi.so.2) && $(call simulated,cufile,libcufile.so.0)
	@install -CD $(TOOLS)/libgpushim_sim_module.so $(SIM)/libnvidia-module.so
	@install -CD $(TOOLS)/libgpushim_sim_cudart.so $(SIM)/libcudart.so

simulated = install -CD $(TOOLS)/libgpushim_sim_$1.so $(SIM)/$2 && $(call link_name,$(SIM)/$2)

# A program that was linked with NVIDIA's runtime asks for its soname, and for a symbol version of that
# name. These empty libraries have both, and depend on the simulated runtime for the functions.
$(SIM)/libcudart.so.%: | simulated-libraries
	echo '$(@F) {};' > $(TOOLS)/$(@F).map
	$(CC) -shared -nostdlib -x c /dev/null -x none -Wl,--no-as-needed $(SIM)/libcudart.so \
	  -Wl,-soname,$(@F),--version-script=$(TOOLS)/$(@F).map,-rpath,'$$ORIGIN' -o $@

# ---- The conformance client. It is not one of c_tests/run.sh's programs: tests/simulator/conformance.rs runs it.

CONFORMANCE := c_tests/simulator/conformance

build/conformance/client: $(wildcard $(CONFORMANCE)/*.[ch]) $(NVIDIA)/cuda12/cuda.h $(NVIDIA)/cuda13/cuda.h $(NVIDIA)/extra/nvml.h
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -isystem $(NVIDIA)/cuda13 $(TEST_FLAGS) $(CFLAGS) -O0 -c $(CONFORMANCE)/cuda13.c -o $(@D)/cuda13.o
	$(CC) -std=gnu11 $(TEST_FLAGS) -isystem $(NVIDIA)/extra $(CFLAGS) -O0 $(filter-out %/cuda13.c,$(filter %.c,$^)) \
	  $(@D)/cuda13.o -o $@ -ldl -pthread

build/c_tests/simulator/runtime: $(NVIDIA)/extra/nvml.h
build/c_tests/simulator/runtime: private TEST_FLAGS += -isystem $(NVIDIA)/extra

test-programs: build/conformance/client

# Clients of the simulated kernel module. They get a copy beside them: with the simulator's folder on their run path,
# they could not run on a GPU.
WINDOW_TESTS := $(filter %window build/c_tests/mapping/window%,$(C_TESTS))
$(WINDOW_TESTS): build/c_tests/mapping/libnvidia-module.so
$(WINDOW_TESTS): private DROP_IN += -Wl,--no-as-needed build/c_tests/mapping/libnvidia-module.so -Wl,-rpath,'$$ORIGIN/../mapping'

build/c_tests/mapping/libnvidia-module.so: all
	@install -CD -m 644 $(SIM)/libnvidia-module.so $@
