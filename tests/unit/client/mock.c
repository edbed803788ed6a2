#include "tests/unit/client/mock.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct mock mock_listen(void)
{
    struct mock mock = {.directory = "/tmp/gqd-test-XXXXXX", .peer = -1, .client = gqd_new()};
    ck_assert_ptr_nonnull(mkdtemp(mock.directory));
    snprintf(mock.path, sizeof mock.path, "%s/gqd.sock", mock.directory);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, mock.path, sizeof mock.path);
    mock.listener = socket(AF_UNIX, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(mock.listener, (struct sockaddr *)&address, sizeof address), 0);
    ck_assert_int_eq(listen(mock.listener, 1), 0);
    return mock;
}

struct mock mock_connect(void)
{
    struct mock mock = mock_listen();
    ck_assert(gqd_connect(mock.client, mock.path, FOREVER));
    mock.peer = accept(mock.listener, NULL, NULL);
    ck_assert_int_ge(mock.peer, 0);
    return mock;
}

void mock_hang_up(struct mock *mock)
{
    if (mock->peer >= 0)
        close(mock->peer);
    mock->peer = -1;
}

void mock_close(struct mock *mock)
{
    gqd_free(mock->client);
    mock_hang_up(mock);
    close(mock->listener);
    unlink(mock->path);
    rmdir(mock->directory);
}

static char *with_double_quotes(const char *text)
{
    char *copy = strdup(text);
    for (char *at = copy; (at = strchr(at, '`'));)
        *at = '"';
    return copy;
}

void mock_write_with(const struct mock *mock, const char *text, const int *fds, size_t fd_count)
{
    enum { MOST_FDS = 32 };
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_FDS * sizeof(int))] = {0};
    char *copy = with_double_quotes(text);
    struct msghdr message = {.msg_iov = &(struct iovec){copy, strlen(copy)}, .msg_iovlen = 1};
    if (fd_count > 0) {
        struct cmsghdr *header = message.msg_control = control;
        message.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
        *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(fd_count * sizeof(int)),
                                   .cmsg_level = SOL_SOCKET,
                                   .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(header), fds, fd_count * sizeof(int));
    }
    ck_assert_int_eq(sendmsg(mock->peer, &message, 0), strlen(copy));
    free(copy);
}

void mock_write(const struct mock *mock, const char *text)
{
    mock_write_with(mock, text, NULL, 0);
}

json_t *mock_read(const struct mock *mock, int *fd)
{
    char line[1024];
    for (size_t length = 0; length < sizeof line; length++) {
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        struct iovec byte = {line + length, 1};
        struct msghdr message = {.msg_iov = &byte,
                                 .msg_iovlen = 1,
                                 .msg_control = control,
                                 .msg_controllen = sizeof control};
        if (recvmsg(mock->peer, &message, 0) <= 0)
            return NULL;
        if (fd && CMSG_FIRSTHDR(&message))
            memcpy(fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof *fd);
        if (line[length] == '\n')
            return json_loadb(line, length, 0, NULL);
    }
    ck_abort_msg("the line is too long for the mock");
    return NULL;
}

void expect_json(json_t *value, const char *text)
{
    char *wanted_text = with_double_quotes(text), *got = json_dumps(value, JSON_ENCODE_ANY);
    json_t *wanted = json_loads(wanted_text, JSON_DECODE_ANY, NULL);
    ck_assert_msg(json_equal(value, wanted), "got %s, wanted %s", got ? got : "NULL", wanted_text);
    json_decref(wanted);
    json_decref(value);
    free(wanted_text);
    free(got);
}
