/* Every step stands at the first level that has fixed all that it depends on, and equal steps are
 * made once. So the two halves of a cycle share their tables. */
#include "query/decompose/compile.h"

#include "query/mask.h"

#include <string.h>

#define NARROW_BOUND 0x1p32
/* Of a table whose squares are summed as it is made, so that one list's part of them has 64 bits.
 */
#define SQUARED_BOUND 0x1p30

struct compiler {
    const struct nodes *nodes;
    const struct compiled_core *core;
    const struct term *term;
    const struct method_of_core *method;
    struct core_program *program;
    uint64_t forest;
    double bounds[MAX_STEPS]; /* Of each table's values. */
    bool has_failed;
};

/* What is known of a vertex, and has not yet gone into a table. Masks are of levels. */
struct pending {
    int vertex;
    uint16_t joined, after, before;
    weight_ref weight;
    uint8_t tables[TERM_VERTICES], table_count;
    uint16_t tested; /* Joins without weights that a push has used. The next may use them again. */
};

static int last_level(uint64_t levels)
{
    return levels ? 63 - __builtin_clzll(levels) : 0;
}

static int later(int level, int other)
{
    return level > other ? level : other;
}

static struct pending pending_of(const struct compiler *compiler, int vertex, int levels)
{
    const struct term *term = compiler->term;
    struct pending pending = {vertex, .weight = term->weights[vertex]};
    for (int level = 0; level < levels; level++) {
        int fixed = compiler->method->fixed[level];
        pending.joined |= mask_has(term->joined[vertex], fixed) << level;
        pending.after |= mask_has(term->earlier[vertex], fixed) << level;
        pending.before |= mask_has(term->earlier[fixed], vertex) << level;
    }
    return pending;
}

static double table_bound(const struct compiler *compiler, uint8_t table)
{
    return table == NO_TABLE ? 1 : compiler->bounds[table];
}

static int table_level(const struct compiler *compiler, uint8_t table)
{
    return table == NO_TABLE ? 0 : compiler->program->steps[table].level;
}

static double value_bound(const struct compiler *compiler, const struct core_step *step)
{
    const struct nodes *nodes = compiler->nodes;
    double bound = weight_bound(nodes, 2 * step->weights) *
                   (step->outer.lists ? weight_bound(nodes, step->outer.weights)
                                      : table_bound(compiler, step->source));
    for (int i = 0; i < step->lookup_count; i++)
        bound *= table_bound(compiler, step->lookups[i]);
    return bound;
}

static double inner_bound(const struct compiler *compiler, const struct core_step *step)
{
    const struct nodes *nodes = compiler->nodes;
    return !step->inner.lists
               ? 1
               : nodes->statistics->most_degree * weight_bound(nodes, step->inner.weights) *
                     table_bound(compiler, step->inner_lookup);
}

/* Returns the step's number. A table of ones is kept as bits, so it cannot be a source. */
static uint8_t emit(struct compiler *compiler, struct core_step step, enum action action)
{
    struct core_program *program = compiler->program;
    double inner = inner_bound(compiler, &step), bound = value_bound(compiler, &step) * inner;
    bool is_plain = !step.inner.lists && bound <= 1;
    step.action = action;
    step.width = action == FILL && is_plain ? ONLY_ONES : bound < NARROW_BOUND ? NARROW : WIDE;
    for (uint8_t i = 0; i < program->step_count && action <= PUSH; i++)
        if (memcmp(&program->steps[i], &step, sizeof step) == 0)
            return i;
    compiler->has_failed |=
        program->step_count == MAX_STEPS || (action <= FIX ? bound : inner) >= EDGE_BOUND;
    if (compiler->has_failed)
        return 0;
    compiler->bounds[program->step_count] = bound;
    program->steps[program->step_count] = step;
    return program->step_count++;
}

