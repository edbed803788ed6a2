#include "protocol/methods.h"

#include <string.h>

#define START_A_JOB "job=$(gqctl triangles friends async=true | jq .job)\n"

enum { MAX_TIMEOUT_MS = INT32_MAX };

static const char replace_help[] =
    "Replace a graph of this name. The old one stays if the new one fails. Default false.";
static const char shared_help[] = "Let every user read the graph. Only its owner and "
                                  "administrators can change it. Default false.";
static const char persist_help[] = "Store the graph and its updates, so that they outlive the "
                                   "daemon. Default true if it has a state directory.";
static const char job_help[] = "The job's number.";
static const char as_in_load_help[] = "As in graph.load, for both files.";
const char *const graph_formats[] = {"edgelist", "csv", "mtx", "metis",   "dimacs",
                                     "tve",      "npy", "lad", "adjlist", NULL};
static const char *const bad_rows[] = {"fail", "skip", NULL};
static const char *const repeats[] = {"auto", "sum", "first", NULL};

static const struct param load_params[] = {
    GRAPH_PARAM,
    {"edges", PARAM_EDGES, .alternative = "path",
     .help = "Pairs of ids, each with a weight after it if weighted, or the descriptor of a file. "
             "Give this or path."},
    {"path", PARAM_STRING, .help = "A file for the daemon to open; for its own user only."},
    {"format", PARAM_STRING, .choices = graph_formats,
     .help = "Found from the content by default, but lad and adjlist only from the file's name."},
    {"labels", PARAM_LABELS,
     .help = "Pairs of id and label, or the descriptor of a file of them. They replace any that "
             "the graph's file has."},
    {"label_columns", PARAM_COLUMNS, .max = 2,
     .help =
         "The id and label columns of the file of labels, by header name or by position from 0."},
    {"edge_labels", PARAM_STRING, .choices = WORDS("ignore"),
     .help = "Do without the edge labels of a tve file, so that the graph may serve as a pattern."},
    {"directed", PARAM_BOOLEAN,
     .help = "Keep each edge's direction. Default false, unless the format declares direction."},
    {"weighted", PARAM_BOOLEAN,
     .help = "Keep a weight for each edge, which PageRank then follows. Default false."},
    {"repeats", PARAM_STRING, .choices = repeats,
     .help = "The weight of an edge that has several rows. The default, auto, is their sum, but "
             "counts each edge once if the input lists every edge both ways with equal weight."},
    {"header", PARAM_BOOLEAN,
     .help = "Whether the first row names the columns. Found from the content by default."},
    {"comments", PARAM_BOOLEAN,
     .help = "Whether a line that starts with # or % is a comment even if it is shaped like a row. "
             "By default it is a row, or an error if that is in doubt."},
    {"separator", PARAM_STRING,
     .help = "One character, tab or whitespace. Found from the content by default."},
    {"columns", PARAM_COLUMNS,
     .help =
         "The source, target and perhaps weight columns, by header name or by position from 0."},
    {"source_prefix", PARAM_STRING, .may_be_empty = true,
     .help = "Text to put before each id of the source column, to keep it apart from the targets."},
    {"target_prefix", PARAM_STRING, .may_be_empty = true,
     .help = "The same for the target column."},
    {"bad_rows", PARAM_STRING, .choices = bad_rows,
     .help = "With skip, pass over the rows of a table that cannot be read, and report them. "
             "Default fail."},
    {"encoding", PARAM_STRING,
     .help = "Of the text and its labels, such as utf-16 or windows-1252. Default utf-8."},
    {"escaped", PARAM_BOOLEAN,
     .help = "In a table and its labels, take off the apostrophe that CSV output puts before text "
             "that starts like a formula. Default false."},
    {"vertices", PARAM_INTEGER, .min = 0, .max = INT32_MAX,
     .help = "For an .npy array: the vertices are 0 to this less one, isolated ones included."},
    {"replace", PARAM_BOOLEAN, .help = replace_help},
    {"shared", PARAM_BOOLEAN, .help = shared_help},
    {"persist", PARAM_BOOLEAN, .help = persist_help},
    {0},
};

