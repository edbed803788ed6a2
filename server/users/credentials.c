#include "server/users/credentials.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct credentials *credentials_read(int socket)
{
    struct ucred peer;
    /* For a TCP socket the call succeeds, and gives -1. */
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid == (uid_t)-1)
        return NULL;
    socklen_t bytes = 0; /* Where the kernel cannot tell the groups, the peer gets none. */
    if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, NULL, &bytes) != 0 && errno != ERANGE)
        bytes = 0;
    struct credentials *credentials = malloc(sizeof *credentials + bytes);
    if (!credentials)
        return NULL;
    *credentials = (struct credentials){
        .uid = peer.uid, .gid = peer.gid, .is_daemon_user = peer.uid == geteuid()};
    if (bytes && getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, credentials->groups, &bytes) == 0)
        credentials->group_count = bytes / sizeof(gid_t);
    return credentials;
}

bool credentials_have_group(const struct credentials *credentials, gid_t group)
{
    for (size_t i = 0; i < credentials->group_count; i++)
        if (credentials->groups[i] == group)
            return true;
    return credentials->gid == group;
}
