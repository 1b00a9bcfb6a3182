# The simulated vendor libraries.

SIMULATED := cuda gdrapi cufile

.PHONY: simulator

simulator:
	$(CARGO) build --locked --profile tools $(SIMULATED:%=-p gpushim-sim-%)
	@$(call simulated,cuda,1) && $(call simulated,gdrapi,2) && $(call simulated,cufile,0)

simulated = install -CD $(TOOLS)/libgpushim_sim_$1.so build/lib/gpushim/sim/lib$1.so.$2 && \
  $(call link_name,build/lib/gpushim/sim/lib$1.so.$2)

# ---- The conformance client. It is not one of c_tests/run.sh's programs: tests/conformance.rs runs it.

# What cuda_runtime_api.h includes, and nvml.h.
WHEELS_EXTRA := nvidia-cuda-crt==13.5.79 nvidia-nvml-dev==13.5.79

$(NVIDIA)/extra/nvml.h:
	rm -rf $(@D) $(@D).wheels
	$(PYTHON) -m pip install --quiet --no-deps --no-compile --target $(@D).wheels $(WHEELS_EXTRA)
	mv $(@D).wheels/nvidia/cu13/include $(@D) && rm -rf $(@D).wheels

build/conformance/client: $(wildcard c_tests/conformance/*.[ch]) $(NVIDIA)/cuda12/cuda.h $(NVIDIA)/extra/nvml.h
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(TEST_FLAGS) -isystem $(NVIDIA)/extra $(CFLAGS) -O0 $(filter %.c,$^) -o $@ -ldl -pthread

test-programs: build/conformance/client