static const struct param generate_params[] = {
    GRAPH_PARAM,
    {"kind", PARAM_STRING, .required = true, .choices = WORDS("kron", "rgg"),
     .help = "A Graph500 Kronecker graph, or a random geometric graph in the unit square."},
    {"scale", PARAM_INTEGER, .required = true, .min = 2, .max = 30,
     .help = "The graph has 2^scale vertices."},
    {"density", PARAM_INTEGER, .min = 1, .max = 4096,
     .help = "Edges drawn per vertex (kron) or the mean degree (rgg). Default 16."},
    {"replace", PARAM_BOOLEAN, .help = replace_help},
    {"shared", PARAM_BOOLEAN, .help = shared_help},
    {"persist", PARAM_BOOLEAN, .help = persist_help},
    {0},
};

static const struct param update_params[] = {
    GRAPH_PARAM,
    {"insert", PARAM_EDGES,
     .help = "Pairs of ids, each with a weight after it if the graph has weights, or the "
             "descriptor of a file. New ids become vertices."},
    {"delete", PARAM_EDGES,
     .help = "Pairs of ids, or the descriptor of a file. Deletes apply first; vertices stay."},
    {"labels", PARAM_LABELS,
     .help = "Pairs of id and label, or the descriptor of a file of them. A blank label takes the "
             "vertex's away."},
    {"label_columns", PARAM_COLUMNS, .max = 2, .help = "As in graph.load."},
    {"if_version", PARAM_INTEGER, .min = 0, .max = INT64_MAX,
     .help = "Fail with conflict, changing nothing, unless the graph is at this version."},
    {"triangles", PARAM_BOOLEAN,
     .help = "Also give the new number of triangles, worked out from the batch. Default false."},
    {"format", PARAM_STRING, .choices = graph_formats, .help = as_in_load_help},
    {"weighted", PARAM_BOOLEAN, .help = "Must agree with the graph, as it does by default."},
    {"repeats", PARAM_STRING, .choices = repeats,
     .help = "As in graph.load: an inserted weight adds to the edge's, unless this is first."},
    {"header", PARAM_BOOLEAN, .help = as_in_load_help},
    {"comments", PARAM_BOOLEAN, .help = as_in_load_help},
    {"separator", PARAM_STRING, .help = as_in_load_help},
    {"columns", PARAM_COLUMNS, .help = as_in_load_help},
    {"source_prefix", PARAM_STRING, .may_be_empty = true, .help = as_in_load_help},
    {"target_prefix", PARAM_STRING, .may_be_empty = true, .help = as_in_load_help},
    {"bad_rows", PARAM_STRING, .choices = bad_rows, .help = as_in_load_help},
    {"encoding", PARAM_STRING, .help = as_in_load_help},
    {"escaped", PARAM_BOOLEAN, .help = as_in_load_help},
    {0},
};

static const struct param graph_params[] = {
    GRAPH_PARAM,
    {0},
};

static const struct param export_params[] = {
    GRAPH_PARAM,
    {"format", PARAM_STRING, .choices = WORDS("edgelist", "csv", "mtx", "npy"),
     .help = "Of the output. By default as its name says, or else csv."},
    {"per", PARAM_STRING, .choices = WORDS("edge", "vertex"),
     .help = "With vertex, give each vertex and its label, as labels in graph.load takes them. "
             "Default edge."},
    {0},
};

static const struct column edge_columns[] = {
    {"source", NUMBER_UINT32, CODING_IDS, .description = "The edge's first end."},
    {"target", NUMBER_UINT32, CODING_IDS, .description = "Its other end."},
    {"weight", NUMBER_FLOAT64, .description = "Only if the graph has weights."},
};

