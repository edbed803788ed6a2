#include "io/read/layout/separator.h"

#include "io/read/layout/header.h"
#include "runtime/arithmetic.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { TABS, COMMAS, SEMICOLONS, BARS, BLANKS, CANDIDATES };
static const char candidates[CANDIDATES] = {'\t', ',', ';', '|', SEPARATOR_BLANKS};

/* Sums over rows, in which the first few count for less because they may be titles. */
struct evidence {
    uint64_t split;     /* Into two fields or more. */
    uint64_t edge_like; /* Split in a way that chance would hardly give. */
    uint64_t telling;   /* The same if it is most of those that are split, else 0. */
    uint64_t irregular; /* With an unusual number of fields, from the first split row on. */
    uint64_t loose;     /* The same, less any that are better skipped than split at blanks. */
    bool has_header;
};

struct quoted separator_name(char separator)
{
    if (separator == '\t')
        return (struct quoted){"tabs"};
    return separator == SEPARATOR_BLANKS ? (struct quoted){"blanks"} : quote(&separator, 1);
}

static bool parse_separator(const char *given, char *separator, struct error *err)
{
    *separator = given[0];
    if (strcmp(given, "tab") == 0 || strcmp(given, "\\t") == 0)
        *separator = '\t';
    else if (strcmp(given, "whitespace") == 0)
        *separator = SEPARATOR_BLANKS;
    else if (strlen(given) != 1 || *given & 0x80 || *given == '"' || is_line_end(*given) ||
             is_digit(*given))
        return error_set(
            err, ERR_INVALID_PARAMS,
            "separator %s cannot be used; give tab, whitespace, or one ASCII character "
            "that is not a digit, a double quote or a line end",
            quote_string(given).text);
    return true;
}

/* Two numbers, or two ids and then what a comma would split: attributes or a decimal comma. */
static bool is_edge_like(const struct row *row, uint32_t margin)
{
    if (row_numbers(row, (uint32_t[]){margin, margin + 1}) == 2)
        return true;
    struct field third = row_field(row, margin + 2);
    return third.length && row->separator != ',' &&
           (third.text[0] == '{' || (field_is_number(third) && field_holds(third, ',')));
}

/* By lines, so that a row with line ends in quotes weighs what another reading's many rows do. */
static uint64_t row_weight(const struct sample *sample, const struct row *row)
{
    uint64_t weight = 0, top = sample->lines.number;
    for (uint64_t place = row->line - top + 1; place <= row->rest.number - top; place++)
        weight += smaller(place, MOST_TITLE_ROWS);
    return weight;
}

static struct evidence gather_evidence(const struct sample *sample)
{
    struct evidence evidence = {.has_header = find_named_header(sample) != NULL};
    for (const struct row *row = sample->rows; row < sample->end; row++) {
        uint64_t weight = row_weight(sample, row);
        /* A quote may be open only because the sample ends. */
        if (row->filled >= 2 && row->fault != ROW_TEXT_AFTER_QUOTE) {
            evidence.split += weight;
            evidence.edge_like += is_edge_like(row, sample->margin) ? weight : 0;
        }
        if (evidence.split && row->fields != sample->usual_fields) {
            struct lines start = {row->start, row->rest.end, row->line};
            evidence.irregular += weight;
            if (!sample->kind->options->skips_bad_rows ||
                (row->filled < 2 &&
                 row_measure(&start, SEPARATOR_BLANKS).width == sample->usual_width))
                evidence.loose += weight;
        }
    }
    evidence.telling = evidence.edge_like * 2 > evidence.split ? evidence.edge_like : 0;
    return evidence;
}

/* Positive if `a` is the better reading, 0 if nothing tells. `a` comes later among the candidates.
 * Ids often hold blanks and seldom hold tabs, which settles most ties. */
static int compare(const struct evidence *evidence, size_t a, size_t b)
{
    const struct evidence *x = &evidence[a], *y = &evidence[b];
    if (x->has_header != y->has_header)
        return x->has_header ? 1 : -1;
    if (x->telling != y->telling)
        return x->telling > y->telling ? 1 : -1;
    if (a == BLANKS) /* Tabs on some rows and spaces on others. */
        return b == TABS && !x->irregular && x->split > y->split ? 1 : -1;
    if (x->split != y->split)
        return x->split > y->split ? 1 : -1;
    if (b == TABS)
        return -1;
    return (x->irregular < y->irregular) - (x->irregular > y->irregular);
}

static bool choose(const struct evidence *evidence, const struct table_kind *kind, char *separator,
                   struct error *err)
{
    /* Blanks would close up an empty field of a regular TSV, and make an id of the next one. */
    const struct evidence *tabs = &evidence[TABS];
    bool regular_tabs = !tabs->loose && (tabs->edge_like || tabs->has_header);

    uint64_t most_split = 1;
    for (size_t i = 0; i < CANDIDATES; i++)
        most_split = evidence[i].split > most_split ? evidence[i].split : most_split;
    size_t best = CANDIDATES, rival = CANDIDATES;
    for (size_t i = 0; i < CANDIDATES; i++) {
        /* A blank label leaves its row unsplit. */
        bool is_rare =
            evidence[i].split * 2 < most_split && !(kind->value && evidence[i].has_header);
        if (is_rare || (i == BLANKS && best == TABS && regular_tabs))
            continue;
        int order = best == CANDIDATES ? 1 : compare(evidence, i, best);
        best = order > 0 ? i : best;
        rival = order >= 0 ? i : rival; /* The last to do as well as the best. */
    }
    *separator = best == CANDIDATES ? *separator : candidates[best];
    return rival == best ||
           error_set(err, ERR_BAD_INPUT, "the rows could be split at %s or at %s; %s%s",
                     separator_name(*separator).text, separator_name(candidates[rival]).text,
                     kind->value ? "start the file with a header of id and " : "give separator",
                     kind->value ? kind->value : "");
}

bool take_separator_line(struct lines *lines, char *separator)
{
    if (lines->at == lines->end)
        return false;
    const char *at = line_content(lines);
    bool quoted = *at == '"';
    at += quoted;
    if (strncasecmp(at, "sep=", strlen("sep=")) != 0)
        return false;
    at += strlen("sep=");
    if (!(is_blank(*at) || ispunct((unsigned char)*at)) || (quoted && at[1] != '"') ||
        !is_line_end(at[1 + quoted]))
        return false;
    *separator = *at;
    lines_skip(lines);
    return true;
}

bool sample_with_separator(struct sample *sample, const struct table_kind *kind,
                           const struct lines *lines, const char *given, struct error *err)
{
    struct evidence evidence[CANDIDATES] = {0};
    char separator = SEPARATOR_BLANKS;
    for (size_t i = 0; !given && i < CANDIDATES; i++) {
        if (i == BLANKS || memchr(lines->at, candidates[i], (size_t)(lines->end - lines->at))) {
            sample_take(sample, kind, lines, candidates[i]);
            evidence[i] = gather_evidence(sample);
            if (kind->value && sample->end > sample->rows &&
                sample->rows[0].fields > 1) /* As in "7,". */
                separator = candidates[i];
        }
    }
    if (given ? !parse_separator(given, &separator, err) : !choose(evidence, kind, &separator, err))
        return false;
    sample_take(sample, kind, lines, separator);
    return true;
}
