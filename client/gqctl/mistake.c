#include "client/gqctl/mistake.h"

#include "client/gqctl/text.h"

#include <stdbool.h>
#include <string.h>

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
