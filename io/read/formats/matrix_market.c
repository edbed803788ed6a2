/* The coordinate form of Matrix Market: a banner, comments, a size line, then one entry a line. */
#include "io/read/collect/body.h"
#include "io/read/collect/edge_weights.h"
#include "io/read/collect/integer_rows.h"
#include "io/read/formats/format.h"
#include "io/read/text/declared.h"
#include "io/read/text/row.h"

#include <inttypes.h>
#include <strings.h>

struct matrix {
    bool weighted; /* Asked for, and not declared. */
    bool has_values, symmetric;
    uint32_t order;
    struct declared entries;
};

static char *banner_words(const struct lines *lines)
{
    char *at = line_content(lines);
    while (*at == '%' || is_blank(*at))
        at++;
    return at;
}

/* Published files have one percent sign or two. */
bool is_matrix_market_banner(const struct lines *lines)
{
    static const char word[] = "MatrixMarket";
    const char *content = line_content(lines), *words = banner_words(lines);
    return *content == '%' && (content[1] == '%' || words == content + 1) &&
           strncasecmp(words, word, sizeof word - 1) == 0;
}

bool starts_as_matrix_market(const struct head *head)
{
    return is_matrix_market_banner(&head->lines);
}

static bool check_weighable(struct field values, struct field symmetry, uint64_t line,
                            const struct read_options *options, struct error *err)
{
    const char *fault = field_is_word(values, "pattern")   ? "a pattern matrix has no values"
                        : field_is_word(values, "complex") ? "complex values cannot be weights"
                        : field_is_word(symmetry, "skew-symmetric")
                            ? "half the values of a skew-symmetric matrix are negative"
                            : NULL;
    return !fault || error_on_line(err, line, "%s; give a matrix of real or integer weights%s",
                                   fault, weights_alternative(options));
}

static bool read_banner(struct lines *lines, const struct read_options *options,
                        struct matrix *matrix, struct error *err)
{
    if (lines->at == lines->end || !is_matrix_market_banner(lines))
        return error_on_line(err, lines->number,
                             "there is no Matrix Market banner; start the file with a line such as "
                             "'%%%%MatrixMarket matrix coordinate pattern general', or leave "
                             "format out");
    enum { OBJECT = 1, LAYOUT, VALUES, SYMMETRY, WORDS };
    struct field words[WORDS];
    struct row row;
    char *start = lines->at;
    lines->at = banner_words(lines);
    if (!split_at_blanks(lines, words, WORDS, &row, err))
        return false;
    if (field_is_word(words[LAYOUT], "array"))
        return error_on_line(err, row.line,
                             "this is a dense Matrix Market array; save it in coordinate form");

    struct field values = words[VALUES], symmetry = words[SYMMETRY];
    matrix->has_values = field_is_any(values, "real double integer complex unsigned-integer");
    matrix->symmetric = field_is_any(symmetry, "symmetric skew-symmetric hermitian");
    if (field_is_word(words[OBJECT], "matrix") && field_is_word(words[LAYOUT], "coordinate") &&
        (matrix->has_values || field_is_word(values, "pattern")) &&
        (matrix->symmetric || field_is_word(symmetry, "general")))
        return !matrix->weighted || check_weighable(values, symmetry, row.line, options, err);
    return error_on_line(
        err, row.line,
        "cannot read the banner %s; it must say 'matrix coordinate', then pattern, "
        "real, integer or complex, then general, symmetric, skew-symmetric or "
        "hermitian",
        quote_line(start).text);
}

/* Without its size line, a file's first entry passes for one. */
static bool is_entry(const struct matrix *matrix, struct lines rest, uint64_t rows,
                     uint64_t columns)
{
    uint64_t i, j;
    for (struct row row; (row = row_take_filled(&rest, SEPARATOR_BLANKS)).filled;)
        if (field_to_count(row_field(&row, 0), &i) && field_to_count(row_field(&row, 1), &j) &&
            (i > rows || j > columns))
            return true;
    return matrix->symmetric;
}

static bool read_size(struct lines *lines, struct matrix *matrix, struct error *err)
{
    struct field fields[3];
    struct row row = {0};
    while (row.fields == 0) {
        if (lines->at == lines->end)
            return error_on_line(err, lines->number,
                                 "the file ends before its size line; check that it is complete");
        if (!split_at_blanks(lines, fields, 3, &row, err))
            return false;
    }
    struct declared rows, columns;
    if (row.fields != 3 || !field_to_declared(fields[0], row.line, &rows) ||
        !field_to_declared(fields[1], row.line, &columns) ||
        !field_to_declared(fields[2], row.line, &matrix->entries))
        return error_on_line(err, row.line,
                             "the size line must be three whole numbers (rows, columns, entries), "
                             "but is %s; add it, or take the %% off if it is in a comment",
                             quote_line(row.start).text);
    if (!declared_vertices_fit(&rows, err) || !declared_vertices_fit(&columns, err))
        return false;
    if (rows.count != columns.count && is_entry(matrix, *lines, rows.count, columns.count))
        return error_on_line(err, row.line,
                             "%s is an entry and not the size line (rows, columns, entries); add "
                             "that, or take the %% off if it is in a comment",
                             quote_line(row.start).text);
    if (rows.count != columns.count)
        return error_on_line(err, row.line,
                             "the matrix is %" PRIu64 " by %" PRIu64 ", but a graph's is square; "
                             "for the bipartite graph of its rows and columns, give "
                             "format=edgelist header=true source_prefix=r target_prefix=c",
                             rows.count, columns.count);
    matrix->order = (uint32_t)rows.count;
    return true;
}

