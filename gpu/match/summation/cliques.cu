/* Takes the roots a batch at a time: has their matrices built, and then counted. */
#include "gpu/match/summation/cliques.cuh"

#include "gpu/sort/primitives.cuh"

static __global__ void size_matrices(struct dag dag, struct portion roots, uint32_t least_length,
                                     uint64_t *tiles, uint64_t *bands)
{
    uint64_t root = thread_index();
    if (root > dag.vertices)
        return;
    uint32_t length =
        root < dag.vertices ? (uint32_t)(dag.offsets[root + 1] - dag.offsets[root]) : 0;
    bands[root] = length >= least_length && portion_has(roots, root) ? divide_up(length, 32) : 0;
    tiles[root] = tiles_before_band(bands[root]);
}

static __global__ void list_bands(uint32_t vertices, const uint64_t *band_starts,
                                  uint32_t *band_roots)
{
    uint64_t root = thread_index();
    if (root < vertices)
        for (uint64_t band = band_starts[root]; band < band_starts[root + 1]; band++)
            band_roots[band] = (uint32_t)root;
}

struct ways {
    bool walks, pivots; /* If both, estimates decide for each batch. */
    bool has_roles;
};

/* In smaller matrices the tensor cores count 5-cliques about as fast as pivoting ever does. */
enum { FEWEST_ROWS_TO_PIVOT_FIVE = 128 };

static struct ways ways_for(const struct tuning *tuning, const struct summation_query *query,
                            uint32_t longest)
{
    bool may_pivot = cliques_may_pivot(*query), has_roles = query->roles.count;
    if (query->every_size || (may_pivot && query->size >= tuning->pivot_size))
        return {false, true, has_roles};
    may_pivot &= query->size > 5 || longest >= FEWEST_ROWS_TO_PIVOT_FIVE;
    return {query->size > 4, may_pivot && tuning->pivot_percent, has_roles};
}

/* With what goes with it. There are no more bands than tiles. */
static uint64_t tile_words(struct ways ways)
{
    return TILE_WORDS * (ways.pivots ? 1 + SQUARE_TILES : 1) + ways.has_roles * ROLE_BAND_WORDS;
}

/* In tiles. */
static uint64_t capacity_for(struct ways ways, uint32_t longest, uint64_t all_tiles,
                             uint64_t spare_bytes)
{
    return larger(tiles_before_band(divide_up(longest, 32)),
                  smaller(all_tiles, spare_bytes / sizeof(uint32_t) / tile_words(ways)));
}

/* Gives each root that has at least so many members its place among the bands and the tiles. */
static void lay_out(struct gpu_stream *stream, struct pass *pass, struct cliques *cliques,
                    struct ways ways, uint32_t least_length)
{
    struct matrices *matrices = &cliques->matrices;
    const struct dag &dag = matrices->dag;
    uint64_t rows = (uint64_t)dag.vertices + 1;
    matrices->tile_starts = arrays_add<uint64_t>(stream, &pass->arrays, rows);
    matrices->band_starts = arrays_add<uint64_t>(stream, &pass->arrays, rows);
    launch_each(stream, size_matrices, rows, dag, pass->portions[ROOTS], least_length,
                matrices->tile_starts, matrices->band_starts);
    exclusive_sum(stream, matrices->tile_starts, rows);
    exclusive_sum(stream, matrices->band_starts, rows);
    if (stream->failed)
        return;
    uint64_t all_tiles = stream_read(stream, matrices->tile_starts + dag.vertices);
    cliques->all_bands = stream_read(stream, matrices->band_starts + dag.vertices);
    uint64_t tiles = cliques->capacity =
        capacity_for(ways, dag.longest, all_tiles, pass->spare_bytes);
    matrices->band_roots = arrays_add<uint32_t>(stream, &pass->arrays, cliques->all_bands);
    matrices->words = arrays_add<uint32_t>(stream, &pass->arrays, tiles * tile_words(ways));
    launch_each(stream, list_bands, dag.vertices, dag.vertices, matrices->band_starts,
                matrices->band_roots);
    if (ways.pivots && matrices->words)
        matrices->squares = matrices->words + tiles * TILE_WORDS;
    if (ways.has_roles && matrices->words)
        matrices->role_rows = matrices->words + tiles * (tile_words(ways) - ROLE_BAND_WORDS);
}