static struct core_step from_list(const struct compiler *compiler, const struct pending *pending,
                                  int level)
{
    int fixed = compiler->method->fixed[level];
    return (struct core_step){.outer = {compiler->core->lists[fixed][pending->vertex],
                                        compiler->term->edge_weights[fixed][pending->vertex],
                                        pending->after & mask_below(level + 1),
                                        pending->before & mask_below(level + 1)},
                              .source = level,
                              .inner_lookup = NO_TABLE,
                              .level = level};
}

static void look_up(struct compiler *compiler, struct core_step *step, uint8_t table)
{
    compiler->has_failed |= step->lookup_count == MAX_LOOKUPS;
    if (table == NO_TABLE || compiler->has_failed)
        return;
    step->lookups[step->lookup_count++] = table;
    step->level = later(step->level, table_level(compiler, table));
}

/* The vertices that are joined as they must be to those of `levels`; NO_TABLE for none. */
static uint8_t table_of_joins(struct compiler *compiler, const struct pending *pending,
                              uint64_t levels)
{
    uint8_t table = NO_TABLE;
    while (levels) {
        struct core_step step = from_list(compiler, pending, mask_take(&levels));
        look_up(compiler, &step, table);
        table = emit(compiler, step, FILL);
    }
    return table;
}

/* A step whose x is the vertex. Its source is the latest list, or a table that is no earlier. */
static struct core_step outer_step(struct compiler *compiler, const struct pending *pending)
{
    int level = last_level(pending->joined), source = -1;
    for (int i = 0; i < pending->table_count; i++)
        if (table_level(compiler, pending->tables[i]) > level || (!pending->joined && source < 0))
            level = table_level(compiler, pending->tables[source = i]);
    compiler->has_failed |= !pending->joined && source < 0;

    struct core_step step = from_list(compiler, pending, level);
    uint64_t joined = pending->joined;
    if (source < 0) {
        joined &= ~mask_of(level);
    } else {
        step.outer.lists = step.outer.weights = 0;
        step.source = pending->tables[source];
    }
    step.outer.after = pending->after;
    step.outer.before = pending->before;
    step.level = later(level, last_level(pending->after | pending->before));
    step.weights = pending->weight / 2;
    look_up(compiler, &step, table_of_joins(compiler, pending, joined));
    for (int i = 0; i < pending->table_count; i++)
        if (i != source)
            look_up(compiler, &step, pending->tables[i]);
    return step;
}

/* Makes `to` the step's y, with its bounds from the levels up to `level`. */
static void reach_on(const struct compiler *compiler, struct core_step *step, int from,
                     const struct pending *to, int level)
{
    const struct term *term = compiler->term;
    step->inner = (struct reach){
        compiler->core->lists[from][to->vertex], term->edge_weights[from][to->vertex],
        to->after & mask_below(level + 1), to->before & mask_below(level + 1)};
    step->inner_order = (int8_t)(mask_has(term->earlier[to->vertex], from) -
                                 mask_has(term->earlier[from], to->vertex));
    step->level = later(step->level, last_level(step->inner.after | step->inner.before));
}

static void push(struct compiler *compiler, const struct pending *child, struct pending *parent)
{
    struct core_step step = outer_step(compiler, child);
    uint64_t known = mask_below(step.level + 1);
    reach_on(compiler, &step, child->vertex, parent, step.level);
    step.inner_lookup = table_of_joins(compiler, parent, (parent->joined | parent->tested) & known);
    for (uint64_t used = parent->joined & known; used;) {
        int level = mask_take(&used);
        if (!compiler->term->edge_weights[compiler->method->fixed[level]][parent->vertex])
            parent->tested |= mask_of(level);
    }
    parent->joined &= ~known;
    parent->tables[parent->table_count++] = emit(compiler, step, PUSH);
}

