/* Ids count from 1, so the mock can write its replies before the request is made. */
#include "tests/unit/client/mock.h"
#include "tests/unit/suite.h"

#include <sys/socket.h>
#include <unistd.h>

static json_t *call(const struct mock *mock, int timeout_ms)
{
    return gqd_call(mock->client, "graph.list", NULL, NULL, 0, NULL, NULL, timeout_ms);
}

START_TEST(a_call_passes_descriptors_and_leaves_its_arguments_alone)
{
    struct mock mock = mock_connect();
    int ends[2], received = -1;
    ck_assert_int_eq(pipe(ends), 0);
    json_t *params = json_pack("{s{si}}", "edges", "fd", 0);
    mock_write(&mock, "{`id`:1,`result`:{`edges`:3}}\n");
    expect_json(gqd_call(mock.client, "graph.load", params, ends, 1, NULL, NULL, FOREVER),
                "{`edges`:3}");
    expect_json(mock_read(&mock, &received), "{`jsonrpc`:`2.0`,`id`:1,`method`:`graph.load`,"
                                             "`params`:{`edges`:{`fd`:0},`fds`:1}}");
    expect_json(params, "{`edges`:{`fd`:0}}");
    char byte = 0;
    ck_assert(write(ends[1], "x", 1) == 1 && read(received, &byte, 1) == 1 && byte == 'x');
    ck_assert_int_eq(close(ends[0]), 0);
    mock_close(&mock);
}
END_TEST

START_TEST(a_refusal_is_typed_and_the_connection_carries_on)
{
    struct mock mock = mock_connect();
    mock_write(&mock, "{`id`:1,`error`:{`message`:`no`,`data`:{`kind`:`bad_input`,`line`:4}}}\n");
    ck_assert_ptr_null(call(&mock, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), "bad_input");
    ck_assert_str_eq(gqd_error_message(mock.client), "no");
    ck_assert_int_eq(json_integer_value(json_object_get(gqd_error_data(mock.client), "line")), 4);
    mock_write(&mock, "{`id`:2,`result`:7}\n");
    expect_json(call(&mock, FOREVER), "7");
    mock_close(&mock);
}
END_TEST

static const struct {
    const char *last_words, *kind;
} endings[] = {
    {"", "disconnected"},
    {"{`id`:1,`result`:", "disconnected"},
    {"HTTP/1.1 400 Bad Request\n", "bad_reply"},
    {"{`id`:1}\n", "bad_reply"},
    {"{`id`:null,`error`:{`message`:`full`,`data`:{`kind`:`busy`}}}\n", "busy"},
};

START_TEST(an_ending_is_explained)
{
    struct mock mock = mock_connect();
    mock_write(&mock, endings[_i].last_words);
    shutdown(mock.peer, SHUT_WR);
    ck_assert_ptr_null(call(&mock, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), endings[_i].kind);
    mock_close(&mock);
}
END_TEST

START_TEST(a_daemon_that_has_hung_up_is_heard_without_sigpipe)
{
    struct mock mock = mock_connect();
    mock_write(&mock, "{`id`:null,`error`:{`message`:`full`,`data`:{`kind`:`busy`}}}\n");
    mock_hang_up(&mock);
    ck_assert_ptr_null(call(&mock, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), "busy");
    ck_assert_ptr_null(call(&mock, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), "disconnected");
    ck_assert_ptr_null(gqd_error_data(mock.client));
    mock_close(&mock);
}
END_TEST

static bool collect_until_two(const json_t *progress, void *seen)
{
    json_array_append(seen, json_object_get(progress, "done"));
    return json_array_size(seen) < 2;
}

START_TEST(progress_reaches_the_callback_and_other_messages_are_kept)
{
    struct mock mock = mock_connect();
    ck_assert_int_eq(gqd_send(mock.client, "triangles", NULL, NULL, 0, FOREVER), 1);
    json_decref(mock_read(&mock, NULL));
    mock_write(&mock, "{`method`:`job.progress`,`params`:{`id`:1}}\n"
                      "{`method`:`job.progress`,`params`:{`id`:2,`done`:5}}\n"
                      "{`id`:2,`result`:2}\n{`id`:1,`result`:1}\n");
    json_t *seen = json_array();
    expect_json(gqd_call(mock.client, "triangles", NULL, NULL, 0, collect_until_two, seen, FOREVER),
                "2");
    expect_json(seen, "[5]");
    expect_json(mock_read(&mock, NULL),
                "{`jsonrpc`:`2.0`,`id`:2,`method`:`triangles`,`params`:{`progress`:true}}");
    expect_json(gqd_receive(mock.client, 0), "{`method`:`job.progress`,`params`:{`id`:1}}");
    expect_json(gqd_receive(mock.client, 0), "{`id`:1,`result`:1}");
    mock_close(&mock);
}
END_TEST

START_TEST(the_callback_cancels_by_hanging_up)
{
    struct mock mock = mock_connect();
    for (int i = 0; i < 2; i++)
        mock_write(&mock, "{`method`:`job.progress`,`params`:{`id`:1,`done`:0}}\n");
    json_t *seen = json_array();
    ck_assert(!gqd_call(mock.client, "job.list", NULL, NULL, 0, collect_until_two, seen, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), "cancelled");
    expect_json(mock_read(&mock, NULL), "{`jsonrpc`:`2.0`,`id`:1,`method`:`job.list`,`params`:{}}");
    ck_assert_ptr_null(mock_read(&mock, NULL));
    json_decref(seen);
    mock_close(&mock);
}
END_TEST

START_TEST(a_late_call_hangs_up)
{
    struct mock mock = mock_connect();
    ck_assert_ptr_null(call(&mock, 10));
    ck_assert_str_eq(gqd_error_kind(mock.client), "deadline");
    json_decref(mock_read(&mock, NULL));
    ck_assert_ptr_null(mock_read(&mock, NULL));
    mock_close(&mock);
}
END_TEST

START_TEST(bad_arguments_send_nothing)
{
    struct mock mock = mock_connect();
    int fds[17] = {-1};
    const struct {
        const char *method;
        json_t *params;
        size_t fd_count;
    } cases[] = {{"m", NULL, 1}, {"m", NULL, 17}, {"m", json_true(), 0}, {"\xff", NULL, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert(!gqd_call(mock.client, cases[i].method, cases[i].params, fds, cases[i].fd_count,
                            NULL, NULL, FOREVER));
        ck_assert_str_eq(gqd_error_kind(mock.client), "invalid_params");
    }
    ck_assert(gqd_send_line(mock.client, "[]", 2, FOREVER));
    expect_json(mock_read(&mock, NULL), "[]");
    mock_close(&mock);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_call_passes_descriptors_and_leaves_its_arguments_alone);
    tcase_add_test(tests, a_refusal_is_typed_and_the_connection_carries_on);
    tcase_add_loop_test(tests, an_ending_is_explained, 0, sizeof endings / sizeof *endings);
    tcase_add_test(tests, a_daemon_that_has_hung_up_is_heard_without_sigpipe);
    tcase_add_test(tests, progress_reaches_the_callback_and_other_messages_are_kept);
    tcase_add_test(tests, the_callback_cancels_by_hanging_up);
    tcase_add_test(tests, a_late_call_hangs_up);
    tcase_add_test(tests, bad_arguments_send_nothing);
}
