#include "client/gqctl/request.h"

#include "client/gqctl/command.h"
#include "protocol/extensions.h"
#include "protocol/params.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DIGITS "0123456789"

enum { MAX_POSITION_DIGITS = 9 }; /* A longer number can only be a column's name. */

enum status request_set(struct request *request, const char *key, json_t *value)
{
    return json_object_set_new(request->params, key, value) == 0 ? STATUS_DONE : fail_no_memory();
}

static enum status fail_encoding(const char *key, const char *text)
{
    return fail(STATUS_USAGE, "the value of %s, '%s', is not UTF-8", key, text);
}

static enum status set_string(struct request *request, const char *key, const char *text)
{
    json_t *value = json_string(text);
    return value ? request_set(request, key, value) : fail_encoding(key, text);
}

static enum status set_json_or_string(struct request *request, const char *key, const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    return value ? request_set(request, key, value) : set_string(request, key, text);
}

/* People write .85, which JSON does not allow. */
static enum status set_real(struct request *request, const char *key, const char *text)
{
    char *end;
    double real = strtod(text, &end);
    return end > text && !*end && isfinite(real) ? request_set(request, key, json_real(real))
                                                 : set_json_or_string(request, key, text);
}

enum status request_set_path(struct request *request, const char *key, const char *path)
{
    if (path[0] == '/' || path[0] == '\0')
        return set_string(request, key, path);
    char *directory = getcwd(NULL, 0), *absolute;
    if (!directory)
        return fail(STATUS_USAGE, "cannot find the current directory: %s", strerror(errno));
    int length = asprintf(&absolute, "%s/%s", directory, path);
    free(directory);
    if (length < 0)
        return fail_no_memory();
    enum status status = set_string(request, key, absolute);
    free(absolute);
    return status;
}

enum status request_set_descriptor(struct request *request, const char *key, int fd)
{
    if (request->fd_count == MAX_REQUEST_FDS)
        return fail(STATUS_USAGE, "a request takes at most %d files", MAX_REQUEST_FDS);
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0); /* A converter must not keep another's pipe open. */
    if (copy < 0)
        return fail(STATUS_FAILED, "cannot pass %s: %s", key, strerror(errno));
    request->fds[request->fd_count] = copy;
    return request_set(request, key, json_pack("{si}", "fd", (int)request->fd_count++));
}

/* Only the foreground job may read a terminal, and the daemon is not that. Takes `terminal`. */
static int copy_typed_text(int terminal)
{
    int copy = memfd_create("typed", 0);
    char line[BUFSIZ];
    ssize_t length = -1;
    while (copy >= 0 && (length = read(terminal, line, sizeof line)) > 0 &&
           write(copy, line, (size_t)length) == length)
        ;
    close(terminal);
    if (length == 0 && lseek(copy, 0, SEEK_SET) == 0)
        return copy;
    if (copy >= 0)
        close(copy);
    return -1;
}

static const char standard_input[] = "standard input";

static enum status set_file(struct request *request, const char *key, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? standard_input : path;
    for (size_t i = 0; is_stdin && i < request->fd_count; i++)
        if (request->file_names[i] == standard_input)
            return fail(STATUS_USAGE, "standard input is given twice; give %s as a file", key);
    int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY);
    if (fd >= 0 && isatty(fd))
        fd = copy_typed_text(fd);
    if (fd < 0)
        return fail(STATUS_USAGE, "cannot open %s: %s", name, strerror(errno));
    enum status status = request_set_descriptor(request, key, fd);
    if (status == STATUS_DONE)
        request->file_names[request->fd_count - 1] = name;
    close(fd);
    return status;
}

const char *request_file_name(const struct request *request, const char *key)
{
    int index = param_descriptor(request->params, key);
    return index >= 0 && (size_t)index < request->fd_count ? request->file_names[index] : NULL;
}

static enum status set_bulk(struct request *request, const struct param *param, const char *text)
{
    const char *key = param->name, *example = param_wordings[param->type].example;
    if (text[0] == '@')
        return set_file(request, key, text + 1);
    json_error_t error;
    json_t *value = json_loads(text, 0, &error);
    if (!value)
        return fail(STATUS_USAGE, "%s wants @FILE, or JSON such as %s: %s", key, example,
                    error.text);
    return request_set(request, key, value);
}

static enum status set_columns(struct request *request, const char *key, const char *text)
{
    if (text[0] == '[')
        return set_json_or_string(request, key, text);
    json_t *columns = json_array();
    enum status status = request_set(request, key, columns);
    for (const char *at = text; status == STATUS_DONE; at++) {
        size_t length = strcspn(at, ",");
        bool is_position =
            length > 0 && length <= MAX_POSITION_DIGITS && strspn(at, DIGITS) == length;
        json_t *column =
            is_position ? json_integer(strtol(at, NULL, 10)) : json_stringn(at, length);
        if (json_array_append_new(columns, column) != 0)
            status = fail_encoding(key, text);
        at += length;
        if (*at == '\0')
            break;
    }
    return status;
}

