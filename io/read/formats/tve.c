/* One labelled graph: "t VERTICES EDGES" or "t # NAME", then "v ID LABEL [DEGREE]" for each vertex,
 * then "e ID ID [LABEL]" for each edge. The vertices come first and are numbered before any edge is
 * read, so the edges can be parsed on every core and an unknown id is caught on its own line. */
#include "io/read/collect/body.h"
#include "io/read/collect/integer_rows.h"
#include "io/read/collect/labelling.h"
#include "io/read/formats/format.h"
#include "io/read/text/declared.h"

#include "graph/ids_table.h"
#include <string.h>

enum { TAG, ID, LABEL, DEGREE, VERTEX_FIELDS };

struct sizes {
    bool given;
    struct declared vertices, edges;
};

struct edge_rows {
    const struct ids *ids;
    bool *has_labels; /* Set atomically. The 0 that published files give every edge is none. */
};

static bool has_tag(const struct row *row, const char *tag)
{
    return field_is_word(row_field(row, TAG), tag);
}

/* What follows the # of "t # NAME", which a row takes for a remark; NULL in any other row. */
static const char *graph_name(const struct row *row)
{
    const char *at = line_content(&(struct lines){.at = row->start}) + 1;
    at += strspn(at, " \t");
    return has_tag(row, "t") && *at == '#' ? at + 1 + strspn(at + 1, " \t") : NULL;
}

/* gSpan closes a file with "t # -1". */
static bool is_end_mark(const struct row *row)
{
    const char *name = graph_name(row);
    return name && strncmp(name, "-1", 2) == 0 && !is_digit(name[2]);
}

static bool read_sizes(const struct row *row, struct sizes *sizes)
{
    sizes->given = row->fields == 3 &&
                   field_to_declared(row_field(row, 1), row->line, &sizes->vertices) &&
                   field_to_declared(row_field(row, 2), row->line, &sizes->edges);
    return sizes->given;
}

bool starts_as_tve(const struct head *head)
{
    struct lines lines = head->lines;
    struct row first = row_take_filled(&lines, SEPARATOR_BLANKS);
    if (first.filled == 0 || !has_tag(&first, "t"))
        return false;
    if (graph_name(&first))
        return true;
    /* "t 5 7" could also be an edge with a weight. */
    struct row second = row_take_filled(&lines, SEPARATOR_BLANKS);
    struct sizes sizes;
    if (second.filled == 0)
        return read_sizes(&first, &sizes);
    return (first.fields == 1 || read_sizes(&first, &sizes)) &&
           (has_tag(&second, "v") || has_tag(&second, "e"));
}

/* Leaves the row after the header, which a file that is named as tve may lack. */
static bool read_header(struct head *head, struct sizes *sizes, struct row *row, struct error *err)
{
    if (!head_next_row(head, SEPARATOR_BLANKS, NULL, row, err))
        return false;
    if (row->filled == 0)
        return error_no_rows(err);
    if (has_tag(row, "v"))
        return true;
    if (!has_tag(row, "t") || !(row->fields == 1 || graph_name(row) || read_sizes(row, sizes)))
        return error_on_line(err, row->line,
                             "a tve file starts with 't VERTICES EDGES' or 't # 0', but this one "
                             "starts with %s; correct it, or give another format",
                             quote_line(row->start).text);
    return declared_vertices_fit(&sizes->vertices, err) &&
           head_next_row(head, SEPARATOR_BLANKS, NULL, row, err);
}

static bool add_vertex(const struct row *row, struct labelling *labelling, struct error *err)
{
    struct field fields[VERTEX_FIELDS] = {0};
    struct row again = row_again(row);
    for (size_t i = 0; i < VERTEX_FIELDS; i++)
        row_next(&again, &fields[i]);
    uint64_t degree;
    if (row->fields <= LABEL || row->fields > VERTEX_FIELDS ||
        (row->fields > DEGREE && !field_to_count(fields[DEGREE], &degree)))
        return error_on_line(err, row->line,
                             "%s is not 'v ID LABEL' or 'v ID LABEL DEGREE'; give one label, in "
                             "double quotes if it is empty, holds blanks or starts with #",
                             quote_line(row->start).text);
    return labelling_add(labelling, field_to_id(fields[ID]), field_to_id(fields[LABEL]), row->line,
                         err);
}

