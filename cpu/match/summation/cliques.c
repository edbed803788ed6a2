/* A clique is found once: its highest vertex is the root, in whose list in the dag all the others
 * lie, and they are picked from the highest down. The last two are not picked but counted, as the
 * edges among the candidates that remain (after Almasri et al., ICS 2022). Where cliques are large
 * or dense, a root is counted by pivoting instead (pivots.h). */
#include "cpu/match/summation/cliques.h"

#include "cpu/match/summation/pivots.h"
#include "cpu/match/summation/roles.h"
#include "cpu/sets/search.h"

#include <math.h>
#include <string.h>

/* What a turn of a worker's loop costs, beside the steps that it reports. */
enum { STEPS_PER_MOVE = 8 };

/* The members that are joined to all those picked so far, and have not been tried. */
struct candidates {
    uint64_t *bits;
    uint32_t words, count;
    /* So many of the lowest are too few for a clique, or have been given to another worker. */
    uint32_t unpicked;
};

/* Picks go from the highest down, so the counts on a stack tell which members were picked. A branch
 * is a stack's counts, and leaves only its last level anything to pick. */
enum { BRANCH_ROOT, BRANCH_DEPTH, BRANCH_UNPICKED, BRANCH_ROLE, BRANCH_COUNTS };
/* With a depth of 0, it is a frame of the pivoting. */
enum { BRANCH_HELD = BRANCH_DEPTH + 1, BRANCH_PIVOTS, BRANCH_CANDIDATES };
enum { FRAME_WORDS = (BRANCH_WORDS - BRANCH_CANDIDATES) / 2 };

struct clique_worker {
    alignas(CACHE_LINE) uint128_t found;
    struct root_batch roots;
    uint32_t root, role;
    uint32_t roles_left; /* That the root has yet to take. */

    struct span members; /* The root's list. Without roles, rows stand for indices into it. */
    struct role_rows rows;
    struct bitset marks; /* The members, while rows are missing. */
    struct matches matches;
    struct bit_matrix matrix;
    uint32_t rows_filled, rows_mirrored;
    uint64_t edges; /* In the rows so far. */
    struct pivoter pivoter;

    uint32_t depth;
    struct candidates stack[MAX_PATTERN_VERTICES];
    uint32_t branch[BRANCH_WORDS]; /* To go to once the rows are filled, unless its depth is 0. */
};

struct cliques {
    const struct dag *dag;
    const struct hub_rows *hubs;
    const struct role_graph *roles; /* Or NULL. */
    bool has_parts;                 /* A clique has one row from each part of a matrix. */
    const struct set_kernels *kernels;
    uint32_t size; /* The least that is wanted. */
    uint32_t burst_steps;
    bool may_pivot;
    struct leaf_table *leaves; /* NULL unless every size is wanted. */
    struct stage *stage;
    struct clique_worker *workers;
};

/* Lengths of a worker's arrays, in whole cache lines. */
struct layout {
    uint64_t marks, matches, ids; /* In 32-bit words; `ids` is two of each of the others. */
    uint64_t row, bits;           /* In 64-bit words; `bits` is the stack and then the matrix. */
    uint64_t role_members;
};

static struct layout layout_of(const struct csr *dag, const struct clique_roles *roles)
{
    uint64_t rows = dag->longest * larger(role_parts(roles), 1);
    struct layout layout = {
        .marks = (uint64_t)blocks_through(dag->vertices) * BLOCK_WORDS,
        .matches = round_up((uint64_t)dag->longest + MATCHES_SLACK, BLOCK_WORDS),
        .row = divide_up(rows, ROW_WORD_BITS),
        .role_members = roles->count ? dag->longest : 0,
    };
    layout.ids = 2 * (layout.marks + layout.matches);
    layout.bits =
        round_up(layout.row * (MAX_PATTERN_VERTICES + rows), CACHE_LINE / sizeof(uint64_t));
    return layout;
}

static uint64_t worker_bytes(const struct csr *dag, struct summation_query query)
{
    struct layout layout = layout_of(dag, &query.roles);
    return array_bytes(1, sizeof(struct clique_worker)) +
           array_bytes(layout.ids, sizeof(uint32_t)) + array_bytes(layout.bits, sizeof(uint64_t)) +
           array_bytes(layout.role_members, sizeof(uint32_t) + sizeof(struct member_rows)) +
           (cliques_may_pivot(query) ? pivoter_bytes(clique_sizes_of(query), dag->longest) : 0);
}

