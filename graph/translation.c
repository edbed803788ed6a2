#include "graph/translation.h"

#include "graph/ids_table.h"
#include "graph/more_ids.h"
#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

/* One thread may have read a whole batch into a few large blocks. */
enum { SLICES_PER_BLOCK = 16 };
/* Numbering a batch by itself takes as long over an edge as a table does over so many ids. */
enum { TABLE_IDS_PER_EDGE = 8 };

/* A few entries of a matrix may declare all the vertices of a large graph. */
static bool is_mostly_unused_range(const struct id_run *run, uint64_t edges)
{
    return !run->integers && run->name_count == 0 && run->integer_count / 2 > edges;
}

bool translation_find(struct translation *translation, uint64_t edges, const struct ids *ids,
                      struct host_work work)
{
    translation->to = ids;
    return is_mostly_unused_range(translation->from->newest, edges) ||
           (translation->table = ids_find_all(ids, translation->from, work));
}

static uint32_t count_absent_in_range(const struct translation *translation, uint32_t first,
                                      uint32_t count)
{
    int64_t lowest = translation->from->newest->first + first;
    return count - ids_count_in_range(translation->to, lowest, count);
}

/* Halves the range until a part is all there or all absent, so what is there costs little. */
static bool list_absent_in_range(const struct translation *translation, uint32_t first,
                                 uint32_t count, uint32_t **out, struct host_work work)
{
    uint32_t absent = count_absent_in_range(translation, first, count), half = count / 2;
    if (absent > 0 && absent < count)
        return control_check(work.control, work.err) &&
               list_absent_in_range(translation, first, half, out, work) &&
               list_absent_in_range(translation, first + half, count - half, out, work);
    for (uint32_t i = 0; i < absent; i++)
        *(*out)++ = first + i;
    return true;
}

static uint32_t count_absent(const struct translation *translation)
{
    uint32_t count = ids_count(translation->from), absent = 0;
    if (!translation->table)
        return count_absent_in_range(translation, 0, count);
    for (uint32_t vertex = 0; vertex < count; vertex++)
        absent += translation->table[vertex] == NO_VERTEX;
    return absent;
}

/* Also gives them, in the table, the numbers that they are to have. */
static bool list_absent(const struct translation *translation, uint32_t *out, struct host_work work)
{
    uint32_t count = ids_count(translation->from), next = ids_count(translation->to);
    if (!translation->table)
        return list_absent_in_range(translation, 0, count, &out, work);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        if (translation->table[vertex] == NO_VERTEX) {
            translation->table[vertex] = next++;
            *out++ = vertex;
        }
    }
    return true;
}

bool translation_admit(struct translation *translation, uint64_t edges, struct ids **ids,
                       struct host_work work)
{
    if (!translation_find(translation, edges, *ids, work))
        return false;
    uint32_t count = count_absent(translation);
    if (count == 0)
        return true;
    if (!ids_have_room(*ids, count, work.err))
        return false;
    uint32_t *absent = counted_alloc(work.budget, count * sizeof *absent, work.err);
    struct id_choice newcomers = {id_of_vertex, translation->from, absent, count};
    bool ok = absent && list_absent(translation, absent, work) && ids_extend(ids, &newcomers, work);
    counted_free(absent);
    translation->to = *ids;
    return ok;
}

struct rewriting {
    const struct translation *translation;
    struct edge_list *edges;
    bool met_unknown;
};

static bool has_unknown_end(struct edge edge)
{
    return edge.source == NO_VERTEX || edge.target == NO_VERTEX;
}

static bool rewrite_slice(void *context, size_t index, struct error *err)
{
    (void)err;
    struct rewriting *rewriting = context;
    const struct translation translation = *rewriting->translation;
    struct edge_block block = rewriting->edges->blocks[index / SLICES_PER_BLOCK];
    size_t slice = index % SLICES_PER_BLOCK, end = block.count * (slice + 1) / SLICES_PER_BLOCK;
    bool met_unknown = false;
    for (size_t i = block.count * slice / SLICES_PER_BLOCK; i < end; i++) {
        block.edges[i] = translate_edge(&translation, block.edges[i]);
        met_unknown |= has_unknown_end(block.edges[i]);
    }
    if (met_unknown)
        __atomic_store_n(&rewriting->met_unknown, true, __ATOMIC_RELAXED);
    return true;
}

static bool drop_unknown(void *context, size_t index, struct error *err)
{
    (void)err;
    struct edge_block *block = &((struct edge_list *)context)->blocks[index];
    size_t kept = 0;
    for (size_t i = 0; i < block->count; i++)
        if (!has_unknown_end(block->edges[i]))
            block->edges[kept++] = block->edges[i];
    block->count = kept;
    return true;
}

