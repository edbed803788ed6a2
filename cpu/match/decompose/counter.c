#include "cpu/match/decompose/counter.h"

#include "query/mask.h"

/* What beginning a step or a list costs, in entries of a list. */
enum { OVERHEAD_STEPS = 16 };

struct burst {
    struct core_counter *counter;
    const struct workbench *bench;
    const struct csr *result_lists;
    void *result;
    uint128_t total;
    int64_t steps;
};

static inline void table_add(struct dense_table *table, uint32_t vertex, uint64_t value)
{
    if (value && !table->values[vertex])
        table->members[table->count++] = vertex;
    table->values[vertex] += value;
}

static void table_clear(struct dense_table *table)
{
    for (uint32_t i = 0; i < table->count; i++)
        table->values[table->members[i]] = 0;
    table->count = 0;
}

static struct span within(struct span list, struct bounds bounds)
{
    return span_from(span_below(list, bounds.high), bounds.low);
}

static const uint64_t *weights_beside(const struct workbench *bench, const struct reach *reach,
                                      struct span list)
{
    const uint64_t *weights = bench->records[reach->weights].values;
    return weights ? weights + (list.ids - bench->records[reach->lists].lists.targets) : NULL;
}

/* Returns the sum of the values of x's y, or 0 if they have gone elsewhere. If the step squares, it
 * is what they have added to the squares, over `value`. */
static uint64_t visit_inner(struct burst *burst, const struct core_step *step, struct bounds bounds,
                            uint32_t x, uint64_t value)
{
    struct core_counter *counter = burst->counter;
    const struct csr *lists = &burst->bench->records[step->inner.lists].lists;
    if (step->inner_order < 0)
        bounds.high = smaller(bounds.high, x);
    else if (step->inner_order > 0)
        bounds.low = larger(bounds.low, x);
    struct span list = within(list_of(lists, x), bounds);
    const uint64_t *weights = weights_beside(burst->bench, &step->inner, list);
    const uint64_t *sought =
        step->inner_lookup == NO_TABLE ? NULL : counter->tables[step->inner_lookup].values;
    bool credits = step->action == ADD_TO_END && counter->program->ends[1] == AT_Y;
    burst->steps -= list.length + OVERHEAD_STEPS;

    uint64_t sum = 0;
    if (step->action == PUSH) {
        struct dense_table table = counter->tables[counter->step];
        for (uint32_t i = 0; i < list.length; i++) {
            uint64_t found = (weights ? weights[i] : 1) * (sought ? sought[list.ids[i]] : 1);
            sum += found * (2 * table.values[list.ids[i]] + value * found);
            table_add(&table, list.ids[i], value * found);
        }
        counter->tables[counter->step].count = table.count;
        sum = step->squares ? sum : 0;
    } else if (credits) {
        uint64_t *result = (uint64_t *)burst->result + (list.ids - lists->targets);
        value *= (uint64_t)counter->factors[step->level];
        for (uint32_t i = 0; i < list.length && sought; i++)
            if (sought[list.ids[i]])
                __atomic_fetch_add(&result[i],
                                   value * sought[list.ids[i]] * (weights ? weights[i] : 1),
                                   __ATOMIC_RELAXED);
    } else {
        for (uint32_t i = 0; i < list.length && sought; i++)
            sum += sought[list.ids[i]] * (weights ? weights[i] : 1);
    }
    return sum;
}

/* `x` is needed only if it is one of the ends. */
static void add_at_ends(struct burst *burst, uint32_t x, uint128_t amount)
{
    const struct core_counter *counter = burst->counter;
    const uint8_t *ends = counter->program->ends;
    if (ends[0] == NOWHERE) {
        burst->total += amount;
        return;
    }
    uint32_t first = ends[0] == AT_X ? x : counter->fixed[ends[0]];
    if (ends[1] == NOWHERE) {
        atomic_add_wide((uint128_t *)burst->result + first, amount);
        return;
    }
    uint64_t entry =
        entry_of(burst->result_lists, first, ends[1] == AT_X ? x : counter->fixed[ends[1]]);
    __atomic_fetch_add((uint64_t *)burst->result + entry, (uint64_t)amount, __ATOMIC_RELAXED);
}

static bool ends_at_x(const struct core_program *program)
{
    return program->ends[0] == AT_X || program->ends[1] == AT_X;
}

static void deliver(struct burst *burst, const struct core_step *step, uint32_t x, uint128_t value)
{
    struct core_counter *counter = burst->counter;
    if (step->action == FIX && !task_takes(&counter->task, step->level, counter->fixed, x))
        return;
    counter->sum += value;
    if (step->action <= FIX && !step->squares)
        table_add(&counter->tables[counter->step], x, (uint64_t)value);
    else if (step->action == ADD_TO_END && ends_at_x(counter->program))
        add_at_ends(burst, x, value * counter->factors[step->level]);
}

