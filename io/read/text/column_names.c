#include "io/read/text/column_names.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_NAME = 40 };

/* Lists of words, each followed by a space. Pairs are for the source and the target. */
static const char *const plain_words[2] = {"source src from origin orig ",
                                           "target tgt trg dst dest destination to "};
static const char *const loose_words[2] = {
    "start parent sender caller citing follower subject payer ",
    "end child receiver recipient callee cited followee followed sink object payee "};
static const char *const number_words[2] = {"1 a ", "2 b "};
static const char vertex_words[] = "id node vertex name label key code index user account address "
                                   "ip airport station city page ";
static const char *const letters[2] = {"u ", "v "};
static const char row_words[] = "id index idx row no key edge edgeid rowid unnamed0 ";
static const char attribute_words[] =
    "weight count value date time timestamp year type relation rating ";
static const char label_words[] =
    "type class category kind group colour color community cluster role tag ";
static const char weight_words[] =
    "w wt wgt value val count cost amount strength score capacity distance dist length frequency "
    "freq probability prob share pagerank personalization personalisation ";
static const char seed_words[] = "seed seeds ids nodes vertices names ";

/* Lower case, without blanks and punctuation, and with the usual words for those of neo4j. Empty if
 * it is too long to be a usual name. */
struct simple_name {
    char text[LONGEST_NAME + 1];
};

static struct simple_name simplify(struct field field)
{
    struct simple_name name = {0};
    if (field.length && memmem(field.text, field.length, ":START_ID", strlen(":START_ID")))
        return (struct simple_name){"source"};
    if (field.length && memmem(field.text, field.length, ":END_ID", strlen(":END_ID")))
        return (struct simple_name){"target"};
    for (size_t in = 0, out = 0; field.length <= LONGEST_NAME && in < field.length; in++) {
        char byte = field.text[in];
        if (byte >= 'A' && byte <= 'Z')
            name.text[out++] = (char)(byte - 'A' + 'a');
        else if ((byte >= 'a' && byte <= 'z') || is_digit(byte) || byte & 0x80)
            name.text[out++] = byte;
    }
    return name;
}

/* The length of the longest of `words` that `text` starts with. */
static size_t leading_word(const char *text, const char *words)
{
    size_t longest = 0;
    for (size_t length; *words; words += length + 1) {
        length = strcspn(words, " ");
        if (length > longest && strncmp(text, words, length) == 0)
            longest = length;
    }
    return longest;
}

static bool is_one_of(const char *text, const char *words)
{
    return *text && leading_word(text, words) == strlen(text);
}

static const char *skip_vertex_words(const char *text)
{
    for (size_t length; (length = leading_word(text, vertex_words));)
        text += length;
    return text;
}

/* Whether it is one of `words` with nothing round it but words such as "node" and "id". */
static bool is_built_on(const char *text, const char *words)
{
    text = skip_vertex_words(text);
    size_t length = leading_word(text, words);
    return length && !*skip_vertex_words(text + length);
}

enum naming end_naming(const char *name, size_t end)
{
    if (is_one_of(name, plain_words[end]))
        return NAMED_PLAINLY;
    if (is_built_on(name, plain_words[end]))
        return NAMED_AT_LENGTH;
    if (is_built_on(name, loose_words[end]))
        return NAMED_LOOSELY;
    if (leading_word(name, vertex_words) && is_built_on(name, number_words[end]))
        return NAMED_BY_NUMBER;
    return is_one_of(name, letters[end]) ? NAMED_BY_LETTER : NAMED_NOT;
}

static void consider(struct named_column *best, enum naming naming, uint32_t position)
{
    if (naming > best->naming)
        *best = (struct named_column){.naming = naming, .position = position};
    else if (naming && naming == best->naming)
        best->has_rival = true;
}

enum naming label_naming(const char *name, size_t part)
{
    size_t length = strlen(name), ending = strlen("label");
    if (is_one_of(name, "label labels "))
        return part == 1 ? NAMED_PLAINLY : NAMED_NOT;
    if (length > ending && strcmp(name + length - ending, "label") == 0)
        return part == 1 ? NAMED_AT_LENGTH : NAMED_NOT;
    if (part == 1)
        return is_built_on(name, label_words) ? NAMED_LOOSELY : NAMED_NOT;
    if (is_one_of(name, "id node vertex nodeid vertexid "))
        return NAMED_PLAINLY;
    return *skip_vertex_words(name) ? NAMED_NOT : NAMED_LOOSELY;
}

enum naming weight_naming(const char *name, size_t part)
{
    if (part == 0)
        return is_built_on(name, seed_words) ? NAMED_LOOSELY : label_naming(name, part);
    if (is_one_of(name, "weight weights "))
        return NAMED_PLAINLY;
    if (is_one_of(name, "edgeweight linkweight ") || is_built_on(name, "weight "))
        return NAMED_AT_LENGTH;
    return is_one_of(name, weight_words) ? NAMED_LOOSELY : NAMED_NOT;
}

