/* DIMACS: comments that start with c, then "p KIND VERTICES EDGES", then the arcs or edges. */
#include "io/read/collect/body.h"
#include "io/read/collect/integer_rows.h"
#include "io/read/formats/format.h"
#include "io/read/text/declared.h"

enum { TAG, SOURCE, TARGET, WEIGHT, FIELDS };

struct problem {
    bool has_arcs, weighted;
    struct declared vertices, edges;
};

static bool is_comment(const struct lines *lines)
{
    return (*line_content(lines) | ' ') == 'c' || row_begin(lines, SEPARATOR_BLANKS).ended;
}

static void skip_comments(struct lines *lines)
{
    while (lines->at < lines->end && is_comment(lines))
        lines_skip(lines);
}

/* Whatever its kind, which is left in `kind`. */
static bool take_problem(struct lines *lines, struct field *kind, struct problem *problem)
{
    enum { KIND = 1, VERTICES, EDGES };
    struct field fields[FIELDS];
    struct row row;
    struct error unused;
    if (!split_at_blanks(lines, fields, FIELDS, &row, &unused))
        return false;
    *kind = fields[KIND];
    return row.fields == FIELDS && field_is_word(fields[TAG], "p") && !field_is_number(*kind) &&
           field_to_declared(fields[VERTICES], row.line, &problem->vertices) &&
           field_to_declared(fields[EDGES], row.line, &problem->edges);
}

static bool settle_kind(struct field kind, struct problem *problem)
{
    problem->has_arcs = field_is_any(kind, "sp max");
    return problem->has_arcs || field_is_any(kind, "edge edges col");
}

bool is_dimacs_problem(const struct lines *lines)
{
    struct lines rest = *lines;
    struct field kind;
    struct problem problem;
    return (*line_content(lines) | ' ') == 'p' && take_problem(&rest, &kind, &problem) &&
           settle_kind(kind, &problem);
}

/* For a sample in which every line starts with c. They could also be the edges of a vertex named
 * c, but those would have two to four fields. */
static bool is_prose(struct lines lines)
{
    bool has_sentence = false;
    for (; lines.at < lines.end; lines_skip(&lines)) {
        struct row row = row_measure(&lines, SEPARATOR_BLANKS);
        const char *text = line_content(&lines);
        if (row.fields > 0 && !is_blank(text[1]) && !is_line_end(text[1]))
            return false;
        has_sentence |= row.fields == 1 || row.fields > FIELDS;
    }
    return has_sentence;
}

bool starts_as_dimacs(const struct head *head)
{
    struct lines lines = head->lines;
    struct field kind;
    struct problem problem;
    skip_comments(&lines);
    return lines.at < lines.end ? take_problem(&lines, &kind, &problem)
                                : !head->complete && is_prose(head->lines);
}

static bool read_problem(struct head *head, struct problem *problem, struct error *err)
{
    struct lines *lines = &head->lines;
    for (skip_comments(lines); lines->at == lines->end; skip_comments(lines)) {
        if (head->complete)
            return error_on_line(err, lines->number,
                                 "the file ends before its DIMACS line 'p KIND VERTICES EDGES'; "
                                 "check that it is complete, or give another format");
        if (!head_fill(head, err))
            return false;
    }
    struct lines start = *lines;
    struct field kind;
    if (!take_problem(lines, &kind, problem) || !settle_kind(kind, problem))
        return error_on_line(err, start.number,
                             "a DIMACS graph starts with 'p KIND VERTICES EDGES', where KIND is "
                             "sp, max, edge or col, but this one starts with %s; correct it, or "
                             "give format=edgelist if each row is an edge",
                             quote_line(start.at).text);
    return declared_vertices_fit(&problem->vertices, err);
}

