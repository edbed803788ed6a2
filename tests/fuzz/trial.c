#include "tests/fuzz/trial.h"

#include "runtime/parallel.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <xxhash.h>

enum {
    BUDGET_BYTES = 32 << 20,
    STREAM_FD = -1,
    MOST_SMALL_PIECES = 256, /* The rest of a stream comes whole, or a stretched one would crawl. */
    IDLE_MS = 60000,
};

struct conditions {
    size_t piece_bytes;     /* 0 for files. */
    uint64_t until_refusal; /* Counts down to the one request that is refused; 0 for none. */
};

/* The wrapped functions are given no context of ours. */
static struct conditions conditions;
static struct stream {
    struct bytes unread;
    size_t pieces;
} stream;

__typeof__(budget_take) __real_budget_take, __wrap_budget_take;
__typeof__(control_check) __real_control_check, __wrap_control_check;
__typeof__(descriptor_read) __real_descriptor_read, __wrap_descriptor_read;

static bool refusal_is_due(void)
{
    return conditions.until_refusal && --conditions.until_refusal == 0;
}

bool __wrap_budget_take(struct budget *budget, uint64_t bytes, const char *what, struct error *err)
{
    return refusal_is_due() ? error_over_budget(err, what, bytes, 0)
                            : __real_budget_take(budget, bytes, what, err);
}

bool __wrap_control_check(const struct control *control, struct error *err)
{
    if (refusal_is_due())
        control_stop((struct control *)control, ERR_CANCELLED);
    return __real_control_check(control, err);
}

bool __wrap_descriptor_read(const struct descriptor *from, void *buffer, size_t capacity,
                            size_t *length, struct error *err)
{
    if (from->fd != STREAM_FD)
        return __real_descriptor_read(from, buffer, capacity, length, err);
    *length = stream.unread.length < capacity ? stream.unread.length : capacity;
    if (stream.pieces++<MOST_SMALL_PIECES && * length> conditions.piece_bytes)
        *length = conditions.piece_bytes;
    memcpy(buffer, stream.unread.at, *length);
    stream.unread.at += *length;
    stream.unread.length -= *length;
    return true;
}

int trial_file(struct bytes bytes)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", MFD_CLOEXEC);
    REQUIRE(pwrite(fd, bytes.at, bytes.length, 0) == (ssize_t)bytes.length);
    REQUIRE(ftruncate(fd, (off_t)bytes.length) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

struct descriptor trial_input(struct trial *trial, struct bytes bytes)
{
    stream = (struct stream){.unread = bytes};
    return (struct descriptor){.fd = conditions.piece_bytes ? STREAM_FD : trial_file(bytes),
                               .idle_ms = IDLE_MS,
                               .control = &trial->control,
                               .max_unpacked = trial->script->number['o']};
}

void trial_note(struct trial *trial, const void *bytes, size_t length)
{
    trial->digest = XXH64(bytes, length, trial->digest);
}

/* The error's kind is ERR_NONE after a success. */
static struct trial run_one(const struct script *script, trial_function *function,
                            struct conditions chosen)
{
    struct trial trial = {.script = script, .budget.limit = BUDGET_BYTES};
    conditions = chosen;
    if (function(&trial))
        trial.err = (struct error){0};
    else
        require_explained(&trial.err);
    REQUIRE(budget_used(&trial.budget) == 0);
    return trial;
}

bool trial_was_cut_off(const struct trial *trial)
{
    return trial->err.kind == ERR_OUT_OF_MEMORY || trial->err.kind == ERR_CANCELLED;
}

/* Of several faults, which is met first may depend on how far a reader looks ahead. */
static void require_agreement(const struct trial *one, const struct trial *other)
{
    if (trial_was_cut_off(one) || trial_was_cut_off(other))
        return;
    if (!one->err.kind != !other->err.kind)
        fprintf(stderr, "only one run failed: %s%s\n", one->err.message, other->err.message);
    REQUIRE(!one->err.kind == !other->err.kind);
    REQUIRE(one->err.kind || one->digest == other->digest);
}

void run_trials(const uint8_t *data, size_t size, trial_function *function)
{
    parallel_set_threads(1); /* A finding must come back when its input is run again. */
    struct script script;
    script_read(&script, data, size);
    struct trial plain = run_one(&script, function, (struct conditions){0});
    struct conditions harder = {0};
    if (script.has['p']) {
        harder.piece_bytes = (size_t)script.number['p'] + 1;
        struct trial streamed = run_one(&script, function, harder);
        require_agreement(&plain, &streamed);
    }
    if (script.has['x']) {
        harder.until_refusal = (uint64_t)script.number['x'] + 1;
        struct trial refused = run_one(&script, function, harder);
        require_agreement(&plain, &refused);
    }
    script_free(&script);
}
