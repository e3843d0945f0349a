/* The OpenMP tool: what LLVM's library reports through OMPT. */
#include "aicos/wrappers/objects.h"
#include "aicos/wrappers/preload.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Addresses only: they tell which library the program has. */
extern const char gcc_entry[] __asm__("GOMP_parallel") __attribute__((weak));
extern const char llvm_entry[] __asm__("__kmpc_fork_call") __attribute__((weak));
extern const char race_detector[] __asm__("__tsan_init") __attribute__((weak));

/* At the end, so as not to join the recording ahead of the program. */
__attribute__((destructor)) static void explain_silence(void)
{
    if ((tw_wrapped & TW_WRAP_OPENMP) && gcc_entry && !llvm_entry)
        tw_wrapper_announce(TW_LIBRARY_GOMP, "", NULL, 0);
}

#if __has_include(<omp-tools.h>)
#include <omp-tools.h>

enum {
    DEPTH_MAX = 128,
    /* In a task's data, below its number. */
    TASK_IS_RUNNING = 1,
    TASK_SHIFT = 1,
};

/* The begins and ends come in separate callbacks, but nest. */
struct frame {
    unsigned begun;
    unsigned team; /* only in the frame of a member's share of a parallel region */
    bool is_worker;
};

static TW_PER_THREAD struct frame frames[DEPTH_MAX];
static TW_PER_THREAD unsigned depth;

static void push(const struct tw_point_ *point, struct frame frame)
{
    if (depth < DEPTH_MAX) {
        frame.begun = point ? tw_wrapper_begin(point) : 0;
        frames[depth] = frame;
    } else if (point) {
        tw_wrapper_report_excess(TW_LIBRARY_DEEP_OPENMP);
    }
    depth++;
}

static struct frame *top(void)
{
    return depth > 0 && depth <= DEPTH_MAX ? &frames[depth - 1] : NULL;
}

static void end_frame(struct frame *frame)
{
    if (frame->team != 0)
        TW_OPERATION("team end", TW_ROLE_TEAM_END, frame->team);
    tw_wrapper_end(frame->begun);
    *frame = (struct frame){0};
}

static void pop(void)
{
    if (top())
        end_frame(top());
    depth -= depth > 0;
}

static void on_fork(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region,
                    unsigned wanted, int flags, const void *place)
{
    static atomic_uint teams;
    (void)task, (void)frame, (void)wanted, (void)flags, (void)place;
    region->value = ++teams;
    TW_OPERATION("team fork", TW_ROLE_TEAM_FORK, region->value);
}

static void on_join(ompt_data_t *region, ompt_data_t *task, int flags, const void *place)
{
    (void)task, (void)flags, (void)place;
    TW_OPERATION("team join", TW_ROLE_TEAM_JOIN, region->value);
}

static void on_member(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
                      unsigned size, unsigned member, int flags)
{
    (void)task;
    if (flags & ompt_task_initial)
        return;
    if (endpoint != ompt_scope_begin) {
        pop();
        return;
    }
    push(TW_POINT("omp parallel", TW_ROLE_OPENMP_WORK),
         (struct frame){.team = (unsigned)region->value, .is_worker = member != 0});
    TW_OPERATION("team begin", TW_ROLE_TEAM_BEGIN, region->value, member, size);
}

/* The numbers that OpenMP 5.0 and 5.1 give to these; no one header has all without a warning. */
enum {
    ANY_IMPLICIT_BARRIER = 2,
    REGION_BARRIER = 9,
};

/* A worker hears of the end of a region's last barrier only when the next region starts, which
 * would count the serial code between them as waiting. So its share ends when it arrives. */
static void begin_barrier(ompt_sync_region_t kind, const void *place)
{
    struct frame *member = top();
    const unsigned team = member ? member->team : 0;
    const bool is_last =
        (int)kind == REGION_BARRIER || ((int)kind == ANY_IMPLICIT_BARRIER && !place);
    const bool retires = team != 0 && member->is_worker && is_last;
    push(retires ? NULL : TW_POINT("omp barrier", TW_ROLE_OPENMP_WAIT), (struct frame){0});
    if (team != 0)
        TW_OPERATION("team barrier", TW_ROLE_TEAM_BARRIER, team);
    if (retires)
        end_frame(member);
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
                    ompt_data_t *task, const void *place)
{
    (void)region, (void)task;
    if (endpoint != ompt_scope_begin)
        pop();
    else if (kind == ompt_sync_region_taskwait)
        push(TW_POINT("omp taskwait", TW_ROLE_OPENMP_WAIT), (struct frame){0});
    else if (kind == ompt_sync_region_taskgroup)
        push(TW_POINT("omp taskgroup wait", TW_ROLE_OPENMP_WAIT), (struct frame){0});
    else
        begin_barrier(kind, place);
}

