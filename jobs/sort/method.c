#include "protocol/methods.h"

static const struct param params[] = {
    {"keys", PARAM_NUMBERS, .required = true,
     .help = "Numbers, or the descriptor of a text, .npy or Arrow file of them."},
    {"type", PARAM_STRING,
     .choices = WORDS("int32", "uint32", "float32", "int64", "uint64", "float64", "i32", "u32",
                      "f32", "i64", "u64", "f64"),
     .help = "Convert the keys to this type first. By default that of the data."},
    {"descending", PARAM_BOOLEAN,
     .help = "Put the largest first; NaN is still last. Default false."},
    {"order", PARAM_BOOLEAN,
     .help = "Also give the position that each key came from. Default true; false is faster."},
    {0},
};

static const struct members result[] = {
    {"count", VALUE_INTEGER},
    {"type", VALUE_STRING, "Of the keys."},
    {"nearly_sorted", VALUE_BOOLEAN},
    {"offset", VALUE_INTEGER, "For arrays that do not start at 0."},
    {0},
};

static const struct column columns[] = {
    {"key", NUMBER_FLOAT64, .type_varies = true,
     .description = "The sorted keys, in their own type."},
    {"order", NUMBER_UINT32, .description = "The position that each key came from."},
};

static const struct result_table tables[] = {
    {columns, 1, .when = "order", .equals = "false", .arrays = WORDS("keys")},
    {COLUMNS(columns), .arrays = WORDS("keys", "order")},
    {0},
};

const struct method sort_method = {
    .name = "sort",
    .summary = "Sort numbers, stably.",
    .result = {result},
    .params = params,
    .is_job = true,
    .has_table = true,
    .has_output = true,
    .tables = tables,
    .examples = "gqctl sort 'keys=[3,1,2]'\n"
                "gqctl sort heights.txt descending=true -o sorted.csv\n",
};
