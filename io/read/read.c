#include "io/read/read.h"

#include "io/read/formats/foreign.h"
#include "io/read/formats/format.h"
#include "runtime/arithmetic.h"

#include <string.h>

/* The options that only some formats take. */
enum {
    TAKES_WEIGHTED = 1 << 0,
    TAKES_ENCODING = 1 << 1,
    TAKES_SEPARATOR = 1 << 2,
    TAKES_COLUMNS = 1 << 3,
    TAKES_VERTICES = 1 << 4,
    TAKES_ROW_OPTIONS = 1 << 5,
    TAKES_COMMENTS = 1 << 6, /* A line that starts with # or % may be a row. */
    TAKES_HEADER = 1 << 7,
    TAKES_AS_TABLE = TAKES_HEADER | TAKES_COMMENTS | TAKES_WEIGHTED | TAKES_ENCODING |
                     TAKES_SEPARATOR | TAKES_COLUMNS | TAKES_ROW_OPTIONS,
};

/* Upper halves of ids get this small a share of the host's memory, so that an input which fits
 * without them still does. Rows with more of them than this share of the engine's would hardly fit
 * there. */
enum { WIDE_DIVISOR = 8 };

static const struct format {
    const char *name;
    format_reader *read;
    unsigned takes;
    format_test *starts_text; /* NULL unless the content can tell the format. */
} formats[] = {
    {"edgelist", read_table, TAKES_AS_TABLE, NULL},
    {"csv", read_table, TAKES_AS_TABLE, NULL},
    {"mtx", read_matrix_market, TAKES_ENCODING | TAKES_WEIGHTED, starts_as_matrix_market},
    {"tve", read_tve, TAKES_ENCODING, starts_as_tve},
    {"dimacs", read_dimacs, TAKES_ENCODING | TAKES_WEIGHTED, starts_as_dimacs},
    {"metis", read_metis, TAKES_ENCODING | TAKES_WEIGHTED, starts_as_metis},
    {"lad", read_lad, TAKES_ENCODING, NULL},
    {"adjlist", read_adjlist, TAKES_COMMENTS | TAKES_ENCODING | TAKES_SEPARATOR, NULL},
    {"npy", read_npy_edges, TAKES_WEIGHTED | TAKES_COLUMNS | TAKES_VERTICES, NULL},
    /* An encoding is for a file of labels, if there is one. */
    {"arrow", read_arrow_edges,
     TAKES_WEIGHTED | TAKES_COLUMNS | TAKES_VERTICES | TAKES_ROW_OPTIONS | TAKES_ENCODING, NULL},
};

static const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

static const struct format *format_marked(const struct head *head)
{
    for (size_t i = 0; head->lines.at < head->lines.end && i < sizeof formats / sizeof *formats;
         i++)
        if (formats[i].starts_text && formats[i].starts_text(head))
            return &formats[i];
    return NULL;
}

static bool check_prefix(const char *parameter, const char *prefix, struct error *err)
{
    const char *fault = prefix && *prefix ? id_name_fault(prefix, strlen(prefix)) : NULL;
    return !fault || error_set(err, ERR_INVALID_PARAMS, "%s %s", parameter, fault);
}

static bool check_options(const struct format *format, const struct read_options *options,
                          struct error *err)
{
    const struct {
        const char *name;
        bool is_given;
        unsigned needs;
    } choices[] = {
        {"encoding", options->encoding, TAKES_ENCODING},
        {"separator", options->separator, TAKES_SEPARATOR},
        {"columns", options->has_columns, TAKES_COLUMNS},
        {"header", options->header != CHOICE_AUTO, TAKES_HEADER},
        {"source_prefix", options->prefixes[0], TAKES_ROW_OPTIONS},
        {"target_prefix", options->prefixes[1], TAKES_ROW_OPTIONS},
        {"bad_rows", options->skips_bad_rows, TAKES_ROW_OPTIONS},
    };
    if (options->has_vertex_count && !(format->takes & TAKES_VERTICES))
        return error_set(err, ERR_INVALID_PARAMS,
                         "vertices applies only to the formats npy and arrow; leave it out");
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i].is_given && !(format->takes & choices[i].needs))
            return error_set(err, ERR_INVALID_PARAMS,
                             "%s does not apply to the format %s; leave it out", choices[i].name,
                             format->name);
    return check_prefix("source_prefix", options->prefixes[0], err) &&
           check_prefix("target_prefix", options->prefixes[1], err);
}

