/* A clique is found once: its highest vertex is the root, in whose list in the dag all the others
 * lie, and they are picked from the highest down. The last two are not picked but counted, as the
 * edges among the candidates that remain (after Almasri et al., ICS 2022). */
#include "cpu/match/census/cliques.h"

#include "cpu/sets/kernels.h"

#include <string.h>

enum { STEPS_PER_MOVE = 8 };

/* The members that are joined to all those picked so far, and have not been tried. */
struct candidates {
    uint64_t *bits;
    uint32_t words, count;
};

struct clique_worker {
    alignas(CACHE_LINE) uint128_t found;
    struct root_batch roots;

    struct span members; /* The root's list. Bits and rows stand for indices into it. */
    struct bitset marks; /* The members, while rows are missing. */
    struct matches matches;
    struct bit_matrix matrix;
    uint32_t rows_filled;

    uint32_t depth;
    struct candidates stack[MAX_PATTERN_VERTICES];
};

struct cliques {
    const struct dag *dag;
    const struct set_kernels *kernels;
    uint32_t size, burst_steps;
    struct stage *stage;
    struct clique_worker *workers;
};

/* Lengths of a worker's arrays, in whole cache lines. */
struct layout {
    uint64_t marks, matches, ids; /* In 32-bit words; `ids` is two of each of the others. */
    uint64_t row, bits;           /* In 64-bit words; `bits` is the stack and then the matrix. */
};

static struct layout layout_of(const struct adjacency *dag)
{
    struct layout layout = {
        .marks = (uint64_t)blocks_through(dag->vertices) * BLOCK_WORDS,
        .matches = round_up((uint64_t)dag->longest + MATCHES_SLACK, BLOCK_WORDS),
        .row = divide_up(dag->longest, ROW_WORD_BITS),
    };
    layout.ids = 2 * (layout.marks + layout.matches);
    layout.bits =
        round_up(layout.row * (MAX_PATTERN_VERTICES + dag->longest), CACHE_LINE / sizeof(uint64_t));
    return layout;
}

static uint64_t worker_bytes(struct layout layout)
{
    return array_bytes(1, sizeof(struct clique_worker)) +
           array_bytes(layout.ids, sizeof(uint32_t)) + array_bytes(layout.bits, sizeof(uint64_t));
}

uint64_t cliques_bytes(const struct cpu_tuning *tuning, const struct adjacency *dag,
                       uint64_t spare_bytes)
{
    return array_bytes(1, sizeof(struct cliques)) +
           crew_bytes(tuning, worker_bytes(layout_of(dag)), spare_bytes);
}

/* Each of the next three returns the steps that it took. */

static uint64_t open_root(const struct cliques *cliques, struct clique_worker *worker,
                          uint32_t root)
{
    struct span members = list_of(&cliques->dag->lists, root);
    if (members.length < cliques->size - 1)
        return 0;
    uint32_t words = divide_up(members.length, ROW_WORD_BITS);
    worker->members = members;
    worker->matrix.stride = words;
    worker->rows_filled = 0;
    prefetch_lists(&cliques->dag->lists, members);
    bitset_fill(worker->marks, members);

    struct candidates *all = &worker->stack[0];
    *all = (struct candidates){all->bits, words, members.length};
    memset(all->bits, 0xff, words * sizeof *all->bits);
    all->bits[words - 1] >>= words * ROW_WORD_BITS - members.length;
    worker->depth = 1;
    return members.length;
}

static uint64_t fill_row(const struct cliques *cliques, struct clique_worker *worker)
{
    uint32_t index = worker->rows_filled++;
    struct span below = list_of(&cliques->dag->lists, worker->members.ids[index]);
    uint32_t count = cliques->kernels->probe_locate(worker->marks, below, worker->matches);
    uint64_t *row = matrix_row(worker->matrix, index);
    memset(row, 0, (index / ROW_WORD_BITS + 1) * sizeof *row);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t column = worker->matches.in_a[i];
        row[column / ROW_WORD_BITS] |= UINT64_C(1) << column % ROW_WORD_BITS;
    }
    if (worker->rows_filled == worker->members.length)
        bitset_empty(worker->marks, worker->members);
    return below.length + count;
}

