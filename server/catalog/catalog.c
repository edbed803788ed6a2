#include "server/catalog/catalog.h"

#include "graph/out_of_core/residency.h"
#include "server/catalog/stored.h"

#include <stdlib.h>
#include <string.h>

void catalog_init(struct catalog *catalog, struct engine *engine, struct cleanup_queue *cleanup)
{
    catalog->engine = engine;
    catalog->cleanup = cleanup;
    TAILQ_INIT(&catalog->by_use);
}

/* Where `name` is or would go. */
static size_t position_of(const struct catalog *catalog, const char *name, bool *found)
{
    size_t low = 0, high = catalog->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(catalog->named[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *found = low < catalog->count && strcmp(catalog->named[low]->name, name) == 0;
    return low;
}

size_t catalog_position(const struct catalog *catalog, const char *name)
{
    bool found;
    return position_of(catalog, name, &found);
}

struct version *catalog_find(const struct catalog *catalog, const char *name, struct error *err)
{
    bool found;
    size_t at = position_of(catalog, name, &found);
    if (found)
        return catalog->named[at];
    error_set(err, ERR_NOT_FOUND, "there is no graph %s; load it, or see graph.list",
              quote_string(name).text);
    error_name_missing(err, "graph", name, strlen(name));
    return NULL;
}

uint64_t catalog_stored_bytes_of(const struct catalog *catalog, const struct account *owner)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->named[i]->stored && catalog->named[i]->ownership.owner == owner)
            bytes += entry_bytes(&catalog->named[i]->stored->entry);
    return bytes;
}

bool catalog_accepts(const struct catalog *catalog, const char *name, bool replace,
                     struct error *err)
{
    bool found;
    position_of(catalog, name, &found);
    if (found && !replace)
        return error_set(err, ERR_EXISTS,
                         "there is a graph %s already; choose another name, or set replace=true",
                         quote_string(name).text);
    if (!found && catalog->count == MAX_GRAPHS)
        return error_set(err, ERR_TOO_LARGE, "the daemon holds at most %d graphs; drop one",
                         MAX_GRAPHS);
    return true;
}

/* Adds a version to the running totals, or with -1 takes it out. Each change to its name or to
 * where it lies is made between the two. */
static void count(const struct version *version, int sign)
{
    uint64_t times = (uint64_t)sign;
    uint64_t images = (version->csr.image != NULL) + version_is_out_of_core(version);
    version->catalog->image_bytes += times * images * version_image_bytes(version);
    if (!version->is_named)
        return;
    version->catalog->engine_bytes += times * version_engine_bytes(version);
    version->ownership.owner->graph_bytes += times * version_bytes(version);
    version->ownership.owner->graphs += times;
}

static void unname(struct catalog *catalog, size_t at)
{
    struct version *version = catalog->named[at];
    memmove(catalog->named + at, catalog->named + at + 1,
            (--catalog->count - at) * sizeof *catalog->named);
    count(version, -1);
    version->is_named = false;
    count(version, 1);
    catalog_release(version);
}

static struct version *new_version(struct catalog *catalog, const char *name, struct version facts,
                                   struct error *err)
{
    struct version *version = malloc(sizeof *version + strlen(name) + 1);
    if (!version) {
        error_no_host_memory(err);
        return NULL;
    }
    *version = facts;
    version->name = strcpy((char *)(version + 1), name);
    version->catalog = catalog;
    return version;
}

struct version *catalog_draft(struct catalog *catalog, const char *name, struct ownership ownership,
                              struct graph *graph, struct annotations annotations,
                              struct error *err)
{
    bool found;
    size_t at = position_of(catalog, name, &found);
    struct version facts = {
        .number = (found ? catalog->named[at]->number : catalog->highest_dropped) + 1,
        .ownership = ownership,
        .vertices = graph->vertices,
        .edges = graph->edges,
        .labels = annotations.labels ? annotations.labels->labels.count : 0,
        .directed = graph->directed,
        .weighted = annotations.weights != NULL,
        .is_updated = graph->is_updated,
        .annotations = annotations,
        .csr.graph = graph,
    };
    return new_version(catalog, name, facts, err);
}

void catalog_publish(struct catalog *catalog, struct version *draft)
{
    bool found;
    size_t at = position_of(catalog, draft->name, &found);
    if (found)
        unname(catalog, at);
    memmove(catalog->named + at + 1, catalog->named + at,
            (catalog->count++ - at) * sizeof *catalog->named);
    catalog->named[at] = catalog_hold(draft);
    draft->is_named = true;
    TAILQ_INSERT_TAIL(&catalog->by_use, draft, use_link);
    count(draft, 1);
}

