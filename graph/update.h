/* What a batch of changes asks and gets, and the sequence that applies it, on either engine.
 *
 * A version is a shared base CSR, and lists in a heap for the vertices changed since, so a batch
 * costs the lists that it touches. Once those would take the graph past its quota, the update
 * compacts everything into a new base instead. It never writes to anything that the old version can
 * reach. */
#pragma once

#include "graph/edges.h"
#include "runtime/control.h"

/* Deletes and inserts together. */
#define MAX_BATCH_EDGES (UINT64_C(1) << 29)

struct update_job {
    /* Deletes apply first. Of each list only `blocks`, `block_count` and `count` are read. */
    struct edge_list deletes, inserts;
    uint32_t vertices; /* Of the new version: at least the old one's. */
    bool counts_triangles;
    uint64_t allowed_bytes; /* Of the engine's memory; at least update_bytes().least. */

    /* Out. An edge that was there and is in both lists counts in both. */
    uint64_t deleted, inserted;
    /* Out, if asked for: the triangles that only the old or only the new version has. */
    uint64_t triangles_lost, triangles_gained;
    /* Out. Not 0 if the call failed, as ERR_OUT_OF_MEMORY, only because `allowed_bytes` was too
     * little. It is more than that was, and a call with so much gets further. */
    uint64_t needed_bytes;
};

/* What a batch takes is known only once it has been held against the graph. That needs `least`;
 * `most` is enough whatever it finds. */
struct update_cost {
    uint64_t least, most;
};

/* A directed graph's undirected index, if it has or needs one, is revised after its own arcs. */
enum update_target { OWN_ADJACENCY, UNDIRECTED_INDEX, UPDATE_TARGETS };

struct revision_plan {
    uint64_t deleted_arcs, inserted_arcs;
    uint64_t flat_bytes;       /* Of the result as one CSR. */
    uint64_t compaction_bytes; /* The most that making it so takes. */
    uint64_t reserve;          /* What must be left of the allowance for the rest of the update. */
};

/* How large a version may grow before compaction is due. */
struct heap_quota {
    uint64_t flat_bytes;
    uint64_t heap_percent; /* What it may always have beyond that. */
    bool is_waived;        /* There is no room to compact. */
};

/* For a batch whose new lists take `written_bytes`. */
uint64_t heap_quota_bytes(struct heap_quota quota, uint64_t written_bytes);

enum heap_outcome { HEAP_REVISED, HEAP_DECLINED, HEAP_FAILED };

/* Engines embed this as the first member of their own struct, and set all but `last`. */
struct update {
    const struct update_steps *steps;
    struct graph *old;
    bool directed;
    struct update_job *job;
    uint64_t least_bytes;  /* As update_bytes() now says. */
    uint64_t heap_percent; /* As in struct heap_quota. */
    enum update_target last;
};

/* A step that fails makes the next one fail too. finish() always follows begin(). */
struct update_steps {
    /* Whether the old version has an undirected adjacency, built now if it is needed. */
    bool (*begin)(struct update *update, bool needs_undirected);
    bool (*plan)(struct update *update, enum update_target target, struct revision_plan *plan);
    /* Declines if that would take more than `room`, or leave the version larger than `quota`.
     * `*enough` is a room that is sure to do, or UINT64_MAX if none is. */
    enum heap_outcome (*revise_in_heap)(struct update *update, enum update_target target,
                                        uint64_t room, struct heap_quota quota, uint64_t *enough);
    bool (*compact)(struct update *update, enum update_target target);
    void (*count_triangles)(struct update *update, enum update_target target);
    /* The new version, marked `is_updated`, if all is `ok`. Otherwise frees what has been made. */
    struct graph *(*finish)(struct update *update, bool ok);
};

/* NULL on failure. */
struct graph *update_run(struct update *update, struct control *control, struct error *err);
