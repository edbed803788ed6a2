/* One user's work on libuv's threads, such as parsing a long line. libuv has four and serves them
 * in order of arrival, so a user may occupy only two. Loop thread only. */
#pragma once

#include "server/loop/task.h"

#include <uv.h>

enum { TASKS_AT_ONCE = 2 };

struct tasks {
    struct task_slot {
        uv_work_t request; /* First, so that it can be cast to its slot. */
        struct task *task; /* NULL if the slot is free. */
    } slots[TASKS_AT_ONCE];
    struct task_list waiting;
};

void tasks_init(struct tasks *tasks);
void tasks_add(struct tasks *tasks, uv_loop_t *loop, struct task *task);
