#include "analysis/waits/digester.h"

#include "analysis/waits/operations.h"
#include "analysis/waits/stepping.h"

/* What a step has spent keeps no exact order, so a cause or the critical path may be off by this.
 */
#define BETWEEN_MAX_PS 2e6

struct tw_digester *tw_digester_new(struct tw_digest *digest)
{
    struct tw_digester *digester = calloc(1, sizeof *digester);
    if (!digester)
        return NULL;
    const struct tw_catalog *catalog = &digest->trace->catalog;
    digester->digest = digest;
    digester->subjects = &digest->subjects;
    digester->points = catalog->points.items;
    digester->fields.trace = digest->trace;
    digester->tick_ps = 1000 * tw_ticks_ns(1, digest->trace->description.resolution);
    digester->block_bytes = tw_spill_block_bytes(digest->spill);
    const bool is_exact = digest->keeps_each_call || digest->counts_records;
    digester->between_max = is_exact ? -1 : (int64_t)(BETWEEN_MAX_PS / digester->tick_ps);
    for (size_t i = 0; i < catalog->points.count; i++)
        digester->has_tasks |= catalog->points.items[i].role == TW_ROLE_TASK_RUN;
    digester->longest = calloc(digest->subjects.count, sizeof *digester->longest);
    digester->totals = calloc(digest->subjects.count, sizeof *digester->totals);
    digester->places = calloc(digest->subjects.count, sizeof *digester->places);
    tw_operations_start(digester);
    if (digester->longest && digester->totals && digester->places &&
        (!digest->condition || tw_fields_parse(&digester->fields, digest->condition,
                                               &digester->condition, &digester->error)))
        return digester;
    tw_digester_free(digester);
    return NULL;
}

void tw_digester_free(struct tw_digester *digester)
{
    tw_fields_free(&digester->fields);
    free(digester->longest);
    free(digester->totals);
    free(digester->places);
    TW_FREE(&digester->stack);
    TW_FREE(&digester->totalled);
    TW_FREE(&digester->teams);
    TW_FREE(&digester->slots);
    tw_buffer_free(&digester->block);
    tw_map_free(&digester->nicknames);
    tw_map_free(&digester->far_requests);
    tw_pool_free(&digester->requests);
    tw_step_free(&digester->step);
    free(digester);
}

static inline void pass_work(struct tw_digester *digester, int64_t time)
{
    if (digester->now < digester->lost_until) {
        const int64_t until = TW_MIN(time, digester->lost_until);
        if (digester->step.early > 0)
            tw_stepping_cut(digester);
        tw_stepping_spend(digester, digester->subjects->lost, until - digester->now);
        digester->now = until;
    }
    const struct tw_stack *stack = &digester->stack;
    const uint32_t subject =
        stack->count > 0 ? stack->items[stack->count - 1].name : digester->background;
    const int64_t ticks = time - digester->now;
    if (digester->step.early > 0)
        tw_stepping_pass_between(digester, subject, ticks);
    digester->now = time;
    if (stack->count > 0)
        tw_stepping_spend(digester, subject, ticks);
    else
        digester->outside += ticks;
}

static void pass_edges(struct tw_digester *digester, int64_t time)
{
    while (time > digester->edge) {
        pass_work(digester, digester->edge);
        tw_stepping_cut(digester);
    }
}

static inline void pass_time(struct tw_digester *digester, int64_t time)
{
    if (digester->state != TW_CALL_NONE) {
        digester->now = time;
        return;
    }
    if (time > digester->edge)
        pass_edges(digester, time);
    pass_work(digester, time);
}

static struct tw_team_part *team_of(const struct tw_digester *digester)
{
    return digester->teams.count > 0 ? &digester->teams.items[digester->teams.count - 1] : NULL;
}

static void arrive_in_team(struct tw_digester *digester, struct tw_team_part *part)
{
    tw_operations_add(digester, TW_ACT_TEAM, part->team, part->barriers++, part->size);
    part->barrier_depth = 0;
}

/* A thread that runs tasks in a barrier arrives when it has run the last. */
static void end_framed_call(struct tw_digester *digester)
{
    const enum tw_nature nature = digester->subjects->natures[digester->step.call];
    struct tw_team_part *part = team_of(digester);
    if (nature == TW_NATURE_INIT || nature == TW_NATURE_FINALIZE) {
        tw_operations_add(digester, TW_ACT_PHASE, nature == TW_NATURE_FINALIZE, 0, 0);
        digester->digest->traits[digester->location] |=
            nature == TW_NATURE_FINALIZE ? TW_TRAIT_FINALIZE : TW_TRAIT_INIT;
    }
    if (nature == TW_NATURE_OPENMP && digester->has_tasks &&
        digester->step.operations.count == digester->step.early)
        tw_operations_add(digester, TW_ACT_TAKE, TW_FAMILY_ENDED_TASKS, 0, 0);
    if (nature == TW_NATURE_OPENMP && part && part->barrier_depth == digester->call_depth)
        arrive_in_team(digester, part);
    tw_stepping_close_call(digester);
}

