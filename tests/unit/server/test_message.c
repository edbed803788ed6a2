#include "server/net/message.h"
#include "tests/unit/suite.h"

#include <string.h>

enum { MODEL_BYTES = 1 << 20, LONGEST_PIECE = 40000, MAX_VECTORS = 1024, ROUNDS = 400 };

/* A message, and the bytes that it should hold. */
struct model {
    struct message message;
    char bytes[MODEL_BYTES];
    size_t length;
};

static void expect_bytes(const struct message *message, const char *bytes, size_t length)
{
    static struct iovec vectors[MAX_VECTORS];
    size_t count = message_peek(message, vectors, MAX_VECTORS), at = 0;
    for (size_t i = 0; i < count; at += vectors[i++].iov_len) {
        ck_assert_uint_le(at + vectors[i].iov_len, length);
        ck_assert(memcmp(vectors[i].iov_base, bytes + at, vectors[i].iov_len) == 0);
    }
    ck_assert_uint_eq(at, length);
    ck_assert_uint_eq(message->bytes, length);
}

static struct text *text_of(struct budget *budget, const char *bytes, size_t length)
{
    struct text *text = text_new(budget);
    ck_assert(text && text_append(text, bytes, length));
    return text;
}

static void add_some(struct model *model, uint64_t *random)
{
    size_t length = 1 + random_below(random, random_below(random, 8) ? 100 : LONGEST_PIECE);
    char *bytes = model->bytes + model->length;
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)random_next(random);
    if (random_below(random, 4) == 0) {
        struct text *text = text_of(NULL, bytes, length);
        message_add_text(&model->message, text);
        text_release(text);
        model->length += length;
    } else {
        size_t retracted = random_below(random, 2) * random_below(random, length);
        message_add_bytes(&model->message, bytes, length);
        message_retract(&model->message, retracted);
        model->length += length - retracted;
    }
}

static void consume_some(struct model *model, uint64_t *random)
{
    size_t length = random_below(random, model->length + 1);
    message_consume(&model->message, length);
    model->length -= length;
    memmove(model->bytes, model->bytes + length, model->length);
}

static void move_all(struct model *to, struct model *from)
{
    message_move(&to->message, &from->message);
    memcpy(to->bytes + to->length, from->bytes, from->length);
    to->length += from->length;
    from->length = 0;
}

START_TEST(random_operations_keep_the_bytes_in_order)
{
    static struct model models[2];
    uint64_t random = 1 + (uint64_t)_i;
    models[0].length = models[1].length = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t which = random_below(&random, 2), action = random_below(&random, 4);
        if (action == 0)
            consume_some(&models[which], &random);
        else if (action == 1)
            move_all(&models[which], &models[!which]);
        else
            add_some(&models[which], &random);
        for (int i = 0; i < 2; i++)
            expect_bytes(&models[i].message, models[i].bytes, models[i].length);
    }
    message_clear(&models[0].message);
    message_clear(&models[1].message);
}
END_TEST

START_TEST(a_text_is_shared_unchanged_until_its_last_message_lets_go)
{
    struct budget budget = {.limit = MODEL_BYTES};
    struct text *rows = text_of(&budget, "rows", 4);
    struct message first = {0}, second = {0};
    message_add_text(&first, rows);
    message_add_text(&second, rows);
    struct iovec vector;
    ck_assert_uint_eq(message_peek(&first, &vector, 1), 1);
    ck_assert_ptr_eq(vector.iov_base, rows->bytes);
    text_release(rows);

    message_add_string(&first, "}");
    expect_bytes(&first, "rows}", 5);
    message_clear(&first);
    expect_bytes(&second, "rows", 4);
    ck_assert_uint_gt(budget_used(&budget), 0);
    message_consume(&second, 4);
    ck_assert_uint_eq(budget_used(&budget), 0);
}
END_TEST

START_TEST(short_replies_are_packed_together)
{
    struct message unsent = {0};
    for (int i = 0; i < 1000; i++) {
        struct message reply = {0};
        message_add_string(&reply, "{}\n");
        message_move(&unsent, &reply);
    }
    struct iovec vectors[2];
    ck_assert_uint_eq(message_peek(&unsent, vectors, 2), 1);
    ck_assert_uint_eq(vectors[0].iov_len, 3000);
    message_clear(&unsent);
}
END_TEST

START_TEST(a_missing_part_spoils_the_message_that_it_joins)
{
    struct message whole = {0}, part = {.incomplete = true};
    message_add_string(&whole, "[");
    message_move(&whole, &part);
    ck_assert(whole.incomplete && !part.incomplete);
    message_clear(&whole);
    ck_assert(!whole.incomplete);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_operations_keep_the_bytes_in_order, 0, 8);
    tcase_add_test(tests, a_text_is_shared_unchanged_until_its_last_message_lets_go);
    tcase_add_test(tests, short_replies_are_packed_together);
    tcase_add_test(tests, a_missing_part_spoils_the_message_that_it_joins);
}
