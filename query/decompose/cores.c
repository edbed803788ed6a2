/* Hubs make most walks, so a program is far cheaper if it knows which of the core's vertices lands
 * on the greatest hub, or on the least (Chiba and Nishizeki, 1985). A core is therefore split into
 * parts by which vertices of some set land first or last in the numbering. Several that do so
 * together are merged. Symmetric parts are equal, and so are counted once.
 *
 * A better way is sought only while the seeking takes a small part of what it might save. */
#include "query/decompose/cores.h"

#include "query/decompose/compile.h"
#include "query/decompose/expansion.h"
#include "query/mask.h"
#include "runtime/arithmetic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PARTS = 64, MAX_PROGRAMS = 1 << 13, MOST_MERGED = 6, TASKS_PER_TEAM = 16 };
/* A program that fixes three vertices or more has tasks that vary far more, so it gets shorter
 * ones. Each sharer of a hub does its level again. */
enum { TASKS_PER_TEAM_IF_DEEP = 48, HUB_BANDS = 5, MOST_SHARERS = 32, REPEAT_DIVISOR = 3 };
enum { MOST_TASK_ROOTS = 32, GROUP_TASK_ROOTS = 64 };
/* A warp's chunk has up to 32 lists, and fewer only if they still have so many entries. */
enum { MOST_CHUNK_SHIFT = 5, CHUNK_ENTRIES = 192 };

/* In the clique kernels, a further vertex costs about a pass over a row for so many of its bits. */
enum { ROWS_AT_ONCE = 64 };

static const double EFFORT_PER_STEP = 110, KERNEL_EFFORT = 10000, EFFORT_SHARE = 0.1;

struct known_core {
    struct term term;
    uint64_t weight;
};

struct sought_part {
    struct term term;
    struct core_program program;
    struct program_cost cost; /* Infinite if there is no program. */
    double effort;            /* Of the first, greedy attempt. */
};

struct parts {
    uint32_t sought[MAX_PARTS];
    uint64_t times[MAX_PARTS];
    int count;
    double cost;
};

static struct sought_part *part_at(const struct cores *cores, uint32_t number)
{
    return interned_at(&cores->parts, number);
}

/* Half of all effort is kept for the terms that have no program yet. */
static bool is_worth_seeking(const struct nodes *nodes, double effort, double cost)
{
    return effort < EFFORT_SHARE * cost && nodes->effort < nodes->most_effort / 2;
}

struct seeker {
    struct cores *cores;
    struct compiled_core core;
    struct sought_part *best;
    struct method_of_core method;
    int width; /* The choices that are tried for each level after the first. */
};

/* Whether an earlier one of `among` could take its place. */
static bool has_earlier_twin(const struct term *term, int vertex, uint64_t among)
{
    for (among &= mask_below(vertex); among;) {
        int other = mask_take(&among);
        bool same = term->labels[other] == term->labels[vertex] &&
                    term->roles[other] == term->roles[vertex] &&
                    term->earlier[other] == term->earlier[vertex];
        for (int third = 0; third < term->vertices && same; third++)
            same =
                third == vertex || third == other ||
                (term->directions[third][other] == term->directions[third][vertex] &&
                 mask_has(term->earlier[third], other) == mask_has(term->earlier[third], vertex));
        if (same)
            return true;
    }
    return false;
}

/* To push into a leaf of the forest is to pull from its neighbour, with a table more. That can pay
 * only where the leaf is an end. */
static bool may_pay(const struct term *term, uint64_t forest, const struct method_of_core *method)
{
    uint64_t children = term->joined[method->last] & forest;
    if (method->passing == PUSH_ALL)
        return mask_has_several(children) ||
               (children && term->roles[method->last] & (FIRST | SECOND));
    return method->passing == PULL_LAST || (children && mask_size(forest) > 2);
}

