#include "cpu/triangles/hubs.h"

#include "cpu/runtime/team.h"

struct row_filling {
    const struct csr *csr;
    const struct hub_rows *hubs;
};

static cpu_index_filler fill_hub_rows, fill_hub_columns;
static const struct cpu_index_type hub_rows_index = {
    {.name = "hub rows"}, sizeof(struct hub_rows), fill_hub_rows};
static const struct cpu_index_type hub_columns_index = {
    {.name = "hub columns"}, sizeof(struct hub_rows), fill_hub_columns};

static uint64_t most_row_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph)
{
    uint64_t words =
        smaller(hub_words_before(graph->base.vertices), tuning->hub_row_factor * graph->base.edges);
    return array_bytes(1, sizeof(struct hub_rows)) + array_bytes(words, sizeof(uint32_t));
}

uint64_t hub_rows_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                        enum triangle_orientation orientation)
{
    return indexes_peek(&graph->base.indexes, &hub_rows_index.base, orientation == ORIENT_ID)
               ? 0
               : most_row_bytes(tuning, graph);
}

/* If the last step is not full, a column has up to a block more than the rows' mean. */
uint64_t hub_columns_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                           enum triangle_orientation orientation)
{
    return indexes_peek(&graph->base.indexes, &hub_columns_index.base, orientation == ORIENT_ID)
               ? 0
               : 2 * most_row_bytes(tuning, graph);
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

/* A range is a whole block of vertices, so no two threads write to one word. */
static void fill_columns(void *context, struct team_range vertices)
{
    const struct row_filling *filling = context;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        struct span list = list_of(filling->csr, vertex);
        for (uint32_t i = 0; i < list.length; i++)
            hub_column(filling->hubs, list.ids[i])[vertex / WORD_BITS] |= 1U << vertex % WORD_BITS;
    }
}

static bool fill_hub_columns(struct call *call, struct cpu_index *index, const void *csr)
{
    struct hub_rows *hubs = (struct hub_rows *)index;
    struct row_filling filling = {csr, hubs};
    uint64_t count = hubs->count = count_hubs(call->tuning, csr);
    uint64_t words =
        count * (divide_up(count, BLOCK_BITS) + 1) * BLOCK_WORDS - hub_words_before(count);
    hubs->words = arrays_add_zeroed(call, &index->arrays, words, sizeof *hubs->words);
    return team_for_ranges(call, count, BLOCK_BITS, fill_columns, &filling);
}

const struct hub_rows *hub_columns_get(struct call *call, struct cpu_graph *graph,
                                       enum triangle_orientation orientation, const struct dag *dag)
{
    return cpu_index_get(call, &graph->base, &hub_columns_index, orientation == ORIENT_ID,
                         &dag->csr);
}
