#include "cpu/triangles/hubs.h"

#include "cpu/runtime/team.h"

struct row_filling {
    const struct csr *csr;
    const struct hub_rows *hubs;
};

static cpu_index_filler fill_hub_rows;
static const struct cpu_index_type hub_rows_index = {
    {.name = "hub rows"}, sizeof(struct hub_rows), fill_hub_rows};

uint64_t hub_rows_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                        enum triangle_orientation orientation)
{
    if (indexes_peek(&graph->base.indexes, &hub_rows_index.base, orientation == ORIENT_ID))
        return 0;
    uint64_t words =
        smaller(hub_words_before(graph->base.vertices), tuning->hub_row_factor * graph->base.edges);
    return array_bytes(1, sizeof(struct hub_rows)) + array_bytes(words, sizeof(uint32_t));
}

/* Takes one step of the staircase after another, until the rows of one would be too sparse. */
static uint32_t count_hubs(const struct cpu_tuning *tuning, const struct csr *csr)
{
    uint32_t count = 0;
    while (count < csr->vertices) {
        uint32_t next = smaller(count + BLOCK_BITS, csr->vertices);
        uint64_t row_words = hub_words_before(next) - hub_words_before(count);
        if (row_words > tuning->hub_row_factor * (csr->offsets[next] - csr->offsets[count]))
            break;
        count = next;
    }
    return count;
}

static void fill_rows(void *context, struct team_range vertices)
{
    const struct row_filling *filling = context;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        bitset_fill((struct bitset){.words = hub_row(filling->hubs, vertex)},
                    list_of(filling->csr, vertex));
}

static bool fill_hub_rows(struct call *call, struct cpu_index *index, const void *csr)
{
    struct hub_rows *hubs = (struct hub_rows *)index;
    struct row_filling filling = {csr, hubs};
    hubs->count = count_hubs(call->tuning, csr);
    hubs->words =
        arrays_add_zeroed(call, &index->arrays, hub_words_before(hubs->count), sizeof *hubs->words);
    return team_for_lists(call, filling.csr->offsets, hubs->count, fill_rows, &filling);
}

const struct hub_rows *hub_rows_get(struct call *call, struct cpu_graph *graph,
                                    enum triangle_orientation orientation, const struct dag *dag)
{
    return cpu_index_get(call, &graph->base, &hub_rows_index, orientation == ORIENT_ID, &dag->csr);
}
