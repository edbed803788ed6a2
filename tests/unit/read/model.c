#include "tests/unit/read/model.h"

#include "graph/ids_table.h"

#include <stdio.h>
#include <string.h>

enum { TEXT_BYTES = 24, SHUFFLE_STRIDE = 37 };

/* Negative integers, consecutive ones, some far apart, and names of several lengths. */
static struct id model_id(int index, char text[TEXT_BYTES])
{
    if (index < 56)
        return (struct id){.integer = index - 8};
    if (index < 72)
        return (struct id){.integer = (int64_t)index << 28};
    return (struct id){text, (size_t)sprintf(text, "n%d%.*s", index, index % 7, "......"), 0};
}

static struct id model_label(int index, char text[TEXT_BYTES])
{
    const char *format = index < MODEL_LABELS / 2 ? "%d" : "L%03d";
    return (struct id){text, index == MODEL_NONE ? 0 : (size_t)sprintf(text, format, 3 * index), 0};
}

struct cursor {
    const struct model_rows *rows;
    char texts[2][TEXT_BYTES];
};

static bool get_edge(void *context, uint64_t index, struct id ends[2], struct error *err)
{
    (void)err;
    struct cursor *cursor = context;
    ends[0] = model_id(cursor->rows->rows[index].first, cursor->texts[0]);
    ends[1] = model_id(cursor->rows->rows[index].second, cursor->texts[1]);
    return true;
}

static bool get_weight(void *context, uint64_t index, double *weight, struct error *err)
{
    (void)err;
    *weight = ((struct cursor *)context)->rows->rows[index].weight;
    return true;
}

static bool get_label(void *context, uint64_t index, struct id pair[2], struct error *err)
{
    (void)err;
    struct cursor *cursor = context;
    pair[0] = model_id(cursor->rows->rows[index].first, cursor->texts[0]);
    pair[1] = model_label(cursor->rows->rows[index].second, cursor->texts[1]);
    return true;
}

static bool read_edges(const struct model_rows *rows, bool directed, bool weighted,
                       struct load *load, struct read_result *result)
{
    struct cursor cursor = {.rows = rows};
    return read_inline(get_edge, &cursor, "edges", rows->count, directed, &load->budget,
                       &load->control, result, &load->err) &&
           (!weighted ||
            read_inline_weights(get_weight, &cursor, "edges", REPEATS_SUM | REPEATS_APART,
                                &load->control, result, &load->err));
}

void modelled_begin(struct modelled *graph, bool directed, bool weighted, struct load *load)
{
    memset(&graph->model, 0xff, sizeof graph->model); /* MODEL_NONE throughout. */
    graph->model.directed = directed;
    graph->model.weighted = weighted;
    graph->model.vertices = 0;
    struct read_result empty;
    ck_assert(read_edges(&(struct model_rows){0}, directed, weighted, load, &empty));
    graph->version =
        (struct annotations){ids_retain(empty.ids), NULL, property_retain(empty.weights)};
    read_result_free(&empty);
}

static int random_id(int reach, uint64_t *random)
{
    return (int)random_below(random, reach) * SHUFFLE_STRIDE % MODEL_IDS;
}

static void random_edges(struct model_rows *edges, int rows, int reach, uint64_t *random)
{
    edges->count = (int)random_below(random, rows + 1);
    for (int i = 0; i < edges->count; i++) {
        edges->rows[i].first = random_id(reach, random);
        edges->rows[i].second = random_id(reach, random);
        edges->rows[i].weight = (int)random_below(random, 5);
    }
}

/* Turns some of `edges` into ones that the graph has. */
static void aim_at_edges(const struct model *model, struct model_rows *edges, uint64_t *random)
{
    for (int i = 0; model->vertices > 0 && i < edges->count; i += 2) {
        uint32_t source = random_below(random, model->vertices);
        for (uint32_t target = 0; target < model->vertices; target++) {
            if (model->weights[source][target] != MODEL_NONE) {
                edges->rows[i].first = model->id_of_vertex[source];
                edges->rows[i].second = model->id_of_vertex[target];
            }
        }
    }
}

