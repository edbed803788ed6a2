/* The methods that are not jobs of jobs/table.h. */
#include "protocol/methods.h"

#define START_A_JOB "job=$(gqctl export friends async=true | jq .job)\n"

const char graph_help[] = "The graph's name.";
static const char replace_help[] =
    "Replace a graph of this name. The old one stays if the new one fails. Default false.";
static const char shared_help[] = "Let every user read the graph. Only its owner and "
                                  "administrators can change it. Default false.";
static const char persist_help[] = "Store the graph and its updates, so that they outlive the "
                                   "daemon. Default true if it has a state directory.";
static const char where_they_apply[] = "Where they apply.";
static const char job_help[] = "The job's number.";
static const char as_in_load_help[] = "As in graph.load, for both files.";
const char *const graph_formats[] = {"edgelist", "csv",   "mtx", "metis",   "dimacs", "tve",
                                     "npy",      "arrow", "lad", "adjlist", NULL};
static const char *const bad_rows[] = {"fail", "skip", NULL};
static const char *const repeats[] = {"auto", "sum", "first", NULL};

static const struct param load_params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"edges", PARAM_EDGES, .format_param = "format", .alternative = "path",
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
     .help = "For .npy and Arrow: the vertices are 0 to this less one, isolated ones included."},
    {"replace", PARAM_BOOLEAN, .help = replace_help},
    {"shared", PARAM_BOOLEAN, .help = shared_help},
    {"persist", PARAM_BOOLEAN, .help = persist_help},
    {0},
};

static const struct param generate_params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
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
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"insert", PARAM_EDGES, .format_param = "format",
     .help = "Pairs of ids, each with a weight after it if the graph has weights, or the "
             "descriptor of a file. New ids become vertices."},
    {"delete", PARAM_EDGES, .format_param = "format",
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
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {0},
};

