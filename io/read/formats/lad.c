/* LAD: the number of vertices, then a line for each with its degree and its neighbours, counted
 * from 0. A line's place tells its vertex, so the lines are read in order on one thread. Holding
 * each line to its degree keeps the labelled variants of the format from being misread. */
#include "io/read/formats/format.h"
#include "io/read/text/declared.h"

#include <inttypes.h>

static bool read_vertex_count(struct head *head, struct declared *vertices, struct error *err)
{
    struct row row;
    if (!head_next_row(head, SEPARATOR_BLANKS, NULL, &row, err))
        return false;
    if (row.filled == 0)
        return error_no_rows(err);
    if (row.fields != 1 || !field_to_declared(row_field(&row, 0), row.line, vertices))
        return error_on_line(err, row.line,
                             "a LAD file starts with its number of vertices alone on a line, but "
                             "this one starts with %s; correct it, or give another format",
                             quote_line(row.start).text);
    return declared_vertices_fit(vertices, err);
}

static bool read_neighbours(const struct row *measured, uint64_t vertex, uint64_t vertices,
                            struct collector *collector, struct error *err)
{
    struct row row = row_again(measured);
    struct field field = {0};
    uint64_t degree, neighbour;
    if (!row_next(&row, &field) || !field_to_count(field, &degree) ||
        degree != measured->fields - 1)
        return error_on_line(err, row.line,
                             "vertex %" PRIu64 " has the degree %s, but lists %u; put each "
                             "vertex's degree and all its neighbours on one line, without labels",
                             vertex, quote_field(field).text, measured->fields - 1);
    while (row_next(&row, &field)) {
        if (!field_to_count(field, &neighbour) || neighbour >= vertices)
            return error_on_line(err, row.line,
                                 "the neighbour %s is not a whole number from 0 to %" PRIu64
                                 "; correct it or the size line (LAD counts from 0)",
                                 quote_field(field).text, vertices - 1);
        struct id ends[2] = {{.integer = (int64_t)vertex}, {.integer = (int64_t)neighbour}};
        if (!collector_add(collector, ends, err))
            return false;
    }
    return true;
}

static bool read_lists(struct head *head, const struct declared *vertices,
                       struct collector *collector, struct error *err)
{
    struct row row;
    for (uint64_t vertex = 0; head_next_row(head, SEPARATOR_BLANKS, NULL, &row, err); vertex++) {
        if (row.filled == 0)
            return declared_is_met(vertices, vertex, "vertices", err);
        if (vertex == vertices->count)
            return error_on_line(err, row.line,
                                 "%s follows the last of the %" PRIu64 " declared vertices; "
                                 "correct the size line, or put each graph in a file of its own",
                                 quote_line(row.start).text, vertex);
        if (!read_neighbours(&row, vertex, vertices->count, collector, err))
            break;
    }
    return false;
}

bool read_lad(struct head *head, const struct read_options *options, struct collection *collection,
              struct read_result *result, struct error *err)
{
    struct declared vertices = {0};
    struct collector collector = {.into = collection};
    bool ok =
        read_vertex_count(head, &vertices, err) && read_lists(head, &vertices, &collector, err);
    collector_close(&collector);
    if (!ok)
        return false;
    collection->edges.directed = options->directed == CHOICE_YES;
    return declare_vertices(collection, 0, (uint32_t)vertices.count, result, err);
}
