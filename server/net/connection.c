/* The socket is polled directly. libuv's streams neither report descriptors that the kernel had
 * to drop, nor see a hang-up while they are not reading. */
#include "server/net/connection.h"

#include "protocol/enclosure.h"
#include "runtime/arithmetic.h"
#include "server/base/limits.h"
#include "server/loop/timer.h"

#include <errno.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    VECTORS_PER_SEND = 64,
    DELIVERY_POLL_MS = 50,   /* No event tells that the peer has read what was sent. */
    LEAST_SEND_CHARGE = 512, /* The kernel's own bytes for a send, which SIOCOUTQ includes. */
};

struct connection {
    uv_poll_t poll;
    int fd;
    int watched_events;
    void (*on_event)(void *owner);
    void *owner;

    struct framer framer;
    struct budget *budget;
    size_t counted_bytes;
    bool wants_input, input_ended, lost_fds;
    int fds[MAX_QUEUED_FDS];
    size_t fd_count, shed_fds;

    struct message unsent;
    size_t fds_in_flight, most_fds_of_a_send;
    struct timer *delivery_poll; /* While there are any. */
    bool hung_up;
};

static void on_poll(uv_poll_t *poll, int status, int events);

/* Asking for urgent data, which no client sends, keeps the socket watched for a hang-up: libuv
 * reports one as whatever events were asked for. */
static void watch(struct connection *connection)
{
    int events = connection->hung_up ? 0 : UV_PRIORITIZED;
    if (connection->wants_input && !connection->input_ended)
        events |= UV_READABLE;
    if (connection->unsent.bytes)
        events |= UV_WRITABLE;
    if (events != connection->watched_events)
        uv_poll_start(&connection->poll, events, on_poll);
    connection->watched_events = events;
}

static void hang_up(struct connection *connection)
{
    connection->hung_up = true;
    message_clear(&connection->unsent);
    shutdown(connection->fd, SHUT_RDWR);
}

static void queue_fds(struct connection *connection, struct msghdr *header)
{
    connection->lost_fds |= (header->msg_flags & MSG_CTRUNC) != 0;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part)) {
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
            continue;
        for (size_t at = 0; CMSG_LEN(at) < part->cmsg_len; at += sizeof(int)) {
            int fd;
            memcpy(&fd, CMSG_DATA(part) + at, sizeof fd);
            if (connection->fd_count < MAX_QUEUED_FDS) {
                connection->fds[connection->fd_count++] = fd;
            } else {
                close(fd);
                connection->lost_fds = true;
            }
        }
    }
}

static void receive(struct connection *connection)
{
    struct iovec space;
    if (!(space.iov_base = framer_space(&connection->framer, &space.iov_len))) {
        connection->input_ended = true;
        framer_free(&connection->framer);
        hang_up(connection);
        return;
    }
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(MAX_QUEUED_FDS * sizeof(int))];
    struct msghdr header = {.msg_iov = &space,
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    ssize_t got = recvmsg(connection->fd, &header, MSG_CMSG_CLOEXEC);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (got > 0) {
        queue_fds(connection, &header);
        framer_filled(&connection->framer, (size_t)got);
    }
    if (connection->lost_fds)
        framer_free(&connection->framer);
    connection->input_ended = got <= 0 || connection->lost_fds;
    connection->wants_input = false;
}

/* A peer that pipelines may never empty the socket, so what is in it bounds the unread sends. */
static void check_delivery(struct connection *connection)
{
    int unread = 0;
    if (!connection->fds_in_flight)
        return;
    ioctl(connection->fd, SIOCOUTQ, &unread);
    size_t sends = divide_up((size_t)unread, LEAST_SEND_CHARGE);
    connection->fds_in_flight =
        smaller(connection->fds_in_flight, sends * connection->most_fds_of_a_send);
    if (!connection->fds_in_flight) {
        connection->most_fds_of_a_send = 0;
        timer_cancel(&connection->delivery_poll);
    }
}

static void on_delivery_poll(void *context)
{
    struct connection *connection = context;
    size_t before = connection->fds_in_flight;
    check_delivery(connection);
    if (connection->fds_in_flight < before)
        connection->on_event(connection->owner);
}

static void note_in_flight(struct connection *connection, size_t fds)
{
    connection->fds_in_flight += fds;
    connection->most_fds_of_a_send = larger(connection->most_fds_of_a_send, fds);
    if (!connection->delivery_poll)
        connection->delivery_poll = timer_start(connection->poll.loop, DELIVERY_POLL_MS,
                                                DELIVERY_POLL_MS, on_delivery_poll, connection);
}

static void enclose_parcel(struct msghdr *header, union enclosure *control,
                           const struct parcel *parcel)
{
    int fds[MAX_REQUEST_FDS];
    for (size_t i = 0; i < parcel->count; i++)
        fds[i] = parcel->parts[i].fd;
    enclose(header, control, fds, parcel->count);
}

