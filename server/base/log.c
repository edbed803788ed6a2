#include "server/base/log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_TEXT_BYTES = 1000, ESCAPE_BYTES = sizeof "\\xff" - 1 };

static bool is_journal;
static _Atomic int level = LOG_INFO;

/* The variable is inherited by programs whose output goes elsewhere, so it must match. */
void log_open(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat stream;
    if (!journal || fstat(STDERR_FILENO, &stream) != 0)
        return;
    char ours[64];
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)stream.st_dev, (uintmax_t)stream.st_ino);
    is_journal = strcmp(journal, ours) == 0;
}

void log_set_level(int priority)
{
    level = priority;
}

bool log_is_enabled(int priority)
{
    return priority <= level;
}

void log_at(int priority, const char *format, ...)
{
    if (!log_is_enabled(priority))
        return;
    char text[MAX_TEXT_BYTES], line[sizeof "gqd: \n" + ESCAPE_BYTES * sizeof text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char *end = line + (is_journal ? sprintf(line, "<%d>", priority) : sprintf(line, "gqd: "));
    for (const char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at))
            end += sprintf(end, "\\x%02x", *at);
        else
            *end++ = *at;
    *end++ = '\n';
    fwrite(line, 1, (size_t)(end - line), stderr);
}
