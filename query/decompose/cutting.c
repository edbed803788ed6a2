#include "query/decompose/cutting.h"

#include "query/mask.h"

#include <string.h>

static const double CUT_EFFORT_PER_VERTEX = 300;

/* `inside` meets the rest of the term only at the ends. The second of those may be NO_SUCH_VERTEX.
 */
struct cut {
    uint64_t inside;
    int ends[2];
    double size;
};

static uint64_t ends_of(const struct cut *cut)
{
    return mask_of(cut->ends[0]) | (cut->ends[1] == NO_SUCH_VERTEX ? 0 : mask_of(cut->ends[1]));
}

/* The smallest piece cannot be cut again. Of leaves the lightest goes first, so that a tree is
 * peeled towards its centre and its like branches share their nodes. */
static void try_ends(const struct nodes *nodes, const struct term *term, int first, int second,
                     struct cut *best)
{
    struct cut cut = {.ends = {first, second}};
    uint64_t within = mask_below(term->vertices) & ~ends_of(&cut);
    int root = term_vertex_with(term, FIRST);
    for (uint64_t rest = within; rest; rest &= ~cut.inside) {
        cut.inside = term_reach(term, mask_first(rest), within);
        bool is_all = cut.inside == within && term->vertices > 2 && root != first;
        if (is_all || (root != NO_SUCH_VERTEX && mask_has(cut.inside, root)) ||
            (second != NO_SUCH_VERTEX &&
             (cut.inside == within || !(term->joined[first] & cut.inside) ||
              !(term->joined[second] & cut.inside))))
            continue;
        cut.size = mask_size(cut.inside | ends_of(&cut)) -
                   0.5 / (1 + weight_bound(nodes, term->weights[mask_first(cut.inside)])) +
                   (second == NO_SUCH_VERTEX ? 0 : 0.5);
        if (!best->inside || cut.size < best->size)
            *best = cut;
    }
}

static struct term piece_of(const struct term *term, const struct cut *cut, bool reversed)
{
    struct term piece = *term;
    memset(piece.roles, 0, sizeof piece.roles);
    for (int i = 0; i < 2 && cut->ends[i] != NO_SUCH_VERTEX; i++) {
        piece.roles[cut->ends[i]] = i == reversed ? FIRST : SECOND;
        piece.weights[cut->ends[i]] = 0;
        if (cut->ends[1] != NO_SUCH_VERTEX)
            piece.edge_weights[cut->ends[i]][cut->ends[1 - i]] = 0;
    }
    piece = term_part(&piece, cut->inside | ends_of(cut));
    return term_canonical(&piece);
}

static bool cut_off_known(struct cores *cores, struct term *term);

/* With `only_known`, 0 unless it takes no new core. */
static weight_ref weight_of(struct cores *cores, const struct term *term, const struct cut *cut,
                            bool only_known)
{
    bool is_at_edge = cut->ends[1] != NO_SUCH_VERTEX;
    if (!is_at_edge && !mask_has_several(cut->inside))
        return node_of_leaf(cores->nodes, term, mask_first(cut->inside), cut->ends[0]);
    struct term pieces[2] = {piece_of(term, cut, false)};
    if (!is_at_edge && !only_known && !core_find(cores, &pieces[0]) &&
        cut_off_known(cores, &pieces[0]))
        return cut_term(cores, pieces[0]);
    int order = -1;
    if (is_at_edge) {
        pieces[1] = piece_of(term, cut, true);
        order = memcmp(&pieces[0], &pieces[1], sizeof *pieces);
    }
    weight_ref weight = only_known ? core_find(cores, &pieces[order > 0])
                                   : core_add(cores, &pieces[order > 0], order == 0);
    return order > 0 ? weight_reversed(cores->nodes, weight) : weight;
}

static void cut_off(struct nodes *nodes, struct term *term, const struct cut *cut,
                    weight_ref weight)
{
    if (cut->ends[1] == NO_SUCH_VERTEX)
        term->weights[cut->ends[0]] =
            weights_multiplied(nodes, term->weights[cut->ends[0]], weight);
    else
        term_weigh_edge(nodes, term, cut->ends[0], cut->ends[1], weight);
    *term = term_part(term, mask_below(term->vertices) & ~cut->inside);
}

/* A core may be known already at one of its vertices or edges, as a diamond's second
 * triangle is. It then needs no program of its own. */
static bool cut_off_known(struct cores *cores, struct term *term)
{
    int root = term_vertex_with(term, FIRST);
    for (int first = 0; first < term->vertices; first++)
        for (int second = NO_SUCH_VERTEX; second < first; second++) {
            struct cut cut = {.ends = {first, second}};
            cut.inside = mask_below(term->vertices) & ~ends_of(&cut);
            if ((second != NO_SUCH_VERTEX && !mask_has(term->joined[first], second)) ||
                (root != NO_SUCH_VERTEX && mask_has(cut.inside, root)))
                continue;
            nodes_spend(cores->nodes, CUT_EFFORT_PER_VERTEX * term->vertices);
            weight_ref weight = weight_of(cores, term, &cut, true);
            if (weight) {
                cut_off(cores->nodes, term, &cut, weight);
                return true;
            }
        }
    return false;
}

weight_ref cut_term(struct cores *cores, struct term term)
{
    struct nodes *nodes = cores->nodes;
    while (term.vertices > 1 && nodes_spend(nodes, CUT_EFFORT_PER_VERTEX * term.vertices)) {
        struct cut cut = {0};
        for (int first = 0; first < term.vertices; first++)
            for (int second = NO_SUCH_VERTEX; second < first; second++)
                if (second == NO_SUCH_VERTEX || mask_has(term.joined[first], second))
                    try_ends(nodes, &term, first, second, &cut);
        if (cut.inside) {
            cut_off(nodes, &term, &cut, weight_of(cores, &term, &cut, false));
            continue;
        }
        term = term_canonical(&term);
        weight_ref total = core_find(cores, &term);
        if (total || (total = core_by_kernel(cores, &term)))
            return total;
        if (!cut_off_known(cores, &term))
            return core_add(cores, &term, false);
    }
    return node_of_vertex(nodes, term.labels[0], term.weights[0],
                          term.roles[0] & FIRST ? OVER_VERTICES : OVER_GRAPH);
}
