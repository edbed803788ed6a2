#include "server/store/format/record.h"

#include "graph/ids.h"
#include "graph/ids_table.h"
#include "graph/more_ids.h"
#include "graph/property_update.h"
#include "runtime/counted.h"
#include "runtime/steps.h"
#include "server/store/format/footprint.h"
#include "server/store/format/parts.h"

/* `insert` and `labels` can each bring new vertices, in the order of their ids, and labels. */
enum { MAX_GROUPS = 2 };

struct label_group {
    const struct property *labels;
    uint64_t rows;
    uint32_t *vertices;
};

/* The arrays of a record, gathered once and then both measured and written. */
struct contents {
    struct record_head head;
    struct ids *id_groups[MAX_GROUPS];
    struct edge *deletes, *inserts;
    double *weights;
    struct label_group label_groups[MAX_GROUPS];
};

struct later_ids {
    const struct ids *ids;
    uint32_t first;
};

static struct id later_id(const void *from, uint32_t number)
{
    const struct later_ids *later = from;
    return ids_get(later->ids, later->first + number);
}

static bool gather_ids(struct contents *contents, const struct ids *ids, uint32_t first,
                       struct host_work work)
{
    uint32_t count = ids_count(ids), turn = first + 1;
    for (; turn < count && id_compare(ids_get(ids, turn - 1), ids_get(ids, turn)) < 0; turn++)
        if (!check_now_and_then(work.control, turn, work.err))
            return false;
    const uint32_t bounds[MAX_GROUPS + 1] = {first, turn, count};
    for (int i = 0; i < MAX_GROUPS && bounds[i] < count; i++) {
        struct id_choice group = {later_id, &(struct later_ids){ids, bounds[i]}, NULL,
                                  bounds[i + 1] - bounds[i]};
        if (!(contents->id_groups[i] = ids_choose(&group, work)))
            return false;
        contents->head.id_groups++;
    }
    return true;
}

static struct edge *join_blocks(const struct edge_list *list, struct host_work work)
{
    struct edge *edges = counted_alloc(work.budget, list->count * sizeof *edges, work.err);
    for (size_t b = 0, at = 0; edges && b < list->block_count; at += list->blocks[b++].count)
        if (list->blocks[b].count)
            memcpy(edges + at, list->blocks[b].edges, list->blocks[b].count * sizeof *edges);
    return edges;
}

/* Replay passes over the insert of an edge that is there, so a weight changes by a delete and an
 * insert. */
static bool gather_weighed_edges(struct contents *contents, struct keyed_values changes,
                                 struct host_work work)
{
    struct record_head *head = &contents->head;
    uint64_t deletes = 0, inserts = 0;
    for (uint64_t i = 0; i < changes.count; i++) {
        deletes += change_had_value(changes.items[i]);
        inserts += !is_null(changes.items[i].value);
    }
    if (!(contents->deletes =
              counted_alloc(work.budget, deletes * sizeof(struct edge), work.err)) ||
        !(contents->inserts =
              counted_alloc(work.budget, inserts * sizeof(struct edge), work.err)) ||
        !(contents->weights = counted_alloc(work.budget, inserts * sizeof(double), work.err)))
        return false;
    for (uint64_t i = 0; i < changes.count; i++) {
        struct keyed_value change = changes.items[i];
        if (change_had_value(change))
            contents->deletes[head->deletes++] = edge_from_key(change_key(change));
        if (!is_null(change.value)) {
            contents->inserts[head->inserts] = edge_from_key(change_key(change));
            contents->weights[head->inserts++] = change.value.real;
        }
    }
    return control_check(work.control, work.err);
}

static bool gather_edges(struct contents *contents, const struct batch *batch,
                         const struct annotations *next, struct host_work work)
{
    if (next->weights)
        return gather_weighed_edges(contents, batch->reweighed, work);
    contents->head.deletes = batch->deletes.edges.count;
    contents->head.inserts = batch->inserts.edges.count;
    return (contents->deletes = join_blocks(&batch->deletes.edges, work)) &&
           (contents->inserts = join_blocks(&batch->inserts.edges, work));
}

static bool gather_labels(struct contents *contents, const struct batch_input *input,
                          const struct ids *ids, struct host_work work)
{
    if (!input->ids || !input->gives_labels)
        return true;
    struct label_group *group = &contents->label_groups[contents->head.label_groups++];
    *group = (struct label_group){input->labels, ids_count(input->ids),
                                  ids_find_all(ids, input->ids, work)};
    return group->vertices != NULL;
}

static bool put_all(struct fields *fields, const struct contents *contents)
{
    const struct record_head *head = &contents->head;
    bool ok = fields_put(fields, head, sizeof *head);
    fields->salt = record_salt(head->key);
    for (uint64_t i = 0; ok && i < head->id_groups; i++)
        ok = put_ids(fields, contents->id_groups[i]);
    ok = ok && fields_put(fields, contents->deletes, head->deletes * sizeof(struct edge)) &&
         fields_put(fields, contents->inserts, head->inserts * sizeof(struct edge)) &&
         (!contents->weights ||
          fields_put(fields, contents->weights, head->inserts * sizeof(double)));
    for (uint64_t i = 0; ok && i < head->label_groups; i++) {
        const struct label_group *group = &contents->label_groups[i];
        ok = fields_put(fields, &group->rows, sizeof group->rows) &&
             fields_put(fields, group->vertices, group->rows * sizeof(uint32_t)) &&
             put_labels(fields, labels_of(group->labels), group->rows);
    }
    return ok;
}

bool record_encode(struct record *record, struct record_key key, const struct batch *batch,
                   uint32_t old_vertices, const struct annotations *next, struct host_work work)
{
    struct contents contents = {.head.key = key};
    struct fields measure = {FIELDS_MEASURED, .work = work};
    *record = (struct record){0};
    bool ok = gather_ids(&contents, next->ids, old_vertices, work) &&
              gather_edges(&contents, batch, next, work) &&
              gather_labels(&contents, &batch->inserts, next->ids, work) &&
              gather_labels(&contents, &batch->labels, next->ids, work) &&
              put_all(&measure, &contents) &&
              (record->bytes = counted_alloc(work.budget, measure.offset, work.err)) &&
              put_all(&(struct fields){FIELDS_IN_MEMORY, .memory = record->bytes, .work = work},
                      &contents);
    record->length = measure.offset;
    counted_free(contents.deletes);
    counted_free(contents.inserts);
    counted_free(contents.weights);
    for (int i = 0; i < MAX_GROUPS; i++) {
        ids_free(contents.id_groups[i]);
        struct label_group group = contents.label_groups[i];
        record->relabelling_bytes += footprint_of_relabelling(group.rows, group.labels);
        counted_free(group.vertices);
    }
    return ok;
}
