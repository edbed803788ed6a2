/* Moves lines over the socket. Every wait also reads into the inbox, so the daemon is never left
 * blocked on a reply while the client is blocked on a request. */
#include "client/lib/handle.h"
#include "protocol/enclosure.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

static bool check_connected(struct gqd *gqd)
{
    return gqd->socket >= 0 ||
           gqd_fail(gqd, "disconnected", "there is no connection to the daemon");
}

static bool lose_connection(struct gqd *gqd, int cause)
{
    gqd_hang_up(gqd);
    if (cause == EPIPE || cause == ECONNRESET)
        return gqd_fail(gqd, "disconnected", "the daemon closed the connection");
    return gqd_fail(gqd, "disconnected", "the connection failed: %s", strerror(cause));
}

static bool file_whole_lines(struct gqd *gqd)
{
    const char *line;
    size_t length;
    while (framer_next(&gqd->framer, false, &line, &length) == FRAME_LINE) {
        if (gqd->trace)
            gqd->trace(false, line, length, gqd->trace_context);
        json_error_t error;
        json_t *value = json_loadb(line, length, JSON_ALLOW_NUL, &error);
        if (!value)
            return gqd_fail(gqd, "bad_reply", "the reply is not JSON: %s", error.text);
        if (!gqd_inbox_add(gqd, value))
            return false;
    }
    return true;
}

static bool keep_descriptors(struct gqd *gqd, const struct msghdr *message)
{
    const struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS) {
        size_t size = header->cmsg_len - CMSG_LEN(0);
        memcpy(gqd->arrived + gqd->arrived_count, CMSG_DATA(header), size);
        gqd->arrived_count += size / sizeof(int);
    }
    return !(message->msg_flags & MSG_CTRUNC) ||
           gqd_fail(
               gqd, "too_many_files",
               "a table's memory files were lost on arrival, because this process has too few free "
               "descriptors; close some files, or raise the limit (ulimit -n)");
}

/* Only an unfinished line may have descriptors waiting. Others would go to the wrong reply. */
static bool check_none_stray(struct gqd *gqd, char last_byte)
{
    return gqd->arrived_count <= (last_byte == '\n' ? 0 : MAX_REQUEST_FDS) ||
           gqd_fail(gqd, "bad_reply", "descriptors came that no reply announces");
}

enum reading { READ_SOME, READ_NOTHING, READ_FAILED };

/* Never blocks. A failure hangs up, since a message may have been lost. */
static enum reading read_once(struct gqd *gqd)
{
    size_t size;
    char *space = framer_space(&gqd->framer, &size);
    if (!space) {
        gqd_hang_up(gqd);
        gqd_fail_no_memory(gqd);
        return READ_FAILED;
    }
    union enclosure control;
    struct msghdr message = {.msg_iov = &(struct iovec){space, size},
                             .msg_iovlen = 1,
                             .msg_control = control.bytes,
                             .msg_controllen = sizeof control.bytes};
    ssize_t count = recvmsg(gqd->socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return READ_NOTHING;
    if (count <= 0) {
        lose_connection(gqd, count == 0 ? EPIPE : errno);
        return READ_FAILED;
    }
    framer_filled(&gqd->framer, count);
    if (keep_descriptors(gqd, &message) && file_whole_lines(gqd) &&
        check_none_stray(gqd, space[count - 1]))
        return READ_SOME;
    gqd_hang_up(gqd);
    return READ_FAILED;
}

/* Waits once, for input or for `events`. */
static bool wait_and_read(struct gqd *gqd, short events, struct deadline *deadline)
{
    int wait_ms;
    if (!deadline_next_wait(deadline, &wait_ms))
        return gqd_fail(gqd, "deadline", "the daemon did not answer in time");
    struct pollfd watched = {.fd = gqd->socket, .events = POLLIN | events};
    if (poll(&watched, 1, wait_ms) < 0)
        return errno == EINTR || lose_connection(gqd, errno);
    return !(watched.revents & ~POLLOUT) || read_once(gqd) != READ_FAILED;
}

bool gqd_await(struct gqd *gqd, struct message *const *link, struct deadline *deadline)
{
    while (!*link)
        if (!check_connected(gqd) || !wait_and_read(gqd, 0, deadline))
            return *link != NULL; /* A bad line does not undo the good ones before it. */
    return true;
}

static ssize_t send_once(int fd, const char *bytes, size_t length, const int *fds, size_t fd_count)
{
    union enclosure control;
    struct iovec parts[] = {{(char *)bytes, length}, {"\n", 1}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    if (fd_count > 0)
        enclose(&message, &control, fds, fd_count);
    return sendmsg(fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static bool fail_to_send(struct gqd *gqd, int cause)
{
    if (cause == EBADF)
        return gqd_fail(gqd, "invalid_params", "a descriptor to be sent is not open");
    enum reading reading = READ_SOME;
    while (reading == READ_SOME)
        reading = read_once(gqd);
    return lose_connection(gqd, cause);
}

bool gqd_transmit(struct gqd *gqd, const char *line, size_t length, const int *fds, size_t fd_count,
                  struct deadline *deadline)
{
    if (fd_count > MAX_REQUEST_FDS)
        return gqd_fail(gqd, "invalid_params", "a request takes at most %d descriptors, not %zu",
                        MAX_REQUEST_FDS, fd_count);
    if (!check_connected(gqd))
        return false;
    if (gqd->trace)
        gqd->trace(true, line, length, gqd->trace_context);
    for (size_t sent = 0; sent <= length;) {
        /* The descriptors travel with the first byte. */
        ssize_t count =
            send_once(gqd->socket, line + sent, length - sent, fds, sent ? 0 : fd_count);
        if (count >= 0) {
            sent += count;
        } else if (errno != EAGAIN && errno != EINTR) {
            return fail_to_send(gqd, errno);
        } else if (!wait_and_read(gqd, POLLOUT, deadline)) {
            if (sent > 0)
                gqd_hang_up(gqd);
            return false;
        }
    }
    return true;
}

bool gqd_send_line(struct gqd *gqd, const char *line, size_t length, int timeout_ms)
{
    struct deadline deadline = deadline_after(timeout_ms);
    return gqd_transmit(gqd, line, length, NULL, 0, &deadline);
}

bool gqd_finish(struct gqd *gqd)
{
    return check_connected(gqd) &&
           (shutdown(gqd->socket, SHUT_WR) == 0 || fail_to_send(gqd, errno));
}

json_t *gqd_receive(struct gqd *gqd, int timeout_ms)
{
    struct deadline deadline = deadline_after(timeout_ms);
    gqd_offer_table(gqd, NULL);
    return gqd_await(gqd, &gqd->inbox, &deadline) ? gqd_inbox_take(gqd, &gqd->inbox) : NULL;
}
