/* Every id here must be a vertex and every weight a number, so the right way to split the rows is
 * the one under which most of them are. That settles "New York" and "oak;0,5". */
#include "io/read/share_layout.h"

#include "io/read/header.h"

struct reading {
    char separator; /* 0 if no row bears any out. */
    bool ids_alone;
    size_t rows;
};

static struct reading best_reading(const struct lines *lines, const struct table_kind *kind)
{
    struct reading best = {0};
    struct sample sample;
    for (const char *separator = "\t,;| "; *separator; separator++) {
        sample_take(&sample, kind, lines, *separator);
        size_t alone = 0, weighed = 0;
        for (const struct row *row = sample.rows; row < sample.end; row++) {
            if (row->fault || !is_known_id(kind, row_field(row, row->margin), 0))
                continue;
            alone += row->filled == 1;
            weighed += row->filled == 2 && field_is_number(row_field(row, row->width - 1));
        }
        /* One weight shows that the others are missing. */
        if (alone + weighed > best.rows)
            best = (struct reading){*separator, weighed == 0, alone + weighed};
    }
    return best;
}

static bool is_id_header(const struct row *row, const struct table_kind *kind)
{
    struct named_column found[2];
    find_usual_names(kind, row, found);
    return row->filled == 1 && found[ID_COLUMN].naming &&
           !is_known_id(kind, row_field(row, row->margin), 0);
}

/* An id that is misspelt must not pass for a title, so a title ends at a header or at numbers. */
static const struct row *find_first_id(const struct sample *sample)
{
    const struct row *rows = sample->rows;
    for (const struct row *row = rows; row < sample->end && row <= rows + MOST_TITLE_ROWS; row++) {
        struct field field = row_field(row, row->margin);
        if (is_id_header(row, sample->kind))
            return row + 1;
        if (field_is_number(field))
            return sample_has_numbers(sample, row, row->width - 1) ? row : rows;
        if (row->fault || is_known_id(sample->kind, field, 0) || is_digit(*field.text))
            break;
    }
    return rows;
}

bool find_share_layout(struct head *head, const struct table_kind *kind, struct layout *layout,
                       bool *ids_alone, struct error *err)
{
    struct reading reading = best_reading(&head->lines, kind);
    struct sample sample;
    sample_take(&sample, kind, &head->lines, reading.separator ? reading.separator : '\t');
    const struct row *first = find_first_id(&sample);
    bool is_headed_list = first > sample.rows && is_id_header(first - 1, kind);
    *ids_alone =
        (reading.separator ? reading.ids_alone : is_headed_list) && !find_named_header(&sample);
    if (!*ids_alone)
        return find_layout(head, kind, reading.separator, layout, err);

    uint32_t column = first < sample.end && first->filled == 1 ? first->margin : 0;
    *layout = (struct layout){.separator = sample.separator,
                              .columns = {column, column + 1},
                              .width = column + 1,
                              .shape = sample.shape};
    if (first > sample.rows)
        head_skip_to(head, first - 1);
    return true;
}