int find_usual_names(const struct table_kind *kind, const struct row *header,
                     struct named_column found[2])
{
    found[0] = found[1] = (struct named_column){0};
    struct row row = row_again(header);
    for (struct field field; row_next(&row, &field);) {
        struct simple_name name = simplify(field);
        for (size_t part = 0; name.text[0] && !is_digit(name.text[0]) && part < 2; part++)
            consider(&found[part], kind->naming(name.text, part), row.fields - 1);
    }
    return (found[0].naming > NAMED_NOT) + (found[1].naming > NAMED_NOT);
}

char *put_column_name(char *at, const char *name, size_t length)
{
    *at++ = '"';
    for (size_t i = 0; i < length; i++)
        *at++ = name[i] == '"' ? '\'' : name[i];
    return stpcpy(at, "\",");
}

struct row row_of_column_names(char *start, char *end)
{
    end -= end > start;
    *end++ = '\n';
    return row_measure(&(struct lines){start, end, 0}, ',');
}

bool is_known_id(const struct table_kind *kind, struct field field, size_t end)
{
    char room[MAX_ID_TEXT_BYTES];
    struct id id;
    uint32_t vertex;
    return kind->known && field_to_prefixed_id(field, kind->options->prefixes[end], room, &id) &&
           ids_find(kind->known, id, &vertex);
}

size_t chosen_columns(const struct read_options *options)
{
    return options->has_columns ? 2U + (options->weighted && options->has_weight_column) : 0;
}

bool chooses_by_name(const struct read_options *options)
{
    for (size_t i = 0; i < chosen_columns(options); i++)
        if (options->columns[i].name)
            return true;
    return false;
}

bool names_columns(const struct table_kind *kind, const struct row *row)
{
    struct named_column found[2];
    for (size_t i = 0; i < chosen_columns(kind->options); i++)
        if (kind->options->columns[i].name &&
            !find_name(row, kind->options->columns[i].name).naming)
            return false;
    return chooses_by_name(kind->options) || find_usual_names(kind, row, found) == 2;
}

struct named_column find_weight_name(const struct row *header, const uint32_t ends[2])
{
    struct named_column found = {0};
    struct row row = row_again(header);
    for (struct field field; row_next(&row, &field);)
        if (row.fields - 1 != ends[0] && row.fields - 1 != ends[1])
            consider(&found, weight_naming(simplify(field).text, 1), row.fields - 1);
    return found;
}

struct named_column find_name(const struct row *header, const char *name)
{
    struct named_column found = {0};
    struct row row = row_again(header);
    for (struct field field; row_next(&row, &field);)
        if (field_is_word(field, name))
            consider(&found, memcmp(field.text, name, field.length) ? NAMED_LOOSELY : NAMED_PLAINLY,
                     row.fields - 1);
    return found;
}

bool looks_like_code(struct field name)
{
    size_t digits = 0;
    for (size_t i = 0; i < name.length; i++)
        digits += is_digit(name.text[i]);
    return digits > 1 || (digits && is_digit(*name.text)) ||
           (name.length > 2 && strspn(name.text, "0123456789abcdefABCDEF") >= name.length);
}

bool names_row_number(struct field name)
{
    return name.length == 0 || field_is_word(name, "#") ||
           is_one_of(simplify(name).text, row_words);
}

bool names_attribute(struct field name)
{
    return is_one_of(simplify(name).text, attribute_words);
}

bool use_chosen_columns(const struct row *header, const struct table_kind *kind,
                        uint32_t columns[3], struct error *err)
{
    const char *parameter = kind->value ? "label_columns" : "columns";
    for (size_t i = 0; i < chosen_columns(kind->options); i++) {
        struct column_choice choice = kind->options->columns[i];
        if (choice.name && !header)
            return error_set(err, ERR_INVALID_PARAMS,
                             "%s names %s, but the input has no names; give positions from 0",
                             parameter, quote_string(choice.name).text);
        struct named_column found = {NAMED_PLAINLY, choice.position, false};
        found = choice.name ? find_name(header, choice.name) : found;
        if (!found.naming || found.has_rival) {
            error_set(err, ERR_INVALID_PARAMS,
                      "%s column is named %s in %s; correct %s, or give positions from 0",
                      found.naming ? "more than one" : "no", quote_string(choice.name).text,
                      quote_line(header->start).text, parameter);
            return header->line && error_on_line(err, header->line, "%s", err->message);
        }
        columns[i] = found.position;
        if ((i > 0 && columns[i] == columns[0]) || (i > 1 && columns[i] == columns[1]))
            return error_set(err, ERR_INVALID_PARAMS,
                             "%s gives one column twice; choose different ones", parameter);
    }
    return true;
}

bool check_positions(const struct table_kind *kind, const uint32_t columns[3], uint64_t count,
                     const char *what, struct error *err)
{
    for (size_t i = 0; i < chosen_columns(kind->options); i++)
        if (columns[i] >= count)
            return error_set(err, ERR_INVALID_PARAMS,
                             "%scolumns asks for position %u, but %s has %" PRIu64
                             " columns, counted from 0",
                             kind->value ? "label_" : "", columns[i], what, count);
    return true;
}
