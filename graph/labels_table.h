/* The inside of `struct labels`, for the code that fills it in. */
#pragma once

#include "graph/ids.h"
#include "graph/labels.h"
#include "graph/overlay.h"

#include <pthread.h>

/* Labels as a flat base and what updates have done to it. Here a label goes by a serial, which
 * stays the same from version to version: its number in the base, or the base's count and its
 * number among the new texts. Each pointer is held, and may be NULL. */
struct label_changes {
    struct labels *base;
    struct ids *new_texts;
    struct overlay *serial_of_vertex; /* NO_LABEL for a vertex that has lost its label. */
    struct overlay *size_of_serial;
    uint64_t bytes; /* Of all changes since the base, even those that were undone. */
};

static inline uint32_t count_in_base(const struct label_changes *changes)
{
    return changes->base ? changes->base->count : 0;
}

static inline uint32_t count_serials(const struct label_changes *changes)
{
    return count_in_base(changes) + (changes->new_texts ? ids_count(changes->new_texts) : 0);
}

/* Labels are numbered in the order that their texts would have as ids. A table that is made flat
 * starts one counted block, which holds all that it points to, and has no changes. */
struct labels_table {
    struct labels labels;
    const char *const *texts; /* [count] */
    struct refcount refcount;
    uint32_t vertices;
    uint64_t bytes; /* Of that block; 0 in a table of changes. */

    struct label_changes changes;
    pthread_mutex_t lock; /* Guards the making of `flat`. */
    struct labels *flat;  /* What the changes come to; its arrays serve as this table's. */
};

static inline struct labels_table *labels_table_of(const struct labels *labels)
{
    return (struct labels_table *)labels;
}

/* A flat table while it is being filled. */
struct labels_draft {
    struct labels_table *table;
    uint32_t *of_vertex, *sizes;
    const char **texts;
    uint32_t added;
    char *next_text;
};

size_t label_text_bytes(struct id text);

/* For `count` labels whose label_text_bytes() add up to `text_bytes`. No vertex has one yet. */
bool labels_draft_begin(struct labels_draft *draft, uint32_t count, size_t text_bytes,
                        uint32_t vertices, struct budget *budget, struct error *err);
/* Gives the next label its text, and returns its number. */
uint32_t labels_draft_add(struct labels_draft *draft, struct id text);

/* The text of a label of flat `labels`. */
struct id label_as_id(const struct labels *labels, uint32_t label);
/* labels_find() for such a text. */
uint32_t labels_find_id(const struct labels *labels, struct id text);