/* Leaves `*format` NULL for a table, whose reader tells which kind it is. */
static bool find_format(const struct head *head, const struct format **format, struct error *err)
{
    *format = format_marked(head);
    if (!*format)
        return refuse_foreign_text(&head->lines, err);
    return (*format)->read != read_metis || head->is_cut ||
           refuse_metis_or_edge_list(&head->lines, err);
}

static bool read_text(struct head *head, const struct format *format,
                      const struct read_options *options, struct collection *collection,
                      struct read_result *result, struct error *err)
{
    bool keeps_sides_apart = format || options->prefixes[0] || options->prefixes[1];
    bool may_mark_rows =
        options->comments != CHOICE_YES && (!format || format->takes & TAKES_COMMENTS);
    if (!head_fill(head, err) ||
        !refuse_binary(&head->lines, "an edge list, CSV or Matrix Market", true, err) ||
        !(keeps_sides_apart || refuse_bipartite(&head->lines, err)) ||
        !head_skip_comments(head, is_matrix_market_banner, may_mark_rows, err))
        return false;
    if (options->batch_for && head_is_empty(head)) {
        result->format = format ? format->name : "edgelist";
        result->comment_lines = head->comments;
        return true;
    }
    if (!format && !find_format(head, &format, err))
        return false;
    if (!format)
        return check_options(format_named("edgelist"), options, err) &&
               read_table(head, options, collection, result, err);
    result->format = format->name;
    result->separator[0] = SEPARATOR_BLANKS;
    if (options->weighted && !(format->takes & TAKES_WEIGHTED))
        return error_on_line(err, head->lines.number,
                             "the format %s has no weights; give the edges as CSV%s", format->name,
                             weights_alternative(options));
    return check_options(format, options, err) &&
           format->read(head, options, collection, result, err);
}

static bool read_binary_or_text(struct head *head, const struct format *named,
                                const struct read_options *options, struct collection *collection,
                                struct read_result *result, struct error *err)
{
    static const char *const binaries[][2] = {
        [CONTENT_NPY] = {"npy", "a NumPy array (npy)"}, [CONTENT_ARROW] = {"arrow", "Arrow IPC"}};
    if (!head_begin(head, options->encoding, err))
        return false;
    enum content content = head->magic.content;
    for (enum content binary = CONTENT_NPY; named && binary <= CONTENT_ARROW; binary++)
        if ((content == binary) != (named == format_named(binaries[binary][0])))
            return error_set(err, ERR_BAD_INPUT,
                             "format is %s, but the input is %s%s; leave format out", named->name,
                             content == binary ? "" : "not ", binaries[binary][1]);
    if (content == CONTENT_TEXT)
        return read_text(head, named, options, collection, result, err);
    const struct format *format = format_named(binaries[content][0]);
    result->format = format->name;
    return check_options(format, options, err) &&
           format->read(head, options, collection, result, err);
}

/* The input, or one file of its archive. On failure `result` is left zeroed. */
static bool read_member(struct head *head, const struct format *named,
                        const struct read_options *options, struct control *control,
                        struct read_result *result, struct error *err)
{
    struct collection collection;
    bool ok = collection_init(&collection, head->budget, control, err);
    if (options->engine)
        collection.wide_bytes_left =
            (int64_t)(smaller(budget_left(head->budget), options->engine_bytes) / WIDE_DIVISOR);
    ok = ok && read_binary_or_text(head, named, options, &collection, result, err);
    if (ok) {
        result->budget = head->budget;
        result->edges = collection.edges;
        collection.edges = (struct edge_list){0};
        result->encoding = options->encoding;
        source_name_member(head->source, result->member, sizeof result->member);
    } else {
        read_result_free(result);
    }
    collection_free(&collection);
    return ok;
}

bool read_graph(const struct descriptor *input, const struct read_options *options,
                struct budget *budget, struct control *control, struct read_result *result,
                struct error *err)
{
    *result = (struct read_result){0};
    const struct format *named = options->format ? format_named(options->format) : NULL;
    if (options->format && !named)
        return error_set(err, ERR_INVALID_PARAMS,
                         "format %s is not known; use edgelist, csv, mtx, metis, dimacs, tve, npy, "
                         "arrow, lad or adjlist",
                         quote_string(options->format).text);
    struct head head;
    if (!head_open(&head, input, budget, control, err))
        return false;
    bool ok;
    do
        ok = read_member(&head, named, options, control, result, err);
    while (!ok && head_move_on(&head, err));
    ok = head_close(&head, ok, err);
    if (!ok)
        read_result_free(result);

    return ok;
}
