#include "io/read/collect/collection.h"

#include "runtime/counted.h"
#include "runtime/steps.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Blocks double in size, so a small graph takes little and a large one gets whole huge pages. A
 * reader that expects many rows may start beyond these. */
enum { FIRST_BLOCK_BYTES = 4 << 10, LARGEST_BLOCK_BYTES = 4 << 20 };

bool collection_init(struct collection *collection, struct budget *budget, struct control *control,
                     struct error *err)
{
    *collection = (struct collection){.budget = budget, .control = control};
    pthread_mutex_init(&collection->lock, NULL);
    collection->dictionary = dictionary_new(budget, err);
    return collection->dictionary != NULL;
}

struct gathering {
    const struct keyed_values *list;
    const struct edge_block *blocks;
    struct row_run *runs;
    uint64_t *starts; /* [runs]: where each goes in the list. */
};

static int compare_runs(const void *first, const void *second)
{
    const struct row_run *a = first, *b = second;
    return (a->line > b->line) - (a->line < b->line);
}

struct row_run *collection_take_runs(struct collection *collection, size_t *count)
{
    struct row_run *runs = collection->runs;
    if ((*count = collection->run_count) > 1)
        qsort(runs, *count, sizeof *runs, compare_runs);
    collection->runs = NULL;
    collection->run_count = 0;
    return runs;
}

static bool gather_run(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct gathering *gathering = context;
    struct keying keying = gathering->list->keying;
    struct row_run run = gathering->runs[index];
    struct edge_block block = gathering->blocks[run.block];
    struct keyed_value *out = gathering->list->items + gathering->starts[index];
    for (size_t i = run.first; i < run.first + run.count; i++) {
        struct edge edge = block.edges[i], reverse = {edge.target, edge.source};
        *out++ = (struct keyed_value){key_of_edge(keying, edge), {.real = block.weights[i]}};
        if (keying.both_ways)
            *out++ = (struct keyed_value){key_of_edge(keying, reverse), {.real = block.weights[i]}};
    }
    return true;
}

bool collection_list_weights(struct collection *collection, struct keyed_values *list,
                             struct error *err)
{
    struct edge_list *edges = &collection->edges;
    size_t runs;
    struct gathering gathering = {list, edges->blocks,
                                  .runs = collection_take_runs(collection, &runs)};
    gathering.starts = counted_alloc(list->budget, runs * sizeof(uint64_t), err);
    uint64_t count = 0;
    for (size_t i = 0; gathering.starts && i < runs; i++) {
        gathering.starts[i] = count;
        count += gathering.runs[i].count * (list->keying.both_ways ? 2 : 1);
    }
    bool ok = gathering.starts && keyed_values_reserve(list, count, err) &&
              run_steps(gather_run, &gathering, runs, count, list->control, err);
    counted_free(gathering.starts);
    counted_free(gathering.runs);
    for (size_t i = 0; i < edges->block_count; i++) {
        counted_free(edges->blocks[i].weights);
        edges->blocks[i].weights = NULL;
    }
    return ok;
}

void collection_free(struct collection *collection)
{
    counted_free(collection->runs);
    edge_blocks_free(&collection->edges);
    dictionary_free(collection->dictionary);
    pthread_mutex_destroy(&collection->lock);
}

static bool is_own_token(struct id id)
{
    return !id.name && id.integer >= 0 && id.integer < TOKEN_SERIAL;
}

static bool set_token(struct collector *collector, struct id id, uint32_t *token, struct error *err)
{
    if (is_own_token(id)) {
        *token = (uint32_t)id.integer;
        collector->integer_bits |= *token;
        return true;
    }
    if (!collector->lookups) {
        collector->into->wide_bytes_left = 0;
        collector->lookups = lookups_new(collector->into->dictionary, err);
    }
    return collector->lookups && lookups_add(collector->lookups, id, token, err);
}

static struct id whole_id(uint32_t upper, uint32_t lower)
{
    return (struct id){.integer = (int64_t)((uint64_t)upper << 32 | lower)};
}

/* Frees the block's upper halves, even on failure. */
static bool narrow(struct collection *collection, struct edge_block block, struct error *err)
{
    struct collector collector = {.into = collection};
    bool ok = true;
    for (size_t i = 0; ok && i < block.count; i++) {
        struct edge *edge = &block.edges[i], upper = block.upper[i];
        ok = set_token(&collector, whole_id(upper.source, edge->source), &edge->source, err) &&
             set_token(&collector, whole_id(upper.target, edge->target), &edge->target, err);
    }
    ok = ok && collector_flush(&collector, err);
    collector_close(&collector);
    counted_free(block.upper);
    return ok;
}

