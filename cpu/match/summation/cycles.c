/* A cycle is counted at its root u, the vertex of lowest number and so of highest degree. A wedge
 * is a path u-a-x with its middle a and its end x both above u, and wedges[x] is how many end at x.
 * A middle's degree is at most the root's, so all wedges take O(m^1.5) steps (Chiba and Nishizeki).
 *
 * A 4-cycle is two wedges with one end, so each wedge lies in wedges[x] - 1 of them.
 *
 * A 5-cycle is two wedges u-a-x and u-b-y whose ends are joined: wedges[x] * wedges[y] for each
 * edge above u. That also counts walks that repeat a vertex, all of which contain a triangle:
 *   - a = y or b = x: a triangle at u and one more edge above u at a corner. A triangle alone is
 *     both of these at once.
 *   - a = b: a triangle above u with an edge down to u. These are taken off at the triangle's own
 *     root, as the edges from its three corners to vertices below that root.
 * For a middle a, wedges[a] is the triangles at u-a, and its edges upward and downward add up to
 * d(a) - 1. So with T the triangles at u and L the neighbours below u, the correction at u is
 *     T * (1 - L) - the sum over middles of wedges[a] * (d(a) - 1). */
#include "cpu/match/summation/cycles.h"

#include "cpu/triangles/edge.h"

/* For reaching a list and cutting it at the root. */
enum { STEPS_PER_LIST = 12 };

/* For each root, the first two go over its middles and the others over its ends. */
enum phase { COUNTING, WEIGHING, CLOSING, CLEARING, PHASES };

struct cycle_worker {
    /* A worker's or a rank's part of the pentagons can be negative and wrap; the total cannot. */
    alignas(CACHE_LINE) uint128_t squares, roofs, half_tails, twice_pentagons;
    struct root_batch roots;
    uint32_t root;
    struct span middles;
    enum phase phase; /* PHASES between roots. */
    uint32_t cursor;  /* The next middle or end. */

    uint32_t *wedges; /* [vertices]; all 0 between roots. */
    uint32_t *ends;   /* The vertices that have any. */
    uint32_t end_count;
};

struct cycles {
    struct summation_input input;
    const struct csr *lists;   /* Whole ones. */
    uint32_t *entry_triangles; /* For each entry of those; NULL unless roofs are asked for. */
    uint32_t burst_steps, unit_edges;
    struct stage *stage;
    struct cycle_worker *workers;
};

/* An end is written before it is known to be new, hence one more. */
static uint64_t worker_bytes(uint32_t vertices)
{
    return array_bytes(1, sizeof(struct cycle_worker)) +
           2 * array_bytes((uint64_t)vertices + 1, sizeof(uint32_t));
}

uint64_t cycles_bytes(const struct cpu_tuning *tuning, struct summation_query query,
                      const struct csr *dag, uint64_t spare_bytes)
{
    return array_bytes(1, sizeof(struct cycles)) +
           (asks_for(query, SUM_SQUARE_ROOFS) ? array_bytes(2 * dag->arcs, sizeof(uint32_t)) : 0) +
           cpu_workers_bytes(tuning, worker_bytes(dag->vertices), spare_bytes);
}

/* Copies each edge's triangles to its entries in the whole lists of both ends. */
static void spread_triangles(void *context, struct team_range unit)
{
    const struct cycles *cycles = context;
    const struct csr *dag = &cycles->input.dag->csr, *lists = cycles->lists;
    struct edge_walk walk = walk_edges(dag, unit.begin * cycles->unit_edges,
                                       smaller(unit.end * cycles->unit_edges, dag->arcs));
    for (struct dag_edge edge; walk_next(&walk, &edge);) {
        uint32_t triangles = cycles->input.edge_triangles[walk.next - 1];
        uint32_t at_target = span_count_below(list_of(lists, edge.target), edge.source);
        cycles->entry_triangles[lists->offsets[edge.source] + edge.before.length] = triangles;
        cycles->entry_triangles[lists->offsets[edge.target] + at_target] = triangles;
    }
}

static struct span neighbours_above(const struct cycles *cycles, uint32_t vertex, uint32_t root)
{
    return span_from(list_of(cycles->lists, vertex), root + 1);
}

