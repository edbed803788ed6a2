/* Gives a task that may block for long a thread of its own. Starting a thread costs more than a
 * small job does, so each waits a few seconds for another task before it ends. */
#pragma once

#include "server/loop/inbox.h"

/* Calls task->work(), and then posts the task to `inbox`. False if the system refuses a thread. */
bool thread_cache_run(struct task *task, struct inbox *inbox);
