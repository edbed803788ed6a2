/* Patterns from text. docs/patterns.md gives the syntax:
 *
 *     pattern = shape's name | part {separator part} [separator]
 *     part    = vertex {link vertex}
 *     vertex  = word [":" word]
 *
 * Nearly any word can name a vertex, so a mistyped shape would be valid text with a plausible
 * count. Words that were probably meant as shapes are therefore refused unless they are quoted. */
#include "query/pattern.h"
#include "query/shapes.h"
#include "runtime/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define LINE_BREAKS "\r\n"
#define DIGITS "0123456789"

/* With these, a message that quotes a label as well still fits in struct error. */
enum { SHOWN_BEFORE_BYTES = 60, SHOWN_AFTER_BYTES = 12, MAX_REASON_BYTES = 216 };

/* A longer word that stands alone is more likely a mistyped shape than a vertex. */
enum { LONGEST_LONE_VERTEX = 2 };
enum { ALPHABET = 26 };

struct parser {
    const char *text, *end, *at;
    struct named_pattern *pattern;
    struct error *err;
};

/* Quotes included. */
struct word {
    const char *start;
    size_t length;
};

static const struct link {
    const char *text;
    bool forward, backward;
} links[] = {{"<->", true, true}, {"->", true, false}, {"<-", false, true}, {"-", false, false}};

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static size_t count_characters(const char *start, const char *end)
{
    size_t count = 0;
    for (; start < end; start++)
        count += !continues_character(*start);
    return count;
}

/* Shows the line that holds `place`, and what follows the place. */
__attribute__((format(printf, 3, 4))) static bool
mistake(const struct parser *parser, const char *place, const char *format, ...)
{
    char reason[MAX_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    const char *line = parser->text, *line_end = place + strcspn(place, LINE_BREAKS);
    size_t line_number = 1;
    for (const char *at = parser->text; at < place; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line = at + 1;
            line_number++;
        }
    }
    const char *shown = place - line > SHOWN_BEFORE_BYTES ? place - SHOWN_BEFORE_BYTES : line;
    while (shown > line && continues_character(*shown))
        shown--;
    const char *next_end =
        line_end - place > SHOWN_AFTER_BYTES ? place + SHOWN_AFTER_BYTES : line_end;
    while (next_end < line_end && next_end > place + 1 && continues_character(*next_end))
        next_end--;

    char which_line[sizeof "line 65536, "] = "";
    if (line_number > 1 || *line_end)
        snprintf(which_line, sizeof which_line, "line %zu, ", line_number);
    return error_set(parser->err, ERR_INVALID_PARAMS, "pattern %s%s, %scolumn %zu (at %s): %s",
                     shown > line ? "..." : "", quote(shown, line_end - shown).text, which_line,
                     count_characters(line, place) + 1,
                     place < line_end ? quote(place, next_end - place).text : "the end", reason);
}

static void skip(struct parser *parser, const char *characters)
{
    parser->at += strspn(parser->at, characters);
}

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

/* Typeset dashes, arrows, quotes and spaces, which arrive with pasted text. As parts of a word they
 * would turn an edge into a vertex. */
static bool is_typeset_mark(const unsigned char *bytes, size_t length)
{
    if (length == 2)
        return bytes[0] == 0xc2 && bytes[1] <= 0xa0; /* Controls and the no-break space. */
    if (length != 3)
        return false;
    unsigned code = (bytes[0] & 0x0fU) << 12 | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
    return (code >= 0x2000 && code <= 0x206f) || (code >= 0x2190 && code <= 0x2212) ||
           (code >= 0x27f0 && code <= 0x27ff) || (code >= 0x3000 && code <= 0x3002) ||
           (code >= 0xff0c && code <= 0xff0d) || (code >= 0xff1a && code <= 0xff1e);
}

/* The bytes of the character at `at`, or 0 if it cannot be part of an unquoted word. */
static size_t word_character(const struct parser *parser, const char *at)
{
    size_t length = utf8_character_length(at, parser->end - at);
    if (length != 1)
        return is_typeset_mark((const unsigned char *)at, length) ? 0 : length;
    char lower = (char)(*at | 0x20);
    return (lower >= 'a' && lower <= 'z') || strchr(DIGITS "_.", *at);
}

static struct word bare_word_at(const struct parser *parser, const char *start)
{
    struct word word = {start, 0};
    for (size_t length; (length = word_character(parser, start + word.length));)
        word.length += length;
    return word;
}