static void begin(struct gpu_stream *stream, struct pass *pass, struct cliques *cliques)
{
    uint32_t size = pass->query.every_size ? 2 : pass->query.size; /* The least that is wanted. */
    struct ways ways = ways_for(stream->tuning, &pass->query, pass->dag.longest);
    cliques->has_begun = true;
    if (ways.walks || !ways.pivots)
        cliques->small_length = small_cliques_length(stream->tuning, &pass->query);
    portion_end_at(&pass->portions[SMALL_TASKS],
                   size - 1 <= cliques->small_length ? small_cliques_tasks(&pass->dag) : 0);
    uint32_t least_length = larger(cliques->small_length + 1, size - 1);
    struct dag &roots = cliques->matrices.dag = pass->dag;
    if (ways.has_roles && roots.longest >= least_length && portion_count(pass->portions[ROOTS])) {
        roots = role_roots(stream, &pass->arrays, &pass->roles, least_length);
        least_length = size - 1;
    }
    portion_end_at(&pass->portions[ROOTS], roots.longest < least_length ? 0 : roots.vertices);
    if (!portion_count(pass->portions[ROOTS]))
        return;

    if (pass->subset.root) {
        size = pass->subset.size;
        ways = {size > 4, size == 0, ways.has_roles};
    }
    lay_out(stream, pass, cliques, ways, least_length);
    if (ways.walks)
        cliques->walkers = walkers_new(stream, pass, size, roots.longest, cliques->all_bands);
    if (ways.pivots)
        cliques->pivoters = pivoters_new(stream, pass, roots.longest);
}

/* The cliques found, as a fraction of the most there can be. It keeps the progress moving while one
 * band takes very long. */
static double fraction_found(const struct pass *pass, const struct dag *roots)
{
    double found = 0, most = roots->vertices;
    for (int word = COUNT_WORDS; word-- > 0;)
        found = found * 0x1p64 + (double)pass->sums[SUM_CLIQUES].words[word];
    for (uint32_t chosen = 1; chosen < pass->query.size; chosen++)
        most *= (double)(roots->longest - chosen + 1) / chosen;
    return found / most;
}

/* Returns the fraction of the batch that is done, and 1 only at its end. */
static double count_slice(struct gpu_stream *stream, const struct pass *pass,
                          struct cliques *cliques)
{
    struct count *sum = &pass->sums[SUM_CLIQUES];
    if (cliques->way == BY_PIVOTING)
        return pivoters_slice(stream, &cliques->matrices, &cliques->pivoters);
    if (cliques->way == BY_WALKING)
        return walkers_slice(stream, &cliques->matrices, &cliques->walkers, sum);
    count_add_wide(sum, four_cliques_slice(stream, &cliques->matrices, pass->query.roles.count > 1,
                                           &cliques->counting));
    return fraction_done(cliques->counting);
}

static uint64_t bands_begun(const struct cliques *cliques)
{
    const struct batch *batch = &cliques->matrices.batch;
    uint64_t begun = cliques->way == BY_PIVOTING  ? pivoters_bands_begun(&cliques->pivoters)
                     : cliques->way == BY_WALKING ? walkers_bands_begun(&cliques->walkers)
                                                  : cliques->counting.next * TASK_BANDS;
    return smaller(begun, batch->end_item - batch->first_item);
}

static void begin_batch(struct gpu_stream *stream, const struct pass *pass, struct cliques *cliques)
{
    struct matrices *matrices = &cliques->matrices;
    matrices->batch = batch_from(stream, matrices->batch.end, matrices->dag.vertices,
                                 matrices->tile_starts, matrices->band_starts, cliques->capacity);
    cliques->building = cliques->counting = {0, band_tasks(matrices->batch)};
    cliques->is_in_batch = true;
    cliques->way = BY_TAILS;
    if (matrices->role_rows)
        role_rows_list(stream, matrices, &pass->roles);
}

static void begin_counting(struct gpu_stream *stream, struct pass *pass, struct cliques *cliques)
{
    if (cliques->pivoters.blocks &&
        (!cliques->walkers.blocks ||
         pivoting_is_faster(stream, &pass->arrays, &cliques->matrices, &cliques->pivoters))) {
        cliques->way = BY_PIVOTING;
        cliques->has_pivoted = true;
        pivoters_reset(stream, &cliques->pivoters, &pass->subset);
        return;
    }
    if (pass->subset.root)
        subset_mask(stream, &cliques->matrices, &pass->subset);
    if (cliques->walkers.blocks) {
        cliques->way = BY_WALKING;
        walkers_reset(stream, &cliques->walkers);
    }
}

