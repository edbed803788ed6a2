/* METIS. A line's place tells its vertex, so the lines are read in order on one thread. Each edge
 * is listed from both ends, and is kept from its lower end. */
#include "io/read/formats/format.h"
#include "io/read/formats/metis_lines.h"
#include "io/read/formats/symmetry.h"
#include "runtime/counted.h"

#include <inttypes.h>
#include <string.h>

struct metis {
    struct metis_header header;
    bool directed, weighted;
    struct collector collector;
    uint64_t arcs, balance, weight_balance;
    uint32_t *lower_balances; /* For each vertex so far, of its arcs to lower ones. */
};

static bool read_header(struct head *head, const struct read_options *options,
                        struct metis_header *header, struct error *err)
{
    struct row row;
    if (!take_metis_header(&head->lines, header, &row))
        return !row.start || (row.fields == 0 && !row.fault)
                   ? error_no_rows(err)
                   : error_on_line(err, row.line,
                                   "a METIS file starts with 'VERTICES EDGES [FMT [NCON]]', where "
                                   "FMT is up to three digits 0 or 1, but this one starts with %s; "
                                   "correct it, or give another format",
                                   quote_line(row.start).text);
    if (options->weighted && !header->has_edge_weights)
        return error_on_line(err, row.line,
                             "this METIS file has no edge weights; give one whose fmt ends in 1%s",
                             weights_alternative(options));
    return declared_vertices_fit(&header->vertices, err);
}

static bool add_arc(struct metis *metis, const struct metis_line *line, uint64_t neighbour,
                    struct field weight_text, struct error *err)
{
    struct collector *collector = &metis->collector;
    double weight = 0;
    if (metis->weighted) {
        if (!collector_read_weight(collector, weight_text, line->number, &weight, err))
            return false;
        uint64_t bits;
        memcpy(&bits, &weight, sizeof bits);
        metis->weight_balance += arc_balance(line->vertex, neighbour, bits);
    }
    if (neighbour < line->vertex && !metis->directed)
        return true;
    if (collector->next == collector->end && !collector_make_room(collector, err))
        return false;
    *collector->next++ = (struct edge){(uint32_t)line->vertex - 1, (uint32_t)neighbour - 1};
    /* Runs of weights are put in order by this number, and one line can have several. */
    return !metis->weighted || collector_weigh(collector, weight, metis->arcs, err);
}

static bool note_balance(struct metis *metis, uint64_t vertex, uint64_t balance, struct error *err)
{
    uint32_t *balances = counted_grow(metis->collector.into->budget, metis->lower_balances,
                                      vertex * sizeof *balances, err);
    if (balances) {
        metis->lower_balances = balances;
        balances[vertex - 1] = (uint32_t)balance;
    }
    return balances != NULL;
}

static bool read_vertex(struct metis *metis, struct metis_line *line, struct error *err)
{
    if (!metis_skip_leading(line, err))
        return false;
    if (line->vertex > metis->header.vertices.count)
        return true;
    uint64_t neighbour, lower_balance = 0;
    for (struct field weight = {0}; metis_next_neighbour(line, &neighbour, &weight, err);) {
        if (neighbour == 0)
            return note_balance(metis, line->vertex, lower_balance, err);
        uint64_t balance = arc_balance(line->vertex, neighbour, 0);
        metis->balance += balance;
        lower_balance += neighbour < line->vertex ? balance : 0;
        metis->arcs++;
        if (!add_arc(metis, line, neighbour, weight, err))
            break;
    }
    return false;
}

static bool read_vertices(struct metis *metis, struct head *head, struct error *err)
{
    const struct declared *vertices = &metis->header.vertices;
    struct metis_line line = {.header = &metis->header};
    head_take_long_lines(head);
    do {
        if (!head_fill(head, err))
            return false;
        while (head->lines.at < head->lines.end)
            if (metis_line_begin(&line, &head->lines) && !read_vertex(metis, &line, err))
                return false;
    } while (!head->complete);
    /* An empty last line that has no line end cannot be seen. */
    if (line.vertex + 1 == vertices->count && metis->header.leading == 0)
        return note_balance(metis, vertices->count, 0, err);
    return line.vertex >= vertices->count ||
           declared_is_met(vertices, line.vertex, "vertices", err);
}

static bool refuse_asymmetry(struct metis *metis, const struct edge_list *edges, struct error *err)
{
    uint32_t *balances = metis->lower_balances, vertex = 1;
    for (size_t b = 0; b < edges->block_count; b++) {
        for (size_t i = 0; i < edges->blocks[b].count; i++) {
            struct edge edge = edges->blocks[b].edges[i];
            if (edge.source < edge.target)
                balances[edge.target] += (uint32_t)arc_balance(edge.source + 1, edge.target + 1, 0);
        }
    }
    while (vertex < metis->header.vertices.count && balances[vertex - 1] == 0)
        vertex++;
    return error_set(err, ERR_BAD_INPUT,
                     "the neighbours of vertex %u are not the vertices that list it, but METIS "
                     "lists each edge from both ends; correct them, remove blank lines that are "
                     "not vertices, or give format=edgelist if each row is an edge",
                     vertex);
}

static bool check_edges(struct metis *metis, const struct collection *collection, struct error *err)
{
    if (metis->balance != 0)
        return refuse_asymmetry(metis, &collection->edges, err);
    if (metis->weight_balance != 0)
        return error_set(err, ERR_BAD_INPUT,
                         "an edge has a different weight at each of its ends, which METIS forbids; "
                         "correct the weights, or list the arcs as CSV");
    return declared_is_met(&metis->header.edges, metis->arcs / 2, "edges", err) &&
           decimal_marks_check(&collection->marks, SEPARATOR_BLANKS, err);
}

bool read_metis(struct head *head, const struct read_options *options,
                struct collection *collection, struct read_result *result, struct error *err)
{
    struct metis metis = {.directed = options->directed == CHOICE_YES,
                          .weighted = options->weighted,
                          .collector.into = collection};
    bool ok = read_header(head, options, &metis.header, err) && read_vertices(&metis, head, err) &&
              collector_flush(&metis.collector, err);
    collector_close(&metis.collector);
    ok = ok && check_edges(&metis, collection, err);
    counted_free(metis.lower_balances);
    collection->edges.directed = metis.directed;
    return ok &&
           declare_vertices(collection, 1, (uint32_t)metis.header.vertices.count, result, err) &&
           collect_weights(collection, options, result, err);
}
