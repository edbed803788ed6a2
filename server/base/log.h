/* Lines on standard error, with their priorities if that is the journal. Any thread.
 *
 * Control characters are escaped, so no text can begin a line of its own. Pass users' text through
 * quote() all the same, so that a reader sees where it ends. */
#pragma once

#include <stdbool.h>
#include <syslog.h>

/* Before there are other threads. */
void log_open(void);
/* Lines less urgent than `priority` are dropped. */
void log_set_level(int priority);
bool log_is_enabled(int priority);

/* `priority` is LOG_ERR, LOG_WARNING, LOG_NOTICE, LOG_INFO or LOG_DEBUG. */
void log_at(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_error(...) log_at(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_at(LOG_WARNING, __VA_ARGS__)
#define log_notice(...) log_at(LOG_NOTICE, __VA_ARGS__)
