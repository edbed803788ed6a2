/* Every method, as data. The checks, rpc.discover, gqctl's help and the reference page all read
 * these declarations. A job's is in jobs/NAME/method.c, and the others are in builtin.c. */
#pragma once

#include "protocol/extensions.h"
#include "runtime/column.h"

#include <stdint.h>

#define GQD_VERSION "0.1.0"

enum {
    MAX_TIMEOUT_MS = INT32_MAX,
    MAX_BATCH_REQUESTS = 1024,
    MAX_REQUEST_FDS = 16,
    MAX_NAME_BYTES = 255,
    MAX_REPLY_ROWS = 1000000,
    MAX_PRIORITY = 100, /* The lowest is its negative. */
};

enum param_type {
    PARAM_BOOLEAN,
    PARAM_INTEGER, /* From `min` to `max`. A whole real such as 1e6 is accepted. */
    PARAM_REAL,    /* From `min`, and below `max` unless that is 0. */
    PARAM_STRING,  /* Not empty, and one of `choices` if there are any. */
    PARAM_NAME,    /* A string of 1 to MAX_NAME_BYTES bytes without control characters. */
    PARAM_ID,      /* A vertex's: an integer or a string. */
    PARAM_COLUMNS, /* Two header names or positions from 0; or three, unless `max` is 2. */
    PARAM_EDGES,   /* An array, whose rows the job checks, or {"fd": N}. */
    PARAM_LABELS,  /* Likewise. */
    PARAM_WEIGHTS, /* Likewise: rows of id and weight. */
    PARAM_NUMBERS, /* Likewise, with a number for a row. */
    PARAM_GRAPH,   /* As PARAM_NAME, or {"fd": N}. */
    PARAM_PINS,    /* An object, whose members the job checks. */
    PARAM_OUTPUT,  /* {"fd": N}, or a path. */
};

struct param_wording {
    const char *title;   /* For an array, in rpc.discover. */
    const char *wanted;  /* In a refusal, after "must be". NULL where the parameter decides. */
    const char *form;    /* In gqctl's help, after "KEY=". */
    const char *example; /* For an array, in gqctl's refusal. */
};

extern const struct param_wording param_wordings[]; /* By enum param_type. */

struct param {
    const char *name; /* NULL ends a list. */
    enum param_type type;
    bool required;
    bool may_be_empty;        /* For a string. */
    const char *alternative;  /* Exactly one of this parameter and that must be given. */
    const char *format_param; /* For a graph's file: the parameter that gives its format. */
    int64_t min, max;
    const char *const *choices; /* Ends with NULL. */
    const char *help;
};

extern const char graph_help[];
extern const char *const graph_formats[]; /* Those that can be read. */

enum value_type {
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_COUNT, /* An integer, or beyond 2^63 - 1 a decimal string. */
    VALUE_REAL,
    VALUE_STRING,
    VALUE_ID,   /* An integer or a string. */
    VALUE_PAIR, /* An array of two. */
    VALUE_OBJECT,
};

/* Members of a result that have one type. A reply may lack any of them. */
struct members {
    const char *names; /* Separated by blanks. NULL ends a list. */
    enum value_type type;
    const char *help;            /* May be NULL. */
    const struct members *parts; /* Of an object; NULL if it may have any. */
    bool is_array, is_nullable;
};

#define MEMBERS(...) ((const struct members[]){__VA_ARGS__, {0}})

/* A table that a result may have. A request gets the first whose conditions it meets. */
struct result_table {
    const struct column *columns; /* NULL ends a list. */
    size_t column_count;
    const char *when, *equals; /* This parameter is given, and has this word or "false" as value. */
    const char *unless;        /* This flag is not set. */
    bool repeats_column;       /* The request decides how often the last comes, and the names. */
    bool may_lack_last_column;
    /* If set, a reply has no `rows`, but each column as an array under the name given here. */
    const char *const *arrays;
    const char *position_column; /* With `arrays`: a text file first numbers its rows under this. */
};

#define COLUMNS(array) array, sizeof(array) / sizeof *(array)

enum { RESULT_LISTS = 3 };

struct method {
    const char *name;
    const char *summary;
    const struct param *params; /* Its own; may be NULL. Use method_param_at() to see them all. */
    const struct members *result[RESULT_LISTS]; /* Its own members. Unused lists are NULL. */
    const struct result_table *tables;          /* May be NULL. */
    bool is_job;    /* Also takes timeout_ms, priority, progress, async, estimate. */
    bool has_table; /* Also takes top and offset. */
    /* If set, and the request lacks this parameter, its rows are a listing and not a table. */
    const char *lists_unless;
    bool has_output;     /* Also takes output and output_format. */
    bool changes_graph;  /* Later requests on the connection that name it wait for this. */
    bool can_be_drawn;   /* Its result has a pattern and rows, for gqctl --dot. */
    const char *command; /* In gqctl. By default the part of the name after the dot. */
    /* Lines of shell, each ending in a line feed; those that start with # explain the next. They
     * run in order in examples/, once friends.csv has been loaded as `friends`. */
    const char *examples;
    const char *first_example; /* If set, a line of the tour in gqctl's overview. */
};

/* What the results of methods with these traits also have. */
extern const struct members table_members[], output_members[], job_members[];

/* The methods that are not in jobs/table.h. */
enum method_id {
    METHOD_SERVER_INFO,
    METHOD_SERVER_STATS,
    METHOD_RPC_DISCOVER,
    METHOD_GRAPH_LOAD,
    METHOD_GRAPH_GENERATE,
    METHOD_GRAPH_UPDATE,
    METHOD_GRAPH_INFO,
    METHOD_GRAPH_LIST,
    METHOD_GRAPH_DROP,
    METHOD_GRAPH_EXPORT,
    METHOD_JOB_LIST,
    METHOD_JOB_STATUS,
    METHOD_JOB_WAIT,
    METHOD_JOB_CANCEL,
    BUILTIN_METHODS,
};

extern const struct method methods[BUILTIN_METHODS];

/* By enum job_id. jobs/methods.c defines both. */
extern const struct method *const job_methods[];
extern const size_t job_method_count;

/* Every method, in the order that users see; NULL past the last. */
const struct method *method_at(size_t position);

/* Its enum job_id, or NO_JOB. */
enum { NO_JOB = -1 };
int method_job(const struct method *method);

/* Its enum method_id, or BUILTIN_METHODS plus its enum job_id. */
size_t method_index(const struct method *method);

/* NULL if there is none. */
const struct method *method_find(const char *name);
const struct param *method_param(const struct method *method, const char *name);

/* Its own parameters, then the shared ones; NULL past the last. */
const struct param *method_param_at(const struct method *method, size_t index);
