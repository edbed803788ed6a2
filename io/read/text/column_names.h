/* What the names in a header say about its columns. */
#pragma once

#include "io/read/options.h"
#include "io/read/text/row.h"

/* From the least sure to the most. */
enum naming {
    NAMED_NOT,
    NAMED_BY_LETTER, /* u, v: only where the row is known to be a header. */
    NAMED_BY_NUMBER, /* node1, node2: they could as well be ids. */
    NAMED_LOOSELY,   /* start, end; parent, child. */
    NAMED_AT_LENGTH, /* FromNodeId, target_name. */
    NAMED_PLAINLY,   /* source, to. */
};

struct named_column {
    enum naming naming;
    uint32_t position;
    bool has_rival; /* Another column's name is just as good a match. */
};

/* How surely a name, in lower case and without punctuation, is that of the first or the second of a
 * table's two columns: the source and the target, or the id and its label or weight. */
typedef enum naming column_naming(const char *name, size_t part);
column_naming end_naming, label_naming, weight_naming;

/* A table has a row for each edge, or a row with a value for each vertex. */
struct table_kind {
    const struct read_options *options;
    column_naming *naming;
    const char *value;       /* What messages call it, such as "label"; NULL for edges. */
    const struct ids *known; /* The graph's ids, if it has any yet. */
    bool is_ragged;          /* The rows are adjacency lists. */
    bool has_no_options;     /* So that no message may advise one. */
};

/* These make a header on line 0 of names that are not in a text. Each takes three bytes beyond its
 * own, and the row one more and LINES_PADDING. The first returns the end of what it wrote. */
char *put_column_name(char *at, const char *name, size_t length);
struct row row_of_column_names(char *start, char *end);

/* Whether the field, after the prefix of this end, is a known id. */
bool is_known_id(const struct table_kind *kind, struct field field, size_t end);

/* How many of `options->columns` count. */
size_t chosen_columns(const struct read_options *options);
bool chooses_by_name(const struct read_options *options);

/* Finds the two columns by their usual names, and returns how many it found. */
int find_usual_names(const struct table_kind *kind, const struct row *header,
                     struct named_column found[2]);

/* Whether the row has the names that the options choose, or if there are none the usual ones. */
bool names_columns(const struct table_kind *kind, const struct row *row);

/* The same for the weight of an edge, among the columns other than its `ends`. */
struct named_column find_weight_name(const struct row *header, const uint32_t ends[2]);

/* Finds the column of this name, preferring one that has its letter case too. */
struct named_column find_name(const struct row *header, const char *name);

/* Whether it is more like an id, such as a1f or u1234, than the name of a column. */
bool looks_like_code(struct field name);

/* Whether a column of this name is likely to number the rows. */
bool names_row_number(struct field name);

/* Whether a column of this name tells something about the edge, such as its weight or date. */
bool names_attribute(struct field name);

/* Finds the columns that the options choose. `header` may be NULL, or on line 0 if not text. */
bool use_chosen_columns(const struct row *header, const struct table_kind *kind,
                        uint32_t columns[3], struct error *err);
/* Fails unless those are among the `count` columns of `what`. */
bool check_positions(const struct table_kind *kind, const uint32_t columns[3], uint64_t count,
                     const char *what, struct error *err);
