#pragma once

/* One line on standard error. Pass users' text through quote() first. Any thread. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
