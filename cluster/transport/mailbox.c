#include "cluster/transport/mailbox.h"

#include "runtime/control.h"
#include "runtime/deadline.h"

#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A pulse only shows that its sender lives. A farewell is its last message. */
enum tag { TAG_MESSAGE, TAG_PULSE, TAG_FAREWELL };

/* Between pulses. The least silence_ms is four of these, so one late pulse breaks nothing. */
static const double TICK_MS = 250;
/* A courier that stays awake pauses as if it had waited only this long. */
static const double CALM_MS = 4;

struct outgoing {
    STAILQ_ENTRY(outgoing) link;
    MPI_Request request;
    char content[];
};

struct correspondent {
    uint32_t silent_ticks; /* Not the clock, which runs on while all ranks are suspended. */
    bool has_left;
};

struct mailbox {
    struct world *world;
    struct mailbox_handlers handlers;
    uint64_t silence_ms;
    pthread_t receiver;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    STAILQ_HEAD(, outgoing) outbox;
    double waiting_since;
    bool is_closing;

    /* The receiver's own. */
    struct packet *incoming;
    MPI_Request incoming_request;
    enum tag incoming_tag;
    bool has_said_farewell;
    uint32_t first_rank, end_rank, remaining; /* Of the correspondents. */
    struct correspondent by_rank[];
};

static void *allocate(struct mailbox *mailbox, size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        world_break(mailbox->world, "rank %u is out of host memory", mailbox->world->rank);
    return memory;
}

/* The receiver is woken only if its pause may be much too long now. */
static void note_traffic(struct mailbox *mailbox, double as_if_waited_ms)
{
    pthread_mutex_lock(&mailbox->lock);
    double now = now_ms();
    if (pause_after_ms(now - mailbox->waiting_since) > 2 * pause_after_ms(as_if_waited_ms))
        pthread_cond_signal(&mailbox->wake);
    mailbox->waiting_since = fmax(mailbox->waiting_since, now - as_if_waited_ms);
    pthread_mutex_unlock(&mailbox->lock);
}

static void send_tagged(struct mailbox *mailbox, uint32_t rank, enum tag tag,
                        struct span_of_bytes head, struct span_of_bytes tail)
{
    struct outgoing *outgoing = allocate(mailbox, sizeof *outgoing + head.size + tail.size);
    if (!outgoing)
        return;
    if (head.size)
        memcpy(outgoing->content, head.start, head.size);
    if (tail.size)
        memcpy(outgoing->content + head.size, tail.start, tail.size);
    if (!WORLD_CALL(mailbox->world,
                    MPI_Isend(outgoing->content, (int)(head.size + tail.size), MPI_BYTE, (int)rank,
                              tag, MPI_COMM_WORLD, &outgoing->request))) {
        free(outgoing);
        return;
    }
    pthread_mutex_lock(&mailbox->lock);
    STAILQ_INSERT_TAIL(&mailbox->outbox, outgoing, link);
    pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_send(struct mailbox *mailbox, uint32_t rank, struct span_of_bytes head,
                  struct span_of_bytes tail)
{
    send_tagged(mailbox, rank, TAG_MESSAGE, head, tail);
}

void mailbox_stay_awake(struct mailbox *mailbox)
{
    note_traffic(mailbox, CALM_MS);
}

void mailbox_expect_more(struct mailbox *mailbox)
{
    note_traffic(mailbox, 0);
}

static void tell_all(struct mailbox *mailbox, enum tag tag)
{
    for (uint32_t rank = mailbox->first_rank; rank < mailbox->end_rank; rank++)
        send_tagged(mailbox, rank, tag, (struct span_of_bytes){0}, (struct span_of_bytes){0});
}

/* Frees what has been sent, or can be no longer. True if that was all. */
static bool clear_outbox(struct mailbox *mailbox)
{
    for (;;) {
        pthread_mutex_lock(&mailbox->lock);
        struct outgoing *first = STAILQ_FIRST(&mailbox->outbox);
        pthread_mutex_unlock(&mailbox->lock);
        int is_done;
        if (!first ||
            (WORLD_CALL(mailbox->world, MPI_Test(&first->request, &is_done, MPI_STATUS_IGNORE)) &&
             !is_done))
            return !first;
        pthread_mutex_lock(&mailbox->lock);
        STAILQ_REMOVE_HEAD(&mailbox->outbox, link);
        pthread_mutex_unlock(&mailbox->lock);
        free(first);
    }
}

static bool probe(struct mailbox *mailbox, MPI_Message *handle, MPI_Status *status)
{
    int is_found;
    return WORLD_CALL(mailbox->world, MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                                                  &is_found, handle, status)) &&
           is_found;
}

