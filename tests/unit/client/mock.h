/* A listening socket in a temporary directory, and the daemon's end of one connection to it. */
#pragma once

#include "client/lib/gqd.h"

enum { FOREVER = -1 };

struct mock {
    char directory[32], path[48];
    int listener, peer;
    struct gqd *client;
};

/* Listens on gqd.sock in a new directory. The client exists but is not connected. */
struct mock mock_listen(void);
/* As mock_listen(), with the client connected to `peer`. */
struct mock mock_connect(void);
void mock_hang_up(struct mock *mock);
void mock_close(struct mock *mock);

/* Writes all of `text`, with ` for the double quote. */
void mock_write(const struct mock *mock, const char *text);
/* Likewise, with descriptors that go with its first byte. */
void mock_write_with(const struct mock *mock, const char *text, const int *fds, size_t fd_count);
/* The next line as JSON, or NULL at the end of the stream. `fd`, unless NULL, gets the last
 * descriptor that came with it. */
json_t *mock_read(const struct mock *mock, int *fd);

/* Fails the test unless `value` is the JSON in `text`, written as for mock_write(). Frees it. */
void expect_json(json_t *value, const char *text);
