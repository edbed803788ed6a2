/* A random graph on the CPU engine, changed as the daemon changes one: what the store must give
 * back. Its ids are integers and names, and it has labels. */
#pragma once

#include "graph/model.h"
#include "server/store/format/replay.h"
#include "tests/unit/suite.h"

enum { LIVE_DIRECTED = 1, LIVE_WEIGHTED = 2, LIVE_KINDS = 4 };
enum { LIVE_STAMP = 0x5eed, LIVE_GRAPH = 9, LIVE_MOST_PADDING = 200 };

/* What random batches are like. */
struct live_style {
    uint64_t inserts, deletes, labels; /* Fewer than so many rows. */
    uint32_t new_ids;                  /* How much `id_span` grows. */
    int padding;                       /* Of each name, and of each label that is new. */
    uint64_t new_labels;               /* If not 0, labels are drawn from so many. */
};

struct live {
    struct budget budget;
    struct control control;
    struct error err;
    struct host_work work;

    struct engine *engine;
    struct stream *stream;
    struct graph *graph;
    struct annotations annotations;
    uint64_t random;
    uint32_t id_span;        /* Grows with each batch, so that new vertices keep coming. */
    struct live_style style; /* Small at first. */
};

void live_open(struct live *live, int kind, uint32_t vertices, uint64_t edges);
/* Checks that all memory has come back. */
void live_close(struct live *live);

/* Applies a random batch, and returns its record, whose bytes the caller frees. */
struct record live_update(struct live *live, struct record_key key);
/* The caller frees it. */
struct snapshot live_snapshot(struct live *live);
/* Frees `found`. */
void live_expect_same(struct live *live, struct snapshot *found);

/* Writes and frees `snapshot`, and returns the file. */
int live_file(struct live *live, struct snapshot snapshot);

/* A snapshot's file, and records whose versions count from 0, that lead to the present graph. */
struct live_log {
    int fd;
    const struct record *records;
    int count;
    struct snapshot_options options;
    struct footprint footprint; /* Out. */
};

/* As store_read() does, in `budget`. */
bool live_replay(struct live *live, struct live_log *log, struct budget *budget,
                 struct snapshot *found);
