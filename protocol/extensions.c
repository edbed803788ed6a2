#include "protocol/extensions.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *const input_extensions[] = {"lad", "adjlist", NULL};
const char *const packed_input_extensions[] = {"gz", "zst", "xz", "bz2", "zip", NULL};
/* clang-format off */
const char *const compressed_extensions[] = {
    "gz", "tgz", "bgz", "z", "zst", "zstd", "tzst", "xz", "txz", "lzma", "lz", "lz4", "bz2",
    "tbz2", "br", "sz", "snappy", "zip", "7z", "rar", "tar", NULL};
const char *const format_extensions[] = {
    "csv", "jsonl", "ndjson", "npy", "mtx", "tsv", "json", "dot", "gv", "tab", "psv", "parquet",
    "pq", "arrow", "arrows", "ipc", "feather", "orc", "avro", "xlsx", "xls", "ods", "npz", "h5",
    "hdf5", "mat", "pkl", "pickle", "rds", "sqlite", "db", "duckdb", "xml", "html", "yaml", "yml",
    "graphml", "gml", "gexf", "net", "adjlist", "lad", "metis", "dimacs", "g6", "png", "jpg",
    "jpeg", "svg", "pdf", NULL};
/* clang-format on */

const char *const output_formats[] = {OUTPUT_FORMATS, NULL};
const char *const output_compressions[] = {"gzip", "zstd", NULL};
const char *const compression_extensions[] = {"gz", "zst", NULL};

const struct output_naming output_namings[] = {
    [OUTPUT_TABLE] = {"csv",
                      "a table is written as .csv, .tsv, .jsonl, .json, .npy or .arrow, and then "
                      "perhaps .gz or .zst",
                      true,
                      {{"csv", WORDS("csv")},
                       {"tsv", WORDS("tsv")},
                       {"jsonl", WORDS("jsonl", "ndjson")},
                       {"json", WORDS("json")},
                       {"npy", WORDS("npy")},
                       {"arrow", WORDS("arrow", "arrows")}}},
    [OUTPUT_GRAPH] = {"csv",
                      "a graph is written as .csv, .tsv, .mtx, .npy, .arrow, .jsonl or .json, and "
                      "then perhaps .gz or .zst",
                      true,
                      {{"csv", WORDS("csv")},
                       {"jsonl", WORDS("jsonl", "ndjson")},
                       {"json", WORDS("json")},
                       {"npy", WORDS("npy")},
                       {"arrow", WORDS("arrow", "arrows")},
                       {"mtx", WORDS("mtx")},
                       {"edgelist", WORDS("tsv", "txt", "edges", "el", "edgelist")}}},
    [OUTPUT_RESULT] = {"json",
                       "there is no table here, and the result is written as .json",
                       false,
                       {{"json", WORDS("json", "jsonl", "ndjson")}}},
    [OUTPUT_DRAWING] = {"dot",
                        "a drawing is written as .dot",
                        false,
                        {{"dot", WORDS("dot", "gv")}}},
};

/* The word of `list` that is the last extension of the first `length` bytes of `path`, or NULL. */
static const char *ending(const char *const *list, const char *path, size_t length)
{
    const char *dot = length ? memrchr(path, '.', length) : NULL;
    size_t size = dot ? (size_t)(path + length - dot - 1) : 0;
    while (*list && (strlen(*list) != size || !dot || strncasecmp(*list, dot + 1, size) != 0))
        list++;
    return *list;
}

const char *extension_input_format(const char *path)
{
    const char *packing = ending(packed_input_extensions, path, strlen(path));
    return ending(input_extensions, path, strlen(path) - (packing ? strlen(packing) + 1 : 0));
}

const char *extension_compression(const char *path)
{
    const char *extension = ending(compression_extensions, path, path ? strlen(path) : 0);
    size_t i = 0;
    while (compression_extensions[i] != extension)
        i++;
    return output_compressions[i];
}

const char *extension_output_format(const char *path, enum output_kind kind, const char *given,
                                    struct name_refusal *refusal)
{
    const struct output_naming *naming = &output_namings[kind];
    if (!path)
        return given ? given : naming->usual;
    size_t length = strlen(path);
    if (naming->may_be_compressed && extension_compression(path))
        length = (size_t)(strrchr(path, '.') - path);
    if (!ending(compressed_extensions, path, length)) {
        if (given)
            return given;
        for (size_t i = 0; naming->named[i].format; i++)
            if (ending(naming->named[i].extensions, path, length))
                return naming->named[i].format;
        if (!ending(format_extensions, path, length))
            return naming->usual;
    }
    snprintf(refusal->text, sizeof refusal->text,
             "the output's name ends in %s, but %s; give such a name",
             (const char *)memrchr(path, '.', length), naming->offer);
    return NULL;
}
