/* Where a root's list has at most 32 members, a row of its matrix is one word and belongs to one
 * edge of the dag. So a thread makes the row of an edge, and then counts the cliques whose two last
 * vertices are that edge's ends. */
#include "gpu/match/summation/cliques.cuh"

enum {
    WORD_BITS = 32,
    /* A task also makes the rows of the edges just before its own, which may share their root. */
    TASK_ROWS = 4 * BLOCK_THREADS,
    TASK_EDGES = TASK_ROWS - WORD_BITS,
    MOST_STEPS_PER_THREAD = 1 << 9,
    /* With roles the bound takes every order of them to fit every clique, which is rare. */
    MOST_ROLE_STEPS_PER_THREAD = 1 << 16,
    MOST_SMALL_ROLES = 6,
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

/* A row with the direction of its edges. Without arcs, each edge is in both. */
struct arc_row {
    uint32_t down, up;
};

static __device__ struct arc_row make_arc_row(const struct role_graph &graph, struct hub_rows hubs,
                                              uint64_t edge)
{
    uint32_t joined = make_row(graph.dag, hubs, edge);
    struct arc_row row = {joined, joined};
    for (uint32_t rest = graph.arcs ? joined : 0; rest; rest &= rest - 1) {
        uint32_t i = __ffs((int)rest) - 1;
        uint32_t arcs =
            arcs_between(graph, graph.dag.targets[edge], before_edge(graph.dag, edge).ids[i]);
        row.down ^= (uint32_t)(arcs == ARC_UP) << i;
        row.up ^= (uint32_t)(arcs == ARC_DOWN) << i;
    }
    return row;
}

static __device__ uint32_t allowed_in(struct arc_row row, uint32_t allowed)
{
    return (allowed >> ARC_DOWN & 1 ? row.down & ~row.up : 0) |
           (allowed >> ARC_UP & 1 ? row.up & ~row.down : 0) |
           (allowed >> BOTH_ARCS & 1 ? row.down & row.up : 0);
}

/* The roles that are yet to be taken, four bits for each, and the members that could take them. */
template <int LEFT> struct open_roles {
    uint32_t roles, members[LEFT];
};

/* Brings the next role to the front. Indexing would put the arrays in local memory. */
template <int LEFT> static __forceinline__ __device__ void rotate(struct open_roles<LEFT> *open)
{
    uint32_t first = open->members[0];
#pragma unroll
    for (int i = 1; i < LEFT; i++)
        open->members[i - 1] = open->members[i];
    open->members[LEFT - 1] = first;
    open->roles = open->roles >> 4 | open->roles % 16 << 4 * (LEFT - 1);
}

/* The ways to fill the other roles with earlier members, once the first has gone to the vertex with
 * this row. The last of them must be among `next`. */
template <int LEFT>
static __forceinline__ __device__ uint32_t fill_roles(const uint8_t (*allowed)[MAX_ROLES],
                                                      const struct arc_row *rows,
                                                      const struct open_roles<LEFT> &open,
                                                      struct arc_row row, uint32_t next)
{
    struct open_roles<LEFT - 1> rest = {
        open.roles >> 4
    };
#pragma unroll
    for (int i = 1; i < LEFT; i++) {
        rest.members[i - 1] =
            open.members[i] & allowed_in(row, allowed[open.roles % 16][(open.roles >> 4 * i) % 16]);
        if (!rest.members[i - 1])
            return 0;
    }
    if constexpr (LEFT == 2) {
        return __popc(rest.members[0]);
    } else {
        uint32_t found = 0;
#pragma unroll 1
        for (int turn = 1; turn < LEFT; turn++, rotate(&rest))
            for (uint32_t bits = rest.members[0] & next; bits; bits &= bits - 1)
                found += fill_roles(allowed, rows, rest, rows[__ffs((int)bits) - 1], ~0U);
        return found;
    }
}

/* A bit for each row of a task. */
struct row_bits {
    uint32_t words[TASK_ROWS / WORD_BITS + 1];
};

static __device__ void note_bit(struct row_bits *bits, uint32_t row, bool is_set)
{
    uint32_t word = __ballot_sync(WHOLE_WARP, is_set);
    if (warp_lane() == 0)
        bits->words[row / WORD_BITS] = word;
}

/* Those of the rows from `first` to `last`. */
static __device__ uint32_t bits_between(const struct row_bits *bits, uint32_t first, uint32_t last)
{
    return __funnelshift_r(bits->words[first / WORD_BITS], bits->words[last / WORD_BITS], first) &
           ~0U >> (WORD_BITS - 1 - (last - first));
}

/* As count_small(), with ROLES roles. */
template <int ROLES>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    count_small_roles(struct slice slice, struct portion tasks,
                      const __grid_constant__ struct role_graph graph, struct hub_rows hubs,
                      uint32_t size, uint32_t length)
{
    __shared__ struct arc_row rows[TASK_ROWS];
    __shared__ uint32_t plain_rows[ROLES == 1 ? TASK_ROWS : 1];
    __shared__ struct row_bits can_take[ROLES], down, up; /* The last two from the roots. */
    __shared__ uint8_t allowed[MAX_ROLES][MAX_ROLES];
    const struct dag &dag = graph.dag;
    if (uint32_t i = threadIdx.x; i < MAX_ROLES * MAX_ROLES)
        allowed[i / MAX_ROLES][i % MAX_ROLES] = graph.roles.allowed[i / MAX_ROLES][i % MAX_ROLES];
    uint64_t found = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t base = portion_task(tasks, at) * TASK_EDGES - WORD_BITS; /* May wrap below 0. */
        for (uint32_t i = threadIdx.x; i < TASK_ROWS; i += BLOCK_THREADS) {
            uint64_t edge = base + i;
            bool is_small = edge < dag.edges && graph.masks[dag.sources[edge]] &&
                            successors(dag, dag.sources[edge]).length <= length;
            uint32_t mask = is_small ? graph.masks[dag.targets[edge]] : 0;
            uint32_t arcs = is_small ? arcs_of_edge(graph, edge) : 0;
            rows[i] = mask ? make_arc_row(graph, hubs, edge) : arc_row{};
            if (ROLES == 1)
                plain_rows[i] = allowed_in(rows[i], graph.roles.allowed[0][0]);
            for (int role = 0; role < ROLES; role++)
                note_bit(&can_take[role], i, mask >> role & 1);
            note_bit(&down, i, arcs & ARC_DOWN);
            note_bit(&up, i, arcs & ARC_UP);
        }
        __syncthreads();
        for (uint32_t i = WORD_BITS + threadIdx.x; i < TASK_ROWS; i += BLOCK_THREADS) {
            if ((uint32_t)__popc(rows[i].down | rows[i].up) < size - 2)
                continue;
            uint32_t place = before_edge(dag, base + i).length, first = i - place;
            struct arc_row root = {bits_between(&down, first, i), bits_between(&up, first, i)};
            struct open_roles<ROLES> open = {
                0x76543210U & ((1U << 4 * ROLES) - 1)
            };
#pragma unroll
            for (int role = 0; role < ROLES; role++)
                open.members[role] = bits_between(&can_take[role], first, i);
            if constexpr (ROLES == 1) {
                uint32_t members = open.members[0] & allowed_in(root, allowed[0][0]);
                if (members >> place)
                    found += cliques_within(plain_rows + first, members & plain_rows[i], size - 2);
            } else {
                uint32_t mask = graph.masks[dag.sources[base + i]];
#pragma unroll 1
                for (int role = 0; role < ROLES; role++, rotate(&open))
                    if (mask >> role & 1)
                        found += fill_roles(allowed, rows + first, open, root, 1U << place);
            }
        }
    }
    slice_finish(slice, found);
}

