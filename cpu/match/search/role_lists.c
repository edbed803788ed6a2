#include "cpu/match/search/role_lists.h"

#include "cpu/runtime/team.h"

struct selection {
    const struct search_view *view;
    const struct role_list_kinds *kinds;
};

/* Before the lists have their targets, it puts their lengths in their offsets. */
static void select_neighbours(void *context, struct team_range range)
{
    const struct selection *selection = context;
    const struct search_view *view = selection->view;
    const struct csr *lists = &view->role_lists;
    for (uint32_t list = range.begin; list < range.end; list++) {
        uint32_t kind = list / view->vertices, vertex = list % view->vertices, length = 0;
        struct role_list_kind wanted = selection->kinds->kinds[kind];
        struct span all = {0};
        if (view->roles[vertex] & wanted.owners)
            all = adjacency_list(&view->adjacency[view->role_directions[kind]], vertex);
        for (uint32_t i = 0; i < all.length; i++) {
            bool is_kept = mask_within(wanted.roles, view->roles[all.ids[i]]);
            if (lists->targets && is_kept)
                lists->targets[lists->offsets[list] + length] = all.ids[i];
            length += is_kept;
        }
        if (!lists->targets)
            lists->offsets[list] = length;
    }
}

bool role_lists_build(struct call *call, struct arrays *arrays, struct search_view *view,
                      const struct role_list_kinds *kinds)
{
    struct selection selection = {view, kinds};
    uint32_t lists = kinds->count * view->vertices;
    uint32_t steps = 1 + view->adjacency[EITHER_WAY].arcs / view->vertices;
    for (int kind = 0; kind < kinds->count; kind++)
        view->role_directions[kind] = kinds->kinds[kind].only_out  ? LEAVING
                                      : kinds->kinds[kind].only_in ? ARRIVING
                                                                   : EITHER_WAY;
    return !lists || (csr_add_offsets(call, arrays, &view->role_lists, lists) &&
                      team_for_items(call, lists, steps, select_neighbours, &selection) &&
                      csr_add_targets(call, arrays, &view->role_lists) &&
                      team_for_items(call, lists, steps, select_neighbours, &selection));
}
