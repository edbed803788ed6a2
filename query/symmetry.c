/* Individualisation and refinement, after McKay's "Practical graph isomorphism". To learn whether a
 * symmetry takes v to w, fix v in one colouring and w in another, refine both, and go on fixing
 * pairs of vertices until the cells spell out a symmetry or the two colourings differ. */
#include "query/symmetry.h"

#include "query/mask.h"

enum { LINK_COUNT_BITS = 8 };

static void record(struct colouring *colouring, uint64_t event)
{
    colouring->history = (colouring->history ^ event) * UINT64_C(0x9e3779b97f4a7c15);
    colouring->history ^= colouring->history >> 32;
}

/* A vertex's edges, arcs out and arcs in with `others`, counted and packed into one number. */
static uint32_t count_links(const struct symmetry *symmetry, int vertex, uint64_t others)
{
    uint64_t out = symmetry->pattern->arcs[vertex] & others,
             in = symmetry->arcs_in[vertex] & others;
    uint32_t links = mask_size(symmetry->pattern->joined[vertex] & others);
    if (out | in)
        links |= (mask_size(out) << LINK_COUNT_BITS | mask_size(in)) << LINK_COUNT_BITS;
    return links;
}

/* Divides a cell by its vertices' links with `splitter`. The largest part keeps the cell's place,
 * and the others go at the end. */
static void split_cell(const struct symmetry *symmetry, struct colouring *colouring, int cell,
                       uint64_t splitter)
{
    uint32_t links[MAX_PATTERN_VERTICES];
    uint64_t unsorted = colouring->cells[cell], largest = 0;
    for (uint64_t rest = unsorted; rest;) {
        int vertex = mask_take(&rest);
        links[vertex] = count_links(symmetry, vertex, splitter);
    }
    while (unsorted) {
        uint32_t fewest = UINT32_MAX;
        uint64_t part = 0;
        for (uint64_t rest = unsorted; rest;) {
            int vertex = mask_take(&rest);
            if (links[vertex] < fewest) {
                fewest = links[vertex];
                part = 0;
            }
            if (links[vertex] == fewest)
                part |= mask_of(vertex);
        }
        unsorted &= ~part;
        record(colouring, (uint64_t)fewest << 16 | cell << 8 | mask_size(part));
        uint64_t smaller = mask_size(part) > mask_size(largest) ? largest : part;
        largest ^= part ^ smaller;
        if (smaller)
            colouring->cells[colouring->count++] = smaller;
    }
    colouring->cells[cell] = largest;
}

/* Splits cells until the vertices of each have equally many links with every cell. That must be so
 * already for the cells before `first_new`, taken together with what has been split off them. */
static void refine(const struct symmetry *symmetry, struct colouring *colouring, int first_new)
{
    const struct pattern *pattern = symmetry->pattern;
    for (int i = first_new; i < colouring->count && colouring->count < pattern->vertices; i++) {
        uint64_t splitter = colouring->cells[i], touched = 0;
        for (uint64_t rest = splitter; rest;)
            touched |= pattern->joined[mask_take(&rest)];
        for (int cell = 0, count = colouring->count; cell < count; cell++)
            if (colouring->cells[cell] & touched)
                split_cell(symmetry, colouring, cell, splitter);
    }
}

static bool may_swap(const struct pattern *pattern, int one, int other)
{
    return one == other || (pattern->labels[one] == pattern->labels[other] &&
                            pin_lists_equal(pattern->lists[one], pattern->lists[other]) &&
                            pattern->pins[one] == NO_PIN && pattern->pins[other] == NO_PIN);
}

static bool are_twins(const struct symmetry *symmetry, int one, int other)
{
    const struct pattern *pattern = symmetry->pattern;
    uint64_t differences = (pattern->joined[one] ^ pattern->joined[other]) |
                           (pattern->arcs[one] ^ pattern->arcs[other]) |
                           (symmetry->arcs_in[one] ^ symmetry->arcs_in[other]);
    return mask_within(differences, mask_of(one) | mask_of(other)) &&
           mask_has(pattern->arcs[one], other) == mask_has(pattern->arcs[other], one);
}

void symmetry_start(struct symmetry *symmetry, const struct pattern *pattern,
                    const struct control *control, struct colouring *all)
{
    *symmetry = (struct symmetry){.pattern = pattern, .control = control};
    for (int vertex = 0; vertex < pattern->vertices; vertex++)
        for (uint64_t targets = pattern->arcs[vertex]; targets;)
            symmetry->arcs_in[mask_take(&targets)] |= mask_of(vertex);

    *all = (struct colouring){0};
    for (int vertex = 0; vertex < pattern->vertices; vertex++) {
        int cell = 0;
        while (cell < all->count && !may_swap(pattern, vertex, mask_first(all->cells[cell])))
            cell++;
        all->count += cell == all->count;
        all->cells[cell] |= mask_of(vertex);
        for (uint64_t others = all->cells[cell]; others;) {
            int other = mask_take(&others);
            if (are_twins(symmetry, vertex, other)) {
                symmetry->twins[vertex] |= mask_of(other);
                symmetry->twins[other] |= mask_of(vertex);
            }
        }
    }
    refine(symmetry, all, 0);
}

