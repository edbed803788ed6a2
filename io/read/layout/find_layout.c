#include "io/read/layout/find_layout.h"

#include "io/read/layout/ends.h"
#include "io/read/layout/header.h"
#include "io/read/layout/separator.h"
#include "runtime/arithmetic.h"

#include <stdio.h>
#include <string.h>

/* The layout's columns come in as the first two. */
static bool use_header_names(const struct table_kind *kind, const struct row *header,
                             struct layout *layout, struct error *err)
{
    for (uint32_t column = 0; column < layout->open_width; column++)
        layout->attributes |= (uint32_t)names_attribute(row_field(header, column)) << column;
    struct named_column found[2];
    bool are_named = find_usual_names(kind, header, found) == 2, doubt = false;
    bool has_choice = header->width > layout->columns[1] + 1;
    for (size_t end = 0; end < 2; end++) {
        struct field name = row_field(header, layout->columns[end]);
        bool is_misplaced = found[end].position != layout->columns[end] &&
                            found[end].naming > (kind->value && end ? NAMED_NOT : NAMED_LOOSELY);
        bool is_no_end = (has_choice && names_row_number(name)) ||
                         ((has_choice || found[1 - end].naming) && names_attribute(name));
        doubt |= are_named ? found[end].has_rival
                           : is_misplaced || (kind->value ? has_choice : is_no_end);
        layout->columns[end] = are_named ? found[end].position : layout->columns[end];
    }
    layout->open_width = are_named ? 0 : layout->open_width;
    const char *advice = kind->value ? "give label_columns" : "give columns";
    return !doubt ||
           error_on_line(err, header->line,
                         "the header %s does not tell which columns hold the %s and the %s; %s",
                         quote_line(header->start).text, kind->value ? "id" : "source",
                         kind->value ? kind->value : "target",
                         kind->has_no_options ? "name them so" : advice);
}

/* neo4j's :START_ID(Buyer) and :END_ID(Shop) number different things. */
static bool use_id_spaces(const struct table_kind *kind, const struct row *header,
                          struct layout *layout, struct error *err)
{
    char(*spaces)[READ_COLUMN_NAME_BYTES] = layout->id_spaces;
    bool are_known = false, are_given = kind->options->prefixes[0] || kind->options->prefixes[1];
    for (size_t end = 0; end < 2 && !are_given; end++) {
        struct field name = row_field(header, layout->columns[end]);
        const char *open = name.length ? memmem(name.text, name.length, "_ID(", 4) : NULL;
        int length = open ? (int)(name.text + name.length - open) - (int)strlen("_ID()") : 0;
        if (length <= 0 || id_name_fault(name.text, name.length))
            continue;
        if (snprintf(spaces[end], sizeof *spaces, "%.*s:", length, open + 4) >= (int)sizeof *spaces)
            return error_on_line(err, header->line, "an id space's name is too long; shorten it");
        are_known |=
            kind->known && ids_count_starting(kind->known, spaces[end], (size_t)length + 1);
    }
    if (!are_known && strcmp(spaces[0], spaces[1]) == 0)
        *spaces[0] = *spaces[1] = '\0';
    return are_known || !(*spaces[0] || *spaces[1]) || !kind->known || !ids_count(kind->known) ||
           error_on_line(err, header->line,
                         "the header has two id spaces, but the graph's ids are in neither; give "
                         "source_prefix and target_prefix, empty for a space whose ids have none");
}

static bool find_columns(const struct sample *sample, const struct row *header,
                         struct layout *layout, struct error *err)
{
    const struct table_kind *kind = sample->kind;
    const struct read_options *options = kind->options;
    const struct row *comment = sample->comment.width ? &sample->comment : NULL;
    bool is_numbered = header && has_row_numbers(sample, header);
    if (is_numbered && header->fields < sample->usual_fields &&
        (!options->has_columns || chooses_by_name(options)))
        return error_on_line(err, header->line,
                             "the rows have one field more than the header %s, and may start with "
                             "a row number; give %scolumns=1,2 if they do, or else 0,1",
                             quote_line(header->start).text, kind->value ? "label_" : "");
    if (options->has_columns) {
        if (!header && options->header != CHOICE_NO && sample->end > sample->rows)
            header = comment ? comment : &sample->rows[0];
        return use_chosen_columns(header, kind, layout->columns, err);
    }
    layout->columns[0] = is_numbered ? 1 : sample->margin;
    layout->columns[1] = layout->columns[0] + 1;
    layout->open_width = smaller(sample->usual_width, COLUMNS_TESTED);
    if (!header && comment && (comment->width > 2 || kind->value) && names_columns(kind, comment))
        header = comment;
    if (!header || !sample_lines_up(sample, header))
        return true;
    layout->width = header->fields;
    return use_header_names(kind, header, layout, err);
}

