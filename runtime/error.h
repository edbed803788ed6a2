/* How every layer reports failure: a kind for programs and a sentence for people. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum error_kind {
    ERR_NONE,
    ERR_INVALID_REQUEST,
    ERR_INVALID_PARAMS,
    ERR_NOT_FOUND,
    ERR_EXISTS,
    ERR_CONFLICT,
    ERR_BAD_INPUT,
    ERR_TOO_LARGE,
    ERR_OUT_OF_MEMORY,
    ERR_BUSY,
    ERR_DENIED,
    ERR_CANCELLED,
    ERR_TIMEOUT,
    ERR_DEVICE_FAULT,
    ERR_STORAGE,
};

struct error {
    enum error_kind kind;
    uint64_t line;              /* Of the input, from 1; 0 where there is none. */
    uint64_t needed, available; /* Bytes, for ERR_OUT_OF_MEMORY; needed is 0 where unknown. */
    const char *setting;        /* Static: the setting whose limit was met, or NULL. */
    const char *missing;        /* Static: for ERR_NOT_FOUND, the kind of thing, or NULL. */
    char name[256];             /* Of that thing; empty if it is too long to repeat. */
    char message[512];          /* Names the cause and what to do. */
};

/* These overwrite all of `err` and return false, so that a caller can return their result. */
bool error_set(struct error *err, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* ERR_BAD_INPUT, its message starting "line N: ". */
bool error_on_line(struct error *err, uint64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* ERR_OUT_OF_MEMORY: "<what> needs <needed>, but only <available> ...". */
bool error_over_budget(struct error *err, const char *what, uint64_t needed, uint64_t available);
/* ERR_OUT_OF_MEMORY for a failed malloc. */
bool error_no_host_memory(struct error *err);

/* Adds to the message, and keeps the rest. */
void error_append(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds to an error the setting whose limit caused it. Returns false. */
bool error_name_setting(struct error *err, const char *setting);
/* Adds to ERR_NOT_FOUND what was not found, such as a "graph" and its name. Returns false. */
bool error_name_missing(struct error *err, const char *missing, const char *name, size_t length);
/* Puts "<place>: " before the message of an error that is about the input. Returns false. */
bool error_name_place(struct error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The protocol's name for a kind, such as "bad_input". */
const char *error_kind_name(enum error_kind kind);

/* A user's text made fit for a message or a log line: in single quotes, cut short if long, with
 * control characters and bytes that are not UTF-8 escaped. Use as `quote(text, length).text`. */
struct quoted {
    char text[160];
};
struct quoted quote(const char *text, size_t length);
struct quoted quote_string(const char *text);
