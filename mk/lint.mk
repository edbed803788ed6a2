CODE_DIRECTORIES := $(PRODUCT_FOLDERS) bench tests
COMPILED := $(call sources,$(CODE_DIRECTORIES))
HEADERS := $(shell find $(CODE_DIRECTORIES) -name '*.h' -o -name '*.cuh')
# clang-tidy reads CUDA through the emulator's headers, which have no CUB, driver or CUDA allocator.
TIDIED := $(filter-out gpu/sort/cub.cu gpu/memory/mapping.cu bench/%.cu tests/fault/%,\
	$(COMPILED))
TOOLS := $(BUILD)/venv/bin
TIDY := clang-tidy --quiet --extra-arg=-fno-caret-diagnostics

.PHONY: lint format tidy

lint:
	@scripts/install-packages build test lint mpi
	scripts/check-includes
	@$(MAKE) $(TOOLS)/ruff $(PYTHON_READY)
	@$(TOOLS)/clang-format --dry-run --Werror $(COMPILED) $(HEADERS)
	$(TOOLS)/ruff format --check
	$(TOOLS)/ruff check
	$(TOOLS)/mypy --python-executable $(PYTHON_TOOLS)/python
	@$(MAKE) -k -j$(JOBS) tidy

format: $(TOOLS)/ruff
	@$(TOOLS)/clang-format -i $(COMPILED) $(HEADERS)
	$(TOOLS)/ruff check --quiet --fix-only
	$(TOOLS)/ruff format

tidy: $(addprefix tidy/,$(TIDIED))

tidy/%.c:
	$(call brief,TIDY $*.c)$(TIDY) $*.c -- $(CPPFLAGS) $(C_DIALECT)

tidy/%:
	$(call brief,TIDY $*)$(TIDY) $* -- $(CPPFLAGS) $(SIMT_DIALECT)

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
