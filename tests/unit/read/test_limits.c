/* Memory, sizes, stopping, and what only a long input shows. */
#include "runtime/parallel.h"
#include "tests/unit/read/load.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_repeated(struct text *text, const char *piece, size_t times)
{
    for (size_t length = strlen(piece); times > 0; times--)
        text_add(text, piece, length);
}

START_TEST(any_budget_gives_the_graph_or_is_given_back)
{
    struct text text = {0};
    for (int i = 0; i < 8000; i++)
        text_print(&text, "%d name%d\n", _i ? i * 100003 : i, i);
    struct load load = {.budget.limit = 1000};
    for (; !load_string(&load, text.bytes); load.budget.limit += 20000)
        ck_assert_int_eq(load.err.kind, ERR_OUT_OF_MEMORY);
    ck_assert_uint_eq(load.result.edges.vertices, 16000);
    ck_assert_uint_ge(budget_used(&load.budget), 8000 * (sizeof(struct edge) + strlen("name0")));

    struct ids *ids = load.result.ids;
    load.result.ids = NULL;
    read_result_free(&load.result);
    ck_assert_uint_gt(budget_used(&load.budget), 0);
    ids_free(ids);
    load_free(&load);
    free(text.bytes);
}
END_TEST

START_TEST(large_ids_take_no_memory_by_their_value)
{
    struct load load = {.budget.limit = 400000};
    expect_edges(&load, load_string(&load, "7 2147483647\n9007199254740993 7\n"),
                 "7>2147483647|9007199254740993>7");
}
END_TEST

START_TEST(a_row_may_be_as_long_as_the_limit)
{
    size_t before = _i % 2 ? 60000 : 1;
    const char *line_end = _i / 2 ? "\r\n" : "\n";
    for (size_t over = 0; over < 2; over++) {
        struct text text = path_text(before);
        text_print(&text, "1 2 ");
        add_repeated(&text, "x", READ_MAX_LINE_BYTES - 4 + over);
        text_print(&text, "%s2 3\n", line_end);
        struct load load = {0};
        bool ok = load_string(&load, text.bytes);
        if (over)
            expect_refusal(&load, ok, before + 1, "longer than 1048576");
        else
            ck_assert_uint_eq(load.result.edges.count, before + 2);
        load_free(&load);
        free(text.bytes);
    }
}
END_TEST

START_TEST(an_endless_row_is_refused_in_bounded_memory)
{
    static const struct {
        const char *start, *piece, *words;
    } rows[] = {{"1,", "xxxxxxxx", "longer"},
                {"#", "xxxxxxxx", "longer"},
                {"1,2,\"", "100,200\n", "quote"}};
    size_t before = _i % 2 ? 30000 : 0;
    struct text text = {0};
    add_repeated(&text, "1,2\n", before);
    text_print(&text, "%s", rows[_i / 2 % 3].start);
    add_repeated(&text, rows[_i / 2 % 3].piece, 1 << 20);
    struct load load = {.budget.limit = 7 << 20, .options.skips_bad_rows = _i / 6};
    expect_refusal(&load, load_string(&load, text.bytes), before + 1, rows[_i / 2 % 3].words);
    free(text.bytes);
}
END_TEST

START_TEST(an_id_may_be_as_long_as_the_limit)
{
    struct text text = {0};
    text_print(&text, "a ");
    add_repeated(&text, "x", MAX_ID_TEXT_BYTES);
    struct load load = {0};
    ck_assert(load_string(&load, text.bytes));
    ck_assert_uint_eq(ids_longest_name(load.result.ids), MAX_ID_TEXT_BYTES);
    load_free(&load);
    text_print(&text, "x");
    expect_refusal(&load, load_string(&load, text.bytes), 1, "longer than 4096");

    load.options.prefixes[1] = "p";
    expect_refusal(&load, load_bytes(&load, text.bytes, text.length - 1), 1, "with its prefix");
    ck_assert(load_bytes(&load, text.bytes, text.length - 2));
    ck_assert_uint_eq(ids_longest_name(load.result.ids), MAX_ID_TEXT_BYTES);
    load_free(&load);
    free(text.bytes);
}
END_TEST

