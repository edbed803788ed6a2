#include "server/methods/match/question.h"

#include "server/jobs/graph_wait.h"
#include "server/methods/flat.h"
#include "server/methods/input.h"
#include "server/methods/match/loaded_pattern.h"

#include <string.h>

static bool refuse_edge_labels(enum error_kind kind, const char *remedy, struct error *err)
{
    return error_set(err, kind,
                     "the pattern has edge labels, which cannot be matched yet; to match edges "
                     "whatever their labels, %s",
                     remedy);
}

bool question_begin(struct job *job)
{
    static const char *const for_files[] = {"pattern_format", "pattern_directed"};
    const json_t *params = job->request->params;
    job->reads = param_descriptor(params, "pattern_graph") >= 0;
    if (job->reads)
        return input_check_readable(job, "pattern_graph");
    for (size_t i = 0; i < sizeof for_files / sizeof *for_files; i++)
        if (param_value(params, for_files[i]))
            return error_set(&job->err, ERR_INVALID_PARAMS,
                             "'%s' describes a pattern's file, but there is none; leave it out",
                             for_files[i]);
    const char *name = param_string(params, "pattern_graph");
    if (!name)
        return true;
    job->pattern_version = job_acquire_graph(job, name);
    if (job->pattern_version && job->pattern_version->lost_edge_labels)
        return refuse_edge_labels(ERR_INVALID_PARAMS, "load it with edge_labels=ignore", &job->err);
    return job->pattern_version && pattern_check_size(job->pattern_version->vertices, &job->err);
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

bool question_read(struct question *question, struct job *job)
{
    const json_t *params = job->request->params;
    struct descriptor from = input_descriptor(job, "pattern_graph");
    struct read_options options = {.format = param_string(params, "pattern_format"),
                                   .directed = input_choice(params, "pattern_directed"),
                                   .is_pattern = true};
    struct read_result file;
    bool ok = read_graph(&from, &options, job->host_memory, &job->control, &file, &job->err) &&
              (!file.lost_edge_labels ||
               refuse_edge_labels(ERR_BAD_INPUT, "remove them from its file", &job->err)) &&
              (options.format || check_not_pattern_text(&file, &job->err)) &&
              pattern_from_edges(&question->pattern, &file.edges, file.ids, labels_of(file.labels),
                                 &job->err);
    read_result_free(&file);
    return ok;
}

static bool obtain(struct named_pattern *pattern, struct job *job, struct stream *stream)
{
    const char *text = param_string(job->request->params, "pattern");
    if (text)
        return pattern_parse(pattern, text, &job->err);
    return !job->pattern_version || loaded_pattern_fetch(pattern, job, stream);
}

static const char *how_to_drop_arcs(const struct job *job)
{
    if (job->reads)
        return "set pattern_directed=false";
    return job->pattern_version ? "load the pattern with directed=false" : "write a-b for a->b";
}

static bool check_arcs(const struct pattern *shape, struct job *job)
{
    for (int vertex = 0; vertex < shape->vertices && !job->version->directed; vertex++)
        if (shape->arcs[vertex])
            return error_set(&job->err, ERR_INVALID_PARAMS,
                             "the pattern has arcs, but the graph %s is undirected; %s, or load "
                             "the graph with directed=true",
                             quote_string(job->graph).text, how_to_drop_arcs(job));
    return true;
}

static bool pin_vertex(struct named_pattern *pattern, const char *name, const json_t *value,
                       struct job *job)
{
    int vertex = 0;
    while (vertex < pattern->shape.vertices && strcmp(pattern->names[vertex], name) != 0)
        vertex++;
    if (vertex == pattern->shape.vertices)
        return error_set(
            &job->err, ERR_INVALID_PARAMS,
            "'pin' names %s, which is not a vertex of the pattern; those run from %s to %s",
            quote_string(name).text, quote_string(pattern->names[0]).text,
            quote_string(pattern->names[vertex - 1]).text);
    struct id id;
    if (!input_id(value, &id))
        return error_set(&job->err, ERR_INVALID_PARAMS,
                         "the pin of %s is not an id; write an integer or a string",
                         quote_string(name).text);
    if (ids_find(job->version->annotations.ids, id, &pattern->shape.pins[vertex]))
        return true;
    error_set(&job->err, ERR_NOT_FOUND, "the graph has no vertex %s; correct the pin of %s",
              input_show_id(id).text, quote_string(name).text);
    return error_name_vertex(&job->err, id);
}

static bool look_up_pins(struct named_pattern *pattern, struct job *job)
{
    json_t *pins = param_value(job->request->params, "pin"), *value;
    const char *name;
    json_object_foreach (pins, name, value)
        if (!pin_vertex(pattern, name, value, job))
            return false;
    return true;
}

static bool is_first_with_its_label(const struct named_pattern *pattern, int vertex)
{
    for (int other = 0; other < vertex; other++)
        if (pattern->labels[other] && strcmp(pattern->labels[other], pattern->labels[vertex]) == 0)
            return false;
    return true;
}

static bool warn_of_label(struct question *question, const char *label, struct job *job)
{
    const char *advice =
        job->version->annotations.labels ? "" : "; the graph was loaded without labels";
    if (!question->warnings)
        question->warnings = json_array();
    json_t *warning = json_sprintf("no vertex has the label %s, so nothing matches%s",
                                   quote_string(label).text, advice);
    return json_array_append_new(question->warnings, warning) == 0 ||
           error_no_host_memory(&job->err);
}

static bool look_up_labels(struct question *question, struct job *job)
{
    struct named_pattern *pattern = &question->pattern;
    for (int vertex = 0; vertex < pattern->shape.vertices; vertex++) {
        const char *label = pattern->labels[vertex];
        if (!label)
            continue;
        if (!flat_labels(job, job->version))
            return false;
        question->labels = labels_of(job->version->annotations.labels);
        pattern->shape.labels[vertex] = labels_find(question->labels, label);
        if (pattern->shape.labels[vertex] == NO_LABEL && is_first_with_its_label(pattern, vertex) &&
            !warn_of_label(question, label, job))
            return false;
    }
    return true;
}

bool question_resolve(struct question *question, struct job *job, struct stream *stream)
{
    struct named_pattern *pattern = &question->pattern;
    if (!obtain(pattern, job, stream))
        return false;
    pattern->shape.induced = param_flag(job->request->params, "induced");
    return check_arcs(&pattern->shape, job) && look_up_pins(pattern, job) &&
           look_up_labels(question, job);
}

void question_free(struct question *question)
{
    pattern_free(&question->pattern);
    json_decref(question->warnings);
}