/* Narrows one of the finished blocks that are wide, if there is any. */
static bool narrow_one(void *context, size_t index, struct error *err)
{
    (void)index;
    struct collection *collection = context;
    struct edge_block taken = {0};
    pthread_mutex_lock(&collection->lock);
    for (struct edge_block *block = collection->edges.blocks;
         collection->wide_blocks > 0 && !taken.upper; block++) {
        taken = *block;
        block->upper = NULL;
    }
    collection->wide_blocks -= taken.upper != NULL;
    pthread_mutex_unlock(&collection->lock);
    return !taken.upper || narrow(collection, taken, err);
}

bool collection_narrow(struct collection *collection, struct error *err)
{
    return run_steps(narrow_one, collection, collection->wide_blocks, collection->edges.count,
                     collection->control, err);
}

static struct edge_block block_of(const struct collector *collector)
{
    return (struct edge_block){collector->block, (size_t)(collector->next - collector->block),
                               collector->upper, collector->weights};
}

static void finish_block(struct collector *collector)
{
    struct collection *collection = collector->into;
    if (!collector->block && !collector->integer_bits)
        return;
    pthread_mutex_lock(&collection->lock);
    if (collector->block) {
        struct edge_block block = block_of(collector);
        collection->edges.blocks[collector->block_index] = block;
        collection->edges.count += block.count;
        collection->wide_blocks += block.upper != NULL;
        decimal_marks_merge(&collection->marks, &collector->marks);
    }
    collection->integer_bits |= collector->integer_bits;
    pthread_mutex_unlock(&collection->lock);
    collector->block = collector->next = collector->end = collector->upper = NULL;
    collector->weights = NULL;
}

static bool list_block(struct collection *collection, struct edge *block, size_t *index,
                       struct error *err)
{
    struct edge_list *edges = &collection->edges;
    pthread_mutex_lock(&collection->lock);
    bool ok = COUNTED_GROW(collection->budget, edges->blocks, edges->block_count + 1, err);
    if (ok) {
        *index = edges->block_count++;
        edges->blocks[*index] = (struct edge_block){.edges = block};
    }
    pthread_mutex_unlock(&collection->lock);
    return ok;
}

static bool list_run(struct collector *collector, struct error *err)
{
    struct collection *collection = collector->into;
    if (collector->run.count == 0)
        return true;
    pthread_mutex_lock(&collection->lock);
    bool ok = COUNTED_GROW(collection->budget, collection->runs, collection->run_count + 1, err);
    if (ok)
        collection->runs[collection->run_count++] = collector->run;
    pthread_mutex_unlock(&collection->lock);
    collector->run.count = 0;
    return ok;
}

static size_t block_bytes(const struct collector *collector)
{
    return (size_t)((char *)collector->end - (char *)collector->block);
}

bool collector_make_room(struct collector *collector, struct error *err)
{
    if (collector->next != collector->end)
        return true;
    struct collection *collection = collector->into;
    size_t bytes = larger(FIRST_BLOCK_BYTES, collector->least_block_bytes);
    if (collector->block) {
        bytes = block_bytes(collector) + COUNTED_OVERHEAD;
        bytes *= bytes < LARGEST_BLOCK_BYTES ? 2 : 1;
    }
    bytes -= COUNTED_OVERHEAD;
    finish_block(collector);
    /* Once the dictionary is in use, each new block takes the memory of a wide one's upper halves.
     */
    if (!list_run(collector, err) || (collector->lookups && !narrow_one(collection, 0, err)))
        return false;

    struct edge *block = counted_alloc(collection->budget, bytes, err);
    if (!block || !list_block(collection, block, &collector->block_index, err)) {
        counted_free(block);
        return false;
    }
    collector->block = collector->next = block;
    collector->end = block + bytes / sizeof *block;
    return true;
}

/* Makes the block wide if that is still allowed. */
static bool try_to_widen(struct collector *collector, struct error *err)
{
    struct collection *collection = collector->into;
    int64_t bytes = (int64_t)block_bytes(collector);
    if (collector->upper || collection->wide_bytes_left <= 0 ||
        atomic_fetch_sub(&collection->wide_bytes_left, bytes) < bytes)
        return true;
    collector->upper = counted_alloc(collection->budget, block_bytes(collector), err);
    return collector->upper != NULL;
}

