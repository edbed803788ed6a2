#include "gpu/update/apply.cuh"

#include "gpu/update/rewrite.cuh"
#include "runtime/arithmetic.h"

/* A heap grows by at least this fraction of itself, so that MAX_ARENAS will do for any graph. */
static const uint64_t GROWTH_DIVISOR = 2;
/* The free space that must be there for each byte wanted before holes are tried: a tight heap
 * seldom has holes long enough for hubs, and a search that fails is slow. */
static const uint64_t HOLES_PER_BYTE = 2;
/* Where the quota holds at most so many batches of a size, the search for their holes takes longer
 * than the compactions that it would save. Each such batch gets an arena of its own. */
static const uint64_t FEW_BATCHES = 16, LEAST_LARGE_BATCH_BYTES = 4 << 20;

uint64_t compaction_bytes(uint32_t vertices, uint64_t arcs)
{
    return layout_bytes(vertices) + arcs * sizeof(uint32_t) + BLOCK_ALIGNMENT;
}

struct gpu_version *compact_version(struct gpu_stream *stream, const struct adjacency &old,
                                    const struct changes &changes, uint32_t vertices)
{
    struct arrays base = {}, scratch = {};
    uint64_t arcs = arcs_after(old, changes);
    uint64_t *offsets = arrays_add<uint64_t>(stream, &base, (uint64_t)vertices + 1);
    uint32_t *neighbours = arrays_add<uint32_t>(stream, &base, arcs);
    struct adjacency next = adjacency_of({offsets, neighbours, arcs, vertices}, old.directed);
    rewrite_lists(stream, old, changes,
                  lay_out_all(stream, old, changes, vertices, offsets, &scratch), arcs, next);
    arrays_free(stream, &scratch);
    return version_found(stream, next, &base);
}

/* A warp for each changed page copies it, and gives each changed list in it a new block. A block is
 * entered in the table as soon as it exists. So the kernel can be run again for those that it could
 * not get, and a version that is given up is freed like any other. */
static __global__ void allocate_lists(const __grid_constant__ struct heap_view heap,
                                      struct adjacency old, struct changes changes,
                                      struct adjacency next, uint64_t *missing_bytes)
{
    uint64_t change = thread_index() / WARP_THREADS;
    if (change >= changes.count || !is_first_of_page(changes, (uint32_t)change))
        return;
    uint32_t index = change_source(changes, (uint32_t)change) / PAGE_VERTICES;
    uint32_t vertex = index * PAGE_VERTICES + warp_lane();
    struct span list = neighbours_if_any(old, vertex);
    list.ids = list.length ? list.ids : NULL;
    uint32_t first = first_change_from(changes, vertex),
             end = first_change_from(changes, vertex + 1);
    uint32_t length = length_after(list, changes, first, end);

    uint64_t missing = 0;
    struct list_page *page = next.pages[index];
    if (page == page_if_any(old, index)) {
        uint64_t bytes = warp_lane() == 0 ? sizeof *page : 0;
        page = (struct list_page *)__shfl_sync(WHOLE_WARP,
                                               (uint64_t)heap_alloc(heap, bytes, WHOLE_WARP), 0);
        if (page)
            page->lists[warp_lane()] = list;
        if (page && warp_lane() == 0)
            next.pages[index] = page;
        missing = page ? 0 : bytes;
    }

    bool is_due = first < end && (!page || page->lists[warp_lane()].ids == list.ids);
    uint64_t bytes = is_due ? length * sizeof(uint32_t) : 0;
    uint32_t *ids = page ? (uint32_t *)heap_alloc(heap, bytes, WHOLE_WARP) : NULL;
    if (page && is_due && (ids || !bytes))
        page->lists[warp_lane()] = {ids, length};
    warp_add(missing_bytes, missing + (ids ? 0 : heap_block_bytes(bytes)));
}

/* Grows by at least `bytes`, unless that would take the heap past `limit`. */
static bool grow_within(struct gpu_stream *stream, struct heap *heap, uint64_t bytes,
                        uint64_t limit, bool is_large)
{
    auto fits = [&](uint64_t growth) {
        return heap->figures.reserved + heap_growth_bytes(growth) <= limit;
    };
    if (heap->view.arena_count == MAX_ARENAS || !fits(bytes))
        return false;
    uint64_t generous =
        is_large ? 0 : smaller(heap->figures.reserved / GROWTH_DIVISOR, MAX_ARENA_BYTES);
    while (generous > bytes && !fits(generous))
        generous /= 2;
    heap_grow(stream, heap, larger(bytes, generous));
    return !stream->failed;
}

/* The holes are tried first if there are plenty. A new arena is sure to take the rest. */
static bool allocate_all(struct gpu_stream *stream, const struct changes &changes,
                         const struct gpu_version *next, uint64_t bytes, uint64_t limit,
                         bool is_large)
{
    struct heap *heap = &next->family->heap;
    struct arrays scratch = {};
    uint64_t *missing = arrays_add<uint64_t>(stream, &scratch, 1);
    bool has_room = !is_large && heap->figures.used + HOLES_PER_BYTE * bytes <=
                                     heap->view.granules * GRANULE_BYTES;
    for (; bytes && (has_room || grow_within(stream, heap, bytes, limit, is_large));
         has_room = false) {
        stream_zero(stream, missing, sizeof *missing);
        launch_each(stream, allocate_lists, (uint64_t)changes.count * WARP_THREADS, heap->view,
                    next->older->lists, changes, next->lists, missing);
        bytes = stream_read(stream, missing);
    }
    arrays_free(stream, &scratch);
    return !bytes;
}

struct gpu_version *continue_in_heap(struct gpu_stream *stream, struct gpu_version *old,
                                     const struct changes &changes, uint32_t vertices,
                                     uint64_t room, struct heap_quota quota, uint64_t *enough)
{
    struct arrays scratch = {};
    struct heap_demand demand;
    uint64_t held = control_held(stream->base.control);
    struct layout layout = lay_out_changed(stream, old->lists, changes, &scratch, &demand);
    uint64_t arcs = arcs_after(old->lists, changes), table = version_table_bytes(vertices);

    struct family *family = old->family;
    pthread_mutex_lock(&family->lock);
    struct heap *heap = &family->heap;
    bool possible = !old->newer && demand.new_bytes <= MAX_ARENA_BYTES;
    *enough = possible && heap->view.arena_count < MAX_ARENAS
                  ? table + heap_growth_bytes(demand.new_bytes)
                  : UINT64_MAX;
    uint64_t limit =
        smaller(heap->figures.reserved + minus(room, table),
                minus(heap_quota_bytes(quota, demand.new_bytes), family->base.bytes + table));

    struct gpu_version *next = NULL;
    if (possible && table <= room &&
        larger(heap->figures.reserved, heap->figures.used + demand.new_bytes) < limit)
        next = version_continue(stream, old, vertices);
    bool is_large =
        !quota.is_waived && demand.new_bytes > larger(limit / FEW_BATCHES, LEAST_LARGE_BATCH_BYTES);
    bool is_whole = next && allocate_all(stream, changes, next, demand.new_bytes, limit, is_large);
    if (is_whole) {
        next->lists.arcs = arcs;
        next->heap_bytes += demand.new_bytes - demand.replaced_bytes;
        rewrite_lists(stream, old->lists, changes, layout, demand.entries, next->lists);
        heap_settle(stream, heap);
    }
    arrays_free(stream, &scratch);
    is_whole &= stream_end(stream);
    pthread_mutex_unlock(&family->lock);

    if (is_whole)
        return next;
    version_free(stream->engine, next);
    forget_held_since(stream, held);
    return NULL;
}
