#include "server/lifetime.h"

#include "server/base/log.h"
#include "server/http/http.h"
#include "server/jobs/job_log.h"
#include "server/service/config_file.h"
#include "server/service/health.h"
#include "server/service/watchdog.h"

#include <inttypes.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

/* As a shell has them. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

enum {
    CLOSING_MS = 30000,    /* Asked of systemd beyond drain-ms, to cancel and to close. */
    FAULT_GRACE_MS = 2000, /* For jobs to come back, and then again for replies to be read. */
    FAULT_BACKSTOP_S = 10, /* Until SIGALRM, in case the loop itself gets stuck. */
};

static const int signal_numbers[] = {SIGINT, SIGTERM, SIGHUP};
enum { SIGNALS = sizeof signal_numbers / sizeof *signal_numbers };

/* A phase only ever gives way to a later one. */
enum phase {
    PHASE_SERVING,
    PHASE_DRAINING,
    PHASE_FAILING_JOBS,
    PHASE_SENDING_FAILURES,
    PHASE_FAILED,
};

struct lifetime {
    struct server *server;
    const struct options *options;
    struct settings *settings;
    enum phase phase;
    uv_timer_t deadline; /* Of the phase. */
    uv_prepare_t review;
    uv_signal_t signals[SIGNALS];
    struct watchdog watchdog;
    struct http http;
    uv_process_t child;
    bool child_is_running;
    int status;
};

static void on_deadline(uv_timer_t *timer);

static void enter(struct lifetime *lifetime, enum phase phase, uint64_t for_ms)
{
    lifetime->phase = phase;
    server_drain(lifetime->server);
    http_stop_accepting(&lifetime->http);
    watchdog_report_status(&lifetime->watchdog);
    uv_timer_start(&lifetime->deadline, on_deadline, for_ms, 0);
}

static void drain(struct lifetime *lifetime)
{
    uint64_t drain_ms = lifetime->settings->drain_ms;
    sd_notifyf(false, "STOPPING=1\nEXTEND_TIMEOUT_USEC=%" PRIu64, (drain_ms + CLOSING_MS) * 1000);
    enter(lifetime, PHASE_DRAINING, drain_ms);
    log_notice("draining: %zu unfinished jobs have %" PRIu64 " ms",
               lifetime->server->pipeline.registry.unfinished_count, drain_ms);
}

static void fail_jobs(struct lifetime *lifetime)
{
    if (!lifetime->child_is_running)
        alarm(FAULT_BACKSTOP_S);
    log_error("device fault: %s; failing %zu unfinished jobs, and exiting",
              health_fault(lifetime->server->engine),
              lifetime->server->pipeline.registry.unfinished_count);
    enter(lifetime, PHASE_FAILING_JOBS, FAULT_GRACE_MS);
    pipeline_stop_all(&lifetime->server->pipeline, ERR_DEVICE_FAULT);
}

/* Their threads may never come back from the driver, so the jobs themselves are left alone. */
static void answer_for_stuck_jobs(struct server *server)
{
    struct error err;
    error_set(&err, ERR_DEVICE_FAULT,
              "%s and the job is stuck; retry once the daemon has restarted",
              health_fault(server->engine));
    struct job *job;
    TAILQ_FOREACH (job, &server->pipeline.registry.unfinished, registry_link)
        if (!job->request->answered)
            request_send_error(job->request, reply_code(&err), &err);
}

static void on_deadline(uv_timer_t *timer)
{
    struct lifetime *lifetime = timer->data;
    if (lifetime->phase == PHASE_DRAINING) {
        uv_stop(&lifetime->server->loop);
    } else if (lifetime->phase == PHASE_FAILING_JOBS) {
        answer_for_stuck_jobs(lifetime->server);
        enter(lifetime, PHASE_SENDING_FAILURES, FAULT_GRACE_MS);
    } else {
        lifetime->phase = PHASE_FAILED;
    }
}

/* Runs whenever the loop is about to wait, and so after every job and every trim. */
static void review(uv_prepare_t *handle)
{
    struct lifetime *lifetime = handle->data;
    struct server *server = lifetime->server;
    if (lifetime->phase < PHASE_FAILING_JOBS && !server->engine->ops->healthy(server->engine))
        fail_jobs(lifetime);
    if (lifetime->phase == PHASE_SERVING || lifetime->child_is_running)
        return;
    bool awaits_jobs =
        lifetime->phase < PHASE_SENDING_FAILURES && server->pipeline.registry.unfinished_count > 0;
    if (lifetime->phase == PHASE_FAILED ||
        (!awaits_jobs && sessions_have_answered_all(&server->clients) &&
         http_is_idle(&lifetime->http)))
        uv_stop(&server->loop);
}

