/* Predicts, from one card, how long a cluster of them takes to count a pattern.
 *
 *     prediction SCALE PATTERN       in `kron SCALE 16`; prints a line of JSON for each case
 *
 * Each rank has a run of its own and a clock of its own. The ranks take turns on the card, one
 * slice at a time, and what a turn takes is added to its rank's clock. Work stealing and the turns
 * are the cluster's, so pieces are cut, assigned and split as they would be. Only the messages are
 * made up: each takes a fixed time. */
#include "cluster/messages.h"
#include "gpu/gpu.h"
#include "jobs/match/match.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DENSITY = 16, REPEATS = 3, MOST_RANKS = 64, SPARE_BYTES = 1 << 30 };
/* Ample for what can be on its way at once: a turn, a piece, requests, and reports or credits. */
enum { EVENTS_PER_RANK = 8 + CREDITS };

struct setting {
    uint32_t ranks;
    double latency_ms;
};

/* The first for each number of ranks is the prediction. The rest show what it depends on. */
static const struct setting settings[] = {
    {8, 0.1}, {8, 0.02}, {8, 0.25}, {64, 0.1}, {64, 0.02},
};

struct subject {
    struct stream *stream;
    struct graph *graph;
    struct match_plan plan;
    struct count subgraphs;
};

struct timing {
    double ms;      /* From the request to the answer. */
    double busy_ms; /* Of all ranks together. */
    uint64_t splits;
};

struct event {
    double at;
    enum { JOB_IS_OPEN, PIECE_COMES, REQUEST_COMES, CREDIT_COMES, TURN_ENDS, REPORT_COMES } kind;
    uint32_t rank;
    struct report report; /* A piece comes as its spare. */
};

struct rank {
    struct match_query query;
    struct run *run;
    struct rank_work work;
    struct assignment assignment;
    bool is_in_turn;
    int credits, owed_credits;
};

struct replay {
    struct stream *stream;
    struct setting setting;
    struct stealing stealing;
    struct rank ranks[MOST_RANKS];
    struct event events[EVENTS_PER_RANK * MOST_RANKS]; /* In the order of their making. */
    size_t event_count;
    double now;
};

static struct error err;

static void require(bool condition, const char *why)
{
    if (!condition) {
        fprintf(stderr, "%s\n", why);
        exit(EXIT_FAILURE);
    }
}

static void schedule(struct replay *replay, struct event event)
{
    require(replay->event_count < sizeof replay->events / sizeof event, "too many messages");
    replay->events[replay->event_count++] = event;
}

/* To or from work stealing, which is on rank 0. */
static void send_message(struct replay *replay, struct event event)
{
    event.at = replay->now + (event.rank ? replay->setting.latency_ms : 0);
    schedule(replay, event);
}

static struct event take_earliest(struct replay *replay)
{
    require(replay->event_count, "the ranks have stopped short of the end");
    struct event *earliest = replay->events, *end = replay->events + replay->event_count--;
    for (struct event *event = earliest; event < end; event++)
        earliest = event->at < earliest->at ? event : earliest;
    struct event taken = *earliest;
    memmove(earliest, earliest + 1, (size_t)(end - earliest - 1) * sizeof *earliest);
    return taken;
}

static void assign(void *context, uint32_t rank, const struct job_piece *piece)
{
    struct event event = {.kind = piece ? PIECE_COMES : REQUEST_COMES, .rank = rank};
    if (piece)
        event.report.spare = *piece;
    send_message(context, event);
}

static void start_turn_if_ready(struct replay *replay, uint32_t number)
{
    struct rank *rank = &replay->ranks[number];
    if (rank->is_in_turn || !rank->credits ||
        (rank->run->finished && !rank->assignment.piece.parts))
        return;
    struct event end = {.kind = TURN_ENDS, .rank = number};
    double started = now_ms();
    require(take_turn_at_piece(replay->stream, rank->run, &rank->assignment, NULL, &end.report,
                               &rank->work, &err),
            err.message);
    end.at = replay->now + now_ms() - started;
    schedule(replay, end);
    rank->assignment = (struct assignment){0};
    rank->is_in_turn = true;
    rank->credits--;
}

