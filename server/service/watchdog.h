/* Feeds systemd's watchdog while the daemon is healthy, and says when that changes, whether there
 * is a watchdog or not. Loop thread only. */
#pragma once

#include "server/service/server.h"

struct watchdog {
    struct server *server;
    uv_timer_t timer;
    bool is_armed, is_starved;
};

void watchdog_start(struct watchdog *watchdog, struct server *server);
/* `watchdog` must last until the loop has turned again. */
void watchdog_close(struct watchdog *watchdog);

/* Tells systemd what the daemon is doing, for `systemctl status`. */
void watchdog_report_status(const struct watchdog *watchdog);
