#include "protocol/extensions.h"
#include "tests/unit/suite.h"

#include <string.h>

static const struct {
    const char *path, *format;
} inputs[] = {
    {"", NULL},
    {"lad", NULL},
    {".gz", NULL},
    {"a.lad", "lad"},
    {"a.LAD.Gz", "lad"},
    {"d/a.lad.zst", "lad"},
    {"a.lad/b", NULL},
    {"a.lad.txt", NULL},
    {"salad.gz", NULL},
    {"a.adjlist", "adjlist"},
    {"a.adjlist.xz", "adjlist"},
};

START_TEST(only_the_end_of_a_name_tells_its_format)
{
    ck_assert_pstr_eq(extension_input_format(inputs[_i].path), inputs[_i].format);
}
END_TEST

/* By enum output_kind; NULL where the name is refused. */
static const struct {
    const char *path, *formats[4];
} outputs[] = {
    {NULL, {"csv", "csv", "json", "dot"}},
    {"parquet", {"csv", "csv", "json", "dot"}},
    {"a.", {"csv", "csv", "json", "dot"}},
    {"a.gz/b", {"csv", "csv", "json", "dot"}},
    {"a.gz tgz", {"csv", "csv", "json", "dot"}},
    {"a.parquet-of-last-week", {"csv", "csv", "json", "dot"}},
    {"a.txt", {"csv", "edgelist", "json", "dot"}},
    {"a.edges", {"csv", "edgelist", "json", "dot"}},
    {"a.el", {"csv", "edgelist", "json", "dot"}},
    {"a.edgelist", {"csv", "edgelist", "json", "dot"}},
    {"a.txt.csv", {"csv", "csv"}},
    {"a.NDJSON", {"jsonl", "jsonl", "json"}},
    {"a.jsonl", {"jsonl", "jsonl", "json"}},
    {"a.npy", {"npy", "npy"}},
    {"a.MTX", {NULL, "mtx"}},
    {"a.tsv", {"tsv", "edgelist"}},
    {"a.json", {"json", "json", "json"}},
    {"a.Arrow", {"arrow", "arrow"}},
    {"a.dot", {NULL, NULL, NULL, "dot"}},
    {"a.Parquet", {NULL}},
    {"a.svg", {NULL}},
    {"a.csv.gz", {"csv", "csv"}},
    {"a.json.gz", {"json", "json"}},
    {"a.gz", {"csv", "csv"}},
    {"a.mtx.ZST", {NULL, "mtx"}},
    {"a.xlsx.gz", {NULL}},
    {"a.tar.gz", {NULL}},
    {"a.csv.gz.gz", {NULL}},
    {"a.csv.xz", {NULL}},
};

START_TEST(a_name_gets_what_it_promises_or_is_refused)
{
    const char *path = outputs[_i].path;
    for (enum output_kind kind = OUTPUT_TABLE; kind <= OUTPUT_DRAWING; kind++) {
        struct name_refusal refusal = {""};
        const char *format = extension_output_format(path, kind, NULL, &refusal);
        ck_assert_pstr_eq(format, outputs[_i].formats[kind]);
        ck_assert(format || (path && strstr(refusal.text, strrchr(path, '.'))));
    }
}
END_TEST

START_TEST(a_given_format_wins_but_not_over_an_unknown_compression)
{
    struct name_refusal refusal;
    ck_assert_pstr_eq(extension_output_format("a.json", OUTPUT_TABLE, "jsonl", &refusal), "jsonl");
    ck_assert_ptr_null(extension_output_format("a.csv.bz2", OUTPUT_TABLE, "csv", &refusal));
    ck_assert_ptr_nonnull(strstr(refusal.text, ".gz or .zst"));
    ck_assert_pstr_eq(extension_compression("a.csv.GZ"), "gzip");
    ck_assert_pstr_eq(extension_compression("a.zst"), "zstd");
    ck_assert_ptr_null(extension_compression("a.gz.csv"));
    ck_assert_ptr_null(extension_compression(NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_the_end_of_a_name_tells_its_format, 0,
                        sizeof inputs / sizeof *inputs);
    tcase_add_loop_test(tests, a_name_gets_what_it_promises_or_is_refused, 0,
                        sizeof outputs / sizeof *outputs);
    tcase_add_test(tests, a_given_format_wins_but_not_over_an_unknown_compression);
}
