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
	@mkdir -p $$(@D)
	$$(CC) $(if $(filter $(CHECKED),$(1)),$$(SANITIZE)) $$(LDFLAGS) $$^ -o $$@ $(6) \
		$$(CHECK_LIBS) $$(SYSTEM_LIBS)
SUITES += $(patsubst tests/unit/$(3)/%.c,$(1)/tests/$(2)/%,$(wildcard tests/unit/$(3)/test_*.c))
endef

$(eval $(call suites,$(CHECKED),graph,graph,,graph))
$(eval $(call suites,$(CHECKED),match,match,,graph))
$(eval $(call suites,$(CHECKED),read,read,,read graph,$$(ARCHIVE_LIBS)))
$(eval $(call suites,$(CHECKED),protocol,protocol,,protocol,-ljansson))
$(eval $(call suites,$(CHECKED),client,client,,libgqd,-ljansson))
$(eval $(call suites,$(CHECKED),server,server,,server protocol cpu read graph,-luv -ljansson))
$(eval $(call suites,$(CHECKED),gpu,gpu,,gpu graph,-lstdc++))
$(eval $(call suites,$(CHECKED),cpu,cpu,,cpu graph))
$(eval $(call suites,$(CHECKED),engine-cpu,engine,tests/unit/engine/open/cpu.c,cpu graph))
$(eval $(call suites,$(CHECKED),engine-simt,engine,tests/unit/engine/open/gpu.c,gpu graph,-lstdc++))
$(eval $(call suites,$(BUILD),engine-gpu,engine,tests/unit/engine/open/gpu.c,gpu graph,$$(CUDA_LIBS)))

CARD_SUITES := $(filter $(BUILD)/tests/engine-gpu/%,$(SUITES))
HOST_SUITES := $(filter-out $(CARD_SUITES),$(SUITES))

.PHONY: test test-programs test-unit test-e2e test-card test-sanitize

test:
	@scripts/install-packages build test
	@$(MAKE) -j$(JOBS) test-programs
	@$(MAKE) test-unit test-card test-e2e

test-programs: all $(CHECKED)/gqd $(CHECKED)/gqctl $(SUITES)

test-unit: $(HOST_SUITES)
	@set -e; for suite in $^; do $$suite; done

test-card: $(BUILD)/gqd $(CARD_SUITES)
	@set -e; if $(BUILD)/gqd --engine gpu --run true; then \
		for suite in $(CARD_SUITES); do $$suite; done; \
	else echo "SKIPPED: the engine suites on a real GPU"; fi

test-e2e: all $(CHECKED)/gqd $(CHECKED)/gqctl
	GQD_BUILD=$(BUILD) $(PYTEST) -q

test-sanitize: all
	tests/sanitize/run $(BUILD)
