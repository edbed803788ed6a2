#include "gpu/graph/version.cuh"

struct gpu_version *version_found(struct gpu_stream *stream, struct adjacency lists,
                                  struct arrays *base)
{
    struct family *family = host_zeroed<struct family>(stream, 1);
    struct gpu_version *version = host_zeroed<struct gpu_version>(stream, 1);
    if (!stream_end(stream) || !family || !version) {
        free(family);
        free(version);
        arrays_free(stream, base);
        return NULL;
    }
    family->base = *base;
    *base = {};
    pthread_mutex_init(&family->lock, NULL);
    *version = {{}, lists, family};
    return version;
}

uint64_t version_table_bytes(uint32_t vertices)
{
    return page_count(vertices) * sizeof(struct list_page *) + BLOCK_ALIGNMENT;
}

static __global__ void copy_table(struct adjacency from, struct adjacency to)
{
    uint64_t index = thread_index();
    if (index < page_count(to.vertices))
        to.pages[index] = page_if_any(from, (uint32_t)index);
}

struct gpu_version *version_continue(struct gpu_stream *stream, struct gpu_version *newest,
                                     uint32_t vertices)
{
    struct gpu_version next = {{}, newest->lists,     newest->family, newest, NULL,
                               {}, newest->heap_bytes};
    next.lists.vertices = vertices;
    next.lists.pages = arrays_add<struct list_page *>(stream, &next.table, page_count(vertices));
    launch_each(stream, copy_table, page_count(vertices), newest->lists, next.lists);
    if (!stream->failed)
        newest->newer = host_zeroed<struct gpu_version>(stream, 1);
    if (newest->newer)
        *newest->newer = next;
    else
        arrays_free(stream, &next.table);
    return newest->newer;
}

uint64_t version_bytes(const struct gpu_version *version)
{
    return version->family->base.bytes + version->table.bytes + version->heap_bytes;
}

/* Each lane looks at one page; the warp then goes through those that are the version's alone. */
static __global__ void free_own_blocks(const __grid_constant__ struct heap_view heap,
                                       struct adjacency dying, struct adjacency older,
                                       struct adjacency newer)
{
    uint32_t index = (uint32_t)thread_index();
    const struct list_page *page = page_if_any(dying, index);
    bool is_own = page && page != page_if_any(older, index) && page != page_if_any(newer, index);
    for (uint32_t rest = __ballot_sync(WHOLE_WARP, is_own); rest; rest &= rest - 1) {
        uint32_t at = index - warp_lane() + (uint32_t)__ffs((int)rest) - 1;
        struct span list = dying.pages[at]->lists[warp_lane()];
        auto shares = [&](const struct list_page *other) {
            return other && other->lists[warp_lane()].ids == list.ids;
        };
        uint64_t bytes = heap_bytes_of(dying.base, list);
        if (bytes && !shares(page_if_any(older, at)) && !shares(page_if_any(newer, at)))
            heap_free(heap, list.ids, bytes);
    }
    __syncwarp(WHOLE_WARP);
    if (is_own)
        heap_free(heap, page, sizeof *page);
}

/* If the launch fails the blocks stay, until the family's last version goes. */
static void leave_heap(struct gpu_engine *engine, const struct gpu_version *version)
{
    struct control control = {};
    struct error ignored;
    struct heap *heap = &version->family->heap;
    pthread_mutex_lock(&engine->cleanup_lock);
    engine->cleanup_stream->base.control = &control;
    struct gpu_stream *stream = stream_begin(&engine->cleanup_stream->base, &ignored);
    launch_each(stream, free_own_blocks, page_count(version->lists.vertices), heap->view,
                version->lists, version->older ? version->older->lists : adjacency{},
                version->newer ? version->newer->lists : adjacency{});
    heap_settle(stream, heap);
    stream->base.control = NULL;
    pthread_mutex_unlock(&engine->cleanup_lock);
}

void version_free(struct gpu_engine *engine, struct gpu_version *version)
{
    if (!version)
        return;
    struct family *family = version->family;
    pthread_mutex_lock(&family->lock);
    bool is_last = !version->older && !version->newer;
    if (!is_last && version->lists.pages)
        leave_heap(engine, version);
    if (version->older)
        version->older->newer = version->newer;
    if (version->newer)
        version->newer->older = version->older;
    pthread_mutex_unlock(&family->lock);

    arrays_free_idle(&engine->base, &version->table);
    free(version);
    if (is_last) {
        heap_close(engine, &family->heap);
        arrays_free_idle(&engine->base, &family->base);
        pthread_mutex_destroy(&family->lock);
        free(family);
    }
}
