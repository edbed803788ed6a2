/* The column store. A property is one version of a column on the host, with a value for each vertex
 * or each edge. Text is coded by a dictionary. Labels are a coded vertex property, and weights an
 * edge property of doubles; those are the two kinds that can be built.
 *
 * A version is a flat base, which versions share, under layers of changes, so an update costs only
 * what it touches (graph/property_update.h). The first job to need the values as one array makes
 * it, and the version keeps it. Once it is shared a property is immutable, so any thread may read,
 * retain or free it. */
#pragma once

#include "graph/ids.h"
#include "graph/labels.h"
#include "graph/overlay.h"
#include "runtime/column.h"

#include "graph/edges.h"
#include <float.h>
#include <pthread.h>

static inline struct edge edge_from_key(uint64_t key)
{
    return (struct edge){(uint32_t)(key >> 32), (uint32_t)key};
}

enum property_keys {
    /* The base is an array that vertex numbers index. A null has every bit set. */
    VERTEX_KEYS,
    /* The base is the lowest layer, whose keys are edge_key()s. Values take eight bytes. */
    EDGE_KEYS,
};

struct property {
    enum property_keys keys;
    enum number_type type;
    bool is_coded;   /* The values are NUMBER_UINT32 codes of texts. */
    uint64_t length; /* The number of vertices or edges. */
    long double sum; /* Of NUMBER_FLOAT64 values. */

    /* In the order of the vertices, or of graph_edges(). Unless a reader made the
     * property, these need property_flatten(), except for `labels.count`. */
    void *values;
    struct labels labels; /* The values with their dictionary, if they are coded. */

    /* The rest is for the code that builds and stores properties. Pointers are counted references,
     * and may be NULL. */
    struct refcount refcount;
    struct overlay *layers;
    struct property *base; /* VERTEX_KEYS: a flat property. */
    uint64_t flat_bytes;   /* VERTEX_KEYS: of a flat property's one allocation, and otherwise 0. */
    uint64_t change_bytes; /* Of all changes since the base, even those that were undone. */

    /* Codes change from version to version, so the layers hold serials, which do not. A text's
     * serial is its code in the base, or the base's count plus its number in `new_texts`. */
    struct ids *new_texts;
    struct overlay *size_of_serial; /* Changes to the base's `labels.sizes`. */

    pthread_mutex_t lock;  /* Guards flattening. */
    struct property *flat; /* VERTEX_KEYS: the result of flattening, which owns `values`. */
};

/* Fills in `values` and `labels`. Accepts NULL. The first call may take time linear in the length
 * and other callers wait for it, so this is not for the loop thread. If that call fails, the next
 * tries again. */
bool property_flatten(struct property *property, struct host_work work);

/* NULL for NULL. */
static inline const struct labels *labels_of(const struct property *property)
{
    return property ? &property->labels : NULL;
}

/* Both accept NULL. Versions may be freed in any order. */
struct property *property_retain(struct property *property);
void property_free(struct property *property);

/* A flat property of doubles, which retains `by_edge`. NULL on failure. */
struct property *property_of_edges(struct overlay *by_edge, long double sum, struct budget *budget,
                                   struct error *err);

/* A flat, coded vertex property while it is being filled. */
struct property_draft {
    struct property *property;
    uint32_t *codes, *sizes;
    const char **texts;
    uint32_t added;
    char *next_text;
};

size_t property_text_bytes(struct id text);
/* For `count` texts whose property_text_bytes() add up to `text_bytes`. Every value is null. */
bool property_draft_begin(struct property_draft *draft, uint32_t count, size_t text_bytes,
                          uint32_t vertices, struct budget *budget, struct error *err);
/* Adds a text that is above all so far in the order of ids, and returns its code. */
uint32_t property_draft_add(struct property_draft *draft, struct id text);

static inline uint32_t property_base_serials(const struct property *property)
{
    return property->base ? property->base->labels.count : 0;
}

static inline uint32_t property_serials(const struct property *property)
{
    return property_base_serials(property) +
           (property->new_texts ? ids_count(property->new_texts) : 0);
}

/* What a vertex property takes besides its array of values. Accepts NULL. */
uint64_t property_extra_bytes(const struct property *property);

/* After property_flatten(): one for each edge of the simple graph. NULL for NULL. No weight is null
 * or negative, and their sum is finite. */
static inline const double *weights_of(const struct property *weights)
{
    return weights ? (const double *)weights->values : NULL;
}

static inline bool weights_check_sum(const struct property *weights, struct error *err)
{
    return weights->sum <= DBL_MAX ||
           error_set(err, ERR_BAD_INPUT,
                     "the weights add up to more than a 64-bit float holds; scale them down");
}
