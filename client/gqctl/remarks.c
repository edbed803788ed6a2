#include "client/gqctl/remarks.h"

#include <stdbool.h>
#include <string.h>

#include "client/gqctl/status.h"
#include "client/gqctl/text.h"

static void show_warnings(const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            fail(STATUS_DONE, "warning: %s", json_string_value(json_array_get(warnings, i)));
}

static void show_skipped(const json_t *report, const char *input)
{
    const json_t *rows = json_object_get(report, "skipped");
    const char *colon = *input ? ": " : "";
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *reason = json_string_value(json_object_get(row, "reason"));
        fail(STATUS_DONE, "%s%sskipped line %" JSON_INTEGER_FORMAT ": %s", input, colon,
             json_integer_value(json_object_get(row, "line")), reason ? reason : "");
    }
    json_int_t more = json_integer_value(json_object_get(report, "rows_skipped")) -
                      (json_int_t)json_array_size(rows);
    if (more > 0)
        fail(STATUS_DONE, "%s%sskipped %" JSON_INTEGER_FORMAT " more", input, colon, more);
}

static void show_report(json_t *report, const char *input, bool takes_them_out)
{
    show_skipped(report, input);
    show_warnings(json_object_get(report, "warnings"));
    if (takes_them_out) {
        json_object_del(report, "skipped");
        json_object_del(report, "warnings");
    }
}

static void show_escaped(const json_t *result)
{
    json_int_t cells = json_integer_value(json_object_get(result, "escaped_cells"));
    if (cells)
        fail(STATUS_DONE,
             "%" JSON_INTEGER_FORMAT " %s given a ' in front, which keeps a spreadsheet from "
             "running a formula; escaped=true takes it off in a load or an update",
             cells, cells == 1 ? "cell was" : "cells were");
}

void remarks_show(json_t *result, bool takes_them_out)
{
    if (failures_are_silent())
        return;
    const char *input;
    json_t *report;
    json_object_foreach (json_object_get(result, "read"), input, report) /* An update's files. */
        show_report(report, input, takes_them_out);
    show_report(result, "", takes_them_out);
    show_escaped(result);
}

#define LINE_BREAKS "\r\n"

/* In characters. A line that wrapped would put the mark under the wrong one. */
enum { SHOWN_BEFORE = 50, SHOWN_AFTER = 20 };

/* Both count from 1, the column in characters. */
struct place {
    unsigned line, column;
};

/* The message reads "pattern 'TEXT', [line L, ]column C (at ...". */
static bool find_place(const char *message, struct place *place)
{
    if (strncmp(message, "pattern ", strlen("pattern ")) != 0)
        return false;
    for (const char *at = message; (at = strstr(at, "', ")); at++) {
        int end = 0;
        if (sscanf(at, "', line %u, column %u (at %n", &place->line, &place->column, &end) == 2 &&
            end)
            return true;
        place->line = 1;
        if (sscanf(at, "', column %u (at %n", &place->column, &end) == 1 && end)
            return true;
    }
    return false;
}

static const char *skip_lines(const char *text, unsigned count)
{
    for (; count && *text; count--) {
        text += strcspn(text, LINE_BREAKS);
        text += text[0] == '\r' && text[1] == '\n' ? 2 : text[0] != '\0';
    }
    return text;
}

/* Stops at the end of the line. */
static const char *skip_characters(const char *text, unsigned count)
{
    for (; count && !strchr(LINE_BREAKS, *text); count--)
        do
            text++;
        while ((*text & 0xc0) == 0x80);
    return text;
}

void mistake_point_out(FILE *stream, const char *pattern, const char *message)
{
    struct place place;
    if (!find_place(message, &place))
        return;
    const char *line = skip_lines(pattern, place.line - 1);
    unsigned before = place.column - 1;
    const char *start = skip_characters(line, before > SHOWN_BEFORE ? before - SHOWN_BEFORE : 0);
    const char *wrong = skip_characters(line, before), *end = skip_characters(wrong, SHOWN_AFTER);

    size_t indent = (size_t)fprintf(stream, start > line ? "    ..." : "    ");
    indent += text_write(stream, start, (size_t)(wrong - start));
    text_write(stream, wrong, (size_t)(end - wrong));
    fprintf(stream, "%s\n%*s^\n", strchr(LINE_BREAKS, *end) ? "" : "...", (int)indent, "");
}