/* A column that numbers the rows is never taken for their weights. */
static bool is_spare(const struct layout *layout, const struct row *names, uint32_t column)
{
    return column != layout->columns[0] && column != layout->columns[1] &&
           !(names && column < layout->columns[0] && names_row_number(row_field(names, column)));
}

/* Among the columns of `widest` from `margin` on. `names` may be NULL. */
static bool choose_weight_column(const struct read_options *options, const struct row *names,
                                 const struct row *widest, uint32_t margin, struct layout *layout,
                                 struct error *err)
{
    struct named_column found =
        names ? find_weight_name(names, layout->columns) : (struct named_column){0};
    uint32_t spare = 0;
    for (uint32_t column = margin; column < widest->width && spare < 2; column++) {
        if (is_spare(layout, names, column)) {
            found.position = found.naming ? found.position : column;
            spare++;
        }
    }
    layout->columns[WEIGHT_COLUMN] = found.position;
    if (found.naming ? !found.has_rival : spare == 1)
        return true;
    if (spare)
        return error_on_line(err, widest->line,
                             "%s has more than one column that could be the weight; give columns "
                             "as source, target and weight, by name or by position from 0",
                             quote_line(widest->start).text);
    return error_on_line(err, widest->line,
                         "%s has no column for the weight; add one or give columns as source, "
                         "target and weight%s",
                         quote_line(widest->start).text, weights_alternative(options));
}

/* For a layout that has its other columns, where the user chose none for the weight. `header` may
 * be NULL. */
static bool find_weight_column(const struct sample *sample, const struct row *header,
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

    return choose_weight_column(options, names, widest, sample->margin, layout, err);
}

/* What the rows of data have in common, so that one which differs can be doubted. */
static void note_rows(const struct sample *sample, const struct row *data, struct layout *layout)
{
    uint32_t narrowest = UINT32_MAX;
    bool has_quoted = false, has_bare = false;
    for (const struct row *row = data - layout->has_header; row < sample->end; row++) {
        uint32_t width = sample->separator == SEPARATOR_BLANKS ? row->width : row->fields;
        if (row >= data && row->filled >= 2 && width < narrowest)
            narrowest = width;
        for (size_t end = 0; end < 2 && row - data < FEW_ROWS; end++) {
            struct field id = row_field(row, layout->columns[end]);
            uint64_t count;
            bool is_name = id.length && !field_is_number(id) && !field_is_missing_value(id);
            layout->has_integers |= field_to_count(id, &count);
            has_quoted |= is_name && id.quoted;
            has_bare |= is_name && !id.quoted;
        }
    }
    layout->width = sample->kind->value ? layout->width : narrowest;
    layout->quotes_names = has_quoted && !has_bare;
}

static void keep_names(const struct row *header, bool lines_up, bool may_recur,
                       struct layout *layout)
{
    for (size_t i = 0; i < 2U + layout->weighted; i++) {
        struct field field = row_field(header, layout->columns[i]);
        if (field.length >= READ_COLUMN_NAME_BYTES || id_name_fault(field.text, field.length))
            continue;
        char *name = memcpy(layout->used[i].name, field.text, field.length);
        if (may_recur && i < 2) {
            memcpy(layout->header_names[i].text, field.text, field.length);
            layout->header_names[i].quoted = field.quoted;
        }
        if (find_name(header, name).has_rival || strchr(name, '"') || !lines_up)
            *name = '\0';
    }
}

