#include "server/jobs/mover.h"

#include "runtime/arithmetic.h"

/* Images may take this fraction of the host's budget. The rest is for requests, input and tables,
 * without which no graph could be used at all. */
static const double IMAGES_FRACTION = 0.75;

bool mover_open(struct mover *mover, struct catalog *catalog, struct budget *host_memory,
                void (*on_end)(void *context, const struct move *move), void *context,
                struct error *err)
{
    *mover = (struct mover){
        .catalog = catalog,
        .host_memory = budget_part(host_memory),
        .stream = catalog->engine->ops->stream_open(catalog->engine, err),
        .work.data = mover,
        .on_end = on_end,
        .context = context,
    };
    if (mover->stream)
        mover->stream->control = &mover->move.control;
    return mover->stream;
}

void mover_close(struct mover *mover)
{
    mover_cancel(mover);
    while (mover->move.version)
        uv_run(mover->catalog->cleanup->loop, UV_RUN_ONCE);
    if (mover->stream)
        mover->stream->engine->ops->stream_close(mover->stream);
}

static void copy_csr(uv_work_t *work)
{
    struct mover *mover = work->data;
    struct move *move = &mover->move;
    const struct engine_ops *ops = mover->stream->engine->ops;
    double started = now_ms();
    if (move->direction == MOVE_TO_HOST)
        move->to.image =
            ops->to_image(mover->stream, move->from.graph, &mover->host_memory, &move->err);
    else
        move->to.graph = ops->from_image(mover->stream, move->from.image, &move->err);
    move->failed = !move->to.image && !move->to.graph;
    move->elapsed_ms = now_ms() - started;
}

static void end_move(uv_work_t *work, int status)
{
    (void)status;
    struct mover *mover = work->data;
    struct move ended = mover->move;
    mover->move = (struct move){0};
    ended.version->is_moving = false;
    if (ended.to.image)
        catalog_move_to_host(ended.version, ended.to.image);
    if (ended.to.graph)
        catalog_move_to_engine(ended.version, ended.to.graph);
    mover->completed[ended.direction] += !ended.failed && !version_is_out_of_core(ended.version);
    mover->on_end(mover->context, &ended);
    catalog_release(ended.version);
}

void mover_start(struct mover *mover, struct version *version, enum move_direction direction,
                 uint64_t job_number)
{
    mover->move = (struct move){catalog_hold(version), direction, job_number, .from = version->csr};
    if (direction == MOVE_TO_ENGINE)
        mover->move.promised_bytes = mover_engine_bytes(mover, version);
    version->is_moving = true;
    uv_queue_work(mover->catalog->cleanup->loop, &mover->work, copy_csr, end_move);
}

uint64_t mover_engine_bytes(const struct mover *mover, const struct version *version)
{
    struct engine *engine = mover->catalog->engine;
    return engine->ops->from_image_bytes(engine, version->csr.image);
}

void mover_cancel(struct mover *mover)
{
    if (mover->move.version)
        control_stop(&mover->move.control, ERR_CANCELLED);
}

uint64_t mover_host_quota(const struct mover *mover)
{
    return (uint64_t)((double)mover->host_memory.limit * IMAGES_FRACTION);
}

uint64_t mover_host_room(const struct mover *mover)
{
    uint64_t unused = budget_left(&mover->host_memory), quota = mover_host_quota(mover);
    /* Images can exceed the quota while a restored graph is on its way to the engine. */
    return smaller(unused, minus(quota, mover->catalog->image_bytes));
}
