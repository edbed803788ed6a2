/* The matrices of a clique with roles. Each vertex is a root once for each role that a root can
 * have, and its rows come in parts by role. They are listed for a batch at a time. */
#include "gpu/match/summation/cliques.cuh"

#include "gpu/sort/primitives.cuh"

enum { ROWS_AT_ONCE = 8 };

/* A root's vertex and role, and what they allow of a member. */
struct role_root {
    uint32_t vertex, role;
    uint32_t before; /* See roles_before(). */
};

static __device__ struct role_root role_root_of(const struct role_graph &graph, uint32_t root)
{
    uint32_t role = graph.roles.of_root[root % graph.roles.root_count];
    return {root / graph.roles.root_count, role, roles_before(&graph.roles, role)};
}

static __device__ uint32_t roles_of_member(const struct role_graph &graph, struct role_root root,
                                           uint64_t edge)
{
    return graph.masks[graph.dag.targets[edge]] & root.before >> 8 * arcs_of_edge(graph, edge);
}

/* A group of lanes for each root. It gets no rows unless each role has some. */
enum { ROOT_LANES = 4 };

static __global__ void count_rows(const __grid_constant__ struct role_graph graph, uint32_t roots,
                                  uint32_t least_length, uint64_t *lengths, uint32_t *longest)
{
    uint64_t number = thread_index() / ROOT_LANES;
    uint32_t rows = 0, taken = 0;
    if (number < roots &&
        successors(graph.dag, (uint32_t)number / graph.roles.root_count).length >= least_length) {
        struct role_root root = role_root_of(graph, (uint32_t)number);
        taken = graph.masks[root.vertex] & 1U << root.role;
        uint64_t end = taken ? graph.dag.offsets[root.vertex + 1] : 0;
#pragma unroll 4
        for (uint64_t edge = graph.dag.offsets[root.vertex] + threadIdx.x % ROOT_LANES; edge < end;
             edge += ROOT_LANES) {
            uint32_t roles = roles_of_member(graph, root, edge);
            rows += __popc(roles);
            taken |= roles;
        }
    }
    rows = lanes_sum(rows, ROOT_LANES);
    taken = lanes_reduce(taken, ROOT_LANES, [](uint32_t a, uint32_t b) { return a | b; });
    rows = (uint32_t)__popc(taken) == graph.roles.count ? rows : 0;
    if (number <= roots && threadIdx.x % ROOT_LANES == 0)
        lengths[number] = rows;
    uint32_t most = __reduce_max_sync(WHOLE_WARP, rows);
    if (warp_lane() == 0 && most > *longest)
        atomicMax(longest, most);
}

struct dag role_roots(struct gpu_stream *stream, struct arrays *arrays,
                      const struct role_graph *graph, uint32_t least_length)
{
    struct dag roots = {};
    roots.vertices = graph->dag.vertices * graph->roles.root_count;
    uint64_t rows = (uint64_t)roots.vertices + 1;
    uint64_t *offsets = arrays_add<uint64_t>(stream, arrays, rows);
    uint32_t *longest = arrays_add_zeroed<uint32_t>(stream, arrays, 1);
    launch_each(stream, count_rows, rows * ROOT_LANES, *graph, roots.vertices, least_length,
                offsets, longest);
    exclusive_sum(stream, offsets, rows);
    roots.offsets = offsets;
    roots.longest = stream_read(stream, longest);
    arrays_remove(stream, arrays, longest);
    return roots;
}

