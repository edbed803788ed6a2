#include "tests/unit/client/mock.h"
#include "tests/unit/suite.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BEYOND_SOCKET_BUFFERS = 4 << 20 };

static json_t *bulky_params(void)
{
    char *text = malloc(BEYOND_SOCKET_BUFFERS);
    memset(text, 'x', BEYOND_SOCKET_BUFFERS);
    json_t *params = json_pack("{ss#}", "text", text, BEYOND_SOCKET_BUFFERS);
    free(text);
    return params;
}

/* Like the daemon, it stops reading while its writes are not taken. */
static void *echo(void *argument)
{
    const struct mock *mock = argument;
    char bytes[65536];
    for (ssize_t count; (count = read(mock->peer, bytes, sizeof bytes)) > 0;)
        if (write(mock->peer, bytes, count) != count)
            break;
    shutdown(mock->peer, SHUT_WR);
    return NULL;
}

START_TEST(both_sides_may_write_a_lot)
{
    enum { REQUESTS = 4 };
    struct mock mock = mock_connect();
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, echo, &mock), 0);
    json_t *params = bulky_params();
    for (int id = 1; id <= REQUESTS; id++)
        ck_assert_int_eq(gqd_send(mock.client, "m", params, NULL, 0, FOREVER), id);
    ck_assert(gqd_finish(mock.client));
    for (int id = 1; id <= REQUESTS; id++) {
        json_t *message = gqd_receive(mock.client, FOREVER);
        ck_assert_int_eq(json_integer_value(json_object_get(message, "id")), id);
        ck_assert(json_equal(json_object_get(message, "params"), params));
        json_decref(message);
    }
    ck_assert_ptr_null(gqd_receive(mock.client, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), "disconnected");
    pthread_join(thread, NULL);
    json_decref(params);
    mock_close(&mock);
}
END_TEST

START_TEST(half_a_request_is_never_followed_by_another)
{
    struct mock mock = mock_connect();
    json_t *params = bulky_params();
    ck_assert_int_eq(gqd_send(mock.client, "m", params, NULL, 0, 10), -1);
    ck_assert_str_eq(gqd_error_kind(mock.client), "deadline");
    ck_assert_int_eq(gqd_send(mock.client, "m", NULL, NULL, 0, FOREVER), -1);
    ck_assert_str_eq(gqd_error_kind(mock.client), "disconnected");
    json_decref(params);
    mock_close(&mock);
}
END_TEST

START_TEST(half_a_message_survives_a_deadline)
{
    struct mock mock = mock_connect();
    mock_write(&mock, "{`id`:");
    ck_assert_ptr_null(gqd_receive(mock.client, 10));
    ck_assert_str_eq(gqd_error_kind(mock.client), "deadline");
    mock_write(&mock, "1}\n");
    expect_json(gqd_receive(mock.client, 0), "{`id`:1}");
    mock_close(&mock);
}
END_TEST

static void record(bool sent, const char *line, size_t length, void *lines)
{
    json_array_append_new(lines, json_sprintf("%c%.*s", sent ? '>' : '<', (int)length, line));
}

START_TEST(the_trace_sees_lines_as_they_are)
{
    struct mock mock = mock_connect();
    json_t *lines = json_array();
    gqd_set_trace(mock.client, record, lines);
    ck_assert(gqd_send_line(mock.client, "not JSON", 8, FOREVER));
    mock_write(&mock, "[ 1 ]\n");
    expect_json(gqd_receive(mock.client, FOREVER), "[1]");
    expect_json(lines, "[`>not JSON`, `<[ 1 ]`]");
    mock_close(&mock);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, both_sides_may_write_a_lot);
    tcase_add_test(tests, half_a_request_is_never_followed_by_another);
    tcase_add_test(tests, half_a_message_survives_a_deadline);
    tcase_add_test(tests, the_trace_sees_lines_as_they_are);
}
