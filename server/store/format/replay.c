#include "server/store/format/replay.h"

#include "graph/more_ids.h"
#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/steps.h"
#include "server/store/format/net_changes.h"
#include "server/store/format/parts.h"

#include <string.h>

enum { PIECE_EDGES = PIECE_BYTES / sizeof(struct edge) };

static void note_version(struct replay *replay)
{
    const struct snapshot *snapshot = replay->snapshot;
    if (!replay->only_lists)
        footprint_cover(&replay->footprint,
                        footprint_of(snapshot->image->arcs, &snapshot->annotations));
}

struct replay replay_begin(struct snapshot *snapshot, const struct snapshot_options *options,
                           bool weighted, struct host_work work)
{
    uint32_t vertices = snapshot->image->vertices;
    uint32_t most = larger(options->most_vertices, vertices);
    struct keying keying = {vertex_bits(most), vertex_bits(most),
                            .both_ways = !snapshot->image->directed};
    struct replay replay = {snapshot,
                            weighted,
                            options->only_lists,
                            vertices,
                            most,
                            options->spare_arcs,
                            {keying, work.budget, work.control, NULL, 0},
                            .work = work};
    note_version(&replay);
    return replay;
}

static bool extend_ids(struct replay *replay, const struct fields *fields, const struct ids *group)
{
    struct host_work work = replay->work;
    struct ids **ids = &replay->snapshot->annotations.ids;
    uint32_t count = ids_count(group), vertex;
    for (uint32_t i = 0; i < count; i++)
        if (!check_now_and_then(work.control, i, work.err) ||
            !fields_require(fields, !ids_find(*ids, ids_get(group, i), &vertex),
                            "it adds a vertex that is there"))
            return false;
    return ids_extend(ids, &(struct id_choice){id_of_vertex, group, NULL, count}, work);
}

static bool add_ids(struct replay *replay, struct fields *fields)
{
    struct ids *group = get_ids(fields);
    if (!group)
        return false;
    uint32_t count = ids_count(group);
    bool ok = fields_require(fields,
                             count > 0 && count <= replay->most_vertices - replay->vertices &&
                                 ids_are_in_order(group),
                             "its new vertices are malformed") &&
              (replay->only_lists || extend_ids(replay, fields, group));
    replay->vertices += count;
    ids_free(group);
    return ok;
}

/* The graph as it was before the window. */
static struct footprint present_edges(const struct replay *replay)
{
    const struct property *weights = replay->snapshot->annotations.weights;
    return (struct footprint){.vertices = replay->most_vertices,
                              .arcs = replay->snapshot->image->arcs,
                              .weights = weights ? weights->length : 0};
}

static bool apply_window(struct replay *replay)
{
    struct keyed_values *rows = &replay->rows;
    struct graph_image **image = &replay->snapshot->image;
    struct property *weights = replay->snapshot->annotations.weights;
    struct error *err = replay->work.err;
    /* Another replay may have a smaller window, and meet the versions that this one passes over. */
    struct footprint most = present_edges(replay);
    most.arcs += replay->insertions;
    most.weights += weights ? replay->insertions >> rows->keying.both_ways : 0;
    footprint_cover(&replay->footprint, most);

    bool ok = net_changes_settle(rows, err) &&
              graph_image_widen_gap(image, replay->most_vertices, replay->insertions, err) &&
              net_changes_apply_to_lists(rows, *image, replay->vertices,
                                         graph_image_gap(*image, replay->most_vertices), err) &&
              (!weights || net_changes_apply_to_weights(rows, weights, err));
    rows->count = replay->insertions = 0;
    return ok;
}

/* For up to `edges` more. Returns for how many, or 0 on failure. */
static uint64_t make_room_in_window(struct replay *replay, uint64_t edges)
{
    struct keyed_values *rows = &replay->rows;
    struct footprint present = present_edges(replay);
    uint64_t most = footprint_window_rows(&present), rows_per_edge = rows->keying.both_ways ? 2 : 1;
    most = larger(most, replay->least_window_rows);
    if (rows->count + rows_per_edge > most && !apply_window(replay))
        return 0;
    edges = step_end(0, (most - rows->count) / rows_per_edge, edges);
    /* In steps of an eighth of the window, so that a log of small records extends it few times. */
    uint64_t wanted = rows->count + edges * rows_per_edge, step = most / 8;
    wanted = step_end(0, most, divide_up(wanted, step) * step);
    struct keyed_value *items =
        counted_extend(rows->budget, rows->items, wanted * sizeof *items, replay->work.err);
    if (items)
        rows->items = items;
    return items ? edges : 0;
}

static bool add_rows(struct replay *replay, const struct fields *fields, const struct edge *edges,
                     uint64_t count, const double *weights, union datum otherwise)
{
    struct keyed_values *rows = &replay->rows;
    for (uint64_t i = 0, room = 0; i < count; i++, room--) {
        if (room == 0 && !(room = make_room_in_window(replay, count - i)))
            return false;
        struct edge edge = edges[i], reverse = {edge.target, edge.source};
        union datum weight = weights ? (union datum){.real = weights[i]} : otherwise;
        if (edge.source >= replay->vertices || edge.target >= replay->vertices)
            return fields_require(fields, false, "an edge has an unknown end");
        if (edge.source == edge.target)
            continue;
        rows->items[rows->count++] = (struct keyed_value){key_of_edge(rows->keying, edge), weight};
        if (rows->keying.both_ways)
            rows->items[rows->count++] =
                (struct keyed_value){key_of_edge(rows->keying, reverse), weight};
        replay->insertions += is_null(weight) ? 0 : 1 + rows->keying.both_ways;
    }
    return true;
}