static const struct column vertex_columns[] = {
    {"vertex", NUMBER_UINT32, CODING_IDS, .description = "The vertex's id."},
    {"label", NUMBER_UINT32, CODING_LABELS, .is_nullable = true,
     .description = "Null if it has none."},
};

static const struct result_table export_tables[] = {
    {COLUMNS(vertex_columns), .when = "per", .equals = "vertex"},
    {COLUMNS(edge_columns), .may_lack_last_column = true},
    {0},
};

static const struct param job_number_params[] = {
    {"job", PARAM_INTEGER, .required = true, .min = 0, .max = INT64_MAX, .help = job_help},
    {0},
};

static const struct param wait_params[] = {
    {"job", PARAM_INTEGER, .required = true, .min = 0, .max = INT64_MAX, .help = job_help},
    {"timeout_ms", PARAM_INTEGER, .min = 1, .max = MAX_TIMEOUT_MS,
     .help = "Fail with timeout after waiting this long. The job carries on."},
    {"progress", PARAM_BOOLEAN, .help = "Send job.progress notifications while waiting."},
    {0},
};

static const struct param table_params[] = {
    {"top", PARAM_INTEGER, .min = 0, .max = INT64_MAX,
     .help = "Give at most this many rows. Default all."},
    {"offset", PARAM_INTEGER, .min = 0, .max = INT64_MAX, .help = "Skip this many rows first."},
    {0},
};