static void reload(struct lifetime *lifetime)
{
    sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, uv_hrtime() / 1000);
    config_reload(lifetime->options, lifetime->settings);
    sd_notify(false, "READY=1");
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct lifetime *lifetime = handle->data;
    if (lifetime->options->command) {
        bool terminal_sent_it_too = number == SIGINT && tcgetpgrp(STDIN_FILENO) == getpgrp();
        if (lifetime->child_is_running && !terminal_sent_it_too)
            uv_process_kill(&lifetime->child, number);
    } else if (number == SIGHUP) {
        if (lifetime->phase == PHASE_SERVING)
            reload(lifetime);
    } else if (number == SIGTERM && lifetime->phase == PHASE_SERVING) {
        drain(lifetime);
    } else {
        uv_stop(&lifetime->server->loop);
    }
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal_number)
{
    struct lifetime *lifetime = child->data;
    lifetime->child_is_running = false;
    lifetime->status = signal_number ? STATUS_SIGNALLED + signal_number : (int)status;
    uv_stop(&lifetime->server->loop);
}

static bool start_child(struct lifetime *lifetime, char **command, char **environment)
{
    uv_stdio_container_t streams[3];
    for (int fd = 0; fd < 3; fd++)
        streams[fd] = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = fd};
    uv_process_options_t options = {.file = command[0],
                                    .args = command,
                                    .env = environment,
                                    .stdio = streams,
                                    .stdio_count = 3,
                                    .exit_cb = on_child_exit};
    lifetime->child.data = lifetime;
    int status = uv_spawn(&lifetime->server->loop, &lifetime->child, &options);
    if (status != 0) {
        log_error("cannot run %s: %s", quote_string(command[0]).text, uv_strerror(status));
        lifetime->status = status == UV_ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    }
    lifetime->child_is_running = status == 0;
    return status == 0;
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void open_handles(struct lifetime *lifetime)
{
    uv_loop_t *loop = &lifetime->server->loop;
    bool command_ignores_hang_up = lifetime->options->command && is_ignored(SIGHUP); /* nohup */
    for (int i = 0; i < SIGNALS; i++) {
        uv_signal_init(loop, &lifetime->signals[i]);
        lifetime->signals[i].data = lifetime;
        if (signal_numbers[i] != SIGHUP || !command_ignores_hang_up)
            uv_signal_start(&lifetime->signals[i], on_signal, signal_numbers[i]);
    }
    uv_timer_init(loop, &lifetime->deadline);
    uv_prepare_init(loop, &lifetime->review);
    lifetime->deadline.data = lifetime->review.data = lifetime;
    uv_prepare_start(&lifetime->review, review);
    watchdog_start(&lifetime->watchdog, lifetime->server);
}

/* From here on another SIGTERM or SIGINT ends the daemon at once. */
static void close_handles(struct lifetime *lifetime)
{
    for (int i = 0; i < SIGNALS; i++)
        uv_close((uv_handle_t *)&lifetime->signals[i], NULL);
    signal(SIGHUP, SIG_IGN);
    uv_close((uv_handle_t *)&lifetime->deadline, NULL);
    uv_close((uv_handle_t *)&lifetime->review, NULL);
    watchdog_close(&lifetime->watchdog);
    if (lifetime->options->command)
        uv_close((uv_handle_t *)&lifetime->child, NULL);
}

static void close_server(struct lifetime *lifetime)
{
    http_stop_accepting(&lifetime->http);
    server_begin_closing(lifetime->server);
    http_close(&lifetime->http, &lifetime->server->loop);
    server_close(lifetime->server);
}

int lifetime_serve(struct server *server, const struct options *options, struct settings *settings,
                   char **environment)
{
    struct lifetime lifetime = {.server = server, .options = options, .settings = settings};
    struct error err;
    if (!http_open(&lifetime.http, server, &err)) {
        log_error("%s", err.message);
        close_server(&lifetime);
        return EXIT_FAILURE;
    }
    open_handles(&lifetime);
    watchdog_report_status(&lifetime.watchdog);
    sd_notify(false, "READY=1");
    if (!options->command) /* Only now, so that whoever reads this may send a signal at once. */
        log_notice("listening on %s", quote_string(server->sockets->rpc.path).text);
    if (!options->command || start_child(&lifetime, options->command, environment))
        uv_run(&server->loop, UV_RUN_DEFAULT);

    if (!server->engine->ops->healthy(server->engine)) {
        sockets_close(server->sockets);
        job_log_close(server->pipeline.log); /* It holds the lines of the jobs that just failed. */
        _exit(lifetime.status ? lifetime.status : EXIT_FAILURE);
    }
    if (lifetime.phase == PHASE_SERVING)
        sd_notify(false, "STOPPING=1");
    close_handles(&lifetime);
    close_server(&lifetime);
    return lifetime.status;
}
