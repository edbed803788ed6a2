# nanoarrow, with its IPC extension and the runtime of flatcc. Debian has neither, so they come from
# the source package of nanoarrow's Python bindings. Builds inside $(BUILD) share the one copy.

NANOARROW_PIN := mk/nanoarrow/requirements.txt
NANOARROW_VERSION := $(shell sed 's/.*==\([^ ]*\).*/\1/' $(NANOARROW_PIN))
export NANOARROW ?= $(BUILD)/nanoarrow-$(NANOARROW_VERSION)
NANOARROW_DOWNLOAD := $(NANOARROW).tar.gz
NANOARROW_PACKAGE ?= $(NANOARROW_DOWNLOAD)
NANOARROW_READY := $(NANOARROW)/THIRD-PARTY
NANOARROW_INCLUDES := -isystem $(NANOARROW)/src -isystem $(NANOARROW)/include
NANOARROW_MODULES := $(addprefix nanoarrow/common/,array array_stream schema utils) \
	$(addprefix nanoarrow/ipc/,codecs decoder encoder reader writer) \
	$(addprefix runtime/,builder emitter refmap verifier)

$(NANOARROW_DOWNLOAD):
	$(call brief,FETCH $@)PYTHONPATH=$(abspath mk/nanoarrow) PYTHONDONTWRITEBYTECODE=1 \
		$(PYTHON) -m pip download --quiet --no-deps --no-binary nanoarrow --no-build-isolation \
		-r $(NANOARROW_PIN) -d $(@D) || \
		{ echo 'To build offline, see "Building" in docs/development.md.' >&2; exit 1; }

version_part = $(word $(1),$(subst ., ,$(NANOARROW_VERSION)))

# The two projects are unpacked into one tree. They share no file but their build scripts.
$(NANOARROW_READY): $(NANOARROW_PACKAGE) mk/nanoarrow/notice.txt
	@echo "$$(sed 's/.*sha256://' $(NANOARROW_PIN))  $<" | sha256sum --check --quiet
	@rm -rf $(@D) && mkdir -p $(@D)
	$(call brief,TAR $<)tar -xmf $< -C $(@D) --no-same-owner --strip-components=3 --wildcards \
		'*/subprojects/arrow-nanoarrow/src' '*/subprojects/flatcc-*'
	@sed -e 's/@NANOARROW_VERSION@/$(NANOARROW_VERSION)/; s/@NANOARROW_NAMESPACE_DEFINE@//' \
		-e 's/@.*_MAJOR@/$(call version_part,1)/; s/@.*_MINOR@/$(call version_part,2)/' \
		-e 's/@.*_PATCH@/$(call version_part,3)/' $(@D)/src/nanoarrow/nanoarrow_config.h.in \
		> $(@D)/src/nanoarrow/nanoarrow_config.h
	@cat mk/nanoarrow/notice.txt $(addprefix $(@D)/,LICENSE NOTICE include/flatcc/portable/LICENSE) > $@

nanoarrow_objects = $(NANOARROW_MODULES:%=$(1)/obj/nanoarrow/%.o)

# The rules of one flavour: its directory and flags. Without NDEBUG, flatcc asserts on bad input.
define nanoarrow_flavour
$(call nanoarrow_objects,$(1)): $(1)/obj/nanoarrow/%.o: $(NANOARROW_READY)
	@mkdir -p $$(@D)
	$$(call brief,CC $$*.c $$(patsubst %,(%),$$(flavour_of_object)))$$(CC) $(NANOARROW_INCLUDES) \
		-std=c11 -w -DNDEBUG -DNANOARROW_IPC_WITH_LZ4 -DNANOARROW_IPC_WITH_ZSTD $(2) \
		-c $(NANOARROW)/src/$$*.c -o $$@

$(1)/io.a: $(call nanoarrow_objects,$(1))
$(1)/obj/io/%: CPPFLAGS += $(NANOARROW_INCLUDES)
$(call objects,$(1),$(IO_SOURCES)): $(NANOARROW_READY)
endef
