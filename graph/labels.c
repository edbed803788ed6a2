#include "graph/labels.h"

#include <stdlib.h>
#include <string.h>

static struct id id_of_text(const char *text)
{
    return id_from_text(text, strlen(text));
}

struct id label_as_id(const struct labels *labels, uint32_t label)
{
    return id_of_text(labels->texts[label]);
}

static int compare_with_text(const void *id, const void *text)
{
    return id_compare(*(const struct id *)id, id_of_text(*(const char *const *)text));
}

uint32_t labels_find_id(const struct labels *labels, struct id text)
{
    if (!labels)
        return NO_LABEL;
    const char *const *found =
        bsearch(&text, labels->texts, labels->count, sizeof *labels->texts, compare_with_text);
    return found ? (uint32_t)(found - labels->texts) : NO_LABEL;
}

uint32_t labels_find(const struct labels *labels, const char *text)
{
    return labels_find_id(labels, id_of_text(text));
}
