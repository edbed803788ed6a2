/* poll() cannot promise that the next read or write will not block, because the client holds the
 * other copy of the descriptor. So the call is simply made, with a timer signal aimed at this
 * thread that breaks it off now and then. */
#include "runtime/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* How long a stalled read or write can go without noticing that its job was stopped. */
enum { TICK_MS = 20 };

struct wait {
    const struct descriptor *on;
    timer_t ticker;
    double moved_at; /* When bytes last moved, by now_ms(). */
};

static void on_tick(int signal_number)
{
    (void)signal_number;
}

static void install_tick_handler(void)
{
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = on_tick}, NULL); /* No SA_RESTART. */
}

static bool wait_begin(struct wait *wait, const struct descriptor *on, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_tick_handler);
    if (!control_check(on->control, err))
        return false;

    *wait = (struct wait){.on = on, .moved_at = now_ms()};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_MONOTONIC, &event, &wait->ticker) != 0)
        return error_set(err, ERR_BUSY, "cannot set a timer: %s; retry", strerror(errno));
    struct timespec tick = {.tv_nsec = TICK_MS * 1000000L};
    timer_settime(wait->ticker, 0, &(struct itimerspec){tick, tick}, NULL);
    return true;
}

/* After a call that failed with errno: true if it is worth making again. */
static bool wait_again(struct wait *wait, short event, struct error *err)
{
    bool reading = event == POLLIN;
    if (errno == EAGAIN)
        poll(&(struct pollfd){.fd = wait->on->fd, .events = event}, 1, TICK_MS);
    else if (errno != EINTR)
        return error_set(err, reading ? ERR_BAD_INPUT : ERR_STORAGE, "cannot %s: %s",
                         reading ? "read the input" : "write the output", strerror(errno));
    if (now_ms() - wait->moved_at > wait->on->idle_ms)
        return error_set(err, ERR_TIMEOUT, "%s for %d ms; check the program at its other end",
                         reading ? "the input stayed silent" : "the output was not read",
                         wait->on->idle_ms);
    return control_check(wait->on->control, err);
}

bool descriptor_is_open_for(int fd, int access)
{
    int mode = fcntl(fd, F_GETFL) & (O_ACCMODE | O_PATH);
    return mode == access || mode == O_RDWR;
}

bool descriptor_read(const struct descriptor *from, void *buffer, size_t capacity, size_t *length,
                     struct error *err)
{
    struct wait wait;
    if (!wait_begin(&wait, from, err))
        return false;
    ssize_t got;
    do
        got = read(from->fd, buffer, capacity);
    while (got < 0 && wait_again(&wait, POLLIN, err));
    timer_delete(wait.ticker);
    *length = got < 0 ? 0 : (size_t)got;
    return got >= 0;
}

bool descriptor_write(const struct descriptor *to, const void *bytes, size_t length,
                      struct error *err)
{
    struct wait wait;
    if (!wait_begin(&wait, to, err))
        return false;
    bool ok = true;
    for (size_t written = 0; ok && written < length;) {
        ssize_t put = write(to->fd, (const char *)bytes + written, length - written);
        if (put < 0) {
            ok = wait_again(&wait, POLLOUT, err);
        } else {
            written += (size_t)put;
            wait.moved_at = now_ms();
            ok = control_check(to->control, err);
        }
    }
    timer_delete(wait.ticker);
    return ok;
}

bool descriptor_open(struct descriptor *opened, const char *path, int flags, struct error *err)
{
    struct wait wait;
    if (!wait_begin(&wait, opened, err))
        return false;
    bool reading = (flags & O_ACCMODE) == O_RDONLY;
    while ((opened->fd = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666)) < 0) {
        if (errno != EINTR) {
            enum error_kind kind = errno == ENOENT   ? ERR_NOT_FOUND
                                   : errno == EACCES ? ERR_DENIED
                                   : reading         ? ERR_BAD_INPUT
                                                     : ERR_STORAGE;
            error_set(err, kind, "cannot open %s: %s", quote_string(path).text, strerror(errno));
            if (kind == ERR_NOT_FOUND)
                error_name_missing(err, "file", path, strlen(path));
            break;
        }
        if (!wait_again(&wait, reading ? POLLIN : POLLOUT, err))
            break;
    }
    timer_delete(wait.ticker);
    return opened->fd >= 0;
}
