/* Work for another thread, and what follows it on the loop thread. */
#pragma once

#include <sys/queue.h>

struct task {
    void (*work)(void *context); /* Off the loop. */
    void (*done)(void *context); /* Then on it. It may free or resubmit the task. */
    void *context;
    STAILQ_ENTRY(task) link;
};

STAILQ_HEAD(task_list, task);
