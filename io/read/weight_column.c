#include "io/read/weight_column.h"

#include "io/read/format.h"

#include <string.h>

/* A column that numbers the rows is never taken for their weights. */
static bool is_spare(const struct layout *layout, const struct row *names, uint32_t column)
{
    return column != layout->columns[0] && column != layout->columns[1] &&
           !(names && column < layout->columns[0] && names_row_number(row_field(names, column)));
}

bool find_weight_column(const struct sample *sample, const struct row *header,
                        const struct row *data, struct layout *layout, struct error *err)
{
    const struct read_options *options = sample->kind->options;
    const struct row *names = header && sample_lines_up(sample, header) ? header : NULL;
    if (!header && sample->comment.width &&
        find_weight_name(&sample->comment, layout->columns).naming)
        names = &sample->comment;
    while (data < sample->end && is_only_separators(data))
        data++;
    if (data == sample->end && (!names || options->batch_for))
        return true; /* There are no edges to weigh. */
    const struct row *widest = names ? names : data;
    for (; !names && data < sample->end; data++)
        widest = data->width > widest->width ? data : widest;
    layout->weighted_width = widest->width;

    struct named_column found =
        names ? find_weight_name(names, layout->columns) : (struct named_column){0};
    uint32_t spare = 0;
    for (uint32_t column = sample->margin; column < widest->width && spare < 2; column++) {
        if (is_spare(layout, names, column)) {
            found.position = found.naming ? found.position : column;
            spare++;
        }
    }
    layout->columns[WEIGHT_COLUMN] = found.position;
    if (found.naming ? !found.has_rival : spare == 1)
        return true;
    if (spare)
        return error_at_line(err, widest->line,
                             "%s has more than one column that could be the weight; give columns "
                             "as source, target and weight, by name or by position from 0",
                             quote_line(widest->start).text);
    return error_at_line(err, widest->line,
                         "%s has no column for the weight; add one or give columns as source, "
                         "target and weight%s",
                         quote_line(widest->start).text, weights_alternative(options));
}

struct field weight_in(struct field field, char separator)
{
    static const char key[] = "'weight':";
    if (separator != SEPARATOR_BLANKS || field.length == 0 || field.quoted || *field.text != '{')
        return field;
    char *at = memmem(field.text, (size_t)(next_line(field.text) - field.text), key, strlen(key));
    if (!at)
        return (struct field){0};
    for (at += strlen(key); is_blank(*at);)
        at++;
    size_t length = 0;
    while (at[length] != ',' && at[length] != '}' && !is_line_end(at[length]))
        length++;
    return (struct field){at, length, false};
}
