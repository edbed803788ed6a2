PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr /usr/,$(PREFIX)),/etc,$(PREFIX)/etc)
LIBDIR ?= $(PREFIX)/lib
UNITDIR ?= $(PREFIX)/lib/systemd/system

VERSION := $(shell sed -n 's/.*define GQD_VERSION "\(.*\)"/\1/p' protocol/methods.h)
SONAME := libgqd.so.0
CONFIG_FILE = $(DESTDIR)$(SYSCONFDIR)/gqd/gqd.conf
DEFAULTS_FILE = $(DESTDIR)$(PREFIX)/share/gqd/gqd.conf

$(eval $(call flavour,$(BUILD)/pic,$$(CFLAGS) -fPIC,,))
-include $(shell find $(BUILD)/pic -name '*.d' 2>/dev/null)

$(BUILD)/$(SONAME): $(BUILD)/pic/obj/libgqd.o
	$(LINK) -shared -Wl,-soname,$(SONAME),--no-undefined $^ -o $@ -ljansson

# help2man knows a further form of usage by its "or:".
USAGE_FORMS := s/^ *\(gqctl [^ ]*\( [^ ][^ ]*\)*\).*/  or: \1/

$(BUILD)/man/%.1: $(BUILD)/% packaging/man/%.h2m
	@mkdir -p $(@D)
	$(call brief,MAN $@)help2man --no-info --source='gqd $(VERSION)' -o $@ \
		--include=packaging/man/$*.h2m \
		--help-option="--help | sed '$(USAGE_FORMS)'" $(abspath $<)

INSTALLED_BUILDS := $(addprefix $(BUILD)/,gqd gqctl libgqd.a $(SONAME) man/gqd.1 man/gqctl.1 \
	$(if $(MPI_LIBS),gqd-mpi))