/* One of the shifts puts each cut between a CR and its LF. */
START_TEST(line_numbers_survive_every_cut)
{
    enum { ROWS = 150000 };
    struct text text = {0};
    add_repeated(&text, "\n", (size_t)_i);
    add_repeated(&text, "1 2\r\n", ROWS);
    text_print(&text, "3");
    struct load load = {0};
    expect_refusal(&load, load_string(&load, text.bytes), (uint64_t)_i + ROWS + 1, "1 field");
    free(text.bytes);
}
END_TEST

START_TEST(a_long_metis_file_and_a_row_of_sizes_are_noticed)
{
    enum { RING = 20000 };
    struct text metis = {0}, sized = {0};
    text_print(&metis, "%d %d\n", RING, RING);
    text_print(&sized, "%d %d\n", RING, 2 * RING);
    for (int i = 0; i < RING; i++) {
        int next = (i + 1) % RING + 1, previous = (i + RING - 1) % RING + 1;
        text_print(&metis, "%d %d\n", previous, next);
        text_print(&sized, "%d %d\n%d %d\n", i + 1, previous, i + 1, next);
    }
    struct load load = {0};
    expect_refusal(&load, load_string(&load, metis.bytes), 1, "METIS");
    expect_refusal(&load, load_string(&load, sized.bytes), 1, "sizes");
    load.options.header = CHOICE_YES;
    ck_assert(load_string(&load, sized.bytes));
    ck_assert_uint_eq(load.result.edges.vertices, RING);
    load_free(&load);
    free(metis.bytes);
    free(sized.bytes);
}
END_TEST

START_TEST(reading_starts_at_the_present_position)
{
    size_t count = _i ? 100000 : 10;
    struct text text = path_text(count);
    int fd = file_holding(text.bytes, text.length);
    lseek(fd, (off_t)strlen("0 1\n"), SEEK_SET);
    struct load load = {0};
    ck_assert(load_descriptor(&load, fd));
    ck_assert_uint_eq(load.result.edges.count, count - 1);
    ck_assert_int_eq(ids_get(load.result.ids, 0).integer, 1);
    ck_assert_int_eq(lseek(fd, 0, SEEK_CUR), text.length);
    load_free(&load);
    close(fd);
    free(text.bytes);
}
END_TEST

struct stall {
    int fd;
    struct text text;
    struct control *control;
};

/* Writes, waits until the progress shows all of it read, and then cancels. */
static void *write_then_cancel(void *context)
{
    struct stall *stall = context;
    if (write(stall->fd, stall->text.bytes, stall->text.length) < 0)
        abort();
    while (control_progress(stall->control).done < stall->text.length)
        sched_yield();
    control_stop(stall->control, ERR_CANCELLED);
    return NULL;
}

START_TEST(a_silent_pipe_can_be_cancelled)
{
    parallel_set_threads(4);
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    struct load load = {0};
    struct stall stall = {ends[1], path_text(_i ? 150000 : 1), &load.control};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, write_then_cancel, &stall), 0);
    ck_assert(!load_descriptor(&load, ends[0]));
    ck_assert_int_eq(load.err.kind, ERR_CANCELLED);
    pthread_join(thread, NULL);
    free(stall.text.bytes);
}
END_TEST

static int thread_count(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

START_TEST(a_small_input_starts_no_thread)
{
    parallel_set_threads(4);
    int before = thread_count();
    struct text text = path_text(20000);
    struct load load = {0};
    ck_assert(load_string(&load, text.bytes));
    ck_assert_int_eq(thread_count(), before);
    load_free(&load);
    free(text.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_budget_gives_the_graph_or_is_given_back, 0, 2);
    tcase_add_test(tests, large_ids_take_no_memory_by_their_value);
    tcase_add_loop_test(tests, a_row_may_be_as_long_as_the_limit, 0, 4);
    tcase_add_loop_test(tests, an_endless_row_is_refused_in_bounded_memory, 0, 12);
    tcase_add_test(tests, an_id_may_be_as_long_as_the_limit);
    tcase_add_loop_test(tests, line_numbers_survive_every_cut, 0, 5);
    tcase_add_test(tests, a_long_metis_file_and_a_row_of_sizes_are_noticed);
    tcase_add_loop_test(tests, reading_starts_at_the_present_position, 0, 2);
    tcase_add_loop_test(tests, a_silent_pipe_can_be_cancelled, 0, 2);
    tcase_add_test(tests, a_small_input_starts_no_thread);
}
