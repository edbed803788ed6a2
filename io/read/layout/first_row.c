#include "io/read/layout/first_row.h"

#include "io/read/text/row.h"
#include "runtime/steps.h"

#include <inttypes.h>
#include <stdio.h>

static void note_numbers(struct first_row *first, struct row row)
{
    uint64_t counts[3] = {0}, count;
    first->counts_columns = row.separator != SEPARATOR_BLANKS;
    for (struct field field; row_next(&row, &field);) {
        bool is_count = field_to_count(field, &count);
        first->counts_columns &= is_count && count == row.fields - 1;
        if (!is_count)
            return;
        counts[row.fields < 3 ? row.fields - 1 : 2] = count;
    }
    if (row.fields == 2 || (row.fields == 3 && counts[0] == counts[1])) {
        first->vertices = counts[0];
        first->edges = counts[row.fields - 1];
    }
}

void first_row_note(struct first_row *first, struct lines lines, const struct layout *layout)
{
    const struct table_kind *kind = layout->shape.kind;
    *first = (struct first_row){0};
    if (layout->has_header || kind->options->header != CHOICE_AUTO)
        return;
    struct row row = row_take_filled(&lines, layout->separator);
    struct row next = row_take_filled(&lines, layout->separator);
    if (!row.filled || row.fault)
        return;
    first->line = row.line;
    first->text = quote_line(row.start);
    note_numbers(first, row_again(&row));
    first->edges = kind->options->format ? 0 : first->edges;
    first->counts_columns &= next.filled > 0;
    first->could_be_header = !chooses_by_name(kind->options) &&
                             (first->counts_columns || !row_numbers(&row, layout->columns) ||
                              (next.filled && !row_numbers(&next, layout->columns)));
    for (size_t end = 0; end < 2; end++) {
        struct field field = row_field(&row, layout->columns[end]);
        first->could_be_header &= !is_known_id(kind, field, end) &&
                                  field_to_prefixed_id(field, kind->options->prefixes[end],
                                                       first->names[end], &first->ends[end]);
    }
}

/* Among a few edges this can happen by chance. */
static bool counts_other_rows(const struct first_row *first, uint64_t rows)
{
    enum { FEWEST_EDGES = 16 };
    return first->edges >= FEWEST_EDGES && first->edges + 1 == rows &&
           first->edges > first->vertices + 1;
}

bool first_row_is_in_doubt(const struct first_row *first, uint64_t rows)
{
    return first->could_be_header || counts_other_rows(first, rows);
}

/* The first row was sizes if it counts the other rows, and no id but that count is above its
 * vertices. */
static bool check_sizes(const struct first_row *first, const struct edge_list *edges,
                        const struct read_result *result, struct error *err)
{
    const struct ids *ids = result->ids;
    if (!counts_other_rows(first, edges->count + result->skipped.count) ||
        ids_longest_name(ids) > 0)
        return true;
    uint32_t top = edges->vertices - 1;
    top -= top > 0 && (uint64_t)ids_get(ids, top).integer == first->edges;
    return (uint64_t)ids_get(ids, top).integer > first->vertices ||
           error_on_line(err, first->line,
                         "this row seems to give the sizes (%" PRIu64 " vertices, %" PRIu64
                         " edges) and not an edge; give header=true to skip it, or header=false "
                         "to keep it",
                         first->vertices, first->edges);
}

struct search {
    const struct edge_list *edges;
    struct edge first;
    bool found; /* Another edge with one of its ends. A header may itself come again. */
};

static bool search_block(void *context, size_t index, struct error *err)
{
    (void)err;
    struct search *search = context;
    if (__atomic_load_n(&search->found, __ATOMIC_RELAXED))
        return true;
    struct edge_block block = search->edges->blocks[index];
    uint32_t source = search->first.source, target = search->first.target, found = 0;
    for (const struct edge *edge = block.edges; edge < block.edges + block.count; edge++)
        found |= ((edge->source == source) ^ (edge->target == target)) | (edge->source == target) |
                 (edge->target == source);
    if (found)
        __atomic_store_n(&search->found, true, __ATOMIC_RELAXED);
    return true;
}

bool first_row_judge(const struct first_row *first, const struct edge_list *edges,
                     const struct control *control, struct read_result *result, struct error *err)
{
    if (!check_sizes(first, edges, result, err))
        return false;
    struct search search = {.edges = edges};
    if (!first->could_be_header || !ids_find(result->ids, first->ends[0], &search.first.source) ||
        !ids_find(result->ids, first->ends[1], &search.first.target))
        return true;
    if (!run_steps(search_block, &search, edges->block_count, edges->count, control, err))
        return false;
    /* Vertices 0 and 1 may have only each other, but then the ids go on from there. */
    uint32_t third;
    if (!search.found && first->counts_columns)
        return ids_find(result->ids, (struct id){.integer = 2}, &third) ||
               error_on_line(err, first->line,
                             "%s seems to number the columns, as pandas does, since its ids are in "
                             "no other edge; give header=true, or header=false if it is an edge",
                             first->text.text);
    if (!search.found)
        snprintf(result->warnings[WARNING_FIRST_ROW], sizeof *result->warnings,
                 "line %" PRIu64 ": %s was read as an edge, but its ids are in no other; give "
                 "header=true if it is a header, or header=false if it is not",
                 first->line, first->text.text);
    return true;
}