static bool read_word(struct parser *parser, const char *what, struct word *word)
{
    const char *start = parser->at;
    *word = bare_word_at(parser, start);
    if (is_quote(*start)) {
        const char *closing = strchr(start + 1, *start);
        while (closing && closing[1] == *start)
            closing = strchr(closing + 2, *start);
        if (!closing)
            return mistake(parser, start, "this quote is never closed");
        if (closing == start + 1)
            return mistake(parser, start, "%s cannot be empty", what);
        word->length = closing + 1 - start;
    }
    parser->at += word->length;
    return word->length || mistake(parser, start, "expected %s", what);
}

/* Without its quotes. NULL if the host is out of memory. */
static char *copy_word(struct word word)
{
    if (!is_quote(*word.start))
        return strndup(word.start, word.length);
    char *copy = malloc(word.length), *out = copy;
    if (!copy)
        return NULL;
    for (size_t i = 1; i + 1 < word.length; i += word.start[i] == *word.start ? 2 : 1)
        *out++ = word.start[i];
    *out = '\0';
    return copy;
}

static bool find_or_add_vertex(struct parser *parser, struct word word, int *vertex)
{
    struct named_pattern *pattern = parser->pattern;
    char *name = copy_word(word);
    for (*vertex = 0; name && *vertex < pattern->shape.vertices; ++*vertex) {
        if (strcmp(pattern->names[*vertex], name) == 0) {
            free(name);
            return true;
        }
    }
    return pattern_add_vertex(pattern, name, parser->err);
}

static bool read_label(struct parser *parser, int vertex)
{
    struct word word;
    if (!read_word(parser, "a label", &word))
        return false;
    char *label = copy_word(word), **known = &parser->pattern->labels[vertex];
    if (!label)
        return error_no_host_memory(parser->err);
    if (!*known) {
        *known = label;
        return true;
    }
    bool same = strcmp(*known, label) == 0;
    free(label);
    return same || mistake(parser, word.start, "this vertex already has the label %s",
                           quote_string(*known).text);
}

static bool read_vertex(struct parser *parser, int *vertex)
{
    struct word word;
    if (!read_word(parser, "a vertex", &word) || !find_or_add_vertex(parser, word, vertex))
        return false;
    skip(parser, BLANKS);
    if (*parser->at != ':')
        return true;
    parser->at++;
    skip(parser, BLANKS);
    return read_label(parser, *vertex);
}

/* NULL if none comes next. */
static const struct link *read_link(struct parser *parser)
{
    skip(parser, BLANKS);
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        if (strncmp(parser->at, links[i].text, strlen(links[i].text)) == 0) {
            parser->at += strlen(links[i].text);
            skip(parser, BLANKS LINE_BREAKS);
            return &links[i];
        }
    }
    return NULL;
}

static bool read_part(struct parser *parser)
{
    int left, right;
    if (!read_vertex(parser, &left))
        return false;
    for (const struct link *link; (link = read_link(parser)); left = right) {
        const char *place = parser->at;
        if (!read_vertex(parser, &right))
            return false;
        if (left == right)
            return mistake(parser, place,
                           "a vertex cannot be joined to itself: graphs have no loops");
        pattern_join(&parser->pattern->shape, left, right, link->forward);
        pattern_join(&parser->pattern->shape, right, left, link->backward);
    }
    return true;
}

static bool ends_part(const char *at)
{
    at += strspn(at, BLANKS);
    return !*at || strchr(",;" LINE_BREAKS, *at);
}

static bool ends_pattern(const char *at)
{
    return !at[strspn(at, ",;" BLANKS LINE_BREAKS)];
}

static size_t length_before_digits(struct word word)
{
    while (word.length && strchr(DIGITS, word.start[word.length - 1]))
        word.length--;
    return word.length;
}

/* The shape that a word such as "house", "clique4" or "clique" calls to mind, or NULL. */
static const struct shape *shape_of_word(struct word word)
{
    size_t letters = length_before_digits(word);
    const struct shape *shape = shape_find(word.start, letters);
    return shape && (shape->joins || letters == word.length) ? shape : NULL;
}

static bool read_parts(struct parser *parser)
{
    while (*parser->at) {
        struct word word = bare_word_at(parser, parser->at);
        if (shape_of_word(word) && ends_part(word.start + word.length))
            return mistake(parser, word.start,
                           "a shape's name must be the whole pattern; spell out its edges, or put "
                           "it in quotes if it is a vertex");
        if (!read_part(parser))
            return false;
        if (!ends_part(parser->at))
            return mistake(parser, parser->at,
                           "expected -, ->, <-, <-> or a comma; put a name in quotes if it holds "
                           "more than letters, digits, _ and .");
        skip(parser, BLANKS LINE_BREAKS);
        parser->at += *parser->at == ',' || *parser->at == ';';
        skip(parser, BLANKS LINE_BREAKS);
    }
    return true;
}