/* False if the burst ends first. */
static bool run_step(struct burst *burst, const struct core_step *step)
{
    struct core_counter *counter = burst->counter;
    const struct workbench *bench = burst->bench;
    struct bounds outer = bounds_of(&step->outer, counter->fixed, UINT32_MAX);
    struct bounds inner = bounds_of(&step->inner, counter->fixed, UINT32_MAX);
    const struct dense_table *source = step->outer.lists ? NULL : &counter->tables[step->source];
    struct span list = source ? (struct span){source->members, source->count}
                              : within(list_of(&bench->records[step->outer.lists].lists,
                                               counter->fixed[step->source]),
                                       outer);
    const uint64_t *weights = weights_beside(bench, &step->outer, list);
    if (counter->item == 0) {
        table_clear(&counter->tables[counter->step]);
        counter->sum = 0;
    }
    for (uint32_t item = counter->item; item < list.length; item++) {
        uint32_t x = list.ids[item];
        uint128_t value = !source                            ? (weights ? weights[item] : 1)
                          : x >= outer.low && x < outer.high ? source->values[x]
                                                             : 0;
        for (int i = 0; i < step->lookup_count; i++)
            value *= counter->tables[step->lookups[i]].values[x];
        if (value && step->weights)
            value *= vertex_weight(bench, step->weights, x);
        if (value && step->inner.lists)
            value *= visit_inner(burst, step, inner, x, (uint64_t)value);
        if (value)
            deliver(burst, step, x, value);
        if (--burst->steps <= 0) {
            counter->item = item + 1;
            return false;
        }
    }
    counter->item = 0;
    return true;
}

/* Goes on to the next vertex of `level`, or of the nearest one above that has any left. */
static void next_vertex(struct core_counter *counter, uint32_t level)
{
    for (; level; level--) {
        counter->step = first_step_of(counter->program, level);
        const struct dense_table *table = &counter->tables[counter->step - 1];
        if (counter->cursors[level] == table->count)
            continue;
        uint32_t vertex = counter->fixed[level] = table->members[counter->cursors[level]++];
        counter->factors[level] = counter->factors[level - 1] * table->values[vertex];
        return;
    }
    counter->program = NULL;
}

static void close_step(struct burst *burst, const struct core_step *step)
{
    struct core_counter *counter = burst->counter;
    uint32_t level = step->level;
    bool goes_on = step->action == MULTIPLY ? counter->sum != 0
                                            : step->action < FIX && !step->squares &&
                                                  counter->tables[counter->step].count;
    if (step->action == MULTIPLY)
        counter->factors[level] *= counter->sum;
    else if (is_last_step(step) && counter->sum && !ends_at_x(counter->program))
        add_at_ends(burst, 0, counter->sum * counter->factors[level]);
    else if (step->action == FIX)
        counter->cursors[++level] = 0;
    for (uint64_t ends = is_last_step(step) ? counter->program->further_ends : 0; ends;)
        atomic_add_wide((uint128_t *)burst->result + counter->fixed[mask_take(&ends)],
                        counter->sum * counter->factors[level]);
    counter->step++;
    if (!goes_on)
        next_vertex(counter, level);
}

static void next_root(struct core_counter *counter, const struct workbench *bench)
{
    const struct core_program *program =
        &decomposition_programs(bench->plan)[counter->task.program];
    uint32_t root = counter->fixed[0] = counter->task.root++;
    if (program->label != NO_LABEL && bench->labels[root] != program->label)
        return;
    counter->factors[0] = vertex_weight(bench, program->weights, root) * program->times;
    counter->program = counter->factors[0] ? program : NULL;
    counter->step = 0;
}

int64_t counter_advance(struct core_counter *counter, const struct workbench *bench,
                        uint16_t number, int64_t steps)
{
    const struct node *node = decomposition_node(bench->plan, number);
    struct burst burst = {counter, bench, &bench->records[node->lists].lists,
                          bench->records[number].values, .steps = steps};
    for (; burst.steps > 0 && !counter_is_idle(counter); burst.steps -= OVERHEAD_STEPS) {
        const struct core_program *program = counter->program;
        if (!program)
            next_root(counter, bench);
        else if (run_step(&burst, &program->steps[counter->step]))
            close_step(&burst, &program->steps[counter->step]);
    }
    atomic_add_wide(burst.result, burst.total);
    return burst.steps > 0 ? burst.steps : 0;
}
