#include "server/methods/update/changes.h"

#include "server/methods/graph_input.h"

static bool is_file(const struct job *job, const char *parameter)
{
    return param_descriptor(job->request->params, parameter) >= 0;
}

bool changes_check_weights(struct job *job, const struct version *version)
{
    const json_t *params = job->request->params;
    enum choice weighted = input_choice(params, "weighted");
    if (version->annotations.weights)
        return weighted != CHOICE_NO || !param_value(params, "insert") ||
               error_set(&job->err, ERR_INVALID_PARAMS,
                         "'weighted' is false, but the graph %s has weights; give one for each "
                         "inserted edge",
                         quote_string(job->graph).text);
    const char *option =
        weighted == CHOICE_YES ? "'weighted'" : graph_input_unused_weight_option(params);
    return !option || error_set(&job->err, ERR_INVALID_PARAMS,
                                "%s is about weights, but the graph %s has none; leave it out, or "
                                "load the graph with weighted=true",
                                option, quote_string(job->graph).text);
}

/* The first reader would leave nothing for the second, and that would pass for an empty input. */
static bool check_distinct(struct job *job, const char *one, const char *other)
{
    const json_t *params = job->request->params;
    int first = param_descriptor(params, one), second = param_descriptor(params, other);
    return first + param_parts(params, one) <= second ||
           second + param_parts(params, other) <= first ||
           error_set(&job->err, ERR_INVALID_PARAMS,
                     "'%s' and '%s' are the same descriptor; send one for each", one, other);
}

bool changes_begin(struct changes *changes, struct job *job, const struct version *version)
{
    bool has_file = is_file(job, "insert") || is_file(job, "delete");
    if ((!has_file && !graph_input_check_inline(job->request->params, &job->err)) ||
        !input_check_readable(job, "insert") || !input_check_readable(job, "delete") ||
        !input_check_readable(job, "labels") || !check_distinct(job, "insert", "delete") ||
        !check_distinct(job, "insert", "labels") || !check_distinct(job, "delete", "labels") ||
        !graph_input_check_encoding(job->request->params, has_file, &job->err))
        return false;
    changes->directed = version->directed;
    changes->weighted = version->annotations.weights;
    if (has_file || is_file(job, "labels"))
        changes->known = ids_retain(version->annotations.ids);
    return true;
}

static bool read_edges(struct changes *changes, struct job *job, const char *parameter,
                       bool weighted, struct read_result *edges)
{
    const json_t *params = job->request->params;
    struct read_options options = graph_input_options(params, weighted);
    options.directed = changes->directed ? CHOICE_YES : CHOICE_NO;
    options.batch_for = changes->known;
    options.may_leave_ids = !is_file(job, "labels"); /* Reading those takes the inserts' ids. */
    changes->inputs.batch.keeps_weights = options.repeats == REPEATS_FIRST;
    options.repeats |= REPEATS_APART;
    return !param_value(params, parameter) || graph_input_read(job, parameter, &options, edges) ||
           input_blame_parameter(&job->err, parameter);
}

static bool read_new_labels(struct changes *changes, struct job *job)
{
    struct input_rows labels = graph_input_label_rows(job->request->params);
    if (!labels.rows)
        return true;
    struct budget *budget = job->host_memory;
    struct descriptor from = input_descriptor(job, "labels");
    graph_input_prepare_labels(job->request->params, &changes->inputs.labels);
    bool ok = json_is_array(labels.rows)
                  ? batch_read_inline_labels(&changes->inputs, graph_input_get_label, &labels,
                                             json_array_size(labels.rows), budget, &job->control,
                                             &job->err)
                  : batch_read_labels(&changes->inputs, &from, changes->known, budget,
                                      &job->control, &job->err);
    return ok || input_blame_parameter(&job->err, "labels");
}

bool changes_read(struct changes *changes, struct job *job)
{
    struct batch_inputs *batch = &changes->inputs;
    bool ok = read_edges(changes, job, "insert", changes->weighted, &batch->inserts) &&
              read_edges(changes, job, "delete", false, &batch->deletes) &&
              read_new_labels(changes, job);
    ids_free(changes->known);
    changes->known = NULL;
    return ok;
}

json_t *changes_describe(const struct changes *changes, const struct job *job)
{
    bool inserts = is_file(job, "insert"), deletes = is_file(job, "delete");
    const struct batch_inputs *batch = &changes->inputs;
    bool labels = is_file(job, "labels");
    if (!inserts && !deletes && !labels && !batch->inserts.both_ways)
        return NULL;
    return json_pack("{so* so* so*}", "insert",
                     inserts                    ? graph_input_describe(&batch->inserts)
                     : batch->inserts.both_ways ? graph_input_describe_doubts(&batch->inserts)
                                                : NULL,
                     "delete", deletes ? graph_input_describe(&batch->deletes) : NULL, "labels",
                     labels ? graph_input_describe_doubts(&batch->labels) : NULL);
}

void changes_free(struct changes *changes)
{
    ids_free(changes->known);
    batch_inputs_free(&changes->inputs);
}
