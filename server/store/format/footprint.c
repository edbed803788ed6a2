#include "server/store/format/footprint.h"

#include <sys/param.h>

#include "graph/image.h"
#include "graph/more_ids.h"

/* Each window costs a pass over the lists and weights, and ids that are left unmerged slow every
 * search. With scratch space in proportion to the graph, neither adds more than a constant factor.
 */
enum { BYTES_PER_SCRATCH_BYTE = 8, LEAST_WINDOW_ROWS = 1 << 10 };
/* For the heads of all allocations and the counts of a sort, and counts for each part of a loop. */
enum { SNAPSHOT_OVERHEAD = 4 << 10, LOG_OVERHEAD = 64 << 10, BYTES_PER_OVERHEAD_BYTE = 1 << 10 };
/* annotations_relabel() has each row as it was read, as a change to its vertex and as up to two
 * changes to the sizes of labels, and those again while it sorts, trims and merges them. */
enum { RELABELLED_ROW_BYTES = 208, COPIES_OF_GIVEN_LABELS = 3 };
/* Beside flat labels it keeps changes of a quarter their size, which it merges, and at last makes
 * them flat again by way of two numbers for each label. */
enum { RELABELLING_QUARTERS = 9 };

struct footprint footprint_of(uint64_t arcs, const struct annotations *annotations)
{
    struct id_totals ids = ids_totals(annotations->ids);
    uint64_t vertices = ids.integers + ids.names;
    /* Some of the integers may have a gap although all together have none. */
    bool is_in_order = ids_are_in_order(annotations->ids);
    uint64_t listed = ids.names + (ids.lists_integers || !is_in_order ? ids.integers : 0);
    return (struct footprint){
        .vertices = vertices,
        .arcs = arcs,
        .weights = annotations->weights ? annotations->weights->length : 0,
        .id_bytes = listed * sizeof(uint64_t) + ids.name_bytes,
        .order_bytes = is_in_order ? 0 : vertices * 2 * sizeof(uint32_t),
        .label_bytes = property_extra_bytes(annotations->labels),
    };
}

uint64_t footprint_of_relabelling(uint64_t rows, const struct property *given)
{
    return rows * RELABELLED_ROW_BYTES + COPIES_OF_GIVEN_LABELS * property_extra_bytes(given);
}

void footprint_cover(struct footprint *footprint, struct footprint other)
{
    *footprint = (struct footprint){
        MAX(footprint->vertices, other.vertices),
        MAX(footprint->arcs, other.arcs),
        MAX(footprint->weights, other.weights),
        MAX(footprint->id_bytes, other.id_bytes),
        MAX(footprint->order_bytes, other.order_bytes),
        MAX(footprint->label_bytes, other.label_bytes),
        MAX(footprint->record_bytes, other.record_bytes),
        MAX(footprint->relabelling_bytes, other.relabelling_bytes),
    };
}

static uint64_t edge_bytes(const struct footprint *footprint)
{
    return graph_image_bytes((uint32_t)footprint->vertices, footprint->arcs) +
           overlay_bytes(footprint->weights);
}

uint64_t footprint_window_rows(const struct footprint *footprint)
{
    return LEAST_WINDOW_ROWS + edge_bytes(footprint) / BYTES_PER_SCRATCH_BYTE / WINDOW_ROW_BYTES;
}

static uint64_t replay_bytes(const struct footprint *footprint, uint64_t labels)
{
    /* The order of ids in several runs is worked out again for all of them, by their first user. */
    uint64_t for_ids = MAX(footprint->id_bytes / BYTES_PER_SCRATCH_BYTE, footprint->order_bytes);
    uint64_t for_labels = footprint->relabelling_bytes
                              ? footprint->relabelling_bytes + labels / 4 * RELABELLING_QUARTERS
                              : 0;
    /* A record is there as it was read, and one part of it again as it is used. */
    return LOG_OVERHEAD + 2 * footprint->record_bytes + for_ids + for_labels +
           footprint_window_rows(footprint) * WINDOW_ROW_BYTES;
}

uint64_t footprint_bytes(const struct footprint *footprint)
{
    uint64_t labels = footprint->label_bytes
                          ? footprint->label_bytes + footprint->vertices * sizeof(uint32_t)
                          : 0;
    uint64_t graph = edge_bytes(footprint) + footprint->id_bytes + footprint->order_bytes + labels;
    return SNAPSHOT_OVERHEAD + graph + graph / BYTES_PER_OVERHEAD_BYTE +
           (footprint->record_bytes ? replay_bytes(footprint, labels) : 0);
}
