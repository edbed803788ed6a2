#include "graph/counted.h"
#include "graph/ids_table.h"
#include "graph/labels_table.h"

#include <stdlib.h>
#include <string.h>

static const struct labels_table *table_of(const struct labels *labels)
{
    return (const struct labels_table *)labels;
}

static int compare_texts(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    return id_compare(id_from_text(a, strlen(a)), id_from_text(b, strlen(b)));
}

uint32_t labels_find(const struct labels *labels, const char *text)
{
    if (!labels)
        return NO_LABEL;
    const char *const *texts = table_of(labels)->texts;
    const char *const *found = bsearch(&text, texts, labels->count, sizeof *texts, compare_texts);
    return found ? (uint32_t)(found - texts) : NO_LABEL;
}

const char *labels_text(const struct labels *labels, uint32_t label)
{
    return table_of(labels)->texts[label];
}

void labels_free(struct labels *labels)
{
    counted_free(labels);
}
