#include "graph/read/foreign.h"
#include "graph/read/format.h"

#include <string.h>

static const struct format {
    const char *name;
    format_reader *read;
} formats[] = {
    {"edgelist", read_table},
    {"csv", read_table},
    {"mtx", read_matrix_market},
};

static const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

static bool read_text(struct head *head, const struct format *named,
                      const struct read_options *options, struct collection *collection,
                      struct read_result *result, struct error *err)
{
    if (!head_fill(head, err) || !refuse_binary(&head->lines, err) ||
        !head_skip_comments(head, is_matrix_market_banner, err))
        return false;
    if (named) {
        result->format = named->name;
        return named->read(head, options, collection, result, err);
    }
    if (head->lines.at < head->lines.end && is_matrix_market_banner(&head->lines))
        return read_matrix_market(head, options, collection, result, err);
    return refuse_foreign_text(&head->lines, head->complete, err) &&
           read_table(head, options, collection, result, err);
}

bool read_graph(const struct descriptor *input, const struct read_options *options,
                struct budget *budget, struct control *control, struct read_result *result,
                struct error *err)
{
    *result = (struct read_result){0};
    const struct format *named = options->format ? format_named(options->format) : NULL;
    if (options->format && !named)
        return error_set(err, ERR_INVALID_PARAMS,
                         "format %s is not known; use edgelist, csv or mtx",
                         quote_string(options->format).text);
    struct source *source = source_open(input, budget, control, err);
    if (!source)
        return false;

    struct head head = {.source = source, .budget = budget, .lines.number = 1};
    struct collection collection;
    bool ok = collection_init(&collection, budget, control, err) &&
              read_text(&head, named, options, &collection, result, err) &&
              source_finish(source, err);
    if (ok) {
        result->budget = budget;
        result->edges = collection_take_edges(&collection);
    } else {
        read_result_free(result);
        source_explain(source, err);
    }
    collection_free(&collection);
    head_free(&head);
    source_close(source);
    return ok;
}

void read_result_free(struct read_result *result)
{
    edge_blocks_free(&result->edges);
    ids_free(result->ids);
    labels_free(result->labels);
    *result = (struct read_result){0};
}
