/* Who is at the other end of a Unix socket, as the kernel recorded it when they connected. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct credentials {
    uid_t uid;
    gid_t gid;
    bool is_daemon_user;
    size_t group_count;
    gid_t groups[]; /* The supplementary ones. */
};

/* One block, for free(). NULL if `socket` has no peer with credentials, or memory is short. */
struct credentials *credentials_read(int socket);

bool credentials_have_group(const struct credentials *credentials, gid_t group);