static void open_frame_call(struct tw_digester *digester)
{
    const struct tw_frame *top = &digester->stack.items[digester->stack.count - 1];
    const enum tw_nature nature = digester->subjects->natures[top->name];
    if (nature != TW_NATURE_WORK)
        tw_stepping_open_call(digester,
                              nature == TW_NATURE_OPENMP ? TW_CALL_OPENMP : TW_CALL_FRAMED,
                              top->point, digester->stack.count);
}

static inline void take_begin(struct tw_digester *digester, const struct tw_event *event)
{
    const uint32_t name = digester->points[event->point].name;
    tw_digester_has(digester, TW_PUSH(&digester->stack,
                                      (struct tw_frame){.point = event->point, .name = name}));
    if (digester->state == TW_CALL_OPENMP || digester->state == TW_CALL_RETIRED)
        digester->state = TW_CALL_ENDING;
    else if (digester->state == TW_CALL_NONE && !digester->failed &&
             digester->subjects->natures[name] != TW_NATURE_WORK)
        open_frame_call(digester);
}

static inline void take_end(struct tw_digester *digester, const struct tw_event *event)
{
    struct tw_stack *stack = &digester->stack;
    const size_t index = tw_stack_find(stack, digester->points[event->point].name);
    if (index == stack->count)
        return;
    const bool is_framed = digester->state == TW_CALL_FRAMED || digester->state == TW_CALL_OPENMP;
    if (is_framed && index + 1 == digester->call_depth)
        end_framed_call(digester);
    else if (is_framed && index < digester->call_depth)
        digester->call_depth--;
    if (stack->items[index].counted && digester->state == TW_CALL_NONE) {
        tw_stepping_open_call(digester, TW_CALL_FRAMED, event->point, index + 1);
        tw_operations_add(digester, TW_ACT_GIVE, TW_FAMILY_ENDED_TASKS, 0, 0);
        tw_stepping_close_call(digester);
    }
    tw_stack_remove(stack, index);
    if (digester->state == TW_CALL_NONE && stack->count > 0 &&
        digester->subjects->natures[stack->items[stack->count - 1].name] == TW_NATURE_OPENMP)
        open_frame_call(digester);
}

static void take_team_barrier(struct tw_digester *digester, const struct tw_event *event)
{
    struct tw_team_part *part = team_of(digester);
    if (part && digester->state == TW_CALL_OPENMP) {
        part->barrier_depth = digester->call_depth;
    } else if (part && digester->state == TW_CALL_NONE) {
        tw_stepping_open_call(digester, TW_CALL_RETIRED, event->point, digester->stack.count);
        digester->step.flags |= TW_STEP_IDLE;
        arrive_in_team(digester, part);
    }
}

static void take_operation(struct tw_digester *digester, const struct tw_event *event,
                           uint32_t role)
{
    struct tw_stack *stack = &digester->stack;
    if (role == TW_ROLE_TEAM_BARRIER) {
        take_team_barrier(digester, event);
        return;
    }
    if (role == TW_ROLE_TEAM_BEGIN && tw_event_value(event, TW_TEAM_MEMBER) != 0)
        digester->background = digester->subjects->idle;
    if (role == TW_ROLE_TASK_RUN && stack->count > 0 && digester->state != TW_CALL_OPENMP)
        stack->items[stack->count - 1].counted =
            digester->points[stack->items[stack->count - 1].point].role == TW_ROLE_OPENMP_WORK;
    /* Tasks may depend on each other, which no record tells. */
    const enum tw_call_state state = digester->state;
    if (role == TW_ROLE_TASK_RUN && state != TW_CALL_NONE)
        tw_operations_add(digester, TW_ACT_TAKE, TW_FAMILY_ENDED_TASKS, 0, 1);
    if (state == TW_CALL_NONE)
        tw_stepping_open_call(digester, TW_CALL_ATTEMPT, event->point, stack->count);
    if (tw_operations_take(digester, event, role))
        digester->step.records.early = digester->records - digester->step.records.before;
    if (role != TW_ROLE_ATTEMPT && digester->state == TW_CALL_ATTEMPT)
        tw_stepping_close_call(digester);
}

