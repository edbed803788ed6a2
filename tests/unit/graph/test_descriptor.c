#include "runtime/descriptor.h"
#include "tests/unit/suite.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BRIEF_MS = 1, BEYOND_A_PIPE = 1 << 20 };

/* The loop tests run once for each, since the client chooses. */
static const int pipe_flags[] = {0, O_NONBLOCK};

static char payload[BEYOND_A_PIPE];

struct channel {
    struct control control;
    struct descriptor from, to;
    struct error err;
};

static void channel_open(struct channel *channel, int flags, int idle_ms)
{
    int ends[2];
    ck_assert_int_eq(pipe2(ends, flags), 0);
    *channel =
        (struct channel){.from = {.fd = ends[0], .idle_ms = idle_ms, .control = &channel->control},
                         .to = {.fd = ends[1], .idle_ms = idle_ms, .control = &channel->control}};
}

static bool read_a_byte(struct channel *channel, size_t *length)
{
    char byte;
    return descriptor_read(&channel->from, &byte, 1, length, &channel->err);
}

static void *write_payload(void *context)
{
    struct channel *channel = context;
    bool ok = descriptor_write(&channel->to, payload, sizeof payload, &channel->err);
    close(channel->to.fd);
    return ok ? channel : NULL;
}

START_TEST(every_byte_arrives_and_the_flags_stay)
{
    struct channel channel;
    channel_open(&channel, pipe_flags[_i], INT_MAX);
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof payload; i++)
        payload[i] = (char)random_next(&random);
    pthread_t writer;
    ck_assert_int_eq(pthread_create(&writer, NULL, write_payload, &channel), 0);

    size_t total = 0, length;
    do {
        char block[5000];
        struct error err;
        ck_assert(descriptor_read(&channel.from, block, sizeof block, &length, &err));
        ck_assert(memcmp(block, payload + total, length) == 0);
        total += length;
    } while (length);
    void *written;
    pthread_join(writer, &written);
    ck_assert(written && total == sizeof payload);
    ck_assert_int_eq(fcntl(channel.from.fd, F_GETFL) & O_NONBLOCK, pipe_flags[_i]);
}
END_TEST

START_TEST(a_stall_in_either_direction_times_out)
{
    struct channel channel;
    size_t length;
    channel_open(&channel, pipe_flags[_i], BRIEF_MS);
    ck_assert(!read_a_byte(&channel, &length));
    ck_assert(channel.err.kind == ERR_TIMEOUT && strstr(channel.err.message, "silent"));
    ck_assert(!write_payload(&channel));
    ck_assert(channel.err.kind == ERR_TIMEOUT && strstr(channel.err.message, "not read"));
}
END_TEST

START_TEST(stopping_the_job_ends_a_wait)
{
    struct channel channel;
    channel_open(&channel, pipe_flags[_i], INT_MAX);
    pthread_t writer;
    ck_assert_int_eq(pthread_create(&writer, NULL, write_payload, &channel), 0);
    ck_assert_int_eq(poll(&(struct pollfd){.fd = channel.from.fd, .events = POLLIN}, 1, -1), 1);
    control_stop(&channel.control, ERR_CANCELLED);
    void *written;
    pthread_join(writer, &written);
    ck_assert(!written && channel.err.kind == ERR_CANCELLED);

    size_t length;
    ck_assert_msg(!read_a_byte(&channel, &length), "a stopped job read what was waiting");
}
END_TEST

START_TEST(a_failed_call_is_the_inputs_or_the_storages_fault)
{
    struct channel channel;
    size_t length;
    signal(SIGPIPE, SIG_IGN);
    channel_open(&channel, 0, INT_MAX);
    close(channel.from.fd);
    channel.from.fd = channel.to.fd;
    ck_assert(!read_a_byte(&channel, &length) && channel.err.kind == ERR_BAD_INPUT);
    ck_assert(!write_payload(&channel) && channel.err.kind == ERR_STORAGE);
}
END_TEST

START_TEST(opening_gives_up_on_a_named_pipe_without_a_peer)
{
    char directory[] = P_tmpdir "/gqd-test-XXXXXX";
    ck_assert(mkdtemp(directory));
    char path[sizeof directory + sizeof "/pipe"];
    stpcpy(stpcpy(path, directory), "/pipe");
    struct descriptor opened = {.idle_ms = BRIEF_MS, .control = &(struct control){0}};
    struct error absent, lonely;
    bool any_opened = descriptor_open(&opened, path, O_RDONLY, &absent);
    mkfifo(path, S_IRUSR | S_IWUSR);
    any_opened |= descriptor_open(&opened, path, O_RDONLY, &lonely);
    unlink(path);
    rmdir(directory);

    ck_assert(!any_opened);
    ck_assert(absent.kind == ERR_NOT_FOUND && strstr(absent.message, path));
    ck_assert(lonely.kind == ERR_TIMEOUT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_byte_arrives_and_the_flags_stay, 0, 2);
    tcase_add_loop_test(tests, a_stall_in_either_direction_times_out, 0, 2);
    tcase_add_loop_test(tests, stopping_the_job_ends_a_wait, 0, 2);
    tcase_add_test(tests, a_failed_call_is_the_inputs_or_the_storages_fault);
    tcase_add_test(tests, opening_gives_up_on_a_named_pipe_without_a_peer);
}
