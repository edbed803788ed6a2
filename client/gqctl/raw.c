/* Requests go out unchecked, so there is no telling exactly how many replies are due. Instead the
 * writing side is shut, and the daemon hangs up when it has answered everything. */
#include "client/gqctl/raw.h"

#include "client/gqctl/connection.h"
#include "client/gqctl/json_text.h"
#include "client/gqctl/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct text {
    char *bytes;
    size_t length;
};

static enum status copy_file(FILE *copy, const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    char block[BUFSIZ];
    for (size_t size; file && (size = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, size, copy);
    enum status status = STATUS_DONE;
    if (!file || ferror(file))
        status = fail(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
    if (file && file != stdin)
        fclose(file);
    return status;
}

/* Every -d in turn, each ending in a line feed. */
static enum status gather(const struct options *options, struct text *text)
{
    FILE *stream = open_memstream(&text->bytes, &text->length);
    if (!stream)
        return fail_no_memory();
    enum status status = STATUS_DONE;
    for (size_t i = 0; i < options->data_count && status == STATUS_DONE; i++) {
        if (options->data[i][0] == '@')
            status = copy_file(stream, options->data[i] + 1);
        else
            fputs(options->data[i], stream);
        fputc('\n', stream);
    }
    bool ok = !ferror(stream);
    return fclose(stream) == 0 && ok ? status : fail_no_memory();
}

static bool must_be_answered(const json_t *request)
{
    for (size_t i = 0; i < json_array_size(request); i++)
        if (json_object_get(json_array_get(request, i), "id"))
            return true;
    return !request || json_object_get(request, "id");
}

/* The length of the line that starts `bytes`, which end in a line feed. If a JSON text starts there
 * and spans several lines, they are first joined in place. */
static size_t take_line(char *bytes, size_t length, bool *is_answered)
{
    json_error_t error;
    json_t *request = json_loadb(
        bytes, length, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    for (int i = 0; request && i < error.position; i++)
        if (bytes[i] == '\n')
            bytes[i] = ' ';
    *is_answered = must_be_answered(request);
    json_decref(request);
    return (char *)memchr(bytes, '\n', length) - bytes;
}

/* Returns the fewest replies that a daemon in good health will send. */
static size_t send_all(struct gqd *gqd, struct text *text, bool *all_sent)
{
    size_t due = 0;
    *all_sent = true;
    for (size_t at = 0; *all_sent && at < text->length;) {
        size_t blanks = strspn(text->bytes + at, " \t\r");
        if (text->bytes[at + blanks] == '\n') {
            at += blanks + 1;
            continue;
        }
        bool is_answered;
        size_t length = take_line(text->bytes + at, text->length - at, &is_answered);
        *all_sent = gqd_send_line(gqd, text->bytes + at, length, NO_TIMEOUT);
        due += is_answered;
        at += length + 1;
    }
    *all_sent = *all_sent && gqd_finish(gqd);
    return due;
}

static const json_t *first_error(const json_t *message)
{
    const json_t *error = json_object_get(message, "error");
    for (size_t i = 0; !error && i < json_array_size(message); i++)
        error = json_object_get(json_array_get(message, i), "error");
    return error;
}

/* Replies bound for a file are thrown away with it, so the reason must be given here. */
static enum status fail_with_reply(const json_t *error, const struct output *output)
{
    const char *message = json_string_value(json_object_get(error, "message"));
    return output->stream == stdout ? STATUS_FAILED
                                    : fail(STATUS_FAILED, "%s", message ? message : "refused");
}

static enum status converse(struct gqd *gqd, struct text *text, const struct output *output)
{
    bool all_sent;
    size_t due = send_all(gqd, text, &all_sent), replies = 0;
    enum status status = STATUS_DONE;
    for (json_t *message; (message = gqd_receive(gqd, NO_TIMEOUT)); json_decref(message)) {
        json_text_write(output->stream, message);
        fflush(output->stream);
        replies += !json_object_get(message, "method");
        const json_t *error = first_error(message);
        if (error)
            status = fail_with_reply(error, output);
    }
    if (strcmp(gqd_error_kind(gqd), "disconnected") != 0)
        return fail_as_client(gqd, NULL);
    if (status == STATUS_DONE && (!all_sent || replies < due))
        return fail(STATUS_NO_CONNECTION, "the daemon hung up before it had answered everything");
    return status;
}

enum status raw_exchange(struct gqd *gqd, const struct options *options)
{
    struct text text = {0};
    struct output output = {0};
    enum status status = gather(options, &text);
    if (status == STATUS_DONE)
        status = output_open_for(&output, options->output, OUTPUT_RESULT);
    if (status == STATUS_DONE)
        status = connection_open(gqd, options);
    if (status == STATUS_DONE)
        status = converse(gqd, &text, &output);
    free(text.bytes);
    return output_close(&output, status);
}
