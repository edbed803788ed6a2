/* The descriptors that go with one send on a socket, in either direction. */
#pragma once

#include "protocol/methods.h"

#include <string.h>
#include <sys/socket.h>

union enclosure {
    char bytes[CMSG_SPACE(MAX_REQUEST_FDS * sizeof(int))];
    struct cmsghdr header;
};

/* Has `message` carry from 1 to MAX_REQUEST_FDS descriptors, which are kept in `enclosure`. */
static inline void enclose(struct msghdr *message, union enclosure *enclosure, const int *fds,
                           size_t count)
{
    message->msg_controllen = CMSG_SPACE(count * sizeof *fds);
    message->msg_control = memset(enclosure, 0, message->msg_controllen);
    enclosure->header.cmsg_level = SOL_SOCKET;
    enclosure->header.cmsg_type = SCM_RIGHTS;
    enclosure->header.cmsg_len = CMSG_LEN(count * sizeof *fds);
    memcpy(CMSG_DATA(&enclosure->header), fds, count * sizeof *fds);
}