uint64_t cliques_bytes(const struct cpu_tuning *tuning, const struct csr *dag,
                       struct summation_query query, uint64_t spare_bytes)
{
    return array_bytes(1, sizeof(struct cliques)) +
           (query.every_size ? pivoter_bytes(clique_sizes_of(query), dag->longest) : 0) +
           cpu_workers_bytes(tuning, worker_bytes(dag, query), spare_bytes);
}

/* Finds the members in `below`, the list of the one at `index`, and leaves their indices in
 * `matches.in_a`. Where they are few, to probe the whole list would be nearly all of the work. */
static uint32_t locate_neighbours(const struct cliques *cliques, const struct clique_worker *worker,
                                  uint32_t index, struct span below)
{
    if (index == 0 || below.length == 0)
        return 0;
    uint32_t member = worker->members.ids[index];
    struct span before = {worker->members.ids, index};
    struct matches at = worker->matches;
    if (member < cliques->hubs->count && !(cliques->roles && cliques->roles->arcs))
        return cliques->kernels->and_locate(worker->marks, hub_row(cliques->hubs, member),
                                            blocks_through(before.ids[index - 1]), at.in_a);
    return search_beats_probing(before, below)
               ? search_locate(before, below, at.in_a, at.in_b)
               : cliques->kernels->probe_locate(worker->marks, below, at);
}

/* How many of the lowest candidates cannot be picked with so many others still to come. */
static inline uint32_t too_low(const struct cliques *cliques, const struct clique_worker *worker,
                               const struct candidates *candidates, uint32_t others)
{
    if (!cliques->has_parts)
        return others;
    uint32_t end = smaller(worker->rows.part_starts[others], candidates->words * ROW_WORD_BITS);
    uint32_t count = 0;
    for (uint32_t bit = 0; bit < end; bit += ROW_WORD_BITS)
        count += __builtin_popcountll(candidates->bits[bit / ROW_WORD_BITS]
                                      << minus(bit + ROW_WORD_BITS, end));
    return larger(count, others);
}

/* open_root(), fill_row(), mirror_row() and pick_next() return the steps that they took. */

static uint64_t open_root(const struct cliques *cliques, struct clique_worker *worker,
                          uint32_t root, uint32_t role)
{
    struct span members = list_of(&cliques->dag->csr, root);
    uint32_t steps = members.length;
    if (cliques->roles && members.length >= cliques->size - 1)
        members = role_rows_list(cliques->roles, root, role, &worker->rows);
    if (members.length < cliques->size - 1)
        return steps;
    uint32_t rows = cliques->roles ? worker->rows.part_starts[MAX_ROLES - 1] : members.length;
    uint32_t words = divide_up(rows, ROW_WORD_BITS);
    worker->root = root;
    worker->role = role;
    worker->members = members;
    worker->matrix.stride = words;
    worker->rows_filled = worker->rows_mirrored = 0;
    worker->edges = 0;
    prefetch_lists(&cliques->dag->csr, members);
    bitset_fill(worker->marks, members);

    struct candidates *all = &worker->stack[0];
    *all = (struct candidates){all->bits, words, rows};
    memset(all->bits, 0xff, words * sizeof *all->bits);
    all->bits[words - 1] >>= words * ROW_WORD_BITS - rows;
    all->unpicked = too_low(cliques, worker, all, cliques->size - 2);
    worker->depth = 1;
    return steps;
}

static void join_row(uint64_t *row, uint32_t index, const uint32_t *columns, uint32_t count)
{
    memset(row, 0, (index / ROW_WORD_BITS + 1) * sizeof *row);
    for (uint32_t i = 0; i < count; i++)
        row[columns[i] / ROW_WORD_BITS] |= UINT64_C(1) << columns[i] % ROW_WORD_BITS;
}

static uint64_t fill_row(const struct cliques *cliques, struct clique_worker *worker)
{
    uint32_t index = worker->rows_filled++;
    struct span below = list_of(&cliques->dag->csr, worker->members.ids[index]);
    uint32_t count = locate_neighbours(cliques, worker, index, below);
    if (cliques->roles)
        role_rows_join(cliques->roles, &worker->rows, index, worker->matches, count,
                       worker->matrix);
    else
        join_row(matrix_row(worker->matrix, index), index, worker->matches.in_a, count);
    worker->edges += count;
    if (worker->rows_filled == worker->members.length)
        bitset_empty(worker->marks, worker->members);
    return below.length + count;
}

