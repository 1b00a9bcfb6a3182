# The benchmarks.

.PHONY: bench bench-programs

BENCHES := $(basename $(addprefix build/,$(wildcard benches/*.c benches/*.cpp)))

build/benches/%: benches/%.c benches/timing.h $(HEADERS) | all
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(WARNINGS) $(CFLAGS) -Ibuild/include $< -o $@ $(DROP_IN) $(LINK) -ldl

build/benches/%: benches/%.cpp benches/timing.h $(HEADERS) | all
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(WARNINGS) $(CXXFLAGS) -Ibuild/include $(ADAPTERS) $< -o $@ $(LINK)

build/benches/forwarding: private DROP_IN = build/lib/libgpushim-cuda.a

bench-programs: $(BENCHES)

bench: bench-programs
	build/bin/gpushim bench
	build/benches/transfer
	build/benches/forwarding
	build/benches/engine_load /var/tmp
	build/benches/cufile_batch
	build/benches/mapping
