#include "protocol/params.h"

#include "protocol/spelling.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_BYTES = 48 }; /* Of a user's text, once escaped. */

/* A sentence under construction, in the caller's buffer. It stays valid UTF-8 when it is cut. */
struct sentence {
    char *text;
    size_t size, length;
};

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static void say_bytes(struct sentence *why, const char *bytes, size_t length)
{
    if (why->length >= why->size)
        return;
    size_t room = why->size - why->length - 1;
    bool cut = length > room;
    if (cut)
        for (length = room; length > 0 && is_continuation(bytes[length]);)
            length--;
    memcpy(why->text + why->length, bytes, length);
    why->text[why->length + length] = '\0';
    why->length = cut ? why->size : why->length + length;
}

__attribute__((format(printf, 2, 3))) static void say(struct sentence *why, const char *format, ...)
{
    char piece[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    say_bytes(why, piece, strlen(piece));
}

/* The C0 or C1 control character that starts `text`, or -1. */
static int control_at(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x20 || bytes[0] == 0x7f)
        return bytes[0];
    return bytes[0] == 0xc2 && bytes[1] < 0xa0 ? bytes[1] : -1;
}

/* `text` is valid UTF-8, as everything from jansson is. */
static void say_quoted(struct sentence *why, const char *text, size_t length)
{
    say(why, "'");
    size_t at = 0, stop = why->length + SHOWN_BYTES;
    while (at < length && why->length < stop && why->length < why->size) {
        size_t size = 1;
        while (at + size < length && is_continuation(text[at + size]))
            size++;
        int control = control_at(text + at);
        if (control >= 0)
            say(why, "\\x%02x", control);
        else
            say_bytes(why, text + at, size);
        at += size;
    }
    say(why, at < length ? "...'" : "'");
}