/* Copies a row into its column. */
static uint64_t mirror_row(struct clique_worker *worker)
{
    uint32_t index = worker->rows_mirrored++, own = index / ROW_WORD_BITS;
    uint64_t *row = matrix_row(worker->matrix, index), steps = worker->matrix.stride;
    for (uint32_t word = own + 1; word < worker->matrix.stride; word++)
        row[word] = 0;
    for (uint32_t word = 0; word <= own; word++)
        for (uint64_t bits = row[word]; bits; bits &= bits - 1, steps++)
            matrix_row(worker->matrix, word * ROW_WORD_BITS + __builtin_ctzll(bits))[own] |=
                UINT64_C(1) << index % ROW_WORD_BITS;
    return steps;
}

/* Returns the member's index. */
static inline uint32_t remove_highest(struct candidates *from)
{
    while (from->bits[from->words - 1] == 0)
        from->words--;
    uint32_t word = from->words - 1, bit = ROW_WORD_BITS - 1 - __builtin_clzll(from->bits[word]);
    from->bits[word] ^= UINT64_C(1) << bit;
    from->count--;
    return word * ROW_WORD_BITS + bit;
}

static inline uint64_t pick_next(const struct cliques *cliques, struct clique_worker *worker)
{
    struct candidates *from = &worker->stack[worker->depth - 1], *rest = from + 1;
    uint32_t missing = cliques->size - worker->depth;
    if (from->count <= from->unpicked) {
        worker->depth--;
        return 0;
    }
    uint32_t picked = remove_highest(from);
    rest->words = from->words;
    rest->count = cliques->kernels->and_store(from->bits, matrix_row(worker->matrix, picked),
                                              rest->words, rest->bits);
    if (rest->count < missing - 1)
        return rest->words;
    if (missing - 1 > 2) {
        rest->unpicked = too_low(cliques, worker, rest, missing - 2);
        worker->depth++;
        return rest->words;
    }
    worker->found += cliques->kernels->edges_within(worker->matrix, rest->bits, rest->words);
    return (uint64_t)rest->count * rest->words;
}

/* Repeats the picks that led the giver to the branch. */
static void go_to_branch(const struct cliques *cliques, struct clique_worker *worker)
{
    const uint32_t *branch = worker->branch;
    for (uint32_t level = 0; level < branch[BRANCH_DEPTH]; level++) {
        struct candidates *at = &worker->stack[level];
        bool is_last = level + 1 == branch[BRANCH_DEPTH];
        while (at->count > branch[BRANCH_COUNTS + level] + !is_last)
            remove_highest(at);
        if (!is_last)
            pick_next(cliques, worker);
        at->unpicked = is_last ? branch[BRANCH_UNPICKED] : at->count;
    }
    worker->branch[BRANCH_DEPTH] = 0;
}

/* It gains nothing on 4-cliques, and on 5-cliques only in a matrix that is four fifths full. */
static bool pivoting_pays(const struct cliques *cliques, const struct clique_worker *worker)
{
    return cliques->may_pivot &&
           (cliques->size != 5 || 5 * worker->edges >= 4 * summation_pairs(worker->members.length));
}

/* Once the rows are filled. */
static void choose_way(const struct cliques *cliques, struct clique_worker *worker)
{
    if (worker->branch[BRANCH_DEPTH]) {
        go_to_branch(cliques, worker);
    } else if (worker->depth && pivoting_pays(cliques, worker)) {
        worker->depth = 0;
        pivoter_begin(&worker->pivoter, worker->matrix,
                      (struct pivot_frame){1, .words = worker->stack->words, worker->stack->bits});
    }
}

