/* Small integer ids are marked in a bitmap, and an id's place among them is the count of marks
 * before its own. The bitmap for millions of ids stays in cache, where a hash table would not.
 * All other ids are in the dictionary, and are sorted. The order of vertices is then: the
 * dictionary's negative integers, the marked integers, and the rest of the dictionary. */
#include "graph/read/numbering.h"

#include "graph/counted.h"
#include "graph/ids_table.h"
#include "graph/read/id_order.h"
#include "graph/read/steps.h"

#include <string.h>

/* The bitmap may be as large as the edges, or this many words if that is more. */
enum { WORD_BITS = 32, FREE_WORDS = 1 << 10 };

struct word {
    uint32_t marks;
    uint32_t first_vertex; /* Of its lowest mark. */
};

struct numbering {
    struct collection *collection;
    struct word *words;
    size_t word_count;
    uint32_t marked;

    struct dictionary_entry *entries; /* In order. */
    uint32_t entry_count, negative_entries, integer_entries;
    uint32_t *vertex_of_serial;

    size_t blocks_done;
};

/* Without -mpopcnt the built-in is a library call. */
static inline uint32_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static inline void mark(struct word *words, uint32_t token)
{
    if (token & TOKEN_SERIAL)
        return;
    uint32_t *marks = &words[token / WORD_BITS].marks, bit = 1U << token % WORD_BITS;
    /* Most ids have been seen before, and only looking leaves the cache line shared. */
    if (!(__atomic_load_n(marks, __ATOMIC_RELAXED) & bit))
        __atomic_fetch_or(marks, bit, __ATOMIC_RELAXED);
}

/* Two passes go over the blocks. */
static struct edge_block next_block(struct numbering *numbering, size_t index)
{
    const struct collection *collection = numbering->collection;
    size_t done = __atomic_fetch_add(&numbering->blocks_done, 1, __ATOMIC_RELAXED);
    control_report(collection->control, "numbering", done, 2 * collection->edges.block_count);
    return collection->edges.blocks[index];
}

static bool mark_block(void *context, size_t index, struct error *err)
{
    (void)err;
    struct numbering *numbering = context;
    struct edge_block block = next_block(numbering, index);
    struct word *words = numbering->words;
    for (size_t i = 0; i < block.count; i++) {
        mark(words, block.edges[i].source);
        mark(words, block.edges[i].target);
    }
    return true;
}

static bool look_up(struct lookups *lookups, uint32_t *token, struct error *err)
{
    return *token & TOKEN_SERIAL ||
           lookups_add(lookups, (struct id){.integer = *token}, token, err);
}

static bool look_up_block(void *context, size_t index, struct error *err)
{
    struct numbering *numbering = context;
    struct edge_block block = next_block(numbering, index);
    struct lookups *lookups = lookups_new(numbering->collection->dictionary, err);
    bool ok = lookups != NULL;
    for (size_t i = 0; ok && i < block.count; i++)
        ok = look_up(lookups, &block.edges[i].source, err) &&
             look_up(lookups, &block.edges[i].target, err);
    ok = ok && lookups_flush(lookups, err);
    counted_free(lookups);
    return ok;
}

static inline uint32_t vertex_of(const struct word *words, const uint32_t *vertex_of_serial,
                                 uint32_t token)
{
    if (token & TOKEN_SERIAL)
        return vertex_of_serial[token & ~TOKEN_SERIAL];
    struct word word = words[token / WORD_BITS];
    return word.first_vertex + count_bits(word.marks & ((1U << token % WORD_BITS) - 1));
}

static bool renumber_block(void *context, size_t index, struct error *err)
{
    (void)err;
    struct numbering *numbering = context;
    struct edge_block block = next_block(numbering, index);
    const struct word *words = numbering->words;
    const uint32_t *vertex_of_serial = numbering->vertex_of_serial;
    for (struct edge *edge = block.edges; edge < block.edges + block.count; edge++)
        *edge = (struct edge){vertex_of(words, vertex_of_serial, edge->source),
                              vertex_of(words, vertex_of_serial, edge->target)};
    return true;
}

static bool for_each_block(step_function *step, struct numbering *numbering, struct error *err)
{
    const struct collection *collection = numbering->collection;
    return run_steps(step, numbering, collection->edges.block_count, collection->edges.count,
                     collection->control, err);
}