static void return_credits(struct replay *replay, uint32_t rank)
{
    for (; replay->ranks[rank].owed_credits; replay->ranks[rank].owed_credits--)
        send_message(replay, (struct event){.kind = CREDIT_COMES, .rank = rank});
}

static void admit_ranks(struct replay *replay)
{
    stealing_admit(&replay->stealing, replay->setting.ranks);
    for (uint32_t rank = 0; rank < replay->setting.ranks; rank++)
        return_credits(replay, rank);
}

static void handle(struct replay *replay, struct event event)
{
    struct rank *rank = &replay->ranks[event.rank];
    replay->now = event.at;
    if (event.kind == TURN_ENDS) {
        rank->is_in_turn = false;
        event.kind = REPORT_COMES;
        send_message(replay, event);
    } else if (event.kind == REPORT_COMES) {
        stealing_report(&replay->stealing, event.rank, &event.report);
        rank->owed_credits++;
        if (replay->stealing.admitted)
            return_credits(replay, event.rank);
    } else if (event.kind == JOB_IS_OPEN) {
        rank->assignment.piece = first_piece(event.rank, replay->setting.ranks);
        if (event.rank == 0)
            admit_ranks(replay);
    } else if (event.kind == CREDIT_COMES) {
        rank->credits++;
    } else {
        assignment_receive(&rank->assignment,
                           event.kind == PIECE_COMES ? &event.report.spare : NULL);
    }
    start_turn_if_ready(replay, event.rank);
}

static struct match_query query_for(const struct subject *subject, bool is_distributed)
{
    return (struct match_query){.plan = &subject->plan,
                                .spare_bytes = SPARE_BYTES,
                                .wanted_rows = UINT64_MAX,
                                .is_distributed = is_distributed};
}

static struct count subgraphs_from(const struct subject *subject, const struct match_run *totals)
{
    struct count subgraphs = totals->subgraphs;
    require(!subject->plan.formula ||
                formula_evaluate(subject->plan.formula, totals->sums, &subgraphs),
            "the sums are those of no graph");
    return subgraphs;
}

static struct run *open_match(const struct subject *subject, struct match_query *query)
{
    struct run *run =
        job_open(subject->stream, &(struct job_args){JOB_match, subject->graph, query}, &err);
    require(run, err.message);
    return run;
}

/* A follower starts once the command has come and it has prepared. Rank 0 waits for all outcomes.
 */
static void prepare_ranks(struct replay *replay, const struct subject *subject)
{
    double all_heard = 0;
    for (uint32_t number = 0; number < replay->setting.ranks; number++) {
        struct rank *rank = &replay->ranks[number];
        *rank = (struct rank){.query = query_for(subject, true), .credits = CREDITS};
        double started = now_ms(), latency = number ? replay->setting.latency_ms : 0;
        rank->run = open_match(subject, &rank->query);
        double prepared = latency + now_ms() - started;
        all_heard = fmax(all_heard, prepared + latency);
        if (number)
            schedule(replay, (struct event){prepared, JOB_IS_OPEN, .rank = number});
    }
    schedule(replay, (struct event){all_heard, JOB_IS_OPEN, .rank = 0});
}

static struct timing collect_ranks(struct replay *replay, const struct subject *subject)
{
    struct timing outcome = {replay->now, 0, 0};
    struct match_run whole = {0};
    for (struct rank *rank = replay->ranks; rank < replay->ranks + replay->setting.ranks; rank++) {
        jobs_on_ranks[JOB_match].how->add(&whole.base, rank->run);
        outcome.busy_ms += rank->work.busy_ms;
        outcome.splits += rank->work.splits;
        run_close(subject->stream, rank->run);
    }
    struct count found = subgraphs_from(subject, &whole);
    require(memcmp(&found, &subject->subgraphs, sizeof found) == 0,
            "the pieces do not add up to the whole");
    return outcome;
}

