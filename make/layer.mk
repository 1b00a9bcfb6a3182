# The driver layer's test programs. They are linked to a libcuda as any program is, and get the layer from `gpushim run`.

ANY_DRIVER = -isystem $(NVIDIA)/cuda13 -Wl,--no-as-needed $(SIM)/libcuda.so.1

LAYER_TESTS := $(filter build/c_tests/layer/%,$(C_TESTS))
$(LAYER_TESTS): $(NVIDIA)/cuda13/cuda.h
$(LAYER_TESTS): private DROP_IN = $(ANY_DRIVER)

# These know only the driver. tests/layer runs them, with the layer and without.
LAYER_CLIENTS := build/layer/differential build/layer/ordinary

build/layer/differential: $(wildcard c_tests/layer/differential/*)
build/layer/ordinary: $(wildcard c_tests/layer/ordinary/*)

$(LAYER_CLIENTS): $(NVIDIA)/cuda13/cuda.h | all
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(CFLAGS) -O1 $(filter %.c,$^) -o $@ $(ANY_DRIVER) -pthread -ldl

test-programs: $(LAYER_CLIENTS)
