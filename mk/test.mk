# Each tests/unit/<part>/test_*.c is a program; the other .c files beside it are linked into it.
# The suites in tests/unit/engine are linked once for each engine, through a file in open/.

CHECK_LIBS = $(shell pkg-config --libs check)
PYTEST ?= pytest

# The rule for one directory of suites: flavour, output directory, source directory, further
# sources, archives, libraries.
define suites
$(1)/tests/$(2)/test_%: $(1)/obj/tests/unit/$(3)/test_%.c.o \
		$(call objects,$(1),tests/unit/main.c $(4) \
			$(filter-out tests/unit/$(3)/test_%,$(wildcard tests/unit/$(3)/*.c))) \
		$(patsubst %,$(1)/%.a,$(5))
	$$(LINK) $(if $(filter $(CHECKED),$(1)),$$(SANITIZE)) $$^ -o $$@ $(6) $$(CHECK_LIBS) \
		$$(SYSTEM_LIBS)
SUITES += $(patsubst tests/unit/$(3)/%.c,$(1)/tests/$(2)/%,$(wildcard tests/unit/$(3)/test_*.c))
endef

$(eval $(call suites,$(CHECKED),graph,graph,,core))
$(eval $(call suites,$(CHECKED),match,match,,core))
$(eval $(call suites,$(CHECKED),read,read,,io core,$$(ARCHIVE_LIBS)))
$(eval $(call suites,$(CHECKED),protocol,protocol,,protocol,-ljansson))
$(eval $(call suites,$(CHECKED),client,client,,libgqd,-ljansson))
$(eval $(call suites,$(CHECKED),server,server,,server cpu jobs protocol io core,\
	$$(SERVER_LIBS) $$(ARCHIVE_LIBS)))
$(eval $(call suites,$(CHECKED),store,store,$(call sources,server/store),cpu jobs core,\
	-lsqlite3 -lxxhash))
GPU_RIG := $(wildcard tests/unit/gpu/*.cu) $(addprefix tests/unit/engine/,open/gpu.c oracle.c \
	pagerank_oracle.c party.c rig.c sample.c stopper.c)
$(eval $(call suites,$(CHECKED),cluster,cluster,cluster/stealing.c,core))
$(eval $(call suites,$(CHECKED),gpu,gpu,$(GPU_RIG),gpu jobs core,-lstdc++))
$(eval $(call suites,$(CHECKED),cpu,cpu,,cpu jobs core))
$(eval $(call suites,$(CHECKED),engine-cpu,engine,tests/unit/engine/open/cpu.c,cpu jobs core))
$(eval $(call suites,$(CHECKED),engine-simt,engine,tests/unit/engine/open/gpu.c,gpu jobs core,-lstdc++))
$(eval $(call suites,$(BUILD),engine-gpu,engine,tests/unit/engine/open/gpu.c,gpu jobs core,$$(CUDA_LIBS)))
$(eval $(call suites,$(CHECKED),heap-simt,heap,tests/unit/heap/rig.cu,gpu jobs core,-lstdc++))
ifneq ($(NVCC),)
$(eval $(call suites,$(BUILD),heap-gpu,heap,tests/unit/heap/rig.cu,gpu jobs core,$$(CUDA_LIBS)))
$(eval $(call suites,$(BUILD),gpu-card,gpu,$(GPU_RIG),gpu jobs core,$$(CUDA_LIBS)))
# These two have nothing to learn from a card.
SUITES := $(filter-out %/gpu-card/test_pool %/gpu-card/test_tuning,$(SUITES))
endif

CARD_SUITES := $(filter $(BUILD)/tests/%,$(SUITES))
HOST_SUITES := $(filter-out $(CARD_SUITES),$(SUITES))

SUITE_RUNS := $(addprefix run/,$(HOST_SUITES))

E2E_TESTS = GQD_BUILD=$(BUILD) $(PYTEST) -q
SIDE_BY_SIDE = $(MAKE) -j$(JOBS) --output-sync --keep-going

# test-TIER builds what a tier needs, and run/TIER only runs it. Make starts a goal that has no
# prerequisites at once, so these long ones begin first and the suites fill the other cores.
TIERS := card e2e cluster

.PHONY: test test-programs test-unit test-sanitize $(TIERS:%=test-%) $(TIERS:%=run/%) $(SUITE_RUNS)

# Some of the Python tests use the card, so they come last.
test:
	@scripts/install-packages build test mpi
	@$(MAKE) -j$(JOBS) test-programs
	+@$(SIDE_BY_SIDE) $(TIERS:%=run/%) test-unit
	@$(MAKE) test-python

test-programs: $(SUITES)
test-card: $(CARD_SUITES)
test-programs $(TIERS:%=test-%): all $(CHECKED)/gqd $(CHECKED)/gqctl

$(TIERS:%=test-%): test-%:
	@$(MAKE) run/$*

test-unit: $(SUITE_RUNS)

$(SUITE_RUNS): run/%: %
	@$<

run/e2e:
	$(E2E_TESTS) -m 'not gpu'

# Each of these may take most of the card's memory, so they take turns.
run/card:
	@set -e; if $(BUILD)/gqd --engine gpu --run true; then \
		for suite in $(CARD_SUITES); do $$suite; done; \
		$(E2E_TESTS) -m gpu; \
		$(RANKS_ON_CARD); \
	else echo "SKIPPED: the suites, the end-to-end tests and two ranks on a real GPU"; fi

test-sanitize: all $(BUILD)/tests/heap-gpu/test_heap $(BUILD)/tests/gpu-card/test_splits
	tests/sanitize/run $(BUILD)
