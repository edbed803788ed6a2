#include "server/methods/input.h"

#include <fcntl.h>

bool input_check_readable(struct job *job, const char *parameter)
{
    int fd = input_descriptor(job, parameter).fd;
    return fd < 0 || descriptor_is_open_for(fd, O_RDONLY) ||
           error_set(&job->err, ERR_INVALID_PARAMS,
                     "the descriptor for '%s' is not open for reading", parameter);
}

struct descriptor input_descriptor(const struct job *job, const char *parameter)
{
    int index = param_descriptor(job->request->params, parameter);
    return (struct descriptor){.fd = index < 0 ? -1 : job->request->fds[index],
                               .idle_ms = (int)job->settings->idle_ms,
                               .control = &job->control,
                               .max_unpacked = job->settings->max_decompressed};
}
