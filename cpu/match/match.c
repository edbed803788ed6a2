#include "cpu/match/census/census.h"
#include "cpu/match/search/search.h"

struct cpu_match {
    struct match_run base;
    struct census *census; /* One of these two. */
    struct search *search;
    uint64_t slices;
    double done;          /* Never falls, and stays below 1 while the last work is still in hand. */
    struct arrays arrays; /* The run itself is the first of them. */
};

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct match_query *query = args->query;
    const struct cpu_tuning *tuning = &cpu_engine_of(engine)->tuning;
    const struct cpu_graph *graph = (const struct cpu_graph *)args->graph;
    return array_bytes(1, sizeof(struct cpu_match)) +
           (query->plan->formula ? census_bytes : search_bytes)(tuning, graph, query);
}

static void end_match(struct call *call, struct cpu_match *match)
{
    if (match->census)
        census_end(call, match->census);
    arrays_free(call, &match->arrays);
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
    *match = (struct cpu_match){.arrays = arrays};
    if (query->plan->formula)
        match->census = census_start(&call, &match->arrays, graph, query);
    else
        match->search = search_start(&call, &match->arrays, graph, query);
    if (call.failed) {
        end_match(&call, match);
        return NULL;
    }
    if (query->is_distributed) {
        match->base.base.finished = true;
        match->base.base.fingerprint = match->census
                                           ? census_fingerprint(match->census, args->graph)
                                           : search_fingerprint(match->search, args->graph);
    }
    return &match->base.base;
}

/* What a slice adds to a hopeless job is lost in rounding. So a thousandth of what remains is given
 * to the slices themselves, ever more slowly, and a watcher can tell that the job is alive. */
static double with_sign_of_life(double done, uint64_t slices)
{
    const double fraction = 1e-3, slices_for_half = 1e3;
    return done + (1 - done) * fraction * (double)slices / ((double)slices + slices_for_half);
}

static bool step(struct stream *stream, struct run *under_way, struct chunk *rows,
                 struct error *err)
{
    struct match_run *run = (struct match_run *)under_way;
    struct call call = call_on(stream, err);
    struct cpu_match *match = (struct cpu_match *)run;
    if (!(match->census ? census_slice(&call, match->census, run)
                        : search_slice(&call, match->search, rows, run)))
        return false;
    double done = match->census ? run->base.progress : search_done(match->search);
    const double nearly_all = 0.999;
    match->done = fmax(match->done, fmin(done, nearly_all));
    run->base.progress = run->base.finished ? 1 : with_sign_of_life(match->done, ++match->slices);
    return true;
}

static bool take_piece(struct stream *stream, struct run *run, const struct job_piece *piece,
                       struct error *err)
{
    struct cpu_match *match = (struct cpu_match *)run;
    if (!control_check(stream->control, err))
        return false;
    run->finished =
        !(match->census ? census_take(match->census, piece) : search_take(match->search, piece));
    run->progress = run->finished ? 1 : 0;
    match->done = 0;
    match->slices = 0;
    return true;
}

static bool split(struct stream *stream, struct run *run, struct job_piece *piece,
                  struct error *err)
{
    struct cpu_match *match = (struct cpu_match *)run;
    if (!control_check(stream->control, err))
        return false;
    if (match->census)
        census_split(match->census, piece);
    else
        search_split(match->search, piece);
    return true;
}

static void close_match(struct stream *stream, struct run *run)
{
    struct call call = call_on(stream, NULL);
    end_match(&call, (struct cpu_match *)run);
}

const struct job_impl cpu_match = {bytes, NULL,        open_match, step,
                                   NULL,  close_match, take_piece, split};
