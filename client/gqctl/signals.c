#include "client/gqctl/signals.h"

#include "client/gqctl/status.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static const char *_Atomic guarded_file;
static atomic_bool line_drawn, time_out_quietly;

static void write_to_stderr(const char *text)
{
    /* Nothing can be done about a failure. */
    (void)!write(STDERR_FILENO, text, strlen(text));
}

static void tidy_up(void)
{
    const char *path = guarded_file;
    if (path)
        unlink(path);
    if (line_drawn)
        write_to_stderr(ERASE_LINE);
}

/* Dying by the signal, not by exit(), is what makes a shell stop its loop too. */
static void die_by(int number)
{
    tidy_up();
    signal(number, SIG_DFL);
    raise(number);
}

static void time_out(int number)
{
    (void)number;
    tidy_up();
    if (!time_out_quietly)
        write_to_stderr("gqctl: timed out: --max-time has passed\n");
    _exit(STATUS_TIMED_OUT);
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void signals_install(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        /* nohup, and a script's background commands, ignore some of these on purpose. */
        struct sigaction inherited;
        if (sigaction(endings[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            handle(endings[i], die_by);
    }
    handle(SIGPIPE, die_by);
}

void signals_limit_time(double seconds, bool quietly)
{
    enum { MICROSECONDS = 1000000 };
    long long total = (long long)ceil(fmin(seconds, INT32_MAX) * MICROSECONDS);
    struct itimerval timer = {.it_value = {total / MICROSECONDS, total % MICROSECONDS}};
    time_out_quietly = quietly;
    handle(SIGALRM, time_out);
    setitimer(ITIMER_REAL, &timer, NULL);
}

void signals_guard_file(const char *path)
{
    guarded_file = path;
}

void signals_guard_line(bool drawn)
{
    line_drawn = drawn;
}