/* A warp for each band, of which the first of each root does the work. */
static __global__ void list_rows(const __grid_constant__ struct matrices matrices,
                                 const __grid_constant__ struct role_graph graph)
{
    uint64_t band = matrices.batch.first_item + thread_index() / WARP_THREADS;
    uint32_t number = band < matrices.batch.end_item ? matrices.band_roots[band] : 0;
    if (!number || band != matrices.band_starts[number])
        return;
    struct role_root root = role_root_of(graph, number);
    uint32_t *starts = part_starts(matrices, number), *vertices = starts + MAX_ROLES, rows = 0;
    uint64_t end = graph.dag.offsets[root.vertex + 1];
    for (uint32_t part = 0; part < MAX_ROLES; part++) {
        if (warp_lane() == 0)
            starts[part] = rows;
        uint32_t role = role_of_part(&graph.roles, root.role, part);
        for (uint64_t first = graph.dag.offsets[root.vertex];
             part < role_parts(&graph.roles) && first < end; first += WARP_THREADS) {
            uint64_t edge = first + warp_lane();
            bool fits = edge < end && roles_of_member(graph, root, edge) >> role & 1;
            uint32_t fitting = __ballot_sync(WHOLE_WARP, fits);
            if (fits)
                vertices[rows + __popc(fitting & ((1U << warp_lane()) - 1))] =
                    graph.dag.targets[edge];
            rows += __popc(fitting);
        }
    }
}

void role_rows_list(struct gpu_stream *stream, const struct matrices *matrices,
                    const struct role_graph *graph)
{
    uint64_t bands = matrices->batch.end_item - matrices->batch.first_item;
    launch_each(stream, list_rows, bands * WARP_THREADS, *matrices, *graph);
}

/* Bit 4 r + a says that a row of role r is joined to this lane's column, given the arcs a as if the
 * row's vertex were the later. There is one such word for each order of the two vertices. */
struct accepted {
    uint32_t if_row_is_later, if_row_is_earlier;
};

static __device__ struct accepted accepted_by(const struct clique_roles &roles, uint32_t column)
{
    struct accepted accepted = {};
    for (uint32_t row = 0; row < roles.count; row++)
        for (uint32_t arcs = ARC_DOWN; arcs <= BOTH_ARCS; arcs++) {
            accepted.if_row_is_later |= (roles.allowed[row][column] >> arcs & 1U)
                                        << (4 * row + arcs);
            accepted.if_row_is_earlier |= (roles.allowed[column][row] >> arcs_reversed(arcs) & 1U)
                                          << (4 * row + arcs);
        }
    return accepted;
}

struct role_row {
    uint32_t vertex, role; /* The vertex is NOT_FOUND beyond the last row. */
};

static __device__ struct role_row role_row_at(const struct clique_roles &roles, uint32_t root_role,
                                              const uint32_t *starts, uint32_t row)
{
    uint32_t part = 0;
    for (uint32_t later = 1; later < role_parts(&roles); later++)
        part += row >= starts[later];
    return {row < starts[MAX_ROLES - 1] ? starts[MAX_ROLES + row] : NOT_FOUND,
            role_of_part(&roles, root_role, part)};
}

/* As in clique_matrices.cu, a lane looks up a column and ends with the word of a row. */
template <bool HAS_ARCS>
static __forceinline__ __device__ uint32_t build_tile(const struct role_graph &graph,
                                                      struct role_row row, uint32_t column,
                                                      struct accepted accepted)
{
    constexpr uint32_t WORD_COLUMNS = HAS_ARCS ? 16 : 32, ROLE_BITS = 5;
    const struct hub_rows &hubs = graph.hubs;
    uint32_t hub_rows = __ballot_sync(WHOLE_WARP, row.vertex < hubs.count), mine = 0;
    bool is_hub = column < hubs.count;
    /* Rows and columns that are no hubs are looked up as vertex 0, and the result is not used. */
    uint32_t packed = row.vertex < hubs.count ? row.vertex << ROLE_BITS | 4 * row.role : 0;
    const uint32_t *words = hubs.words + (is_hub ? column / WORD_COLUMNS : 0);
    uint32_t shift = column % WORD_COLUMNS * (32 / WORD_COLUMNS), bound = column << ROLE_BITS;
    struct accepted of_hubs = is_hub ? accepted : (struct accepted){};
    for (uint32_t first = 0; first < 32 && hub_rows >> first; first += ROWS_AT_ONCE) {
        uint32_t others[ROWS_AT_ONCE], found[ROWS_AT_ONCE];
#pragma unroll
        for (uint32_t i = 0; i < ROWS_AT_ONCE; i++) {
            others[i] = __shfl_sync(WHOLE_WARP, packed, (int)(first + i));
            found[i] = __ldg(words + (uint64_t)(others[i] >> ROLE_BITS) * hubs.row_words);
        }
#pragma unroll
        for (uint32_t i = 0; i < ROWS_AT_ONCE; i++) {
            uint32_t arcs = HAS_ARCS ? found[i] >> shift & 3 : (found[i] >> shift & 1) * BOTH_ARCS;
            uint32_t word =
                others[i] >= bound ? of_hubs.if_row_is_later : of_hubs.if_row_is_earlier;
            uint32_t bits = __ballot_sync(WHOLE_WARP, word >> (others[i] + arcs) % 32 & 1);
            mine = warp_lane() - first == i ? bits : mine;
        }
    }
    mine = hub_rows >> warp_lane() & 1 ? mine : 0;

