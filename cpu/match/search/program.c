#include "cpu/match/search/program.h"

static const struct match_step no_conditions = {.label = NO_LABEL, .pin = NO_PIN};

/* What `step` asks and `met` does not. */
static struct conditions conditions_beyond(const struct match_step *step,
                                           const struct match_step *met)
{
    return (struct conditions){
        .inside = {[EITHER_WAY] = step->joined & ~(step->arc_from | step->arc_to | met->joined),
                   [LEAVING] = step->arc_from & ~met->arc_from,
                   [ARRIVING] = step->arc_to & ~met->arc_to},
        .outside = {[EITHER_WAY] = step->apart & ~met->apart,
                    [LEAVING] = step->no_arc_from & ~met->no_arc_from,
                    [ARRIVING] = step->no_arc_to & ~met->no_arc_to},
        .labelled = step->label != NO_LABEL && step->label != met->label,
        .filtered = step->roles & ~met->roles,
    };
}

static int condition_count(struct conditions conditions)
{
    int count = conditions.labelled + conditions.filtered;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        count += __builtin_popcountll(conditions.inside[direction]) +
                 __builtin_popcountll(conditions.outside[direction]);
    return count;
}

/* Without labels, every label is known to have none. */
static bool knows_members(const struct search_view *view)
{
    return view->members || !view->labels;
}

static enum set_kind kind_of(const struct search_view *view, const struct match_step *step,
                             struct conditions all)
{
    int conditions = condition_count(all) + step_is_pinned(step);
    bool has_no_list = step->apart || step->roles || (step->arc_to && view->lacks_arriving) ||
                       (all.labelled && !knows_members(view));
    return conditions == 0                   ? SET_EVERYTHING
           : conditions == 1 && !has_no_list ? SET_LIST
                                             : SET_COMPUTED;
}

/* Only the numbering by degree says anything of degrees. */
static uint32_t degree_limit_of(const struct search_view *view, uint32_t degree)
{
    if (!view->ordered)
        return view->vertices;
    const struct csr *lists = &view->ordered->csr[EITHER_WAY];
    uint32_t low = 0, high = lists->vertices;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (list_of(lists, middle).length >= degree)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Takes `base` if it leaves less to do than the present one. Its conditions must all be the set's
 * own, since the sizes of a tail's sets agree only if each is exact. */
static void consider_base(struct program *program, int set, int base)
{
    const struct match_step *own = search_set(program->search, set);
    const struct match_step *met = search_set(program->search, base);
    struct set_recipe *recipe = &program->sets[set];
    struct conditions beyond = conditions_beyond(own, met);
    if (program->sets[base].kind == SET_COMPUTED && met->pin == NO_PIN &&
        (!met->list.count || pin_lists_equal(met->list, own->list)) &&
        condition_count(conditions_beyond(met, own)) == 0 &&
        condition_count(beyond) < condition_count(recipe->beyond_base)) {
        recipe->base = base;
        recipe->beyond_base = beyond;
    }
}

static void choose_base(struct program *program, int set)
{
    int reuse = search_set(program->search, set)->reuse;
    if (reuse >= 0)
        consider_base(program, set, reuse);
    for (int of_tail = program->search->visited; of_tail < set; of_tail++)
        consider_base(program, set, of_tail);
    if (program->sets[set].base != NO_BASE)
        program->sets[program->sets[set].base].is_base = true;
}

void program_write(struct program *program, const struct match_search *search,
                   const struct search_view *view, const uint32_t *listed)
{
    *program = (struct program){search, .view = *view};
    for (int set = 0; set < search_set_count(search); set++) {
        const struct match_step *step = search_set(search, set);
        struct conditions all = conditions_beyond(step, &no_conditions);
        bool label_occurs = view->members && step->label < view->members->vertices;
        program->sets[set] = (struct set_recipe){
            .kind = kind_of(view, step, all),
            .all = all,
            .depth = bit_width(step->joined | step->apart),
            .base = NO_BASE,
            .beyond_base = all,
            .below = step->below,
            .above = step->above,
            .distinct = step->distinct,
            .roles = step->roles,
            .role_lists = step->role_lists,
            .degree_limit = degree_limit_of(view, step->min_degree),
            .label = step->label,
            .pin = step->pin == NO_PIN ? NO_PIN : search_view_number(view, step->pin),
            .knows_members = knows_members(view),
            .label_members = label_occurs ? list_of(view->members, step->label) : (struct span){0},
        };
        if (step->pin != NO_PIN)
            program->sets[set].pinned = (struct span){&program->sets[set].pin, 1};
        else if (step->list.count)
            program->sets[set].pinned = (struct span){listed + step->list.first, step->list.count};
        choose_base(program, set);
    }
    for (int depth = 0, group = 0; depth <= search->visited; depth++) {
        while (group < search->group_count && search->groups[group].depth < depth)
            group++;
        program->first_group[depth] = (uint8_t)group;
    }
}
