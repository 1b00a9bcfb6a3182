# The simulated vendor libraries.

SIMULATED := cuda gdrapi cufile

.PHONY: simulator

simulator:
	$(CARGO) build --locked --profile tools $(SIMULATED:%=-p gpushim-sim-%)
	@$(call simulated,cuda,1) && $(call simulated,gdrapi,2) && $(call simulated,cufile,0)

simulated = install -CD $(TOOLS)/libgpushim_sim_$1.so build/lib/gpushim/sim/lib$1.so.$2 && \
  $(call link_name,build/lib/gpushim/sim/lib$1.so.$2)
