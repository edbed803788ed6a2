#include "client/gqctl/progress.h"

#include "client/gqctl/signals.h"
#include "client/gqctl/text.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double delay_seconds = 0.3;
static const char filled[] = "##############################";

enum { BAR_WIDTH = sizeof filled - 1 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

struct progress_bar progress_start(void)
{
    return (struct progress_bar){.started = now()};
}

/* A line that wrapped could not be redrawn. */
static size_t fit_to_terminal(size_t length)
{
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known && length >= size.ws_col ? size.ws_col - 1U : length;
}

bool progress_update(const json_t *progress, void *context)
{
    struct progress_bar *bar = context;
    double elapsed = now() - bar->started;
    const char *phase = json_string_value(json_object_get(progress, "phase"));
    if (elapsed < delay_seconds || !phase)
        return true;

    char line[128];
    if (json_number_value(json_object_get(progress, "total")) > 0) {
        double fraction =
            fmin(fmax(json_number_value(json_object_get(progress, "fraction")), 0), 1);
        double percent = fraction * 100; /* Below 1, it shows how hopeless a search is. */
        snprintf(line, sizeof line, "%-9s [%-*.*s] %3.3g%%  %.1f s", phase, BAR_WIDTH,
                 (int)(fraction * BAR_WIDTH), filled, percent < 1 ? percent : floor(percent),
                 elapsed);
    } else {
        snprintf(line, sizeof line, "%-9s %.1f s", phase, elapsed);
    }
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
