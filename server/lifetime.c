#include "server/lifetime.h"

#include "server/log.h"

#include <unistd.h>

/* As a shell has them. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
enum { STOP_SIGNALS = sizeof stop_signals / sizeof *stop_signals };

struct lifetime {
    struct server *server;
    uv_signal_t signals[STOP_SIGNALS];
    uv_process_t child;
    bool has_child;
    int status;
};

static void on_signal(uv_signal_t *handle, int number)
{
    struct lifetime *lifetime = handle->data;
    bool terminal_sent_it_too = number == SIGINT && tcgetpgrp(STDIN_FILENO) == getpgrp();
    if (!lifetime->has_child)
        server_stop(lifetime->server);
    else if (!terminal_sent_it_too)
        uv_process_kill(&lifetime->child, number);
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal_number)
{
    struct lifetime *lifetime = child->data;
    lifetime->status = signal_number ? STATUS_SIGNALLED + signal_number : (int)status;
    server_stop(lifetime->server);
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
    lifetime->has_child = true;
    lifetime->child.data = lifetime;
    int status = uv_spawn(&lifetime->server->loop, &lifetime->child, &options);
    if (status != 0) {
        log_line("cannot run %s: %s", quote_string(command[0]).text, uv_strerror(status));
        lifetime->status = status == UV_ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    }
    return status == 0;
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int lifetime_serve(struct server *server, char **command, char **environment)
{
    struct lifetime lifetime = {.server = server};
    for (int i = 0; i < STOP_SIGNALS; i++) {
        uv_signal_init(&server->loop, &lifetime.signals[i]);
        lifetime.signals[i].data = &lifetime;
        if (stop_signals[i] != SIGHUP || !is_ignored(SIGHUP)) /* As under nohup. */
            uv_signal_start(&lifetime.signals[i], on_signal, stop_signals[i]);
    }
    if (!command) /* Only now, so that whoever reads this may send a signal at once. */
        log_line("listening on %s", quote_string(server->listener.path).text);
    if (!command || start_child(&lifetime, command, environment))
        server_run(server);

    /* From here on a second signal ends the daemon at once. */
    for (int i = 0; i < STOP_SIGNALS; i++)
        uv_close((uv_handle_t *)&lifetime.signals[i], NULL);
    if (lifetime.has_child)
        uv_close((uv_handle_t *)&lifetime.child, NULL);
    server_close(server);
    return lifetime.status;
}