static void try_forest(struct seeker *seeker, uint64_t fixed)
{
    const struct term *term = seeker->core.term;
    struct nodes *nodes = seeker->cores->nodes;
    struct method_of_core *method = &seeker->method;
    uint64_t forest = mask_below(term->vertices) & ~fixed;
    for (uint64_t rest = forest; rest;) {
        method->last = mask_take(&rest);
        if (has_earlier_twin(term, method->last, forest))
            continue;
        struct core_program programs[PASSINGS];
        programs[PULL_LAST].step_count = 0;
        for (method->passing = 0; method->passing < PASSINGS; method->passing++) {
            struct core_program *program = &programs[method->passing];
            if (!may_pay(term, forest, method) ||
                !compile_core(nodes, &seeker->core, method, program) ||
                (method->passing != PULL_LAST &&
                 program->step_count == programs[PULL_LAST].step_count &&
                 !memcmp(program->steps, programs[PULL_LAST].steps, sizeof program->steps)))
                continue;
            struct program_cost cost =
                estimate_program(nodes, seeker->cores->prices, program, &seeker->best->cost);
            nodes_spend(nodes, EFFORT_PER_STEP * program->step_count * (cost.bands + 1));
            if (cost.total < seeker->best->cost.total) {
                seeker->best->cost = cost;
                seeker->best->program = *program;
            }
        }
    }
}

/* A vertex is the better to fix, the more cycles that cuts and the less of a hub it is. */
static int merit_of_fixing(const struct term *term, int vertex, uint64_t fixed)
{
    return 4 * mask_size(term->joined[vertex] & ~fixed) +
           5 * mask_size(term->joined[vertex] & fixed) + mask_size(term->earlier[vertex]);
}

static void try_fixing(struct seeker *seeker, uint64_t fixed, int levels)
{
    const struct term *term = seeker->core.term;
    seeker->method.levels = levels;
    if (levels && fixes_enough(term, fixed)) {
        try_forest(seeker, fixed);
        if (isfinite(seeker->best->cost.total))
            return;
    }
    uint64_t all = mask_below(term->vertices), untried = levels ? 0 : all;
    for (uint64_t rest = fixed; rest;)
        untried |= term->joined[mask_take(&rest)] & ~fixed;
    if (levels + 1 == term->vertices)
        return;
    for (int tries = levels ? seeker->width : TERM_VERTICES;
         tries && untried && !seeker->cores->nodes->has_given_up; tries--) {
        int best = mask_first(untried);
        for (uint64_t rest = untried; rest;) {
            int other = mask_take(&rest);
            if (merit_of_fixing(term, other, fixed) > merit_of_fixing(term, best, fixed))
                best = other;
        }
        untried &= ~mask_of(best);
        seeker->method.fixed[levels] = best;
        if (!has_earlier_twin(term, best, all & ~fixed))
            try_fixing(seeker, fixed | mask_of(best), levels + 1);
    }
}

/* Returns its number among the parts. */
static uint32_t seek_program(struct cores *cores, const struct term *term)
{
    struct nodes *nodes = cores->nodes;
    uint32_t known = cores->parts.count, number = interned_add(&cores->parts, term);
    nodes->has_given_up |= number == NOT_INTERNED;
    if (number != known)
        return number;
    struct seeker seeker = {cores, .best = part_at(cores, number), .width = 1};
    seeker.best->cost.total = INFINITY;
    compiled_core_start(nodes, term, &seeker.core);
    double before = nodes->effort;
    try_fixing(&seeker, 0, 0);
    seeker.best->effort = nodes->effort - before;
    for (seeker.width = 2; seeker.width <= 3; seeker.width++)
        if (term->vertices > 3 &&
            is_worth_seeking(nodes, 8 * (nodes->effort - before), seeker.best->cost.total))
            try_fixing(&seeker, 0, 0);
    return number;
}

