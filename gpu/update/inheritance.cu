#include "gpu/update/inheritance.cuh"

enum { MAX_INHERITED = 8 };

/* A reference to an index, and where its part of the log begins. */
struct bequest {
    const struct index_type *type;
    int parameter;
    struct gpu_index_head *index;
    uint64_t first_entry, age;
};

/* Unlike other indexes it shrinks, as the version gets indexes of its own. */
struct inheritance {
    struct index base;
    const uint64_t *entries;
    uint64_t length;

    pthread_mutex_t lock;             /* Guards the rest. */
    struct gpu_index_head *log_owner; /* NULL once there is no bequest. */
    struct bequest bequests[MAX_INHERITED];
    int count;
};

static const struct index_type inheritance_index = {"inherited"};

static struct inheritance *inheritance_of(const struct graph *graph)
{
    return (struct inheritance *)indexes_peek(&graph->indexes, &inheritance_index, 0);
}

static struct gpu_index_head *retain(struct gpu_index_head *index)
{
    refcount_retain(&index->refcount);
    return index;
}

static void release(struct engine *engine, struct gpu_index_head *index)
{
    if (index)
        gpu_index_release(engine, &index->base);
}

static struct bequest *find(struct inheritance *inheritance, const struct index_type *type,
                            int parameter)
{
    for (int i = 0; i < inheritance->count; i++)
        if (inheritance->bequests[i].type == type &&
            inheritance->bequests[i].parameter == parameter)
            return &inheritance->bequests[i];
    return NULL;
}

static void free_inheritance(struct engine *engine, struct index *index)
{
    struct inheritance *inheritance = (struct inheritance *)index;
    for (int i = 0; i < inheritance->count; i++)
        release(engine, inheritance->bequests[i].index);
    release(engine, inheritance->log_owner);
    pthread_mutex_destroy(&inheritance->lock);
    free(inheritance);
}

uint64_t most_logged_edges(const struct tuning *tuning, const struct graph *graph)
{
    return graph->edges < tuning->carried_min_edges
               ? 0
               : smaller(graph->edges * tuning->carried_percent / 100, MAX_BATCH_EDGES);
}

uint64_t logged_edges(const struct graph *graph)
{
    const struct inheritance *inheritance = inheritance_of(graph);
    return inheritance ? inheritance->length : 0;
}

uint64_t inheritance_bytes(const struct tuning *tuning, const struct graph *old, uint64_t edges)
{
    uint64_t most = most_logged_edges(tuning, old);
    return most && edges <= most
               ? smaller(logged_edges(old) + edges, most) * sizeof(uint64_t) + BLOCK_ALIGNMENT
               : 0;
}

/* Takes the old version's own indexes, and then those that it inherited with at most `room` logged
 * edges. `first_entry` is left as it is in the old log. */
static void gather(struct inheritance *next, const struct graph *old, struct inheritance *last,
                   uint64_t room)
{
    auto add = [&](struct bequest bequest) {
        if (!bequest.index || next->count == MAX_INHERITED ||
            find(next, bequest.type, bequest.parameter))
            return;
        bequest.age++;
        next->base.bytes += retain(bequest.index)->base.bytes;
        next->bequests[next->count++] = bequest;
    };
    for (const struct index_slot *slot = indexes_slots(&old->indexes); slot; slot = slot->next)
        if (slot->type->is_inherited)
            add({slot->type, slot->parameter,
                 (struct gpu_index_head *)indexes_peek(&old->indexes, slot->type, slot->parameter),
                 last ? last->length : 0});
    for (int i = 0; last && i < last->count; i++)
        if (last->length - last->bequests[i].first_entry <= room)
            add(last->bequests[i]);
}

struct inheritance *inheritance_begin(struct gpu_stream *stream, const struct graph *old,
                                      uint64_t edges, uint64_t **entries)
{
    uint64_t most = most_logged_edges(stream->tuning, old);
    struct inheritance *next =
        most && edges <= most ? host_zeroed<struct inheritance>(stream, 1) : NULL;
    if (!next)
        return NULL;
    next->base.free = free_inheritance;
    pthread_mutex_init(&next->lock, NULL);

    struct inheritance *last = inheritance_of(old);
    struct inherited old_log = {};
    if (last)
        pthread_mutex_lock(&last->lock);
    gather(next, old, last, most - edges);
    if (last) {
        old_log.log_owner = last->log_owner ? retain(last->log_owner) : NULL;
        pthread_mutex_unlock(&last->lock);
    }

    uint64_t old_length = last ? last->length : 0, first = old_length;
    for (int i = 0; i < next->count; i++)
        first = smaller(first, next->bequests[i].first_entry);
    for (int i = 0; i < next->count; i++)
        next->bequests[i].first_entry -= first;
    uint64_t kept = old_length - first, *log = NULL;
    if (next->count && (next->log_owner = host_zeroed<struct gpu_index_head>(stream, 1)))
        log = arrays_add<uint64_t>(stream, &next->log_owner->arrays, kept + edges);
    if (log && kept)
        stream_copy(stream, log, last->entries + first, kept * sizeof *log);
    inherited_release(stream, &old_log);
    if (!log) {
        free_inheritance(&stream->engine->base, &next->base);
        return NULL;
    }
    next->entries = log;
    next->length = kept + edges;
    next->base.bytes += next->log_owner->arrays.bytes;
    *entries = log + kept;
    return next;
}

void inheritance_end(struct gpu_stream *stream, struct inheritance *inheritance, struct graph *next)
{
    if (inheritance &&
        (!next || !indexes_offer(&next->indexes, &inheritance_index, 0, &inheritance->base)))
        free_inheritance(&stream->engine->base, &inheritance->base);
}

struct inherited inherited_get(const struct graph *graph, const struct index_type *type,
                               int parameter)
{
    struct inheritance *inheritance = inheritance_of(graph);
    struct inherited found = {};
    if (!inheritance)
        return found;
    pthread_mutex_lock(&inheritance->lock);
    if (const struct bequest *bequest = find(inheritance, type, parameter))
        found = {retain(bequest->index),
                 retain(inheritance->log_owner),
                 {inheritance->entries + bequest->first_entry,
                  (uint32_t)(inheritance->length - bequest->first_entry)},
                 bequest->age};
    pthread_mutex_unlock(&inheritance->lock);
    return found;
}

void inherited_release(struct gpu_stream *stream, struct inherited *inherited)
{
    if (inherited->index || inherited->log_owner)
        stream_end(stream);
    release(&stream->engine->base, inherited->index);
    release(&stream->engine->base, inherited->log_owner);
    *inherited = {};
}

void inherited_drop(struct gpu_stream *stream, struct graph *graph, const struct index_type *type,
                    int parameter)
{
    struct inheritance *inheritance = inheritance_of(graph);
    struct inherited dropped = {};
    if (!inheritance)
        return;
    pthread_mutex_lock(&inheritance->lock);
    if (struct bequest *bequest = find(inheritance, type, parameter)) {
        dropped.index = bequest->index;
        uint64_t bytes = dropped.index->base.bytes;
        *bequest = inheritance->bequests[--inheritance->count];
        if (inheritance->count == 0) {
            dropped.log_owner = inheritance->log_owner;
            inheritance->log_owner = NULL;
            bytes += dropped.log_owner->arrays.bytes;
        }
        indexes_shrink(&graph->indexes, &inheritance->base, bytes);
    }
    pthread_mutex_unlock(&inheritance->lock);
    inherited_release(stream, &dropped);
}
