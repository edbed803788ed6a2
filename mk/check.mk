# make check: the quick, broad part of make lint and make test. tests/e2e/tiers.py chooses the
# end-to-end tests.

# Left out: the suites that take over about four seconds of CPU time, and those on the emulator,
SLOW_SUITES := $(addprefix read/test_,bad_rows packed random weights) \
	$(addprefix store/test_,footprint format) \
	$(addprefix engine-cpu/test_,%large out_of_core sharing_match sizes update%) \
	engine-simt/% gpu/% heap-simt/%
# but for one of each job.
EMULATED_SUITES := $(addprefix engine-simt/test_,lists match_small pagerank sort trees triangles)
QUICK_SUITES := $(addprefix $(CHECKED)/tests/,$(EMULATED_SUITES)) \
	$(filter-out $(addprefix $(CHECKED)/tests/,$(SLOW_SUITES)),$(HOST_SUITES))

.PHONY: check check-programs run/quick-e2e run/quick-python

check:
	@scripts/install-packages build test
	@$(MAKE) -j$(JOBS) check-programs
	+@$(SIDE_BY_SIDE) run/quick-e2e run/quick-python lint-style $(addprefix run/,$(QUICK_SUITES))

check-programs: all $(CHECKED)/gqd $(CHECKED)/gqctl $(QUICK_SUITES) $(PYTHON_READY)

run/quick-e2e:
	$(E2E_TESTS) -m quick

run/quick-python:
	$(PYTHON_TESTS) -m 'not gpu'

# tests/python/test_bench.py draws its batches with this.
check-programs test-python: $(BUILD)/bench/edges
