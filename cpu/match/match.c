#include "cpu/match/match.h"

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

uint64_t cpu_match_bytes(struct engine *engine, struct graph *base, const struct match_query *query)
{
    const struct cpu_tuning *tuning = &cpu_engine_of(engine)->tuning;
    const struct cpu_graph *graph = (const struct cpu_graph *)base;
    return array_bytes(1, sizeof(struct cpu_match)) +
           (query->plan->formula ? census_bytes : search_bytes)(tuning, graph, query);
}

static void end_match(struct call *call, struct cpu_match *match)
{
    if (match->census)
        census_end(call, match->census);
    arrays_free(call, &match->arrays);
}

struct match_run *cpu_match_prepare(struct stream *stream, struct graph *base,
                                    const struct match_query *query, struct error *err)
{
    struct call call = call_on(stream, err);
    struct cpu_graph *graph = (struct cpu_graph *)base;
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
        match->base.finished = true;
        match->base.fingerprint = match->census ? census_fingerprint(match->census, base)
                                                : search_fingerprint(match->search, base);
    }
    return &match->base;
}

/* What a slice adds to a hopeless job is lost in rounding. So a thousandth of what remains is given
 * to the slices themselves, ever more slowly, and a watcher can tell that the job is alive. */
static double with_sign_of_life(double done, uint64_t slices)
{
    const double share = 1e-3, slices_for_half = 1e3;
    return done + (1 - done) * share * (double)slices / ((double)slices + slices_for_half);
}

bool cpu_match_run(struct stream *stream, struct match_run *run, struct match_rows *rows,
                   struct error *err)
{
    struct call call = call_on(stream, err);
    struct cpu_match *match = (struct cpu_match *)run;
    if (!(match->census ? census_slice(&call, match->census, run)
                        : search_slice(&call, match->search, rows, run)))
        return false;
    double done = match->census ? run->progress : search_done(match->search);
    const double nearly_all = 0.999;
    match->done = fmax(match->done, fmin(done, nearly_all));
    run->progress = run->finished ? 1 : with_sign_of_life(match->done, ++match->slices);
    return true;
}

bool cpu_match_take(struct stream *stream, struct match_run *run, const struct match_piece *piece,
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

bool cpu_match_split(struct stream *stream, struct match_run *run, struct match_piece *piece,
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

void cpu_match_free(struct stream *stream, struct match_run *run)
{
    struct call call = call_on(stream, NULL);
    end_match(&call, (struct cpu_match *)run);
}
