#include "client/lib/handle.h"
#include "tests/unit/client/mock.h"
#include "tests/unit/suite.h"

#include <stdlib.h>
#include <string.h>

/* Only chooses: nothing here connects, so the system's socket is never touched. */
START_TEST(the_socket_is_chosen_in_order)
{
    struct mock mock = mock_listen();
    struct socket_location location;
    setenv("XDG_RUNTIME_DIR", mock.directory, true);
    setenv("GQD_SOCKET", "from-environment", true);
    gqd_locate(&location, "given");
    ck_assert_str_eq(location.path, "given");
    gqd_locate(&location, NULL);
    ck_assert_str_eq(location.path, "from-environment");
    setenv("GQD_SOCKET", "", true);
    gqd_locate(&location, NULL);
    ck_assert_str_eq(location.path, mock.path);
    mock_close(&mock);
    gqd_locate(&location, NULL);
    ck_assert_str_eq(location.path, "/run/gqd/gqd.sock");
}
END_TEST

START_TEST(a_failure_names_the_socket_and_the_handle_can_try_again)
{
    struct mock gone = mock_listen(), mock = mock_listen();
    mock_close(&gone);
    ck_assert(!gqd_connect(mock.client, gone.path, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), "cannot_connect");
    ck_assert_ptr_nonnull(strstr(gqd_error_message(mock.client), gone.path));
    ck_assert_ptr_null(gqd_receive(mock.client, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), "disconnected");
    setenv("GQD_SOCKET", mock.path, true);
    ck_assert(gqd_connect(mock.client, NULL, 0));
    mock_close(&mock);
}
END_TEST

START_TEST(a_long_path_is_not_cut_to_fit)
{
    struct mock mock = mock_listen();
    char path[200] = "";
    memset(path, '/', sizeof path - 1);
    memcpy(path, mock.path, strlen(mock.path));
    ck_assert(!gqd_connect(mock.client, path, FOREVER));
    ck_assert_ptr_nonnull(strstr(gqd_error_message(mock.client), "too long"));
    mock_close(&mock);
}
END_TEST

START_TEST(a_full_backlog_meets_the_deadline)
{
    enum { BEYOND_THE_BACKLOG = 16 };
    struct mock mock = mock_listen();
    int accepted = 0;
    while (accepted < BEYOND_THE_BACKLOG && gqd_connect(mock.client, mock.path, 10))
        accepted++;
    ck_assert_str_eq(gqd_error_kind(mock.client), "deadline");
    mock_close(&mock);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_socket_is_chosen_in_order);
    tcase_add_test(tests, a_failure_names_the_socket_and_the_handle_can_try_again);
    tcase_add_test(tests, a_long_path_is_not_cut_to_fit);
    tcase_add_test(tests, a_full_backlog_meets_the_deadline);
}
