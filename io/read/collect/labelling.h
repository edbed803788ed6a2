/* Gathers pairs of an id and a label from any format, and makes a graph's labels of them. One
 * thread. */
#pragma once

#include "io/read/collect/collection.h"

/* How a message tells where a pair came from. */
enum place_kind { PLACES_ARE_LINES, PLACES_ARE_INDEXES, PLACES_ARE_ROWS };

struct labelling {
    enum place_kind place_kind;
    /* Each pair is kept as an edge from its id to its label, so that the code which numbers the
     * ends of edges finds and sorts the distinct texts. With one collector, they stay in order. */
    struct collection pairs;
    struct collector collector;
    struct pair_note *notes; /* [count] */
    uint64_t count;
};

bool labelling_init(struct labelling *labelling, enum place_kind place_kind, struct budget *budget,
                    struct control *control, struct error *err);
/* Needed even after a failed labelling_init(). */
void labelling_free(struct labelling *labelling);

/* Copies the names. An empty one for `label` gives the vertex no label. */
bool labelling_add(struct labelling *labelling, struct id id, struct id label, uint64_t place,
                   struct error *err);

/* Once, after the last pair: acts on `graph` as read_labels() says. A zeroed `graph` gets a vertex
 * for each id. */
bool labelling_apply(struct labelling *labelling, struct read_result *graph, struct error *err);
