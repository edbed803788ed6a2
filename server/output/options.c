#include "server/output/options.h"

#include "runtime/arithmetic.h"
#include "runtime/descriptor.h"
#include "runtime/parallel.h"
#include "server/access/rights.h"

#include <fcntl.h>

static const char *format_for(const json_t *params, enum output_kind kind, const char *given,
                              struct name_refusal *refusal)
{
    if (!given && param_is_memory(params, "output"))
        return output_formats[FORMAT_ARROW];
    return extension_output_format(param_string(params, "output"), kind, given, refusal);
}

const char *output_choose_format(struct job *job, enum output_kind kind, const char *given)
{
    struct name_refusal refusal;
    const char *format = format_for(job->request->params, kind, given, &refusal);
    if (!format)
        error_set(&job->err, ERR_INVALID_PARAMS, "%s", refusal.text);
    return format;
}

static bool is_automatic(const char *format)
{
    return format && strcmp(format, "auto") == 0;
}

/* Descriptors go once, with a reply of their own, to the client that asked. */
static const char *obstacle_to_memory(const struct request *request)
{
    if (!request->client->takes_fds)
        return "over HTTP";
    if (exchange_is_batch(request->exchange))
        return "in a batch";
    return param_flag(request->params, "async") ? "with 'async'" : NULL;
}

static bool prepare_memory(struct job *job)
{
    const char *obstacle = obstacle_to_memory(job->request);
    if (obstacle)
        return error_set(&job->err, ERR_INVALID_PARAMS,
                         "memory files cannot be returned %s; give 'output' a file instead",
                         obstacle);
    return job->only_estimate ||
           request_open_parcel(job->request, smaller(parallel_threads(), MAX_REQUEST_FDS),
                               &job->err);
}

bool output_check(struct job *job)
{
    struct request *request = job->request;
    const char *format = param_string(request->params, "output_format");
    if (!param_value(request->params, "output"))
        return !(format || param_value(request->params, "output_compression")) ||
               error_set(&job->err, ERR_INVALID_PARAMS, "'output_%s' needs 'output'",
                         format ? "format" : "compression");
    if (param_is_memory(request->params, "output"))
        return prepare_memory(job);
    if (is_automatic(format))
        return error_set(&job->err, ERR_INVALID_PARAMS,
                         "'output_format' can be auto only where 'output' is {\"memory\": true}");
    int index = param_descriptor(request->params, "output");
    if (index < 0) /* An export has further formats, and chooses among them itself. */
        return rights_check_path(request->caller, "output", &job->err) &&
               (job->method == &methods[METHOD_GRAPH_EXPORT] ||
                output_choose_format(job, OUTPUT_TABLE, format));
    return descriptor_is_open_for(request->fds[index], O_WRONLY) ||
           error_set(&job->err, ERR_INVALID_PARAMS,
                     "the descriptor for 'output' is not open for writing");
}

enum table_format output_format_named(const char *name, const struct table *table)
{
    if (!is_automatic(name))
        return choice_index(name, output_formats);
    for (size_t i = 0; i < table->column_count; i++)
        if (column_is_text(table, &table->columns[i]))
            return FORMAT_ARROW;
    return FORMAT_NPY;
}

enum table_format output_format(const json_t *params, const struct table *table)
{
    struct name_refusal unused;
    return output_format_named(
        format_for(params, OUTPUT_TABLE, param_string(params, "output_format"), &unused), table);
}

enum compression output_compression(const json_t *params)
{
    const char *given = param_string(params, "output_compression");
    const char *name = given ? given : extension_compression(param_string(params, "output"));
    return name ? choice_index(name, output_compressions) : COMPRESSION_NONE;
}
