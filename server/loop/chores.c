#include "server/loop/chores.h"

#include <stdlib.h>
#include <unistd.h>

struct chore {
    chore_fn *work, *done;
    void *context;
    STAILQ_ENTRY(chore) link;
};

void chores_init(struct chores *chores, uv_loop_t *loop, chore_fn *on_idle, void *context)
{
    *chores = (struct chores){.loop = loop, .on_idle = on_idle, .idle_context = context};
    STAILQ_INIT(&chores->queue);
}

static void call(chore_fn *function, void *context)
{
    if (function)
        function(context);
}

static void run_first(uv_work_t *work)
{
    struct chore *chore = STAILQ_FIRST(&((struct chores *)work->data)->queue);
    call(chore->work, chore->context);
}

static void start_first(struct chores *chores);

static void end_first(uv_work_t *work, int status)
{
    (void)status;
    struct chores *chores = work->data;
    struct chore *chore = STAILQ_FIRST(&chores->queue);
    call(chore->done, chore->context);
    STAILQ_REMOVE_HEAD(&chores->queue, link);
    free(chore);
    if (chores_pending(chores))
        start_first(chores);
    else
        chores->on_idle(chores->idle_context);
}

static void start_first(struct chores *chores)
{
    chores->work.data = chores;
    uv_queue_work(chores->loop, &chores->work, run_first, end_first);
}

void chores_add(struct chores *chores, chore_fn *work, chore_fn *done, void *context)
{
    struct chore *chore = malloc(sizeof *chore);
    if (!chore) {
        call(work, context);
        call(done, context);
        return;
    }
    *chore = (struct chore){.work = work, .done = done, .context = context};
    bool was_idle = !chores_pending(chores);
    STAILQ_INSERT_TAIL(&chores->queue, chore, link);
    if (was_idle)
        start_first(chores);
}

static void close_descriptor(void *fd)
{
    close((int)(intptr_t)fd);
}

void chores_close(struct chores *chores, int fd)
{
    chores_add(chores, close_descriptor, NULL, (void *)(intptr_t)fd);
}

bool chores_pending(const struct chores *chores)
{
    return !STAILQ_EMPTY(&chores->queue);
}
