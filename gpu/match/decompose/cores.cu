#include "gpu/match/decompose/cores.cuh"

#include "gpu/match/decompose/groups.cuh"
#include "gpu/match/decompose/team_control.cuh"
#include "gpu/match/decompose/team_work.cuh"

/* The kernel is held to the registers that let a multiprocessor have this many threads. */
enum {
    RESIDENT_THREADS = 1024,
    MOST_SLAB_BYTES = 512 << 20,
    RECORDS_BYTES = 32 << 10,
    RESERVED_SHARED_BYTES = 1 << 10
};

static const uint32_t TEAM_THREADS[TEAM_SIZES] = {RESIDENT_THREADS, BLOCK_THREADS, 2 * WARP_THREADS,
                                                  WARP_THREADS, 0};

static __device__ void copy_words(void *to, const void *from, uint32_t bytes)
{
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < bytes / sizeof(uint4); i += blockDim.x)
        ((uint4 *)to)[i] = ((const uint4 *)from)[i];
}

static __forceinline__ __device__ void start_team(const struct core_launch &launch,
                                                  const char *saved, uint32_t shared_bytes)
{
    struct core_team *team = own_team();
    if (launch.resumes)
        copy_words(team, saved,
                   ((const struct core_team *)saved)->phase ? shared_bytes : launch.state_bytes);
    __syncthreads();
    if (threadIdx.x != 0)
        return;
#pragma unroll 1
    for (uint32_t i = 0; i < launch.most_steps; i++) {
        struct team_table *table = &step_at(i)->table;
        if (!launch.resumes)
            table->near = 0;
        else if (table->near)
            table->memory = dynamic_shared<char>() + table->near;
    }
    if (!launch.resumes) {
        team->task = {};
        team->program = NOT_FOUND;
        team->slab = team->attempts = team->segment = 0;
        team->phase = BETWEEN_ROOTS;
    }
    team->has_worked = false;
    team->started = (uint32_t)clock();
}

static __global__ void __launch_bounds__(RESIDENT_THREADS, 1)
    run_teams(const __grid_constant__ struct core_launch launch)
{
    struct core_team *team = own_team();
    uint32_t shared_bytes = launch.state_bytes + (uint32_t)launch.room[NEAR];
    start_team(launch, launch.saved + (uint64_t)blockIdx.x * shared_bytes, shared_bytes);
    uint128_t total = 0;
    for (;;) {
        if (threadIdx.x == 0)
            direct_team(launch);
        __syncthreads();
        if (team->stops)
            break;
        uint32_t phase = team->phase;
        if (phase == CLEARING) {
            clear_table(step_at(team->step_number)->table);
            __syncthreads();
        }
        if (phase >= CLEARING)
            total += work_on_step(launch);
        else if (phase == SIZING)
            size_step();
        else if (phase == BINDING)
            bind_program(launch);
        __syncthreads();
    }
    warp_add_wide((uint128_t *)launch.result.values, total);
    copy_words(launch.saved + (uint64_t)blockIdx.x * shared_bytes, team,
               team->phase ? shared_bytes : launch.state_bytes);
    if (threadIdx.x == 0 && (team->phase || team->task.root < team->task.end_root))
        atomicAdd(&launch.counters->busy_teams, 1U);
}

/* What all of a program's tables can come to outside shared memory. */
static uint64_t most_table_bytes(const struct core_program *program,
                                 const struct statistics *statistics)
{
    uint32_t range = statistics->starts.at[BANDS];
    uint64_t entries[MAX_STEPS], bytes = 0;
    for (int i = 0; i < program->step_count; i++) {
        const struct core_step &step = program->steps[i];
        uint64_t most = step.outer.lists ? statistics->most_degree : entries[step.source];
        if (step.action == PUSH)
            most = step.inner_lookup == NO_TABLE ? most * statistics->most_degree
                                                 : entries[step.inner_lookup];
        entries[i] = smaller<uint64_t>(most, range);
        bytes += step.action <= FIX ? choose_shape(&step, range, (uint32_t)entries[i], 0).bytes : 0;
    }
    return bytes;
}

static uint64_t aligned_down(uint64_t bytes)
{
    return bytes / TABLE_ALIGNMENT * TABLE_ALIGNMENT;
}

