# gqd-mpi, which is built only where pkg-config finds Open MPI.

MPI_LIBS ?= $(shell pkg-config --libs ompi-c 2>/dev/null)
MPI_CFLAGS ?= $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c 2>/dev/null))
CLUSTER_SOURCES := $(filter-out cluster/main.c,$(call sources,cluster))

# The rules of one flavour: its directory, flags and GPU libraries.
define cluster_flavour
$(1)/obj/cluster/transport/%: CPPFLAGS += $$(MPI_CFLAGS)
$(1)/cluster.a: $(call objects,$(1),$(CLUSTER_SOURCES))
$(1)/gqd-mpi: $(1)/obj/cluster/main.c.o \
		$(patsubst %,$(1)/%.a,cluster server gpu cpu jobs protocol io core)
	$$(LINK) $(2) $$^ -o $$@ $$(MPI_LIBS) $$(SERVER_LIBS) $$(ARCHIVE_LIBS) $(3) $$(SYSTEM_LIBS)
endef

$(eval $(call cluster_flavour,$(BUILD),$$(CFLAGS),$$(CUDA_LIBS)))
$(eval $(call cluster_flavour,$(CHECKED),$$(SANITIZE),-lstdc++))
tidy/cluster/transport/%: CPPFLAGS += $(MPI_CFLAGS)

RANKS_ON_CPU = GQD_RANKS=3 $(E2E_TESTS) -m 'on_ranks and not gpu' -k 'not simt'

.PHONY: test-namespaces

ifeq ($(MPI_LIBS),)
RANKS_ON_CARD = echo "SKIPPED: two ranks on a real GPU, since Open MPI was not found"

run/cluster test-namespaces:
	@echo "SKIPPED: the end-to-end tests on a cluster, since Open MPI was not found"
else
RANKS_ON_CARD = GQD_RANKS=2 $(E2E_TESTS) -m 'on_ranks and gpu'

all: $(BUILD)/gqd-mpi
test-programs $(TIERS:%=test-%): $(CHECKED)/gqd-mpi

run/cluster:
	$(RANKS_ON_CPU)

test-namespaces: all $(addprefix $(CHECKED)/,gqd gqd-mpi gqctl)
	tests/namespaces/run env $(RANKS_ON_CPU)
endif
