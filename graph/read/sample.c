#include "graph/read/sample.h"

struct row row_again(const struct row *row)
{
    return row_begin(&(struct lines){row->start, row->rest.end, row->line}, row->separator);
}

struct field row_field(const struct row *row, uint32_t column)
{
    struct row again = row_again(row);
    for (struct field field; row_next(&again, &field);)
        if (again.fields > column)
            return field;
    return (struct field){0};
}

int row_numbers(const struct row *row, const uint32_t columns[2])
{
    return field_is_number(row_field(row, columns[0])) +
           field_is_number(row_field(row, columns[1]));
}

/* A tie goes to the later row, since titles come first. */
static void find_usual_shape(struct sample *sample)
{
    size_t most = 0;
    for (size_t i = sample->count; i-- > 0 && most <= i;) {
        const struct row *row = &sample->rows[i];
        size_t alike = 0;
        for (size_t j = 0; j <= i; j++)
            alike += sample->rows[j].width == row->width;
        if (alike > most && row->filled >= 2) {
            most = alike;
            sample->usual_fields = row->fields;
            sample->usual_width = row->width;
        }
    }
}

static uint32_t find_margin(const struct sample *sample)
{
    uint32_t margin = UINT32_MAX;
    for (size_t i = 0; margin > 0 && i < sample->count; i++) {
        struct row row = row_again(&sample->rows[i]);
        for (struct field field; row.filled == 0 && row_next(&row, &field);)
            continue;
        if (sample->rows[i].filled >= 2 && row.fields - 1 < margin)
            margin = row.fields - 1;
    }
    return margin == UINT32_MAX ? 0 : margin;
}

void sample_take(struct sample *sample, const struct lines *lines, char separator)
{
    sample->lines = *lines;
    sample->separator = separator;
    sample->count = sample->usual_fields = sample->usual_width = 0;
    for (struct lines rest = *lines; rest.at < rest.end && sample->count < SAMPLE_ROWS;) {
        struct row row = row_measure(&rest, separator);
        if (row.filled > 0 || row.fault)
            sample->rows[sample->count++] = row;
        rest = row.rest;
    }
    find_usual_shape(sample);
    sample->margin = find_margin(sample);
}

size_t sample_first_usual(const struct sample *sample)
{
    size_t first = 0;
    while (first < sample->count && sample->rows[first].width != sample->usual_width)
        first++;
    return first;
}

void sample_drop_odd_rows(struct sample *sample, size_t first)
{
    size_t sound = 0, usual = 0, kept = first;
    for (size_t i = first; i < sample->count; i++) {
        struct row row = sample->rows[i];
        if (!row.fault && row.filled >= 2) {
            sample->rows[first + sound++] = row;
            usual += row.width == sample->usual_width;
        }
    }
    for (size_t i = first; i < first + sound; i++)
        if (2 * usual <= sound || sample->rows[i].width == sample->usual_width)
            sample->rows[kept++] = sample->rows[i];
    sample->count = kept;
    sample->margin = find_margin(sample);
}

bool sample_recurs(const struct sample *sample, size_t index, const uint32_t columns[2])
{
    const struct row *row = &sample->rows[index];
    struct field texts[2] = {row_field(row, columns[0]), row_field(row, columns[1])};
    for (row++; row < sample->rows + sample->count; row++) {
        struct field source = row_field(row, columns[0]), target = row_field(row, columns[1]);
        if (fields_equal(source, texts[0]) && fields_equal(target, texts[1]))
            continue; /* The header again, in files that were joined. */
        for (size_t i = 0; i < 2; i++)
            if (texts[i].length &&
                (fields_equal(source, texts[i]) || fields_equal(target, texts[i])))
                return true;
    }
    return false;
}

bool sample_commented_header(const struct sample *sample, struct row *header)
{
    struct lines lines = sample->lines;
    if (sample->count == 0 || !is_comment_mark(*line_content(&lines)))
        return false;
    lines.at = line_content(&lines) + 1;
    *header = row_measure(&lines, sample->separator);
    return !header->fault && header->width == sample->usual_width;
}

/* Nine in ten will do, so that one bad row does not turn a header into an edge. */
bool sample_has_numbers_from(const struct sample *sample, size_t first, uint32_t column)
{
    enum { ROWS_PER_STRAY = 10 };
    struct field above = row_field(&sample->rows[first - 1], column); /* A header may recur. */
    size_t numbers = 0, others = 0;
    for (size_t i = first; i < sample->count && others * ROWS_PER_STRAY <= SAMPLE_ROWS; i++) {
        struct field field = row_field(&sample->rows[i], column);
        if (field_is_number(field))
            numbers++;
        else
            others += field.length && !fields_equal(field, above);
    }
    return numbers > 0 && others * ROWS_PER_STRAY <= numbers + others;
}
