# NVIDIA's headers, and the registry that is generated from them. Building the library needs neither.

.PHONY: registry check-registry

NVIDIA := $(CARGO_TARGET_DIR)/nvidia
REGISTRY := crates/base/sys/src/generated

# One toolkit release for each major version, newest first. `CUDA=13.6.0` takes the place of its major's.
CUDA :=
RELEASES_FILE := crates/generators/registry/releases
major = $(firstword $(subst ., ,$1))
CUDA_RELEASES := $(shell printf '%s\n' $(CUDA) $(filter-out $(call major,$(CUDA)).%,$(file < $(RELEASES_FILE))) | sort -rV)
TOOLKIT_PACKAGE := 'cuda-toolkit[cudart,cufile,crt,nvml,profiler]'
TOOLKITS := $(CUDA_RELEASES:%=$(NVIDIA)/toolkit-%)

$(TOOLKITS:%=%/cuda.h): $(NVIDIA)/toolkit-%/cuda.h:
	rm -rf $(@D) $(@D).wheels
	$(call pip_install,$(@D).wheels,$(TOOLKIT_PACKAGE)==$*)
	mkdir $(@D).wheels/include && cp -R $(@D).wheels/nvidia/*/include/. $(@D).wheels/include
	mv $(@D).wheels/include $(@D) && rm -rf $(@D).wheels

# The tests take each major version's headers under a name that stays.
$(NVIDIA)/cuda%/cuda.h: $(TOOLKITS:%=%/cuda.h) $(RELEASES_FILE)
	rm -rf $(@D) && cp -R $(filter $(NVIDIA)/toolkit-$*.%,$(TOOLKITS)) $(@D) && rm -f $(@D)/nvml.h

# What cuda_runtime_api.h includes, and nvml.h. Tests use the newest with either version.
$(NVIDIA)/extra/nvml.h: $(firstword $(TOOLKITS))/cuda.h $(RELEASES_FILE)
	rm -rf $(@D) && mkdir $(@D) && cp -R $(<D)/crt $(<D)/nvml.h $(@D)

# The generator loads libclang.
generate_registry = $(CARGO) run --locked -p gpushim-registry -- $1 $(TOOLKITS)

registry: $(TOOLKITS:%=%/cuda.h)
	$(call generate_registry,$(REGISTRY))
	echo $(CUDA_RELEASES) > $(RELEASES_FILE)

check-registry: $(TOOLKITS:%=%/cuda.h)
	rm -rf $(CARGO_TARGET_DIR)/registry
	$(call generate_registry,$(CARGO_TARGET_DIR)/registry)
	diff -ru $(REGISTRY) $(CARGO_TARGET_DIR)/registry
