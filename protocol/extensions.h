/* What a file's name says about its format, to the daemon and to its clients alike. */
#pragma once

#include <stdbool.h>

/* Each list ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
extern const char *const input_extensions[]; /* Formats that the content cannot tell. */
extern const char *const packed_input_extensions[], *const compressed_extensions[];
/* All that promise a format, even one that gqd lacks. */
extern const char *const format_extensions[];

/* The values of `output_format` that name a format, and those of `output_compression`. */
#define OUTPUT_FORMATS "csv", "tsv", "jsonl", "json", "npy", "arrow"
extern const char *const output_formats[], *const output_compressions[];
extern const char *const compression_extensions[]; /* For each of those compressions. */

/* A value for `format`, or NULL if the content must tell. A packed file's last extension is
 * passed over. */
const char *extension_input_format(const char *path);

/* What is written to a file, and the formats that it can have. */
enum output_kind {
    OUTPUT_TABLE,   /* The values of `output_format`. */
    OUTPUT_GRAPH,   /* Those, and the values of `format` in graph.export. */
    OUTPUT_RESULT,  /* json */
    OUTPUT_DRAWING, /* dot */
};

struct output_naming {
    const char *usual; /* The format for a name that promises none. */
    const char *offer; /* The formats, for a refusal. */
    bool may_be_compressed;
    struct {
        const char *format, *const *extensions;
    } named[8];
};

extern const struct output_naming output_namings[]; /* By enum output_kind. */

struct name_refusal {
    char text[256];
};

/* The format to write: `given`, or if that is NULL, the one that the name promises or the usual
 * one. `path` is NULL for a file without a name. Returns NULL, and says why, if the name promises
 * a format that this kind does not have. A compression's extension is passed over, and one that is
 * not written is refused whatever is given. */
const char *extension_output_format(const char *path, enum output_kind kind, const char *given,
                                    struct name_refusal *refusal);

/* The value for `output_compression` that the name promises, or NULL. Accepts NULL. */
const char *extension_compression(const char *path);