bool translate_edges(const struct translation *translation, struct edge_list *edges,
                     struct host_work work)
{
    struct rewriting rewriting = {.translation = translation, .edges = edges};
    if (!run_steps(rewrite_slice, &rewriting, edges->block_count * SLICES_PER_BLOCK, edges->count,
                   work.control, work.err))
        return false;
    if (!rewriting.met_unknown)
        return true;
    if (!run_steps(drop_unknown, edges, edges->block_count, edges->count, work.control, work.err))
        return false;
    edges->count = 0;
    for (size_t i = 0; i < edges->block_count; i++)
        edges->count += edges->blocks[i].count;
    return true;
}

/* Integer ids are found in a table, or else in the first run, which has no gaps and nearly all. */
struct integer_lookup {
    const struct ids *ids;
    struct id_run range;
    uint32_t *table; /* By id: its vertex plus one. */
    struct edge_list *edges;
    bool writes;
    bool met_unknown, met_other_number; /* Shared between threads. */
};

static inline uint32_t vertex_of_integer(const struct integer_lookup *lookup, uint32_t id)
{
    if (lookup->table)
        return lookup->table[id] - 1;
    uint64_t place = id - (uint64_t)lookup->range.first;
    if (place < lookup->range.integer_count)
        return id_run_vertex(&lookup->range, (uint32_t)place);
    uint32_t found;
    return ids_find(lookup->ids, (struct id){.integer = id}, &found) ? found : NO_VERTEX;
}

static bool look_up_slice(void *context, size_t index, struct error *err)
{
    (void)err;
    struct integer_lookup *shared = context;
    const struct integer_lookup lookup = {shared->ids, shared->range, shared->table,
                                          .writes = shared->writes};
    struct edge_block block = shared->edges->blocks[index / SLICES_PER_BLOCK];
    size_t slice = index % SLICES_PER_BLOCK, end = block.count * (slice + 1) / SLICES_PER_BLOCK;
    if (__atomic_load_n(&shared->met_unknown, __ATOMIC_RELAXED))
        return true;
    bool differs = false;
    for (size_t i = block.count * slice / SLICES_PER_BLOCK; i < end; i++) {
        struct edge given = block.edges[i], found = {vertex_of_integer(&lookup, given.source),
                                                     vertex_of_integer(&lookup, given.target)};
        if (has_unknown_end(found)) {
            __atomic_store_n(&shared->met_unknown, true, __ATOMIC_RELAXED);
            return true;
        }
        differs |= found.source != given.source || found.target != given.target;
        if (lookup.writes)
            block.edges[i] = found;
    }
    if (differs && !lookup.writes)
        __atomic_store_n(&shared->met_other_number, true, __ATOMIC_RELAXED);
    return true;
}

static bool look_up_all(struct integer_lookup *lookup, bool writes, struct host_work work)
{
    lookup->writes = writes;
    return run_steps(look_up_slice, lookup, lookup->edges->block_count * SLICES_PER_BLOCK,
                     lookup->edges->count, work.control, work.err);
}

static uint32_t *table_of_integers(const struct ids *ids, uint32_t highest, struct host_work work)
{
    uint32_t *table = counted_alloc(work.budget, (highest + UINT64_C(1)) * sizeof *table, work.err);
    for (const struct id_run *run = ids->newest; table && run; run = run->earlier) {
        for (uint32_t place = 0; place < run->integer_count; place++) {
            uint64_t id = (uint64_t)id_run_at(run, place).integer;
            if (id <= highest)
                table[id] = id_run_vertex(run, place) + 1;
        }
    }
    return table;
}

bool translate_integers(const struct ids *ids, struct edge_list *edges, uint32_t id_bits,
                        bool *is_done, struct host_work work)
{
    const struct id_run *first = ids_oldest_run(ids);
    struct integer_lookup lookup = {
        ids,
        {.integer_count = first->integer_count, .first = first->first, .places = first->places},
        .edges = edges};
    *is_done = !first->integers && first->first == 0 && !first->places.vertex_at &&
               id_bits < first->integer_count;
    bool suits_table = larger(ids_count(ids), id_bits) / TABLE_IDS_PER_EDGE < edges->count;
    if (*is_done || (first->integers && !suits_table))
        return true;
    if (first->integers && !(lookup.table = table_of_integers(ids, id_bits, work)))
        return false;
    bool ok = look_up_all(&lookup, false, work);
    *is_done = !lookup.met_unknown;
    ok = ok && (!*is_done || !lookup.met_other_number || look_up_all(&lookup, true, work));
    counted_free(lookup.table);
    return ok;
}