/* An excerpt's locations end where it was cut, and MPI's end may be the process's. */
static void leave_call(struct tw_digester *digester, bool has_ended)
{
    const enum tw_nature nature = digester->subjects->natures[digester->step.call];
    const struct tw_trace *trace = digester->digest->trace;
    if (has_ended && (nature == TW_NATURE_CALL || nature == TW_NATURE_OPENMP) &&
        !trace->lacks_end && !tw_trace_is_excerpt(trace))
        digester->step.flags |= TW_STEP_UNFINISHED | TW_STEP_IDLE;
    tw_stepping_close_call(digester);
}

static void close_all(struct tw_digester *digester, const struct tw_event *event)
{
    if (digester->state != TW_CALL_NONE)
        leave_call(digester, event->kind == TW_KIND_EXIT && !digester->is_at_seam);
    digester->stack.count = 0;
    if (event->kind == TW_KIND_GAP) {
        tw_stepping_cut(digester);
        digester->lost_until = tw_event_end(event);
        digester->step.flags |= TW_STEP_GAP;
        digester->teams.count = 0;
    }
}

static inline uint32_t role_of(const struct tw_digester *digester, const struct tw_event *event)
{
    if (event->kind == TW_KIND_SEND || event->kind == TW_KIND_RECEIVE)
        return event->kind == TW_KIND_SEND ? TW_ROLE_SEND : TW_ROLE_RECEIVE;
    const uint32_t role = event->kind == TW_KIND_MARK ? digester->points[event->point].role : 0;
    return role > TW_ROLE_RECEIVE && role <= TW_ROLE_TASK_RUN ? role : 0;
}

/* For the calls that end by what follows them. */
static void decide_call(struct tw_digester *digester, const struct tw_event *event)
{
    const uint32_t role = role_of(digester, event);
    if (role != (digester->state == TW_CALL_ENDING ? TW_ROLE_TASK_RUN : TW_ROLE_ACQUIRE)) {
        const bool has_begun = digester->state == TW_CALL_ENDING && digester->stack.count > 0;
        digester->records -= has_begun;
        tw_stepping_close_call(digester);
        digester->records += has_begun;
        if (has_begun)
            open_frame_call(digester);
    } else {
        digester->state = TW_CALL_ATTEMPT;
    }
}

void tw_digester_take(void *context, const struct tw_event *records, size_t count)
{
    struct tw_digester *digester = context;
    for (const struct tw_event *event = records; event < records + count && !digester->failed;
         event++) {
        if (digester->state >= TW_CALL_ENDING)
            decide_call(digester, event);
        pass_time(digester, TW_MAX(event->time, digester->now));
        digester->records++;
        *(digester->state == TW_CALL_NONE ? &digester->step.work_cost_ps
                                          : &digester->step.call_cost_ps) +=
            tw_cost_ps(&digester->cost, event);
        if (tw_kind_opens(event->kind))
            take_begin(digester, event);
        else if (event->kind == TW_KIND_END)
            take_end(digester, event);
        else if (tw_kind_closes_all(event->kind))
            close_all(digester, event);
        else if (role_of(digester, event) != 0)
            take_operation(digester, event, role_of(digester, event));
    }
}

void tw_digester_start_chunk(void *context, size_t chunk, const struct tw_stack *open)
{
    struct tw_digester *digester = context;
    const struct tw_trace *trace = digester->digest->trace;
    const struct tw_chunk_head *head = &trace->chunks.items[chunk].head;
    if (!digester->is_under_way) {
        digester->is_under_way = true;
        digester->location = head->location;
        digester->cost = tw_cost_meter_for(trace->catalog.locations.items[head->location].cost,
                                           digester->tick_ps, head->first_time);
        digester->now = digester->lost_until = digester->step.start = head->first_time;
        digester->edge = tw_stepping_edge(digester);
        digester->background = digester->subjects->outside;
        digester->stack.count = 0;
    }
    digester->is_at_seam = head->seam == TW_SEAM_END;
    digester->step.clock_error = head->clock_error;
    /* Behind a damaged chunk, only the next one knows what is open. */
    for (size_t i = 0; i < open->count && digester->stack.count == i; i++) {
        pass_time(digester, TW_MAX(head->first_time, digester->now));
        const struct tw_frame frame = {.point = open->items[i].point, .name = open->items[i].name};
        tw_digester_has(digester, TW_PUSH(&digester->stack, frame));
    }
}

void tw_digester_end_location(void *context, uint32_t location)
{
    struct tw_digester *digester = context;
    const struct tw_trace *trace = digester->digest->trace;
    /* A worker is not told when its last region ends. */
    const int64_t end =
        digester->state == TW_CALL_RETIRED ? trace->last_time : tw_trace_exit(trace, location).time;
    pass_time(digester, TW_MAX(end, digester->now));
    if (digester->state != TW_CALL_NONE)
        leave_call(digester, true);
    tw_stepping_end_location(digester);
}