/* Takes `id`, which may be NULL. A vertex that is named again gets a list. */
static bool add_pin(json_t *pins, const char *name, size_t length, json_t *id)
{
    json_t *earlier = json_object_getn(pins, name, length);
    if (json_is_array(earlier))
        return json_array_append_new(earlier, id) == 0;
    return json_object_setn_new(pins, name, length,
                                earlier ? json_pack("[Oo]", earlier, id) : id) == 0;
}

/* Ids go as strings, which name the same vertices as the integers do. */
static enum status set_pins(struct request *request, const char *key, const char *text)
{
    if (text[0] == '{')
        return set_json_or_string(request, key, text);
    json_t *pins = json_object();
    enum status status = request_set(request, key, pins);
    for (const char *at = text; status == STATUS_DONE; at++) {
        size_t length = strcspn(at, ","), name_length = strcspn(at, "=,");
        if (name_length == 0 || name_length + 1 >= length)
            return fail(STATUS_USAGE, "%s wants VERTEX=ID,... or JSON such as {\"a\":7}; got '%s'",
                        key, text);
        json_t *id = json_stringn(at + name_length + 1, length - name_length - 1);
        if (!add_pin(pins, at, name_length, id))
            status = fail_encoding(key, text);
        at += length;
        if (*at == '\0')
            break;
    }
    return status;
}

static enum status set_typed(struct request *request, const char *key, const char *text)
{
    if (json_object_get(request->params, key))
        return fail(STATUS_USAGE, "%s is given twice", key);
    const struct param *param = request->method ? method_param(request->method, key) : NULL;
    if (!param)
        return strcmp(key, "graph") == 0 ? set_string(request, key, text)
                                         : set_json_or_string(request, key, text);
    const struct param *as_file = command_file_alternative(request->method, param);
    if (as_file && text[0] == '@')
        return set_typed(request, as_file->name, text);
    switch (param->type) {
    case PARAM_BOOLEAN:
    case PARAM_INTEGER:
        break;
    case PARAM_REAL:
        return set_real(request, key, text);
    case PARAM_STRING:
    case PARAM_NAME:
        return strcmp(key, "path") == 0 ? request_set_path(request, key, text)
                                        : set_string(request, key, text);
    case PARAM_ID: /* A string names the same vertex as the integer does. */
        return set_string(request, key, text);
    case PARAM_COLUMNS:
        return set_columns(request, key, text);
    case PARAM_EDGES:
    case PARAM_WEIGHTS:
    case PARAM_NUMBERS:
        return set_bulk(request, param, text);
    case PARAM_LABELS:
        return text[0] == '[' ? set_bulk(request, param, text)
                              : set_file(request, key, text + (text[0] == '@'));
    case PARAM_GRAPH:
        return text[0] == '@' ? set_file(request, key, text + 1) : set_string(request, key, text);
    case PARAM_PINS:
        return set_pins(request, key, text);
    case PARAM_OUTPUT:
        if (text[0] == '@' || strcmp(text, "-") == 0)
            return fail(STATUS_USAGE, "%s wants a path; to pass a file, use -o FILE or -o -", key);
        return request_set_path(request, key, text);
    }
    return set_json_or_string(request, key, text);
}

/* The length of KEY in KEY=VALUE, or 0 for any other word, such as ./year=2024/edges.csv. */
static size_t key_length(const char *word)
{
    size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-" DIGITS);
    return word[length] == '=' ? length : 0;
}

static enum status take_keyed(struct request *request, const char *word)
{
    size_t length = key_length(word);
    char *key = strndup(word, length);
    enum status status = key ? set_typed(request, key, word + length + 1) : fail_no_memory();
    free(key);
    return status;
}

static const struct param *first_missing_argument(const struct request *request)
{
    const struct param *param;
    for (size_t i = 0; (param = command_argument(request->method, i)); i++) {
        bool is_replaced =
            param->alternative && json_object_get(request->params, param->alternative);
        if (!is_replaced && !json_object_get(request->params, param->name))
            break;
    }
    return param;
}

static enum status fail_usage(const struct request *request, const char *problem, const char *word)
{
    return fail(STATUS_USAGE, "%s '%s'; usage: gqctl %s [KEY=VALUE]...", problem, word,
                command_synopsis(request->method).text);
}

