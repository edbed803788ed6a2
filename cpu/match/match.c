#include "cpu/graph/fingerprint.h"
#include "cpu/match/decompose/decompose.h"
#include "cpu/match/search/search.h"
#include "cpu/match/summation/summation.h"
#include "jobs/match/progress.h"

struct cpu_match {
    struct match_run base;
    struct summation *summation; /* At most one of these two, and neither beside a decomposition. */
    struct search *search;
    struct decomposer decomposer;
    struct vertex_tally tally;
    bool only_plans;
    struct slice_progress progress;
    struct arrays arrays; /* The run itself is the first of them. */
};

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct match_query *query = args->query;
    const struct cpu_tuning *tuning = &cpu_engine_of(engine)->tuning;
    const struct cpu_graph *graph = (const struct cpu_graph *)args->graph;
    uint64_t statistics = query->counted_count ? array_bytes(2, sizeof(struct statistics)) : 0;
    return array_bytes(1, sizeof(struct cpu_match)) + tally_bytes(tuning, args->graph, query) +
           statistics +
           larger((query->plan->formula ? summation_bytes : search_bytes)(tuning, graph, query),
                  decomposer_bytes(tuning, graph, query));
}

static void end_match(struct stream *stream, struct call *call, struct cpu_match *match)
{
    if (match->summation)
        summation_end(call, match->summation);
    decomposer_free(stream, call, &match->decomposer);
    arrays_free(call, &match->arrays);
}

static uint64_t fingerprint_of(const struct cpu_match *match, const struct graph *graph)
{
    if (match->base.decomposition)
        return job_fingerprint("cpu decomposition", graph, &match->base.decomposition->fingerprint,
                               1);
    return match->summation ? summation_fingerprint(match->summation, graph)
                            : search_fingerprint(match->search, graph);
}

static struct run *open_match(struct stream *stream, const struct job_args *args, struct error *err)
{
    const struct match_query *query = args->query;
    struct call call = call_on(stream, err);
    struct cpu_graph *graph = (struct cpu_graph *)args->graph;
    struct arrays arrays = {0};
    struct cpu_match *match = arrays_add(&call, &arrays, 1, sizeof *match);
    if (!match)
        return NULL;
    *match = (struct cpu_match){.only_plans = query->only_plans, .arrays = arrays};
    if (query->counted_count)
        decomposer_begin(&call, &match->decomposer, graph, query);
    match->base.decomposition = match->decomposer.evaluation.plan;
    if (query->tally.columns) {
        tally_begin(&call, &match->arrays, &match->tally, args->graph, query);
        tally_opened(&match->base, args->graph);
    }
    if (query->plan->formula)
        match->summation = summation_start(&call, &match->arrays, graph, query);
    else if (!match->base.decomposition && !query->only_plans && !call.failed)
        match->search = search_start(&call, &match->arrays, graph, query);
    if (call.failed) {
        end_match(stream, &call, match);
        return NULL;
    }
    match->base.base.finished = query->is_distributed || query->only_plans;
    if (query->is_distributed && !query->only_plans)
        match->base.base.fingerprint = fingerprint_of(match, args->graph);
    else if (match->base.decomposition && !query->only_plans)
        evaluation_take(&match->decomposer.evaluation, &(struct job_piece){0, 1});
    return &match->base.base;
}

static bool run_slice(struct stream *stream, struct call *call, struct cpu_match *match,
                      struct chunk *rows)
{
    if (match->summation)
        return summation_slice(call, match->summation, &match->base);
    if (match->base.decomposition)
        return decomposer_slice(stream, call, &match->decomposer, &match->tally, &match->base);
    if (!match->tally.cells)
        return search_slice(call, match->search, rows, &match->base);
    if (!search_slice(call, match->search, &match->tally.listed, &match->base))
        return false;
    tally_add_listed(call, &match->tally);
    return !call->failed;
}

static bool step(struct stream *stream, struct run *under_way, struct chunk *rows,
                 struct error *err)
{
    struct match_run *run = (struct match_run *)under_way;
    struct call call = call_on(stream, err);
    struct cpu_match *match = (struct cpu_match *)run;
    if (!run_slice(stream, &call, match, rows))
        return false;
    double done = match->search        ? search_done(match->search)
                  : run->decomposition ? evaluation_progress(&match->decomposer.evaluation)
                                       : run->base.progress;
    progress_after_slice(&match->progress, done, &run->base);
    return true;
}

static bool take_piece(struct stream *stream, struct run *run, const struct job_piece *piece,
                       struct error *err)
{
    struct cpu_match *match = (struct cpu_match *)run;
    if (!control_check(stream->control, err))
        return false;
    if (match->only_plans)
        return true;
    if (match->base.decomposition)
        evaluation_take(&match->decomposer.evaluation, piece);
    run->finished = match->summation ? !summation_take(match->summation, piece)
                    : match->search  ? !search_take(match->search, piece)
                                     : evaluation_is_over(&match->decomposer.evaluation);
    run->progress = run->finished ? 1 : 0;
    match->progress = (struct slice_progress){0};
    return true;
}

static bool split(struct stream *stream, struct run *run, struct job_piece *piece,
                  struct error *err)
{
    struct cpu_match *match = (struct cpu_match *)run;
    if (!control_check(stream->control, err))
        return false;
    if (match->summation)
        summation_split(match->summation, piece);
    else if (match->search)
        search_split(match->search, piece);
    else
        evaluation_split(&match->decomposer.evaluation, piece);
    return true;
}

static void close_match(struct stream *stream, struct run *run)
{
    struct call call = call_on(stream, NULL);
    end_match(stream, &call, (struct cpu_match *)run);
}

static bool merge(struct stream *stream, struct run *run, struct error *err)
{
    struct call call = call_on(stream, err);
    return tally_merge(&call, &((struct cpu_match *)run)->tally, stream->peers);
}

static bool settle(struct stream *stream, struct run *run, struct error *err)
{
    struct call call = call_on(stream, err);
    struct cpu_match *match = (struct cpu_match *)run;
    return tally_settle(&call, &match->tally, &match->base);
}

static bool fill_rows(struct stream *stream, struct run *run, struct chunk *rows, struct error *err)
{
    struct call call = call_on(stream, err);
    return tally_fill_rows(&call, &((struct cpu_match *)run)->tally, rows);
}

const struct job_impl cpu_match = {bytes,       NULL,       open_match, step,  fill_rows,
                                   close_match, take_piece, split,      merge, settle};

extern const struct job_impl cpu_census __attribute__((alias("cpu_match")));
extern const struct job_impl cpu_cliques __attribute__((alias("cpu_match")));