/* Adds the part in which exactly `merged` land first, or last, of `among`. */
static void add_part(struct nodes *nodes, struct interned *terms, const struct term *whole,
                     uint64_t among, uint64_t merged, bool first)
{
    struct term term = *whole;
    int kept = mask_first(merged);
    for (uint64_t rest = merged & ~mask_of(kept); rest;)
        if (!term_merge(nodes, &term, kept, mask_take(&rest)))
            return;
    term.roles[kept] |= IS_PLACED | (mask_has_several(merged) ? IS_MERGED : 0);
    for (uint64_t rest = among & ~merged; rest;) {
        int other = mask_take(&rest);
        term.earlier[first ? other : kept] |= mask_of(first ? kept : other);
    }
    for (int via = 0; via < term.vertices; via++)
        for (int vertex = 0; vertex < term.vertices; vertex++)
            term.earlier[vertex] |= mask_has(term.earlier[vertex], via) ? term.earlier[via] : 0;
    uint64_t remaining = (mask_below(term.vertices) & ~merged) | mask_of(kept);
    for (int vertex = 0; vertex < term.vertices; vertex++)
        if (mask_has(term.earlier[vertex] & remaining, vertex))
            return;
    signed_terms_add(nodes, terms, &term, remaining, 1);
}

/* The cost is infinite unless it is below `limit`. */
static struct parts split(struct cores *cores, const struct term *term, uint64_t among, bool first,
                          double limit)
{
    struct interned terms = NO_SIGNED_TERMS;
    for (uint64_t merged = among; merged; merged = (merged - 1) & among) {
        bool is_joined = false;
        for (uint64_t rest = merged; rest;)
            is_joined |= (term->joined[mask_take(&rest)] & merged) != 0;
        if (!is_joined)
            add_part(cores->nodes, &terms, term, among, merged, first);
    }
    struct parts parts = {.cost = terms.count > MAX_PARTS ? INFINITY : 0};
    for (uint32_t i = terms.count; i-- > 0 && parts.cost < limit;) {
        const struct signed_term *part = interned_at(&terms, i);
        uint32_t sought = parts.sought[parts.count] = seek_program(cores, &part->term);
        parts.times[parts.count++] = (uint64_t)part->coefficient;
        parts.cost += cores->nodes->has_given_up ? INFINITY : part_at(cores, sought)->cost.total;
    }
    parts.cost = parts.cost < limit && !cores->nodes->has_given_up ? parts.cost : INFINITY;
    interned_free(&terms);
    return parts;
}

/* All vertices that are not yet placed, and each class of them that the bare shape makes alike. */
static int sets_to_split_by(const struct term *term, uint64_t sets[TERM_VERTICES])
{
    struct term bare = {.vertices = term->vertices};
    uint64_t unplaced = 0, colours[TERM_VERTICES];
    for (int a = 0; a < term->vertices; a++) {
        bare.joined[a] = term->joined[a];
        bare.earlier[a] = term->earlier[a];
        bare.labels[a] = term->roles[a] & IS_PLACED ? a + 1 : 0;
        unplaced |= bare.labels[a] ? 0 : mask_of(a);
    }
    term_colour(&bare, colours);
    int count = 0;
    if (mask_has_several(unplaced) && mask_size(unplaced) <= MOST_MERGED + 2)
        sets[count++] = unplaced;
    for (uint64_t rest = unplaced; rest;) {
        uint64_t set = 0;
        for (int a = 0; a < term->vertices; a++)
            set |= colours[a] == colours[mask_first(rest)] ? mask_of(a) & rest : 0;
        if (mask_has_several(set) && set != unplaced && mask_size(set) <= MOST_MERGED)
            sets[count++] = set;
        rest &= ~set;
    }
    return count;
}

static bool is_bare(const struct term *term)
{
    for (int a = 0; a < term->vertices; a++)
        for (int b = 0; b < term->vertices; b++)
            if (term->weights[a] || term->labels[a] != term->labels[b] ||
                term->edge_weights[a][b] ||
                (term->directions[a][b] && term->directions[a][b] != ANY_WAY))
                return false;
    return true;
}

static bool is_clique(const struct term *term)
{
    for (int vertex = 0; vertex < term->vertices; vertex++)
        if (mask_size(term->joined[vertex]) != term->vertices - 1)
            return false;
    return true;
}