/* One call moves at most a socket's buffer, so a large reply cannot monopolise the loop. */
static void send_some(struct connection *connection)
{
    struct iovec vectors[VECTORS_PER_SEND];
    struct msghdr header = {.msg_iov = vectors};
    header.msg_iovlen = message_peek(&connection->unsent, vectors, VECTORS_PER_SEND);
    union enclosure control;
    const struct parcel *parcel = message_parcel(&connection->unsent);
    if (parcel)
        enclose_parcel(&header, &control, parcel);
    check_delivery(connection);
    ssize_t sent = sendmsg(connection->fd, &header, MSG_NOSIGNAL);
    if (sent > 0 && parcel)
        note_in_flight(connection, parcel->count);
    if (sent >= 0)
        message_consume(&connection->unsent, (size_t)sent);
    else if (errno != EAGAIN && errno != EINTR)
        hang_up(connection);
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct connection *connection = poll->data;
    if (status < 0) { /* libuv has stopped watching. Reading takes the error off the socket. */
        connection->watched_events = 0;
        events = UV_READABLE | UV_PRIORITIZED;
    }
    check_delivery(connection);
    if (events & UV_PRIORITIZED)
        hang_up(connection);
    if (events & UV_WRITABLE && connection->unsent.bytes)
        send_some(connection);
    if (events & UV_READABLE && connection->wants_input && !connection->input_ended)
        receive(connection);
    connection->on_event(connection->owner);
    if (!uv_is_closing((uv_handle_t *)poll))
        watch(connection);
}

struct connection *connection_open(uv_loop_t *loop, int fd, struct budget *budget,
                                   void (*on_event)(void *owner), void *owner)
{
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection || uv_poll_init(loop, &connection->poll, fd) != 0) {
        free(connection);
        close(fd);
        return NULL;
    }
    connection->poll.data = connection;
    connection->fd = fd;
    connection->on_event = on_event;
    connection->owner = owner;
    connection->budget = budget;
    connection->wants_input = true;
    watch(connection);
    return connection;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void connection_close(struct connection *connection)
{
    uv_close((uv_handle_t *)&connection->poll, on_closed);
    close(connection->fd);
    timer_cancel(&connection->delivery_poll);
    for (size_t i = 0; i < connection->fd_count; i++)
        if (connection->fds[i] >= 0)
            close(connection->fds[i]);
    framer_free(&connection->framer);
    budget_give(connection->budget, connection->counted_bytes);
    message_clear(&connection->unsent);
}

/* Sizes the room for the next read, and counts it before anything is read into it. */
static bool count_room(struct connection *connection, struct error *err)
{
    framer_space(&connection->framer, &(size_t){0});
    size_t capacity = connection->framer.capacity, counted = connection->counted_bytes;
    size_t wanted = capacity > UNCOUNTED_LINE_BYTES ? capacity : 0;
    bool fits = wanted <= counted ||
                budget_take(connection->budget, wanted - counted, "receiving this request", err);
    if (!fits) {
        framer_drop_line(&connection->framer);
        wanted = 0;
    }
    if (wanted < counted)
        budget_give(connection->budget, counted - wanted);
    connection->counted_bytes = wanted;
    return fits;
}

enum arrival connection_next_line(struct connection *connection, size_t most_bytes,
                                  const char **line, size_t *length, struct error *err)
{
    connection->framer.limit = most_bytes;
    enum frame frame = framer_next(&connection->framer, connection->input_ended, line, length);
    connection->wants_input = false;
    if (frame != FRAME_NONE)
        return frame == FRAME_LINE ? ARRIVAL_LINE : ARRIVAL_TOO_LONG;
    if (!count_room(connection, err))
        return ARRIVAL_OVER_BUDGET;
    connection->wants_input = true;
    watch(connection);
    return ARRIVAL_NONE;
}

void connection_pause(struct connection *connection)
{
    connection->wants_input = false;
    watch(connection);
}

bool connection_input_ended(const struct connection *connection)
{
    return connection->input_ended;
}

bool connection_lost_fds(const struct connection *connection)
{
    return connection->lost_fds;
}

size_t connection_queued_fds(const struct connection *connection)
{
    return connection->fd_count;
}

size_t connection_open_fds(const struct connection *connection)
{
    return connection->fd_count - connection->shed_fds;
}

void connection_shed_fds(struct connection *connection, size_t count)
{
    for (size_t i = connection->fd_count - count; i < connection->fd_count; i++) {
        close(connection->fds[i]);
        connection->fds[i] = -1;
    }
    connection->shed_fds += count;
}

int connection_take_fd(struct connection *connection)
{
    int fd = connection->fds[0];
    memmove(connection->fds, connection->fds + 1, --connection->fd_count * sizeof fd);
    connection->shed_fds -= fd < 0;
    return fd;
}

void connection_send(struct connection *connection, struct message *message)
{
    bool was_waiting = connection->unsent.bytes > 0;
    message_move(&connection->unsent, message);
    if (connection->hung_up || connection->unsent.incomplete)
        hang_up(connection);
    else if (!was_waiting)
        send_some(connection);
    if (connection->unsent.bytes && !was_waiting)
        watch(connection);
}

size_t connection_unsent_bytes(const struct connection *connection)
{
    return connection->unsent.bytes;
}

size_t connection_unsent_memory(const struct connection *connection)
{
    return connection->unsent.own_memory;
}

size_t connection_undelivered_fds(const struct connection *connection)
{
    return connection->unsent.fds + connection->fds_in_flight;
}

bool connection_hung_up(const struct connection *connection)
{
    return connection->hung_up;
}