static const struct param export_params[] = {
    {"graph", PARAM_NAME, .required = true, .help = graph_help},
    {"format", PARAM_STRING, .choices = WORDS("edgelist", "csv", "mtx", "npy", "arrow"),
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

static const struct members server_members[] = {
    {"version engine engine_reason", VALUE_STRING},
    {"healthy", VALUE_BOOLEAN},
    {"devices", VALUE_OBJECT, .is_array = true,
     .parts = MEMBERS({"name", VALUE_STRING}, {"memory_bytes", VALUE_INTEGER})},
    {"workers pid", VALUE_INTEGER},
    {"limits", VALUE_OBJECT, "Null where there is no limit.",
     MEMBERS({"memory_bytes host_memory_bytes request_bytes nesting decompressed_bytes connections "
              "kept_jobs kept_bytes user_connections user_jobs user_priority user_memory_bytes "
              "user_disk_bytes user_descriptors user_unread_bytes idle_ms batch_requests "
              "request_fds queued_fds name_bytes reply_rows reply_bytes graphs vertices "
              "pattern_vertices pattern_bytes file_line_bytes vertex_id_bytes",
              VALUE_INTEGER, .is_nullable = true})},
    {0},
};

static const struct members memory_members[] = {
    {"used reserved budget peak blocks host_used", VALUE_INTEGER},
    {"pool heap", VALUE_OBJECT, "Not for a rank.",
     MEMBERS({"used reserved stranded", VALUE_INTEGER}, {"fragmentation", VALUE_REAL})},
    {0},
};

static const struct members rank_members[] = {
    {"rank pid", VALUE_INTEGER},
    {"host device", VALUE_STRING},
    {"memory", VALUE_OBJECT, .parts = memory_members},
    {"work", VALUE_OBJECT,
     .parts = MEMBERS({"jobs pieces splits iterations", VALUE_INTEGER}, {"busy_ms", VALUE_REAL})},
    {0},
};

static const struct members stats_members[] = {
    {"memory", VALUE_OBJECT, .parts = memory_members},
    {"jobs", VALUE_OBJECT,
     .parts = MEMBERS({"running queued done failed cancelled", VALUE_INTEGER})},
    {"queues", VALUE_OBJECT,
     .parts =
         MEMBERS({"awaiting_memory awaiting_worker computing reading_or_writing", VALUE_INTEGER})},
    {"graphs connections", VALUE_INTEGER},
    {"locations", VALUE_OBJECT, "Each graph's location, by its name."},
    {"user", VALUE_OBJECT,
     .parts = MEMBERS({"uid connections jobs memory_bytes disk_bytes descriptors unread_bytes "
                       "kept_jobs kept_bytes host_bytes",
                       VALUE_INTEGER},
                      {"administrator", VALUE_BOOLEAN})},
    {"moves", VALUE_OBJECT, .parts = MEMBERS({"to_host to_engine", VALUE_INTEGER})},
    {"store", VALUE_OBJECT, .is_nullable = true,
     .parts = MEMBERS({"graphs damaged_graphs bytes log_bytes log_batches compacting compactions "
                       "failed_compactions recalls failed_commits",
                       VALUE_INTEGER})},
    {"uptime_ms", VALUE_REAL},
    {"cluster", VALUE_OBJECT, "Under MPI, each rank.", rank_members, .is_array = true},
    {0},
};

static const struct members graph_members[] = {
    {"graph", VALUE_STRING},
    {"version vertices edges labels bytes derived_bytes owner stored_bytes", VALUE_INTEGER},
    {"directed weighted shared persist", VALUE_BOOLEAN},
    {"location", VALUE_STRING, "One of engine, hosted, host and disk."},
    {"damage", VALUE_STRING, "If it cannot be read back."},
    {0},
};

static const struct members creation_members[] = {
    {"loops_dropped repeats_merged", VALUE_INTEGER},
    {"kept_file", VALUE_STRING, "If it replaced a damaged graph."},
    {0},
};

static const struct members reading_members[] = {
    {"format separator", VALUE_STRING, "For a file.", .is_nullable = true},
    {"header both_ways", VALUE_BOOLEAN, where_they_apply},
    {"member source_prefix target_prefix", VALUE_STRING, where_they_apply},
    {"columns label_columns", VALUE_ID, "Names or positions.", .is_array = true},
    {"title_lines comment_lines headers_repeated rows_skipped", VALUE_INTEGER, where_they_apply},
    {"skipped", VALUE_OBJECT, .is_array = true,
     .parts = MEMBERS({"line", VALUE_INTEGER}, {"reason", VALUE_STRING})},
    {"warnings", VALUE_STRING, .is_array = true},
    {0},
};

static const struct members update_members[] = {
    {"graph", VALUE_STRING},
    {"version inserted deleted vertices edges", VALUE_INTEGER},
    {"triangles", VALUE_COUNT, "With triangles."},
    {"recounted", VALUE_BOOLEAN, "With triangles."},
    {"read", VALUE_OBJECT, "With files, what graph.load would say of each.",
     MEMBERS({"insert delete labels", VALUE_OBJECT, .parts = reading_members})},
    {0},
};

static const struct members drop_members[] = {
    {"dropped", VALUE_BOOLEAN},
    {"kept_file", VALUE_STRING, "If it was damaged."},
    {0},
};

static const struct members export_members[] = {
    {"format", VALUE_STRING, "With output."},
    {"load_with", VALUE_OBJECT, "With output, the parameters of graph.load that read it back."},
    {"lost", VALUE_OBJECT, "With output.",
     MEMBERS({"isolated_vertices names labels", VALUE_INTEGER})},
    {"warnings", VALUE_STRING, "With output.", .is_array = true},
    {0},
};

static const struct members status_members[] = {
    {"job owner priority", VALUE_INTEGER},
    {"method state", VALUE_STRING},
    {"graph", VALUE_STRING, .is_nullable = true},
    {"elapsed_ms", VALUE_REAL},
    {"progress", VALUE_OBJECT,
     .parts =
         MEMBERS({"phase", VALUE_STRING}, {"done total", VALUE_INTEGER}, {"fraction", VALUE_REAL})},
    {"result error", VALUE_OBJECT, "One of these once it has ended. job.list gives no result."},
    {0},
};

const struct method methods[BUILTIN_METHODS] = {
    [METHOD_SERVER_INFO] = {"server.info", "Describe the daemon.", .command = "server.info",
                            .result = {server_members},
                            .examples = "gqctl server.info\n"
                                        "# Is it the GPU or the CPU, and why?\n"
                                        "gqctl server.info | jq '.engine, .engine_reason'\n"},
    [METHOD_SERVER_STATS] = {"server.stats", "Show memory, jobs and queues.",
                             .result = {stats_members},
                             .examples = "gqctl stats\n"
                                         "gqctl stats | jq .memory.used\n"},
    [METHOD_RPC_DISCOVER] = {"rpc.discover", "Describe every method.",
                             .result = {MEMBERS(
                                 {"openrpc", VALUE_STRING, "The result is an OpenRPC document."},
                                 {"info components x-file-names", VALUE_OBJECT},
                                 {"methods", VALUE_OBJECT, .is_array = true})},
                             .examples = "gqctl discover -o openrpc.json\n"
                                         "gqctl discover | jq -r '.methods[].name'\n"},
    [METHOD_GRAPH_LOAD] =
        {"graph.load", "Load a graph from a file or from inline edges.",
         .result = {graph_members, creation_members, reading_members}, .params = load_params,
         .first_example = "gqctl load friends friends.csv\n", .is_job = true, .changes_graph = true,
         .examples = "gqctl load friends friends.csv replace=true\n"
                     "gqctl load trails trails.csv weighted=true\n"
                     "# From a pipe, keeping each edge's direction.\n"
                     "gzip -c votes.txt | gqctl load votes - directed=true\n"
                     "# Two columns of a spreadsheet, and a label for each vertex.\n"
                     "gqctl load shop orders.csv columns=Customer,Product labels=roles.csv\n"},
    [METHOD_GRAPH_GENERATE] = {"graph.generate", "Make a synthetic graph, the same every time.",
                               .result = {graph_members, creation_members},
                               .params = generate_params, .is_job = true, .changes_graph = true,
                               .examples = "# 1,024 vertices each.\n"
                                           "gqctl generate skewed kron 10\n"
                                           "gqctl generate even rgg 10 density=8\n"},
    [METHOD_GRAPH_UPDATE] =
        {"graph.update", "Insert and delete edges, all or nothing.", .result = {update_members},
         .params = update_params, .is_job = true, .changes_graph = true,
         .examples = "gqctl update friends --insert newcomers.csv triangles=true\n"
                     "gqctl update friends 'delete=[[\"elm\",\"hazel\"]]'\n"
                     "echo 'elm hazel' | gqctl update friends --insert - header=false\n"},
    [METHOD_GRAPH_INFO] = {"graph.info", "Describe a graph.", .result = {graph_members},
                           .params = graph_params,
                           .examples = "gqctl info friends\n"
                                       "gqctl info friends | jq .edges\n"},
    [METHOD_GRAPH_LIST] = {"graph.list", "List the graphs that you may read, by name.",
                           .result = {MEMBERS({"graphs", VALUE_OBJECT, "Each as graph.info.",
                                               graph_members, .is_array = true})},
                           .examples = "gqctl list\n"
                                       "gqctl list | jq -r '.graphs[].graph'\n"},
    [METHOD_GRAPH_DROP] = {"graph.drop", "Forget a graph. Jobs that are using it carry on.",
                           .result = {graph_members, drop_members}, .params = graph_params,
                           .changes_graph = true, .examples = "gqctl drop friends\n"},
    [METHOD_GRAPH_EXPORT] =
        {"graph.export", "Write a graph in a form that loads back.", .result = {export_members},
         .params = export_params, .is_job = true, .has_table = true, .has_output = true,
         .tables = export_tables,
         .examples = "# The file's name chooses the format.\n"
                     "gqctl export friends -o copy.csv\n"
                     "gqctl export friends format=edgelist -o - | gzip > friends.txt.gz\n"
                     "gqctl export friends per=vertex -o vertices.csv\n"},
    [METHOD_JOB_LIST] = {"job.list", "List your unfinished jobs and kept async results.",
                         .result = {MEMBERS({"jobs", VALUE_OBJECT, "Each as job.status.",
                                             status_members, .is_array = true})},
                         .command = "jobs",
                         .examples = "gqctl export friends async=true\n"
                                     "gqctl jobs\n"},
    [METHOD_JOB_STATUS] = {"job.status", "Describe a job.", .result = {status_members},
                           .params = job_number_params,
                           .examples =
                               START_A_JOB "gqctl status \"$job\"\n"
                                           "# Without a job: the card, memory, graphs and jobs.\n"
                                           "gqctl status\n"},
    [METHOD_JOB_WAIT] = {"job.wait", "Wait for a job to end.", .result = {status_members},
                         .params = wait_params,
                         .examples = START_A_JOB "gqctl wait \"$job\" | jq .result.total_rows\n"},
    [METHOD_JOB_CANCEL] = {"job.cancel", "Stop a job, and reply once it has stopped.",
                           .result = {status_members}, .params = job_number_params,
                           .examples = START_A_JOB "gqctl cancel \"$job\"\n"},
};
