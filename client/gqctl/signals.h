/* Ending early, by a signal or at --max-time. The handlers tidy up and end the process; that closes
 * the socket, which is what cancels a job. */
#pragma once

#include <stdbool.h>

void signals_install(void);

/* Exits as timed out after `seconds`, whatever the program is blocked on. 0 lifts the limit. */
void signals_limit_time(double seconds, bool quietly);

/* A file to delete on the way out, or NULL. The string must last until the next call. */
void signals_guard_file(const char *path);

/* Whether there is a progress line to erase on the way out. */
void signals_guard_line(bool drawn);

#define ERASE_LINE "\r\033[K"