/* A piece at a time. Without a field of `weights`, each edge has `otherwise`. */
static bool add_field(struct replay *replay, struct fields *edges, struct fields *weights,
                      uint64_t count, union datum otherwise)
{
    _Static_assert(sizeof(struct edge) == sizeof(double), "both fields are cut at the same edges");
    bool ok = true;
    for (uint64_t done = 0; ok && done < count; done += PIECE_EDGES) {
        uint64_t length = step_end(0, PIECE_EDGES, count - done);
        struct edge *ends = fields_take(edges, length, sizeof *ends);
        double *values = NULL;
        ok = ends &&
             (!weights || ((values = fields_take(weights, length, sizeof *values)) &&
                           require_valid_weights(weights, values, length))) &&
             add_rows(replay, edges, ends, length, values, otherwise);
        counted_free(ends);
        counted_free(values);
    }
    return ok;
}

static bool add_edges(struct replay *replay, struct fields *fields, const struct record_head *head)
{
    struct fields inserts;
    return add_field(replay, fields, NULL, head->deletes, NULL_DATUM) &&
           fields_set_aside(fields, head->inserts, sizeof(struct edge), &inserts) &&
           add_field(replay, &inserts, replay->weighted ? fields : NULL, head->inserts,
                     (union datum){0});
}

static bool are_distinct_vertices(const struct replay *replay, const struct fields *fields,
                                  const uint32_t *listed, uint64_t count)
{
    struct host_work work = replay->work;
    uint32_t vertices = replay->vertices;
    struct keyed_values sorted = {keying_of_vertices(vertices), .budget = work.budget,
                                  .control = work.control};
    bool ok = keyed_values_reserve(&sorted, count, work.err);
    for (uint64_t i = 0; ok && i < count; i++) {
        sorted.items[i].key = key_of_vertex(listed[i]);
        ok = fields_require(fields, listed[i] < vertices, "it labels an unknown vertex");
    }
    ok = ok && keyed_values_sort(&sorted, work.err);
    for (uint64_t i = 1; ok && i < count; i++)
        ok = fields_require(fields, sorted.items[i - 1].key != sorted.items[i].key,
                            "it labels a vertex twice");
    counted_free(sorted.items);
    return ok;
}

static bool add_labels(struct replay *replay, struct fields *fields)
{
    struct annotations *annotations = &replay->snapshot->annotations;
    struct property *given = NULL;
    uint32_t *vertices = NULL;
    uint64_t rows = 0;
    bool ok =
        fields_get(fields, &rows, sizeof rows) &&
        (vertices = fields_take(fields, rows, sizeof *vertices)) &&
        are_distinct_vertices(replay, fields, vertices, rows) &&
        get_labels(fields, (uint32_t)rows, &given) &&
        annotations_relabel(annotations, vertices, (uint32_t)rows, labels_of(given), replay->work);
    footprint_cover(&replay->footprint,
                    (struct footprint){.relabelling_bytes = footprint_of_relabelling(rows, given)});
    note_version(replay);
    counted_free(vertices);
    property_free(given);

    return ok;
}

bool replay_add(struct replay *replay, struct record_key key, struct record record)
{
    struct fields fields = {FIELDS_IN_MEMORY, .memory = record.bytes, .end = record.length,
                            .work = replay->work};
    struct record_head head;
    bool ok = fields_get(&fields, &head, sizeof head) &&
              fields_require(&fields, memcmp(&head.key, &key, sizeof key) == 0,
                             "it belongs to another graph or version");
    fields.salt = record_salt(key);
    for (uint64_t i = 0; ok && i < head.id_groups; i++)
        ok = add_ids(replay, &fields);
    ok = ok && add_edges(replay, &fields, &head);
    if (replay->only_lists)
        return ok;
    footprint_cover(&replay->footprint, (struct footprint){.record_bytes = record.length});
    for (uint64_t i = 0; ok && i < head.label_groups; i++)
        ok = add_labels(replay, &fields);
    return ok && fields_expect_end(&fields);
}

bool replay_finish(struct replay *replay)
{
    struct snapshot *snapshot = replay->snapshot;
    struct property *weights = snapshot->annotations.weights;
    if (!annotations_cover_ids(&snapshot->annotations, replay->work) || !apply_window(replay) ||
        (weights && !settle_total_weight(&weights->sum, replay->work.err)))
        return false;
    counted_shrink(snapshot->image,
                   graph_image_bytes(replay->most_vertices, snapshot->image->arcs));
    note_version(replay);
    return true;
}

void replay_free(struct replay *replay)
{
    counted_free(replay->rows.items);
    replay->rows.items = NULL;
}