/* Starts with `row`, and leaves the head at the first row that is not a vertex. */
static bool read_vertices(struct head *head, struct row row, struct control *control,
                          struct read_result *result, struct error *err)
{
    struct labelling labelling;
    bool ok = labelling_init(&labelling, PLACES_ARE_LINES, head->budget, control, err);
    while (ok && row.filled > 0 && has_tag(&row, "v"))
        ok = add_vertex(&row, &labelling, err) &&
             head_next_row(head, SEPARATOR_BLANKS, NULL, &row, err);
    if (ok && row.filled > 0)
        head->lines = (struct lines){row.start, head->lines.end, row.line};
    ok = ok && labelling_apply(&labelling, result, err);
    labelling_free(&labelling);
    return ok;
}

static bool refuse_row(const struct row *row, struct error *err)
{
    const char *fault = has_tag(row, "t") ? "starts another graph; put each in a file of its own"
                        : has_tag(row, "v")
                            ? "comes after an edge; list every vertex before the first edge"
                            : "is not 'e ID ID'; correct the row, or start it with # if it is a "
                              "remark";
    return error_on_line(err, row->line, "%s %s", quote_line(row->start).text, fault);
}

static bool parse_edge(const struct edge_rows *rows, struct lines *lines,
                       struct collector *collector, struct error *err)
{
    struct field fields[4];
    struct row row;
    if (!split_at_blanks(lines, fields, 4, &row, err))
        return false;
    if (row.filled == 0)
        return true;
    if (!field_is_word(fields[TAG], "e") || row.fields < 3)
        return is_end_mark(&row) || refuse_row(&row, err);
    if (row.fields > 4 || (fields[3].length && !field_is_word(fields[3], "0")))
        __atomic_store_n(rows->has_labels, true, __ATOMIC_RELAXED);
    struct id ends[2];
    for (size_t end = 0; end < 2; end++) {
        struct id id = field_to_id(fields[ID + end]);
        uint32_t vertex;
        if (!ids_find(rows->ids, id, &vertex))
            return error_on_line(err, row.line,
                                 "no v row above the edges has the id %s; correct the edge, or "
                                 "list every vertex before the first edge",
                                 quote_id(id).text);
        ends[end] = (struct id){.integer = vertex};
    }
    return collector_add(collector, ends, err);
}

static bool parse_edges(const void *context, struct lines *lines, struct collector *collector,
                        struct error *err)
{
    const struct edge_rows *rows = context;
    struct integer_rows usual = {.separator = SEPARATOR_BLANKS, .tag = 'e'};
    const struct id_run *run = rows->ids->newest;
    if (!run->integers && run->first >= 0 && run->first <= MAX_VERTICES) {
        usual.lowest = (uint32_t)run->first;
        usual.count = run->integer_count;
    }
    for (;;) {
        usual.only_zero_follows = !__atomic_load_n(rows->has_labels, __ATOMIC_RELAXED);
        if (!take_integer_rows(&usual, lines, collector, err))
            break;
        if (lines->at >= lines->end)
            return true;
        if (!parse_edge(rows, lines, collector, err))
            break;
    }
    return false;
}

bool read_tve(struct head *head, const struct read_options *options, struct collection *collection,
              struct read_result *result, struct error *err)
{
    struct sizes sizes = {0};
    struct row row;
    if (!read_header(head, &sizes, &row, err) ||
        !read_vertices(head, row, collection->control, result, err) ||
        !parse_body(head, SEPARATOR_BLANKS, parse_edges,
                    &(struct edge_rows){result->ids, &result->lost_edge_labels}, collection, err))
        return false;
    if (result->lost_edge_labels)
        strcpy(result->warnings[WARNING_EDGE_LABELS],
               "the edges have labels, which were ignored: a match takes no account of them");
    result->ids->declared = true;
    struct edge_list *edges = &collection->edges;
    edges->vertices = result->edges.vertices;
    edges->directed = options->directed == CHOICE_YES;
    return !sizes.given || (declared_is_met(&sizes.vertices, edges->vertices, "vertices", err) &&
                            declared_is_met(&sizes.edges, edges->count, "edges", err));
}
