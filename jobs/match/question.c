#include "jobs/match/question.h"

#include "jobs/input.h"
#include "jobs/match/loaded_pattern.h"
#include "protocol/params.h"

#include <string.h>

enum { SMALL_TEXT_BYTES = 128, SMALL_PATTERN_VERTICES = 4, FEW_PINNED_IDS = 16 };

static bool refuse_edge_labels(enum error_kind kind, const char *remedy, struct error *err)
{
    return error_set(err, kind,
                     "the pattern has edge labels, which cannot be matched yet; to match edges "
                     "whatever their labels, %s",
                     remedy);
}

static bool has_file(const struct job_context *context)
{
    return context->inputs->fd >= 0;
}

bool question_begin(struct job_context *context)
{
    static const char *const for_files[] = {"pattern_format", "pattern_directed"};
    const json_t *params = context->params;
    if (has_file(context))
        return true;
    for (size_t i = 0; i < sizeof for_files / sizeof *for_files; i++)
        if (param_value(params, for_files[i]))
            return error_set(context->err, ERR_INVALID_PARAMS,
                             "'%s' describes a pattern's file, but there is none; leave it out",
                             for_files[i]);
    if (context->pattern.lost_edge_labels)
        return refuse_edge_labels(ERR_INVALID_PARAMS, "load it with edge_labels=ignore",
                                  context->err);
    return !context->pattern.name || pattern_check_size(context->pattern.vertices, context->err);
}

/* A text with a mistake is parsed again by question_resolve(), which reports it. */
bool question_is_small(struct question *question, const struct job_context *context)
{
    struct named_pattern *pattern = &question->pattern;
    const char *text = param_string(context->params, "pattern");
    struct error ignored;
    if (!text || strnlen(text, SMALL_TEXT_BYTES + 1) > SMALL_TEXT_BYTES ||
        pins_given(context->params) > FEW_PINNED_IDS || !pattern_parse(pattern, text, &ignored) ||
        pattern->shape.vertices > SMALL_PATTERN_VERTICES)
        return false;
    for (int vertex = 0; vertex < pattern->shape.vertices; vertex++)
        if (pattern->labels[vertex] && context->graph.is_updated) /* See flat_labels(). */
            return false;
    return true;
}

/* One line of pattern text, such as "a-b, b-c", is also a row with the ids "a-b" and "b-c". */
static bool check_not_pattern_text(const struct read_result *file, struct error *err)
{
    if (file->edges.vertices != 2 * file->edges.count)
        return true;
    for (uint32_t vertex = 0; vertex < file->edges.vertices; vertex++) {
        struct id id = ids_get(file->ids, vertex);
        if (id.name && id.length > 2 && memchr(id.name + 1, '-', id.length - 2))
            return error_set(err, ERR_BAD_INPUT,
                             "%s looks like a pattern's text, but a file is read as a graph; give "
                             "the text itself as the pattern, or pattern_format=edgelist if this "
                             "is an id",
                             input_show_id(id).text);
    }
    return true;
}

bool question_read(struct question *question, struct job_context *context)
{
    const json_t *params = context->params;
    struct read_options options = {.format = param_string(params, "pattern_format"),
                                   .directed = input_choice(params, "pattern_directed"),
                                   .is_pattern = true};
    struct read_result file;
    bool ok = read_graph(context->inputs, &options, context->budget, context->control, &file,
                         context->err) &&
              (!file.lost_edge_labels ||
               refuse_edge_labels(ERR_BAD_INPUT, "remove them from its file", context->err)) &&
              (options.format || check_not_pattern_text(&file, context->err)) &&
              pattern_from_edges(&question->pattern, &file.edges, file.ids, labels_of(file.labels),
                                 context->err);
    read_result_free(&file);
    return ok;
}

static bool obtain(struct named_pattern *pattern, struct job_context *context,
                   struct stream *stream)
{
    const char *text = param_string(context->params, "pattern");
    if (text)
        return pattern->shape.vertices || pattern_parse(pattern, text, context->err);
    return !context->pattern.name || loaded_pattern_fetch(pattern, &context->pattern, stream);
}

static const char *how_to_drop_arcs(const struct job_context *context)
{
    if (has_file(context))
        return "set pattern_directed=false";
    return context->pattern.name ? "load the pattern with directed=false" : "write a-b for a->b";
}

static bool check_arcs(const struct pattern *shape, struct job_context *context)
{
    for (int vertex = 0; vertex < shape->vertices && !context->graph.directed; vertex++)
        if (shape->arcs[vertex])
            return error_set(context->err, ERR_INVALID_PARAMS,
                             "the pattern has arcs, but the graph %s is undirected; %s, or load "
                             "the graph with directed=true",
                             quote_string(context->graph.name).text, how_to_drop_arcs(context));
    return true;
}

static bool is_first_with_its_label(const struct named_pattern *pattern, int vertex)
{
    for (int other = 0; other < vertex; other++)
        if (pattern->labels[other] && strcmp(pattern->labels[other], pattern->labels[vertex]) == 0)
            return false;
    return true;
}

static bool warn_of_label(struct question *question, const char *label, struct job_context *context)
{
    const char *advice =
        context->graph.annotations->labels ? "" : "; the graph was loaded without labels";
    if (!question->warnings)
        question->warnings = json_array();
    json_t *warning = json_sprintf("no vertex has the label %s, so nothing matches%s",
                                   quote_string(label).text, advice);
    return json_array_append_new(question->warnings, warning) == 0 ||
           error_no_host_memory(context->err);
}

static bool look_up_labels(struct question *question, struct job_context *context)
{
    struct named_pattern *pattern = &question->pattern;
    for (int vertex = 0; vertex < pattern->shape.vertices; vertex++) {
        const char *label = pattern->labels[vertex];
        if (!label)
            continue;
        if (!flat_labels(&context->graph, &question->labels))
            return false;
        pattern->shape.labels[vertex] = labels_find(question->labels, label);
        if (pattern->shape.labels[vertex] == NO_LABEL && is_first_with_its_label(pattern, vertex) &&
            !warn_of_label(question, label, context))
            return false;
    }
    return true;
}

bool question_resolve(struct question *question, struct job_context *context, struct stream *stream)
{
    struct named_pattern *pattern = &question->pattern;
    if (!obtain(pattern, context, stream))
        return false;
    pattern->shape.induced = param_flag(context->params, "induced");
    return check_arcs(&pattern->shape, context) &&
           pins_look_up(&question->pins, pattern, context) && look_up_labels(question, context);
}

bool question_matches_nothing(const struct question *question)
{
    return question->warnings || question->pins.has_empty_list;
}

void question_free(struct question *question)
{
    pattern_free(&question->pattern);
    pins_free(&question->pins);
    json_decref(question->warnings);
}
