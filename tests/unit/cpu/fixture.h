/* An engine with one stream, and a call on it for testing the parts below the operations. */
#pragma once

#include "cpu/runtime/call.h"
#include "tests/unit/suite.h"

/* Points into itself, so it must not move. */
struct fixture {
    struct engine *engine;
    struct stream *stream;
    struct control control;
    struct error err;
    struct call call;
};

/* Three threads, and shares so small that a few hundred items occupy them all. */
struct cpu_tuning crowded_tuning(void);

void fixture_open(struct fixture *fixture, struct cpu_tuning tuning, uint64_t budget);
/* Checks that all memory has come back. */
void fixture_close(struct fixture *fixture);

/* Both return NULL if the engine reports an error. The first starts a new count of bytes held. */
struct graph *generate(struct fixture *fixture, struct generator generator);
struct graph *build_directed(struct fixture *fixture);
/* Likewise, and frees the block's edges. */
struct graph *build_block(struct fixture *fixture, struct edge_block block, uint32_t vertices,
                          bool directed);

/* Lowers the budget to what is in use plus `room`. */
void leave_room(struct fixture *fixture, uint64_t room);

int threads_in_process(void);
