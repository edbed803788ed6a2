#include "graph/read/foreign.h"
#include "graph/read/format.h"
#include "graph/read/label_rows.h"

#include <string.h>

static const struct format {
    const char *name;
    format_reader *read;
    bool is_table, has_weights;
    bool (*starts_text)(const struct lines *); /* NULL unless the format has a mark of its own. */
} formats[] = {
    {"edgelist", read_table, true, true, NULL},
    {"csv", read_table, true, true, NULL},
    {"mtx", read_matrix_market, false, true, is_matrix_market_banner},
    {"tve", read_tve, false, false, starts_as_tve},
    {"lad", read_lad, false, false, NULL},
};

static const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

static const struct format *format_marked(const struct lines *start)
{
    for (size_t i = 0; start->at < start->end && i < sizeof formats / sizeof *formats; i++)
        if (formats[i].starts_text && formats[i].starts_text(start))
            return &formats[i];
    return NULL;
}

/* `formats_read` are those to save a binary input as. */
static bool begin_text(struct head *head, const char *formats_read, comment_test *keep,
                       struct error *err)
{
    return head_fill(head, err) && refuse_binary(&head->lines, formats_read, err) &&
           head_skip_comments(head, keep, err);
}

static bool read_text(struct head *head, const struct format *named,
                      const struct read_options *options, struct collection *collection,
                      struct read_result *result, struct error *err)
{
    if (!begin_text(head, "an edge list, CSV or Matrix Market", is_matrix_market_banner, err))
        return false;
    const struct format *format = named ? named : format_marked(&head->lines);
    if (!format)
        return refuse_foreign_text(&head->lines, head->complete, err) &&
               read_table(head, options, collection, result, err);
    result->format = format->name;
    if (options->weighted && !format->has_weights)
        return error_at_line(
            err, head->lines.number,
            "the format %s has no weights; leave weighted out, or give the edges as CSV",
            format->name);
    if (!format->is_table) {
        if (options->separator || options->has_columns || options->header != CHOICE_AUTO)
            return error_set(
                err, ERR_INVALID_PARAMS,
                "separator, header and columns do not apply to the format %s; leave them out",
                format->name);
        result->separator[0] = SEPARATOR_BLANKS;
    }
    return format->read(head, options, collection, result, err);
}

bool read_graph(const struct descriptor *input, const struct read_options *options,
                struct budget *budget, struct control *control, struct read_result *result,
                struct error *err)
{
    *result = (struct read_result){0};
    const struct format *named = options->format ? format_named(options->format) : NULL;
    if (options->format && !named)
        return error_set(err, ERR_INVALID_PARAMS,
                         "format %s is not known; use edgelist, csv, mtx, tve or lad",
                         quote_string(options->format).text);
    struct head head;
    if (!head_open(&head, input, budget, control, err))
        return false;

    struct collection collection;
    bool ok = collection_init(&collection, budget, control, err) &&
              read_text(&head, named, options, &collection, result, err);
    ok = head_close(&head, ok, err);
    if (ok) {
        result->budget = budget;
        result->edges = collection_take_edges(&collection);
    } else {
        read_result_free(result);
    }
    collection_free(&collection);
    return ok;
}

bool read_labels(const struct descriptor *input, struct control *control, struct read_result *graph,
                 struct error *err)
{
    struct head head;
    if (!head_open(&head, input, graph->budget, control, err))
        return false;
    bool ok = begin_text(&head, "CSV", NULL, err) && refuse_json(&head.lines, "label", err) &&
              read_label_rows(&head, control, graph, err);
    return head_close(&head, ok, err);
}

void read_result_free(struct read_result *result)
{
    edge_blocks_free(&result->edges);
    ids_free(result->ids);
    labels_free(result->labels);
    weights_free(result->weights);
    *result = (struct read_result){0};
}