static void on_task(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                    int has_dependences, const void *place)
{
    static _Atomic uint64_t tasks;
    (void)parent, (void)frame, (void)has_dependences, (void)place;
    if (!(flags & ompt_task_explicit))
        return;
    task->value = ++tasks << TASK_SHIFT;
    TW_OPERATION("task create", TW_ROLE_TASK_CREATE, task->value >> TASK_SHIFT);
}

/* A thread either goes into a task that is not running, or back to the one that it came from. */
static void on_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    if (status == ompt_task_early_fulfill || status == ompt_task_late_fulfill)
        return;
    if (next && next->value != 0 && !(next->value & TASK_IS_RUNNING)) {
        next->value |= TASK_IS_RUNNING;
        push(TW_POINT("omp task", TW_ROLE_OPENMP_WORK), (struct frame){0});
        TW_OPERATION("task run", TW_ROLE_TASK_RUN, next->value >> TASK_SHIFT);
    } else if (prior && (prior->value & TASK_IS_RUNNING)) {
        prior->value &= ~(uint64_t)TASK_IS_RUNNING;
        pop();
    }
}

static bool always_succeeds(ompt_mutex_t kind)
{
    return kind == ompt_mutex_critical || kind == ompt_mutex_ordered || kind == ompt_mutex_atomic;
}

/* LLVM 14 reports a test of a lock as it does a wait, and nothing if that fails. An activity
 * would then stay open. */
static void on_attempt(ompt_mutex_t kind, unsigned hint, unsigned way, ompt_wait_id_t lock,
                       const void *place)
{
    (void)hint, (void)way, (void)place;
    if (kind == ompt_mutex_critical)
        push(TW_POINT("omp critical wait", TW_ROLE_OPENMP_WAIT), (struct frame){0});
    else if (kind == ompt_mutex_ordered)
        push(TW_POINT("omp ordered wait", TW_ROLE_OPENMP_WAIT), (struct frame){0});
    else if (kind == ompt_mutex_atomic)
        push(TW_POINT("omp atomic wait", TW_ROLE_OPENMP_WAIT), (struct frame){0});
    else
        TW_OPERATION("lock attempt", TW_ROLE_ATTEMPT, tw_object_value((uintptr_t)lock));
}

static void on_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void *place)
{
    (void)place;
    tw_lock_acquired((uintptr_t)lock, false);
    if (always_succeeds(kind))
        pop();
}

static void on_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void *place)
{
    (void)kind, (void)place;
    tw_lock_released((uintptr_t)lock);
}

static int initialise(ompt_function_lookup_t look_up, int device, ompt_data_t *data)
{
    static const struct {
        ompt_callbacks_t event;
        ompt_callback_t callback;
    } callbacks[] = {
        {ompt_callback_parallel_begin, (ompt_callback_t)on_fork},
        {ompt_callback_parallel_end, (ompt_callback_t)on_join},
        {ompt_callback_implicit_task, (ompt_callback_t)on_member},
        {ompt_callback_sync_region_wait, (ompt_callback_t)on_wait},
        {ompt_callback_task_create, (ompt_callback_t)on_task},
        {ompt_callback_task_schedule, (ompt_callback_t)on_schedule},
        {ompt_callback_mutex_acquire, (ompt_callback_t)on_attempt},
        {ompt_callback_mutex_acquired, (ompt_callback_t)on_acquired},
        {ompt_callback_mutex_released, (ompt_callback_t)on_released},
    };
    (void)device, (void)data;
    const ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    for (size_t i = 0; set && i < TW_LENGTH(callbacks); i++)
        set(callbacks[i].event, callbacks[i].callback);
    return set != NULL;
}

static void finalise(ompt_data_t *data)
{
    (void)data;
}

static void *start_tool(void)
{
    static ompt_start_tool_result_t tool = {initialise, finalise, {0}};
    return tw_wrapper_attach() ? &tool : NULL;
}

#else

static void *start_tool(void)
{
    tw_wrapper_announce(TW_LIBRARY_NO_OPENMP_WRAPPER, "", NULL, 0);
    return NULL;
}

#endif

/* A process can have one tool only, and any other comes first: ThreadSanitizer has one, too. */
TW_WRAPPER(void *, ompt_start_tool, unsigned version, const char *library)
{
    void *other = TW_NEXT(ompt_start_tool) ? TW_NEXT(ompt_start_tool)(version, library) : NULL;
    (void)dlerror();
    const char *named = getenv("OMP_TOOL_LIBRARIES");
    if (other || !(tw_wrapped & TW_WRAP_OPENMP) || (named && *named) || race_detector)
        return other;
    return start_tool();
}
