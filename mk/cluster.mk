# gqd-mpi, which is built only where pkg-config finds Open MPI.

MPI_LIBS ?= $(shell pkg-config --libs ompi-c 2>/dev/null)
MPI_CFLAGS ?= $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c 2>/dev/null))
CLUSTER_SOURCES := $(filter-out cluster/main.c,$(call sources,cluster))

# The rules of one flavour: its directory, flags and GPU libraries.
define cluster_flavour
$(1)/obj/cluster/transport/%: CPPFLAGS += $$(MPI_CFLAGS)
$(1)/cluster.a: $(call objects,$(1),$(CLUSTER_SOURCES))
$(1)/gqd-mpi: $(1)/obj/cluster/main.c.o \
		$(patsubst %,$(1)/%.a,cluster server protocol gpu cpu io core)
	$$(LINK) $(2) $$^ -o $$@ $$(MPI_LIBS) $$(SERVER_LIBS) $$(ARCHIVE_LIBS) $(3) $$(SYSTEM_LIBS)
endef

$(eval $(call cluster_flavour,$(BUILD),$$(CFLAGS),$$(CUDA_LIBS)))
$(eval $(call cluster_flavour,$(CHECKED),$$(SANITIZE),-lstdc++))
tidy/cluster/transport/%: CPPFLAGS += $(MPI_CFLAGS)

# The tests that start no daemon of the harness would only be repeated.
CLUSTER_TESTS = GQD_BUILD=$(BUILD) $(PYTEST) -q tests/e2e --on-ranks-only

.PHONY: test-cluster test-namespaces

ifeq ($(MPI_LIBS),)
test-cluster test-namespaces:
	@echo "SKIPPED: the end-to-end tests on a cluster, since Open MPI was not found"
else
all: $(BUILD)/gqd-mpi
test-programs test-e2e: $(CHECKED)/gqd-mpi
test-cluster test-namespaces: all $(addprefix $(CHECKED)/,gqd gqd-mpi gqctl)

test-cluster:
	GQD_RANKS=3 $(CLUSTER_TESTS) -m 'not gpu' -k 'not simt'
	@if $(BUILD)/gqd --engine gpu --run true; then GQD_RANKS=2 $(CLUSTER_TESTS) -m gpu; \
	else echo "SKIPPED: two ranks on a real GPU"; fi

test-namespaces:
	tests/namespaces/run env GQD_RANKS=3 $(CLUSTER_TESTS) -m 'not gpu' -k 'not simt'
endif
