/* Small integer ids are marked in a bitmap, and an id's place among them is the count of marks
 * before its own. The bitmap for millions of ids stays in cache, where a hash table would not.
 * A few that are far apart are sorted instead. All other ids are in the dictionary, and
 * are sorted. The order of vertices is then: the dictionary's negative integers, the marked or
 * sorted integers, and the rest of the dictionary. */
#include "io/read/collect/numbering.h"

#include "graph/ids_table.h"
#include "io/read/collect/id_order.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

enum {
    WORD_BITS = 32,
    FREE_WORDS = 1 << 10,   /* A bitmap this small is used however few the edges are. */
    STEP_ENTRIES = 1 << 16, /* A thread's work between looks at whether the job was cancelled. */
    MOST_SORTED_EDGES = 1 << 18, /* The sort is on one thread, and takes 40 bytes an edge. */
    /* Sorting takes as long over an edge as the bitmap does over about so many words. */
    WORDS_PER_EDGE = 4,
    MOST_SPARSE_WORDS = WORDS_PER_EDGE * MOST_SORTED_EDGES,
};

struct word {
    uint32_t marks;
    uint32_t first_vertex; /* Of its lowest mark. */
};

struct numbering {
    struct collection *collection;
    struct word *words;
    size_t word_count;
    uint32_t *sorted; /* The small integers, if there is no bitmap. */
    uint32_t marked;  /* How many small integers there are, whether marked or sorted. */

    struct sorted_ids entries[ID_KINDS]; /* Of the dictionary. */
    uint32_t negative_entries;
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
                                 uint32_t first_small, uint32_t token)
{
    if (token & TOKEN_SERIAL)
        return vertex_of_serial[token & ~TOKEN_SERIAL];
    if (!words)
        return first_small + token;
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
    uint32_t first_small = numbering->negative_entries;
    for (struct edge *edge = block.edges; edge < block.edges + block.count; edge++)
        *edge = (struct edge){vertex_of(words, vertex_of_serial, first_small, edge->source),
                              vertex_of(words, vertex_of_serial, first_small, edge->target)};
    return true;
}

static bool for_each_block(step_function *step, struct numbering *numbering, struct error *err)
{
    const struct collection *collection = numbering->collection;
    return run_steps(step, numbering, collection->edges.block_count, collection->edges.count,
                     collection->control, err);
}

/* A radix sort of the small integers, whose cost does not depend on how large they are. That suits
 * a few edges from a large graph. It cannot be cancelled. */

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, TOKEN_BITS = 32 };

struct occurrence {
    uint32_t token;
    uint32_t serial; /* Counts the small integers in the order of the blocks. */
};

static uint32_t list_occurrences(const struct edge_list *edges, struct occurrence *out)
{
    uint32_t count = 0;
    for (size_t b = 0; b < edges->block_count; b++) {
        struct edge_block block = edges->blocks[b];
        for (const struct edge *edge = block.edges; edge < block.edges + block.count; edge++) {
            out[count] = (struct occurrence){edge->source, count};
            count += !(edge->source & TOKEN_SERIAL);
            out[count] = (struct occurrence){edge->target, count};
            count += !(edge->target & TOKEN_SERIAL);
        }
    }
    return count;
}

static void sort_by_digit(const struct occurrence *from, struct occurrence *to, uint32_t count,
                          unsigned shift)
{
    uint32_t next[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++)
        next[(from[i].token >> shift) % DIGITS]++;
    for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
        uint32_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++)
        to[next[(from[i].token >> shift) % DIGITS]++] = from[i];
}

static void replace_occurrences(const struct edge_list *edges, const struct occurrence *numbered)
{
    for (size_t b = 0; b < edges->block_count; b++) {
        struct edge_block block = edges->blocks[b];
        for (struct edge *edge = block.edges; edge < block.edges + block.count; edge++) {
            if (!(edge->source & TOKEN_SERIAL))
                edge->source = numbered++->token;
            if (!(edge->target & TOKEN_SERIAL))
                edge->target = numbered++->token;
        }
    }
}

/* Replaces each token that is an integer id by its position among the `*count` distinct ones. Gives
 * those in order, in counted memory; or NULL, having changed nothing. */
static uint32_t *number_by_sorting(struct collection *collection, uint32_t *count,
                                   struct error *err)
{
    size_t ends = 2 * collection->edges.count;
    struct occurrence *both = counted_alloc(collection->budget, 2 * ends * sizeof *both, err);
    uint32_t *integers =
        both ? counted_alloc(collection->budget, ends * sizeof *integers, err) : NULL;
    if (!integers) {
        counted_free(both);
        return NULL;
    }
    struct occurrence *sorted = both, *spare = both + ends;
    uint32_t listed = list_occurrences(&collection->edges, sorted), distinct = 0;
    for (unsigned shift = 0; shift < TOKEN_BITS && collection->integer_bits >> shift;
         shift += DIGIT_BITS) {
        struct occurrence *unsorted = sorted;
        sort_by_digit(unsorted, spare, listed, shift);
        sorted = spare;
        spare = unsorted;
    }
    for (uint32_t i = 0; i < listed; i++) {
        distinct += i == 0 || sorted[i].token != sorted[i - 1].token;
        integers[distinct - 1] = sorted[i].token;
        spare[sorted[i].serial].token = distinct - 1;
    }
    replace_occurrences(&collection->edges, spare);
    counted_free(both);
    *count = distinct;
    return integers;
}