# All that is installed but the settings, for install and uninstall alike. Each line calls
# $(1)_<how> with what to take and where to put it.
define manifest
$(call $(1)_program,$(BUILD)/gqd,$(PREFIX)/bin/gqd)
$(call $(1)_program,$(BUILD)/gqctl,$(PREFIX)/bin/gqctl)
$(call $(1)_data,$(BUILD)/libgqd.a,$(LIBDIR)/libgqd.a)
$(call $(1)_data,$(BUILD)/$(SONAME),$(LIBDIR)/$(SONAME))
$(call $(1)_link,$(SONAME),$(LIBDIR)/libgqd.so)
$(call $(1)_template,packaging/gqd.pc.in,$(LIBDIR)/pkgconfig/gqd.pc)
$(call $(1)_data,client/lib/gqd.h,$(PREFIX)/include/gqd.h)
$(call $(1)_data,$(BUILD)/man/gqd.1,$(PREFIX)/share/man/man1/gqd.1)
$(call $(1)_data,$(BUILD)/man/gqctl.1,$(PREFIX)/share/man/man1/gqctl.1)
$(call $(1)_data,packaging/completion.bash,$(PREFIX)/share/bash-completion/completions/gqctl)
$(call $(1)_link,gqctl,$(PREFIX)/share/bash-completion/completions/gqd)
$(call $(1)_data,config/gqd.conf,$(PREFIX)/share/gqd/gqd.conf)
$(call $(1)_data,systemd/sysusers.conf,$(PREFIX)/lib/sysusers.d/gqd.conf)
$(call $(1)_data,systemd/tmpfiles.conf,$(PREFIX)/lib/tmpfiles.d/gqd.conf)
$(call $(1)_data,$(NANOARROW_READY),$(PREFIX)/share/doc/gqd/THIRD-PARTY)
$(call each_into,$(1)_template,systemd/system/*,$(UNITDIR))
$(call each_into,$(1)_template,systemd/user/*,$(PREFIX)/lib/systemd/user)
$(call each_into,$(1)_data,docs/*.md,$(PREFIX)/share/doc/gqd)
$(call each_into,$(1)_data,examples/*.csv examples/*.txt,$(PREFIX)/share/doc/gqd/examples)
$(if $(MPI_LIBS)$(filter uninstall,$(1)),$(cluster_manifest))
endef

define cluster_manifest
$(call $(1)_program,$(BUILD)/gqd-mpi,$(PREFIX)/bin/gqd-mpi)
$(call $(1)_link,gqd.1,$(PREFIX)/share/man/man1/gqd-mpi.1)
$(call $(1)_template,systemd/cluster/gqd-cluster.service,$(UNITDIR)/gqd-cluster.service)
endef

each_into = $(foreach file,$(wildcard $(2)),$(call $(1),$(file),$(3)/$(notdir $(file))) &&) true

install_program = install -D -m 755 $(1) '$(DESTDIR)$(2)'
install_data = install -D -m 644 $(1) '$(DESTDIR)$(2)'
install_link = ln -sf $(1) '$(DESTDIR)$(2)'
# The units are written for /usr, so that they can be checked as they stand.
install_template = $(install_data) && sed -i -e 's| /etc/gqd/| $(SYSCONFDIR)/gqd/|' \
	-e 's|\([= ]\)/usr/|\1$(PREFIX)/|' -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
	-e 's|@VERSION@|$(VERSION)|' '$(DESTDIR)$(2)'
$(foreach how,program data link template,$(eval uninstall_$(how) = rm -f '$$(DESTDIR)$$(2)'))

# The installed copy of the defaults tells whether the operator has edited the settings.
remove_unedited_config = ! cmp -s '$(CONFIG_FILE)' '$(DEFAULTS_FILE)' || rm '$(CONFIG_FILE)'

.PHONY: install uninstall deb dist

install: $(INSTALLED_BUILDS)
	@$(remove_unedited_config)
	@$(call manifest,install)
	@test -e '$(CONFIG_FILE)' || install -D -m 644 config/gqd.conf '$(CONFIG_FILE)'
	@echo "Installed in $(DESTDIR)$(PREFIX), with the settings in $(CONFIG_FILE)."

uninstall:
	@$(remove_unedited_config)
	@$(call manifest,uninstall)
	@for directory in $(SYSCONFDIR)/gqd $(PREFIX)/share/gqd $(PREFIX)/share/doc/gqd/examples \
			$(PREFIX)/share/doc/gqd; do \
		rmdir '$(DESTDIR)'$$directory 2>/dev/null || true; done
	@test ! -e '$(CONFIG_FILE)' || echo "Kept $(CONFIG_FILE), which has been edited."

MAINTAINER ?= gqd maintainers <$(or $(shell git config user.email 2>/dev/null),gqd@example.org)>
DEB_TREE := $(BUILD)/deb
# Users are made before the directories that they own, and both before a unit starts. The service
# stops and restarts with its socket. Users' sockets stay off, since they would hide the system's.
# The cluster stays off too, but once running it must restart on an upgrade and stop on removal.
# Only gqd-mpi needs MPI, so the package merely suggests it.
DEB_HELPERS := dh_installchangelogs dh_installsysusers dh_installtmpfiles \
	'dh_installsystemd gqd.socket' \
	$(if $(MPI_LIBS),'dh_installsystemd --no-enable gqd-cluster.service') \
	'dh_compress -X.md -XTHIRD-PARTY' dh_fixperms 'dh_strip --no-automatic-dbgsym' dh_makeshlibs \
	'dh_shlibdeps -Xgqd-mpi' dh_installdeb dh_gencontrol dh_md5sums 'dh_builddeb --destdir=..'

deb:
	@scripts/install-packages build package
	@rm -rf $(DEB_TREE) && mkdir -p $(DEB_TREE)/debian
	@$(MAKE) -j$(JOBS) install DESTDIR=$(abspath $(DEB_TREE))/debian/gqd PREFIX=/usr \
		SYSCONFDIR=/etc UNITDIR=/lib/systemd/system \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	@for file in control changelog; do \
		sed -e 's|@MAINTAINER@|$(MAINTAINER)|' -e 's|@VERSION@|$(VERSION)|' \
			-e "s|@DATE@|$$(date -R)|" packaging/debian/$$file > $(DEB_TREE)/debian/$$file; done
	@cd $(DEB_TREE) && for helper in $(DEB_HELPERS); do \
		DEB_RULES_REQUIRES_ROOT=no $$helper || exit; done

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=gqd-$(VERSION)/ -o $(BUILD)/gqd-$(VERSION).tar.gz HEAD
