#include "cpu/update/revision.h"

#include "cpu/graph/flatten.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/offsets.h"

#include <string.h>

/* A few walks down the table. */
enum { STEPS_PER_MEASURE = 16 };

struct measuring {
    struct revision *revision;
    uint64_t bytes_gained; /* Shared between threads; modulo 2^64, since it may be negative. */
};

struct heaping {
    const struct revision *revision;
    struct heap_order order;
    struct heap_block **lists;
};

struct compaction {
    const struct revision *revision;
    struct csr flat;
};

static uint64_t arcs_afterwards(const struct revision *revision)
{
    return revision->old->arcs - revision->changes.deleted + revision->changes.inserted;
}

static uint32_t new_length(const struct revision *revision, uint32_t index)
{
    return revision->offsets[index + 1] - revision->offsets[index];
}

uint64_t revision_plan_bytes(uint64_t arcs, uint32_t vertices)
{
    return array_bytes(smaller(arcs, vertices) + 1, sizeof(uint64_t));
}

uint64_t compacted_bytes(uint32_t vertices, uint64_t arcs)
{
    return flat_base_bytes() + csr_bytes(vertices, arcs);
}

/* Leaves each changed list's new length in its offset. */
static void measure_lists(void *context, struct team_range indices)
{
    struct measuring *measuring = context;
    struct revision *revision = measuring->revision;
    const struct changes *changes = &revision->changes;
    struct list_table table = revision->old->changed;
    struct heap_size blocks = {0};
    uint64_t gained = 0;
    for (uint32_t index = indices.begin; index < indices.end; index++) {
        uint32_t vertex = changes->sources.ids[index];
        uint32_t length = adjacency_list(revision->old, vertex).length;
        if (table_find(table, vertex))
            gained -= heap_size_of_list(length).reserved;
        for (uint64_t i = changes->starts[index]; i < changes->starts[index + 1]; i++)
            length += changes->is_insert[i] ? 1 : -1;
        revision->offsets[index] = length;

        struct page_counts pages = table_pages_for(table, changes->sources, index);
        heap_size_add(&blocks, heap_size_of_list(length));
        heap_size_add(&blocks, heap_size_of_pages(pages.made));
        gained += heap_size_of_list(length).reserved + heap_size_of_pages(pages.gained).reserved;
    }
    heap_size_add_atomically(&revision->blocks, blocks);
    __atomic_fetch_add(&measuring->bytes_gained, gained, __ATOMIC_RELAXED);
}

bool revision_plan(struct call *call, struct arrays *kept, struct revision *revision)
{
    uint32_t changed = revision->changes.sources.length;
    struct measuring measuring = {.revision = revision};
    revision->blocks = (struct heap_size){0};
    revision->offsets = arrays_add(call, kept, (uint64_t)changed + 1, sizeof *revision->offsets);
    if (!team_for_items(call, changed, STEPS_PER_MEASURE, measure_lists, &measuring) ||
        !offsets_from_lengths(call, revision->offsets, changed, &revision->longest))
        return false;

    revision->heap_bytes = revision->old->heap_bytes + measuring.bytes_gained;
    revision->bytes_compacted = compacted_bytes(revision->vertices, arcs_afterwards(revision));
    revision->bytes_in_heap =
        revision->blocks.reserved + array_bytes(changed, sizeof(struct heap_block *));
    return true;
}

static uint32_t *append(uint32_t *to, struct span ids)
{
    memcpy(to, ids.ids, ids.length * sizeof *to);
    return to + ids.length;
}

static void write_changed_list(const struct revision *revision, uint32_t index, uint32_t *to)
{
    const struct changes *changes = &revision->changes;
    struct span rest = adjacency_list(revision->old, changes->sources.ids[index]);
    for (uint64_t i = changes->starts[index]; i < changes->starts[index + 1]; i++) {
        struct span before = span_below(rest, changes->targets[i]);
        to = append(to, before);
        if (changes->is_insert[i])
            *to++ = changes->targets[i];
        rest = span_skip(rest, before.length + !changes->is_insert[i]);
    }
    append(to, rest);
}

static void make_lists(void *context, struct team_range indices)
{
    struct heaping *heaping = context;
    struct heap_size made = {0};
    for (uint32_t index = indices.begin; index < indices.end; index++) {
        struct heap_list *list =
            heap_make_list(&heaping->order, &made, new_length(heaping->revision, index));
        if (!list)
            break;
        write_changed_list(heaping->revision, index, list->ids);
        heaping->lists[index] = &list->block;
    }
    heap_size_add_atomically(&heaping->order.made, made);
}

static bool make_table(struct call *call, const struct revision *revision, struct list_table *table)
{
    struct span sources = revision->changes.sources;
    struct arrays scratch = {0};
    struct heaping heaping = {.revision = revision};
    heaping.lists = arrays_add_zeroed(call, &scratch, sources.length, sizeof *heaping.lists);
    if (heap_order_open(call, &heaping.order, revision->blocks)) {
        team_for_lists(call, revision->offsets, sources.length, make_lists, &heaping);
        table_replace(call, &heaping.order, revision->old->changed, sources, heaping.lists, table);
        heap_order_close(call, &heaping.order);
    }
    arrays_free(call, &scratch);
    return !call->failed;
}

struct adjacency revision_in_heap(struct call *call, const struct revision *revision)
{
    bool has_changes = revision->changes.sources.length > 0;
    struct list_table table = {0};
    if (call->failed || (has_changes && !make_table(call, revision, &table)))
        return (struct adjacency){0};

    struct adjacency lists = adjacency_hold(revision->old);
    if (has_changes) {
        heap_release(call->engine, lists.changed.root);
        lists.changed = table;
    }
    lists.vertices = revision->vertices;
    lists.longest = larger(lists.longest, revision->longest);
    lists.arcs = arcs_afterwards(revision);
    lists.heap_bytes = revision->heap_bytes;
    return lists;
}

static void note_new_lengths(void *context, struct team_range indices)
{
    const struct compaction *compaction = context;
    const struct revision *revision = compaction->revision;
    for (uint32_t index = indices.begin; index < indices.end; index++)
        compaction->flat.offsets[revision->changes.sources.ids[index]] =
            new_length(revision, index);
}

static void compact_lists(void *context, struct team_range vertices)
{
    const struct compaction *compaction = context;
    const struct revision *revision = compaction->revision;
    struct span sources = revision->changes.sources;
    uint32_t index = span_count_below(sources, vertices.begin);
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        uint32_t *to = compaction->flat.targets + compaction->flat.offsets[vertex];
        if (index < sources.length && sources.ids[index] == vertex)
            write_changed_list(revision, index++, to);
        else
            append(to, adjacency_list(revision->old, vertex));
    }
}

struct adjacency revision_compacted(struct call *call, const struct revision *revision)
{
    struct arrays arrays = {0};
    struct compaction compaction = {.revision = revision};
    struct csr *flat = &compaction.flat;
    csr_add_offsets(call, &arrays, flat, revision->vertices);
    flatten_lengths(call, revision->old, flat->offsets, flat->vertices);
    team_for(call, revision->changes.sources.length, note_new_lengths, &compaction);
    csr_add_targets(call, &arrays, flat);
    team_for_lists(call, flat->offsets, flat->vertices, compact_lists, &compaction);
    return adjacency_adopt(call, &arrays, flat);
}
