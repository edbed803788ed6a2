/* What the ranks say to one another. They run the same program, so structs travel as they are. A
 * pointer in one tells only whether there is an array, which follows as payload.
 *
 * Rank 0 leads. Each of its streams is a line, with a channel and a thread on every follower; line
 * 0 is for what needs no stream. A *call* is a message to that thread on every follower. All ranks
 * then do the same, and end by giving rank 0 their outcomes. A line has one call at a time and no
 * call waits for another line's collectives, so streams cannot deadlock however jobs move among
 * them.
 *
 * A follower starts on its first piece as soon as it has opened the job. All else about pieces goes
 * by messages, so no rank waits for another's slice, and a job can be over after one message each
 * way. A follower reports after each turn, which costs it a credit. Rank 0 gives that back while
 * the job has one of its streams and has taken the report's rows. So followers keep to its
 * priorities and its readers. */
#pragma once

#include "cluster/member.h"
#include "cluster/turn.h"
#include "jobs/distribution.h"
#include "runtime/arithmetic.h"

#include <stdalign.h>

/* With one in hand, a follower need not wait for the other to come back. */
enum { CREDITS = 2 };
/* The most rows that come with a report. A slice seldom finds more than the writer could take. */
enum { REPORT_ROW_BYTES = 128 << 10 };

enum call_kind {
    CALL_OPEN_LINE,
    CALL_FREE_GRAPH,
    CALL_DROP_INDEXES,
    CALL_BUILD,
    CALL_GENERATE,
    CALL_FROM_IMAGE,
    CALL_UPDATE,
    CALL_OPEN_JOB,
    CALL_ITERATE,
    CALL_MERGE,
    CALL_CLOSE_JOB,
};

struct job_opening {
    struct job_args args;
    uint32_t parts; /* How many ranks have a first piece: all, or 0 if the others are joining. */
};

struct command {
    enum call_kind kind;
    uint64_t graph, indexes_serial; /* Of the graph that it is about. */
    uint64_t made;                  /* The number for a new graph or line. */
    uint64_t job;
    union {
        struct edge_list edges;
        struct generator generator;
        struct graph_image image;
        struct update_job update;
        struct job_opening opening;
    };
    alignas(max_align_t) char query[MAX_QUERY_BYTES]; /* Of a job that is being opened. */
};

/* As much of it as is sent. */
static inline size_t command_bytes(const struct command *command)
{
    bool opens = command->kind == CALL_OPEN_JOB;
    return offsetof(struct command, query) +
           (opens ? jobs_on_ranks[command->opening.args.job].how->copy_bytes : 0);
}

enum message_kind {
    MESSAGE_CALL,
    MESSAGE_STOP, /* The line's present call. */
    MESSAGE_TRIM,
    MESSAGE_PIECE,
    MESSAGE_SPLIT,
    MESSAGE_CREDIT,
    MESSAGE_END,
    /* To rank 0. */
    MESSAGE_REPORT,
    MESSAGE_RESULTS, /* Of all its pieces so far. Precedes the report of a done piece. */
    MESSAGE_FAILURE,
    MESSAGE_STATUS,
};

/* Begins every message. What follows is a struct command, piece, report, run, error or status, as
 * the kind says; and after a report, its rows, one column after another. */
struct message_header {
    enum message_kind kind;
    uint64_t about; /* A line or a job. */
};

struct report_message {
    struct message_header header;
    struct report report;
};

struct outcome {
    bool has_failed;      /* Of itself, and not because another rank did. */
    struct error err;     /* If so. */
    uint64_t fingerprint; /* Of the graph or the job. It must be the same on all. */
    uint64_t indexes_bytes;
    uint64_t needed_bytes; /* As of struct update_job. */
    struct status status;
};

static inline size_t row_bytes(const struct job_args *args)
{
    return args->listed_width * sizeof(uint32_t);
}

/* The most that come with one report. */
static inline uint64_t report_rows(const struct job_args *args)
{
    return smaller(args->wanted_rows, REPORT_ROW_BYTES / row_bytes(args));
}

static inline void message_send(struct member *member, uint32_t rank, struct message_header header,
                                const void *body, size_t body_bytes)
{
    mailbox_send(member->mailbox, rank, (struct span_of_bytes){&header, sizeof header},
                 (struct span_of_bytes){body, body_bytes});
}

static inline const struct message_header *header_of(const struct packet *packet)
{
    return (const struct message_header *)packet->content;
}

static inline void *message_body(struct packet *packet)
{
    return packet->content + sizeof(struct message_header);
}
