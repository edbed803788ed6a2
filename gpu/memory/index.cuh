/* An index (graph/indexes.h) whose memory is a set of device arrays. */
#pragma once

#include "gpu/copies.cuh"
#include "gpu/memory/arrays.cuh"
#include "runtime/refcount.h"

static inline void add_unless_built(struct index_cost *total, const struct graph *graph,
                                    const struct index_type *type, int parameter,
                                    struct index_cost cost)
{
    if (!indexes_peek(&graph->indexes, type, parameter))
        *total = index_costs_joined(*total, cost);
}

/* A copy for an index counts as preparation, and must not count again as a transfer. */
static inline void index_upload(struct gpu_stream *stream, void *device, const void *host,
                                uint64_t bytes)
{
    double transfer_ms = stream->base.control->transfer_ms;
    stream_upload(stream, device, host, bytes);
    stream->base.control->transfer_ms = transfer_ms;
}

static inline void index_download(struct gpu_stream *stream, void *host, const void *device,
                                  uint64_t bytes)
{
    double transfer_ms = stream->base.control->transfer_ms;
    stream_download(stream, host, device, bytes);
    stream->base.control->transfer_ms = transfer_ms;
}

template <class T>
static T *index_copy(struct gpu_stream *stream, struct arrays *arrays, const T *host,
                     uint64_t count)
{
    T *device = arrays_add<T>(stream, arrays, count);
    index_upload(stream, device, host, count * sizeof(T));
    return device;
}

/* indexes_get() on a stream. `make()` returns the new index, or NULL with the stream's error set.
 * The result is NULL if the stream has failed. */
template <class Make>
static struct index *stream_index(struct gpu_stream *stream, struct graph *graph,
                                  const struct index_type *type, int parameter, Make make)
{
    index_builder *call = [](void *context, struct error *) -> struct index *
    {
        return (*(Make *)context)();
    };
    if (stream->failed)
        return NULL;
    struct index *index = indexes_get(&graph->indexes, type, parameter, call, &make,
                                      stream->base.control, stream->err);
    if (!index)
        stream_fail(stream);
    return index;
}

struct gpu_index_head {
    struct index base;
    struct refcount refcount; /* Later versions may hold it: gpu/update/inheritance.cuh. */
    struct arrays arrays;
};

template <class View> struct gpu_index {
    struct gpu_index_head head;
    View view; /* What kernels are given. */
};

static inline void gpu_index_release(struct engine *engine, struct index *index)
{
    struct gpu_index_head *head = (struct gpu_index_head *)index;
    if (refcount_release(&head->refcount)) {
        arrays_free_idle(engine, &head->arrays);
        free(head);
    }
}

template <class View>
static const View *gpu_index_peek(const struct graph *graph, const struct index_type *type,
                                  int parameter)
{
    struct gpu_index<View> *index =
        (struct gpu_index<View> *)indexes_peek(&graph->indexes, type, parameter);
    return index ? &index->view : NULL;
}

/* The index's view, or NULL on failure. `build(arrays)` is called if the graph lacks the index: it
 * adds what is to be kept to `arrays` and returns the view. */
template <class View, class Build>
static const View *gpu_index_get(struct gpu_stream *stream, struct graph *graph,
                                 const struct index_type *type, int parameter, Build build)
{
    auto make = [&]() -> struct index *
    {
        struct gpu_index<View> *index = host_zeroed<gpu_index<View>>(stream, 1);
        if (!index)
            return NULL;
        struct gpu_index_head *head = &index->head;
        index->view = build(&head->arrays);
        head->base = {head->arrays.bytes, gpu_index_release};
        if (stream_wait(stream))
            return &head->base;
        arrays_free(stream, &head->arrays);
        free(index);
        return NULL;
    };
    auto *index = (struct gpu_index<View> *)stream_index(stream, graph, type, parameter, make);
    return index ? &index->view : NULL;
}

/* The same by value, and zeroed on failure. */
template <class Build>
static auto gpu_index_view(struct gpu_stream *stream, struct graph *graph,
                           const struct index_type *type, int parameter, Build build)
{
    using View = decltype(build(nullptr));
    const View *view = gpu_index_get<View>(stream, graph, type, parameter, build);
    return view ? *view : View{};
}