static bool draw_shape(struct parser *parser, const struct shape *shape, struct word word)
{
    uint64_t vertices = shape->vertices;
    if (shape->joins) {
        const char *digits = word.start + length_before_digits(word);
        if (digits == word.start + word.length)
            return mistake(parser, digits, "expected the number of vertices, as in %s5",
                           shape->name);
        vertices = strtoull(digits, NULL, 10);
        if (vertices < (uint64_t)shape->vertices)
            return mistake(parser, digits, "the smallest %s is %s%d: the number counts vertices",
                           shape->name, shape->name, shape->vertices);
        if (vertices > MAX_PATTERN_VERTICES)
            return error_set(parser->err, ERR_TOO_LARGE,
                             "the pattern %s passes the limit of %d vertices; match a smaller one",
                             quote(word.start, word.length).text, MAX_PATTERN_VERTICES);
    }
    for (int vertex = 0; vertex < (int)vertices; vertex++) {
        char name[] = {(char)('a' + vertex / ALPHABET - 1), (char)('a' + vertex % ALPHABET), '\0'};
        if (!pattern_add_vertex(parser->pattern, strdup(name + (vertex < ALPHABET)), parser->err))
            return false;
    }
    shape_draw(shape, (int)vertices, parser->pattern->shape.joined);
    return true;
}

/* Numbers and short words pass for vertices, except the textbook's K4, C5, P3, S4 and W5. */
static bool looks_like_shape(struct word word)
{
    size_t letters = length_before_digits(word);
    if (letters == 1 && word.length > 1 && strchr("kcpswKCPSW", *word.start))
        return true;
    return letters && count_characters(word.start, word.start + word.length) > LONGEST_LONE_VERTEX;
}

/* The family in a whole pattern such as "4-cycle" or "cycle-4", or NULL. */
static const struct shape *hyphenated_family(const struct parser *parser, struct word first)
{
    if (first.start[first.length] != '-')
        return NULL;
    struct word second = bare_word_at(parser, first.start + first.length + 1);
    bool number_first = length_before_digits(first) == 0;
    struct word name = number_first ? second : first, number = number_first ? first : second;
    const struct shape *shape = shape_find(name.start, name.length);
    bool whole = ends_pattern(second.start + second.length);
    return whole && shape && shape->joins && number.length && !length_before_digits(number) ? shape
                                                                                            : NULL;
}

static bool read_pattern(struct parser *parser)
{
    for (size_t length; *parser->at; parser->at += length)
        if (!(length = utf8_character_length(parser->at, parser->end - parser->at)))
            return mistake(parser, parser->at, "this is not UTF-8");
    parser->at = parser->text;
    skip(parser, BLANKS LINE_BREAKS);
    if (!*parser->at)
        return mistake(parser, parser->at,
                       "the pattern is empty; give a name such as triangle, or edges such as a-b");

    struct word first = bare_word_at(parser, parser->at);
    const struct shape *shape = hyphenated_family(parser, first);
    if (shape)
        return mistake(parser, first.start,
                       "write the size after the name, as in %s5, or put the words in quotes if "
                       "they are vertices",
                       shape->name);
    if (!ends_pattern(first.start + first.length))
        return read_parts(parser);
    if ((shape = shape_of_word(first)))
        return draw_shape(parser, shape, first);
    if (looks_like_shape(first))
        return mistake(parser, first.start,
                       "no shape has this name; try triangle, diamond, house, cliqueK, cycleK, "
                       "pathK or starK with K vertices, or edges such as a-b, b-c; put it in "
                       "quotes if it is a lone vertex");
    return read_parts(parser);
}

bool pattern_parse(struct named_pattern *pattern, const char *text, struct error *err)
{
    *pattern = (struct named_pattern){0};
    size_t length = strlen(text);
    if (length > MAX_PATTERN_TEXT_BYTES)
        return error_set(err, ERR_TOO_LARGE,
                         "the pattern's text has %zu bytes, and the limit is %d; shorten its names",
                         length, MAX_PATTERN_TEXT_BYTES);
    struct parser parser = {text, text + length, text, pattern, err};
    if (read_pattern(&parser))
        return true;
    pattern_free(pattern);
    return false;
}
