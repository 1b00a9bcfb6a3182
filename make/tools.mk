# Checks for the programs that a job needs, and fetches those that it can, before the long builds start.

.PHONY: build-tools test-tools

PROGRAMS := $(CARGO_TARGET_DIR)/programs
export PATH := $(PATH):$(abspath $(PROGRAMS)/bin)

# A program's own messages come first, so this ends them with what was wanted.
cannot_get = { echo 'make: cannot download $1; see the messages above' >&2; exit 1; }

# $(call pip_install,FOLDER,PACKAGES)
pip_install = PIP_ROOT_USER_ACTION=ignore $(PYTHON) -m pip install --quiet --disable-pip-version-check --upgrade \
  --target $1 $2 || $(call cannot_get,what $@ needs with pip)

# The files to make for those programs that are not on the path.
fetched = $(foreach name,$1,$(if $(shell command -v $(name)),,$(PROGRAMS)/bin/$(name)))

$(PROGRAMS)/installer/rattler:
	$(call pip_install,$(@D),'py-rattler<0.31')

# conda-forge's package, and its program, have the name that is asked for, except for this one.
package = $(subst pkg-config,pkgconf,$*)

$(PROGRAMS)/bin/%: | $(PROGRAMS)/installer/rattler
	PYTHONPATH=$(PROGRAMS)/installer RATTLER_CACHE_DIR=$(PROGRAMS)/cache $(PYTHON) make/conda_forge.py $(package) \
	  $(PROGRAMS)/$(package) || $(call cannot_get,$* from conda-forge)
	@mkdir -p $(@D) && ln -sf ../$(package)/bin/$(package) $@

BUILD_TOOLS := $(firstword $(CARGO)) $(firstword $(CC)) $(firstword $(AR))

build-tools:
	@make/need.sh $(BUILD_TOOLS)

test-tools:
	@PYTHON='$(PYTHON)' make/need.sh $(BUILD_TOOLS) $(firstword $(CXX)) $(firstword $(PYTHON)) pip \
	  awk findmnt flock ldd nm readelf setarch strip
	@$(MAKE) --silent $(call fetched,cmake pkg-config) $(PYTHON_TOOLS)/pytest $(NVIDIA)/cuda12/cuda.h $(NVIDIA)/cuda13/cuda.h
	@$(CARGO) fetch --locked --target host-tuple || $(call cannot_get,the Rust crates)