/* Adds the part to `chosen`, whole or split, which has room for `room` more. */
static void choose_parts(struct cores *cores, uint32_t sought, uint64_t times, int room,
                         struct parts *chosen)
{
    const struct term term = part_at(cores, sought)->term;
    double effort = part_at(cores, sought)->effort * term.vertices;
    struct parts best = {.count = -1, .cost = part_at(cores, sought)->cost.total};
    uint64_t sets[TERM_VERTICES];
    /* A clique does best in a whole order, and either end leads to that. */
    int ways = is_clique(&term) ? 1 : 2, choices = ways * sets_to_split_by(&term, sets);
    double before = cores->nodes->effort;
    /* If it is bare and has a value at vertices, join_ends() repays the parts' greater cost. */
    if (ways == 1 && choices && best.cost > cores->prices->launch &&
        term_vertex_with(&term, FIRST) != NO_SUCH_VERTEX &&
        term_vertex_with(&term, SECOND) == NO_SUCH_VERTEX && is_bare(&term)) {
        struct parts parts = split(cores, &term, sets[0], false, INFINITY);
        best = isfinite(parts.cost) && parts.count <= room ? parts : best;
        choices = 0;
    }
    for (int i = 0;
         i < choices &&
         is_worth_seeking(cores->nodes, cores->nodes->effort - before + effort, best.cost);
         i++) {
        struct parts parts =
            split(cores, &term, sets[i / ways], ways == 2 && i % 2 == 0, best.cost);
        if (parts.cost < best.cost && parts.count <= room)
            best = parts;
    }
    if (best.count < 0) {
        chosen->sought[chosen->count] = sought;
        chosen->times[chosen->count++] = times;
        chosen->cost += best.cost;
    }
    for (int i = 0, end = chosen->count + room; i < best.count; i++)
        choose_parts(cores, best.sought[i], times * best.times[i],
                     end - chosen->count - (best.count - 1 - i), chosen);
}

static bool is_reversed(const struct core_program *program)
{
    return program->ends[0] == AT_Y;
}

static uint32_t add_program(struct cores *cores, struct core_program program, uint64_t times,
                            bool reverses)
{
    for (struct core_step *step = program.steps; step < program.steps + program.step_count;
         step++) {
        step->outer.weights = weight_on_lists(cores->nodes, step->outer.weights, step->outer.lists);
        step->inner.weights = weight_on_lists(cores->nodes, step->inner.weights, step->inner.lists);
    }
    program.times = times;
    if (reverses) {
        program.ends[0] = AT_X;
        program.ends[1] = AT_Y;
    }
    uint32_t number = interned_add(&cores->programs, &program);
    cores->nodes->has_given_up |= number >= MAX_PROGRAMS;
    return number;
}

/* Tasks are kept short beside the whole, so that all teams end together. */
static struct segment segment_of(const struct cores *cores, const struct sought_part *part,
                                 int band, double whole_cost)
{
    const struct statistics *statistics = cores->nodes->statistics;
    int size = part->cost.team_size[band];
    bool is_deep = levels_of(&part->program) >= 3;
    double task_cost = whole_cost / cores->prices->teams[size] /
                       (is_deep ? TASKS_PER_TEAM_IF_DEEP : TASKS_PER_TEAM);
    double root_cost = part->cost.of_root[band];
    struct segment segment = {.first_root = statistics->starts.at[band],
                              .end_root = statistics->starts.at[band + 1],
                              .task_roots = 1,
                              .parts = 1,
                              .team_size = size};
    while (part->cost.inner_length[band] * (float)(2 << segment.chunk_shift) < CHUNK_ENTRIES &&
           segment.chunk_shift < MOST_CHUNK_SHIFT)
        segment.chunk_shift++;
    uint32_t roots = segment.end_root - segment.first_root;
    if (size == GROUP_OF_LANES)
        segment.task_roots = GROUP_TASK_ROOTS;
    else if (root_cost < task_cost)
        segment.task_roots = (uint32_t)fmin(task_cost / root_cost, MOST_TASK_ROOTS);
    else
        segment.parts =
            (uint32_t)fmax(fmin(fmin(root_cost / task_cost, part->cost.most_parts[band]),
                                (double)UINT32_MAX / (roots + 1)),
                           1);
    segment.hubs = statistics->starts.at[HUB_BANDS];
    double sharers = is_deep ? 1 + part->cost.depth_ratio[band] / REPEAT_DIVISOR : 1;
    segment.sharers = (uint32_t)fmin(fmin(sharers, MOST_SHARERS), segment.parts);
    segment.end_task =
        (uint64_t)(roots + segment.task_roots - 1) / segment.task_roots * segment.parts;
    return segment;
}

