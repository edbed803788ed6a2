#include "gpu/update/rewrite.cuh"

#include "gpu/graph/version.cuh"
#include "gpu/sort/primitives.cuh"

/* Loads that a lane has in flight before it stores any. */
enum { ENTRIES_AT_ONCE = 4 };

uint64_t layout_bytes(uint64_t rows)
{
    return (rows + 1) * (sizeof(uint64_t) + sizeof(uint32_t)) + primitive_scratch_bytes(rows) +
           3 * BLOCK_ALIGNMENT;
}

static __global__ void measure_all(struct adjacency old, struct changes changes,
                                   struct layout layout)
{
    uint64_t vertex = thread_index();
    if (vertex > layout.rows)
        return;
    uint32_t first = layout.first_changes[vertex] = first_change_from(changes, (uint32_t)vertex);
    bool is_changed = first < changes.count && change_source(changes, first) == vertex;
    uint32_t end = is_changed ? first_change_from(changes, (uint32_t)vertex + 1) : first;
    layout.starts[vertex] =
        length_after(neighbours_if_any(old, (uint32_t)vertex), changes, first, end);
}

struct layout lay_out_all(struct gpu_stream *stream, const struct adjacency &old,
                          const struct changes &changes, uint32_t vertices, uint64_t *offsets,
                          struct arrays *scratch)
{
    uint64_t rows = (uint64_t)vertices + 1;
    struct layout layout = {offsets, arrays_add<uint32_t>(stream, scratch, rows), vertices, true};
    launch_each(stream, measure_all, rows, old, changes, layout);
    exclusive_sum(stream, offsets, rows);
    return layout;
}

static __global__ void measure_changed(struct adjacency old, struct changes changes,
                                       struct layout layout, struct heap_demand *total)
{
    struct heap_demand demand = {};
    for (uint32_t row = (uint32_t)thread_index(); row < changes.count;
         row += gridDim.x * blockDim.x) {
        uint32_t vertex = change_source(changes, row), length = 0;
        uint32_t end = first_change_from(changes, vertex + 1);
        bool is_first = row == 0 || change_source(changes, row - 1) != vertex;
        if (is_first) {
            struct span list = neighbours_if_any(old, vertex);
            length = length_after(list, changes, row, end);
            demand.new_bytes += heap_block_bytes(length * sizeof(uint32_t));
            demand.replaced_bytes += heap_bytes_of(old.base, list);
        }
        if (is_first_of_page(changes, row)) {
            demand.new_bytes += sizeof(struct list_page);
            demand.replaced_bytes +=
                page_if_any(old, vertex / PAGE_VERTICES) ? sizeof(struct list_page) : 0;
        }
        layout.first_changes[row] = is_first ? row : end;
        layout.starts[row] = length;
    }
    if (thread_index() == 0)
        layout.first_changes[changes.count] = changes.count;
    warp_add(&total->new_bytes, demand.new_bytes);
    warp_add(&total->replaced_bytes, demand.replaced_bytes);
}

struct layout lay_out_changed(struct gpu_stream *stream, const struct adjacency &old,
                              const struct changes &changes, struct arrays *scratch,
                              struct heap_demand *demand)
{
    /* The last of the starts is the first member of the demand, so one read gets it all. */
    uint64_t rows = changes.count;
    uint64_t *starts =
        arrays_add<uint64_t>(stream, scratch, rows + sizeof *demand / sizeof *starts);
    struct layout layout = {starts, arrays_add<uint32_t>(stream, scratch, rows + 1), changes.count};
    *demand = {};
    if (!stream->failed) {
        struct heap_demand *total = (struct heap_demand *)(starts + rows);
        stream_zero(stream, total, sizeof *total);
        launch_strided(stream, measure_changed, rows, old, changes, layout, total);
        exclusive_sum(stream, starts, rows + 1);
        *demand = stream_read(stream, total);
    }
    return layout;
}

/* Entries that are copied alike: from one of a lane's up to the next change or the list's end. */
struct piece_of_list {
    const uint32_t *from;
    uint32_t *to;
    uint32_t first, end; /* Counted from the start of the warp's range. */
};