/* Rows that are going to be skipped have no say in how the others are read. */
static bool find_data(struct sample *sample, struct preamble *preamble, struct error *err)
{
    if (!sample->kind->options->skips_bad_rows)
        return find_preamble(sample, preamble, err);
    const struct row *kept = sample->rows, *named = find_named_header(sample);
    while (kept + 1 < sample->end && kept->width != sample->usual_width)
        kept++;
    sample_drop_odd_rows(sample, (named && named > kept ? named : kept) + 1);
    if (!find_preamble(sample, preamble, err))
        return false;
    sample_drop_odd_rows(sample, preamble->data);
    return true;
}

bool find_layout(struct head *head, const struct table_kind *kind, char found,
                 struct layout *layout, struct error *err)
{
    const struct read_options *options = kind->options;
    char separator[2] = {found};
    bool has_separator_line = take_separator_line(&head->lines, separator);
    const char *given = *separator && !options->separator ? separator : options->separator;
    struct sample sample;
    struct preamble preamble;
    if (!sample_with_separator(&sample, kind, &head->lines, given, err) ||
        !(kind->value || options->format || options->has_columns || find_named_header(&sample) ||
          check_not_matrix(&sample, head->complete, err)) ||
        !find_data(&sample, &preamble, err))
        return false;
    const struct row *header = preamble.header, *data = preamble.data;
    size_t titles = (size_t)((header ? header : data) - sample.rows);
    *layout = (struct layout){.separator = sample.separator,
                              .separator_guessed = !given || kind->value,
                              .has_header = header != NULL,
                              .title_lines = titles + has_separator_line,
                              .weighted = options->weighted,
                              .width = sample.margin + 2,
                              .shape = sample.shape};
    if (header && !row_check(header, err))
        return false;
    if (header && header->fields < 2 && !chooses_by_name(options))
        header = NULL; /* Only to be skipped, as a count of vertices is. */
    if (!find_columns(&sample, header, layout, err)) {
        if (header && !kind->value) {
            head_skip_to(head, header);
            check_ends(head, layout, err); /* If it finds the pair, its message is the better. */
        }
        return false;
    }
    if (!check_preamble(&sample, &preamble, layout->columns, err) ||
        (header && !kind->value && !use_id_spaces(kind, header, layout, err)) ||
        (options->weighted && chosen_columns(options) <= WEIGHT_COLUMN &&
         !find_weight_column(&sample, header, data, layout, err)))
        return false;
    note_rows(&sample, data, layout);
    if (options->has_columns && (!chooses_by_name(options) || kind->value)) {
        layout->width = UINT32_MAX;
    } else if (header && sample.separator != SEPARATOR_BLANKS) {
        layout->width_is_strict = true;
        layout->width = header->fields;
    }
    if (header)
        keep_names(header, sample_lines_up(&sample, header) && header->fields >= sample.usual_width,
                   preamble.header_is_evident || kind->value, layout);
    for (size_t i = 0; i < 3; i++)
        layout->used[i].position = layout->columns[i];
    if (data > sample.rows)
        head_skip_to(head, data - 1);
    return true;
}

bool find_named_layout(const struct row *header, const struct table_kind *kind,
                       struct layout *layout, struct error *err)
{
    const struct read_options *options = kind->options;
    if (header->fields < 2)
        return error_set(
            err, ERR_BAD_INPUT, "the table has only the column %s; give it %s%s, each in a column",
            quote_field(row_field(header, 0)).text,
            kind->value ? "an id and a " : "a source and a target", kind->value ? kind->value : "");
    uint32_t first = header->fields > 2 && row_field(header, 0).length == 0; /* Row numbers. */
    *layout = (struct layout){
        .has_header = true,
        .columns = {first, first + 1},
        .weighted = options->weighted,
        .open_width = options->has_columns ? 0 : smaller(header->fields, COLUMNS_TESTED)};
    if (!(options->has_columns ? use_chosen_columns(header, kind, layout->columns, err)
                               : use_header_names(kind, header, layout, err)) ||
        !check_positions(kind, layout->columns, header->fields, "the table", err) ||
        (!kind->value && !use_id_spaces(kind, header, layout, err)) ||
        (options->weighted && chosen_columns(options) <= WEIGHT_COLUMN &&
         !choose_weight_column(options, header, header, 0, layout, err)))
        return false;
    keep_names(header, true, false, layout);
    for (size_t i = 0; i < 3; i++)
        layout->used[i].position = layout->columns[i];
    return true;
}
