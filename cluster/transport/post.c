#include "cluster/transport/post.h"

#include "cluster/transport/inside.h"
#include "runtime/control.h"
#include "runtime/deadline.h"

#include <math.h>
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

struct post {
    struct world *world;
    struct post_office office;
    uint64_t silence_ms;
    pthread_t courier;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    STAILQ_HEAD(, outgoing) outbox;
    double waiting_since;
    bool is_closing;

    /* The courier's own. */
    struct parcel *incoming;
    MPI_Request incoming_request;
    enum tag incoming_tag;
    bool has_said_farewell;
    uint32_t first_rank, end_rank, remaining; /* Of the correspondents. */
    struct correspondent by_rank[];
};

static void *allocate(struct post *post, size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        world_break(post->world, "rank %u is out of host memory", post->world->rank);
    return memory;
}

/* The courier is woken only if its pause may be much too long now. */
static void note_traffic(struct post *post, double as_if_waited_ms)
{
    pthread_mutex_lock(&post->lock);
    double now = now_ms();
    if (pause_after_ms(now - post->waiting_since) > 2 * pause_after_ms(as_if_waited_ms))
        pthread_cond_signal(&post->wake);
    post->waiting_since = fmax(post->waiting_since, now - as_if_waited_ms);
    pthread_mutex_unlock(&post->lock);
}

static void send_tagged(struct post *post, uint32_t rank, enum tag tag, struct span_of_bytes head,
                        struct span_of_bytes tail)
{
    struct outgoing *outgoing = allocate(post, sizeof *outgoing + head.size + tail.size);
    if (!outgoing)
        return;
    if (head.size)
        memcpy(outgoing->content, head.start, head.size);
    if (tail.size)
        memcpy(outgoing->content + head.size, tail.start, tail.size);
    if (!WORLD_CALL(post->world,
                    MPI_Isend(outgoing->content, (int)(head.size + tail.size), MPI_BYTE, (int)rank,
                              tag, MPI_COMM_WORLD, &outgoing->request))) {
        free(outgoing);
        return;
    }
    pthread_mutex_lock(&post->lock);
    STAILQ_INSERT_TAIL(&post->outbox, outgoing, link);
    pthread_mutex_unlock(&post->lock);
}

void post_send(struct post *post, uint32_t rank, struct span_of_bytes head,
               struct span_of_bytes tail)
{
    send_tagged(post, rank, TAG_MESSAGE, head, tail);
}

void post_stay_awake(struct post *post)
{
    note_traffic(post, CALM_MS);
}

void post_expect_more(struct post *post)
{
    note_traffic(post, 0);
}

static void tell_all(struct post *post, enum tag tag)
{
    for (uint32_t rank = post->first_rank; rank < post->end_rank; rank++)
        send_tagged(post, rank, tag, (struct span_of_bytes){0}, (struct span_of_bytes){0});
}

/* Frees what has been sent, or can be no longer. True if that was all. */
static bool clear_outbox(struct post *post)
{
    for (;;) {
        pthread_mutex_lock(&post->lock);
        struct outgoing *first = STAILQ_FIRST(&post->outbox);
        pthread_mutex_unlock(&post->lock);
        int is_done;
        if (!first ||
            (WORLD_CALL(post->world, MPI_Test(&first->request, &is_done, MPI_STATUS_IGNORE)) &&
             !is_done))
            return !first;
        pthread_mutex_lock(&post->lock);
        STAILQ_REMOVE_HEAD(&post->outbox, link);
        pthread_mutex_unlock(&post->lock);
        free(first);
    }
}

static bool probe(struct post *post, MPI_Message *handle, MPI_Status *status)
{
    int is_found;
    return WORLD_CALL(post->world, MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                                               &is_found, handle, status)) &&
           is_found;
}

