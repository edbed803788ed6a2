/* A callback that waits in a list until it is fired or taken back. Loop thread only. */
#pragma once

#include <stddef.h>
#include <sys/queue.h>

typedef void hook_fn(void *context);

struct hook {
    hook_fn *call; /* NULL unless it is in a list. */
    void *context;
    TAILQ_ENTRY(hook) link;
};

TAILQ_HEAD(hooks, hook);

/* Puts the hook last in `list`, or with NULL for `call` takes it out. */
static inline void hook_set(struct hooks *list, struct hook *hook, hook_fn *call, void *context)
{
    if (hook->call)
        TAILQ_REMOVE(list, hook, link);
    *hook = (struct hook){call, .context = context};
    if (call)
        TAILQ_INSERT_TAIL(list, hook, link);
}

/* Takes the hook out of `list` and calls it. The call may free it. */
static inline void hook_fire(struct hooks *list, struct hook *hook)
{
    struct hook fired = *hook;
    hook_set(list, hook, NULL, NULL);
    fired.call(fired.context);
}