static int cell_of(const struct colouring *colouring, int vertex)
{
    int cell = 0;
    while (!mask_has(colouring->cells[cell], vertex))
        cell++;
    return cell;
}

uint64_t symmetry_lookalikes(const struct colouring *colouring, int vertex)
{
    return colouring->cells[cell_of(colouring, vertex)];
}

void symmetry_fix(const struct symmetry *symmetry, const struct colouring *from, int vertex,
                  struct colouring *fixed)
{
    *fixed = *from;
    int cell = cell_of(from, vertex);
    if (!mask_has_several(from->cells[cell]))
        return;
    fixed->cells[cell] &= ~mask_of(vertex);
    fixed->cells[fixed->count++] = mask_of(vertex);
    refine(symmetry, fixed, from->count);
}

struct permutation {
    uint64_t moved;
    uint8_t image[MAX_PATTERN_VERTICES]; /* Of the moved vertices. */
};

static uint64_t permute(const struct permutation *permutation, uint64_t vertices)
{
    uint64_t images = vertices & ~permutation->moved;
    for (uint64_t rest = vertices & permutation->moved; rest;)
        images |= mask_of(permutation->image[mask_take(&rest)]);
    return images;
}

static bool is_symmetry(const struct symmetry *symmetry, const struct permutation *permutation)
{
    const struct pattern *pattern = symmetry->pattern;
    for (uint64_t rest = permutation->moved; rest;) {
        int vertex = mask_take(&rest), image = permutation->image[vertex];
        if (!may_swap(pattern, vertex, image) ||
            permute(permutation, pattern->joined[vertex]) != pattern->joined[image] ||
            permute(permutation, pattern->arcs[vertex]) != pattern->arcs[image] ||
            permute(permutation, symmetry->arcs_in[vertex]) != symmetry->arcs_in[image])
            return false;
    }
    return true;
}

/* Maps each cell to its counterpart, moving as few vertices as can be. False if the colourings
 * differ, so that no symmetry takes one to the other. */
static bool pair_cells(const struct colouring *from, const struct colouring *to,
                       struct permutation *permutation)
{
    if (from->count != to->count || from->history != to->history)
        return false;
    permutation->moved = 0;
    for (int cell = 0; cell < from->count; cell++) {
        uint64_t leaving = from->cells[cell] & ~to->cells[cell];
        uint64_t arriving = to->cells[cell] & ~from->cells[cell];
        permutation->moved |= leaving;
        while (leaving && arriving)
            permutation->image[mask_take(&leaving)] = (uint8_t)mask_take(&arriving);
        if (leaving || arriving)
            return false;
    }
    return true;
}

/* Looks for a symmetry that takes each cell of `from` to its counterpart in `to`. */
static bool find_symmetry(const struct symmetry *symmetry, const struct colouring *from,
                          const struct colouring *to, struct permutation *found)
{
    if (control_stopped(symmetry->control) || !pair_cells(from, to, found))
        return false;
    if (is_symmetry(symmetry, found))
        return true;

    /* The newest cell lies near the vertices last fixed, so a wrong choice comes to light before
     * the search has multiplied it by the symmetries of unrelated parts. */
    int cell = from->count - 1;
    while (cell >= 0 && !mask_has_several(from->cells[cell]))
        cell--;
    if (cell < 0)
        return false;
    struct colouring next_from, next_to;
    symmetry_fix(symmetry, from, mask_first(from->cells[cell]), &next_from);
    for (uint64_t images = to->cells[cell]; images;) {
        int image = mask_take(&images);
        symmetry_fix(symmetry, to, image, &next_to);
        if (find_symmetry(symmetry, &next_from, &next_to, found))
            return true;
        images &= ~symmetry->twins[image];
    }
    return false;
}

/* Unites the known orbit of each vertex of `cell` with that of its image. */
static void merge_orbits(uint64_t *orbits, uint64_t cell, const struct permutation *permutation)
{
    for (uint64_t moved = cell & permutation->moved; moved;) {
        int vertex = mask_take(&moved);
        uint64_t merged = orbits[vertex] | orbits[permutation->image[vertex]];
        if (merged != orbits[vertex])
            for (uint64_t rest = merged; rest;)
                orbits[mask_take(&rest)] = merged;
    }
}

uint64_t symmetry_orbit(const struct symmetry *symmetry, const struct colouring *colouring,
                        int vertex)
{
    uint64_t cell = symmetry_lookalikes(colouring, vertex);
    if (mask_within(cell, symmetry->twins[vertex]))
        return cell;

    uint64_t orbits[MAX_PATTERN_VERTICES];
    for (int other = 0; other < MAX_PATTERN_VERTICES; other++)
        orbits[other] = symmetry->twins[other] & cell;
    struct colouring from, to;
    symmetry_fix(symmetry, colouring, vertex, &from);
    for (uint64_t undecided = cell & ~orbits[vertex]; undecided;) {
        int image = mask_take(&undecided);
        struct permutation found;
        symmetry_fix(symmetry, colouring, image, &to);
        if (find_symmetry(symmetry, &from, &to, &found))
            merge_orbits(orbits, cell, &found);
        undecided &= ~orbits[image];
    }
    return orbits[vertex];
}
