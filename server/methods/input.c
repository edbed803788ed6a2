#include "server/methods/input.h"

#include "server/server.h"

#include <fcntl.h>

bool input_check_readable(struct job *job, const char *parameter)
{
    int fd = input_descriptor(job, parameter).fd;
    return fd < 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) != O_WRONLY ||
           error_set(&job->err, ERR_INVALID_PARAMS,
                     "the descriptor for '%s' is not open for reading", parameter);
}

struct descriptor input_descriptor(const struct job *job, const char *parameter)
{
    int index = param_descriptor(job->request->params, parameter);
    return (struct descriptor){.fd = index < 0 ? -1 : job->request->fds[index],
                               .idle_ms = job->server->options->idle_ms,
                               .control = &job->control};
}

enum choice input_choice(const json_t *params, const char *name)
{
    if (!param_value(params, name))
        return CHOICE_AUTO;
    return param_flag(params, name) ? CHOICE_YES : CHOICE_NO;
}

bool input_id(const json_t *value, struct id *id)
{
    *id =
        (struct id){json_string_value(value), json_string_length(value), json_integer_value(value)};
    return json_is_integer(value) || json_is_string(value);
}
