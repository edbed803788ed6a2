#include "server/service/watchdog.h"

#include "server/base/log.h"
#include "server/service/health.h"

#include <systemd/sd-daemon.h>

/* Health is looked at even without a watchdog, for the log. With one, a late feed must not kill. */
enum { LONGEST_PERIOD_MS = 1000, FEEDS_PER_DEADLINE = 4 };

void watchdog_report_status(const struct watchdog *watchdog)
{
    struct server *server = watchdog->server;
    struct error why;
    if (!health_check(server, &why))
        sd_notifyf(false, "STATUS=Unhealthy: %s", why.message);
    else
        sd_notifyf(false, "STATUS=%s on the %s engine: %s",
                   server->pipeline.is_draining ? "Draining" : "Serving", server->engine->name,
                   server->engine->device);
}

static void look(uv_timer_t *timer)
{
    struct watchdog *watchdog = timer->data;
    struct error why;
    bool is_healthy = health_check(watchdog->server, &why);
    if (is_healthy && watchdog->is_armed)
        sd_notify(false, "WATCHDOG=1");
    if (is_healthy != watchdog->is_starved)
        return;
    watchdog->is_starved = !is_healthy;
    if (is_healthy)
        log_notice("the engine responds again");
    else
        log_error("unhealthy: %s", why.message);
    watchdog_report_status(watchdog);
}

void watchdog_start(struct watchdog *watchdog, struct server *server)
{
    uint64_t deadline_us = 0, period_ms = LONGEST_PERIOD_MS;
    *watchdog = (struct watchdog){.server = server,
                                  .is_armed = sd_watchdog_enabled(false, &deadline_us) > 0};
    uint64_t needed_ms = deadline_us / 1000 / FEEDS_PER_DEADLINE + 1;
    if (watchdog->is_armed && needed_ms < period_ms)
        period_ms = needed_ms;
    uv_timer_init(&server->loop, &watchdog->timer);
    watchdog->timer.data = watchdog;
    uv_timer_start(&watchdog->timer, look, 0, period_ms);
}

void watchdog_close(struct watchdog *watchdog)
{
    uv_close((uv_handle_t *)&watchdog->timer, NULL);
}
