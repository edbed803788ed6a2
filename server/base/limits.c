#include "server/base/limits.h"

const char *const limit_settings[LIMIT_COUNT] = {
    [LIMIT_REQUEST_BYTES] = "max-request-bytes",
    [LIMIT_NESTING] = "max-nesting",
    [LIMIT_CONNECTIONS] = "max-connections",
    [LIMIT_DECOMPRESSED] = "max-decompressed",
    [LIMIT_HOST_MEMORY] = "host-memory",
    [LIMIT_KEPT_RESULTS] = "kept-results",
    [LIMIT_KEPT_BYTES] = "kept-bytes",
    [LIMIT_USER_CONNECTIONS] = "user-connections",
    [LIMIT_USER_JOBS] = "user-jobs",
    [LIMIT_USER_PRIORITY] = "user-priority",
    [LIMIT_USER_MEMORY] = "user-memory",
    [LIMIT_USER_DISK] = "user-disk",
    [LIMIT_USER_DESCRIPTORS] = "user-descriptors",
    [LIMIT_USER_UNREAD_BYTES] = "user-unread-bytes",
};

bool limit_blame(struct error *err, enum limit limit)
{
    return error_name_setting(err, limit_settings[limit]);
}

void limit_explain_host_memory(struct error *err, const char *what)
{
    if (err->kind != ERR_OUT_OF_MEMORY || !err->needed)
        return;
    error_over_budget(err, what, err->needed, err->available);
    limit_blame(err, LIMIT_HOST_MEMORY);
}
