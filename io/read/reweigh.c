/* The deletes and then the inserts become rows under their edges' keys. A stable sort leaves each
 * edge with its deletes, if any, and after them its inserts in the order of the input. */
#include "io/read/reweigh.h"

#include "graph/weights_table.h"
#include "io/read/edge_weights.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

static bool list_rows(struct keyed_weights *rows, const struct reweighing *batch, struct error *err)
{
    const struct edge_list *deletes = batch->deletes;
    const struct overlay *inserted =
        batch->inserted ? weights_table_of(batch->inserted)->by_edge : &(struct overlay){0};
    if (!keyed_weights_reserve(rows, deletes->count + inserted->count, err))
        return false;
    struct keyed_weight *out = rows->items;
    for (size_t b = 0; b < deletes->block_count; b++) {
        if (!control_check(rows->control, err))
            return false;
        struct edge_block block = deletes->blocks[b];
        for (size_t i = 0; i < block.count; i++)
            *out++ = (struct keyed_weight){key_of_edge(rows->keying, block.edges[i]), DELETION};
    }
    for (uint64_t i = 0; i < inserted->count; i++) {
        if (!check_now_and_then(rows->control, i, err))
            return false;
        struct edge edge =
            translate_edge(batch->of_inserted, edge_of_weight_key(inserted->keys[i]));
        *out++ = (struct keyed_weight){key_of_edge(rows->keying, edge), inserted->values[i].real};
    }
    return true;
}

/* The weight, if any, that the edge of each row has now. */
static struct overlay *find_present(const struct keyed_weights *rows, const struct overlay *by_edge,
                                    struct error *err)
{
    struct overlay *present = overlay_new(rows->count, rows->budget, err);
    if (!present)
        return NULL;
    for (uint64_t row = 0; row < rows->count; row++)
        present->keys[row] = weight_key(edge_of_key(rows->keying, rows->items[row].key));
    if (overlay_look_up(by_edge, present, rows->control, err))
        return present;
    overlay_free(present);
    return NULL;
}

struct tally {
    uint64_t count;
    long double total;
};

/* Overwrites `present` with the edges whose weight is to differ, and that weight, and the rows with
 * the same as changes. */
static bool keep_changes(struct keyed_weights *rows, struct overlay *present, bool keeps_present,
                         struct tally *tally, struct error *err)
{
    uint64_t kept = 0;
    for (uint64_t row = 0, edges = 0; row < rows->count; edges++) {
        if (!check_now_and_then(rows->control, edges, err))
            return false;
        uint64_t key = present->keys[row];
        union overlay_value old = present->values[row], next = old;
        for (; row < rows->count && present->keys[row] == key; row++) {
            double weight = rows->items[row].weight;
            if (weight == DELETION)
                next.integer = OVERLAY_ABSENT;
            else if (next.integer == OVERLAY_ABSENT)
                next.real = weight;
            else if (!keeps_present)
                next.real += weight;
        }
        if (next.integer == old.integer)
            continue;
        bool was_there = old.integer != OVERLAY_ABSENT, stays = next.integer != OVERLAY_ABSENT;
        if (was_there)
            *tally = (struct tally){tally->count - 1, tally->total - old.real};
        if (stays)
            *tally = (struct tally){tally->count + 1, tally->total + next.real};
        rows->items[kept] =
            (struct keyed_weight){key << 1 | was_there, stays ? next.real : DELETION};
        present->keys[kept] = key;
        present->values[kept++] = next;
    }
    rows->count = present->count = kept;
    return true;
}

static bool reweigh_by_rows(struct weights **weights, struct keyed_weights *rows,
                            bool keeps_present, struct batch_work work)
{
    const struct weights_table *old = weights_table_of(*weights);
    struct tally tally = {old->weights.count, old->total};
    struct overlay *changes = find_present(rows, old->by_edge, work.err);
    bool ok = changes && keep_changes(rows, changes, keeps_present, &tally, work.err);
    if (ok && changes->count > 0) {
        struct weights *next = NULL;
        ok = overlay_apply(&changes, old->by_edge, work.budget, work.control, work.err) &&
             (next = weights_new(changes, tally.count, tally.total, work.budget, work.err));
        if (ok) {
            weights_free(*weights);
            *weights = next;
        }
    }
    overlay_free(changes);
    return ok;
}

bool reweigh(struct weights **weights, const struct reweighing *batch,
             struct weight_changes *changes, struct batch_work work)
{
    struct edge_list shape = {.vertices = batch->vertices, .directed = batch->directed};
    struct keyed_weights rows = {
        .keying = keying_of_edges(&shape), .budget = work.budget, .control = work.control};
    bool ok = list_rows(&rows, batch, work.err) && keyed_weights_sort(&rows, work.err) &&
              reweigh_by_rows(weights, &rows, batch->keeps_present, work);
    *changes = (struct weight_changes){rows.items, rows.count};
    return ok;
}
