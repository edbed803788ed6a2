#include "tests/unit/engine/party.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* One rank's arguments to a collective call. `starts` is NULL for add_up(). */
struct offer {
    void *buffer;
    uint64_t count;
    const uint64_t *starts;
};

struct meeting {
    struct party *party;
    rank_function *function;
    void *context;

    pthread_mutex_t mutex; /* Guards the rest, and the party's counts. */
    pthread_cond_t changed;
    struct offer offers[MOST_RANKS];
    uint32_t arrived;
    bool is_over; /* A rank has returned or a call has failed, so no other can succeed. */
};

struct member {
    struct peers base;
    struct meeting *meeting;
    uint32_t rank;
    bool was_refused;
    pthread_t thread;
};

struct party party_open(struct rig *first, int variant, uint32_t ranks)
{
    ck_assert_uint_le(ranks, MOST_RANKS);
    struct party party = {ranks, .rigs = {first}};
    for (uint32_t rank = 1; rank < ranks; rank++) {
        party.rigs[rank] = malloc(sizeof *party.rigs[rank]);
        rig_open(party.rigs[rank], variant);
    }
    return party;
}

void party_close(struct party *party)
{
    for (uint32_t rank = 1; rank < party->ranks; rank++) {
        rig_close(party->rigs[rank]);
        free(party->rigs[rank]);
    }
}

static void add_to_first(const struct offer *offers, uint32_t ranks)
{
    uint32_t *sums = offers[0].buffer;
    for (uint32_t rank = 1; rank < ranks; rank++) {
        if (offers[rank].starts || offers[rank].count != offers[0].count)
            ck_abort_msg("rank %u differs from rank 0 in a call to add_up", rank);
        const uint32_t *items = offers[rank].buffer;
        for (uint64_t i = 0; sums && items && i < offers[0].count; i++)
            sums[i] += items[i];
    }
}

static void copy_to_all(const struct offer *offers, uint32_t ranks)
{
    const uint64_t *starts = offers[0].starts;
    for (uint32_t from = 0; from < ranks; from++) {
        if (!offers[from].starts || starts[from] > starts[from + 1] ||
            memcmp(offers[from].starts, starts, (ranks + 1) * sizeof *starts) != 0)
            ck_abort_msg("rank %u differs from rank 0 in a call to gather", from);
        for (uint32_t to = 0; to < ranks; to++)
            if (to != from && starts[from] < starts[from + 1])
                memcpy((char *)offers[to].buffer + starts[from],
                       (const char *)offers[from].buffer + starts[from],
                       starts[from + 1] - starts[from]);
    }
}

static void complete_call(struct meeting *meeting)
{
    struct party *party = meeting->party;
    meeting->arrived = 0;
    meeting->is_over = party->calls + 1 == party->failing_call;
    if (!meeting->is_over) {
        (meeting->offers[0].starts ? copy_to_all : add_to_first)(meeting->offers, party->ranks);
        party->calls++;
    }
    pthread_cond_broadcast(&meeting->changed);
}

/* The last to arrive does the work of all. */
static bool meet(struct peers *peers, struct offer offer, struct error *err)
{
    struct member *member = (struct member *)peers;
    struct meeting *meeting = member->meeting;
    if (member->was_refused)
        ck_abort_msg("rank %u made a collective call after one had failed", member->rank);
    pthread_mutex_lock(&meeting->mutex);
    uint32_t calls = meeting->party->calls;
    meeting->offers[member->rank] = offer;
    if (!meeting->is_over && ++meeting->arrived == meeting->party->ranks)
        complete_call(meeting);
    while (!meeting->is_over && meeting->party->calls == calls)
        pthread_cond_wait(&meeting->changed, &meeting->mutex);
    member->was_refused = meeting->party->calls == calls;
    pthread_mutex_unlock(&meeting->mutex);
    return !member->was_refused || error_set(err, ERR_CANCELLED, PEER_FAILED);
}

static bool add_up(struct peers *peers, uint32_t *items, uint64_t count, struct error *err)
{
    return meet(peers, (struct offer){items, count, NULL}, err);
}

static bool gather(struct peers *peers, void *buffer, const uint64_t *starts, struct error *err)
{
    return meet(peers, (struct offer){buffer, 0, starts}, err);
}

static void *run_rank(void *context)
{
    struct member *member = context;
    struct meeting *meeting = member->meeting;
    struct party *party = meeting->party;
    struct rig *rig = party->rigs[member->rank];
    struct error err = {0};
    rig->stream->peers = &member->base;
    bool ok = meeting->function(rig, (struct partition){member->rank, party->ranks},
                                meeting->context, &err);
    rig->stream->peers = NULL;

    pthread_mutex_lock(&meeting->mutex);
    party->errors[member->rank] = ok ? (struct error){0} : err;
    party->failures += !ok;
    meeting->is_over = true;
    pthread_cond_broadcast(&meeting->changed);
    pthread_mutex_unlock(&meeting->mutex);
    return NULL;
}

bool party_run(struct party *party, rank_function *function, void *context)
{
    struct meeting meeting = {party, function, context, PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    struct member members[MOST_RANKS];
    uint32_t ranks = party->ranks;
    party->calls = party->failures = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        members[rank] = (struct member){{add_up, gather}, &meeting, .rank = rank};
        ck_assert_int_eq(pthread_create(&members[rank].thread, NULL, run_rank, &members[rank]), 0);
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        pthread_join(members[rank].thread, NULL);
    return party->failures == 0;
}