struct model_batch model_batch_random(const struct model *model, int rows, int reach,
                                      uint64_t *random)
{
    struct model_batch batch;
    random_edges(&batch.deletes, rows, reach, random);
    aim_at_edges(model, &batch.deletes, random);
    random_edges(&batch.inserts, rows, reach, random);
    if (batch.deletes.count > 0 && batch.inserts.count > 1) {
        batch.inserts.rows[0].first = batch.deletes.rows[0].first;
        batch.inserts.rows[0].second = batch.deletes.rows[0].second;
    }
    /* An id may come twice, but only with one label. */
    random_edges(&batch.labels, random_below(random, 2) ? rows : 0, reach, random);
    int shift = (int)random_below(random, MODEL_IDS),
        kinds = (int)random_below(random, MODEL_LABELS + 1);
    for (int i = 0; i < batch.labels.count; i++)
        batch.labels.rows[i].second = (batch.labels.rows[i].first + shift) % (kinds + 1) - 1;
    return batch;
}

void model_batch_read(const struct model_batch *rows, const struct model *model, struct load *load,
                      struct batch_inputs *batch)
{
    *batch = (struct batch_inputs){0};
    struct cursor labels = {.rows = &rows->labels};
    if ((rows->deletes.count > 0 &&
         !read_edges(&rows->deletes, model->directed, false, load, &batch->deletes)) ||
        (rows->inserts.count > 0 &&
         !read_edges(&rows->inserts, model->directed, model->weighted, load, &batch->inserts)) ||
        (rows->labels.count > 0 &&
         !batch_read_inline_labels(batch, get_label, &labels, rows->labels.count, &load->budget,
                                   &load->control, &load->err)))
        ck_abort_msg("%s", load->err.message);
}

static void add_vertices_of(struct model *model, const struct model_rows *rows, bool both_columns)
{
    bool appears[MODEL_IDS] = {0};
    for (int i = 0; i < rows->count; i++)
        appears[rows->rows[i].first] =
            appears[both_columns ? rows->rows[i].second : rows->rows[i].first] = true;
    for (int id = 0; id < MODEL_IDS; id++) {
        if (appears[id] && model->vertex_of_id[id] == MODEL_NONE) {
            model->vertex_of_id[id] = (int)model->vertices;
            model->id_of_vertex[model->vertices++] = id;
        }
    }
}

/* NULL for a loop, or an edge with an unknown end. */
static int *weight_of_row(struct model *model, const struct model_rows *rows, int row)
{
    int source = model->vertex_of_id[rows->rows[row].first];
    int target = model->vertex_of_id[rows->rows[row].second];
    if (source == MODEL_NONE || target == MODEL_NONE || source == target)
        return NULL;
    return model->directed || source < target ? &model->weights[source][target]
                                              : &model->weights[target][source];
}

void model_apply(struct model *model, const struct model_batch *rows)
{
    for (int i = 0; i < rows->deletes.count; i++) {
        int *weight = weight_of_row(model, &rows->deletes, i);
        if (weight)
            *weight = MODEL_NONE;
    }
    add_vertices_of(model, &rows->inserts, true);
    add_vertices_of(model, &rows->labels, false);
    for (int i = 0; i < rows->inserts.count; i++) {
        int *weight = weight_of_row(model, &rows->inserts, i);
        if (weight)
            *weight = (*weight == MODEL_NONE ? 0 : *weight) + rows->inserts.rows[i].weight;
    }
    for (int i = 0; i < rows->labels.count; i++)
        model->label_of_id[rows->labels.rows[i].first] = rows->labels.rows[i].second;
}

static void expect_edges_below(const struct model *model, uint32_t bound,
                               const struct model_rows *rows, const struct edge_list *edges)
{
    uint64_t count = 0;
    for (int i = 0; i < rows->count; i++) {
        struct edge edge = {(uint32_t)model->vertex_of_id[rows->rows[i].first],
                            (uint32_t)model->vertex_of_id[rows->rows[i].second]};
        if (edge.source < bound && edge.target < bound &&
            (count == edges->count || memcmp(&edge, &edges->blocks[0].edges[count++], sizeof edge)))
            ck_abort_msg("row %d has become another edge", i);
    }
    if (count != edges->count || (count > 0 && count != edges->blocks[0].count))
        ck_abort_msg("an edge is left over");
}

void model_expect_edges(const struct model *model, uint32_t old_vertices,
                        const struct model_batch *rows, const struct batch_inputs *batch)
{
    expect_edges_below(model, old_vertices, &rows->deletes, &batch->batch.deletes.edges);
    expect_edges_below(model, model->vertices, &rows->inserts, &batch->batch.inserts.edges);
}

