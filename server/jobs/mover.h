/* Moves one version at a time between the engine and host memory, off the loop and on a stream of
 * its own. The old copy goes only once the new one is whole, so a move that fails or is cancelled
 * leaves the version where it was. Call these from the loop thread. */
#pragma once

#include "server/catalog/catalog.h"

enum move_direction { MOVE_TO_HOST, MOVE_TO_ENGINE };

struct move {
    struct version *version; /* Held; NULL if there is no move. */
    enum move_direction direction;
    uint64_t job_number;     /* Of the job that it is for, which may end first. */
    uint64_t promised_bytes; /* Of the engine's memory. */
    struct control control;

    struct csr_copies from, to;
    double elapsed_ms;
    bool failed;
    struct error err;
};

struct mover {
    struct catalog *catalog;
    struct budget host_memory; /* A part of the daemon's, like a user's. */
    struct stream *stream;
    uv_work_t work;
    struct move move;
    uint64_t completed[2]; /* By direction. */

    /* Called when the mover is free again. The move's version is still held meanwhile. */
    void (*on_end)(void *context, const struct move *move);
    void *context;
};

/* Call mover_close() even if it fails. */
bool mover_open(struct mover *mover, struct catalog *catalog, struct budget *host_memory,
                void (*on_end)(void *context, const struct move *move), void *context,
                struct error *err);
/* Calls off any move, and turns the loop until it has ended. */
void mover_close(struct mover *mover);

/* The mover must be free, and no job may run on the version until the move has ended. For a move
 * to the engine, that must have mover_engine_bytes() free. */
void mover_start(struct mover *mover, struct version *version, enum move_direction direction,
                 uint64_t job_number);
uint64_t mover_engine_bytes(const struct mover *mover, const struct version *version);

/* The move may succeed all the same. */
void mover_cancel(struct mover *mover);

/* What images, and indexes that lie idle, may take of the host's budget in all. */
uint64_t mover_host_quota(const struct mover *mover);
/* What further images may take of the host's budget. */
uint64_t mover_host_room(const struct mover *mover);
