#include "server/http/bridge.h"

#include "server/http/respond.h"
#include "server/users/credentials.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIECE_BYTES = 32 << 10 };

/* Our end of the pair, and a copy of the HTTP socket: libmicrohttpd does not see a peer leave while
 * its connection is suspended. */
enum { PAIR, PEER, WATCHED };

struct bridge {
    struct MHD_Connection *connection;
    int fds[WATCHED];
    uv_poll_t polls[WATCHED];
    int open_polls;
    bool is_suspended, is_abandoned, has_sent_all;
    void (*on_resumed)(void *context);
    void *context;
};

static void resume(struct bridge *bridge)
{
    for (int i = 0; i < bridge->open_polls; i++)
        uv_poll_stop(&bridge->polls[i]);
    if (bridge->is_suspended)
        MHD_resume_connection(bridge->connection);
    bridge->is_suspended = false;
}

static void on_event(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct bridge *bridge = poll->data;
    bridge->is_abandoned |= poll == &bridge->polls[PEER];
    resume(bridge);
    bridge->on_resumed(bridge->context);
}

static void suspend_until(struct bridge *bridge, int pair_events)
{
    bridge->is_suspended = true;
    MHD_suspend_connection(bridge->connection);
    uv_poll_start(&bridge->polls[PAIR], pair_events, on_event);
    uv_poll_start(&bridge->polls[PEER], UV_DISCONNECT, on_event);
}

void bridge_abandon(struct bridge *bridge)
{
    bridge->is_abandoned = true;
    resume(bridge);
}

static void on_closed(uv_handle_t *handle)
{
    struct bridge *bridge = handle->data;
    if (--bridge->open_polls == 0)
        free(bridge);
}

void bridge_close(struct bridge *bridge)
{
    for (int i = 0; i < WATCHED; i++) {
        if (i < bridge->open_polls)
            uv_close((uv_handle_t *)&bridge->polls[i], on_closed);
        if (bridge->fds[i] >= 0)
            close(bridge->fds[i]);
    }
    if (!bridge->open_polls)
        free(bridge);
}

struct bridge *bridge_open(struct clients *clients, struct MHD_Connection *connection,
                           void (*on_resumed)(void *context), void *context)
{
    int peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    int pair[2];
    struct bridge *bridge = malloc(sizeof *bridge);
    if (!bridge || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0) {
        free(bridge);
        return NULL;
    }
    *bridge = (struct bridge){.connection = connection,
                              .fds = {pair[0], fcntl(peer, F_DUPFD_CLOEXEC, 0)},
                              .on_resumed = on_resumed,
                              .context = context};
    for (int i = 0; i < WATCHED && bridge->fds[i] >= 0 &&
                    uv_poll_init(clients->loop, &bridge->polls[i], bridge->fds[i]) == 0;
         i++)
        bridge->polls[bridge->open_polls++].data = bridge;
    if (bridge->open_polls < WATCHED) {
        close(pair[1]);
        bridge_close(bridge);
        return NULL;
    }
    session_open(clients, pair[1], credentials_read(peer), false);
    return bridge;
}

/* Line feeds would end the request, so they become tabs, which JSON treats alike everywhere. */
static void pass_body_on(struct bridge *bridge, const char *body, size_t *bytes)
{
    char piece[PIECE_BYTES];
    size_t length = *bytes < sizeof piece ? *bytes : sizeof piece;
    for (size_t i = 0; i < length; i++)
        piece[i] = (char)(body[i] == '\n' ? '\t' : body[i]);
    ssize_t sent = send(bridge->fds[PAIR], piece, length, MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN)
        suspend_until(bridge, UV_WRITABLE);
    else /* If the daemon has hung up, its reason is waiting to be read. */
        *bytes -= sent < 0 ? *bytes : (size_t)sent;
}

static bool has_ended(ssize_t received)
{
    return received == 0 || (received < 0 && errno == ECONNRESET);
}

static ssize_t pass_reply_on(void *context, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    struct bridge *bridge = context;
    if (bridge->is_abandoned)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    ssize_t received = recv(bridge->fds[PAIR], buffer, room, 0);
    if (has_ended(received))
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (received < 0)
        suspend_until(bridge, UV_READABLE);
    return received < 0 ? 0 : received;
}

/* Notifications get no reply, so the status has to wait for the first byte or the end. */
static enum MHD_Result begin_reply(struct bridge *bridge)
{
    ssize_t received = recv(bridge->fds[PAIR], &(char){0}, 1, MSG_PEEK);
    if (received < 0 && !has_ended(received)) {
        suspend_until(bridge, UV_READABLE);
        return MHD_YES;
    }
    if (received <= 0)
        return http_answer(bridge->connection, MHD_HTTP_NO_CONTENT, "");
    return http_respond(bridge->connection, MHD_HTTP_OK, "application/json",
                        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PIECE_BYTES,
                                                          pass_reply_on, bridge, NULL));
}

enum MHD_Result bridge_serve(struct bridge *bridge, const char *upload, size_t *upload_bytes)
{
    if (bridge->is_abandoned)
        return MHD_NO;
    if (*upload_bytes) {
        while (*upload_bytes && !bridge->is_suspended) {
            size_t before = *upload_bytes;
            pass_body_on(bridge, upload, upload_bytes);
            upload += before - *upload_bytes;
        }
        return MHD_YES;
    }
    if (!bridge->has_sent_all) /* The end of the input ends the line. */
        shutdown(bridge->fds[PAIR], SHUT_WR);
    bridge->has_sent_all = true;
    return begin_reply(bridge);
}