void modelled_update(const struct modelled *graph, const struct model_batch *rows,
                     struct load *load, struct modelled *next)
{
    struct batch_inputs batch;
    model_batch_read(rows, &graph->model, load, &batch);
    if (!batch_resolve(batch_of_inputs(&batch), &graph->version, graph->model.directed,
                       &next->version,
                       (struct host_work){&load->budget, &load->control, &load->err}))
        ck_abort_msg("%s", load->err.message);
    next->model = graph->model;
    model_apply(&next->model, rows);
    model_expect_edges(&next->model, graph->model.vertices, rows, &batch);
    batch_inputs_free(&batch);
}

bool annotations_flatten(const struct annotations *version, struct budget *budget,
                         struct control *control, struct error *err)
{
    struct host_work work = {budget, control, err};
    return ids_places(version->ids, &(struct id_places){0}, work) &&
           property_flatten(version->labels, work) && property_flatten(version->weights, work);
}

static const char *ids_fault(const struct model *model, struct ids *ids, struct id_places places)
{
    uint32_t place = 0, vertex;
    size_t longest = 0;
    bool in_order = true;
    for (int index = 0; index < MODEL_IDS; index++) {
        char text[TEXT_BYTES];
        struct id id = model_id(index, text);
        if (ids_find(ids, id, &vertex) ? (int)vertex != model->vertex_of_id[index]
                                       : model->vertex_of_id[index] != MODEL_NONE)
            return "the vertex of an id";
        if (model->vertex_of_id[index] == MODEL_NONE)
            continue;
        if (id_compare(ids_get(ids, vertex), id) != 0)
            return "the id of a vertex";
        if (id_place_of(places, vertex) != place || id_vertex_at(places, place) != vertex)
            return "a place";
        in_order &= vertex == place++;
        longest = id.length > longest ? id.length : longest;
    }
    return ids_count(ids) != model->vertices                                    ? "the vertices"
           : ids_longest_name(ids) != longest                                   ? "the longest name"
           : ids_are_in_order(ids) != in_order || !places.vertex_at != in_order ? "the order"
                                                                                : NULL;
}

static const char *labels_fault(const struct model *model, const struct labels *labels)
{
    uint32_t count = 0;
    for (int index = MODEL_NONE; index < MODEL_LABELS; index++) {
        char text[TEXT_BYTES] = "";
        uint32_t label = labels_find(labels, model_label(index, text).name), size = 0;
        for (uint32_t vertex = 0; vertex < model->vertices; vertex++) {
            bool has_it = model->label_of_id[model->id_of_vertex[vertex]] == index;
            size += has_it;
            if (has_it && (labels ? labels->of_vertex[vertex] : NO_LABEL) != label)
                return "the label of a vertex";
        }
        if (index == MODEL_NONE || size == 0 ? label != NO_LABEL : label != count++)
            return "the number of a label";
        if (label != NO_LABEL &&
            (labels->sizes[label] != size || strcmp(labels_text(labels, label), text) != 0))
            return "the size or text of a label";
    }
    return (labels ? labels->count != count || count == 0 : count > 0) ? "the labels" : NULL;
}

static const char *weights_fault(const struct model *model, const struct property *weights)
{
    if (!weights || !model->weighted)
        return weights || model->weighted ? "having weights" : NULL;
    uint64_t count = 0;
    for (uint32_t source = 0; source < model->vertices; source++) {
        for (uint32_t target = 0; target < model->vertices; target++) {
            int weight = model->weights[source][target];
            if (weight != MODEL_NONE &&
                (count == weights->length || weights_of(weights)[count++] != weight))
                return "a weight";
        }
    }
    return count != weights->length ? "the count of weights" : NULL;
}

const char *modelled_fault(const struct modelled *graph, struct budget *budget)
{
    const struct annotations *version = &graph->version;
    struct control control = {0};
    struct error err;
    struct id_places places;
    if (!annotations_flatten(version, budget, &control, &err) ||
        !ids_places(version->ids, &places, (struct host_work){budget, &control, &err}))
        return "flattening";
    const char *fault = ids_fault(&graph->model, version->ids, places);
    fault = fault ? fault : labels_fault(&graph->model, labels_of(version->labels));
    return fault ? fault : weights_fault(&graph->model, version->weights);
}

void modelled_expect(const struct modelled *graph, struct budget *budget)
{
    const char *fault = modelled_fault(graph, budget);
    if (fault)
        ck_abort_msg("the version and its model differ in %s", fault);
}