/* A third of the spare memory each may go to saved teams, their own tables, and further slabs. */
static void share_memory(struct gpu_stream *stream, uint64_t slab_bytes, uint64_t spare_bytes,
                         uint64_t tasks, struct core_teams *teams)
{
    const struct tuning *tuning = stream->tuning;
    struct core_launch *launch = &teams->launch;
    uint64_t third = minus(spare_bytes, RECORDS_BYTES) / 3;
    /* The system takes some of a multiprocessor's shared memory for each block. */
    uint64_t share =
        (stream->engine->shared_bytes + RESERVED_SHARED_BYTES) * teams->threads / RESIDENT_THREADS -
        RESERVED_SHARED_BYTES;
    launch->state_bytes = sizeof(struct core_team) + launch->most_steps * sizeof(struct bound_step);
    launch->room[NEAR] = aligned_down(smaller(teams->threads * tuning->near_table_bytes,
                                              minus(smaller(share, third), launch->state_bytes)));
    uint64_t saved_bytes = launch->state_bytes + launch->room[NEAR];
    uint64_t resident =
        (uint64_t)stream->engine->multiprocessors * RESIDENT_THREADS / teams->threads;
    uint64_t count = teams->teams =
        (uint32_t)smaller(smaller(tasks, resident), third / saved_bytes);

    uint64_t own =
        smaller(teams->threads * tuning->own_table_bytes, third / larger<uint64_t>(count, 1));
    launch->room[OWN] = aligned_down(smaller(own, slab_bytes));
    launch->room[SLAB] = slab_bytes;
    if (launch->room[OWN] < slab_bytes)
        launch->slab_count = (uint32_t)smaller(
            count, 1 + smaller<uint64_t>(third, MOST_SLAB_BYTES) / (slab_bytes + sizeof(uint32_t)));
    launch->saved = arrays_add<char>(stream, &teams->arrays, count * saved_bytes);
    launch->own = arrays_add<char>(stream, &teams->arrays, count * launch->room[OWN]);
    launch->slabs = arrays_add<char>(stream, &teams->arrays, launch->slab_count * slab_bytes);
    const uint64_t counter_words = sizeof *launch->counters / sizeof(uint32_t);
    uint32_t *words =
        arrays_add_zeroed<uint32_t>(stream, &teams->arrays, counter_words + launch->slab_count);
    launch->counters = (struct core_counters *)words;
    launch->slab_locks = words ? words + counter_words : NULL;
}

/* For the size of team that the next task has. */
static void form_teams(struct gpu_stream *stream, const struct workbench *bench,
                       struct core_programs programs, uint16_t number, uint64_t spare_bytes,
                       struct core_teams *teams, struct portion tasks)
{
    const struct decomposition *plan = bench->plan;
    const struct statistics *statistics = plan->nodes.statistics;
    const struct node *node = decomposition_node(plan, number);
    const struct segment *first = plan->cores.segments + node->first, *end = first + node->count;
    while (first->end_task <= tasks.next)
        first++;
    uint64_t slab_bytes = 0;
    uint32_t count = 0, most_steps = 0;
    for (; first + count < end && first[count].team_size == first->team_size; count++) {
        const struct core_program *program = &decomposition_programs(plan)[first[count].program];
        slab_bytes = larger(slab_bytes, most_table_bytes(program, statistics));
        most_steps = larger<uint32_t>(most_steps, program->step_count);
    }
    teams->threads = TEAM_THREADS[first->team_size];
    teams->end_task = first[count - 1].end_task;
    teams->launch = {bench->views,
                     programs.programs,
                     programs.segments + (first - plan->cores.segments),
                     bench->indexes.labels.of_vertex,
                     count,
                     statistics->starts.at[BANDS],
                     bench->records[node->lists].view};
    teams->launch.result.values = bench->records[number].view.values;
    teams->launch.most_steps = most_steps;
    teams->launch.cycles = stream->engine->slice_cycles;
    portion_end_at(&tasks, teams->end_task);
    if (teams->threads)
        share_memory(stream, slab_bytes, spare_bytes, portion_count(tasks), teams);
}

bool core_slice(struct gpu_stream *stream, const struct workbench *bench,
                struct core_programs programs, uint16_t number, uint64_t spare_bytes,
                struct core_teams *teams, struct portion *tasks)
{
    struct core_launch *launch = &teams->launch;
    if (!teams->teams && !portion_count(*tasks))
        return true;
    if (!teams->teams)
        form_teams(stream, bench, programs, number, spare_bytes, teams, *tasks);
    else
        stream_zero(stream, launch->counters, sizeof *launch->counters);
    launch->tasks = *tasks;
    portion_end_at(&launch->tasks, teams->end_task);
    if (!teams->threads) {
        groups_slice(stream, *launch, &launch->tasks);
        tasks->next = launch->tasks.next;
        return !portion_count(*tasks);
    }
    launch->task_count = (uint32_t)smaller<uint64_t>(portion_count(launch->tasks), INT32_MAX);
    if (teams->teams >= stream->engine->multiprocessors)
        stream_give_way(stream);
    launch_shared(stream, run_teams, teams->teams, teams->threads,
                  launch->state_bytes + (uint32_t)launch->room[NEAR], *launch);
    struct core_counters counters = stream_read(stream, launch->counters);
    tasks->next += smaller(counters.tickets, launch->task_count) * tasks->stride;
    launch->resumes = true;
    if (counters.busy_teams || tasks->next < smaller(teams->end_task, tasks->end))
        return false;
    arrays_free(stream, &teams->arrays);
    *teams = {};
    return !portion_count(*tasks);
}
