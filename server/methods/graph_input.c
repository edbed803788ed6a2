#include "server/methods/graph_input.h"

#include <string.h>

bool graph_input_check_inline(const json_t *params, struct error *err)
{
    static const char *const for_files[] = {"format",   "header",        "separator",
                                            "columns",  "source_prefix", "target_prefix",
                                            "bad_rows", "vertices"};
    for (size_t i = 0; i < sizeof for_files / sizeof *for_files; i++)
        if (param_value(params, for_files[i]))
            return error_set(err, ERR_INVALID_PARAMS,
                             "'%s' describes a file, but the edges are inline; leave it out",
                             for_files[i]);
    return true;
}

bool graph_input_check_encoding(const json_t *params, bool has_edge_file, struct error *err)
{
    static const char *const for_any_file[] = {"encoding", "comments"};
    if (param_descriptor(params, "labels") >= 0)
        return true;
    for (size_t i = 0; !has_edge_file && i < sizeof for_any_file / sizeof *for_any_file; i++)
        if (param_value(params, for_any_file[i]))
            return error_set(err, ERR_INVALID_PARAMS,
                             "'%s' describes a file, but there is none; leave it out",
                             for_any_file[i]);
    return !param_value(params, "label_columns") ||
           error_set(err, ERR_INVALID_PARAMS,
                     "'label_columns' describes a file of labels, but there is none; leave it out");
}

static void choose_columns(const json_t *given, struct column_choice *columns)
{
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *column = json_array_get(given, i);
        columns[i] =
            (struct column_choice){json_string_value(column), (uint32_t)json_number_value(column)};
    }
}

const char *graph_input_unused_weight_option(const json_t *params)
{
    if (param_value(params, "weighted"))
        return NULL;
    if (json_array_size(param_value(params, "columns")) > WEIGHT_COLUMN)
        return "the third of 'columns'";
    return param_value(params, "repeats") ? "'repeats'" : NULL;
}

struct read_options graph_input_options(const json_t *params, bool weighted)
{
    static const char *const repeats[] = {
        [REPEATS_AUTO] = "auto", [REPEATS_SUM] = "sum", [REPEATS_FIRST] = "first", NULL};
    const json_t *columns = param_value(params, "columns");
    const json_t *vertices = param_value(params, "vertices");
    const char *bad_rows = param_string(params, "bad_rows");
    struct read_options options = {
        .format = param_string(params, "format"),
        .encoding = param_string(params, "encoding"),
        .separator = param_string(params, "separator"),
        .directed = input_choice(params, "directed"),
        .header = input_choice(params, "header"),
        .comments = input_choice(params, "comments"),
        .has_columns = columns,
        .has_weight_column = weighted && json_array_size(columns) > WEIGHT_COLUMN,
        .prefixes = {param_string(params, "source_prefix"), param_string(params, "target_prefix")},
        .escaped = param_flag(params, "escaped"),
        .skips_bad_rows = bad_rows && strcmp(bad_rows, "skip") == 0,
        .could_skip_bad_rows = true,
        .has_vertex_count = vertices,
        .vertex_count = (uint32_t)json_number_value(vertices),
        .weighted = weighted,
        .repeats = param_word(params, "repeats", repeats, REPEATS_AUTO),
    };
    choose_columns(columns, options.columns);
    return options;
}

static bool get_edge(void *rows, uint64_t index, struct id pair[2], struct error *err)
{
    return input_row_id(rows, index, 0, "an id", &pair[0], err) &&
           input_row_id(rows, index, 1, "an id", &pair[1], err);
}

static bool get_edge_weight(void *rows, uint64_t index, double *weight, struct error *err)
{
    return input_row_weight(rows, index, WEIGHT_COLUMN, weight, err);
}

