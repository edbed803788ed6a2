/* A blocking client for gqd. Link with libgqd.a and jansson.
 *
 * A handle is one connection, for one thread at a time; handles share nothing. The library never
 * prints and never raises SIGPIPE, and it carries on after a signal. A `timeout_ms` bounds the
 * whole function; a negative one means no limit. Arguments stay the caller's, descriptors included.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gqd;

/* An unconnected handle, or NULL if memory is short. */
struct gqd *gqd_new(void);

/* Hangs up, which cancels the connection's jobs except the async ones. Accepts NULL. */
void gqd_free(struct gqd *gqd);

/* Drops any earlier connection and its unread messages. A NULL `socket_path` means $GQD_SOCKET,
 * else $XDG_RUNTIME_DIR/gqd.sock if that exists, else /run/gqd/gqd.sock. After a failure errno says
 * why: ENOENT for no socket, ECONNREFUSED for a stale one, EACCES for no permission. */
bool gqd_connect(struct gqd *gqd, const char *socket_path, int timeout_ms);

/* Gets the params of a job.progress notification, and returns false to cancel the call. It must
 * not use the handle. */
typedef bool gqd_progress_fn(const json_t *progress, void *context);

/* Sends a request as gqd_send() does and returns its result, a new reference, or NULL.
 * With `on_progress`, it asks for progress if the method reports any. Messages about other requests
 * are kept for gqd_receive(). A call that is cancelled or runs out of time hangs up, so that the
 * job stops; after a refusal the connection carries on. */
json_t *gqd_call(struct gqd *gqd, const char *method, const json_t *params, const int *fds,
                 size_t fd_count, gqd_progress_fn *on_progress, void *context, int timeout_ms);

/* Sends a request and returns its id, which is positive, or -1. `params` is an object or NULL, and
 * refers to fds[i] as {"fd": i}; the parameter `fds` is added here. What the daemon writes
 * meanwhile is kept in memory, so any number of requests may be sent before the first
 * gqd_receive(). A failure part of the way through a request hangs up. */
json_int_t gqd_send(struct gqd *gqd, const char *method, const json_t *params, const int *fds,
                    size_t fd_count, int timeout_ms);

/* Sends `line` unchecked, and then a line feed. */
bool gqd_send_line(struct gqd *gqd, const char *line, size_t length, int timeout_ms);

/* Says that no more requests follow. The daemon answers those it has and then hangs up. */
bool gqd_finish(struct gqd *gqd);

/* The next whole message as a new reference: a reply (an error reply too), a batch of replies or a
 * notification. Otherwise NULL; running out of time here leaves the connection as it was. */
json_t *gqd_receive(struct gqd *gqd, int timeout_ms);

/* A whole file in the result's `output_format`, header included. It is read-only, and unless it is
 * empty it starts on a page boundary. */
struct gqd_part {
    const void *data;
    size_t size;
    uint64_t rows;
};

/* The rows of a request with "output": {"memory": true}, mapped from the daemon's memory files. */
struct gqd_table {
    size_t part_count; /* At least 1. */
    const struct gqd_part *parts;
};

/* The table of the reply that gqd_call() or gqd_receive() has just returned, or NULL. It is then
 * the caller's, and outlives the handle and the daemon. A table that is not taken is freed by the
 * next gqd_call(), gqd_receive(), gqd_connect() or gqd_free(). */
struct gqd_table *gqd_take_table(struct gqd *gqd);

/* Unmaps it, on any thread. Accepts NULL. */
void gqd_free_table(struct gqd_table *table);

/* Why the last function to fail did so. Each value lasts until the handle is next used.
 * The kind is the daemon's error.data.kind, such as "not_found", or comes from the library:
 *   "cannot_connect"
 *   "disconnected"    there is no connection, or no longer
 *   "deadline"        `timeout_ms` passed (the daemon's own limit gives "timeout")
 *   "bad_reply"       the peer does not speak the protocol
 *   "too_many_files"  the process could not receive a table's descriptors; this hangs up
 *   "no_table"        there is none for gqd_take_table()
 *   "cancelled", "invalid_params" and "out_of_memory", meaning what the daemon's do */
const char *gqd_error_kind(const struct gqd *gqd);
const char *gqd_error_message(const struct gqd *gqd);
/* The daemon's error.data, borrowed; NULL for an error of the library's. */
const json_t *gqd_error_data(const struct gqd *gqd);

/* Sees each line sent or received, without its line feed. It must not use the handle. */
typedef void gqd_trace_fn(bool sent, const char *line, size_t length, void *context);

/* NULL stops tracing. */
void gqd_set_trace(struct gqd *gqd, gqd_trace_fn *trace, void *context);

#ifdef __cplusplus
}
#endif
