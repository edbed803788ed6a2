# Debian 12 has promtool only in the package of the Prometheus server, which would start if it were
# installed. So it is unpacked instead. Where that fails, its test says that it was skipped.
$(BUILD)/tools/promtool:
	@mkdir -p $(@D)
	-@command -v promtool >/dev/null || (cd $(@D) && apt-get download -qq prometheus 2>/dev/null && \
		dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x --strip-components=3 ./usr/bin/promtool; \
		rm -f prometheus_*.deb)

test-programs check-programs test-e2e: $(BUILD)/tools/promtool