bool graph_input_read(struct job *job, const char *parameter, const struct read_options *options,
                      struct read_result *edges)
{
    struct budget *budget = job->host_memory;
    struct input_rows rows = {param_value(job->request->params, parameter), parameter,
                              options->weighted ? "[1,2,0.5]" : "[1,2]"};
    if (!json_is_array(rows.rows)) {
        struct descriptor from = input_descriptor(job, parameter);
        return read_graph(&from, options, budget, &job->control, edges, &job->err);
    }
    return read_inline(get_edge, &rows, parameter, json_array_size(rows.rows),
                       options->directed == CHOICE_YES, budget, &job->control, edges, &job->err) &&
           (!options->weighted ||
            read_inline_weights(get_edge_weight, &rows, parameter, options->repeats, &job->control,
                                edges, &job->err));
}

void graph_input_prepare_labels(const json_t *params, struct read_result *graph)
{
    graph->encoding = param_string(params, "encoding");
    const json_t *columns = param_value(params, "label_columns");
    graph->label_options = (struct label_options){.escaped = param_flag(params, "escaped"),
                                                  .comments = input_choice(params, "comments"),
                                                  .has_columns = columns};
    choose_columns(columns, graph->label_options.columns);
}

struct input_rows graph_input_label_rows(const json_t *params)
{
    return (struct input_rows){param_value(params, "labels"), "labels", "[1,\"A\"]"};
}

bool graph_input_get_label(void *rows, uint64_t index, struct id pair[2], struct error *err)
{
    return input_row_id(rows, index, 0, "an id", &pair[0], err) &&
           input_row_id(rows, index, 1, "a label", &pair[1], err);
}

static json_t *describe_columns(const struct column_used *used, size_t count)
{
    json_t *columns = count ? json_array() : NULL;
    for (const struct column_used *column = used; column < used + count; column++) {
        json_array_append_new(columns, column->name[0] ? json_string(column->name)
                                                       : reply_count(column->position));
    }
    return columns;
}

static json_t *describe_skipped(const struct skipped_rows *skipped)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < skipped_rows_kept(skipped); i++)
        json_array_append_new(rows,
                              json_pack("{so ss}", "line", reply_count(skipped->first[i].line),
                                        "reason", skipped_row_reason(&skipped->first[i])));
    return rows;
}

static json_t *describe_warnings(const struct read_result *edges)
{
    json_t *warnings = NULL;
    for (size_t i = 0; i < READ_WARNINGS; i++) {
        if (!edges->warnings[i][0])
            continue;
        warnings = warnings ? warnings : json_array();
        json_array_append_new(warnings, json_string(edges->warnings[i]));
    }
    return warnings;
}

static json_t *count_if_any(uint64_t count)
{
    return count ? reply_count(count) : NULL;
}

json_t *graph_input_describe_doubts(const struct read_result *input)
{
    return json_pack("{so* so* so* so* so* so*}", "label_columns",
                     describe_columns(input->label_columns, input->has_label_columns ? 2 : 0),
                     "title_lines", count_if_any(input->title_lines), "comment_lines",
                     count_if_any(input->comment_lines), "headers_repeated",
                     count_if_any(input->headers_repeated), "both_ways",
                     input->both_ways ? json_boolean(input->both_ways == CHOICE_YES) : NULL,
                     "warnings", describe_warnings(input));
}

json_t *graph_input_describe(const struct read_result *edges)
{
    bool skips = edges->skips_bad_rows;
    json_t *described =
        json_pack("{ss? sb ss? ss* ss* ss* so* so* so*}", "format", edges->format, "header",
                  edges->header, "separator", edges->separator[0] ? edges->separator : NULL,
                  "source_prefix", *edges->id_spaces[0] ? edges->id_spaces[0] : NULL,
                  "target_prefix", *edges->id_spaces[1] ? edges->id_spaces[1] : NULL, "member",
                  edges->member[0] ? edges->member : NULL, "columns",
                  describe_columns(edges->columns, edges->column_count), "rows_skipped",
                  skips ? reply_count(edges->skipped.count) : NULL, "skipped",
                  skips ? describe_skipped(&edges->skipped) : NULL);
    json_object_update_new(described, graph_input_describe_doubts(edges));
    return described;
}