/* Parts that differ only in where their value is kept take one pass, as a clique's do. Gives each
 * part's `further_ends`, and leaves those that another serves with no times. */
static void join_ends(const struct cores *cores, struct parts *chosen, uint16_t *further_ends)
{
    for (int i = 0; i < chosen->count; i++)
        for (int j = 0; j < chosen->count; j++) {
            const struct core_program *one = &part_at(cores, chosen->sought[i])->program;
            const struct core_program *other = &part_at(cores, chosen->sought[j])->program;
            if (!chosen->times[i] || chosen->times[i] != chosen->times[j] || runs_in_groups(one) ||
                other->ends[0] >= one->ends[0] ||
                (further_ends[i] & (further_ends[j] | mask_of(other->ends[0]))) ||
                one->label != other->label || one->weights != other->weights ||
                memcmp(one->steps, other->steps, sizeof one->steps) != 0)
                continue;
            further_ends[i] |= further_ends[j] | mask_of(other->ends[0]);
            chosen->times[j] = 0;
        }
}

struct segment *cores_room(struct cores *cores, uint32_t count)
{
    struct segment *segments =
        realloc(cores->segments, ((size_t)cores->segment_count + count + 1) * sizeof *segments);
    cores->segments = segments ? segments : cores->segments;
    return segments ? segments + cores->segment_count : NULL;
}

float cores_launch_cost(const struct cores *cores, const struct node *node)
{
    uint64_t sizes = 0;
    for (uint32_t i = 0; i < node->count; i++)
        sizes |= mask_of(cores->segments[node->first + i].team_size);
    return (float)mask_size(sizes) * cores->prices->launch;
}

/* By team size, and then the hubs first. Every rank must get the same order. */
static int compare_segments(const void *first, const void *second)
{
    const struct segment *a = first, *b = second;
    if (a->team_size != b->team_size)
        return a->team_size - b->team_size;
    if (a->first_root != b->first_root)
        return a->first_root < b->first_root ? -1 : 1;
    if (a->program != b->program)
        return a->program < b->program ? -1 : 1;
    return a->parts != b->parts ? (a->parts < b->parts ? -1 : 1)
                                : (int)a->task_roots - (int)b->task_roots;
}

void cores_arrange_tasks(struct cores *cores, struct planned_node *core)
{
    struct segment *segments = cores->segments + core->node.first;
    qsort(segments, core->node.count, sizeof *segments, compare_segments);
    for (uint32_t i = 0; i < core->node.count; i++) {
        uint64_t tasks = segments[i].end_task - segments[i].first_task;
        segments[i].first_task = i ? segments[i - 1].end_task : 0;
        segments[i].end_task = segments[i].first_task + tasks;
    }
    core->cost += cores_launch_cost(cores, &core->node);
}

/* The node for the chosen parts that are reversed, or for the others; 0 if there are none. */
static weight_ref add_node(struct cores *cores, struct planned_node core, struct parts *chosen,
                           bool reversed)
{
    uint32_t programs[MAX_PARTS], count = 0;
    const struct sought_part *parts[MAX_PARTS];
    uint16_t further_ends[MAX_PARTS] = {0};
    if (core.node.extent == OVER_VERTICES)
        join_ends(cores, chosen, further_ends);
    double cost = 0;
    for (int i = 0; i < chosen->count; i++) {
        const struct sought_part *part = parts[count] = part_at(cores, chosen->sought[i]);
        if (chosen->times[i] && is_reversed(&part->program) == reversed) {
            struct core_program program = part->program;
            program.further_ends = further_ends[i];
            programs[count++] = add_program(cores, program, chosen->times[i], reversed);
            cost += part->cost.total;
        }
    }
    if (!count)
        return 0;
    cores->nodes->has_given_up |= !cores_room(cores, count * BANDS);
    if (cores->nodes->has_given_up)
        return 0;
    core.node.first = cores->segment_count;
    core.cost = (float)cost;
    for (uint32_t i = 0; i < count * BANDS; i++) {
        struct segment segment = segment_of(cores, parts[i % count], (int)(i / count), cost);
        segment.program = programs[i % count];
        if (segment.end_task)
            cores->segments[cores->segment_count++] = segment;
    }
    core.node.count = cores->segment_count - core.node.first;
    cores_arrange_tasks(cores, &core);
    cores->cost += core.cost;
    return node_add(cores->nodes, &core);
}

