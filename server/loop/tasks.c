#include "server/loop/tasks.h"

void tasks_init(struct tasks *tasks)
{
    STAILQ_INIT(&tasks->waiting);
}

static void run(uv_work_t *request)
{
    struct task *task = ((struct task_slot *)request)->task;
    task->work(task->context);
}

static void start_next(struct tasks *tasks, struct task_slot *slot, uv_loop_t *loop);

static void end(uv_work_t *request, int status)
{
    (void)status;
    struct task_slot *slot = (struct task_slot *)request;
    struct task *task = slot->task;
    start_next(request->data, slot, request->loop);
    task->done(task->context);
}

static void start_next(struct tasks *tasks, struct task_slot *slot, uv_loop_t *loop)
{
    if (!(slot->task = STAILQ_FIRST(&tasks->waiting)))
        return;
    STAILQ_REMOVE_HEAD(&tasks->waiting, link);
    slot->request.data = tasks;
    uv_queue_work(loop, &slot->request, run, end);
}

void tasks_add(struct tasks *tasks, uv_loop_t *loop, struct task *task)
{
    STAILQ_INSERT_TAIL(&tasks->waiting, task, link);
    for (int i = 0; i < TASKS_AT_ONCE; i++)
        if (!tasks->slots[i].task)
            start_next(tasks, &tasks->slots[i], loop);
}