static bool count_cliques(void *context, uint32_t index)
{
    const struct cliques *cliques = context;
    struct clique_worker *worker = &cliques->workers[index];
    for (uint64_t steps = 0; steps < cliques->burst_steps; steps += STEPS_PER_MOVE) {
        uint32_t root;
        if (worker->rows_filled < worker->members.length) {
            steps += fill_row(cliques, worker);
            if (worker->rows_filled == worker->members.length)
                choose_way(cliques, worker);
        } else if (worker->pivoter.depth) {
            steps += worker->rows_mirrored < worker->rows_filled
                         ? mirror_row(worker)
                         : pivoter_run(&worker->pivoter, cliques->burst_steps - steps);
        } else if (worker->depth) {
            steps += pick_next(cliques, worker);
        } else if (cliques->roles && worker->roles_left) {
            steps += open_root(cliques, worker, worker->root,
                               cliques->roles->roles->of_root[--worker->roles_left]);
        } else if (!take_root(cliques->stage, cliques->dag, &worker->roots, &root)) {
            return false;
        } else if (cliques->roles) {
            worker->root = root;
            worker->roles_left = cliques->roles->roles->root_count;
        } else {
            steps += open_root(cliques, worker, root, 0);
        }
    }
    return true;
}

static void add_found(void *context, struct count sums[FORMULA_SUMS])
{
    const struct cliques *cliques = context;
    for (uint32_t i = 0; i < cliques->stage->workers.workers; i++) {
        count_add_wide(&sums[SUM_CLIQUES], cliques->workers[i].found);
        cliques->workers[i].found = 0;
        struct leaf_table *table = cliques->workers[i].pivoter.leaves;
        if (!table)
            continue;
        if (cliques->leaves)
            leaves_add(cliques->leaves, table);
        else
            leaves_count(table, cliques->size, &sums[SUM_CLIQUES]);
        memset(table->counts, 0, (size_t)table->rows * table->columns * sizeof *table->counts);
    }
}

/* The shallowest level with picks to spare, or the worker's depth. The last level keeps one. */
static uint32_t spare_level(const struct clique_worker *worker)
{
    /* Until the rows are filled, the root may yet be counted by pivoting. */
    uint32_t level = worker->rows_filled < worker->members.length ? worker->depth : 0;
    for (; level < worker->depth; level++) {
        const struct candidates *at = &worker->stack[level];
        if (at->count > at->unpicked + (level + 1 == worker->depth))
            break;
    }
    return level;
}

/* How many of the lowest candidates hold half of the work. If they were all joined, n of them would
 * hold about n to the power of the missing vertices. */
static uint32_t middle_of(const struct candidates *candidates, uint32_t missing)
{
    double below = pow((double)candidates->unpicked / candidates->count, missing);
    double middle = candidates->count * pow((1 + below) / 2, 1.0 / missing);
    return larger(smaller((uint64_t)middle, candidates->count - 1), candidates->unpicked + 1);
}

static bool give_frame(const struct cliques *cliques, uint32_t branch[BRANCH_WORDS])
{
    struct clique_worker *giver = NULL;
    struct pivot_frame *shared = NULL;
    for (uint32_t i = 0; i < cliques->stage->workers.workers; i++) {
        struct pivot_frame *frame = pivoter_spare_frame(&cliques->workers[i].pivoter, FRAME_WORDS);
        if (frame && (!shared || frame->held < shared->held)) {
            giver = &cliques->workers[i];
            shared = frame;
        }
    }
    if (!giver)
        return false;
    uint64_t candidates[FRAME_WORDS] = {0};
    struct pivot_frame part = {.candidates = candidates};
    pivoter_give(&giver->pivoter, shared, &part);
    branch[BRANCH_ROOT] = giver->root;
    branch[BRANCH_DEPTH] = 0;
    branch[BRANCH_HELD] = part.held;
    branch[BRANCH_PIVOTS] = part.pivots;
    memcpy(branch + BRANCH_CANDIDATES, candidates, sizeof candidates);
    return true;
}

static void take_frame(struct clique_worker *taker, const uint32_t branch[BRANCH_WORDS])
{
    uint64_t candidates[FRAME_WORDS];
    memcpy(candidates, branch + BRANCH_CANDIDATES, sizeof candidates);
    taker->depth = 0;
    pivoter_begin(&taker->pivoter, taker->matrix,
                  (struct pivot_frame){branch[BRANCH_HELD], branch[BRANCH_PIVOTS],
                                       .words = smaller(taker->matrix.stride, FRAME_WORDS),
                                       candidates});
}