/* The bitmap may be as large as the edges. While it is only a few megabytes, it may be as large as
 * is still quicker than sorting. */
static bool suits_bitmap(size_t words, uint64_t edges)
{
    return words <= FREE_WORDS || words <= edges ||
           (words <= MOST_SPARSE_WORDS && words <= WORDS_PER_EDGE * edges);
}

/* Small integers that are too far apart for a bitmap, and too many to sort, join the dictionary. */
static bool find_small_integers(struct numbering *numbering, struct error *err)
{
    struct collection *collection = numbering->collection;
    size_t count = collection->integer_bits / WORD_BITS + 1;
    if (!suits_bitmap(count, collection->edges.count)) {
        if (collection->edges.count > MOST_SORTED_EDGES)
            return for_each_block(look_up_block, numbering, err);
        numbering->sorted = number_by_sorting(collection, &numbering->marked, err);
        return numbering->sorted != NULL;
    }
    numbering->words = counted_alloc(collection->budget, count * sizeof(struct word), err);
    numbering->word_count = count;
    return numbering->words && for_each_block(mark_block, numbering, err);
}

static int64_t integer_entry(const struct numbering *numbering, size_t index)
{
    return integer_spelt(numbering->entries[ID_INTEGER].bytes + index * sizeof(int64_t));
}

static uint32_t vertex_of_entry(const struct numbering *numbering, uint32_t index)
{
    return index < numbering->negative_entries ? index : index + numbering->marked;
}

static bool number_entries(void *context, size_t step, struct error *err)
{
    (void)err;
    const struct numbering *numbering = context;
    const struct sorted_ids *entries = numbering->entries;
    uint32_t integers = entries[ID_INTEGER].count;
    uint64_t end = step_end(step, STEP_ENTRIES, integers + entries[ID_NAME].count);
    for (uint32_t i = (uint32_t)step * STEP_ENTRIES; i < end; i++) {
        uint32_t serial =
            i < integers ? entries[ID_INTEGER].serials[i] : entries[ID_NAME].serials[i - integers];
        numbering->vertex_of_serial[serial] = vertex_of_entry(numbering, i);
    }
    return true;
}

static bool assign_numbers(struct numbering *numbering, struct error *err)
{
    struct collection *collection = numbering->collection;
    uint32_t count = dictionary_size(collection->dictionary);
    if (!ids_in_order(collection->dictionary, collection->budget, collection->control,
                      numbering->entries, err))
        return false;
    while (numbering->negative_entries < numbering->entries[ID_INTEGER].count &&
           integer_entry(numbering, numbering->negative_entries) < 0)
        numbering->negative_entries++;
    for (size_t i = 0; i < numbering->word_count; i++) {
        if (!numbering->words[i].marks)
            continue;
        numbering->words[i].first_vertex = numbering->negative_entries + numbering->marked;
        numbering->marked += count_bits(numbering->words[i].marks);
    }
    if (numbering->marked > MAX_VERTICES - count)
        return error_too_many_vertices(err);
    collection->edges.vertices = numbering->marked + count;

    numbering->vertex_of_serial = counted_alloc(collection->budget, count * sizeof(uint32_t), err);
    return numbering->vertex_of_serial &&
           run_steps(number_entries, numbering, divide_up(count, STEP_ENTRIES), count,
                     collection->control, err);
}

static bool list_integers(const struct numbering *numbering, struct id_run *run, struct error *err)
{
    uint32_t entries = numbering->entries[ID_INTEGER].count;
    uint32_t count = entries + numbering->marked;
    if (count == 0)
        return true;
    int64_t *integers = counted_alloc(numbering->collection->budget, count * sizeof *integers, err);
    if (!integers)
        return false;
    for (uint32_t i = 0; i < entries; i++)
        integers[vertex_of_entry(numbering, i)] = integer_entry(numbering, i);
    int64_t *next = integers + numbering->negative_entries;
    for (uint32_t i = 0; numbering->sorted && i < numbering->marked; i++)
        *next++ = numbering->sorted[i];
    for (size_t i = 0; i < numbering->word_count; i++)
        for (uint32_t marks = numbering->words[i].marks; marks; marks &= marks - 1)
            *next++ = (int64_t)i * WORD_BITS + __builtin_ctz(marks);
    id_run_take_integers(run, integers, count);
    return true;
}

static void take_names(struct sorted_ids *names, struct id_run *run)
{
    run->name_count = names->count;
    run->names = names->bytes;
    run->name_starts = names->starts;
    run->longest_name = names->longest;
    names->bytes = NULL;
    names->starts = NULL;
}

struct ids *number_vertices(struct collection *collection, struct error *err)
{
    struct ids *ids = ids_new_undeclared(err);
    if (!ids)
        return NULL;
    struct numbering numbering = {.collection = collection};
    bool ok = collection_narrow(collection, err) && find_small_integers(&numbering, err) &&
              assign_numbers(&numbering, err) && list_integers(&numbering, ids->newest, err) &&
              for_each_block(renumber_block, &numbering, err);
    counted_free(numbering.words);
    counted_free(numbering.sorted);
    take_names(&numbering.entries[ID_NAME], ids->newest);
    sorted_ids_free(&numbering.entries[ID_INTEGER]);
    sorted_ids_free(&numbering.entries[ID_NAME]);
    counted_free(numbering.vertex_of_serial);
    if (!ok)
        ids_free(ids);
    return ok ? ids : NULL;
}
