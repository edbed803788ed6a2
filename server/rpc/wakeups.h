/* Clients that have something to do, and each user's quota of time on the loop. A user's clients
 * get a couple of milliseconds together; then they wait for the next round, which comes after the
 * loop has polled every socket. Loop thread only. */
#pragma once

#include "server/users/accounts.h"

/* A client's place among them. */
struct wakeup {
    struct account *account;
    void (*act)(void *client); /* May free the client, after wakeups_forget(). */
    void *client;
    bool is_woken;
    TAILQ_ENTRY(wakeup) link;
};

struct wakeups {
    uv_idle_t idle;
    uv_check_t after_polling;
    TAILQ_HEAD(wakeup_list, wakeup) woken;
    uint64_t round;
};

void wakeups_open(struct wakeups *wakeups, uv_loop_t *loop);
/* After the last client has gone. */
void wakeups_close(struct wakeups *wakeups);

/* The client acts in a later round. */
void wakeups_add(struct wakeups *wakeups, struct wakeup *wakeup);
/* It acts at once if its user has time left in this round, and otherwise in a later one. */
void wakeups_serve(struct wakeups *wakeups, struct wakeup *wakeup);
/* Only for the client that is acting. */
void wakeups_forget(struct wakeups *wakeups, struct wakeup *wakeup);