/* Each of the next four moves the cursor on, and returns the steps that it took. */

static uint64_t count_wedges(const struct cycles *cycles, struct cycle_worker *worker)
{
    struct span ends =
        neighbours_above(cycles, worker->middles.ids[worker->cursor++], worker->root);
    uint32_t *wedges = worker->wedges, *known = worker->ends, known_count = worker->end_count;
    for (uint32_t i = 0; i < ends.length; i++) {
        uint32_t end = ends.ids[i];
        known[known_count] = end;
        known_count += wedges[end]++ == 0;
    }
    worker->end_count = known_count;
    return STEPS_PER_LIST + ends.length;
}

static uint64_t weigh_middle(const struct cycles *cycles, struct cycle_worker *worker)
{
    const struct csr *lists = cycles->lists;
    const uint32_t *entry = &worker->middles.ids[worker->cursor++], *wedges = worker->wedges;
    uint64_t degree = list_of(lists, *entry).length;
    uint64_t below_root = list_of(lists, worker->root).length - worker->middles.length;
    /* Every triangle at the root has two middles, hence the doubling. */
    worker->twice_pentagons -= (uint128_t)wedges[*entry] * (2 * (degree - 1) + below_root - 1);
    if (!cycles->entry_triangles && !asks_for(cycles->input.query, SUM_SQUARE_TAILS))
        return STEPS_PER_LIST;

    struct span ends = neighbours_above(cycles, *entry, worker->root);
    const uint32_t *triangles =
        cycles->entry_triangles ? cycles->entry_triangles + (ends.ids - lists->targets) : NULL;
    uint64_t squares = 0;
    uint128_t roofs = 0;
    for (uint32_t i = 0; i < ends.length; i++) {
        uint64_t through = wedges[ends.ids[i]] - 1;
        squares += through;
        roofs += triangles ? through * triangles[i] : 0;
    }
    if (triangles)
        worker->roofs +=
            roofs + (uint128_t)squares * cycles->entry_triangles[entry - lists->targets];
    worker->half_tails += (uint128_t)squares * (degree - 2);
    return STEPS_PER_LIST + ends.length;
}

static uint64_t close_end(const struct cycles *cycles, struct cycle_worker *worker)
{
    uint32_t end = worker->ends[worker->cursor++], root = worker->root;
    struct span lower = list_of(&cycles->input.dag->csr, end);
    const uint32_t *wedges = worker->wedges;
    uint64_t opposite = 0;
    uint32_t i = lower.length;
    for (; i > 0 && lower.ids[i - 1] > root; i--)
        opposite += wedges[lower.ids[i - 1]];
    worker->twice_pentagons += (uint128_t)opposite * wedges[end] * 2;
    return STEPS_PER_LIST + lower.length - i;
}

static uint64_t clear_ends(const struct cycles *cycles, struct cycle_worker *worker)
{
    uint32_t count = smaller(worker->end_count - worker->cursor, cycles->burst_steps);
    const uint32_t *ends = worker->ends + worker->cursor;
    bool with_tails = asks_for(cycles->input.query, SUM_SQUARE_TAILS);
    uint64_t root_degree = list_of(cycles->lists, worker->root).length;
    uint128_t squares = 0, half_tails = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t pairs = summation_pairs(worker->wedges[ends[i]]);
        worker->wedges[ends[i]] = 0;
        squares += pairs;
        if (with_tails)
            half_tails +=
                (uint128_t)pairs * (root_degree + list_of(cycles->lists, ends[i]).length - 4);
    }
    worker->squares += squares;
    worker->half_tails += half_tails;
    worker->cursor += count;
    return count;
}

/* Middles or ends; none if the sums do not need the phase. */
static uint32_t items_of_phase(const struct cycles *cycles, const struct cycle_worker *worker)
{
    struct summation_query query = cycles->input.query;
    if ((worker->phase == WEIGHING && (query.sums & CYCLE_SUMS) == 1 << SUM_SQUARES) ||
        (worker->phase == CLOSING && !asks_for(query, SUM_PENTAGONS)))
        return 0;
    return worker->phase <= WEIGHING ? worker->middles.length : worker->end_count;
}

