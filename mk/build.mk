# Two flavours share the sources: $(BUILD) is the product, and $(CHECKED) has ASan and UBSan and
# runs the CUDA code on the emulator in tests/simt.
CHECKED := $(BUILD)/checked

CFLAGS ?= -O3 -g
# Initializers leave fields to be zero throughout, and compilers differ on where that is worth a word.
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wno-missing-field-initializers
CPPFLAGS += -I. -D_GNU_SOURCE
# Without fused multiply-add, generated graphs are the same on every processor.
C_DIALECT := -std=c11 -ffp-contract=off
SIMT_DIALECT := -x c++ -std=c++17 -ffp-contract=off -Itests/simt/include -Wno-unknown-pragmas
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
NEWEST_ARCH := $(lastword $(CUDA_ARCH))
NVCCFLAGS += -std=c++17 -O3 -lineinfo -fmad=false -Werror all-warnings \
	-Xcompiler -Wall,-Wextra,-Werror,-Wno-missing-field-initializers \
	$(foreach arch,$(CUDA_ARCH),-gencode arch=compute_$(arch),code=sm_$(arch)) \
	-gencode arch=compute_$(NEWEST_ARCH),code=compute_$(NEWEST_ARCH)

ARCHIVE_LIBS ?= -larchive -lz -llzma -lzstd -llz4
SERVER_LIBS := -luv -ljansson -linih -lsqlite3 -lxxhash -lsystemd -lmicrohttpd
OBJCOPY ?= objcopy
SYSTEM_LIBS := -pthread -lstdc++ -lm

sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.cu' -o -name '*.cpp'))
objects = $(patsubst %,$(1)/obj/%.o,$(2))

# What to print for an object: its source, and its flavour unless that is the product.
flavour_of_object = $(notdir $(filter-out $(BUILD),$(firstword $(subst /obj/, ,$@))))
compiling = $(call brief,$(1) $< $(patsubst %,(%),$(flavour_of_object)))
LINK = $(call brief,LD $@)mkdir -p $(@D) && $(CC) $(LDFLAGS)