    uint32_t rows = __ballot_sync(WHOLE_WARP, row.vertex != NOT_FOUND);
    if (!__ballot_sync(WHOLE_WARP, !is_hub && column != NOT_FOUND))
        rows &= ~hub_rows;
    for (; rows; rows &= rows - 1) {
        uint32_t lane = __ffs((int)rows) - 1,
                 other = __shfl_sync(WHOLE_WARP, row.vertex, (int)lane);
        uint32_t of_role =
            (other > column ? accepted.if_row_is_later : accepted.if_row_is_earlier) >>
            4 * __shfl_sync(WHOLE_WARP, row.role, (int)lane);
        uint32_t later = larger(other, column), arcs = 0;
        if (of_role & ANY_ARCS && later >= hubs.count && later != NOT_FOUND)
            arcs = arcs_between(graph, later, smaller(other, column));
        arcs = other > column ? arcs : arcs_reversed(arcs);
        uint32_t bits = __ballot_sync(WHOLE_WARP, of_role >> arcs & 1);
        mine |= warp_lane() == lane ? bits : 0;
    }
    return mine;
}

template <bool HAS_ARCS>
static __forceinline__ __device__ void build_band(const struct matrices &matrices,
                                                  const struct role_graph &graph,
                                                  const struct accepted *accepted, struct band band)
{
    const struct clique_roles &roles = graph.roles;
    const uint32_t *starts = part_starts(matrices, band.root);
    uint32_t root_role = roles.of_root[band.root % roles.root_count];
    struct role_row row = role_row_at(roles, root_role, starts, band.index * 32 + warp_lane());
    uint32_t last_role = __shfl_sync(WHOLE_WARP, row.role, WARP_THREADS - 1);
    uint32_t *tiles = matrix_of(matrices, band.root) + row_start(band.index * 32 + warp_lane());
    for (uint32_t word = 0; word <= band.index; word++) {
        struct role_row column = role_row_at(roles, root_role, starts, word * 32 + warp_lane());
        bool is_empty = roles.count > 1 && __shfl_sync(WHOLE_WARP, column.role, 0) == last_role;
        uint32_t bits =
            is_empty ? 0 : build_tile<HAS_ARCS>(graph, row, column.vertex, accepted[column.role]);
        tiles[word * TILE_WORDS] = word < band.index ? bits : bits & ((1U << warp_lane()) - 1);
    }
    if (matrices.squares)
        mirror_band(matrices, band);
}

template <bool HAS_ARCS>
static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    build_bands(struct slice slice, const __grid_constant__ struct matrices matrices,
                const __grid_constant__ struct role_graph graph)
{
    __shared__ struct accepted accepted[MAX_ROLES];
    if (threadIdx.x < MAX_ROLES)
        accepted[threadIdx.x] = accepted_by(graph.roles, threadIdx.x);
    __syncthreads();
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at))
        for (uint32_t turn = 0; turn < WARP_BANDS; turn++)
            if (struct band band = warp_band(matrices, slice_task(slice, at), turn); band.root)
                build_band<HAS_ARCS>(matrices, graph, accepted, band);
    slice_finish(slice, 0);
}

void role_matrices_slice(struct gpu_stream *stream, const struct matrices *matrices,
                         const struct role_graph *graph, struct task_range *tasks)
{
    slice_next(stream, graph->arcs ? build_bands<true> : build_bands<false>, tasks, *matrices,
               *graph);
}
