/* From the vertex numbers that a reader gave one input of a batch to those of the graph. */
#pragma once

#include "graph/edges.h"
#include "graph/ids.h"
#include "graph/work.h"

/* Starts as `{.from = ids}`. */
struct translation {
    const struct ids *from, *to; /* Borrowed. */
    /* [from], counted memory for the caller to free, even after a failure. NULL where the input
     * declares far more vertices than it uses, so that each is looked up as it comes. */
    uint32_t *table;
};

/* For an input that adds no vertex. `edges` is how many will be translated; UINT64_MAX ensures a
 * table. */
bool translation_find(struct translation *translation, uint64_t edges, const struct ids *ids,
                      struct host_work work);

/* If `*ids` lacks some of the input's, first replaces it by ids that have them, and frees it. */
bool translation_admit(struct translation *translation, uint64_t edges, struct ids **ids,
                       struct host_work work);

/* NO_VERTEX if the graph lacks it. */
static inline uint32_t translate(const struct translation *translation, uint32_t vertex)
{
    if (translation->table)
        return translation->table[vertex];
    uint32_t found;
    return ids_find(translation->to, ids_get(translation->from, vertex), &found) ? found
                                                                                 : NO_VERTEX;
}

static inline struct edge translate_edge(const struct translation *translation, struct edge edge)
{
    return (struct edge){translate(translation, edge.source), translate(translation, edge.target)};
}

/* In place. Takes out the edges with an end that the graph lacks. */
bool translate_edges(const struct translation *translation, struct edge_list *edges,
                     struct host_work work);

/* For edges whose ends are integer ids, which ORed together give `id_bits`. Replaces those by their
 * vertices and sets `*is_done`, if `ids` has them all and they are quick to find one by one. */
bool translate_integers(const struct ids *ids, struct edge_list *edges, uint32_t id_bits,
                        bool *is_done, struct host_work work);