static uint64_t pick_next(const struct cliques *cliques, struct clique_worker *worker)
{
    struct candidates *from = &worker->stack[worker->depth - 1], *rest = from + 1;
    uint32_t missing = cliques->size - worker->depth;
    if (from->count < missing) {
        worker->depth--;
        return 0;
    }
    while (from->bits[from->words - 1] == 0)
        from->words--;
    uint32_t word = from->words - 1, bit = ROW_WORD_BITS - 1 - __builtin_clzll(from->bits[word]);
    from->bits[word] ^= UINT64_C(1) << bit;
    from->count--;

    rest->words = from->words;
    rest->count = cliques->kernels->and_store(
        from->bits, matrix_row(worker->matrix, word * ROW_WORD_BITS + bit), rest->words,
        rest->bits);
    if (rest->count < missing - 1)
        return rest->words;
    if (missing - 1 > 2) {
        worker->depth++;
        return rest->words;
    }
    worker->found += cliques->kernels->edges_within(worker->matrix, rest->bits, rest->words);
    return (uint64_t)rest->count * rest->words;
}

static bool count_cliques(void *context, uint32_t index)
{
    const struct cliques *cliques = context;
    struct clique_worker *worker = &cliques->workers[index];
    for (uint64_t steps = 0; steps < cliques->burst_steps; steps += STEPS_PER_MOVE) {
        uint32_t root;
        if (worker->rows_filled < worker->members.length)
            steps += fill_row(cliques, worker);
        else if (worker->depth)
            steps += pick_next(cliques, worker);
        else if (take_root(cliques->stage, cliques->dag, &worker->roots, &root))
            steps += open_root(cliques, worker, root);
        else
            return false;
    }
    return true;
}

static void add_found(void *context, struct count sums[CENSUS_SUMS])
{
    const struct cliques *cliques = context;
    for (uint32_t i = 0; i < cliques->stage->crew.workers; i++)
        count_add_wide(&sums[SUM_CLIQUES], cliques->workers[i].found);
}

static void equip(struct call *call, struct arrays *arrays, struct layout layout,
                  struct clique_worker *worker)
{
    uint32_t *ids = arrays_add_zeroed(call, arrays, layout.ids, sizeof *ids);
    uint64_t *bits = arrays_add(call, arrays, layout.bits, sizeof *bits);
    if (call->failed)
        return;
    uint32_t *matches = ids + 2 * layout.marks;
    *worker = (struct clique_worker){
        .marks = {ids, ids + layout.marks},
        .matches = {matches, matches + layout.matches},
        .matrix.words = bits + MAX_PATTERN_VERTICES * layout.row,
    };
    for (int depth = 0; depth < MAX_PATTERN_VERTICES; depth++)
        worker->stack[depth].bits = bits + depth * layout.row;
}

void cliques_start(struct call *call, struct arrays *arrays, const struct census_input *input,
                   struct stage *stage)
{
    struct layout layout = layout_of(&input->dag->lists);
    uint32_t count = crew_affordable(call->tuning, worker_bytes(layout), input->spare_bytes);
    struct cliques *cliques = arrays_add(call, arrays, 1, sizeof *cliques);
    struct clique_worker *workers = arrays_add(call, arrays, count, sizeof *workers);
    if (call->failed)
        return;
    for (uint32_t i = 0; i < count; i++)
        equip(call, arrays, layout, &workers[i]);
    *cliques = (struct cliques){
        input->dag, call->engine->sets, input->query.size, call->tuning->grain, stage, workers};
    *stage = (struct stage){.context = cliques,
                            .crew = {count_cliques, cliques, .workers = count},
                            .finish = add_found,
                            .units = input->dag->lists.vertices};
}