static enum status take_bare(struct request *request, const char *word)
{
    /* Most methods start with a graph; beyond that there is no guessing. */
    if (!request->method)
        return json_object_get(request->params, "graph") ? command_fail_unknown(request->name)
                                                         : set_string(request, "graph", word);
    const struct param *param = first_missing_argument(request);
    if (!param)
        return fail_usage(request, "unexpected argument", word);
    return command_argument_is_file(param) ? set_file(request, param->name, word)
                                           : set_typed(request, param->name, word);
}

static bool has_unknown_key(const struct request *request)
{
    const char *key;
    json_t *value;
    json_object_foreach (request->params, key, value)
        if (!method_param(request->method, key))
            return true;
    return false;
}

/* A misspelt key may be the missing one, and the daemon's refusal says so better. */
static enum status check_complete(const struct request *request)
{
    const struct param *missing = first_missing_argument(request);
    return missing && !has_unknown_key(request) ? fail_usage(request, "missing", missing->name)
                                                : STATUS_DONE;
}

static enum status take_file_option(struct request *request, struct file_option option)
{
    if (request->method && !method_param(request->method, option.key))
        return fail(STATUS_USAGE, "--%s goes with the command 'update'", option.key);
    if (json_object_get(request->params, option.key))
        return fail(STATUS_USAGE, "%s is given twice", option.key);
    return set_file(request, option.key, option.path);
}

/* The daemon gets only a descriptor, so it cannot see the file's extension. */
static enum status name_format(struct request *request)
{
    const char *format = NULL;
    const struct param *param, *first = NULL;
    for (size_t i = 0; request->method && (param = method_param_at(request->method, i)); i++) {
        const char *name = request_file_name(request, param->name);
        if (!name || !param->format_param || param_value(request->params, param->format_param))
            continue;
        if (first && extension_input_format(name) != format) /* One format serves every file. */
            return fail(STATUS_USAGE,
                        "%s and %s seem to have different formats; send them in two updates",
                        first->name, param->name);
        first = param;
        format = extension_input_format(name);
    }
    return format ? set_string(request, first->format_param, format) : STATUS_DONE;
}

enum status request_parse(struct request *request, const struct options *options)
{
    const char *const *words = options->words;
    size_t word_count = options->word_count;
    const struct method *method = command_find(words[0]);
    *request = (struct request){
        .name = method ? method->name : words[0], .method = method, .params = json_object()};
    enum status status = request->params ? STATUS_DONE : fail_no_memory();
    /* Any other unknown name may be a method of a newer daemon. */
    if (!method && !strchr(words[0], '.') && command_guess(words[0]))
        return command_fail_unknown(words[0]);
    /* Keys go first, so that bare words fill only the places they leave. */
    for (size_t i = 1; i < word_count && status == STATUS_DONE; i++)
        if (key_length(words[i]) > 0)
            status = take_keyed(request, words[i]);
    for (size_t i = 0; i < options->file_count && status == STATUS_DONE; i++)
        status = take_file_option(request, options->files[i]);
    for (size_t i = 1; i < word_count && status == STATUS_DONE; i++)
        if (key_length(words[i]) == 0)
            status = take_bare(request, words[i]);
    if (status == STATUS_DONE)
        status = name_format(request);
    bool is_short_command = method && !strchr(words[0], '.');
    return status == STATUS_DONE && is_short_command ? check_complete(request) : status;
}

void request_close_descriptors(struct request *request)
{
    for (size_t i = 0; i < request->fd_count; i++) {
        if (request->fds[i] >= 0)
            close(request->fds[i]);
        request->fds[i] = -1;
    }
}

void request_free(struct request *request)
{
    json_decref(request->params);
    request_close_descriptors(request);
}

static bool is_named_by(const struct param *param, const char *message)
{
    bool holds_rows = command_argument_is_file(param) || param->type == PARAM_LABELS ||
                      param->type == PARAM_WEIGHTS;
    return holds_rows && strncmp(message, param->name, strlen(param->name)) == 0;
}

/* A message starts with the parameter's name, unless it is about the method's first input. */
const char *request_file_at_fault(const struct request *request, const char *message)
{
    const struct param *param, *first_input = NULL;
    for (size_t i = 0; request->method && (param = method_param_at(request->method, i)); i++) {
        if (is_named_by(param, message))
            return request_file_name(request, param->name);
        if (!first_input && (command_argument_is_file(param) || param->type == PARAM_GRAPH))
            first_input = param;
    }
    return first_input ? request_file_name(request, first_input->name) : NULL;
}

/* A parameter's value is left for the daemon to judge, so this is laxer than method_table(). */
bool request_has_table(const struct request *request)
{
    const json_t *params = request->params;
    if (!request->method || json_object_get(params, "output") || param_flag(params, "explain"))
        return false;
    for (const struct result_table *table = request->method->tables; table && table->columns;
         table++)
        if (!table->when || strcmp(table->when, "output") == 0 ||
            json_object_get(params, table->when))
            return true;
    return false;
}