static void batch_slice(struct gpu_stream *stream, struct pass *pass, struct cliques *cliques)
{
    const struct batch *batch = &cliques->matrices.batch;
    if (cliques->building.next < cliques->building.end) {
        if (cliques->matrices.role_rows)
            role_matrices_slice(stream, &cliques->matrices, &pass->roles, &cliques->building);
        else
            matrices_slice(stream, &cliques->matrices, &pass->hubs, &cliques->building);
        if (cliques->building.next == cliques->building.end)
            begin_counting(stream, pass, cliques);
        return;
    }
    double done = count_slice(stream, pass, cliques);
    cliques->is_in_batch = done < 1;
    double bands = (double)batch->first_item + done * (double)(batch->end_item - batch->first_item);
    pass->progress = bands / (double)cliques->all_bands;
    if (cliques->walkers.blocks)
        pass->progress = larger(pass->progress, fraction_found(pass, &cliques->matrices.dag));
}

/* Every step runs a slice, since on a cluster even an empty step costs a message. */
bool cliques_step(struct gpu_stream *stream, struct pass *pass, struct cliques *cliques)
{
    struct portion *small = &pass->portions[SMALL_TASKS];
    auto has_bands_left = [&] {
        return cliques->is_in_batch || cliques->matrices.batch.end_item < cliques->all_bands;
    };
    if (!cliques->has_begun)
        begin(stream, pass, cliques);
    if (portion_count(*small)) {
        count_add_wide(&pass->sums[SUM_CLIQUES],
                       small_cliques_slice(stream, pass, cliques->small_length));
        pass->progress = cliques->all_bands ? 0 : fraction_done(portion_passed(*small));
    } else if (has_bands_left()) {
        if (!cliques->is_in_batch)
            begin_batch(stream, pass, cliques);
        batch_slice(stream, pass, cliques);
    }
    bool is_over = !portion_count(*small) && !has_bands_left();
    if (is_over && cliques->has_pivoted)
        pivoters_collect(stream, pass, &cliques->pivoters);
    return is_over;
}

void cliques_take_stock(struct gpu_stream *stream, struct pass *pass, const struct cliques *cliques)
{
    const struct matrices *matrices = &cliques->matrices;
    struct vertex_run untouched = {};
    if (cliques->all_bands)
        untouched = vertices_starting_in(stream, matrices->band_starts, matrices->dag.vertices,
                                         matrices->batch.first_item + bands_begun(cliques),
                                         cliques->all_bands);
    portion_skip_to(&pass->portions[ROOTS], untouched.first);
    portion_end_at(&pass->portions[ROOTS], untouched.end);
}

static __global__ void strike_roots(struct portion roots, uint64_t bands, uint32_t *band_roots)
{
    uint64_t band = thread_index();
    if (band < bands && portion_has(roots, band_roots[band]))
        band_roots[band] = 0;
}

void cliques_give_up(struct gpu_stream *stream, const struct cliques *cliques,
                     const struct portion *given)
{
    launch_each(stream, strike_roots, cliques->all_bands, given[ROOTS], cliques->all_bands,
                cliques->matrices.band_roots);
}

struct clique_subset cliques_split_off(struct gpu_stream *stream, const struct cliques *cliques)
{
    return cliques->way == BY_PIVOTING
               ? pivoters_split_off(stream, &cliques->matrices, &cliques->pivoters)
           : cliques->way == BY_WALKING ? subset_split_off(stream, &cliques->walkers)
                                        : clique_subset{};
}

uint64_t cliques_bytes(const struct gpu_engine *engine, const struct graph *graph,
                       struct summation_query query, uint64_t spare_bytes)
{
    /* A heavy root's members each have at least its degree, and a light one's list is short. */
    uint64_t by_degree =
        larger((uint64_t)sqrt(2 * (double)graph->edges) + 1, engine->tuning.heavy_degree);
    uint32_t parts = larger(role_parts(&query.roles), 1U),
             roles = larger(query.roles.root_count, 1U);
    uint32_t longest = parts * (uint32_t)smaller<uint64_t>(by_degree, graph->vertices);
    struct ways ways = ways_for(&engine->tuning, &query, longest);
    uint64_t rows = (uint64_t)graph->vertices * roles + 1;
    uint64_t roots = smaller<uint64_t>(graph->vertices, graph->edges / (query.every_size ? 1 : 3));
    uint64_t bands = roles * (graph->edges * parts / 32 + roots + 1);
    uint64_t tiles = bands * divide_up(longest, 32);
    return (2 + ways.has_roles) * rows * sizeof(uint64_t) + primitive_scratch_bytes(rows) +
           bands * sizeof(uint32_t) +
           capacity_for(ways, longest, tiles, spare_bytes) * tile_words(ways) * sizeof(uint32_t) +
           (ways.walks ? walkers_bytes(engine, query.size, longest, spare_bytes) : 0) +
           (ways.pivots ? pivoters_bytes(engine, clique_sizes_of(query), longest, spare_bytes)
                        : 0) +
           (ways.walks && ways.pivots ? estimates_bytes(bands) : 0);
}
