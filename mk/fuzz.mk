# Each tests/fuzz/targets/NAME.c is linked twice: with libFuzzer, in a flavour that clang compiles,
# and in $(CHECKED) with a main() that only replays files.

FUZZ := $(BUILD)/fuzz
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 300
FUZZ_NAMES := $(sort $(basename $(notdir $(wildcard tests/fuzz/targets/*.c))))
FUZZ_SUPPORT := $(filter-out tests/fuzz/replay.c,$(wildcard tests/fuzz/*.c))
REPLAYERS := $(addprefix $(CHECKED)/tests/fuzz/,$(FUZZ_NAMES))

# Only the product's coverage should steer the search, not that of the checks.
$(FUZZ)/obj/%: GUIDANCE := -fsanitize=fuzzer-no-link
$(FUZZ)/obj/tests/%: GUIDANCE :=
$(FUZZ)/%: override CC := $(FUZZ_CC)
$(eval $(call flavour,$(FUZZ),$$(SANITIZE) $$(GUIDANCE),gpu/absent.c))

fuzz_parts = $(1)/obj/tests/fuzz/targets/%.c.o $(call objects,$(1),$(FUZZ_SUPPORT)) \
	$(patsubst %,$(1)/%.a,protocol io core)
FUZZ_LINK = $(LINK) $(SANITIZE) $(filter %.o,$^) $(filter %.a,$^) -o $@ \
	$(WRAPPED:%=-Wl,--wrap=%) -ljansson -lxxhash $(ARCHIVE_LIBS) $(SYSTEM_LIBS)

# The product's calls of these go through the tests' own __wrap_ functions.
WRAPPED := budget_take control_check descriptor_read
$(FUZZ)/bin/snapshot $(CHECKED)/tests/fuzz/snapshot: WRAPPED += fields_get fields_take

# A target takes only the files that it needs of the server, so that clang has less to compile.
define server_parts
$(FUZZ)/bin/$(1): $(call objects,$(FUZZ),$(2))
$(CHECKED)/tests/fuzz/$(1): $(call objects,$(CHECKED),$(2))
endef
$(eval $(call server_parts,framing,server/rpc/nesting.c))
$(eval $(call server_parts,snapshot,$(wildcard server/store/format/*.c)))

$(FUZZ)/bin/%: $(call fuzz_parts,$(FUZZ))
	$(FUZZ_LINK) -fsanitize=fuzzer

$(CHECKED)/tests/fuzz/%: $(call fuzz_parts,$(CHECKED)) $(CHECKED)/obj/tests/fuzz/replay.c.o
	$(FUZZ_LINK)

.PHONY: fuzz $(addprefix fuzz-,$(FUZZ_NAMES)) test-seeds

fuzz:
	@$(MAKE) -k $(addprefix fuzz-,$(FUZZ_NAMES))

# A few inputs are stretched to a megabyte, so the quick ones get more turns.
$(addprefix fuzz-,$(FUZZ_NAMES)): fuzz-%:
	@scripts/install-packages build fuzz
	@$(MAKE) -j$(JOBS) $(FUZZ)/bin/$*
	@mkdir -p $(FUZZ)/corpus/$* $(FUZZ)/findings
	$(FUZZ)/bin/$* -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=30 \
		-entropic_scale_per_exec_time=1 -print_final_stats=1 \
		$(addprefix -dict=,$(wildcard tests/fuzz/dictionaries/$*.dict)) \
		-artifact_prefix=$(FUZZ)/findings/$*- $(FUZZ_FLAGS) $(FUZZ)/corpus/$* tests/fuzz/seeds/$*

test-programs: $(REPLAYERS)
test-unit: | test-seeds

test-seeds: $(REPLAYERS)
	@set -e; for name in $(FUZZ_NAMES); do \
		$(CHECKED)/tests/fuzz/$$name tests/fuzz/seeds/$$name/*; done

-include $(shell find $(FUZZ)/obj -name '*.d' 2>/dev/null)
