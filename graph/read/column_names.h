/* What the names in a header say about its columns. */
#pragma once

#include "graph/read/read.h"
#include "graph/read/row.h"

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
    bool has_rival; /* Another column is named as well for this part. */
};

/* Finds the columns whose names are usual ones for the source and the target. */
void find_usual_names(const struct row *header, struct named_column found[2]);

/* The same for the id and the label. */
void find_label_names(const struct row *header, struct named_column found[2]);

/* The same for the id and the weight of a vertex. */
void find_share_names(const struct row *header, struct named_column found[2]);

/* The same for the weight of an edge, among the columns other than its `ends`. */
struct named_column find_weight_name(const struct row *header, const uint32_t ends[2]);

/* Finds the column of this name, preferring one that has its letter case too. */
struct named_column find_name(const struct row *header, const char *name);

/* Whether a column of this name is likely to number the rows. */
bool names_row_number(struct field name);

/* Whether a column of this name tells something about the edge, such as its weight or date. */
bool names_attribute(struct field name);
