/* A heap on the card or the emulator, driven from C. Any failure of the engine ends the test. */
#pragma once

#include "graph/model.h"

struct rig;

/* One thread's block. Its bytes are filled with a pattern that depends on its address. */
struct block {
    uint64_t bytes, address;
};

/* Which lanes of a warp make a call together. */
enum company { WHOLE_WARPS, SPLIT_WARPS, LONE_LANES, COMPANIES };

struct rig *rig_open(void);
/* Checks that the pool gets everything back. */
void rig_close(struct rig *rig);

void rig_grow(struct rig *rig, uint64_t bytes);
/* The heap's figures, and the pool's use beyond what the rig itself takes. */
struct engine_memory rig_settle(struct rig *rig);

/* Allocates for each block without an address. */
void rig_allocate(struct rig *rig, struct block *blocks, size_t count, enum company company);
/* Frees the blocks and clears their addresses. Returns how many had lost their pattern. */
uint64_t rig_free(struct rig *rig, struct block *blocks, size_t count);

struct churn_report {
    uint64_t served, refused, spoiled;
};

/* In one kernel, each thread keeps a few blocks, replaces them at its own pace, and frees them. */
struct churn_report rig_churn(struct rig *rig, uint32_t threads, uint32_t rounds,
                              uint32_t most_bytes);