bool catalog_list_stored(struct catalog *catalog, struct stored *stored, struct account *owner,
                         struct error *err)
{
    const struct entry_numbers *is = &stored->entry.is;
    struct version facts = {
        .number = is->version,
        .ownership = {owner, is->shared},
        .vertices = (uint32_t)is->vertices,
        .edges = is->edges,
        .labels = (uint32_t)is->labels,
        .directed = is->directed,
        .weighted = is->weighted,
        .knows_triangles = is->knows_triangles,
        .triangles = is->triangles,
        .stored = stored,
    };
    struct version *version = catalog_accepts(catalog, stored->entry.name, false, err)
                                  ? new_version(catalog, stored->entry.name, facts, err)
                                  : NULL;
    if (version)
        catalog_publish(catalog, version);
    return version != NULL;
}

void catalog_restore(struct version *version, struct graph_image *image,
                     struct annotations annotations, bool was_replayed)
{
    version->annotations = annotations;
    version->is_updated = was_replayed || !ids_are_in_order(annotations.ids);
    count(version, -1);
    version->csr.image = image;
    count(version, 1);
}

void catalog_drop(struct catalog *catalog, struct version *version)
{
    bool found;
    if (version->number > catalog->highest_dropped)
        catalog->highest_dropped = version->number;
    unname(catalog, position_of(catalog, version->name, &found));
}

struct version *catalog_acquire(struct catalog *catalog, const char *name, struct error *err)
{
    struct version *version = catalog_find(catalog, name, err);
    if (!version)
        return NULL;
    TAILQ_REMOVE(&catalog->by_use, version, use_link);
    TAILQ_INSERT_TAIL(&catalog->by_use, version, use_link);
    return catalog_hold(version);
}

struct version *catalog_hold(struct version *version)
{
    version->references++;
    return version;
}

/* Parts of a version, to be freed off the loop. */
struct discard {
    struct engine *engine;
    struct csr_copies csr;
    struct index *indexes;
    struct annotations annotations;
};

static void free_now(struct discard *discard)
{
    indexes_free_chain(discard->indexes, discard->engine);
    if (discard->csr.graph)
        discard->engine->ops->graph_free(discard->engine, discard->csr.graph);
    graph_image_free(discard->csr.image);
    annotations_free(&discard->annotations);
}

static void free_discard(void *discard)
{
    free_now(discard);
    free(discard);
}

static void free_later(struct catalog *catalog, struct discard discard)
{
    discard.engine = catalog->engine;
    struct discard *copy = malloc(sizeof *copy);
    if (copy)
        cleanup_add(catalog->cleanup, free_discard, NULL, memcpy(copy, &discard, sizeof discard));
    else
        free_now(&discard);
}

static void free_version(void *context)
{
    struct version *version = context;
    free_now(&(struct discard){.engine = version->catalog->engine,
                               .csr = version->csr,
                               .annotations = version->annotations});
    free(version);
}

void catalog_release(struct version *version)
{
    if (!version || --version->references)
        return;
    TAILQ_REMOVE(&version->catalog->by_use, version, use_link);
    count(version, -1);
    cleanup_add(version->catalog->cleanup, free_version, NULL, version);
}

struct csr_copies catalog_pin(struct version *version)
{
    version->pins++;
    return version->csr;
}

static void drop_image(struct version *version)
{
    count(version, -1);
    free_later(version->catalog, (struct discard){.csr.image = version->csr.image});
    version->csr.image = NULL;
    count(version, 1);
}

/* A move that ended under a pin has left two copies. */
void catalog_unpin(struct version *version)
{
    if (--version->pins == 0 && version->csr.graph && version->csr.image)
        drop_image(version);
}

void catalog_move_to_host(struct version *version, struct graph_image *image)
{
    count(version, -1);
    version->csr.image = image;
    if (!version->pins) {
        free_later(version->catalog, (struct discard){.csr.graph = version->csr.graph});
        version->csr.graph = NULL;
    }
    count(version, 1);
}

void catalog_move_to_engine(struct version *version, struct graph *graph)
{
    count(version, -1);
    version->csr.graph = graph;
    count(version, 1);
    if (!version->pins)
        drop_image(version);
}

void catalog_evict(struct version *version)
{
    count(version, -1);
    free_later(version->catalog,
               (struct discard){.csr = version->csr, .annotations = version->annotations});
    version->csr = (struct csr_copies){0};
    version->annotations = (struct annotations){0};
    version->flattened = 0;
    count(version, 1);
}

void catalog_free_indexes(struct version *version)
{
    struct index *chain = NULL;
    indexes_detach(&version->csr.graph->indexes, &chain);
    free_later(version->catalog, (struct discard){.indexes = chain});
}

bool catalog_has_idle_host_indexes(const struct version *version)
{
    return version->csr.graph && !version->running_jobs && !version->is_moving &&
           indexes_hold_host_memory(&version->csr.graph->indexes);
}

struct version *catalog_with_idle_host_indexes(const struct catalog *catalog,
                                               const struct version *spared)
{
    struct version *version;
    TAILQ_FOREACH (version, &catalog->by_use, use_link)
        if (version != spared && catalog_has_idle_host_indexes(version))
            return version;
    return NULL;
}
