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
$(eval $(call suites,$(CHECKED),server,server,,server protocol cpu io core,\
	$$(SERVER_LIBS) $$(ARCHIVE_LIBS)))
$(eval $(call suites,$(CHECKED),store,store,$(call sources,server/store),cpu core,\
	-lsqlite3 -lxxhash))
GPU_RIG := $(wildcard tests/unit/gpu/*.cu) $(addprefix tests/unit/engine/,open/gpu.c oracle.c \
	pagerank_oracle.c party.c rig.c sample.c stopper.c)
$(eval $(call suites,$(CHECKED),cluster,cluster,cluster/dealer.c,core))
$(eval $(call suites,$(CHECKED),gpu,gpu,$(GPU_RIG),gpu core,-lstdc++))
$(eval $(call suites,$(CHECKED),cpu,cpu,,cpu core))
$(eval $(call suites,$(CHECKED),engine-cpu,engine,tests/unit/engine/open/cpu.c,cpu core))
$(eval $(call suites,$(CHECKED),engine-simt,engine,tests/unit/engine/open/gpu.c,gpu core,-lstdc++))
$(eval $(call suites,$(BUILD),engine-gpu,engine,tests/unit/engine/open/gpu.c,gpu core,$$(CUDA_LIBS)))
$(eval $(call suites,$(CHECKED),heap-simt,heap,tests/unit/heap/rig.cu,gpu core,-lstdc++))
ifneq ($(NVCC),)
$(eval $(call suites,$(BUILD),heap-gpu,heap,tests/unit/heap/rig.cu,gpu core,$$(CUDA_LIBS)))
$(eval $(call suites,$(BUILD),gpu-card,gpu,$(GPU_RIG),gpu core,$$(CUDA_LIBS)))
# These two have nothing to learn from a card.
SUITES := $(filter-out %/gpu-card/test_pool %/gpu-card/test_tuning,$(SUITES))
endif

CARD_SUITES := $(filter $(BUILD)/tests/%,$(SUITES))
HOST_SUITES := $(filter-out $(CARD_SUITES),$(SUITES))

SUITE_RUNS := $(addprefix run/,$(HOST_SUITES))

.PHONY: test test-programs test-in-turn test-unit test-e2e test-card test-sanitize $(SUITE_RUNS)

test:
	@scripts/install-packages build test mpi
	@$(MAKE) -j$(JOBS) test-programs
	@$(MAKE) -j$(JOBS) --output-sync test-in-turn test-unit

# Each of these may take most of a card's memory, so only the host's suites run beside them.
test-in-turn:
	@$(MAKE) -j1 test-card test-e2e test-cluster test-python

test-programs: all $(CHECKED)/gqd $(CHECKED)/gqctl $(SUITES)

test-unit: $(SUITE_RUNS)

$(SUITE_RUNS): run/%: %
	@$<

test-card: $(BUILD)/gqd $(CARD_SUITES)
	@set -e; if $(BUILD)/gqd --engine gpu --run true; then \
		for suite in $(CARD_SUITES); do $$suite; done; \
	else echo "SKIPPED: the engine and heap suites on a real GPU"; fi

test-e2e: all $(CHECKED)/gqd $(CHECKED)/gqctl
	GQD_BUILD=$(BUILD) $(PYTEST) -q

test-sanitize: all $(BUILD)/tests/heap-gpu/test_heap $(BUILD)/tests/gpu-card/test_splits
	tests/sanitize/run $(BUILD)
