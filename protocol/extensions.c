#include "protocol/extensions.h"

#include "protocol/methods.h"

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

const struct output_naming output_namings[] = {
    [OUTPUT_TABLE] = {"csv",
                      "a table is written as .csv, .jsonl or .npy",
                      {{"csv", WORDS("csv")},
                       {"jsonl", WORDS("jsonl", "ndjson")},
                       {"npy", WORDS("npy")}}},
    [OUTPUT_GRAPH] = {"csv",
                      "a graph is written as .csv, .tsv, .mtx, .npy or .jsonl",
                      {{"csv", WORDS("csv")},
                       {"jsonl", WORDS("jsonl", "ndjson")},
                       {"npy", WORDS("npy")},
                       {"mtx", WORDS("mtx")},
                       {"edgelist", WORDS("tsv", "txt", "edges", "el", "edgelist")}}},
    [OUTPUT_RESULT] = {"json",
                       "there is no table here, and the result is written as .json",
                       {{"json", WORDS("json", "jsonl", "ndjson")}}},
    [OUTPUT_DRAWING] = {"dot", "a drawing is written as .dot", {{"dot", WORDS("dot", "gv")}}},
};

/* The word of `list` that equals the `length` bytes at `text` in any letter case, or NULL. */
static const char *find(const char *const *list, const char *text, size_t length)
{
    while (*list && (strlen(*list) != length || strncasecmp(*list, text, length) != 0))
        list++;
    return *list;
}

/* The word of `list` that is the last extension of the first `length` bytes of `path`, or NULL. */
static const char *ending(const char *const *list, const char *path, size_t length)
{
    const char *dot = memrchr(path, '.', length);
    return dot ? find(list, dot + 1, (size_t)(path + length - dot - 1)) : NULL;
}

const char *extension_input_format(const char *path)
{
    const char *packing = ending(packed_input_extensions, path, strlen(path));
    return ending(input_extensions, path, strlen(path) - (packing ? strlen(packing) + 1 : 0));
}

const char *extension_output_format(const char *path, enum output_kind kind, const char *given,
                                    struct name_refusal *refusal)
{
    const char *dot = path ? strrchr(path, '.') : NULL, *extension = dot ? dot + 1 : "";
    size_t length = strlen(extension);
    const struct output_naming *naming = &output_namings[kind];
    if (find(compressed_extensions, extension, length)) {
        snprintf(refusal->text, sizeof refusal->text,
                 "the output's name ends in .%s, but nothing is written compressed or archived; "
                 "%s, so give such a name and pack the file afterwards",
                 extension, naming->offer);
        return NULL;
    }
    if (given)
        return given;
    for (size_t i = 0; naming->named[i].format; i++)
        if (find(naming->named[i].extensions, extension, length))
            return naming->named[i].format;
    if (!find(format_extensions, extension, length))
        return naming->usual;
    snprintf(refusal->text, sizeof refusal->text,
             "the output's name ends in .%s, but %s; give such a name", extension, naming->offer);
    return NULL;
}
