#include "tests/unit/store/live.h"

#include "cpu/cpu.h"
#include "graph/more_ids.h"
#include "runtime/counted.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TEXT_BYTES = LIVE_MOST_PADDING + 32 };

/* Ids in any order, with repeats. */
struct id_list {
    struct id *ids;
    char (*texts)[TEXT_BYTES];
    uint32_t count;
};

static struct id_list id_list_new(uint64_t room)
{
    return (struct id_list){calloc(room + 1, sizeof(struct id)), calloc(room + 1, TEXT_BYTES), 0};
}

static void id_list_free(struct id_list list)
{
    free(list.ids);
    free(list.texts);
}

static void add_text(struct id_list *list, const char *format, int padding, int number)
{
    char *text = list->texts[list->count];
    list->ids[list->count++] = id_from_text(text, (size_t)sprintf(text, format, padding, number));
}

static int compare_ids(const void *a, const void *b)
{
    return id_compare(*(const struct id *)a, *(const struct id *)b);
}

static struct id listed_id(const void *ids, uint32_t number)
{
    return ((const struct id *)ids)[number];
}

/* Numbers them in order, as a reader does. */
static struct ids *distinct_ids(struct live *live, const struct id_list *list)
{
    struct id *sorted = calloc(list->count + 1, sizeof *sorted);
    memcpy(sorted, list->ids, list->count * sizeof *sorted);
    qsort(sorted, list->count, sizeof *sorted, compare_ids);
    struct id_choice choice = {listed_id, sorted, NULL, 0};
    for (uint32_t i = 0; i < list->count; i++)
        if (i == 0 || id_compare(sorted[choice.count - 1], sorted[i]) != 0)
            sorted[choice.count++] = sorted[i];
    struct ids *ids = ids_choose(&choice, live->work);
    ck_assert_ptr_nonnull(ids);
    free(sorted);
    return ids;
}

static uint32_t number_of(const struct ids *ids, struct id id)
{
    uint32_t number = NO_LABEL;
    ids_find(ids, id, &number);
    return number;
}

static struct property *random_weights(struct live *live, struct edge_block block)
{
    struct overlay *by_edge = overlay_new(block.count, &live->budget, &live->err);
    by_edge->count = 0;
    for (const struct edge *edge = block.edges; edge < block.edges + block.count; edge++) {
        by_edge->keys[by_edge->count] = edge_key(*edge);
        by_edge->values[by_edge->count].real = (double)random_below(&live->random, 64) / 4;
        by_edge->count += edge->source != edge->target;
    }
    struct property *weights = property_of_edges(by_edge, 0, &live->budget, &live->err);
    overlay_free(by_edge);
    return weights;
}

/* `others`, unless it is NULL, are further vertices. */
static struct batch_input random_edges(struct live *live, uint64_t count, bool directed,
                                       bool weighted, const struct ids *others)
{
    uint32_t other_count = others ? ids_count(others) : 0;
    struct id_list ends = id_list_new(2 * count + other_count);
    while (ends.count < 2 * count) {
        int number = (int)random_below(&live->random, live->id_span);
        if (number % 3)
            ends.ids[ends.count++] = (struct id){.integer = (number % 2 ? number : -number) * 5};
        else
            add_text(&ends, "é%0*d", live->style.padding, number);
    }
    for (uint32_t i = 0; i < other_count; i++)
        ends.ids[ends.count++] = ids_get(others, i);
    struct ids *ids = distinct_ids(live, &ends);
    struct edge_block *block = malloc(sizeof *block);
    *block = (struct edge_block){calloc(count + 1, sizeof(struct edge)), count};
    for (uint64_t i = 0; i < count; i++)
        block->edges[i] =
            (struct edge){number_of(ids, ends.ids[2 * i]), number_of(ids, ends.ids[2 * i + 1])};
    id_list_free(ends);
    return (struct batch_input){{block, 1, count, ids_count(ids), directed},
                                ids,
                                .weights = weighted ? random_weights(live, *block) : NULL};
}

/* Row i has the label texts[text_of_row[i]], or none. */
static struct property *make_labels(struct live *live, const struct id_list *texts,
                                    const uint32_t *text_of_row, uint32_t rows)
{
    struct ids *sorted = distinct_ids(live, texts);
    size_t bytes = 0;
    for (uint32_t code = 0; code < ids_count(sorted); code++)
        bytes += property_text_bytes(ids_get(sorted, code));
    struct property_draft draft;
    ck_assert(
        property_draft_begin(&draft, ids_count(sorted), bytes, rows, &live->budget, &live->err));
    while (draft.added < ids_count(sorted))
        property_draft_add(&draft, ids_get(sorted, draft.added));
    for (uint32_t row = 0; row < rows; row++)
        if (text_of_row[row] != NO_LABEL)
            draft.sizes[draft.codes[row] = number_of(sorted, texts->ids[text_of_row[row]])]++;
    ids_free(sorted);
    return draft.property;
}

