/* Exit statuses, and the messages that go with them. */
#pragma once

#include "client/lib/gqd.h"

/* The last three are curl's. */
enum status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1, /* The daemon refused, or the output could not be written. */
    STATUS_USAGE = 2,
    STATUS_NO_CONNECTION = 7,
    STATUS_TIMED_OUT = 28,
};

/* From now on, only mistakes of usage are reported. */
void silence_failures(void);
bool failures_are_silent(void);

/* Prints one line on stderr, with control characters escaped, and returns `status`. */
enum status fail(enum status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
enum status fail_no_memory(void);

/* Reports the handle's last error. `input_name` is the file that the request passed, or NULL. */
enum status fail_as_client(const struct gqd *gqd, const char *input_name);