PRODUCT_FOLDERS := client cluster cpu gpu graph io jobs protocol query runtime server
# What a job is to a client needs none of the rest, so it goes with the protocol.
METHOD_SOURCES := $(wildcard jobs/methods.c jobs/*/method.c)
JOB_SOURCES := $(filter-out $(METHOD_SOURCES),$(call sources,jobs))
CORE_SOURCES := $(call sources,graph query runtime)
IO_SOURCES := $(call sources,io)
CPU_SOURCES := $(call sources,cpu)
PROTOCOL_SOURCES := $(call sources,protocol) $(METHOD_SOURCES)
SERVER_SOURCES := $(call sources,server)
LIBRARY_SOURCES := $(wildcard client/lib/*.c)
GQCTL_SOURCES := $(wildcard client/gqctl/*.c) io/write/digits.cpp
CUDA_SOURCES := $(filter-out gpu/absent.c,$(call sources,gpu))
# The emulator brings its own versions of the two files that call CUB and the driver.
SIMT_SOURCES := $(filter-out gpu/sort/cub.cu gpu/memory/mapping.cu,$(CUDA_SOURCES)) \
	$(call sources,tests/simt)

ifeq ($(NVCC),)
GPU_SOURCES := gpu/absent.c
else
GPU_SOURCES := $(CUDA_SOURCES)
TOOLKIT := $(dir $(realpath $(shell command -v $(NVCC))))..
CUDA_LIBRARIES := $(firstword $(dir $(wildcard $(TOOLKIT)/lib64/libcudart_static.a)) $(TOOLKIT)/lib)
CUDA_LIBS := -L$(CUDA_LIBRARIES) -lcudart_static -lstdc++ -ldl -lrt
endif

# The rules of one flavour: its directory, flags, GPU sources and GPU libraries.
define flavour
$(1)/obj/%.c.o: %.c
	@mkdir -p $$(@D)
	$$(call compiling,CC)$$(CC) $$(CPPFLAGS) $$(C_DIALECT) $$(WARNINGS) $(2) -MMD -MP -c $$< -o $$@

$(1)/obj/io/%.cpp.o: io/%.cpp
	@mkdir -p $$(@D)
	$$(call compiling,CXX)$$(CC) $$(CPPFLAGS) -std=c++17 -ffp-contract=off $$(WARNINGS) $(2) -MMD -MP \
		-c $$< -o $$@

$(1)/%.a: $(BUILD)/sources-in-use
	@rm -f $$@
	$$(call brief,AR $$@)$$(AR) qcs $$@ $$(filter %.o,$$^)

$(1)/core.a: $(call objects,$(1),$(CORE_SOURCES))
$(1)/jobs.a: $(call objects,$(1),$(JOB_SOURCES))
$(1)/io.a: $(call objects,$(1),$(IO_SOURCES))
$(call nanoarrow_flavour,$(1),$(2))
$(1)/cpu.a: $(call objects,$(1),$(CPU_SOURCES))
$(1)/gpu.a: $(call objects,$(1),$(3))
$(1)/protocol.a: $(call objects,$(1),$(PROTOCOL_SOURCES))
$(1)/server.a: $(call objects,$(1),$(filter-out server/main.c,$(SERVER_SOURCES)))
$(1)/libgqd.a: $(1)/obj/libgqd.o

# One object, so that every name but gqd_* can be made local and none clashes with a user's.
$(1)/obj/libgqd.o: $(call objects,$(1),$(LIBRARY_SOURCES)) $(1)/protocol.a
	$$(call brief,LD $$@)$$(LD) -r $$^ -o $$@ && \
		$$(OBJCOPY) --wildcard --keep-global-symbol='gqd_*' $$@

$(1)/gqd: $(1)/obj/server/main.c.o $(patsubst %,$(1)/%.a,server gpu cpu jobs protocol io core)
	$$(LINK) $(2) $$^ -o $$@ $$(SERVER_LIBS) $$(ARCHIVE_LIBS) $(4) $$(SYSTEM_LIBS)

# Loading the shared C++ library would take longer than a small request does.
$(1)/gqctl: $(call objects,$(1),$(GQCTL_SOURCES)) $(1)/libgqd.a $(1)/protocol.a
	$$(LINK) $(2) $$^ -o $$@ -ljansson -l:libstdc++.a -lm
endef

$(eval $(call flavour,$(BUILD),$$(CFLAGS),$(GPU_SOURCES),$$(CUDA_LIBS)))
$(eval $(call flavour,$(CHECKED),$$(SANITIZE),$(SIMT_SOURCES),-lstdc++))

# No file's time shows that a source was deleted or that these variables changed, so each of these
# has a file that changes with it.
$(BUILD)/sources-in-use: IN_USE = $(call sources,$(PRODUCT_FOLDERS) tests/simt)
$(BUILD)/nvcc-in-use: IN_USE = $(NVCC)
$(BUILD)/cards-in-use: IN_USE = $(NVCC) $(CUDA_ARCH)
$(addprefix $(BUILD)/,sources-in-use nvcc-in-use cards-in-use): always
	@mkdir -p $(@D)
	@echo '$(IN_USE)' | cmp -s - $@ || echo '$(IN_USE)' > $@
.PHONY: always

$(BUILD)/gpu.a: $(BUILD)/nvcc-in-use
$(BUILD)/obj/%.cu.o: %.cu $(BUILD)/cards-in-use
	@mkdir -p $(@D)
	$(call compiling,NVCC)$(NVCC) $(CPPFLAGS) $(NVCCFLAGS) -MMD -MP -c $< -o $@

$(CHECKED)/obj/%.o: %
	@mkdir -p $(@D)
	$(call compiling,CXX)$(CXX) $(CPPFLAGS) $(SIMT_DIALECT) $(WARNINGS) $(SANITIZE) \
		-MMD -MP -c $< -o $@

BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,clients csr edges shapes users \
	$(if $(NVCC),baselines heap pool prediction))

$(BUILD)/bench/baselines: CUDA_LIBS += -lcusparse -Wl,-rpath,$(CUDA_LIBRARIES)
$(addprefix $(BUILD)/bench/,baselines heap pool): $(BUILD)/bench/%: $(BUILD)/obj/bench/%.cu.o \
		$(BUILD)/gpu.a $(BUILD)/jobs.a $(BUILD)/core.a
	$(LINK) $^ -o $@ $(CUDA_LIBS) $(SYSTEM_LIBS)

# Work stealing and a rank's turns need no MPI.
$(BUILD)/bench/prediction: $(call objects,$(BUILD),bench/prediction.c cluster/stealing.c cluster/turn.c) \
		$(BUILD)/gpu.a $(BUILD)/jobs.a $(BUILD)/core.a
	$(LINK) $^ -o $@ $(CUDA_LIBS) $(SYSTEM_LIBS)

# Only the generators of inputs use OpenMP. The product has runtime/parallel.h.
$(BUILD)/obj/bench/%: C_DIALECT += -fopenmp
tidy/bench/%: C_DIALECT += -fopenmp
$(BUILD)/bench/%: $(BUILD)/obj/bench/%.c.o $(BUILD)/libgqd.a $(BUILD)/core.a
	$(LINK) $^ -o $@ -ljansson -fopenmp $(SYSTEM_LIBS)

-include $(shell find $(BUILD)/obj $(CHECKED)/obj -name '*.d' 2>/dev/null)
