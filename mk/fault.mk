# gqd, with a trigger for a real fault on the card.
ifneq ($(NVCC),)
$(BUILD)/tests/gqd-faulty: $(BUILD)/obj/tests/fault/trigger.cu.o $(BUILD)/obj/server/main.c.o \
		$(patsubst %,$(BUILD)/%.a,server gpu cpu jobs protocol io core)
	$(LINK) $^ -o $@ $(SERVER_LIBS) $(ARCHIVE_LIBS) $(CUDA_LIBS) $(SYSTEM_LIBS)

test-programs test-card: $(BUILD)/tests/gqd-faulty
endif
