#include "tests/unit/client/mock.h"
#include "tests/unit/suite.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_FILES = 4, FDS_SEARCHED = 256 };

#define FILE_NAME "mock-table"
#define PART(fd, bytes) "{`fd`:" #fd ",`rows`:1,`bytes`:" #bytes "}"
#define REPLY(id, fds, parts) "{`id`:" #id ",`result`:{`fds`:" #fds ",`parts`:[" parts "]}}\n"
#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Afterwards only the client has the files. */
static void send_files(const struct mock *mock, const char *text, const char *const *contents)
{
    int fds[MOST_FILES] = {0};
    size_t count = 0;
    for (; contents[count]; count++) {
        fds[count] = memfd_create(FILE_NAME, 0);
        ck_assert_int_eq(dprintf(fds[count], "%s", contents[count]), strlen(contents[count]));
    }
    mock_write_with(mock, text, fds, count);
    while (count > 0)
        close(fds[--count]);
}

static int open_files(int with_flags)
{
    int count = 0;
    for (int fd = 0; fd < FDS_SEARCHED; fd++) {
        char path[32], target[256] = {0};
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        count += readlink(path, target, sizeof target - 1) > 0 && strstr(target, FILE_NAME) &&
                 (fcntl(fd, F_GETFD) & with_flags) == with_flags;
    }
    return count;
}

static int mapped_files(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    ck_assert_ptr_nonnull(maps);
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, FILE_NAME) != NULL;
    fclose(maps);
    return count;
}

static void expect_held(int mapped)
{
    ck_assert_int_eq(open_files(0), 0);
    ck_assert_int_eq(mapped_files(), mapped);
}

static void expect_table(struct gqd_table *table, const char *const *contents)
{
    ck_assert_ptr_nonnull(table);
    size_t i = 0;
    for (; contents[i]; i++) {
        ck_assert_uint_eq(table->parts[i].size, strlen(contents[i]));
        ck_assert_mem_eq(table->parts[i].data, contents[i], table->parts[i].size);
        ck_assert_uint_eq(table->parts[i].rows, 1);
    }
    ck_assert_uint_eq(table->part_count, i);
    gqd_free_table(table);
}

static void expect_no_table(const struct mock *mock)
{
    ck_assert_ptr_null(gqd_take_table(mock->client));
    ck_assert_str_eq(gqd_error_kind(mock->client), "no_table");
}

static void expect_message(const struct mock *mock, json_int_t id)
{
    json_t *message = gqd_receive(mock->client, FOREVER);
    ck_assert_msg(message, "%s", gqd_error_message(mock->client));
    ck_assert_int_eq(json_integer_value(json_object_get(message, "id")), id);
    json_decref(message);
}

static void expect_failure(const struct mock *mock, const char *kind)
{
    ck_assert_ptr_null(gqd_receive(mock->client, 100));
    ck_assert_str_eq(gqd_error_kind(mock->client), kind);
}

START_TEST(a_table_is_taken_once_and_outlives_its_handle)
{
    struct mock mock = mock_connect();
    send_files(&mock, REPLY(1, 3, PART(0, 2) "," PART(1, 0) "," PART(2, 1)), FILES("ab", "", "c"));
    expect_message(&mock, 1);
    struct gqd_table *table = gqd_take_table(mock.client);
    expect_no_table(&mock);
    mock_close(&mock);
    expect_held(2);
    expect_table(table, FILES("ab", "", "c"));
    expect_held(0);
}
END_TEST

/* One read ends a reply and begins another, and messages without tables lie on both sides. */
START_TEST(each_table_goes_with_its_own_reply)
{
    struct mock mock = mock_connect();
    mock_write(&mock, "{`method`:`job.progress`,`params`:{`id`:9}}\n");
    send_files(&mock, "{`id`:7,`result`:{`fds`:1,", FILES("seven"));
    mock_write(&mock, "`parts`:[" PART(0, 5) "]}}\n{`id`:8,`result`:{}}\n");
    send_files(&mock, REPLY(1, 2, PART(0, 1) "," PART(1, 2)) "{`id`:9,`result`:{}}\n",
               FILES("o", "ne"));
    json_decref(gqd_call(mock.client, "m", NULL, NULL, 0, NULL, NULL, FOREVER));
    expect_table(gqd_take_table(mock.client), FILES("o", "ne"));
    expect_message(&mock, 0);
    expect_no_table(&mock);
    expect_message(&mock, 7);
    expect_table(gqd_take_table(mock.client), FILES("seven"));
    for (int id = 8; id <= 9; id++) {
        expect_message(&mock, id);
        expect_no_table(&mock);
    }
    expect_held(0);
    mock_close(&mock);
}
END_TEST

