#include "gpu/heap/heap.cuh"

#include <assert.h>

/* In granules. Stranded ones are free, in a page that is partly used. */
struct arena_use {
    uint64_t used, stranded;
};

struct heap_use {
    struct arena_use arenas[MAX_ARENAS];
};

struct heap_counters {
    uint64_t rover;
    struct heap_use use;
};

static uint32_t arena_granules(uint64_t bytes)
{
    return (uint32_t)divide_up(larger<uint64_t>(granules_for(bytes), 1), PAGE_GRANULES) *
           PAGE_GRANULES;
}

static uint64_t bookkeeping_bytes(uint32_t granules)
{
    return words_before(granules, ROOT_LEVEL + 1) * sizeof(heap_word);
}

uint64_t heap_growth_bytes(uint64_t bytes)
{
    uint32_t granules = arena_granules(bytes);
    return (uint64_t)granules * GRANULE_BYTES + bookkeeping_bytes(granules) +
           sizeof(struct heap_counters) + 2 * BLOCK_ALIGNMENT;
}

static void publish(struct gpu_engine *engine, struct heap *heap, uint64_t used, uint64_t stranded)
{
    struct heap_figures now = {used, heap->counters.bytes, stranded}, *all = &engine->heaps;
    for (uint32_t i = 0; i < heap->view.arena_count; i++)
        now.reserved += heap->arenas[i].bytes;
    __atomic_fetch_add(&all->used, now.used - heap->figures.used, __ATOMIC_RELAXED);
    __atomic_fetch_add(&all->reserved, now.reserved - heap->figures.reserved, __ATOMIC_RELAXED);
    __atomic_fetch_add(&all->stranded, now.stranded - heap->figures.stranded, __ATOMIC_RELAXED);
    heap->figures = now;
}

static __global__ void move_rover(uint64_t *rover, uint64_t position)
{
    *rover = position;
}

void heap_grow(struct gpu_stream *stream, struct heap *heap, uint64_t bytes)
{
    struct heap_view *view = &heap->view;
    assert(view->arena_count < MAX_ARENAS && bytes <= MAX_ARENA_BYTES);
    if (!view->rover)
        view->rover = (uint64_t *)arrays_add<struct heap_counters>(stream, &heap->counters, 1);
    struct arena arena = {NULL, arena_granules(bytes)};
    uint64_t bookkeeping = bookkeeping_bytes(arena.granules);
    arena.memory = arrays_add<char>(stream, &heap->arenas[view->arena_count],
                                    (uint64_t)arena.granules * GRANULE_BYTES + bookkeeping);
    if (arena.memory) {
        stream_zero(stream, arena_bits(arena), bookkeeping);
        launch(stream, move_rover, 1, 1, view->rover, view->granules);
        view->arenas[view->arena_count++] = arena;
        view->granules += arena.granules;
    }
    publish(stream->engine, heap, heap->figures.used, heap->figures.stranded);
}

static __device__ uint32_t lower_hint(heap_word *hint, uint32_t longest)
{
    if (longest < smaller<uint32_t>(hint_bound(*hint), MAX_ARENA_GRANULES))
        *hint = hint_in_state(*hint, HINT_BOUNDS + longest);
    return hint_bound(*hint);
}

/* A warp for each hint of level 1. Allocating leaves the hints too high. This lowers those that
 * a count of bits can settle, so that a lone thread need not find that out page by page. */
static __global__ void survey_pages(struct arena arena, struct arena_use *use)
{
    uint32_t node = (uint32_t)(thread_index() / WARP_THREADS), longest = 0;
    uint32_t end = smaller((node + 1) << FANOUT_SHIFT, level_hints(arena.granules, 0));
    struct arena_use total = {};
    for (uint32_t page = (node << FANOUT_SHIFT) + warp_lane(); page < end; page += WARP_THREADS) {
        const heap_word *words = arena_bits(arena) + page * PAGE_WORDS;
        uint32_t used = 0;
        for (int i = 0; i < PAGE_WORDS; i++)
            used += (uint32_t)__popcll(words[i]);
        total = {total.used + used, total.stranded + (used ? PAGE_GRANULES - used : 0)};
        bool holes_end_here = words[0] & words[PAGE_WORDS - 1] >> (WORD_GRANULES - 1);
        longest = larger(longest, lower_hint(arena_hint(arena, 0, page),
                                             holes_end_here ? PAGE_GRANULES - used : UINT32_MAX));
    }
    longest = warp_max(longest);
    if (warp_lane() == 0 && node < level_hints(arena.granules, 1))
        lower_hint(arena_hint(arena, 1, node), longest);
    warp_add(&use->used, total.used);
    warp_add(&use->stranded, total.stranded);
}

static void remove_arena(struct gpu_engine *engine, struct heap *heap, uint32_t index)
{
    struct heap_view *view = &heap->view;
    uint32_t last = --view->arena_count;
    arrays_free_idle(&engine->base, &heap->arenas[index]);
    view->granules -= view->arenas[index].granules;
    view->arenas[index] = view->arenas[last];
    heap->arenas[index] = heap->arenas[last];
    heap->arenas[last] = {};
}

void heap_close(struct gpu_engine *engine, struct heap *heap)
{
    while (heap->view.arena_count)
        remove_arena(engine, heap, 0);
    arrays_free_idle(&engine->base, &heap->counters);
    heap->view.rover = NULL;
    publish(engine, heap, 0, 0);
}

void heap_settle(struct gpu_stream *stream, struct heap *heap)
{
    struct heap_view *view = &heap->view;
    struct heap_use use = {};
    if (view->arena_count) {
        struct heap_use *counted = &((struct heap_counters *)view->rover)->use;
        stream_zero(stream, counted, sizeof *counted);
        for (uint32_t i = 0; i < view->arena_count; i++)
            launch_each(stream, survey_pages,
                        level_hints(view->arenas[i].granules, 1) * WARP_THREADS, view->arenas[i],
                        &counted->arenas[i]);
        use = stream_read(stream, counted);
    }
    if (!stream_wait(stream))
        return;

    struct arena_use total = {};
    for (uint32_t i = view->arena_count; i-- > 0;) {
        total = {total.used + use.arenas[i].used, total.stranded + use.arenas[i].stranded};
        if (!use.arenas[i].used)
            remove_arena(stream->engine, heap, i);
    }
    if (total.used)
        publish(stream->engine, heap, total.used * GRANULE_BYTES, total.stranded * GRANULE_BYTES);
    else
        heap_close(stream->engine, heap);
}
