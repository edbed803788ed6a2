CODE_DIRECTORIES := $(PRODUCT_FOLDERS) bench tests
COMPILED := $(call sources,$(CODE_DIRECTORIES))
HEADERS := $(shell find $(CODE_DIRECTORIES) -name '*.h' -o -name '*.cuh')
# clang-tidy reads CUDA through the emulator's headers, which have no CUB, driver or CUDA allocator.
TIDIED := $(filter-out gpu/sort/cub.cu gpu/memory/mapping.cu bench/%.cu tests/fault/%,\
	$(COMPILED))
TOOLS := $(BUILD)/venv/bin

.PHONY: lint lint-style format tidy

lint:
	@scripts/install-packages build test lint mpi
	@$(MAKE) lint-style $(PYTHON_READY)
	$(TOOLS)/mypy --python-executable $(PYTHON_TOOLS)/python
	@$(MAKE) -k -j$(JOBS) tidy

lint-style: $(TOOLS)/ruff
	scripts/check-includes
	@$(TOOLS)/clang-format --dry-run --Werror $(COMPILED) $(HEADERS)
	$(TOOLS)/ruff format --check
	$(TOOLS)/ruff check

format: $(TOOLS)/ruff
	@$(TOOLS)/clang-format -i $(COMPILED) $(HEADERS)
	$(TOOLS)/ruff check --quiet --fix-only
	$(TOOLS)/ruff format

tidy: $(addprefix tidy/,$(TIDIED))

$(addprefix tidy/,$(TIDIED)): tidy/%: $(BUILD)/tidy/%.passed

# A file that has passed is checked again only once it, a header of it or the settings have changed.
# clang-tidy writes no list of headers, so the compiler does.
TIDY_FLAGS = $(CPPFLAGS) $(if $(filter %.c,$<),$(C_DIALECT),$(SIMT_DIALECT))
$(BUILD)/tidy/%.passed: % .clang-tidy mk/build.mk mk/lint.mk
	@mkdir -p $(@D)
	@$(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $(@:.passed=.d) $<
	$(call brief,TIDY $<)clang-tidy --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics
	@touch $@

$(BUILD)/tidy/io/%: CPPFLAGS += $(NANOARROW_INCLUDES)
$(IO_SOURCES:%=$(BUILD)/tidy/%.passed): $(NANOARROW_READY)

-include $(shell find $(BUILD)/tidy -name '*.d' 2>/dev/null)

# Formatters change their minds between releases, so the versions are fixed.
$(TOOLS)/ruff: mk/lint.mk
	$(PYTHON) -m venv $(BUILD)/venv
	$(TOOLS)/pip install --quiet ruff==0.14.0 mypy==1.18.2 clang-format==14.0.6
	@touch $@

# The two files that are generated from the methods' declarations. Tests keep them current.
.PHONY: reference
reference: $(BUILD)/gqd $(BUILD)/gqctl
	$(BUILD)/gqd --engine cpu --run $(BUILD)/gqctl rpc.discover -o $(BUILD)/openrpc.json
	scripts/reference.py < $(BUILD)/openrpc.json > docs/methods.md
	scripts/python_methods.py < $(BUILD)/openrpc.json > client/python/gqd/_methods.py
