# Cross-builds for aarch64, whose programs then run under QEMU.

.PHONY: test-aarch64 dist-aarch64 emulated-tests

AARCH64 := $(CARGO_TARGET_DIR)/aarch64

test-aarch64: test-tools
	@$(call copy_sources,$(AARCH64),benches c_tests)
	make/as-aarch64.sh $(MAKE) -C $(AARCH64) emulated-tests CARGO_TARGET_DIR=$(abspath $(CARGO_TARGET_DIR))

emulated-tests: test-programs
	c_tests/run.sh --sim
	$(CARGO) test --locked --test layer

dist-aarch64:
	make/as-aarch64.sh $(MAKE) dist