static __device__ struct piece_of_list
piece_at(const struct adjacency &old, const struct changes &changes, const struct layout &layout,
         const struct adjacency &next, uint32_t row, uint64_t range, uint32_t entry)
{
    uint32_t vertex = layout.is_compaction ? row : change_source(changes, row);
    uint32_t index = (uint32_t)(range + entry - layout.starts[row]);
    struct span list = neighbours_of(next, vertex);
    uint32_t *to = (uint32_t *)list.ids + index;

    uint32_t first = layout.first_changes[row], end = layout.first_changes[row + 1], ahead = first;
    uint32_t page = vertex / PAGE_VERTICES;
    if (layout.is_compaction && first == end && !page_if_any(old, page)) {
        /* Lists that follow one another in the old base do so in the new. */
        uint32_t stop = end < changes.count ? change_source(changes, end) : layout.rows;
        stop = old.pages ? smaller(stop, (page + 1) * PAGE_VERTICES) : stop;
        return {neighbours_of(old.base, vertex).ids + index, to, entry,
                (uint32_t)smaller<uint64_t>(layout.starts[stop] - range, UINT32_MAX)};
    }
    uint32_t shift_before = changes.shifts[first];
    auto index_of = [&](uint32_t change) { return changes.places[change] - shift_before; };
    for (uint32_t high = end; ahead < high;) {
        uint32_t middle = (ahead + high) / 2;
        if (index_of(middle) <= index)
            ahead = middle + 1;
        else
            high = middle;
    }
    /* An inserted target is the lower half of its change's arc. */
    if (ahead > first && index_of(ahead - 1) == index && change_inserts(changes, ahead - 1))
        return {(const uint32_t *)(changes.arcs + ahead - 1), to, entry, entry + 1};
    return {neighbours_of(old, vertex).ids + (index - (changes.shifts[ahead] - shift_before)), to,
            entry, entry + (ahead < end ? index_of(ahead) : list.length) - index};
}

static __global__ void rewrite(struct adjacency old, struct changes changes, struct layout layout,
                               struct adjacency next, uint64_t entries, uint32_t range_entries)
{
    uint64_t range = thread_index() / WARP_THREADS * range_entries;
    if (range >= entries)
        return;
    uint32_t count = (uint32_t)smaller<uint64_t>(range_entries, entries - range);
    uint32_t row = row_of(layout.starts, layout.rows, range);
    struct piece_of_list piece = {old.base.neighbours};
    for (uint32_t entry = warp_lane(); entry < count;) {
        uint32_t values[ENTRIES_AT_ONCE], *destinations[ENTRIES_AT_ONCE] = {};
#pragma unroll
        for (int i = 0; i < ENTRIES_AT_ONCE; i++, entry += WARP_THREADS) {
            if (entry >= count)
                continue;
            if (entry >= piece.end) {
                row = row_after(layout.starts, layout.rows, row, range + entry);
                piece = piece_at(old, changes, layout, next, row, range, entry);
            }
            values[i] = piece.from[entry - piece.first];
            destinations[i] = piece.to + (entry - piece.first);
        }
#pragma unroll
        for (int i = 0; i < ENTRIES_AT_ONCE; i++)
            if (destinations[i])
                *destinations[i] = values[i];
    }
}

void rewrite_lists(struct gpu_stream *stream, const struct adjacency &old,
                   const struct changes &changes, const struct layout &layout, uint64_t entries,
                   const struct adjacency &next)
{
    /* Shorter ranges where there is too little work to fill the card. */
    const uint64_t warps_per_multiprocessor = 64;
    uint64_t to_fill = entries / (stream->engine->multiprocessors * warps_per_multiprocessor);
    uint32_t range = (uint32_t)smaller((to_fill / WARP_THREADS + 1) * WARP_THREADS,
                                       stream->tuning->rewrite_items);
    launch_each(stream, rewrite, divide_up(entries, range) * WARP_THREADS, old, changes, layout,
                next, entries, range);
}