/* The rows' ids rise, so each row is a vertex of the input. */
static struct batch_input random_labels(struct live *live, uint32_t rows)
{
    static const char *const usual[] = {"", "7", "-3", "User", "Café", "007"};
    struct id_list vertices = id_list_new(rows), texts = id_list_new(rows);
    uint32_t *text_of_row = calloc(rows + 1, sizeof *text_of_row);
    for (uint32_t row = 0; row < rows; row++) {
        const char *text = usual[random_below(&live->random, sizeof usual / sizeof *usual)];
        text_of_row[row] = *text ? texts.count : NO_LABEL;
        if (*text && live->style.new_labels)
            add_text(&texts, "L%0*d", live->style.padding,
                     (int)random_below(&live->random, live->style.new_labels));
        else if (*text)
            texts.ids[texts.count++] = id_from_text(text, strlen(text));
        vertices.ids[vertices.count++].integer =
            (int64_t)(row * 4 + random_below(&live->random, 4)) * 5 - 60;
    }
    struct batch_input input = {.ids = distinct_ids(live, &vertices),
                                .gives_labels = true,
                                .labels = texts.count ? make_labels(live, &texts, text_of_row, rows)
                                                      : NULL};
    id_list_free(vertices);
    id_list_free(texts);
    free(text_of_row);
    return input;
}

static void free_batch(struct batch *batch)
{
    const struct batch_input inputs[] = {batch->deletes, batch->inserts, batch->labels};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        if (inputs[i].edges.blocks)
            free(inputs[i].edges.blocks->edges);
        free(inputs[i].edges.blocks);
        ids_free((struct ids *)inputs[i].ids);
        property_free((struct property *)inputs[i].labels);
        property_free((struct property *)inputs[i].weights);
    }
    counted_free(batch->reweighed.items);
}

void live_open(struct live *live, int kind, uint32_t vertices, uint64_t edges)
{
    *live =
        (struct live){.budget.limit = UINT64_C(1) << 32,
                      .work = {&live->budget, &live->control, &live->err},
                      .random = 77 + (uint64_t)kind,
                      .id_span = vertices,
                      .style = {.inserts = 30, .deletes = 60, .labels = UINT64_MAX, .new_ids = 1}};
    ck_assert_ptr_nonnull(live->engine = cpu_engine_open(UINT64_C(1) << 30, &live->err));
    ck_assert_ptr_nonnull(live->stream = live->engine->ops->stream_open(live->engine, &live->err));
    live->stream->control = &live->control;
    bool directed = kind & LIVE_DIRECTED, weighted = kind & LIVE_WEIGHTED;
    struct batch first = {.labels = random_labels(live, 5)};
    first.inserts = random_edges(live, edges, directed, weighted, first.labels.ids);
    struct annotations empty = {
        ids_range(0, 0),
        .weights =
            weighted ? random_weights(live, (struct edge_block){&(struct edge){0}, 0}) : NULL};
    ck_assert(batch_resolve(&first, &empty, directed, &live->annotations, live->work));
    ck_assert_ptr_nonnull(
        live->graph = live->engine->ops->build(live->stream, &first.inserts.edges, &live->err));
    annotations_free(&empty);
    free_batch(&first);
}

void live_close(struct live *live)
{
    annotations_free(&live->annotations);
    live->engine->ops->graph_free(live->engine, live->graph);
    live->engine->ops->stream_close(live->stream);
    live->engine->ops->close(live->engine);
    ck_assert_uint_eq(budget_used(&live->budget), 0);
}

static struct batch random_batch(struct live *live)
{
    struct batch batch = {0};
    struct live_style style = live->style;
    uint64_t inserts = random_below(&live->random, style.inserts);
    uint64_t deletes = random_below(&live->random, style.deletes);
    uint64_t labels =
        random_below(&live->random, style.labels < live->id_span ? style.labels : live->id_span);
    live->id_span += style.new_ids;
    if (inserts % 5)
        batch.inserts =
            random_edges(live, inserts, live->graph->directed, live->annotations.weights, NULL);
    if (deletes % 5)
        batch.deletes = random_edges(live, deletes, live->graph->directed, false, NULL);
    if (labels % 2)
        batch.labels = random_labels(live, (uint32_t)labels);
    return batch;
}

