#include "client/gqctl/dot.h"

#include "client/gqctl/text.h"
#include "protocol/params.h"

#include <stdlib.h>

enum {
    DEFAULT_LIMIT = 10,
    LABEL_WIDTH = 60, /* In characters. Graphviz refuses very long strings and very wide nodes. */
};

enum status dot_prepare(struct request *request, const struct options *options)
{
    static const char *const obstacles[] = {"async", "estimate", "explain", "output", "per"};
    if (options->json)
        return fail(STATUS_USAGE, "give either --dot or --json, not both");
    for (size_t i = 0; i < sizeof obstacles / sizeof *obstacles; i++) {
        const json_t *value = param_value(request->params, obstacles[i]);
        if (value && !json_is_false(value))
            return fail(STATUS_USAGE, "with %s there are no matches for --dot to draw",
                        obstacles[i]);
    }
    return param_value(request->params, "limit")
               ? STATUS_DONE
               : request_set(request, "limit", json_integer(DEFAULT_LIMIT));
}

/* Within quotes Graphviz still acts on backslashes, as in \N, and on entities such as &lt;. */
static void write_quoted(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (size_t characters = 0; *text; text++) {
        bool starts_character = (*text & 0xc0) != 0x80;
        if (starts_character && characters++ == LABEL_WIDTH) {
            fputs("\\n", stream);
            characters = 1;
        }
        if (*text == '&')
            fputs("&amp;", stream);
        else
            fprintf(stream, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    }
    fputc('"', stream);
}

/* Control characters are spelt out as on a terminal, since SVG cannot hold them. */
static bool write_label(FILE *stream, const json_t *name, const json_t *id)
{
    char *label = NULL;
    size_t length;
    FILE *draft = open_memstream(&label, &length);
    if (!draft)
        return false;
    text_write(draft, json_string_value(name), json_string_length(name));
    fputs(": ", draft);
    if (json_is_integer(id))
        fprintf(draft, "%" JSON_INTEGER_FORMAT, json_integer_value(id));
    else
        text_write(draft, json_string_value(id), json_string_length(id));
    bool ok = fclose(draft) == 0;
    if (ok)
        write_quoted(stream, label);
    free(label);
    return ok;
}

static void write_links(FILE *stream, size_t match, const json_t *pairs, const char *style)
{
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        fprintf(stream, "    m%zu_%d -> m%zu_%d%s;\n", match,
                (int)json_integer_value(json_array_get(pair, 0)), match,
                (int)json_integer_value(json_array_get(pair, 1)), style);
    }
}

/* Nodes are named by number, so that the user's text is only ever a label. */
static bool write_match(FILE *stream, size_t match, const json_t *pattern, const json_t *row)
{
    const json_t *names = json_object_get(pattern, "vertices");
    fprintf(stream, "  subgraph cluster_%zu {\n    label=\"match %zu\";\n", match, match);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        fprintf(stream, "    m%zu_%zu [label=", match, i);
        if (!write_label(stream, name, json_object_get(row, json_string_value(name))))
            return false;
        fputs("];\n", stream);
    }
    write_links(stream, match, json_object_get(pattern, "edges"), " [dir=none]");
    write_links(stream, match, json_object_get(pattern, "arcs"), "");
    fputs("  }\n", stream);
    return true;
}

enum status dot_write(FILE *stream, const json_t *result)
{
    const json_t *rows = json_object_get(result, "rows");
    const json_t *pattern = json_object_get(result, "pattern");
    size_t count = json_array_size(rows);
    if (!pattern)
        return fail(STATUS_FAILED, "the daemon did not describe the pattern; is it an older one?");
    fputs("digraph matches {\n  node [shape=box, style=rounded];\n", stream);
    for (size_t i = 0; i < count; i++)
        if (!write_match(stream, i + 1, pattern, json_array_get(rows, i)))
            return fail_no_memory();
    if (!json_is_true(json_object_get(result, "complete")))
        fputs("  label=\"There are more matches; a higher limit draws them.\";\n", stream);
    else if (count == 0)
        fputs("  label=\"Nothing matches.\";\n", stream);
    fputs("}\n", stream);
    return STATUS_DONE;
}