/* The caller has made room. The ids are their own tokens, or else the block is wide. */
static inline void put_integers(struct collector *collector, const int64_t *restrict sources,
                                const int64_t *restrict targets, size_t count)
{
    struct edge *restrict lower = collector->next;
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        lower[i] = (struct edge){(uint32_t)sources[i], (uint32_t)targets[i]};
        bits |= (uint32_t)(sources[i] | targets[i]);
    }
    collector->next += count;
    if (!collector->upper) {
        collector->integer_bits |= bits;
        return;
    }
    struct edge *restrict upper = collector->upper + (lower - collector->block);
    for (size_t i = 0; i < count; i++)
        upper[i] = (struct edge){(uint64_t)sources[i] >> 32, (uint64_t)targets[i] >> 32};
}

static bool put_tokens(struct collector *collector, struct id source, struct id target,
                       struct error *err)
{
    struct edge *edge = collector->next++;
    return set_token(collector, source, &edge->source, err) &&
           set_token(collector, target, &edge->target, err);
}

/* The block has room for them all. */
static inline bool add_to_block(struct collector *collector, const int64_t *sources,
                                const int64_t *targets, size_t count, struct error *err)
{
    int64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= sources[i] | targets[i];
    bool are_tokens = is_own_token((struct id){.integer = bits});
    if (!are_tokens && !try_to_widen(collector, err))
        return false;
    if (are_tokens || collector->upper) {
        put_integers(collector, sources, targets, count);
        return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!put_tokens(collector, (struct id){.integer = sources[i]},
                        (struct id){.integer = targets[i]}, err))
            return false;
    return true;
}

bool collector_add(struct collector *collector, const struct id ends[2], struct error *err)
{
    if (!collector_make_room(collector, err))
        return false;
    if (!ends[0].name && !ends[1].name)
        return add_to_block(collector, &ends[0].integer, &ends[1].integer, 1, err);
    if (collector->upper) {
        struct edge_block block = block_of(collector);
        collector->upper = NULL;
        if (!narrow(collector->into, block, err))
            return false;
    }
    return put_tokens(collector, ends[0], ends[1], err);
}

bool collector_read_weight(struct collector *collector, struct field field, uint64_t line,
                           double *weight, struct error *err)
{
    const char *fault = field_to_weight(field, line, &collector->marks, weight);
    return !fault || error_on_line(err, line, "the weight %s%s%s",
                                   field.length ? quote_field(field).text : "",
                                   field.length ? " " : "", fault);
}

/* For the last `count` edges of the block. */
static bool put_weights(struct collector *collector, const double *weights, size_t count,
                        uint64_t line, struct error *err)
{
    _Static_assert(sizeof *weights == sizeof(struct edge), "the arrays of a block have one size");
    if (!collector->weights &&
        !(collector->weights = counted_alloc(collector->into->budget, block_bytes(collector), err)))
        return false;
    size_t first = (size_t)(collector->next - collector->block) - count;
    if (collector->run.count == 0)
        collector->run = (struct row_run){line, collector->block_index, first, 0};
    collector->run.count += count;
    memcpy(collector->weights + first, weights, count * sizeof *weights);
    return true;
}

bool collector_weigh(struct collector *collector, double weight, uint64_t line, struct error *err)
{
    return put_weights(collector, &weight, 1, line, err);
}

bool collector_add_integers(struct collector *collector, const int64_t *sources,
                            const int64_t *targets, const double *weights, size_t count,
                            uint64_t line, struct error *err)
{
    for (size_t done = 0, taken; done < count; done += taken) {
        if (!collector_make_room(collector, err))
            return false;
        taken = smaller(count - done, (size_t)(collector->end - collector->next));
        if (!add_to_block(collector, sources + done, targets + done, taken, err) ||
            (weights && !put_weights(collector, weights + done, taken, line + done, err)))
            return false;
    }
    return true;
}

bool collector_flush(struct collector *collector, struct error *err)
{
    return list_run(collector, err) &&
           (!collector->lookups || lookups_flush(collector->lookups, err));
}

static void shrink_block(const struct collector *collector)
{
    struct edge_block block = block_of(collector);
    void *arrays[] = {block.edges, block.upper, block.weights};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        if (arrays[i])
            counted_shrink(arrays[i], block.count * sizeof(struct edge));
}

void collector_close(struct collector *collector)
{
    if (collector->block && collector->least_block_bytes > LARGEST_BLOCK_BYTES)
        shrink_block(collector);
    finish_block(collector);
    counted_free(collector->lookups);
    collector->lookups = NULL;
    collector->run = (struct row_run){0};
}