START_TEST(a_table_that_is_not_taken_is_freed)
{
    struct mock mock = mock_connect();
    send_files(&mock, REPLY(7, 1, PART(0, 1)), FILES("a"));
    expect_message(&mock, 7);
    expect_held(1);
    if (_i == 0)
        expect_failure(&mock, "deadline");
    else if (_i == 1)
        ck_assert_ptr_null(gqd_call(mock.client, "m", NULL, NULL, 0, NULL, NULL, 0));
    else
        ck_assert(gqd_connect(mock.client, mock.path, FOREVER));
    expect_held(0);
    expect_no_table(&mock);
    mock_close(&mock);
}
END_TEST

START_TEST(unread_and_unfinished_replies_go_with_the_handle)
{
    struct mock mock = mock_connect();
    send_files(&mock, REPLY(7, 1, PART(0, 1)), FILES("a"));
    send_files(&mock, "{`id`:1,`result`:{}}\n{`id`:8,", FILES("b", "c"));
    expect_json(gqd_call(mock.client, "m", NULL, NULL, 0, NULL, NULL, FOREVER), "{}");
    ck_assert_int_eq(mapped_files(), 1);
    ck_assert_int_eq(open_files(FD_CLOEXEC), 2);
    mock_close(&mock);
    expect_held(0);
}
END_TEST

START_TEST(half_a_reply_leaves_nothing_open)
{
    struct mock mock = mock_connect();
    send_files(&mock, "{`id`:1,", FILES("a"));
    mock_hang_up(&mock);
    expect_failure(&mock, "disconnected");
    expect_held(0);
    mock_close(&mock);
}
END_TEST

static const char *const misdescribed[] = {
    "not JSON\n",
    "{`id`:1,`result`:{}}\n",
    REPLY(1, 3, PART(0, 1) "," PART(1, 1) "," PART(2, 1)),
    REPLY(1, -1, ""),
    REPLY(1, 2, PART(0, 1)),
    REPLY(1, 2, PART(0, 1) "," PART(1, 9000)),
    REPLY(1, 2, PART(0, 1) "," PART(5, 1)),
    REPLY(1, 2, PART(0, 1) ",{}"),
};

START_TEST(files_that_a_reply_misdescribes_end_the_connection)
{
    struct mock mock = mock_connect();
    send_files(&mock, misdescribed[_i], FILES("a", "b"));
    json_decref(gqd_receive(mock.client, FOREVER));
    ck_assert_str_eq(gqd_error_kind(mock.client), "bad_reply");
    expect_held(0);
    expect_failure(&mock, "disconnected");
    mock_close(&mock);
}
END_TEST

START_TEST(descriptors_cannot_pile_up_behind_one_line)
{
    struct mock mock = mock_connect();
    for (int i = 0; i < 9; i++)
        send_files(&mock, " ", FILES("a", "b", "c", "d"));
    expect_failure(&mock, "bad_reply");
    expect_held(0);
    mock_close(&mock);
}
END_TEST

START_TEST(a_lack_of_descriptors_is_named)
{
    struct mock mock = mock_connect();
    send_files(&mock, REPLY(1, 2, PART(0, 1) "," PART(1, 1)), FILES("a", "b"));
    int lowest_free = dup(mock.peer);
    close(lowest_free);
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &usual), 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){lowest_free + _i, usual.rlim_max});
    json_t *message = gqd_receive(mock.client, FOREVER);
    setrlimit(RLIMIT_NOFILE, &usual);
    ck_assert_ptr_null(message);
    ck_assert_str_eq(gqd_error_kind(mock.client), "too_many_files");
    expect_held(0);
    mock_close(&mock);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_table_is_taken_once_and_outlives_its_handle);
    tcase_add_test(tests, each_table_goes_with_its_own_reply);
    tcase_add_loop_test(tests, a_table_that_is_not_taken_is_freed, 0, 3);
    tcase_add_test(tests, unread_and_unfinished_replies_go_with_the_handle);
    tcase_add_test(tests, half_a_reply_leaves_nothing_open);
    tcase_add_loop_test(tests, files_that_a_reply_misdescribes_end_the_connection, 0,
                        sizeof misdescribed / sizeof *misdescribed);
    tcase_add_test(tests, descriptors_cannot_pile_up_behind_one_line);
    tcase_add_loop_test(tests, a_lack_of_descriptors_is_named, 0, 2);
}
