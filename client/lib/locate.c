#include "client/lib/locate.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* An empty variable counts as unset, and a set-user-id program does not trust its environment. */
static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void gqd_locate(struct socket_location *location, const char *given)
{
    location->user_path[0] = '\0';
    location->path = given ? given : setting("GQD_SOCKET");
    if (location->path)
        return;
    const char *directory = setting("XDG_RUNTIME_DIR");
    if (directory)
        snprintf(location->user_path, sizeof location->user_path, "%s/gqd.sock", directory);
    bool exists = directory && access(location->user_path, F_OK) == 0;
    location->path = exists ? location->user_path : "/run/gqd/gqd.sock";
}
