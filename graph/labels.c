#include "graph/ids_table.h"
#include "graph/labels_table.h"
#include "runtime/counted.h"

#include <stdlib.h>
#include <string.h>

size_t label_text_bytes(struct id text)
{
    char digits[INTEGER_TEXT_BYTES];
    return id_as_name(text, digits).length + 1;
}

bool labels_draft_begin(struct labels_draft *draft, uint32_t count, size_t text_bytes,
                        uint32_t vertices, struct budget *budget, struct error *err)
{
    size_t bytes = sizeof *draft->table + count * (sizeof *draft->texts + sizeof *draft->sizes) +
                   vertices * sizeof *draft->of_vertex + text_bytes;
    *draft = (struct labels_draft){.table = counted_alloc(budget, bytes, err)};
    if (!draft->table)
        return false;
    draft->texts = (const char **)(draft->table + 1);
    draft->of_vertex = memset(draft->texts + count, 0xff, vertices * sizeof *draft->of_vertex);
    draft->sizes = draft->of_vertex + vertices;
    draft->next_text = (char *)(draft->sizes + count);
    *draft->table = (struct labels_table){.labels = {count, draft->of_vertex, draft->sizes},
                                          .texts = draft->texts,
                                          .vertices = vertices,
                                          .bytes = bytes,
                                          .lock = PTHREAD_MUTEX_INITIALIZER};
    return true;
}

uint32_t labels_draft_add(struct labels_draft *draft, struct id text)
{
    char digits[INTEGER_TEXT_BYTES];
    struct id name = id_as_name(text, digits);
    draft->texts[draft->added] = memcpy(draft->next_text, name.name, name.length);
    draft->next_text += name.length + 1;
    return draft->added++;
}

static struct id id_of_text(const char *text)
{
    return id_from_text(text, strlen(text));
}

struct id label_as_id(const struct labels *labels, uint32_t label)
{
    return id_of_text(labels_text(labels, label));
}

static int compare_with_text(const void *id, const void *text)
{
    return id_compare(*(const struct id *)id, id_of_text(*(const char *const *)text));
}

uint32_t labels_find_id(const struct labels *labels, struct id text)
{
    if (!labels)
        return NO_LABEL;
    const char *const *texts = labels_table_of(labels)->texts;
    const char *const *found =
        bsearch(&text, texts, labels->count, sizeof *texts, compare_with_text);
    return found ? (uint32_t)(found - texts) : NO_LABEL;
}

uint32_t labels_find(const struct labels *labels, const char *text)
{
    return labels_find_id(labels, id_of_text(text));
}

const char *labels_text(const struct labels *labels, uint32_t label)
{
    return labels_table_of(labels)->texts[label];
}

struct labels *labels_retain(struct labels *labels)
{
    if (labels)
        refcount_retain(&labels_table_of(labels)->refcount);
    return labels;
}

void labels_free(struct labels *labels)
{
    struct labels_table *table = labels_table_of(labels);
    if (!table || !refcount_release(&table->refcount))
        return;
    labels_free(table->flat);
    labels_free(table->changes.base);
    ids_free(table->changes.new_texts);
    overlay_free(table->changes.serial_of_vertex);
    overlay_free(table->changes.size_of_serial);
    pthread_mutex_destroy(&table->lock);
    counted_free(table);
}
