/* A derived form (graph/forms.h) whose memory is a set of device arrays. */
#pragma once

#include "gpu/memory/arrays.cuh"

#include <stdlib.h>

/* What building a form takes: `kept` for as long as it lives, `scratch` more for a while. */
struct form_cost {
    uint64_t kept, scratch;
};

static inline void add_unless_built(struct form_cost *total, const struct graph *graph,
                                    enum form_kind kind, struct form_cost cost)
{
    if (!forms_peek(&graph->forms, kind))
        *total = {total->kept + cost.kept, larger(total->scratch, cost.scratch)};
}

/* A copy for a form counts as preparation, and must not count again as a transfer. */
static inline void form_upload(struct gpu_lane *lane, void *device, const void *host,
                               uint64_t bytes)
{
    double transfer_ms = lane->base.control->transfer_ms;
    lane_upload(lane, device, host, bytes);
    lane->base.control->transfer_ms = transfer_ms;
}

template <class T>
static T *form_copy(struct gpu_lane *lane, struct arrays *arrays, const T *host, uint64_t count)
{
    T *device = arrays_add<T>(lane, arrays, count);
    form_upload(lane, device, host, count * sizeof(T));
    return device;
}

/* forms_get() on a lane. `make()` returns the new form, or NULL with the lane's error set. The
 * result is NULL if the lane has failed. */
template <class Make>
static struct form *lane_form(struct gpu_lane *lane, struct graph *graph, enum form_kind kind,
                              Make make)
{
    form_builder *call = [](void *context, struct error *) -> struct form *
    {
        return (*(Make *)context)();
    };
    if (lane->failed)
        return NULL;
    struct form *form = forms_get(&graph->forms, kind, call, &make, lane->base.control, lane->err);
    if (!form)
        lane_fail(lane);
    return form;
}

template <class View> struct gpu_form {
    struct form base;
    struct arrays arrays;
    View view; /* What kernels are given. */
};

template <class View> static void gpu_form_free(struct engine *engine, struct form *form)
{
    arrays_free_idle(engine, &((struct gpu_form<View> *)form)->arrays);
    free(form);
}

template <class View>
static const View *gpu_form_peek(const struct graph *graph, enum form_kind kind)
{
    struct gpu_form<View> *form = (struct gpu_form<View> *)forms_peek(&graph->forms, kind);
    return form ? &form->view : NULL;
}

/* The form's view, or NULL on failure. `build(arrays)` is called if the graph lacks the form: it
 * adds what is to be kept to `arrays` and returns the view. */
template <class View, class Build>
static const View *gpu_form_get(struct gpu_lane *lane, struct graph *graph, enum form_kind kind,
                                Build build)
{
    auto make = [&]() -> struct form *
    {
        struct gpu_form<View> *form = (struct gpu_form<View> *)calloc(1, sizeof *form);
        if (!form) {
            error_no_host_memory(lane->err);
            return NULL;
        }
        form->view = build(&form->arrays);
        form->base.bytes = form->arrays.bytes;
        form->base.free = gpu_form_free<View>;
        if (lane_wait(lane))
            return &form->base;
        arrays_free(lane, &form->arrays);
        free(form);
        return NULL;
    };
    return lane_form(lane, graph, kind, make) ? gpu_form_peek<View>(graph, kind) : NULL;
}