static bool read_index(const struct matrix *matrix, struct field field, uint64_t line,
                       struct id *vertex, struct error *err)
{
    uint64_t index;
    if (!field_to_count(field, &index))
        return error_on_line(err, line,
                             "the index %s is not a whole number from 1 to %u; correct the entry",
                             quote_field(field).text, matrix->order);
    if (index == 0)
        return error_on_line(err, line,
                             "index 0 is out of range: Matrix Market counts from 1; add 1 to every "
                             "index, or load the entries as an edge list");
    if (index > matrix->order)
        return error_on_line(err, line,
                             "index %s is beyond the declared size of %u; correct the entry or "
                             "the size line",
                             digits_of(field).text, matrix->order);
    *vertex = (struct id){.integer = (int64_t)index - 1};
    return true;
}

static bool parse_entry(const struct matrix *matrix, struct lines *lines,
                        struct collector *collector, struct error *err)
{
    struct field fields[3];
    struct row row;
    if (!split_at_blanks(lines, fields, 3, &row, err))
        return false;
    if (row.fields == 0)
        return true;
    if (row.fields < 2U + matrix->has_values || (matrix->weighted && row.fields > 3))
        return error_on_line(err, row.line,
                             "the banner calls for %s, but the entry is %s; check that the file is "
                             "complete and that its banner is right",
                             matrix->has_values ? "two indices and a value" : "two indices",
                             quote_line(row.start).text);
    struct id ends[2];
    if (!read_index(matrix, fields[0], row.line, &ends[0], err) ||
        !read_index(matrix, fields[1], row.line, &ends[1], err) ||
        !collector_add(collector, ends, err))
        return false;
    double weight;
    return !matrix->weighted ||
           (collector_read_weight(collector, fields[2], row.line, &weight, err) &&
            collector_weigh(collector, weight, row.line, err));
}

static bool parse_entries(const void *context, struct lines *lines, struct collector *collector,
                          struct error *err)
{
    const struct matrix *matrix = context;
    struct integer_rows usual = {.separator = SEPARATOR_BLANKS,
                                 .lowest = 1,
                                 .count = matrix->order,
                                 .needs_third_field = matrix->has_values};
    while (matrix->weighted || take_integer_rows(&usual, lines, collector, err)) {
        if (lines->at >= lines->end)
            return true;
        if (!parse_entry(matrix, lines, collector, err))
            break;
    }
    return false;
}

/* A symmetric matrix stores one of each two arcs. */
static bool add_reverse_arcs(struct collection *collection, struct error *err)
{
    struct collector collector = {.into = collection};
    bool ok = true;
    for (size_t b = 0, stored = collection->edges.block_count; ok && b < stored; b++) {
        struct edge_block block = collection->edges.blocks[b];
        ok = control_check(collection->control, err);
        for (struct edge *edge = block.edges; ok && edge < block.edges + block.count; edge++) {
            struct id ends[2] = {{.integer = edge->target}, {.integer = edge->source}};
            ok = edge->source == edge->target || collector_add(&collector, ends, err);
        }
    }
    collector_close(&collector);
    return ok;
}

bool read_matrix_market(struct head *head, const struct read_options *options,
                        struct collection *collection, struct read_result *result,
                        struct error *err)
{
    struct matrix matrix = {.weighted = options->weighted};
    if (!read_banner(&head->lines, options, &matrix, err) ||
        !head_skip_comments(head, NULL, false, err) || !read_size(&head->lines, &matrix, err) ||
        !parse_body(head, SEPARATOR_BLANKS, parse_entries, &matrix, collection, err) ||
        !declared_is_met(&matrix.entries, collection->edges.count, "entries", err) ||
        !decimal_marks_check(&collection->marks, SEPARATOR_BLANKS, err))
        return false;

    bool directed =
        options->directed == CHOICE_AUTO ? !matrix.symmetric : options->directed == CHOICE_YES;
    bool both_ways = directed && matrix.symmetric;
    collection->edges.directed = directed;
    if (!declare_vertices(collection, 1, matrix.order, result, err))
        return false;
    if (!both_ways)
        return finish_rows(collection, options, result, err);
    return (!matrix.weighted ||
            merge_collected_weights(collection, true, options->repeats, result, err)) &&
           add_reverse_arcs(collection, err);
}
