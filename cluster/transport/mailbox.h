/* Messages between rank 0 and each other rank. Those from one rank arrive in the order in which
 * they were sent. A thread, the receiver, delivers them, and breaks the world if a rank falls
 * silent. */
#pragma once

#include "cluster/transport/world.h"

#include <sys/queue.h>

/* A message as it arrives. One allocation, for free(). */
struct packet {
    STAILQ_ENTRY(packet) link; /* For whoever has it. */
    uint32_t sender;
    size_t bytes;
    _Alignas(max_align_t) char content[];
};
STAILQ_HEAD(packets, packet);

/* These run on the receiver, and must be quick. They may send. */
struct mailbox_handlers {
    /* Takes the message. */
    void (*receive)(void *context, struct packet *packet);
    /* Several times a second, until the mailbox is being closed. May be NULL. */
    void (*tick)(void *context);
    void *context;
};

struct mailbox;

/* Stores it in `*mailbox` before the receiver starts. On failure, breaks the world. */
bool mailbox_open(struct mailbox **mailbox, struct world *world, struct mailbox_handlers handlers,
                  uint64_t silence_ms);
/* Waits until every correspondent has closed too. Nothing more may be sent. Accepts NULL. */
void mailbox_close(struct mailbox *mailbox);

struct span_of_bytes {
    const void *start;
    size_t size;
};

/* Any thread, without waiting. Copies both parts into one message, which must be small beside the
 * host's memory. Failure breaks the world. */
void mailbox_send(struct mailbox *mailbox, uint32_t rank, struct span_of_bytes head,
                  struct span_of_bytes tail);
/* The longer nothing happens, the less often the receiver looks for messages. The first of these
 * keeps it from its longest pauses. The second is for a message that someone waits for. */
void mailbox_stay_awake(struct mailbox *mailbox);
void mailbox_expect_more(struct mailbox *mailbox);