static bool read_vertex(const struct problem *problem, struct field field, uint64_t line,
                        struct id *vertex, struct error *err)
{
    uint64_t id;
    if (!field_to_count(field, &id) || id == 0 || id > problem->vertices.count)
        return error_on_line(err, line,
                             "the vertex %s is not a whole number from 1 to %s; correct it or the "
                             "size line (DIMACS counts from 1)",
                             quote_field(field).text, problem->vertices.as_written.text);
    *vertex = (struct id){.integer = (int64_t)id - 1};
    return true;
}

static bool parse_row(const struct problem *problem, struct lines *lines,
                      struct collector *collector, struct error *err)
{
    struct field fields[FIELDS];
    struct row row;
    if (is_comment(lines)) {
        row = (struct row){.start = lines->at, .line = lines->number};
        lines_skip(lines);
        row.rest = *lines;
        return row_check(&row, err);
    }
    if (!split_at_blanks(lines, fields, FIELDS, &row, err))
        return false;
    struct id ends[2];
    if (row.fields == 0)
        return true;
    if (field_is_word(fields[TAG], "n")) /* A source, a sink or a vertex's weight. */
        return read_vertex(problem, fields[SOURCE], row.line, &ends[0], err);
    const char *tag = problem->has_arcs ? "a" : "e";
    if (!field_is_word(fields[TAG], tag) || row.fields <= TARGET ||
        (problem->weighted && row.fields > FIELDS))
        return error_on_line(err, row.line,
                             "the p line calls for rows of '%s VERTEX VERTEX [WEIGHT]', but this "
                             "one is %s; correct it, or start it with c if it is a remark",
                             tag, quote_line(row.start).text);
    double weight;
    return read_vertex(problem, fields[SOURCE], row.line, &ends[0], err) &&
           read_vertex(problem, fields[TARGET], row.line, &ends[1], err) &&
           collector_add(collector, ends, err) &&
           (!problem->weighted ||
            (collector_read_weight(collector, fields[WEIGHT], row.line, &weight, err) &&
             collector_weigh(collector, weight, row.line, err)));
}

static bool parse_rows(const void *context, struct lines *lines, struct collector *collector,
                       struct error *err)
{
    const struct problem *problem = context;
    struct integer_rows usual = {.separator = SEPARATOR_BLANKS,
                                 .tag = problem->has_arcs ? 'a' : 'e',
                                 .lowest = 1,
                                 .count = (uint32_t)problem->vertices.count};
    while (problem->weighted || take_integer_rows(&usual, lines, collector, err)) {
        if (lines->at >= lines->end)
            return true;
        if (!parse_row(problem, lines, collector, err))
            break;
    }
    return false;
}

/* A file that lists each edge from both ends may declare either its rows or its edges. */
static bool lists_each_twice(const struct problem *problem, const struct edge_list *edges)
{
    if (problem->has_arcs || edges->count % 2 != 0 || edges->count / 2 != problem->edges.count)
        return false;
    uint64_t balance = 0;
    for (size_t b = 0; b < edges->block_count; b++)
        for (size_t i = 0; i < edges->blocks[b].count; i++)
            balance +=
                arc_balance(edges->blocks[b].edges[i].source, edges->blocks[b].edges[i].target, 0);
    return balance == 0;
}

bool read_dimacs(struct head *head, const struct read_options *options,
                 struct collection *collection, struct read_result *result, struct error *err)
{
    struct problem problem = {.weighted = options->weighted};
    struct edge_list *edges = &collection->edges;
    if (!read_problem(head, &problem, err) ||
        !parse_body(head, SEPARATOR_BLANKS, parse_rows, &problem, collection, err) ||
        !(lists_each_twice(&problem, edges) ||
          declared_is_met(&problem.edges, edges->count, problem.has_arcs ? "arcs" : "edges",
                          err)) ||
        !decimal_marks_check(&collection->marks, SEPARATOR_BLANKS, err))
        return false;
    edges->directed =
        options->directed == CHOICE_AUTO ? problem.has_arcs : options->directed == CHOICE_YES;
    return declare_vertices(collection, 1, (uint32_t)problem.vertices.count, result, err) &&
           finish_rows(collection, options, result, err);
}
