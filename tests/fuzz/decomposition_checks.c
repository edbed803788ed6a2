#include "tests/fuzz/decomposition_checks.h"

#include "query/decompose/decomposition.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

enum { VERTICES = 40, MOST_BYTES = 1 << 20 };

/* Two vertices are joined if their numbers add up to less than VERTICES, so degrees fall. */
static struct statistics skewed_statistics(void)
{
    uint64_t offsets[VERTICES + 1] = {0};
    uint32_t neighbours[VERTICES * VERTICES];
    for (uint32_t from = 0; from < VERTICES; from++) {
        offsets[from + 1] = offsets[from];
        for (uint32_t to = 0; from + to < VERTICES; to++)
            if (to != from)
                neighbours[offsets[from + 1]++] = to;
    }
    uint64_t edges = offsets[VERTICES] / 2;
    struct statistics statistics = {VERTICES, VERTICES - 1, edges, edges / 3,
                                    band_starts_of(VERTICES)};
    struct vertex_sample samples[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++)
        samples[i] = sample_at(offsets, neighbours, &statistics.starts, i);
    statistics_complete(&statistics, samples);
    return statistics;
}

struct reading {
    const struct decomposition *plan;
    uint32_t stage;
};

static void require_alive(void *context, uint16_t input)
{
    const struct reading *reading = context;
    uint32_t made = reading->plan->stage_of[input];
    REQUIRE(made < reading->stage && (made || !input));
    REQUIRE(reading->plan->stages[made].last_use >= reading->stage);
}

void check_decomposition(const struct pattern *pattern, int root)
{
    static const struct prices prices = {.node = 100,
                                         .flat_entry = 1,
                                         .step = {10},
                                         .teams = {8},
                                         .outer = 1,
                                         .list = 8,
                                         .inner = 1,
                                         .find = {1},
                                         .add = {2},
                                         .slot = 1};
    static const uint32_t sizes[] = {1, VERTICES / 4, VERTICES / 2};
    static struct statistics statistics;
    if (!statistics.vertices)
        statistics = skewed_statistics();
    struct decomposition *plan = decompose(&(struct decomposition_request){
        &(struct counted_pattern){*pattern, root}, 1, &statistics,
        &(struct labels){.count = COUNT(sizes), .sizes = sizes}, &prices, .most_cost = INFINITY,
        .most_bytes = MOST_BYTES, .control = &(struct control){0}});
    if (!plan)
        return;
    REQUIRE(plan->bytes <= MOST_BYTES && plan->total_count <= MAX_TOTALS);
    for (uint32_t stage = 1; stage < plan->stage_count; stage++)
        node_visit_inputs(plan, decomposition_node(plan, plan->stages[stage].node), require_alive,
                          &(struct reading){plan, stage});
    decomposition_free(plan);
}
