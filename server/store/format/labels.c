#include "runtime/steps.h"
#include "server/store/format/parts.h"

struct labels_head {
    uint64_t count, text_bytes;
};

bool put_labels(struct fields *fields, const struct labels *labels, uint64_t vertices)
{
    struct labels_head head = {0};
    if (!labels)
        return fields_put(fields, &head, sizeof head);

    const char *first = labels_text(labels, 0), *last = labels_text(labels, labels->count - 1);
    head = (struct labels_head){labels->count, (uint64_t)(last - first) + strlen(last) + 1};
    return fields_put(fields, &head, sizeof head) && fields_put(fields, first, head.text_bytes) &&
           fields_put(fields, labels->of_vertex, vertices * sizeof(uint32_t));
}

static bool get_texts(struct fields *fields, struct property_draft *draft, struct labels_head head)
{
    const char *text = draft->next_text, *end = text + head.text_bytes;
    if (!fields_get(fields, draft->next_text, head.text_bytes))
        return false;
    struct id previous = {0};
    for (uint32_t label = 0; label < head.count; label++) {
        struct id id = {.name = text, .length = strnlen(text, (size_t)(end - text))};
        size_t length = id.length;
        if (!check_now_and_then(fields->work.control, label, fields->work.err) ||
            !fields_require(fields,
                            text + length < end && !id_settle(&id) &&
                                (label == 0 || id_compare(previous, id) < 0),
                            "a label is malformed or out of order"))
            return false;
        draft->texts[label] = text;
        text += length + 1;
        previous = id;
    }
    return fields_require(fields, text == end, "it has more texts than labels");
}

static bool get_vertices(struct fields *fields, struct property_draft *draft)
{
    uint32_t count = draft->property->labels.count, vertices = (uint32_t)draft->property->length,
             used = 0;
    if (!fields_get(fields, draft->codes, vertices * sizeof(uint32_t)))
        return false;
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        uint32_t label = draft->codes[vertex];
        if (label < count)
            used += draft->sizes[label]++ == 0;
        else if (!fields_require(fields, label == NO_LABEL, "a vertex has an unknown label"))
            return false;
    }
    return fields_require(fields, used == count, "a label has no vertex");
}

bool get_labels(struct fields *fields, uint32_t vertices, struct property **labels)
{
    struct labels_head head;
    struct property_draft draft = {0};
    *labels = NULL;
    if (!fields_get(fields, &head, sizeof head) ||
        !fields_require(fields, head.count <= vertices && (head.count || !head.text_bytes),
                        "the counts of its labels are impossible"))
        return false;
    if (head.count == 0)
        return true;
    bool ok = fields_expect(fields, head.text_bytes, 1) &&
              fields_expect(fields, vertices, sizeof(uint32_t)) &&
              property_draft_begin(&draft, (uint32_t)head.count, head.text_bytes, vertices,
                                   fields->work.budget, fields->work.err) &&
              get_texts(fields, &draft, head) && get_vertices(fields, &draft);
    if (ok)
        *labels = draft.property;
    else
        property_free(draft.property);
    return ok;
}
