# make          build/gqd, build/gqctl and build/libgqd.a; with Open MPI, build/gqd-mpi too
# make demo     run the jobs on a private daemon
# make check    the quick part of the tests and of lint, in two minutes
# make test     every test that this machine can run
# make lint     formatters, linters and type checks (make format applies the formatters)
# make bench    the tables of docs/performance.md
# make install  under PREFIX and DESTDIR (make uninstall undoes it)
# make deb      a Debian package in build/ (make dist: a tarball of the source)
# With V=1, the build prints its commands.

BUILD ?= build
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
CUDA_ARCH ?= 80 90
PYTHON ?= python3
JOBS ?= $(shell nproc)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
MAKEFLAGS += --no-print-directory

# $(call brief,WORDS) starts a command, and prints the words in its place.
brief = $(if $(filter 1,$(V))$(SILENT),,@echo '$(strip $(1))';)

FIRST_RULES := mk/nanoarrow.mk mk/build.mk mk/test.mk mk/cluster.mk mk/python.mk
include $(FIRST_RULES) $(filter-out $(FIRST_RULES),$(wildcard mk/*.mk))

.PHONY: all demo bench bench-programs clean

all: $(BUILD)/gqd $(BUILD)/gqctl $(BUILD)/libgqd.a
ifeq ($(NVCC),)
	@echo "nvcc was not found: this build has the CPU engine only."
endif

demo:
	@scripts/install-packages build
	@$(MAKE) -j$(JOBS) all
	@PATH="$(abspath $(BUILD)):$$PATH" gqd --log-level notice --run examples/demo.sh

bench:
	@scripts/install-packages build bench
	@$(MAKE) -j$(JOBS) bench-programs $(PYTHON_READY)
	$(PYTHON_TOOLS)/python -m bench --build $(BUILD) $(BENCH_FLAGS)

bench-programs: all $(BENCH_PROGRAMS)

clean:
	rm -rf $(BUILD)
