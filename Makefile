# make          build/gqd, build/gqctl and build/libgqd.a
# make demo     run the jobs on a private daemon
# make test     every test that this machine can run
# make lint     formatters, linters and type checks (make format applies the formatters)
# make bench    the tables of docs/performance.md

BUILD ?= build
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
CUDA_ARCH ?= 80 90
PYTHON ?= python3
JOBS ?= $(shell nproc)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory

include mk/build.mk mk/test.mk mk/lint.mk

.PHONY: all demo bench clean

all: $(BUILD)/gqd $(BUILD)/gqctl $(BUILD)/libgqd.a
ifeq ($(NVCC),)
	@echo "nvcc was not found: this build has the CPU engine only."
endif

demo:
	@scripts/install-packages build
	@$(MAKE) -j$(JOBS) all
	@PATH="$(abspath $(BUILD)):$$PATH" gqd --run examples/demo.sh

bench:
	@scripts/install-packages build bench
	@$(MAKE) -j$(JOBS) all $(BENCH_PROGRAMS)
	$(PYTHON) -m bench --build $(BUILD) $(BENCH_FLAGS)

clean:
	rm -rf $(BUILD)