static const struct param output_params[] = {
    {"output", PARAM_OUTPUT,
     .help = "Write all rows to this descriptor, or path (the daemon's own user only). For CSV, "
             "the reply's escaped_cells counts those that got an apostrophe."},
    {"output_format", PARAM_STRING, .choices = WORDS("csv", "jsonl", "npy"),
     .help = "Default csv, unless the output's name ends in .jsonl, .ndjson or .npy. A name that "
             "promises a format which gqd does not write, such as x.parquet, is refused."},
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

const struct method methods[BUILTIN_METHODS] = {
    [METHOD_SERVER_INFO] =
        {"server.info", "Describe the daemon.", .command = "server.info",
         .result = "version, engine, engine_reason, healthy, devices, workers, pid, limits",
         .examples = "gqctl server.info\n"
                     "# Is it the GPU or the CPU, and why?\n"
                     "gqctl server.info | jq '.engine, .engine_reason'\n"},
    [METHOD_SERVER_STATS] =
        {"server.stats", "Show memory, jobs and queues.",
         .result =
             "memory, jobs, queues, graphs, locations, user, moves, store, connections, uptime_ms; "
             "under MPI, cluster, with each rank's rank, host, pid, device, memory and work",
         .examples = "gqctl stats\n"
                     "gqctl stats | jq .memory.used\n"},
    [METHOD_RPC_DISCOVER] = {"rpc.discover", "Describe every method.",
                             .result = "an OpenRPC document",
                             .examples = "gqctl discover -o openrpc.json\n"
                                         "gqctl discover | jq -r '.methods[].name'\n"},
    [METHOD_GRAPH_LOAD] =
        {"graph.load", "Load a graph from a file or from inline edges.",
         .result = "as graph.info, with loops_dropped, repeats_merged; for a file, format, header, "
                   "separator, and where they apply member, columns, source_prefix, target_prefix, "
                   "label_columns, title_lines, comment_lines, headers_repeated, rows_skipped, "
                   "skipped, both_ways, warnings",
         .params = load_params, .is_job = true, .changes_graph = true,
         .examples = "gqctl load friends friends.csv replace=true\n"
                     "gqctl load trails trails.csv weighted=true\n"
                     "# From a pipe, keeping each edge's direction.\n"
                     "gzip -c votes.txt | gqctl load votes - directed=true\n"
                     "# Two columns of a spreadsheet, and a label for each vertex.\n"
                     "gqctl load shop orders.csv columns=Customer,Product labels=roles.csv\n"},
    [METHOD_GRAPH_GENERATE] = {"graph.generate", "Make a synthetic graph, the same every time.",
                               .result = "as graph.info, with loops_dropped, repeats_merged",
                               .params = generate_params, .is_job = true, .changes_graph = true,
                               .examples = "# 1,024 vertices each.\n"
                                           "gqctl generate skewed kron 10\n"
                                           "gqctl generate even rgg 10 density=8\n"},
    [METHOD_GRAPH_UPDATE] =
        {"graph.update", "Insert and delete edges, all or nothing.",
         .result =
             "graph, version, inserted, deleted, vertices, edges; with triangles, triangles and "
             "recounted; with files, read, which has for each what graph.load says of a file: "
             "format, "
             "header, separator, member, columns, source_prefix, target_prefix, label_columns, "
             "title_lines, comment_lines, headers_repeated, rows_skipped, skipped, both_ways, "
             "warnings",
         .params = update_params, .is_job = true, .changes_graph = true,
         .examples = "gqctl update friends --insert newcomers.csv triangles=true\n"
                     "gqctl update friends 'delete=[[\"elm\",\"hazel\"]]'\n"
                     "echo 'elm hazel' | gqctl update friends --insert - header=false\n"},
    [METHOD_GRAPH_INFO] = {"graph.info", "Describe a graph.",
                           .result = "graph, version, vertices, edges, directed, weighted, labels, "
                                     "location (engine, hosted, "
                                     "host or disk), bytes, derived_bytes, owner, shared, persist, "
                                     "stored_bytes; damage, if it "
                                     "cannot be read back",
                           .params = graph_params,
                           .examples = "gqctl info friends\n"
                                       "gqctl info friends | jq .edges\n"},
    [METHOD_GRAPH_LIST] = {"graph.list", "List the graphs that you may read, by name.",
                           .result = "graphs, each as graph.info",
                           .examples = "gqctl list\n"
                                       "gqctl list | jq -r '.graphs[].graph'\n"},
    [METHOD_GRAPH_DROP] = {"graph.drop", "Forget a graph. Jobs that are using it carry on.",
                           .result = "as graph.info, with dropped; kept_file, if it was damaged",
                           .params = graph_params, .changes_graph = true,
                           .examples = "gqctl drop friends\n"},
    [METHOD_GRAPH_EXPORT] =
        {"graph.export", "Write a graph in a form that loads back.",
         .result =
             "total_rows, and rows of {source, target}, with any weight, or of {vertex, label}; "
             "with output, format, rows_written, escaped_cells, load_with, lost, warnings",
         .params = export_params, .is_job = true, .has_table = true, .has_output = true,
         .tables = export_tables,
         .examples = "# The file's name chooses the format.\n"
                     "gqctl export friends -o copy.csv\n"
                     "gqctl export friends format=edgelist -o - | gzip > friends.txt.gz\n"
                     "gqctl export friends per=vertex -o vertices.csv\n"},
    [METHOD_JOB_LIST] = {"job.list", "List your unfinished jobs and kept async results.",
                         .result = "jobs, each as job.status without its result", .command = "jobs",
                         .examples = "gqctl triangles friends async=true\n"
                                     "gqctl jobs\n"},
    [METHOD_JOB_STATUS] = {"job.status", "Describe a job.",
                           .result = "job, method, graph, state, owner, priority, elapsed_ms, "
                                     "progress; result or error once "
                                     "it has ended",
                           .params = job_number_params,
                           .examples =
                               START_A_JOB "gqctl status \"$job\"\n"
                                           "# Without a job: the card, memory, graphs and jobs.\n"
                                           "gqctl status\n"},
    [METHOD_JOB_WAIT] = {"job.wait", "Wait for a job to end.", .result = "as job.status",
                         .params = wait_params,
                         .examples = START_A_JOB "gqctl wait \"$job\" | jq .result.triangles\n"},
    [METHOD_JOB_CANCEL] = {"job.cancel", "Stop a job, and reply once it has stopped.",
                           .result = "as job.status", .params = job_number_params,
                           .examples = START_A_JOB "gqctl cancel \"$job\"\n"},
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