/* A thread cannot stop part of the way, so its lists get shorter as the cliques get larger. */
uint32_t small_cliques_length(const struct tuning *tuning, const struct summation_query *query)
{
    uint32_t roles = query->roles.count, length = (uint32_t)tuning->small_clique_list;
    if (roles > MOST_SMALL_ROLES)
        return 0;
    uint32_t most = roles > 1 ? MOST_ROLE_STEPS_PER_THREAD : MOST_STEPS_PER_THREAD;
    for (uint32_t orders = 2; orders <= roles; orders++)
        most /= orders;
    while (capped_choices(length - 1, smaller(query->size - 3, (length - 1) / 2)) > most)
        length--;
    return length;
}

uint64_t small_cliques_tasks(const struct dag *dag)
{
    return divide_up(dag->edges, TASK_EDGES);
}

uint64_t small_cliques_slice(struct gpu_stream *stream, struct pass *pass, uint32_t length)
{
    struct portion *tasks = &pass->portions[SMALL_TASKS];
    uint32_t roles = pass->query.roles.count, size = pass->query.size;
    if (!roles)
        return portion_slice(stream, count_small, tasks, pass->dag, pass->hubs, size, length);
    auto kernel = roles == 1   ? count_small_roles<1>
                  : roles == 4 ? count_small_roles<4>
                  : roles == 5 ? count_small_roles<5>
                               : count_small_roles<MOST_SMALL_ROLES>;
    return portion_slice(stream, kernel, tasks, pass->roles, pass->hubs, size, length);
}
