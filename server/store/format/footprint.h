/* The host memory that it takes to bring a stored graph back from the disk. */
#pragma once

#include "graph/annotations.h"
#include "graph/keyed_values.h"

/* Replay passes through every version since the snapshot, so each member is the most that any of
 * those versions, or of the records between them, has. */
struct footprint {
    uint64_t vertices, arcs, weights;
    uint64_t id_bytes,
        order_bytes;            /* For the ids, and for their order if it is not the vertices'. */
    uint64_t label_bytes;       /* Without what each vertex takes; 0 if there are no labels. */
    uint64_t record_bytes;      /* 0 if there is no log. */
    uint64_t relabelling_bytes; /* From footprint_of_relabelling(). */
};

/* Of a snapshot of this version, without a log. Quick enough for the loop. */
struct footprint footprint_of(uint64_t arcs, const struct annotations *annotations);
/* For one group of a record. `given` may be NULL. */
uint64_t footprint_of_relabelling(uint64_t rows, const struct property *given);

/* Raises each member to that of `other`. */
void footprint_cover(struct footprint *footprint, struct footprint other);

/* With so much of a budget free, store_read() does not fail for lack of it, unless it hurries. */
uint64_t footprint_bytes(const struct footprint *footprint);

/* Replay collects changed arcs in a window, and applies them whenever that is full. Each is there
 * twice while they are sorted, and then needs a place in the lists. */
enum { WINDOW_ROW_BYTES = 2 * sizeof(struct keyed_value) + sizeof(uint32_t) };
/* The size of the window that footprint_bytes() allows for. */
uint64_t footprint_window_rows(const struct footprint *footprint);
