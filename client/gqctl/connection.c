#include "client/gqctl/connection.h"

#include <errno.h>

static void advise_starting(const char *situation)
{
    fail(STATUS_NO_CONNECTION, "%s; start one with", situation);
    if (!failures_are_silent())
        fputs("  gqd &                               in the background\n"
              "  gqd --run COMMAND...                for one command, such as a script or a shell\n"
              "  systemctl --user start gqd.socket   as your own service\n"
              "  sudo systemctl start gqd.socket     as the machine's service\n"
              "or name the socket of a running one with --socket or GQD_SOCKET\n",
              stderr);
}

enum status connection_open(struct gqd *gqd, const struct options *options)
{
    if (gqd_connect(gqd, options->socket_path, NO_TIMEOUT))
        return STATUS_DONE;
    int cause = errno;
    fail(STATUS_NO_CONNECTION, "%s", gqd_error_message(gqd));
    if (cause == ENOENT)
        advise_starting("no daemon is running there");
    else if (cause == ECONNREFUSED)
        advise_starting("nothing listens there: a daemon that has ended leaves a stale socket, "
                        "which the next replaces");
    else if (cause == EACCES || cause == EPERM)
        fail(STATUS_NO_CONNECTION,
             "you may not use that socket; join its group ('sudo adduser $USER gqd' for the "
             "service) and log in again, or have a daemon of your own with 'gqd --run COMMAND'");
    else
        fail(STATUS_NO_CONNECTION, "name the daemon's socket with --socket or GQD_SOCKET");
    return STATUS_NO_CONNECTION;
}