static double bound_of(const struct nodes *nodes, const struct term *term)
{
    double bound =
        term_vertex_with(term, FIRST) == NO_SUCH_VERTEX ? nodes->statistics->vertices : 1;
    for (int a = 0; a < term->vertices; a++) {
        bound *= weight_bound(nodes, term->weights[a]) *
                 (a && !(a == 1 && term_vertex_with(term, SECOND) != NO_SUCH_VERTEX)
                      ? nodes->statistics->most_degree
                      : 1);
        for (int b = 0; b < a; b++)
            bound *= weight_bound(nodes, term->edge_weights[a][b]);
    }
    return bound;
}

static weight_ref plan_core(struct cores *cores, const struct term *term, bool is_symmetric)
{
    struct nodes *nodes = cores->nodes;
    struct parts chosen = {0};
    uint32_t whole = seek_program(cores, term);
    if (!nodes->has_given_up)
        choose_parts(cores, whole, 1, MAX_PARTS, &chosen);
    nodes->has_given_up |= !isfinite(chosen.cost);
    if (nodes->has_given_up)
        return 0;

    int first = term_vertex_with(term, FIRST), second = term_vertex_with(term, SECOND);
    enum node_extent extent = (first != NO_SUCH_VERTEX) + (second != NO_SUCH_VERTEX);
    struct planned_node core = {{NODE_CORE, extent}, .bound = bound_of(nodes, term), .share = 1};
    if (extent != OVER_EDGES)
        return add_node(cores, core, &chosen, false);
    core.node.lists = node_of_lists(nodes, term, second, first);
    weight_ref backward = add_node(cores, core, &chosen, true);
    core.node.lists = node_of_lists(nodes, term, first, second);
    core.node.is_symmetric = is_symmetric && !backward;
    weight_ref forward = add_node(cores, core, &chosen, false);
    if (!backward)
        return forward;
    core.node = (struct node){NODE_SUM, OVER_EDGES, .input_count = forward ? 2 : 1,
                              .lists = core.node.lists, .inputs = {backward ^ 1, forward}};
    core.node.is_symmetric = is_symmetric;
    return node_add(nodes, &core);
}

/* False if it is no clique, or has weights, or has directions that no pattern can ask for. */
static bool as_clique(const struct nodes *nodes, const struct term *term, struct pattern *clique)
{
    memset(clique, 0, sizeof *clique);
    clique->vertices = term->vertices;
    for (int a = 0; a < term->vertices; a++) {
        clique->joined[a] = term->joined[a];
        clique->labels[a] = term->labels[a];
        clique->pins[a] = NO_PIN;
        if (term->weights[a])
            return false;
        for (int b = 0; b < term->vertices; b++) {
            uint8_t directions = term->directions[a][b];
            if (term->edge_weights[a][b] ||
                (directions && nodes->statistics->two_way_edges && !(directions & BOTH_WAYS)))
                return false;
            clique->arcs[a] |= directions && !(directions & ONLY_IN) ? mask_of(b) : 0;
        }
    }
    return is_clique(term);
}

