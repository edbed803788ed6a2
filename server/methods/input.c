#include "server/methods/input.h"

#include <fcntl.h>

bool input_check_readable(struct job *job, const char *parameter)
{
    const json_t *params = job->request->params;
    int first = param_descriptor(params, parameter);
    for (int i = 0; i < param_parts(params, parameter); i++)
        if (!descriptor_is_open_for(job->request->fds[first + i], O_RDONLY))
            return error_set(&job->err, ERR_INVALID_PARAMS,
                             "the descriptor for '%s' is not open for reading", parameter);
    return true;
}

struct descriptor input_descriptor(const struct job *job, const char *parameter)
{
    struct descriptor input = {.fd = -1,
                               .idle_ms = (int)job->settings->idle_ms,
                               .control = &job->control,
                               .max_unpacked = job->settings->max_decompressed};
    int index = param_descriptor(job->request->params, parameter);
    if (index >= 0) {
        input.fd = job->request->fds[index];
        input.later_parts = &job->request->fds[index + 1];
        input.later_count = (size_t)param_parts(job->request->params, parameter) - 1;
    }
    return input;
}
