/* Descriptors from a user who lacks some of the daemon's rights.
 *
 * The kernel checks most rights when a file is opened, so reading or writing a client's descriptor
 * does only what the client could. The exceptions look at whoever makes the call: files of /proc
 * and its like, devices, and sockets whose messages carry their sender. A write by root also leaves
 * a file's set-id bits in place. All these are refused. */
#pragma once

#include "runtime/error.h"

/* `index` is the descriptor's place in its request. Not for the loop thread: a file system can
 * stall. */
bool foreign_check_descriptor(int fd, size_t index, struct error *err);
