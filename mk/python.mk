# The Python package. Its tests have an environment of their own, so the system needs no NumPy.

PYTHON_TOOLS := $(BUILD)/python/bin
PYTHON_READY := $(BUILD)/python/ready
PYTHON_TESTS = GQD_BUILD=$(BUILD) $(PYTHON_TOOLS)/pytest -q tests/python

.PHONY: test-python wheel

test-python: $(PYTHON_READY) $(BUILD)/gqd $(BUILD)/gqctl $(CHECKED)/gqd
	$(PYTHON_TESTS)

# From a copy, because setuptools leaves files beside the source and packs the stale ones.
wheel: $(PYTHON_READY)
	rm -rf $(BUILD)/wheel
	cp -r client/python $(BUILD)/wheel
	$(PYTHON_TOOLS)/pip wheel --quiet --no-deps --no-build-isolation -w $(BUILD) $(abspath $(BUILD))/wheel

$(PYTHON_READY): tests/python/requirements.txt
	$(PYTHON) -m venv $(BUILD)/python
	$(PYTHON_TOOLS)/pip install --quiet -r $<
	@touch $@
