#include "tests/unit/engine/answers.h"

#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/tree_oracle.h"
#include "tests/unit/engine/trial.h"

#include <inttypes.h>
#include <stdlib.h>

static void note(struct answer *answer, uint64_t word)
{
    if (answer->count == answer->capacity) {
        answer->capacity = 2 * answer->capacity + 16;
        answer->words = realloc(answer->words, answer->capacity * sizeof *answer->words);
        if (!answer->words)
            abort();
    }
    answer->words[answer->count++] = word;
}

static void note_vertex(struct answer *answer, struct question question, uint32_t vertex)
{
    bool is_vertex = vertex < question.version->model.vertices;
    note(answer, is_vertex ? id_place_of(question.places, vertex) : vertex);
}

static void note_triangle_rows(struct rig *rig, struct question question, struct triangle_run *run,
                               struct answer *answer)
{
    struct error err = {0};
    uint64_t first = question.turn % 2 ? run->base.total_rows / 3 : 0,
             count = run->base.total_rows - 2 * first;
    struct triangle_rows rows = {first,
                                 count,
                                 output_array(count, sizeof *rows.vertices),
                                 output_array(count, sizeof *rows.vertex_triangles),
                                 output_array(count, sizeof *rows.clustering),
                                 output_array(count, sizeof *rows.sources),
                                 output_array(count, sizeof *rows.targets),
                                 output_array(count, sizeof *rows.edge_triangles)};
    ck_assert_msg(triangles_rows(rig->stream, run, &rows, &err), "%s", err.message);
    for (uint64_t i = 0; i < count; i++)
        if (question.kind == JOB_VERTEX_ROWS) {
            note_vertex(answer, question, rows.vertices[i]);
            note(answer, (uint64_t)(rows.clustering[i] * 0x1p52));
            note(answer, rows.vertex_triangles[i]);
        } else {
            note_vertex(answer, question, rows.sources[i]);
            note_vertex(answer, question, rows.targets[i]);
            note(answer, rows.edge_triangles[i]);
        }
    free(rows.vertices);
    free(rows.clustering);
    free(rows.vertex_triangles);
    free(rows.sources);
    free(rows.targets);
    free(rows.edge_triangles);
}

static void ask_triangles(struct rig *rig, struct question question, struct answer *answer)
{
    struct error err = {0};
    struct graph *graph = question.version->graph;
    struct triangle_query query = nth_query(question.turn * 7 % ALL_QUERIES);
    query.per = question.kind == JOB_TOTAL       ? PER_GRAPH
                : question.kind == JOB_EDGE_ROWS ? PER_EDGE
                                                 : PER_VERTEX;
    query.places = question.places;
    answer->bound = triangles_bytes(rig->engine, graph, &query);
    struct triangle_run *run = triangles_prepare(rig->stream, graph, &query, &err);
    ck_assert_msg(run && try_units(rig->stream, run, 0, run->units, &err), "%s", err.message);
    note(answer, run->triangles);
    if (query.per != PER_GRAPH)
        note_triangle_rows(rig, question, run, answer);
    triangles_free(rig->stream, run);
}

/* They depend only on the places of the ends, and their sums round. */
static double *weights_of(struct question question)
{
    const struct sample *model = &question.version->model;
    double *weights = output_array(model->count, sizeof *weights);
    for (size_t i = 0; i < model->count; i++) {
        uint64_t from = id_place_of(question.places, model->edges[i].source);
        uint64_t to = id_place_of(question.places, model->edges[i].target);
        weights[i] = (double)((from * to + from + to + model->directed * to) % 23) / 7;
    }
    return weights;
}

/* The order of the rows is checked here, as it follows from the scores. */
static void note_scores(struct question question, const struct pagerank_rows *rows,
                        struct answer *answer)
{
    answer->scores = calloc(rows->count + 1, sizeof *answer->scores);
    for (uint64_t i = 0; i < rows->count; i++) {
        if (rows->vertices[i] >= rows->count)
            ck_abort_msg("row %" PRIu64 " has vertex %u", i, rows->vertices[i]);
        uint32_t place = id_place_of(question.places, rows->vertices[i]);
        answer->scores[place] = rows->scores[i];
        if (i > 0 && (rows->scores[i - 1] < rows->scores[i] ||
                      (rows->scores[i - 1] == rows->scores[i] &&
                       id_place_of(question.places, rows->vertices[i - 1]) >= place)))
            ck_abort_msg("%s: row %" PRIu64 " belongs before the one above",
                         question.version->model.name, i);
    }
}

static void ask_pagerank(struct rig *rig, struct question question, struct answer *answer)
{
    struct error err = {0};
    struct graph *graph = question.version->graph;
    uint32_t favoured = id_vertex_at(question.places, graph->vertices / 2);
    double *weights = question.kind == JOB_WEIGHTED_PAGERANK ? weights_of(question) : NULL;
    struct pagerank_query query = {
        .damping = 0.85,
        .max_iterations = 3,
        .double_precision = question.turn % 3 != 2,
        .weights = weights,
        .personalization = {question.turn % 2, &favoured, &(double){1}},
        .places = question.places,
    };
    answer->bound = pagerank_bytes(rig->engine, graph, &query);
    struct pagerank_run *run = pagerank_prepare(rig->stream, graph, &query, &err);
    ck_assert_msg(run, "%s", err.message);
    while (!run->base.finished)
        ck_assert_msg(pagerank_run(rig->stream, run, &err), "%s", err.message);
    struct pagerank_rows rows = {0, graph->vertices,
                                 output_array(graph->vertices, sizeof(uint32_t)),
                                 output_array(graph->vertices, sizeof(double))};
    ck_assert_msg(pagerank_rows(rig->stream, run, &rows, &err), "%s", err.message);
    note(answer, run->iterations);
    note_scores(question, &rows, answer);
    pagerank_free(rig->stream, run);
    free(rows.vertices);
    free(rows.scores);
    free(weights);
}