/* Small integers that are too far apart for a bitmap join the dictionary. */
static bool find_small_integers(struct numbering *numbering, struct error *err)
{
    const struct collection *collection = numbering->collection;
    size_t count = collection->integer_bits / WORD_BITS + 1;
    if (count > FREE_WORDS && count > collection->edges.count)
        return for_each_block(look_up_block, numbering, err);
    numbering->words = counted_alloc(collection->budget, count * sizeof(struct word), err);
    numbering->word_count = count;
    return numbering->words && for_each_block(mark_block, numbering, err);
}

static bool assign_numbers(struct numbering *numbering, struct error *err)
{
    struct collection *collection = numbering->collection;
    uint32_t count = numbering->entry_count = dictionary_size(collection->dictionary);
    const struct dictionary_entry *entries = numbering->entries =
        ids_in_order(collection->dictionary, collection->budget, collection->control, err);
    if (!entries)
        return false;
    for (uint32_t i = 0; i < count && !entries[i].name; i++) {
        numbering->integer_entries++;
        numbering->negative_entries += entries[i].integer < 0;
    }
    for (size_t i = 0; i < numbering->word_count; i++) {
        numbering->words[i].first_vertex = numbering->negative_entries + numbering->marked;
        numbering->marked += count_bits(numbering->words[i].marks);
    }
    if (numbering->marked > MAX_VERTICES - count)
        return error_too_many_vertices(err);
    collection->edges.vertices = numbering->marked + count;

    numbering->vertex_of_serial = counted_alloc(collection->budget, count * sizeof(uint32_t), err);
    if (!numbering->vertex_of_serial)
        return false;
    for (uint32_t i = 0; i < count; i++)
        numbering->vertex_of_serial[entries[i].serial] =
            i < numbering->negative_entries ? i : i + numbering->marked;
    return true;
}

static bool list_integers(const struct numbering *numbering, struct ids *ids, struct error *err)
{
    uint32_t count = ids->integer_count = numbering->integer_entries + numbering->marked;
    if (count == 0)
        return true;
    int64_t *integers = counted_alloc(numbering->collection->budget, count * sizeof *integers, err);
    if (!integers)
        return false;
    for (uint32_t i = 0; i < numbering->integer_entries; i++)
        integers[i < numbering->negative_entries ? i : i + numbering->marked] =
            numbering->entries[i].integer;
    int64_t *next = integers + numbering->negative_entries;
    for (size_t i = 0; i < numbering->word_count; i++)
        for (uint32_t marks = numbering->words[i].marks; marks; marks &= marks - 1)
            *next++ = (int64_t)i * WORD_BITS + __builtin_ctz(marks);

    ids->first = integers[0];
    if ((uint64_t)integers[count - 1] - (uint64_t)integers[0] == count - 1)
        counted_free(integers);
    else
        ids->integers = integers;
    return true;
}

static bool list_names(const struct numbering *numbering, struct ids *ids, struct error *err)
{
    const struct collection *collection = numbering->collection;
    const struct dictionary_entry *entries = numbering->entries + numbering->integer_entries;
    size_t count = ids->name_count = numbering->entry_count - numbering->integer_entries;
    if (count == 0)
        return true;
    uint64_t *starts = ids->name_starts =
        counted_alloc(collection->budget, (count + 1) * sizeof *starts, err);
    if (!starts)
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(entries[i].name);
        starts[i + 1] = starts[i] + length;
        ids->longest_name = length > ids->longest_name ? length : ids->longest_name;
        if (!check_now_and_then(collection->control, i, err))
            return false;
    }
    if (!(ids->names = counted_alloc(collection->budget, starts[count], err)))
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(ids->names + starts[i], entries[i].name, starts[i + 1] - starts[i]);
    return true;
}

struct ids *number_vertices(struct collection *collection, struct error *err)
{
    struct ids *ids = ids_range(0, 0);
    if (!ids) {
        error_no_host_memory(err);
        return NULL;
    }
    *ids = (struct ids){0};
    struct numbering numbering = {.collection = collection};
    bool ok = find_small_integers(&numbering, err) && assign_numbers(&numbering, err) &&
              list_integers(&numbering, ids, err) && list_names(&numbering, ids, err) &&
              for_each_block(renumber_block, &numbering, err);
    counted_free(numbering.words);
    counted_free(numbering.entries);
    counted_free(numbering.vertex_of_serial);
    if (!ok)
        ids_free(ids);
    return ok ? ids : NULL;
}
