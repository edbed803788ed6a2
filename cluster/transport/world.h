/* This process's place among the ranks. Only this folder sees MPI.
 *
 * Once the world is broken it stays so: no thread enters MPI again, and every wait gives up. So a
 * buffer of an unfinished operation may be freed, and the process must end without world_leave().
 */
#pragma once

#include "runtime/error.h"

struct world {
    uint32_t rank, ranks;
    uint32_t local_ranks; /* On this machine. */
};

/* Once for each process. */
struct world *world_join(struct error *err);
/* After every channel and the post are closed. */
void world_leave(struct world *world);
/* Has the launcher end every rank. */
_Noreturn void world_abort(struct world *world, int status);

/* Any thread, without blocking. The first reason stands. */
void world_break(struct world *world, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* That reason, or NULL. */
const char *world_fault(const struct world *world);
