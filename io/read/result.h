/* What a reader gives: a graph, and a report of what it decided and passed over. */
#pragma once

#include "graph/property.h"
#include "graph/rows.h"
#include "io/read/options.h"

enum { SKIPPED_ROWS_KEPT = 5 };

/* Rows of a table. Starts zeroed. */
struct skipped_rows {
    uint64_t count;
    struct error first[SKIPPED_ROWS_KEPT]; /* In the order of their lines. */
};

size_t skipped_rows_kept(const struct skipped_rows *skipped);

/* Rows may come in any order. Each error has its line. */
void skipped_rows_add(struct skipped_rows *skipped, const struct error *row);
void skipped_rows_merge(struct skipped_rows *into, const struct skipped_rows *from);

/* The message of an error_on_line(), without its line. */
const char *skipped_row_reason(const struct error *row);

struct column_used {
    uint32_t position;
    char name[READ_COLUMN_NAME_BYTES]; /* Empty unless it would choose this column in `columns`. */
};

enum read_warning {
    WARNING_FIRST_ROW,
    WARNING_MOST_SKIPPED,
    WARNING_ODD_NAME,
    WARNING_MARKED_ROWS,
    WARNING_EDGE_LABELS,
    WARNING_HEADER_AMONG_EDGES,
    WARNING_HEADER_AMONG_LABELS,
    READ_WARNINGS
};

struct read_result {
    struct edge_list edges;
    struct row_work rows; /* What is left to the engine. Until then `ids` and `weights` may lack. */
    struct ids *ids;      /* The caller may take it, leaving NULL. */
    struct property *labels;  /* Likewise; NULL if the graph has none. */
    struct property *weights; /* Likewise; NULL unless they were asked for. */
    enum choice both_ways; /* What REPEATS_AUTO found; CHOICE_AUTO if it had nothing to decide. */
    /* The ends of `edges` are not numbered, but are small integer ids, and `ids` is NULL. */
    bool has_bare_ids;
    uint32_t id_bits;  /* Those ids, ORed together. */
    bool gives_labels; /* It has rows of labels, though all may be blank. */

    /* What was decided; string literals or NULL where there is nothing to say. */
    const char *format;
    char separator[2]; /* " " stands for any run of blanks; empty for inline edges. */
    bool header;
    const char *encoding; /* That of the options, in which a file of labels is read too. */
    struct label_options label_options; /* For the caller to set before it reads labels. */
    char member[256];     /* The file that was taken from an archive, as UTF-8; or empty. */
    uint64_t title_lines; /* Passed over above the headers, other than comments and blank rows. */
    uint64_t headers_repeated; /* Passed over among the edges and the labels. */
    uint64_t comment_lines;    /* Likewise, if they are tables or adjacency lists. */
    char id_spaces[2][READ_COLUMN_NAME_BYTES]; /* The prefixes that a header gave; or empty. */
    bool has_label_columns;
    struct column_used label_columns[2];
    bool lost_edge_labels; /* The input has some, and they tell edges apart or may do. */
    struct column_used columns[3];
    size_t column_count; /* 0 unless it was a table. */
    bool skips_bad_rows; /* It was asked to, so `skipped` is worth telling even if empty. */
    struct skipped_rows skipped;
    char warnings[READ_WARNINGS][sizeof(struct quoted) + 200]; /* Sentences, or empty. */

    struct budget *budget; /* What `edges` is counted in. */
};

static inline bool has_row_work(const struct read_result *result)
{
    return result->rows.id_bits || result->rows.weighted;
}

/* If they are most of the rows. */
void warn_of_skipped_rows(uint64_t edges, struct read_result *result);

/* Both accept a zeroed value, and leave one. */
void edge_blocks_free(struct edge_list *edges);
void read_result_free(struct read_result *result);

/* For a text without a row, a header or a size. It is what a failed export leaves, and as an empty
 * graph it could replace a good one. */
static inline bool error_no_rows(struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the input is empty or holds only comments and blank rows; check what wrote "
                     "it, or give it a header if it is meant to be empty");
}