struct record live_update(struct live *live, struct record_key key)
{
    const struct engine_ops *ops = live->engine->ops;
    struct batch batch = random_batch(live);
    struct annotations next;
    struct record record;
    ck_assert(batch_resolve(&batch, &live->annotations, live->graph->directed, &next, live->work));
    ck_assert(record_encode(&record, key, &batch, live->graph->vertices, &next, live->work));
    struct update_job job = {batch.deletes.edges, batch.inserts.edges,
                             .vertices = ids_count(next.ids)};
    job.allowed_bytes = ops->update_bytes(live->engine, live->graph, &job).most;
    struct graph *updated = ops->update(live->stream, live->graph, &job, &live->err);
    ck_assert_msg(updated, "%s", live->err.message);
    ops->graph_free(live->engine, live->graph);
    annotations_free(&live->annotations);
    free_batch(&batch);
    live->graph = updated;
    live->annotations = next;
    return record;
}

struct snapshot live_snapshot(struct live *live)
{
    return (struct snapshot){
        live->engine->ops->to_image(live->stream, live->graph, &live->budget, &live->err),
        annotations_retain(&live->annotations)};
}

static const char *label_of(struct live *live, struct property *property, uint32_t vertex)
{
    ck_assert(property_flatten(property, live->work));
    const struct labels *labels = labels_of(property);
    return labels && labels->of_vertex[vertex] != NO_LABEL
               ? labels_text(labels, labels->of_vertex[vertex])
               : "";
}

static void expect_same_vertices(struct live *live, const struct annotations *found)
{
    const struct annotations *wanted = &live->annotations;
    struct id_places a, b;
    ck_assert(ids_places(wanted->ids, &a, live->work));
    ck_assert(ids_places(found->ids, &b, live->work));
    ck_assert_uint_eq(ids_longest_name(found->ids), ids_longest_name(wanted->ids));
    for (uint32_t vertex = 0, looked_up; vertex < live->graph->vertices; vertex++)
        if (!ids_find(found->ids, ids_get(wanted->ids, vertex), &looked_up) ||
            looked_up != vertex || id_place_of(a, vertex) != id_place_of(b, vertex) ||
            strcmp(label_of(live, wanted->labels, vertex), label_of(live, found->labels, vertex)))
            ck_abort_msg("vertex %u differs", vertex);
}

static void expect_same_weights(struct live *live, struct property *found)
{
    struct property *wanted = live->annotations.weights;
    ck_assert(!found == !wanted);
    if (!found || !wanted)
        return;
    ck_assert(property_flatten(wanted, live->work));
    ck_assert(property_flatten(found, live->work));
    ck_assert_uint_eq(found->length, wanted->length);
    ck_assert(memcmp((const void *)weights_of(found), (const void *)weights_of(wanted),
                     wanted->length * sizeof(double)) == 0);
}

void live_expect_same(struct live *live, struct snapshot *found)
{
    struct snapshot wanted = live_snapshot(live);
    const struct graph_image *a = wanted.image, *b = found->image;
    ck_assert(a->vertices == b->vertices && a->arcs == b->arcs && a->directed == b->directed);
    ck_assert(memcmp(a->offsets, b->offsets, (a->vertices + 1) * sizeof *a->offsets) == 0);
    ck_assert(memcmp(a->neighbours, b->neighbours, a->arcs * sizeof *a->neighbours) == 0);
    expect_same_vertices(live, &found->annotations);
    expect_same_weights(live, found->annotations.weights);
    snapshot_free(&wanted);
    snapshot_free(found);
}

int live_file(struct live *live, struct snapshot snapshot)
{
    int fd = memfd_create("snapshot", 0);
    uint64_t bytes;
    ck_assert(snapshot_measure(&snapshot, &bytes, live->work));
    ck_assert(snapshot_write(fd, &snapshot, LIVE_STAMP, live->work));
    ck_assert_uint_eq(lseek(fd, 0, SEEK_END), bytes);
    snapshot_free(&snapshot);
    return fd;
}

static bool add_copy(struct replay *replay, int version, struct record record, unsigned char **copy)
{
    unsigned char *bytes =
        counted_extend(replay->work.budget, *copy, record.length, replay->work.err);
    if (!bytes)
        return false;
    record.bytes = *copy = memcpy(bytes, record.bytes, record.length);
    return replay_add(replay, (struct record_key){LIVE_GRAPH, (uint64_t)version}, record);
}

bool live_replay(struct live *live, struct live_log *log, struct budget *budget,
                 struct snapshot *found)
{
    struct host_work work = {budget, &live->control, &live->err};
    log->options.most_vertices = live->graph->vertices;
    if (!snapshot_read(log->fd, &log->options, found, work))
        return false;
    struct replay replay = replay_begin(found, &log->options, live->annotations.weights, work);
    unsigned char *copy = NULL;
    bool ok = true;
    for (int i = 0; ok && i < log->count; i++)
        ok = add_copy(&replay, i, log->records[i], &copy);
    counted_free(copy);
    ok = ok && (log->count == 0 || replay_finish(&replay));
    log->footprint = replay.footprint;
    replay_free(&replay);
    if (!ok)
        snapshot_free(found);
    return ok;
}