static void ask_tree(struct rig *rig, struct question question, struct answer *answer)
{
    struct error err = {0};
    struct graph *graph = question.version->graph;
    uint32_t vertices = graph->vertices;
    struct tree_job job = {
        .root = question.turn % 2 ? id_vertex_at(question.places, vertices / 2) : NO_NODE,
        .places = question.places,
        .parents = output_array(vertices, sizeof(uint32_t)),
        .depths = output_array(vertices, sizeof(uint32_t)),
        .preorders = output_array(vertices, sizeof(uint32_t)),
        .sizes = output_array(vertices, sizeof(uint32_t)),
    };
    answer->bound = bytes_of_job(rig->engine, JOB_rank_tree, graph, &(struct tree_job){0});
    bool rooted = compute_job(rig->stream, JOB_rank_tree, graph, &job, &err);
    ck_assert_msg(rooted || (err.kind == ERR_BAD_INPUT &&
                             lies_on_a_cycle(&question.version->model, job.fault.node)),
                  "%s", err.message);
    note(answer, rooted ? job.trees : job.fault.kind);
    for (uint32_t place = 0; rooted && place < vertices; place++) {
        uint32_t vertex = id_vertex_at(question.places, place);
        note_vertex(answer, question, job.parents[vertex]);
        note(answer, job.depths[vertex]);
        note(answer, job.preorders[vertex]);
        note(answer, job.sizes[vertex]);
    }
    free(job.parents);
    free(job.depths);
    free(job.preorders);
    free(job.sizes);
}

static void ask_lists(struct rig *rig, struct question question, struct answer *answer)
{
    struct error err = {0};
    const struct graph *graph = question.version->graph;
    uint32_t *ranks = output_array(graph->vertices, sizeof *ranks);
    struct list_job job = {.count = graph->vertices,
                           .ranks = ranks,
                           .heads = output_array(graph->vertices, sizeof(uint32_t))};
    answer->bound = bytes_of_job(rig->engine, JOB_rank_list, graph, &job);
    bool ranked = compute_job(rig->stream, JOB_rank_list, graph, &job, &err);
    ck_assert_msg(ranked || err.kind == ERR_BAD_INPUT, "%s", err.message);
    note(answer, ranked ? job.lists : (uint64_t)job.fault.kind << 32 | job.fault.node);
    for (uint32_t vertex = 0; ranked && vertex < graph->vertices; vertex++) {
        note(answer, ranks[vertex]);
        note(answer, job.heads[vertex]);
    }
    free(ranks);
    free(job.heads);
}

static void ask_match(struct rig *rig, struct question question, struct answer *answer)
{
    struct subject subject = {.name = "a version", .rig = rig, .graph = question.version->graph};
    bool searching = question.kind == JOB_SEARCH;
    struct pattern pattern = searching           ? shape_clique(3)
                             : question.turn % 2 ? shape_cycle(4)
                                                 : shape_book(4);
    if (searching && subject.graph->directed)
        shape_add_arc(&pattern, 0, 1);
    struct match_plan plan = plan_of(&subject, &pattern, searching ? BY_SEARCH : BY_ANY_MEANS);
    struct match_query query = query_of(&subject, &plan, ample_bytes());
    answer->bound = match_bytes(rig->engine, subject.graph, &query);
    struct error err = {0};
    struct match_run run = {0};
    ck_assert_msg(try_match(&subject, &query, &run, &err), "%s", err.message);
    ck_assert(!plan.formula || formula_evaluate(plan.formula, run.sums, &run.subgraphs));
    note(answer, run.subgraphs.words[0]);
}

struct answer answer_of(struct rig *rig, struct question question)
{
    static void (*const askers[JOB_KINDS])(struct rig *, struct question, struct answer *) = {
        [JOB_VERTEX_ROWS] = ask_triangles,
        [JOB_EDGE_ROWS] = ask_triangles,
        [JOB_PAGERANK] = ask_pagerank,
        [JOB_WEIGHTED_PAGERANK] = ask_pagerank,
        [JOB_TREE] = ask_tree,
        [JOB_TOTAL] = ask_triangles,
        [JOB_CENSUS] = ask_match,
        [JOB_SEARCH] = ask_match,
        [JOB_LISTS] = ask_lists,
    };
    struct answer answer = {0};
    askers[question.kind](rig, question, &answer);
    return answer;
}

void check_same_answer(struct question question, struct answer got, struct answer expected,
                       double tolerance)
{
    const struct sample *model = &question.version->model;
    ck_assert_msg(got.count == expected.count, "%s: job %d in turn %d has %zu words, not %zu",
                  model->name, question.kind, question.turn, got.count, expected.count);
    for (size_t i = 0; i < got.count; i++)
        if (got.words[i] != expected.words[i])
            ck_abort_msg("%s: word %zu of job %d in turn %d is %" PRIu64 ", not %" PRIu64,
                         model->name, i, question.kind, question.turn, got.words[i],
                         expected.words[i]);
    for (uint32_t place = 0; expected.scores && place < model->vertices; place++)
        if (!(fabs(got.scores[place] - expected.scores[place]) <=
              tolerance * expected.scores[place]))
            ck_abort_msg("%s: in job %d, turn %d, place %u scores %.17g, not %.17g", model->name,
                         question.kind, question.turn, place, got.scores[place],
                         expected.scores[place]);
    free(got.words);
    free(got.scores);
    free(expected.words);
    free(expected.scores);
}
