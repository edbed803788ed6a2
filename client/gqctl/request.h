/* Turns a command's words into a request. Values are typed by the method table but not judged: what
 * can be put in a request is left for the daemon to accept or refuse. */
#pragma once

#include "client/gqctl/options.h"
#include "protocol/methods.h"

struct request {
    const char *name;
    const struct method *method; /* NULL if it is not in the table: the daemon may be newer. */
    json_t *params;
    int fds[MAX_REQUEST_FDS]; /* Owned. */
    size_t fd_count;
    const char *file_names[MAX_REQUEST_FDS]; /* Of those that are inputs. */
};

/* Borrows the strings of `options`. `request` needs request_free() even after a failure. */
enum status request_parse(struct request *request, const struct options *options);
void request_free(struct request *request);
/* Lets the other end of a pipe see that it is closed, once the request has been sent. */
void request_close_descriptors(struct request *request);

/* Takes `value`, and reports a NULL one as a shortage of memory. */
enum status request_set(struct request *request, const char *key, json_t *value);
/* Makes `path` absolute, since the daemon has another working directory. */
enum status request_set_path(struct request *request, const char *key, const char *path);
/* Passes a duplicate of `fd`. */
enum status request_set_descriptor(struct request *request, const char *key, int fd);

/* NULL unless the parameter is an input that was opened here. */
const char *request_file_name(const struct request *request, const char *key);

/* The file that a refusal of bad input with this message is about, or NULL. */
const char *request_file_at_fault(const struct request *request, const char *message);

/* Whether there are rows for an output to take. */
bool request_has_table(const struct request *request);