bool cliques_give_branch(void *context, uint32_t branch[BRANCH_WORDS])
{
    const struct cliques *cliques = context;
    struct clique_worker *giver = NULL;
    uint32_t shared = 0;
    for (uint32_t i = 0; i < cliques->stage->workers.workers; i++) {
        struct clique_worker *worker = &cliques->workers[i];
        uint32_t level = spare_level(worker);
        if (level < worker->depth &&
            (!giver || level < shared ||
             (level == shared && worker->stack[level].count > giver->stack[level].count))) {
            giver = worker;
            shared = level;
        }
    }
    if (!giver)
        return give_frame(cliques, branch);
    struct candidates *at = &giver->stack[shared];
    branch[BRANCH_ROOT] = giver->root;
    branch[BRANCH_ROLE] = giver->role;
    branch[BRANCH_DEPTH] = shared + 1;
    branch[BRANCH_UNPICKED] = at->unpicked;
    for (uint32_t level = 0; level < shared; level++)
        branch[BRANCH_COUNTS + level] = giver->stack[level].count;
    branch[BRANCH_COUNTS + shared] = at->unpicked = middle_of(at, cliques->size - 1 - shared);
    return true;
}

static bool is_idle(const struct clique_worker *worker)
{
    return !worker->depth && !worker->pivoter.depth && !worker->roles_left;
}

/* The first that is idle, or else the last. */
static struct clique_worker *idlest_worker(const struct cliques *cliques)
{
    uint32_t i = 0;
    while (i + 1 < cliques->stage->workers.workers && !is_idle(&cliques->workers[i]))
        i++;
    return &cliques->workers[i];
}

void cliques_take_branch(void *context, const uint32_t branch[BRANCH_WORDS])
{
    struct clique_worker *taker = idlest_worker(context);
    open_root(context, taker, branch[BRANCH_ROOT], branch[BRANCH_DEPTH] ? branch[BRANCH_ROLE] : 0);
    if (branch[BRANCH_DEPTH] == 0)
        take_frame(taker, branch);
    else
        memcpy(taker->branch, branch, (BRANCH_COUNTS + branch[BRANCH_DEPTH]) * sizeof *branch);
}

static void rebalance(void *context)
{
    uint32_t branch[BRANCH_WORDS];
    while (is_idle(idlest_worker(context)) && cliques_give_branch(context, branch))
        cliques_take_branch(context, branch);
}

static void equip(struct call *call, struct arrays *arrays, struct layout layout,
                  struct clique_worker *worker)
{
    uint32_t *ids = arrays_add_zeroed(call, arrays, layout.ids, sizeof *ids);
    uint64_t *bits = arrays_add(call, arrays, layout.bits, sizeof *bits);
    struct member_rows *members =
        arrays_add(call, arrays, layout.role_members, sizeof(uint32_t) + sizeof *members);
    if (call->failed)
        return;
    uint32_t *matches = ids + 2 * layout.marks;
    *worker = (struct clique_worker){
        .marks = {ids, ids + layout.marks},
        .rows = {(uint32_t *)(members + layout.role_members), members},
        .matches = {matches, matches + layout.matches},
        .matrix.words = bits + MAX_PATTERN_VERTICES * layout.row,
    };
    for (int depth = 0; depth < MAX_PATTERN_VERTICES; depth++)
        worker->stack[depth].bits = bits + depth * layout.row;
}

struct leaf_table *cliques_start(struct call *call, struct arrays *arrays,
                                 const struct summation_input *input, struct stage *stage)
{
    const struct csr *dag = &input->dag->csr;
    struct summation_query query = input->query;
    struct clique_sizes sizes = clique_sizes_of(query);
    uint32_t count =
        cpu_workers_affordable(call->tuning, worker_bytes(dag, query), input->spare_bytes);
    struct cliques *cliques = arrays_add(call, arrays, 1, sizeof *cliques);
    struct clique_worker *workers = arrays_add(call, arrays, count, sizeof *workers);
    if (call->failed)
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        equip(call, arrays, layout_of(dag, &query.roles), &workers[i]);
        if (cliques_may_pivot(query))
            pivoter_equip(call, arrays, sizes, dag->longest, &workers[i].pivoter);
    }
    *cliques =
        (struct cliques){input->dag,
                         input->hubs,
                         input->roles,
                         query.roles.count > 1,
                         call->engine->sets,
                         sizes.least,
                         call->tuning->grain,
                         cliques_may_pivot(query),
                         query.every_size ? leaves_new(call, arrays, sizes, dag->longest) : NULL,
                         stage,
                         workers};
    *stage = (struct stage){.context = cliques,
                            .workers = {count_cliques, cliques, .workers = count},
                            .finish = add_found,
                            .rebalance = rebalance,
                            .units = dag->vertices};
    return cliques->leaves;
}
