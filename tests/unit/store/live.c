#include "tests/unit/store/live.h"

#include "cpu/cpu.h"
#include "graph/ids_table.h"
#include "runtime/counted.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static struct id random_id(struct live *live, char *text)
{
    int number = (int)random_below(&live->random, live->id_span);
    if (number % 3)
        return (struct id){.integer = (number % 2 ? number : -number) * 5};
    return (struct id){.name = text,
                       .length = (size_t)sprintf(text, "é%0*d", live->style.padding, number)};
}

static bool random_edge(void *context, uint64_t index, struct id ends[2], struct error *err)
{
    (void)index, (void)err;
    struct live *live = context;
    for (int end = 0; end < 2; end++)
        ends[end] = random_id(live, live->texts[end]);
    return true;
}

static bool random_weight(void *context, uint64_t index, double *weight, struct error *err)
{
    (void)index, (void)err;
    *weight = (double)random_below(&((struct live *)context)->random, 64) / 4;
    return true;
}

/* Rows must not disagree about a vertex, so each has its own. */
static bool random_label(void *context, uint64_t index, struct id row[2], struct error *err)
{
    static const char *const texts[] = {"", "7", "-3", "User", "Café", "007"};
    (void)err;
    struct live *live = context;
    const char *text = texts[random_below(&live->random, sizeof texts / sizeof *texts)];
    if (live->style.new_labels && text[0]) {
        sprintf(live->texts[1], "L%0*d", live->style.padding,
                (int)random_below(&live->random, live->style.new_labels));
        text = live->texts[1];
    }
    row[0] = (struct id){.integer = (int64_t)(index * 4 + random_below(&live->random, 4)) * 5 - 60};
    row[1] = (struct id){.name = text, .length = strlen(text)};
    return true;
}

static void read_edges(struct live *live, uint64_t count, bool directed, bool weighted,
                       struct read_result *result)
{
    ck_assert(read_inline(random_edge, live, "edges", count, directed, &live->budget,
                          &live->control, result, &live->err));
    ck_assert(!weighted || read_inline_weights(random_weight, live, "edges", REPEATS_AUTO,
                                               &live->control, result, &live->err));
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
    struct read_result input;
    read_edges(live, edges, kind & LIVE_DIRECTED, kind & LIVE_WEIGHTED, &input);
    ck_assert(read_inline_labels(random_label, live, 5, &live->control, &input, &live->err));
    ck_assert_ptr_nonnull(live->graph =
                              live->engine->ops->build(live->stream, &input.edges, &live->err));
    live->annotations = (struct annotations){ids_retain(input.ids), labels_retain(input.labels),
                                             weights_retain(input.weights)};
    read_result_free(&input);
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
        read_edges(live, inserts, live->graph->directed, live->annotations.weights, &batch.inserts);
    if (deletes % 5)
        read_edges(live, deletes, live->graph->directed, false, &batch.deletes);
    if (labels % 2)
        ck_assert(batch_read_inline_labels(&batch, random_label, live, labels, &live->budget,
                                           &live->control, &live->err));
    return batch;
}

struct record live_update(struct live *live, struct record_key key)
{
    const struct engine_ops *ops = live->engine->ops;
    struct batch batch = random_batch(live);
    struct annotations next;
    struct record record;
    ck_assert(batch_resolve(&batch, &live->annotations, live->graph->directed, &live->budget,
                            &live->control, &next, &live->err));
    ck_assert(record_encode(&record, key, &batch, live->graph->vertices, &next, live->work));
    struct update_job job = {batch.deletes.edges, batch.inserts.edges,
                             .vertices = ids_count(next.ids)};
    job.allowed_bytes = ops->update_bytes(live->engine, live->graph, &job).most;
    struct graph *updated = ops->update(live->stream, live->graph, &job, &live->err);
    ck_assert_msg(updated, "%s", live->err.message);
    ops->graph_free(live->engine, live->graph);
    annotations_free(&live->annotations);
    batch_free(&batch);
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

static const char *label_of(struct live *live, struct labels *labels, uint32_t vertex)
{
    ck_assert(labels_flatten(labels, &live->budget, &live->control, &live->err));
    return labels && labels->of_vertex[vertex] != NO_LABEL
               ? labels_text(labels, labels->of_vertex[vertex])
               : "";
}

static void expect_same_vertices(struct live *live, const struct annotations *found)
{
    const struct annotations *wanted = &live->annotations;
    struct id_places a, b;
    ck_assert(ids_places(wanted->ids, &live->budget, &live->control, &a, &live->err));
    ck_assert(ids_places(found->ids, &live->budget, &live->control, &b, &live->err));
    ck_assert_uint_eq(ids_longest_name(found->ids), ids_longest_name(wanted->ids));
    for (uint32_t vertex = 0, looked_up; vertex < live->graph->vertices; vertex++)
        if (!ids_find(found->ids, ids_get(wanted->ids, vertex), &looked_up) ||
            looked_up != vertex || id_place_of(a, vertex) != id_place_of(b, vertex) ||
            strcmp(label_of(live, wanted->labels, vertex), label_of(live, found->labels, vertex)))
            ck_abort_msg("vertex %u differs", vertex);
}

static void expect_same_weights(struct live *live, struct weights *found)
{
    struct weights *wanted = live->annotations.weights;
    ck_assert(!found == !wanted);
    if (!found || !wanted)
        return;
    ck_assert(weights_flatten(wanted, &live->budget, &live->control, &live->err));
    ck_assert(weights_flatten(found, &live->budget, &live->control, &live->err));
    ck_assert_uint_eq(found->count, wanted->count);
    ck_assert(memcmp((const void *)found->of_edge, (const void *)wanted->of_edge,
                     wanted->count * sizeof(double)) == 0);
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
    struct batch_work work = {budget, &live->control, &live->err};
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
