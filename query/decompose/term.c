#include "query/decompose/term.h"

#include "query/mask.h"
#include "runtime/mix.h"

void term_join(struct term *term, int from, int to, uint8_t directions)
{
    term->joined[from] |= mask_of(to);
    term->joined[to] |= mask_of(from);
    term->directions[from][to] = directions;
    term->directions[to][from] = directions_reversed(directions);
}

static struct term renumbered(const struct term *term, const int *vertex_at, int vertices)
{
    struct term result = {.vertices = vertices};
    for (int a = 0; a < vertices; a++) {
        int from = vertex_at[a];
        result.labels[a] = term->labels[from];
        result.weights[a] = term->weights[from];
        result.roles[a] = term->roles[from];
        for (int b = 0; b < vertices; b++) {
            int to = vertex_at[b];
            result.joined[a] |= mask_has(term->joined[from], to) << b;
            result.earlier[a] |= mask_has(term->earlier[from], to) << b;
            result.directions[a][b] = term->directions[from][to];
            result.edge_weights[a][b] = term->edge_weights[from][to];
        }
    }
    return result;
}

struct term term_part(const struct term *term, uint64_t kept)
{
    int vertex_at[TERM_VERTICES], vertices = 0;
    while (kept)
        vertex_at[vertices++] = mask_take(&kept);
    return renumbered(term, vertex_at, vertices);
}

/* The vertices that share their colour with another. */
static uint64_t alike(const uint64_t *colours, int vertices)
{
    uint64_t found = 0;
    for (int a = 1; a < vertices; a++)
        for (int b = 0; b < a; b++)
            found |= colours[a] == colours[b] ? mask_of(a) | mask_of(b) : 0;
    return found;
}

/* Returns the vertices that are still alike. */
static uint64_t refine(const struct term *term, uint64_t *colours)
{
    for (uint64_t before = alike(colours, term->vertices); before;) {
        uint64_t next[TERM_VERTICES];
        for (int a = 0; a < term->vertices; a++) {
            next[a] = mix_bits(~colours[a]); /* Unlike a neighbour's part, so colours only split. */
            for (uint64_t rest = term->joined[a] | term->earlier[a]; rest;) {
                int b = mask_take(&rest);
                next[a] += mix_bits(colours[b] + (term->edge_weights[a][b] << 8 |
                                                  term->directions[a][b] << 1 |
                                                  mask_has(term->earlier[a], b)));
            }
        }
        bool has_split = false;
        for (int a = 1; a < term->vertices; a++)
            for (int b = 0; b < a; b++)
                has_split |= colours[a] == colours[b] && next[a] != next[b];
        if (!has_split)
            return before;
        for (int a = 0; a < term->vertices; a++)
            colours[a] = next[a];
        before = alike(colours, term->vertices);
    }
    return 0;
}

void term_colour(const struct term *term, uint64_t colours[TERM_VERTICES])
{
    for (int a = 0; a < term->vertices; a++)
        colours[a] = mix_bits((uint64_t)term->labels[a] << 32 | term->weights[a] << 8 |
                              mask_size(term->joined[a]) << 4 | term->roles[a]);
    refine(term, colours);
}

struct term term_canonical(const struct term *term)
{
    uint64_t colours[TERM_VERTICES];
    term_colour(term, colours);
    for (uint64_t rest = alike(colours, term->vertices); rest; rest = refine(term, colours)) {
        int least = mask_take(&rest);
        while (rest) {
            int other = mask_take(&rest);
            least = colours[other] < colours[least] ? other : least;
        }
        colours[least] = mix_bits(colours[least] + mask_size(alike(colours, term->vertices)));
    }
    int vertex_at[TERM_VERTICES] = {0};
    for (int a = 0; a < term->vertices; a++) {
        int place = 0;
        for (int b = 0; b < term->vertices; b++)
            place += colours[b] < colours[a];
        vertex_at[place] = a;
    }
    return renumbered(term, vertex_at, term->vertices);
}

uint64_t term_reach(const struct term *term, int start, uint64_t within)
{
    uint64_t reached = mask_of(start);
    for (uint64_t pending = reached; pending;) {
        uint64_t next = term->joined[mask_take(&pending)] & within & ~reached;
        reached |= next;
        pending |= next;
    }
    return reached;
}

int term_vertex_with(const struct term *term, enum role role)
{
    for (int vertex = 0; vertex < term->vertices; vertex++)
        if (term->roles[vertex] & role)
            return vertex;
    return NO_SUCH_VERTEX;
}
