#include "io/read/collect/collection.h"

#include "runtime/counted.h"
#include "runtime/steps.h"
#include <stdlib.h>

/* Blocks double in size, so a small graph takes little and a large one gets whole huge pages. */
enum { FIRST_BLOCK_BYTES = 4 << 10, LARGEST_BLOCK_BYTES = 4 << 20 };

bool collection_init(struct collection *collection, struct budget *budget, struct control *control,
                     struct error *err)
{
    *collection = (struct collection){.budget = budget, .control = control};
    pthread_mutex_init(&collection->lock, NULL);
    collection->dictionary = dictionary_new(budget, err);
    return collection->dictionary != NULL;
}

static void collection_free_weights(struct collection *collection)
{
    for (size_t i = 0; i < collection->run_count; i++)
        if (collection->runs[i].starts_block)
            counted_free(collection->runs[i].weights);
    counted_free(collection->runs);
    collection->runs = NULL;
    collection->run_count = 0;
}

struct gathering {
    const struct keyed_values *list;
    const struct row_run *runs;
    uint64_t *starts; /* [runs]: where each goes in the list. */
};

static int compare_runs(const void *first, const void *second)
{
    const struct row_run *a = first, *b = second;
    return (a->line > b->line) - (a->line < b->line);
}

static bool gather_run(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct gathering *gathering = context;
    struct keying keying = gathering->list->keying;
    struct row_run run = gathering->runs[index];
    struct keyed_value *out = gathering->list->items + gathering->starts[index];
    for (size_t i = 0; i < run.count; i++) {
        struct edge edge = run.edges[i], reverse = {edge.target, edge.source};
        *out++ = (struct keyed_value){key_of_edge(keying, edge), {.real = run.weights[i]}};
        if (keying.both_ways)
            *out++ = (struct keyed_value){key_of_edge(keying, reverse), {.real = run.weights[i]}};
    }
    return true;
}

bool collection_list_weights(struct collection *collection, struct keyed_values *list,
                             struct error *err)
{
    size_t runs = collection->run_count;
    struct gathering gathering = {list, collection->runs,
                                  counted_alloc(list->budget, runs * sizeof(uint64_t), err)};
    if (!gathering.starts)
        return false;
    if (runs > 1)
        qsort(collection->runs, runs, sizeof *collection->runs, compare_runs);
    uint64_t count = 0;
    for (size_t i = 0; i < runs; i++) {
        gathering.starts[i] = count;
        count += collection->runs[i].count * (list->keying.both_ways ? 2 : 1);
    }
    bool ok = keyed_values_reserve(list, count, err) &&
              run_steps(gather_run, &gathering, runs, count, list->control, err);
    counted_free(gathering.starts);
    collection_free_weights(collection);
    return ok;
}

void collection_free(struct collection *collection)
{
    collection_free_weights(collection);
    edge_blocks_free(&collection->edges);
    dictionary_free(collection->dictionary);
    pthread_mutex_destroy(&collection->lock);
}

static void finish_block(struct collector *collector)
{
    if (!collector->block)
        return;
    struct collection *collection = collector->into;
    size_t count = (size_t)(collector->next - collector->block);
    pthread_mutex_lock(&collection->lock);
    collection->edges.blocks[collector->block_index].count = count;
    collection->edges.count += count;
    collection->integer_bits |= collector->integer_bits;
    decimal_marks_merge(&collection->marks, &collector->marks);
    pthread_mutex_unlock(&collection->lock);
    collector->block = collector->next = collector->end = NULL;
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

bool collector_make_room(struct collector *collector, struct error *err)
{
    if (collector->next != collector->end)
        return true;
    size_t bytes = FIRST_BLOCK_BYTES;
    if (collector->block) {
        bytes = (size_t)((char *)collector->end - (char *)collector->block) + COUNTED_OVERHEAD;
        bytes *= bytes < LARGEST_BLOCK_BYTES ? 2 : 1;
    }
    bytes -= COUNTED_OVERHEAD;
    finish_block(collector);

    struct edge *block = counted_alloc(collector->into->budget, bytes, err);
    if (!block || !list_block(collector->into, block, &collector->block_index, err)) {
        counted_free(block);
        return false;
    }
    collector->block = collector->next = block;
    collector->end = block + bytes / sizeof *block;
    return true;
}

static bool set_token(struct collector *collector, struct id id, uint32_t *token, struct error *err)
{
    if (!id.name && id.integer >= 0 && id.integer < TOKEN_SERIAL) {
        *token = (uint32_t)id.integer;
        collector->integer_bits |= *token;
        return true;
    }
    if (!collector->lookups)
        collector->lookups = lookups_new(collector->into->dictionary, err);
    return collector->lookups && lookups_add(collector->lookups, id, token, err);
}

bool collector_add(struct collector *collector, const struct id ends[2], struct error *err)
{
    if (!collector_make_room(collector, err))
        return false;
    struct edge *edge = collector->next++;
    return set_token(collector, ends[0], &edge->source, err) &&
           set_token(collector, ends[1], &edge->target, err);
}

bool collector_read_weight(struct collector *collector, struct field field, uint64_t line,
                           double *weight, struct error *err)
{
    const char *fault = field_to_weight(field, line, &collector->marks, weight);
    return !fault || error_on_line(err, line, "the weight %s%s%s",
                                   field.length ? quote_field(field).text : "",
                                   field.length ? " " : "", fault);
}

static bool list_run(struct collector *collector, struct error *err)
{
    struct collection *collection = collector->into;
    struct row_run *run = &collector->run;
    if (run->count == 0)
        return true;
    pthread_mutex_lock(&collection->lock);
    bool ok = COUNTED_GROW(collection->budget, collection->runs, collection->run_count + 1, err);
    if (ok) {
        collection->runs[collection->run_count++] = *run;
        *run = (struct row_run){.edges = run->edges + run->count,
                                .weights = run->weights + run->count};
    }
    pthread_mutex_unlock(&collection->lock);
    return ok;
}

bool collector_weigh(struct collector *collector, double weight, uint64_t line, struct error *err)
{
    struct row_run *run = &collector->run;
    if (collector->next - 1 == collector->block) {
        if (!list_run(collector, err))
            return false;
        size_t bytes = (size_t)(collector->end - collector->block) * sizeof weight;
        *run = (struct row_run){.edges = collector->block,
                                .weights = counted_alloc(collector->into->budget, bytes, err),
                                .starts_block = true};
        if (!run->weights)
            return false;
    }
    if (run->count == 0)
        run->line = line;
    run->weights[run->count++] = weight;
    return true;
}

bool collector_flush(struct collector *collector, struct error *err)
{
    return list_run(collector, err) &&
           (!collector->lookups || lookups_flush(collector->lookups, err));
}

void collector_close(struct collector *collector)
{
    finish_block(collector);
    counted_free(collector->lookups);
    collector->lookups = NULL;
    if (collector->run.starts_block)
        counted_free(collector->run.weights);
    collector->run = (struct row_run){0};
}
