#include "server/rpc/wakeups.h"

#include "runtime/control.h"

/* A job crosses the loop several times, and waits this long for each busy user every time. */
static const double USER_TURN_MS = 2;

static bool has_time(const struct wakeups *wakeups, struct account *account)
{
    if (account->loop_round != wakeups->round)
        account->loop_ms = 0;
    account->loop_round = wakeups->round;
    return account->loop_ms < USER_TURN_MS;
}

static void act(struct wakeup *wakeup)
{
    struct account *account = wakeup->account;
    double started = now_ms();
    wakeup->act(wakeup->client);
    account->loop_ms += now_ms() - started;
}

/* Clients whose user runs out of time keep their places, ahead of those woken meanwhile. */
static void run_round(uv_idle_t *idle)
{
    struct wakeups *wakeups = idle->data;
    struct wakeup_list due = TAILQ_HEAD_INITIALIZER(due);
    TAILQ_CONCAT(&due, &wakeups->woken, link);
    for (struct wakeup *wakeup = TAILQ_FIRST(&due), *next; wakeup; wakeup = next) {
        next = TAILQ_NEXT(wakeup, link);
        if (!has_time(wakeups, wakeup->account))
            continue;
        TAILQ_REMOVE(&due, wakeup, link);
        wakeup->is_woken = false;
        act(wakeup);
    }
    TAILQ_CONCAT(&due, &wakeups->woken, link);
    TAILQ_CONCAT(&wakeups->woken, &due, link);
    if (TAILQ_EMPTY(&wakeups->woken))
        uv_idle_stop(idle);
}

static void end_round(uv_check_t *check)
{
    ((struct wakeups *)check->data)->round++;
}

void wakeups_open(struct wakeups *wakeups, uv_loop_t *loop)
{
    uv_idle_init(loop, &wakeups->idle);
    uv_check_init(loop, &wakeups->after_polling);
    wakeups->idle.data = wakeups->after_polling.data = wakeups;
    uv_check_start(&wakeups->after_polling, end_round);
    uv_unref((uv_handle_t *)&wakeups->after_polling);
    TAILQ_INIT(&wakeups->woken);
}

void wakeups_close(struct wakeups *wakeups)
{
    uv_close((uv_handle_t *)&wakeups->idle, NULL);
    uv_close((uv_handle_t *)&wakeups->after_polling, NULL);
}

void wakeups_add(struct wakeups *wakeups, struct wakeup *wakeup)
{
    if (!wakeup->is_woken)
        TAILQ_INSERT_TAIL(&wakeups->woken, wakeup, link);
    wakeup->is_woken = true;
    uv_idle_start(&wakeups->idle, run_round);
}

void wakeups_serve(struct wakeups *wakeups, struct wakeup *wakeup)
{
    if (!wakeup->is_woken && has_time(wakeups, wakeup->account))
        act(wakeup);
    else
        wakeups_add(wakeups, wakeup);
}

void wakeups_forget(struct wakeups *wakeups, struct wakeup *wakeup)
{
    if (wakeup->is_woken)
        TAILQ_REMOVE(&wakeups->woken, wakeup, link);
}
