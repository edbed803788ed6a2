#include "client/gqctl/progress.h"

#include "client/gqctl/signals.h"
#include "client/gqctl/text.h"
#include "client/lib/deadline.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* So that a short job does not flash a bar. */
static const double delay_seconds = 0.3;
static const char filled[] = "########################";

enum { BAR_WIDTH = sizeof filled - 1 };

struct progress_bar progress_start(void)
{
    return (struct progress_bar){.started_ms = monotonic_ms()};
}

/* A line that wrapped could not be redrawn. */
static size_t fit_to_terminal(size_t length)
{
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known && length >= size.ws_col ? size.ws_col - 1U : length;
}

static struct forecast follow(struct progress_bar *bar, const char *phase, struct reading reading)
{
    if (strncmp(bar->phase, phase, sizeof bar->phase - 1) != 0) {
        snprintf(bar->phase, sizeof bar->phase, "%s", phase);
        bar->pace = (struct pace){0};
    }
    return pace_note(&bar->pace, reading);
}

static void describe(FILE *line, const char *phase, struct reading reading,
                     struct forecast forecast)
{
    fprintf(line, "%-9s ", phase);
    if (reading.total > 0) {
        double fraction = fmin(fmax(reading.done / reading.total, 0), 1);
        double percent = fraction * 100; /* Below 1, it shows how hopeless a search is. */
        fprintf(line, "[%-*.*s] %3.3g%%  ", BAR_WIDTH, (int)(fraction * BAR_WIDTH), filled,
                percent < 1 ? percent : floor(percent));
    } else if (reading.done > 0 && strcmp(phase, "reading") == 0) { /* Bytes from a pipe. */
        fprintf(line, "%s  ", amount_of_bytes(reading.done).text);
        if (forecast.per_second >= 0)
            fprintf(line, "%s/s  ", amount_of_bytes(forecast.per_second).text);
    }
    fputs(amount_of_ms(reading.seconds * 1000).text, line);
    if (forecast.seconds_left >= 0) /* An iterative job may converge early. */
        fprintf(line, ", %s %s left", strcmp(phase, "iterating") == 0 ? "at most" : "about",
                amount_of_ms(ceil(forecast.seconds_left) * 1000).text);
}

bool progress_update(const json_t *progress, void *context)
{
    struct progress_bar *bar = context;
    const char *phase = json_string_value(json_object_get(progress, "phase"));
    if (!phase)
        return true;
    struct reading reading = {(double)(monotonic_ms() - bar->started_ms) / 1000,
                              json_number_value(json_object_get(progress, "done")),
                              json_number_value(json_object_get(progress, "total"))};
    struct forecast forecast = follow(bar, phase, reading);
    char line[128] = "";
    FILE *draft = reading.seconds < delay_seconds ? NULL : fmemopen(line, sizeof line - 1, "w");
    if (!draft)
        return true;
    describe(draft, phase, reading, forecast);
    fclose(draft);
    bar->drawn = true;
    signals_guard_line(true);
    fputs(ERASE_LINE, stderr);
    text_write(stderr, line, fit_to_terminal(strlen(line)));
    fflush(stderr);
    return true;
}

void progress_finish(struct progress_bar *bar)
{
    if (!bar->drawn)
        return;
    fputs(ERASE_LINE, stderr);
    fflush(stderr);
    bar->drawn = false;
    signals_guard_line(false);
}