static struct timing run_shared(const struct subject *subject, struct setting setting)
{
    static struct replay replay;
    replay.stream = subject->stream;
    replay.setting = setting;
    replay.event_count = 0;
    prepare_ranks(&replay, subject);
    require(stealing_open(&replay.stealing, setting.ranks, setting.ranks, assign, &replay, &err),
            err.message);
    while (!replay.stealing.admitted || !stealing_is_finished(&replay.stealing))
        handle(&replay, take_earliest(&replay));
    stealing_close(&replay.stealing);
    return collect_ranks(&replay, subject);
}

/* Sets the subject's count. */
static struct timing run_alone(struct subject *subject)
{
    struct match_query query = query_for(subject, false);
    double started = now_ms();
    struct run *run = open_match(subject, &query);
    while (!run->finished)
        require(run->impl->step(subject->stream, run, NULL, &err), err.message);
    double ms = now_ms() - started;
    subject->subgraphs = subgraphs_from(subject, run_results(run));
    run_close(subject->stream, run);
    return (struct timing){ms, ms, 0};
}

static int compare_times(const void *a, const void *b)
{
    double first = ((const struct timing *)a)->ms, second = ((const struct timing *)b)->ms;
    return (first > second) - (first < second);
}

/* One rank runs the job unshared, as plain gqd does. */
static void measure(struct subject *subject, struct setting setting)
{
    struct timing outcomes[REPEATS];
    for (int i = 0; i < REPEATS; i++)
        outcomes[i] = setting.ranks == 1 ? run_alone(subject) : run_shared(subject, setting);
    qsort(outcomes, REPEATS, sizeof *outcomes, compare_times);
    struct timing median = outcomes[REPEATS / 2];
    char subgraphs[COUNT_DIGITS + 1];
    count_format(&subject->subgraphs, subgraphs);
    printf("{\"ranks\": %u, \"latency_ms\": %g, \"ms\": %.3f, "
           "\"busy_ms\": %.3f, \"splits\": %" PRIu64 ", \"subgraphs\": %s}\n",
           setting.ranks, setting.latency_ms, median.ms, median.busy_ms, median.splits, subgraphs);
    fflush(stdout);
}

static void make_plan(struct subject *subject, const char *text)
{
    struct named_pattern pattern;
    require(pattern_parse(&pattern, text, &err), err.message);
    struct plan_request request = {.pattern = &pattern.shape,
                                   .vertices = subject->graph->vertices,
                                   .edges = subject->graph->edges};
    require(plan_match(&subject->plan, &request, subject->stream->control, &err), err.message);
    pattern_free(&pattern);
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: prediction SCALE PATTERN");
    struct generator generator = {GENERATOR_KRON, (int)strtol(argv[1], NULL, 10), DENSITY};
    require(generator.scale >= 2 && generator.scale <= 30, "the scale must be from 2 to 30");
    struct engine *engine = gpu_engine_open(0, getenv("GQD_TUNING"), &err);
    require(engine, err.message);
    struct control control = {0};
    struct subject subject = {.stream = engine->ops->stream_open(engine, &err)};
    require(subject.stream, err.message);
    subject.stream->control = &control;
    subject.graph = engine->ops->generate(subject.stream, &generator, &err);
    require(subject.graph, err.message);
    make_plan(&subject, argv[2]);

    run_alone(&subject); /* Builds the indexes. */
    measure(&subject, (struct setting){1, 0});
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        measure(&subject, settings[i]);
    engine->ops->graph_free(engine, subject.graph);
    engine->ops->stream_close(subject.stream);
    engine->ops->close(engine);
    return EXIT_SUCCESS;
}
