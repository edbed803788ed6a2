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
/* After every channel and the mailbox are closed. */
void world_leave(struct world *world);
/* Has the launcher end every rank. */
_Noreturn void world_abort(struct world *world, int status);

/* Any thread, without blocking. The first reason stands. */
void world_break(struct world *world, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* That reason, or NULL. */
const char *world_fault(const struct world *world);

/* The rest is for this folder. */

/* Calls take turns under one lock, and none of them blocks. So any thread may make them, with a
 * library that offers only MPI_THREAD_SERIALIZED. False if the world is or has now been broken. */
#define WORLD_CALL(world, call) (world_enter(world) && world_exit(world, call))
bool world_enter(struct world *world);
bool world_exit(struct world *world, int outcome);

/* MPI's own waits spin, and would take a core from the engine. Ours ask again after this long,
 * which is 0 at first and then a small part of what has been waited already. */
double pause_after_ms(double waited_ms);
