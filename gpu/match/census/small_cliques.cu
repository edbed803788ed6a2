/* Where a root's list has at most 32 members, a row of its matrix is one word and belongs to one
 * edge of the dag. So a thread makes the row of an edge, and then counts the cliques whose two last
 * vertices are that edge's ends. */
#include "gpu/match/census/cliques.cuh"

enum {
    WORD_BITS = 32,
    /* A task also makes the rows of the edges just before its own, which may share their root. */
    TASK_ROWS = 4 * BLOCK_THREADS,
    TASK_EDGES = TASK_ROWS - WORD_BITS,
    MOST_STEPS_PER_THREAD = 1 << 13,
};

static __device__ uint32_t make_row(const struct dag &dag, struct hub_rows hubs, uint64_t edge)
{
    struct span members = before_edge(dag, edge);
    uint32_t vertex = dag.targets[edge], row = 0;
    if (vertex < hubs.count) {
        const uint32_t *bits = hubs.words + vertex * hubs.row_words;
#pragma unroll 4
        for (uint32_t i = 0; i < members.length; i++)
            row |= (bits[members.ids[i] / 32] >> members.ids[i] % 32 & 1) << i;
        return row;
    }
    struct span list = successors(dag, vertex);
    if (list.length > MERGE_STEPS_PER_SEARCH * members.length) {
        for (uint32_t i = 0; i < members.length; i++)
            row |= (uint32_t)(span_find(list, members.ids[i]) != NOT_FOUND) << i;
        return row;
    }
    for (uint32_t i = 0, j = 0; i < members.length && j < list.length;) {
        uint32_t member = members.ids[i], listed = list.ids[j];
        row |= (uint32_t)(member == listed) << i;
        i += member <= listed;
        j += listed <= member;
    }
    return row;
}

static __device__ uint32_t edges_within(const uint32_t *rows, uint32_t members)
{
    uint32_t edges = 0;
    for (uint32_t rest = members & (members - 1); rest; rest &= rest - 1)
        edges += __popc(members & rows[__ffs((int)rest) - 1]);
    return edges;
}

static __device__ uint64_t cliques_within(const uint32_t *rows, uint32_t members, uint32_t size)
{
    if (size == 2)
        return edges_within(rows, members);
    uint32_t stack[WORD_BITS], depth = 0;
    uint64_t found = 0;
    for (;;) {
        if (!members || (uint32_t)__popc(members) < size - depth) {
            if (depth == 0)
                return found;
            members = stack[--depth];
            continue;
        }
        uint32_t last = WORD_BITS - 1 - __clz((int)members);
        members ^= 1U << last;
        if (size - depth == 3) {
            found += edges_within(rows, members & rows[last]);
        } else {
            stack[depth++] = members;
            members &= rows[last];
        }
    }
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    count_small(struct slice slice, struct portion tasks, struct dag dag, struct hub_rows hubs,
                uint32_t size, uint32_t length)
{
    __shared__ uint32_t rows[TASK_ROWS];
    uint64_t found = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t base = portion_task(tasks, at) * TASK_EDGES - WORD_BITS; /* May wrap below 0. */
        for (uint32_t i = threadIdx.x; i < TASK_ROWS; i += BLOCK_THREADS) {
            bool is_small =
                base + i < dag.edges && successors(dag, dag.sources[base + i]).length <= length;
            rows[i] = is_small ? make_row(dag, hubs, base + i) : 0;
        }
        __syncthreads();
        for (uint32_t i = WORD_BITS + threadIdx.x; i < TASK_ROWS; i += BLOCK_THREADS)
            if ((uint32_t)__popc(rows[i]) >= size - 2)
                found +=
                    cliques_within(rows + i - before_edge(dag, base + i).length, rows[i], size - 2);
    }
    slice_finish(slice, found);
}

/* A thread cannot stop part of the way, so its lists get shorter as the cliques get larger. */
uint32_t small_cliques_length(const struct tuning *tuning, uint32_t size)
{
    uint32_t length = (uint32_t)tuning->small_clique_list;
    while (capped_choices(length - 1, smaller(size - 3, (length - 1) / 2)) > MOST_STEPS_PER_THREAD)
        length--;
    return length;
}

uint64_t small_cliques_tasks(const struct dag *dag)
{
    return divide_up(dag->edges, TASK_EDGES);
}

uint64_t small_cliques_slice(struct gpu_stream *stream, struct pass *pass, uint32_t length)
{
    return portion_slice(stream, count_small, &pass->portions[SMALL_TASKS], pass->dag, pass->hubs,
                         pass->query.size, length);
}
