/* What methods have in common, and how to find one. */
#include "protocol/methods.h"

#include <string.h>

#define OR_DESCRIPTOR ", or a descriptor such as {\"fd\": 0}"

const struct param_wording param_wordings[] = {
    [PARAM_BOOLEAN] = {.wanted = "true or false", "true|false"},
    [PARAM_INTEGER] = {.form = "N"},
    [PARAM_REAL] = {.form = "NUMBER"},
    [PARAM_STRING] = {.form = "TEXT"},
    [PARAM_NAME] = {.form = "NAME"},
    [PARAM_ID] = {.wanted = "a vertex's id, which is an integer or a string", "ID"},
    [PARAM_COLUMNS] = {.form = "SOURCE,TARGET[,WEIGHT]"},
    [PARAM_EDGES] = {"edges", "an array of pairs of ids" OR_DESCRIPTOR, "[[U,V],...]|@FILE|@-",
                     "[[1,2],[2,3]]"},
    [PARAM_LABELS] = {"labels", "an array of pairs of id and label" OR_DESCRIPTOR,
                      "[[ID,LABEL],...]|FILE", "[[1,\"A\"]]"},
    [PARAM_WEIGHTS] = {"weights", "an array of pairs of id and weight" OR_DESCRIPTOR,
                       "[[ID,WEIGHT],...]|@FILE|@-", "[[7,1],[\"x\",0.5]]"},
    [PARAM_NUMBERS] = {"numbers", "an array of numbers" OR_DESCRIPTOR, "[N,...]|@FILE|@-",
                       "[3,1,2]"},
    [PARAM_GRAPH] = {.wanted = "a graph's name" OR_DESCRIPTOR, "NAME|@FILE|@-"},
    [PARAM_PINS] = {.wanted = "an object of pattern vertices and ids, such as {\"a\": 7}",
                    "VERTEX=ID,..."},
    [PARAM_OUTPUT] = {.wanted = "a path, {\"memory\": true}" OR_DESCRIPTOR, "PATH"},
};

static const struct param table_params[] = {
    {"top", PARAM_INTEGER, .min = 0, .max = INT64_MAX,
     .help = "Give at most this many rows. Default all."},
    {"offset", PARAM_INTEGER, .min = 0, .max = INT64_MAX, .help = "Skip this many rows first."},
    {0},
};

static const struct param output_params[] = {
    {"output", PARAM_OUTPUT,
     .help = "Write all rows to this descriptor or path (the daemon's own user only), or to memory "
             "files that come with the reply. For CSV and TSV, the reply's escaped_cells counts "
             "those that got an apostrophe."},
    {"output_format", PARAM_STRING, .choices = WORDS(OUTPUT_FORMATS, "auto"),
     .help = "By default as the output's name says, or else csv; in memory, arrow. A name that "
             "promises a format which gqd does not write, such as x.xlsx, is refused. In memory, "
             "auto is npy, or arrow if a column is text."},
    {"output_compression", PARAM_STRING, .choices = output_compressions,
     .help = "Default none, unless the output's name ends in .gz or .zst."},
    {0},
};

static const struct param job_params[] = {
    {"timeout_ms", PARAM_INTEGER, .min = 1, .max = MAX_TIMEOUT_MS,
     .help = "Stop the job this long after it arrives, time in the queue included."},
    {"priority", PARAM_INTEGER, .min = -MAX_PRIORITY, .max = MAX_PRIORITY,
     .help = "Of your own jobs, higher runs first. Above the setting user-priority, for "
             "administrators only. Default 0."},
    {"progress", PARAM_BOOLEAN, .help = "Send job.progress notifications."},
    {"async", PARAM_BOOLEAN, .help = "Reply at once with job; the job outlives the connection."},
    {"estimate", PARAM_BOOLEAN, .help = "Reply with the memory needed, and do not run."},
    {0},
};

static const struct param request_params[] = {
    {"fds", PARAM_INTEGER, .min = 0, .max = MAX_REQUEST_FDS,
     .help = "How many of the connection's queued descriptors this request takes."},
    {0},
};

const struct members table_members[] = {
    {"total_rows", VALUE_INTEGER, "Of the whole table."},
    {0},
};

const struct members output_members[] = {
    {"rows_written", VALUE_INTEGER, "With output."},
    {"escaped_cells", VALUE_INTEGER, "If a CSV or TSV output has any."},
    {"parts", VALUE_OBJECT, "With output to memory, its files in order.",
     MEMBERS({"fd rows bytes", VALUE_INTEGER}), .is_array = true},
    {"fds", VALUE_INTEGER, "How many descriptors came with the reply."},
    {"output_format", VALUE_STRING, "Of those files."},
    {0},
};

const struct members job_members[] = {
    {"engine", VALUE_STRING},
    {"version", VALUE_INTEGER, "Of its graph, if it has one."},
    {"timing", VALUE_OBJECT,
     .parts = MEMBERS({"queued_ms read_ms plan_ms transfer_ms prepare_ms run_ms store_ms write_ms",
                       VALUE_REAL})},
    {"bytes available", VALUE_INTEGER, "With estimate."},
    {"fits", VALUE_BOOLEAN, "With estimate."},
    {0},
};

/* The jobs are listed between the graph.* and the job.* methods. */
const struct method *method_at(size_t position)
{
    if (position < METHOD_JOB_LIST)
        return &methods[position];
    if (position < METHOD_JOB_LIST + job_method_count)
        return job_methods[position - METHOD_JOB_LIST];
    position -= job_method_count;
    return position < BUILTIN_METHODS ? &methods[position] : NULL;
}

int method_job(const struct method *method)
{
    for (size_t job = 0; job < job_method_count; job++)
        if (job_methods[job] == method)
            return (int)job;
    return NO_JOB;
}

size_t method_index(const struct method *method)
{
    int job = method_job(method);
    return job == NO_JOB ? (size_t)(method - methods) : BUILTIN_METHODS + (size_t)job;
}

const struct method *method_find(const char *name)
{
    const struct method *method;
    for (size_t i = 0; (method = method_at(i)); i++)
        if (strcmp(method->name, name) == 0)
            break;
    return method;
}

const struct param *method_param_at(const struct method *method, size_t index)
{
    const struct param *lists[] = {method->params, method->has_table ? table_params : NULL,
                                   method->has_output ? output_params : NULL,
                                   method->is_job ? job_params : NULL, request_params};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const struct param *param = lists[i]; param && param->name; param++)
            if (index-- == 0)
                return param;
    return NULL;
}

const struct param *method_param(const struct method *method, const char *name)
{
    const struct param *param;
    for (size_t i = 0; (param = method_param_at(method, i)); i++)
        if (strcmp(param->name, name) == 0)
            break;
    return param;
}
