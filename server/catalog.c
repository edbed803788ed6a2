#include "server/catalog.h"

#include <stdlib.h>
#include <string.h>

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

struct version *catalog_find(const struct catalog *catalog, const char *name, struct error *err)
{
    bool found;
    size_t at = position_of(catalog, name, &found);
    if (found)
        return catalog->named[at];
    error_set(err, ERR_NOT_FOUND, "there is no graph %s; load it, or see graph.list",
              quote_string(name).text);
    return NULL;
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

static struct version *hold(struct catalog *catalog, struct version *version)
{
    version->references++;
    version->last_used = ++catalog->uses;
    return version;
}

static void unname(struct catalog *catalog, size_t at)
{
    struct version *version = catalog->named[at];
    memmove(catalog->named + at, catalog->named + at + 1,
            (--catalog->count - at) * sizeof *catalog->named);
    catalog->bytes -= version->graph->bytes;
    version->is_named = false;
    catalog_release(catalog, version);
}

struct version *catalog_publish(struct catalog *catalog, const char *name, bool replace,
                                uid_t owner, struct graph *graph, struct ids *ids,
                                struct labels *labels, struct weights *weights, struct error *err)
{
    if (!catalog_accepts(catalog, name, replace, err))
        return NULL;
    struct version *version = malloc(sizeof *version + strlen(name) + 1);
    if (!version) {
        error_no_host_memory(err);
        return NULL;
    }
    bool found;
    size_t at = position_of(catalog, name, &found);
    *version = (struct version){
        .name = strcpy((char *)(version + 1), name),
        .number = (found ? catalog->named[at]->number : catalog->highest_dropped) + 1,
        .owner = owner,
        .engine = catalog->engine,
        .graph = graph,
        .ids = ids,
        .labels = labels,
        .weights = weights,
        .is_named = true,
    };
    if (found)
        unname(catalog, at);
    memmove(catalog->named + at + 1, catalog->named + at,
            (catalog->count++ - at) * sizeof *catalog->named);
    catalog->named[at] = hold(catalog, version);
    catalog->bytes += graph->bytes;
    return version;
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
    return version ? hold(catalog, version) : NULL;
}

static void free_version(void *context)
{
    struct version *version = context;
    version->engine->ops->graph_free(version->engine, version->graph);
    ids_free(version->ids);
    labels_free(version->labels);
    weights_free(version->weights);
    free(version);
}

void catalog_release(struct catalog *catalog, struct version *version)
{
    if (--version->references == 0)
        chores_add(catalog->chores, free_version, NULL, version);
}

struct eviction {
    struct engine *engine;
    struct form *chain;
};

static void free_forms(void *context)
{
    struct eviction *eviction = context;
    forms_free_chain(eviction->chain, eviction->engine);
    free(eviction);
}

bool catalog_evict_forms(struct catalog *catalog, const struct version *spared)
{
    struct version *oldest = NULL;
    for (size_t i = 0; i < catalog->count; i++) {
        struct version *version = catalog->named[i];
        if (version != spared && !version->running_jobs && forms_bytes(&version->graph->forms) &&
            (!oldest || version->last_used < oldest->last_used))
            oldest = version;
    }
    struct eviction *eviction = oldest ? calloc(1, sizeof *eviction) : NULL;
    if (!eviction)
        return false;
    eviction->engine = catalog->engine;
    forms_detach(&oldest->graph->forms, &eviction->chain);
    chores_add(catalog->chores, free_forms, NULL, eviction);
    return true;
}

struct version_facts version_facts(const struct version *version)
{
    const struct graph *graph = version->graph;
    struct version_facts facts = {
        .number = version->number,
        .edges = graph->edges,
        .bytes = graph->bytes,
        .derived_bytes = forms_bytes(&graph->forms),
        .vertices = graph->vertices,
        .labels = version->labels ? version->labels->count : 0,
        .owner = version->owner,
        .directed = graph->directed,
        .weighted = version->weights,
    };
    strcpy(facts.name, version->name);
    return facts;
}

json_t *version_facts_describe(const struct version_facts *facts)
{
    return json_pack("{ss sI sI sI sb sb sI sI sI sI}", "graph", facts->name, "version",
                     (json_int_t)facts->number, "vertices", (json_int_t)facts->vertices, "edges",
                     (json_int_t)facts->edges, "directed", facts->directed, "weighted",
                     facts->weighted, "labels", (json_int_t)facts->labels, "bytes",
                     (json_int_t)facts->bytes, "derived_bytes", (json_int_t)facts->derived_bytes,
                     "owner", (json_int_t)facts->owner);
}

json_t *version_describe(const struct version *version)
{
    struct version_facts facts = version_facts(version);
    return version_facts_describe(&facts);
}