static struct core_step pull(struct compiler *compiler, const struct pending *child,
                             const struct pending *parent)
{
    struct core_step step = outer_step(compiler, parent);
    reach_on(compiler, &step, parent->vertex, child, compiler->method->levels);
    if (!child->weight && !child->table_count && child->joined)
        step.inner_lookup = table_of_joins(compiler, child, child->joined);
    else if (!child->weight && child->table_count == 1 && !child->joined)
        step.inner_lookup = child->tables[0];
    else
        step.inner_lookup = emit(compiler, outer_step(compiler, child), FILL);
    step.level = later(step.level, table_level(compiler, step.inner_lookup));
    return step;
}

static bool has_candidates(const struct pending *pending)
{
    return pending->joined || pending->table_count;
}

/* Takes in the subtrees at `children`. */
static struct pending gather(struct compiler *compiler, int vertex, uint64_t children)
{
    struct pending pending = pending_of(compiler, vertex, compiler->method->levels);
    while (children && !compiler->has_failed) {
        int next = mask_take(&children);
        struct pending child = gather(
            compiler, next, compiler->term->joined[next] & compiler->forest & ~mask_of(vertex));
        if (compiler->method->passing == PULL_ALL && has_candidates(&pending))
            pending = (struct pending){
                vertex,
                0,
                pending.after,
                pending.before,
                .table_count = 1,
                .tables = {emit(compiler, pull(compiler, &child, &pending), FILL)}};
        else
            push(compiler, &child, &pending);
    }
    return pending;
}

/* The step that sums up the tree at `root`. Its y is `inner`, unless that is NO_SUCH_VERTEX. */
static struct core_step sum_of_tree(struct compiler *compiler, int root, int inner)
{
    const struct term *term = compiler->term;
    uint64_t children = term->joined[root] & compiler->forest;
    bool has_source = term->joined[root] & ~compiler->forest || mask_has_several(children);
    if (inner == NO_SUCH_VERTEX && children && has_source && compiler->method->passing != PUSH_ALL)
        inner = last_level(children);
    if (inner == NO_SUCH_VERTEX) {
        struct pending whole = gather(compiler, root, children);
        return outer_step(compiler, &whole);
    }
    struct pending parent = gather(compiler, root, children & ~mask_of(inner));
    struct pending child =
        gather(compiler, inner, term->joined[inner] & compiler->forest & ~mask_of(root));
    return pull(compiler, &child, &parent);
}

/* Sets the program's ends. Returns the vertex that must be the last step's y, if any. */
static int place_ends(struct compiler *compiler)
{
    const struct method_of_core *method = compiler->method;
    int inner = NO_SUCH_VERTEX;
    bool has_x = false;
    for (int i = 0; i < 2; i++) {
        int vertex = term_vertex_with(compiler->term, i ? SECOND : FIRST);
        uint8_t *end = &compiler->program->ends[i];
        *end = vertex == NO_SUCH_VERTEX ? NOWHERE : vertex == method->last ? AT_X : AT_Y;
        for (int level = 0; level < method->levels; level++)
            *end = method->fixed[level] == vertex ? level : *end;
        inner = *end == AT_Y ? vertex : inner;
        has_x |= *end == AT_X;
    }
    const uint8_t *roles = compiler->term->roles;
    compiler->has_failed |=
        inner != NO_SUCH_VERTEX && (!has_x || (roles[inner] | roles[method->last]) & IS_MERGED);
    return inner;
}

/* Whether all that the last step does is to square the entries that the one before it has pushed.
 */
static bool only_squares(const struct compiler *compiler, const struct core_step *last)
{
    const struct core_program *program = compiler->program;
    if (compiler->has_failed || last->outer.lists || last->source != program->step_count - 1)
        return false;
    const struct core_step *made = &program->steps[last->source];
    return made->action == PUSH && made->level == last->level && last->lookup_count == 1 &&
           last->lookups[0] == last->source && !last->inner.lists && !last->weights &&
           last->outer.after == made->inner.after && last->outer.before == made->inner.before &&
           program->ends[0] != AT_X && program->ends[1] != AT_X &&
           compiler->bounds[last->source] < SQUARED_BOUND;
}

