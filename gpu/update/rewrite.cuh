/* Writes new lists from the old ones and the changes. The new lists are laid end to end and divided
 * among warps by entry, so a hub costs no more than its length. */
#pragma once

#include "gpu/update/changes.cuh"

/* The lists to write, as rows. For a compaction there is a row for every vertex. Otherwise there is
 * one for every change, and all are empty but the first of each list. */
struct layout {
    uint64_t *starts;        /* [rows + 1] */
    uint32_t *first_changes; /* [rows + 1]: a row's changes end where the next row's begin. */
    uint32_t rows;
    bool is_compaction;
};

/* For the changed lists alone. */
struct heap_demand {
    uint64_t entries;
    uint64_t new_bytes, replaced_bytes; /* In the heap, pages included. */
};

uint64_t layout_bytes(uint64_t rows);

/* `offsets` has room for [vertices + 1], and becomes those of the compacted lists. */
struct layout lay_out_all(struct gpu_stream *stream, const struct adjacency &old,
                          const struct changes &changes, uint32_t vertices, uint64_t *offsets,
                          struct arrays *scratch);
/* Waits. */
struct layout lay_out_changed(struct gpu_stream *stream, const struct adjacency &old,
                              const struct changes &changes, struct arrays *scratch,
                              struct heap_demand *demand);

/* `next` has room for each list of the layout; they have `entries` in all. */
void rewrite_lists(struct gpu_stream *stream, const struct adjacency &old,
                   const struct changes &changes, const struct layout &layout, uint64_t entries,
                   const struct adjacency &next);

/* How long the vertex's list becomes, given its changes [first, end). */
static inline __device__ uint32_t length_after(struct span old, const struct changes &changes,
                                               uint32_t first, uint32_t end)
{
    return old.length + changes.shifts[end] - changes.shifts[first];
}

static inline __device__ bool is_first_of_page(const struct changes &changes, uint32_t change)
{
    return change == 0 || change_source(changes, change - 1) / PAGE_VERTICES !=
                              change_source(changes, change) / PAGE_VERTICES;
}