static weight_ref add_kernel(struct cores *cores, const struct term *term, struct planned_node node)
{
    const struct statistics *statistics = cores->nodes->statistics;
    double ways = 0; /* To choose the rest among a vertex's earlier neighbours. */
    for (int band = 0; band < BANDS; band++) {
        double earlier = 0;
        for (int other = 0; other < BANDS; other++)
            earlier += statistics->neighbours_on_side[0][band][other];
        ways += statistics->sizes[band] * earlier * earlier *
                pow(1 + earlier / ROWS_AT_ONCE, term->vertices - 3);
    }
    node.bound = bound_of(cores->nodes, term);
    node.share = 1;
    node.cost = 3 * cores->prices->launch + (float)ways * cores->prices->kernel_pair *
                                                (node.node.kind == NODE_TRIANGLES ? 4.0F : 1);
    uint32_t known = cores->nodes->all.count;
    weight_ref weight = node_add(cores->nodes, &node);
    cores->cost += cores->nodes->all.count > known ? node.cost : 0;
    return weight;
}

weight_ref core_by_kernel(struct cores *cores, const struct term *term)
{
    const struct kernels *kernels = cores->kernels;
    struct pattern clique;
    if (!kernels || !as_clique(cores->nodes, term, &clique))
        return 0;
    if (term_vertex_with(term, FIRST) != NO_SUCH_VERTEX) {
        bool is_bare = term->vertices == 3 && term_vertex_with(term, SECOND) != NO_SUCH_VERTEX;
        for (int a = 0; a < term->vertices; a++)
            is_bare &= !clique.arcs[a] && clique.labels[a] == NO_LABEL;
        if (!is_bare || !kernels->triangle_bytes ||
            cores->clique_bytes + kernels->triangle_bytes > kernels->most_bytes)
            return 0;
        cores->triangle_bytes = kernels->triangle_bytes;
        struct node node = {NODE_TRIANGLES, OVER_EDGES, .is_symmetric = true,
                            .lists = node_of_lists(cores->nodes, term, 0, 1)};
        return add_kernel(cores, term, (struct planned_node){node});
    }
    nodes_spend(cores->nodes, KERNEL_EFFORT);
    uint64_t bytes = kernels->clique_bytes(kernels->context, &clique);
    if (!bytes || cores->triangle_bytes + cores->clique_bytes + bytes > kernels->most_bytes)
        return 0;
    uint32_t number = interned_add(&cores->cliques, &clique);
    cores->nodes->has_given_up |= number == NOT_INTERNED;
    cores->clique_bytes = larger(cores->clique_bytes, bytes);
    return add_kernel(cores, term,
                      (struct planned_node){{NODE_CLIQUES, OVER_GRAPH, .first = number}});
}

weight_ref core_find(struct cores *cores, const struct term *term)
{
    weight_ref weight =
        term_vertex_with(term, SECOND) == NO_SUCH_VERTEX ? 0 : core_by_kernel(cores, term);
    if (weight)
        return weight;
    uint32_t number = interned_find(&cores->known, term);
    return number == NOT_INTERNED
               ? 0
               : (weight_ref)((struct known_core *)interned_at(&cores->known, number))->weight;
}

weight_ref core_add(struct cores *cores, const struct term *term, bool is_symmetric)
{
    weight_ref weight = core_find(cores, term);
    if (weight || cores->nodes->has_given_up)
        return weight;
    weight = plan_core(cores, term, is_symmetric);
    uint32_t number = interned_add(&cores->known, term);
    cores->nodes->has_given_up |= number == NOT_INTERNED;
    if (number != NOT_INTERNED)
        ((struct known_core *)interned_at(&cores->known, number))->weight = weight;
    return weight;
}

struct cores cores_start(struct nodes *nodes, const struct prices *prices,
                         const struct kernels *kernels)
{
    return (struct cores){nodes,
                          prices,
                          kernels,
                          {sizeof(struct pattern), sizeof(struct pattern)},
                          {sizeof(struct term), sizeof(struct known_core)},
                          {sizeof(struct term), sizeof(struct sought_part)},
                          {sizeof(struct core_program), sizeof(struct core_program)}};
}

void cores_free(struct cores *cores)
{
    interned_free(&cores->cliques);
    interned_free(&cores->known);
    interned_free(&cores->parts);
    interned_free(&cores->programs);
    free(cores->segments);
}
