#include "runtime/error.h"

#include "runtime/utf8.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The message goes out as JSON, so cutting it must not leave half a character. */
static void append_message(struct error *err, const char *format, va_list arguments)
{
    size_t length = strlen(err->message), at = 0, size;
    vsnprintf(err->message + length, sizeof err->message - length, format, arguments);
    length = strlen(err->message);
    while ((size = utf8_character_length(err->message + at, length - at)))
        at += size;
    err->message[at] = '\0';
}

bool error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    struct error fresh = {.kind = kind}; /* The arguments may point into `err`. */
    va_list arguments;
    va_start(arguments, format);
    append_message(&fresh, format, arguments);
    va_end(arguments);
    *err = fresh;
    return false;
}

bool error_on_line(struct error *err, uint64_t line, const char *format, ...)
{
    struct error fresh = {.kind = ERR_BAD_INPUT, .line = line};
    if (line)
        snprintf(fresh.message, sizeof fresh.message, "line %" PRIu64 ": ", line);
    va_list arguments;
    va_start(arguments, format);
    append_message(&fresh, format, arguments);
    va_end(arguments);
    *err = fresh;
    return false;
}

bool error_over_budget(struct error *err, const char *what, uint64_t needed, uint64_t available)
{
    const double mebibyte = 1 << 20;
    error_set(err, ERR_OUT_OF_MEMORY,
              "%s needs %" PRIu64 " bytes (%.1f MiB), but only %" PRIu64 " (%.1f MiB) are to be "
              "had; drop a graph or give the daemon more memory",
              what, needed, (double)needed / mebibyte, available, (double)available / mebibyte);
    err->needed = needed;
    err->available = available;
    return false;
}

bool error_no_host_memory(struct error *err)
{
    return error_set(err, ERR_OUT_OF_MEMORY, "the host is out of memory; drop a graph or retry");
}

void error_append(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_message(err, format, arguments);
    va_end(arguments);
}

bool error_name_setting(struct error *err, const char *setting)
{
    error_append(err, " (setting %s)", setting);
    err->setting = setting;
    return false;
}

bool error_name_missing(struct error *err, const char *missing, const char *name, size_t length)
{
    err->missing = missing;
    snprintf(err->name, sizeof err->name, "%.*s", length < sizeof err->name ? (int)length : 0,
             name);
    return false;
}

bool error_name_place(struct error *err, const char *format, ...)
{
    if (err->kind != ERR_BAD_INPUT && err->kind != ERR_NOT_FOUND)
        return false;
    struct error old = *err;
    err->message[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    append_message(err, format, arguments);
    va_end(arguments);
    error_append(err, ": %s", old.message);
    return false;
}

const char *error_kind_name(enum error_kind kind)
{
    static const char *const names[] = {
        [ERR_NONE] = "none",
        [ERR_INVALID_REQUEST] = "invalid_request",
        [ERR_INVALID_PARAMS] = "invalid_params",
        [ERR_NOT_FOUND] = "not_found",
        [ERR_EXISTS] = "exists",
        [ERR_CONFLICT] = "conflict",
        [ERR_BAD_INPUT] = "bad_input",
        [ERR_TOO_LARGE] = "too_large",
        [ERR_OUT_OF_MEMORY] = "out_of_memory",
        [ERR_BUSY] = "busy",
        [ERR_DENIED] = "denied",
        [ERR_CANCELLED] = "cancelled",
        [ERR_TIMEOUT] = "timeout",
        [ERR_DEVICE_FAULT] = "device_fault",
        [ERR_STORAGE] = "storage",
    };
    return names[kind];
}

/* C0, DEL or C1, for a well-formed character. */
static bool is_control(const char *character)
{
    const unsigned char *bytes = (const unsigned char *)character;
    return bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

/* Escapes go byte by byte: what is left of a C1 character is not UTF-8, so it is escaped too. */
struct quoted quote(const char *text, size_t length)
{
    struct quoted quoted = {"'"};
    size_t in = 0, out = 1;
    while (in < length && out + sizeof "\\xff...'" <= sizeof quoted.text) {
        unsigned char byte = (unsigned char)text[in];
        size_t size = utf8_character_length(text + in, length - in);
        if (size == 0 || is_control(text + in)) {
            out += (size_t)(byte == '\t' ? sprintf(quoted.text + out, "\\t")
                                         : sprintf(quoted.text + out, "\\x%02x", byte));
            in++;
        } else {
            memcpy(quoted.text + out, text + in, size);
            in += size;
            out += size;
        }
    }
    strcpy(quoted.text + out, in < length ? "...'" : "'");
    return quoted;
}

struct quoted quote_string(const char *text)
{
    return quote(text, strlen(text));
}