/* Open MPI takes in what has arrived only after a probe has failed, so a second may succeed. */
static bool begin_receiving(struct mailbox *mailbox)
{
    MPI_Message handle;
    MPI_Status status;
    int bytes;
    bool is_found = probe(mailbox, &handle, &status);
    if (!(is_found || probe(mailbox, &handle, &status)) ||
        !WORLD_CALL(mailbox->world, MPI_Get_count(&status, MPI_BYTE, &bytes)) ||
        !(mailbox->incoming = allocate(mailbox, sizeof *mailbox->incoming + (size_t)bytes)))
        return false;
    *mailbox->incoming = (struct packet){.sender = (uint32_t)status.MPI_SOURCE, .bytes = bytes};
    mailbox->incoming_tag = status.MPI_TAG;
    return WORLD_CALL(mailbox->world, MPI_Imrecv(mailbox->incoming->content, bytes, MPI_BYTE,
                                                 &handle, &mailbox->incoming_request));
}

/* One at a time, so that a short message cannot pass a long one. */
static bool deliver_one(struct mailbox *mailbox)
{
    int is_done;
    if ((!mailbox->incoming && !begin_receiving(mailbox)) ||
        !WORLD_CALL(mailbox->world,
                    MPI_Test(&mailbox->incoming_request, &is_done, MPI_STATUS_IGNORE)) ||
        !is_done)
        return false;
    struct packet *packet = mailbox->incoming;
    mailbox->incoming = NULL;
    mailbox->by_rank[packet->sender] =
        (struct correspondent){0, mailbox->incoming_tag == TAG_FAREWELL};
    mailbox->remaining -= mailbox->incoming_tag == TAG_FAREWELL;
    if (mailbox->incoming_tag == TAG_MESSAGE)
        mailbox->handlers.receive(mailbox->handlers.context, packet);
    else
        free(packet);
    return true;
}

static void tick(struct mailbox *mailbox)
{
    for (uint32_t rank = mailbox->first_rank; rank < mailbox->end_rank; rank++) {
        struct correspondent *other = &mailbox->by_rank[rank];
        if (!other->has_left && ++other->silent_ticks * TICK_MS > (double)mailbox->silence_ms)
            world_break(mailbox->world, "rank %u has been silent for %.0f s", rank,
                        (double)mailbox->silence_ms / 1000);
    }
    if (mailbox->has_said_farewell)
        return;
    tell_all(mailbox, TAG_PULSE);
    if (mailbox->handlers.tick)
        mailbox->handlers.tick(mailbox->handlers.context);
}

/* True if the mailbox is being closed. */
static bool rest(struct mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    double pause_ms = pause_after_ms(now_ms() - mailbox->waiting_since);
    struct timespec until = deadline_after(CLOCK_MONOTONIC, pause_ms);
    if (pause_ms > 0)
        pthread_cond_clockwait(&mailbox->wake, &mailbox->lock, CLOCK_MONOTONIC, &until);
    bool is_closing = mailbox->is_closing;
    pthread_mutex_unlock(&mailbox->lock);
    return is_closing;
}

static void *run_receiver(void *context)
{
    struct mailbox *mailbox = context;
    pthread_setname_np(pthread_self(), "gqd-courier");
    for (double ticked_at = now_ms(); !world_fault(mailbox->world);) {
        if (now_ms() - ticked_at > TICK_MS) {
            ticked_at = now_ms();
            tick(mailbox);
        }
        bool has_sent_all = clear_outbox(mailbox);
        if (mailbox->has_said_farewell && has_sent_all && !mailbox->remaining)
            break;
        if (!deliver_one(mailbox) && rest(mailbox) && !mailbox->has_said_farewell) {
            mailbox->has_said_farewell = true;
            tell_all(mailbox, TAG_FAREWELL);
        }
    }
    return NULL;
}

bool mailbox_open(struct mailbox **opened, struct world *world, struct mailbox_handlers handlers,
                  uint64_t silence_ms)
{
    struct mailbox *mailbox = calloc(1, sizeof *mailbox + world->ranks * sizeof *mailbox->by_rank);
    if (mailbox) {
        *mailbox = (struct mailbox){.world = world,
                                    .handlers = handlers,
                                    .silence_ms = silence_ms,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .wake = PTHREAD_COND_INITIALIZER,
                                    .waiting_since = now_ms(),
                                    .first_rank = world->rank == 0,
                                    .end_rank = world->rank == 0 ? world->ranks : 1};
        mailbox->remaining = mailbox->end_rank - mailbox->first_rank;
        STAILQ_INIT(&mailbox->outbox);
        *opened = mailbox;
        if (pthread_create(&mailbox->receiver, NULL, run_receiver, mailbox) == 0)
            return true;
    }
    free(mailbox);
    *opened = NULL;
    world_break(world, "rank %u cannot start a thread", world->rank);
    return false;
}

void mailbox_close(struct mailbox *mailbox)
{
    if (!mailbox)
        return;
    pthread_mutex_lock(&mailbox->lock);
    mailbox->is_closing = true;
    pthread_mutex_unlock(&mailbox->lock);
    mailbox_expect_more(mailbox);
    pthread_join(mailbox->receiver, NULL);
    clear_outbox(mailbox);
    free(mailbox->incoming);
    free(mailbox);
}