static void say_given(struct sentence *why, const json_t *value)
{
    if (json_is_string(value)) {
        say(why, "the string ");
        say_quoted(why, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        say(why, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        say(why, "%.15g", json_real_value(value));
    } else if (json_is_array(value)) {
        say(why, "an array of length %zu", json_array_size(value));
    } else if (json_is_object(value)) {
        say(why, "an object of another form");
    } else {
        say(why, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
    }
}

static void say_wanted(struct sentence *why, const struct param *param)
{
    if (param_wordings[param->type].wanted) {
        say(why, "%s", param_wordings[param->type].wanted);
    } else if (param->type == PARAM_INTEGER) {
        say(why, "an integer from %" PRId64 " to %" PRId64, param->min, param->max);
    } else if (param->type == PARAM_REAL) {
        say(why, "a number that is at least %" PRId64, param->min);
        if (param->max)
            say(why, " and below %" PRId64, param->max);
    } else if (param->type == PARAM_NAME) {
        say(why, "a string of 1 to %d bytes without control characters", MAX_NAME_BYTES);
    } else if (param->type == PARAM_COLUMNS) {
        say(why, "an array of two %sheader names or positions from 0",
            param->max ? "" : "or three ");
    } else if (param->choices) {
        for (size_t i = 0; param->choices[i]; i++)
            say(why, "%s'%s'", i ? ", " : "one of ", param->choices[i]);
    } else {
        say(why, param->may_be_empty ? "a string" : "a string that is not empty");
    }
}

static bool whole_number(const json_t *value, int64_t *number)
{
    if (json_is_integer(value)) {
        *number = json_integer_value(value);
        return true;
    }
    double real = json_real_value(value);
    if (!json_is_real(value) || real < -0x1p63 || real >= 0x1p63)
        return false;
    *number = (int64_t)real;
    return (double)*number == real;
}

/* A NUL inside would make C read a shorter string than was checked. */
static bool is_text(const json_t *value)
{
    size_t length = json_string_length(value);
    return length > 0 && strlen(json_string_value(value)) == length;
}

int choice_index(const char *word, const char *const *choices)
{
    for (int index = 0; choices[index]; index++)
        if (strcmp(choices[index], word) == 0)
            return index;
    return -1;
}

static bool is_real_within(const json_t *value, const struct param *param)
{
    double real = json_number_value(value);
    return json_is_number(value) && real >= (double)param->min &&
           (!param->max || real < (double)param->max);
}

static bool is_name(const json_t *value)
{
    if (json_string_length(value) > MAX_NAME_BYTES || !is_text(value))
        return false;
    for (const char *at = json_string_value(value); *at; at++)
        if (control_at(at) >= 0)
            return false;
    return true;
}

static bool is_index(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0 &&
           json_integer_value(value) <= INT32_MAX;
}

static bool has_column_count(const struct param *param, const json_t *value)
{
    return json_array_size(value) == 2 || (json_array_size(value) == 3 && !param->max);
}

static const json_t *first_bad_column(const json_t *columns)
{
    const json_t *column;
    for (size_t i = 0; (column = json_array_get(columns, i)); i++)
        if (!is_text(column) && !is_index(column))
            break;
    return column;
}

/* The N of {"fd": F, "parts": N}, which is 1 if it is left out; 0 for any other value. */
static int descriptor_parts(const json_t *value)
{
    const json_t *parts = json_object_get(value, "parts");
    if (json_object_size(value) != (parts ? 2 : 1) || !is_index(json_object_get(value, "fd")))
        return 0;
    return !parts ? 1 : is_index(parts) ? (int)json_integer_value(parts) : 0;
}

static int descriptor_index(const json_t *value)
{
    return descriptor_parts(value) ? (int)json_integer_value(json_object_get(value, "fd")) : -1;
}

static bool is_memory(const json_t *value)
{
    return json_object_size(value) == 1 && json_is_true(json_object_get(value, "memory"));
}

static bool has_type(const struct param *param, const json_t *value)
{
    int64_t number;
    switch (param->type) {
    case PARAM_BOOLEAN:
        return json_is_boolean(value);
    case PARAM_INTEGER:
        return whole_number(value, &number) && number >= param->min && number <= param->max;
    case PARAM_REAL:
        return is_real_within(value, param);
    case PARAM_STRING:
        if (param->may_be_empty && json_is_string(value) && json_string_length(value) == 0)
            return true;
        return is_text(value) &&
               (!param->choices || choice_index(json_string_value(value), param->choices) >= 0);
    case PARAM_NAME:
        return is_name(value);
    case PARAM_ID:
        return json_is_integer(value) || json_is_string(value);
    case PARAM_COLUMNS:
        return has_column_count(param, value) && !first_bad_column(value);
    case PARAM_EDGES:
    case PARAM_LABELS:
    case PARAM_WEIGHTS:
    case PARAM_NUMBERS:
        return json_is_array(value) || descriptor_index(value) >= 0;
    case PARAM_GRAPH:
        return is_name(value) || descriptor_index(value) >= 0;
    case PARAM_PINS:
        return json_is_object(value);
    case PARAM_OUTPUT:
        return is_text(value) || is_memory(value) ||
               (descriptor_index(value) >= 0 && json_object_size(value) == 1);
    }
    return false;
}

static void suggest_choice(struct sentence *why, const char *const *choices, const char *word)
{
    struct guess guess = guess_begin(word);
    for (; *choices; choices++)
        guess_consider(&guess, *choices);
    if (guess.meant)
        say(why, "; did you mean '%s'?", guess.meant);
}

static bool check_value(const struct param *param, const json_t *value, struct sentence *why)
{
    if (value ? has_type(param, value) : !param->required)
        return true;
    say(why, "parameter '%s' %s ", param->name, value ? "must be" : "is missing; it must be");
    say_wanted(why, param);
    if (!value)
        return false;
    say(why, "; got ");
    if (param->type == PARAM_COLUMNS && has_column_count(param, value)) {
        say_given(why, first_bad_column(value));
        say(why, " as a column");
    } else {
        say_given(why, value);
    }
    if (param->choices && is_text(value))
        suggest_choice(why, param->choices, json_string_value(value));
    return false;
}

static bool check_known(const struct method *method, const char *name, struct sentence *why)
{
    if (method_param(method, name))
        return true;
    say(why, "unknown parameter ");
    say_quoted(why, name, strlen(name));
    struct guess guess = guess_begin(name);
    const struct param *param;
    for (size_t i = 0; (param = method_param_at(method, i)); i++)
        guess_consider(&guess, param->name);
    if (guess.meant)
        say(why, "; did you mean '%s'? %s takes ", guess.meant, method->name);
    else
        say(why, "; %s takes ", method->name);
    for (size_t i = 0; (param = method_param_at(method, i)); i++)
        say(why, "%s%s", i ? ", " : "", param->name);
    return false;
}

static bool check_descriptor(const struct param *param, const json_t *params, struct sentence *why)
{
    int index = param_descriptor(params, param->name);
    if (index < 0 || param->type == PARAM_PINS) /* A pattern's vertex may be called fd. */
        return true;
    int64_t count = param_integer(params, "fds", 0);
    int64_t last = (int64_t)index + param_parts(params, param->name) - 1;
    if (last < count)
        return true;
    say(why,
        "parameter '%s' refers to descriptor %" PRId64 ", but 'fds' is %" PRId64
        "; send the descriptors with the request, give their number as 'fds' and count from 0",
        param->name, last, count);
    return false;
}

static bool check_alternative(const struct param *param, const json_t *params, struct sentence *why)
{
    if (!param->alternative ||
        !param_value(params, param->name) != !param_value(params, param->alternative))
        return true;
    say(why, "give exactly one of '%s' and '%s'", param->name, param->alternative);
    return false;
}

bool params_check(const struct method *method, const json_t *params, char *why, size_t why_size)
{
    struct sentence sentence = {.size = why_size};
    sentence.text = why;
    /* Some JSON-RPC libraries write [] for a call without arguments. */
    bool is_empty_array = json_is_array(params) && json_array_size(params) == 0;
    if (params && !json_is_object(params) && !is_empty_array) {
        say(&sentence, "'params' must be an object, with parameters by name; got ");
        say_given(&sentence, params);
        return false;
    }
    /* Names come first: a misspelt one explains a missing one. jansson's iterators lack const. */
    json_t *object = (json_t *)params;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!check_known(method, json_object_iter_key(at), &sentence))
            return false;
    const struct param *param;
    for (size_t i = 0; (param = method_param_at(method, i)); i++)
        if (!check_value(param, param_value(params, param->name), &sentence))
            return false;
    for (size_t i = 0; (param = method_param_at(method, i)); i++)
        if (!check_descriptor(param, params, &sentence) ||
            !check_alternative(param, params, &sentence))
            return false;
    return true;
}

json_t *param_value(const json_t *params, const char *name)
{
    json_t *value = json_object_get(params, name);
    return json_is_null(value) ? NULL : value;
}

const char *param_string(const json_t *params, const char *name)
{
    return json_string_value(param_value(params, name));
}

int64_t param_integer(const json_t *params, const char *name, int64_t fallback)
{
    int64_t number;
    return whole_number(param_value(params, name), &number) ? number : fallback;
}

double param_real(const json_t *params, const char *name, double fallback)
{
    const json_t *value = param_value(params, name);
    return value ? json_number_value(value) : fallback;
}

bool param_flag(const json_t *params, const char *name)
{
    return json_is_true(param_value(params, name));
}

int param_word(const json_t *params, const char *name, const char *const *words, int fallback)
{
    const char *word = param_string(params, name);
    int index = word ? choice_index(word, words) : -1;
    return index < 0 ? fallback : index;
}

int param_descriptor(const json_t *params, const char *name)
{
    return descriptor_index(param_value(params, name));
}

int param_parts(const json_t *params, const char *name)
{
    return descriptor_parts(param_value(params, name));
}

bool param_is_memory(const json_t *params, const char *name)
{
    return is_memory(param_value(params, name));
}

static bool is_selected(const struct result_table *table, const json_t *params)
{
    if (table->unless && param_flag(params, table->unless))
        return false;
    if (!table->when)
        return true;
    const json_t *value = param_value(params, table->when);
    const char *word = json_is_false(value) ? "false" : json_string_value(value);
    return table->equals ? word && strcmp(word, table->equals) == 0 : value != NULL;
}

bool method_lists(const struct method *method, const json_t *params)
{
    return method->lists_unless && !param_value(params, method->lists_unless);
}

const struct result_table *method_table(const struct method *method, const json_t *params)
{
    for (const struct result_table *table = method->tables; table && table->columns; table++)
        if (is_selected(table, params))
            return table;
    return NULL;
}
