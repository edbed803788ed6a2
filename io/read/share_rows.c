/* A warm start has a row for every vertex, so the rows are parsed on every core, as edges are: each
 * is collected as a weighed edge from its vertex to 0. */
#include "io/read/share_rows.h"

#include "io/read/body.h"
#include "io/read/id_text.h"
#include "io/read/sample.h"
#include "io/read/separator.h"
#include "io/read/share_layout.h"
#include "io/read/shares.h"
#include "runtime/counted.h"

struct share_file {
    struct table_kind kind;
    uint64_t *comments; /* Added to atomically. */
    struct layout layout;
    bool ids_alone;
};

/* No parameter says whether the file is our own CSV output, so the graph's ids must. */
static bool find_vertex(const struct share_file *file, struct field id, uint64_t line,
                        uint32_t *vertex, struct error *err)
{
    if (id.length == 0)
        return error_at_line(err, line, "the id is empty; fill it in, or remove its row");
    field_unescape(&id);
    id.quoted = false;
    struct field bare = without_formula_guard(id);
    if (bare.length < id.length && !is_known_id(&file->kind, id, 0))
        id = bare;
    else if (bare.length < id.length && is_known_id(&file->kind, bare, 0))
        return error_at_line(err, line,
                             "%s is ambiguous: it is a vertex, and also how CSV output writes the "
                             "vertex %s; give the weights inline",
                             quote_field(id).text, quote_field(bare).text);
    struct error cause;
    if (find_weighed_vertex(file->kind.known, id_from_text(id.text, id.length), vertex, &cause))
        return true;
    error_at_line(err, line, "%s", cause.message);
    err->kind = cause.kind;
    return error_name_vertex(err, id_from_text(id.text, id.length));
}

static bool parse_share(const struct share_file *file, const struct row *row,
                        struct collector *collector, struct error *err)
{
    const struct layout *layout = &file->layout;
    struct field fields[2] = {row_field(row, layout->columns[ID_COLUMN]),
                              row_field(row, layout->columns[VALUE_COLUMN])};
    if (row->filled == 0 || repeats_header(layout, fields) || is_only_separators(row))
        return true;
    if (row->width > layout->width)
        return error_at_line(err, row->line,
                             "%s has %u fields when split at %s, but should have %u; give each id "
                             "a row of its own, put fields that hold the separator in double "
                             "quotes, or add a header that names the columns id and weight",
                             quote_line(row->start).text, row->width,
                             separator_name(layout->separator).text, layout->width);
    uint32_t vertex = 0;
    double weight = 1;
    if (!find_vertex(file, fields[ID_COLUMN], row->line, &vertex, err) ||
        (!file->ids_alone &&
         !collector_read_weight(collector, fields[VALUE_COLUMN], row->line, &weight, err)))
        return false;
    return collector_add(collector, (struct id[2]){{.integer = vertex}}, err) &&
           collector_weigh(collector, weight, row->line, err);
}

static bool parse_shares(const void *context, struct lines *lines, struct collector *collector,
                         struct error *err)
{
    const struct share_file *file = context;
    uint64_t comments = 0;
    while (lines->at < lines->end) {
        struct row row = row_begin(lines, file->layout.separator);
        if (!settle_comment(&file->layout.shape, &row, &comments, err))
            return false;
        row_finish(&row);
        *lines = row.rest;
        if (!row_check(&row, err) || !parse_share(file, &row, collector, err))
            return false;
    }
    __atomic_add_fetch(file->comments, comments, __ATOMIC_RELAXED);
    return true;
}

bool read_share_rows(struct head *head, const struct ids *ids, struct control *control,
                     struct read_distribution *result, struct error *err)
{
    /* A marked line that is shaped like a row is one: if it names no vertex, it fails as such. */
    struct read_options options = {.comments = CHOICE_NO};
    struct share_file file = {
        .kind = {&options, share_naming, "weight", ids, .has_no_options = true},
        .comments = &head->comments};
    struct keyed_values rows = {
        .keying = keying_of_vertices(ids_count(ids)), .budget = head->budget, .control = control};
    struct collection collection;
    bool ok = collection_init(&collection, head->budget, control, err) &&
              find_share_layout(head, &file.kind, &file.layout, &file.ids_alone, err) &&
              parse_body(head, file.layout.separator, parse_shares, &file, &collection, err) &&
              decimal_marks_check(&collection.marks, file.layout.separator, err) &&
              collection_list_weights(&collection, &rows, err);
    collection_free(&collection);
    ok = ok && make_shares(&rows, result, err);
    result->comment_lines = head->comments;
    counted_free(rows.items);
    return ok;
}
