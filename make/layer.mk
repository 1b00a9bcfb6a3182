# The driver layer's test programs.

LAYER_TESTS := $(filter build/c_tests/layer/%,$(C_TESTS))
$(LAYER_TESTS): $(NVIDIA)/cuda13/cuda.h
$(LAYER_TESTS): private DROP_IN = -isystem $(NVIDIA)/cuda13 -Wl,--no-as-needed $(DRIVER_DROP_IN) \
  -L$(PRELOAD) -lgpushim_layer -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../../lib/gpushim/driver:$$ORIGIN/../../lib/gpushim/preload'

# These know only the driver. tests/layer runs them, with the layer and without.
LAYER_CLIENTS := build/layer/differential build/layer/ordinary

build/layer/differential: $(wildcard c_tests/layer/differential/*)
build/layer/ordinary: $(wildcard c_tests/layer/ordinary/*)

$(LAYER_CLIENTS): $(NVIDIA)/cuda13/cuda.h | all
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -isystem $(NVIDIA)/cuda13 $(CFLAGS) -O1 $(filter %.c,$^) -o $@ \
	  $(DRIVER_DROP_IN) -Wl,--allow-shlib-undefined -pthread -ldl

test-programs: $(LAYER_CLIENTS)