static bool count_cycles(void *context, uint32_t index)
{
    const struct cycles *cycles = context;
    struct cycle_worker *worker = &cycles->workers[index];
    for (uint64_t steps = 0; steps < cycles->burst_steps; steps++) {
        if (worker->phase == PHASES) {
            if (!take_root(cycles->stage, cycles->input.dag, &worker->roots, &worker->root))
                return false;
            worker->middles = neighbours_above(cycles, worker->root, worker->root);
            prefetch_lists(cycles->lists, worker->middles);
            worker->end_count = 0;
            worker->phase = COUNTING;
        }
        uint32_t items = items_of_phase(cycles, worker);
        while (worker->cursor < items && steps < cycles->burst_steps)
            steps += worker->phase == COUNTING   ? count_wedges(cycles, worker)
                     : worker->phase == WEIGHING ? weigh_middle(cycles, worker)
                     : worker->phase == CLOSING  ? close_end(cycles, worker)
                                                 : clear_ends(cycles, worker);
        if (worker->cursor == items) {
            worker->phase++;
            worker->cursor = 0;
        }
    }
    return true;
}

/* Each root's part is even. A negative number wraps in all the words, so that parts still add up.
 */
static struct count signed_half(uint128_t twice)
{
    bool is_negative = twice >> 127;
    struct count half = count_of(twice / 2 | (uint128_t)is_negative << 127);
    for (int word = 2; is_negative && word < COUNT_WORDS; word++)
        half.words[word] = UINT64_MAX;
    return half;
}

static void add_sums(void *context, struct count sums[FORMULA_SUMS])
{
    const struct cycles *cycles = context;
    uint128_t totals[FORMULA_SUMS] = {0};
    for (uint32_t i = 0; i < cycles->stage->workers.workers; i++) {
        struct cycle_worker *worker = &cycles->workers[i];
        totals[SUM_SQUARES] += worker->squares;
        totals[SUM_SQUARE_ROOFS] += worker->roofs;
        totals[SUM_SQUARE_TAILS] += 2 * worker->half_tails;
        totals[SUM_PENTAGONS] += worker->twice_pentagons;
        worker->squares = worker->roofs = worker->half_tails = worker->twice_pentagons = 0;
    }
    for (int sum = 0; sum < FORMULA_SUMS; sum++)
        if (asks_for(cycles->input.query, sum)) {
            struct count total =
                sum == SUM_PENTAGONS ? signed_half(totals[sum]) : count_of(totals[sum]);
            count_add(&sums[sum], &total);
        }
}

void cycles_start(struct call *call, struct arrays *arrays, const struct summation_input *input,
                  const struct ordered_csr *ordered, struct stage *stage)
{
    const struct csr *dag = &input->dag->csr;
    uint32_t count =
        cpu_workers_affordable(call->tuning, worker_bytes(dag->vertices), input->spare_bytes);
    struct cycles *cycles = arrays_add(call, arrays, 1, sizeof *cycles);
    struct cycle_worker *workers = arrays_add(call, arrays, count, sizeof *workers);
    if (call->failed)
        return;
    for (uint32_t i = 0; i < count; i++) {
        workers[i] = (struct cycle_worker){.phase = PHASES};
        workers[i].wedges = arrays_add_zeroed(call, arrays, dag->vertices, sizeof(uint32_t));
        workers[i].ends = arrays_add(call, arrays, (uint64_t)dag->vertices + 1, sizeof(uint32_t));
    }
    *cycles = (struct cycles){*input,
                              &ordered->csr[EITHER_WAY],
                              .burst_steps = call->tuning->grain,
                              .unit_edges = call->tuning->unit_edges,
                              .stage = stage,
                              .workers = workers};
    *stage = (struct stage){.context = cycles,
                            .workers = {count_cycles, cycles, .workers = count},
                            .finish = add_sums,
                            .units = dag->vertices};
    if (asks_for(input->query, SUM_SQUARE_ROOFS)) {
        cycles->entry_triangles = arrays_add(call, arrays, 2 * dag->arcs, sizeof(uint32_t));
        stage->preparation =
            (struct preparation){spread_triangles, divide_up(dag->arcs, cycles->unit_edges)};
    }
}