/* Open MPI takes in what has arrived only after a probe has failed, so a second may succeed. */
static bool begin_receiving(struct post *post)
{
    MPI_Message handle;
    MPI_Status status;
    int bytes;
    bool is_found = probe(post, &handle, &status);
    if (!(is_found || probe(post, &handle, &status)) ||
        !WORLD_CALL(post->world, MPI_Get_count(&status, MPI_BYTE, &bytes)) ||
        !(post->incoming = allocate(post, sizeof *post->incoming + (size_t)bytes)))
        return false;
    *post->incoming = (struct parcel){.sender = (uint32_t)status.MPI_SOURCE, .bytes = bytes};
    post->incoming_tag = status.MPI_TAG;
    return WORLD_CALL(post->world, MPI_Imrecv(post->incoming->content, bytes, MPI_BYTE, &handle,
                                              &post->incoming_request));
}

/* One at a time, so that a short message cannot pass a long one. */
static bool deliver_one(struct post *post)
{
    int is_done;
    if ((!post->incoming && !begin_receiving(post)) ||
        !WORLD_CALL(post->world, MPI_Test(&post->incoming_request, &is_done, MPI_STATUS_IGNORE)) ||
        !is_done)
        return false;
    struct parcel *parcel = post->incoming;
    post->incoming = NULL;
    post->by_rank[parcel->sender] = (struct correspondent){0, post->incoming_tag == TAG_FAREWELL};
    post->remaining -= post->incoming_tag == TAG_FAREWELL;
    if (post->incoming_tag == TAG_MESSAGE)
        post->office.receive(post->office.context, parcel);
    else
        free(parcel);
    return true;
}

static void tick(struct post *post)
{
    for (uint32_t rank = post->first_rank; rank < post->end_rank; rank++) {
        struct correspondent *other = &post->by_rank[rank];
        if (!other->has_left && ++other->silent_ticks * TICK_MS > (double)post->silence_ms)
            world_break(post->world, "rank %u has been silent for %.0f s", rank,
                        (double)post->silence_ms / 1000);
    }
    if (post->has_said_farewell)
        return;
    tell_all(post, TAG_PULSE);
    if (post->office.tick)
        post->office.tick(post->office.context);
}

/* True if the post is being closed. */
static bool rest(struct post *post)
{
    pthread_mutex_lock(&post->lock);
    double pause_ms = pause_after_ms(now_ms() - post->waiting_since);
    struct timespec until = deadline_after(CLOCK_MONOTONIC, pause_ms);
    if (pause_ms > 0)
        pthread_cond_clockwait(&post->wake, &post->lock, CLOCK_MONOTONIC, &until);
    bool is_closing = post->is_closing;
    pthread_mutex_unlock(&post->lock);
    return is_closing;
}

static void *run_courier(void *context)
{
    struct post *post = context;
    pthread_setname_np(pthread_self(), "gqd-courier");
    for (double ticked_at = now_ms(); !world_fault(post->world);) {
        if (now_ms() - ticked_at > TICK_MS) {
            ticked_at = now_ms();
            tick(post);
        }
        bool has_sent_all = clear_outbox(post);
        if (post->has_said_farewell && has_sent_all && !post->remaining)
            break;
        if (!deliver_one(post) && rest(post) && !post->has_said_farewell) {
            post->has_said_farewell = true;
            tell_all(post, TAG_FAREWELL);
        }
    }
    return NULL;
}

bool post_open(struct post **opened, struct world *world, struct post_office office,
               uint64_t silence_ms)
{
    struct post *post = calloc(1, sizeof *post + world->ranks * sizeof *post->by_rank);
    if (post) {
        *post = (struct post){.world = world,
                              .office = office,
                              .silence_ms = silence_ms,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .wake = PTHREAD_COND_INITIALIZER,
                              .waiting_since = now_ms(),
                              .first_rank = world->rank == 0,
                              .end_rank = world->rank == 0 ? world->ranks : 1};
        post->remaining = post->end_rank - post->first_rank;
        STAILQ_INIT(&post->outbox);
        *opened = post;
        if (pthread_create(&post->courier, NULL, run_courier, post) == 0)
            return true;
    }
    free(post);
    *opened = NULL;
    world_break(world, "rank %u cannot start a thread", world->rank);
    return false;
}

void post_close(struct post *post)
{
    if (!post)
        return;
    pthread_mutex_lock(&post->lock);
    post->is_closing = true;
    pthread_mutex_unlock(&post->lock);
    post_expect_more(post);
    pthread_join(post->courier, NULL);
    clear_outbox(post);
    free(post->incoming);
    free(post);
}