/* Within a level the steps keep their order, but the one that fixes the next vertex comes last. */
static void sort_by_level(struct core_program *program, int levels)
{
    struct core_step steps[MAX_STEPS];
    uint8_t moved_to[MAX_STEPS] = {0}, count = 0;
    for (int turn = 0; turn < 2 * levels; turn++)
        for (int i = 0; i < program->step_count; i++) {
            struct core_step step = program->steps[i];
            if (2 * step.level + (step.action == FIX) != turn)
                continue;
            step.source = step.outer.lists ? step.source : moved_to[step.source];
            for (int j = 0; j < step.lookup_count; j++)
                step.lookups[j] = moved_to[step.lookups[j]];
            if (step.inner_lookup != NO_TABLE)
                step.inner_lookup = moved_to[step.inner_lookup];
            steps[moved_to[i] = count++] = step;
        }
    for (int i = count, tables = 0; i-- > 0;) {
        steps[i].tables_left = tables += steps[i].action < FIX;
        if (!steps[i].outer.lists)
            steps[steps[i].source].is_source = true;
    }
    memcpy(program->steps, steps, count * sizeof *steps);
}

void compiled_core_start(struct nodes *nodes, const struct term *term, struct compiled_core *core)
{
    core->term = term;
    for (int from = 0; from < term->vertices; from++)
        for (uint64_t rest = term->joined[from]; rest;) {
            int to = mask_take(&rest);
            core->lists[from][to] = node_of_lists(nodes, term, from, to);
        }
}

bool fixes_enough(const struct term *term, uint64_t fixed)
{
    uint64_t forest = mask_below(term->vertices) & ~fixed;
    int surplus = 0; /* Twice the edges less twice the vertices, plus two for each tree. */
    for (uint64_t rest = forest; rest;) {
        int vertex = mask_take(&rest);
        uint64_t direct = term->earlier[vertex];
        for (uint64_t earlier = direct; earlier;)
            direct &= ~term->earlier[mask_take(&earlier)];
        if (direct & forest & ~term->joined[vertex])
            return false;
        surplus += mask_size(term->joined[vertex] & forest) - 2;
    }
    for (; forest; surplus += 2)
        forest &= ~term_reach(term, mask_first(forest), forest);
    return surplus == 0;
}

bool compile_core(const struct nodes *nodes, const struct compiled_core *core,
                  const struct method_of_core *method, struct core_program *program)
{
    const struct term *term = core->term;
    int root = method->fixed[0];
    *program =
        (struct core_program){.label = term->labels[root], .weights = term->weights[root] / 2};
    struct compiler compiler = {nodes, core, term, method, program, mask_below(term->vertices)};
    for (int level = 0; level < method->levels; level++)
        compiler.forest &= ~mask_of(method->fixed[level]);
    int inner = place_ends(&compiler);

    for (int level = 1; level < method->levels && !compiler.has_failed; level++) {
        struct pending next = pending_of(&compiler, method->fixed[level], level);
        struct core_step step = outer_step(&compiler, &next);
        step.level = level - 1;
        emit(&compiler, step, FIX);
    }
    uint64_t others = compiler.forest & ~term_reach(term, method->last, compiler.forest);
    while (others && !compiler.has_failed) {
        emit(&compiler, sum_of_tree(&compiler, mask_first(others), NO_SUCH_VERTEX), MULTIPLY);
        others &= ~term_reach(term, mask_first(others), others);
    }
    if (compiler.has_failed)
        return false;
    struct core_step last = sum_of_tree(&compiler, method->last, inner);
    last.level = method->levels - 1;
    if (only_squares(&compiler, &last))
        program->steps[last.source].squares = true;
    else
        emit(&compiler, last, ADD_TO_END);
    if (!compiler.has_failed)
        sort_by_level(program, method->levels);
    return !compiler.has_failed;
}
