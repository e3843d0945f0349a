/* Adds whole instances to groups that have values. Those may depend on both events of an instance,
 * so a location's chunks come in order, and its figures are held until it closes. */
#include "analysis/statistics/profiler.h"

static uint32_t group_with_values(struct tw_profiler *profiler, uint32_t base,
                                  const struct tw_subject *subject)
{
    if (base == TW_NONE)
        return TW_NONE;
    struct tw_group_key key = tw_groups_key(&profiler->groups, base);
    key.parent = base;
    tw_fields_load(&profiler->valuer.fields, subject);
    tw_valuer_evaluate(&profiler->valuer);
    return tw_groups_find(&profiler->groups, key, &profiler->valuer.values);
}

/* Gives an instance, as its inclusive time, what those of its group inside it have not had. A group
 * keeps one cover for each open instance around it at most. */
static bool take_uncovered(struct tw_profiler *profiler, uint32_t group, size_t index)
{
    if (!TW_EXTEND(&profiler->covers, (size_t)group + 1))
        return false;
    struct tw_covers *covers = &profiler->covers.items[group];
    struct tw_activity *held = &profiler->held.items[index];
    const struct tw_instance *instances = profiler->instances.list.items;
    const uint64_t around = index > 0 ? instances[index - 1].note : 0;
    struct tw_cover joined = {instances[index].note, held->open, held->open_cost_ps};
    held->inclusive = held->open;
    held->inclusive_cost_ps = held->open_cost_ps;
    while (covers->list.count > 0 && covers->list.items[covers->list.count - 1].serial > around) {
        const struct tw_cover *cover = &covers->list.items[--covers->list.count];
        if (cover->serial > joined.serial) {
            held->inclusive -= cover->time;
            held->inclusive_cost_ps -= cover->cost_ps;
        } else {
            joined.time += cover->time;
            joined.cost_ps += cover->cost_ps;
        }
    }
    return TW_PUSH(&covers->list, joined);
}

/* One that is too deep for a path of its own leaves its time to its caller. */
static void pass_to_caller(struct tw_profiler *profiler, size_t index)
{
    const struct tw_frame *frames = profiler->instances.stack.items;
    if (index == 0 || profiler->points[frames[index].point].role == TW_ROLE_LEFT_OUT)
        return;
    const struct tw_activity *held = &profiler->held.items[index];
    size_t caller = index - 1;
    while (caller > 0 && profiler->points[frames[caller].point].role == TW_ROLE_LEFT_OUT)
        caller--;
    profiler->held.items[caller].exclusive += held->exclusive;
    profiler->held.items[caller].exclusive_cost_ps += held->exclusive_cost_ps;
    profiler->held.items[caller].held += held->held;
}

static struct tw_activity *close_instance(struct tw_profiler *profiler, size_t index,
                                          const struct tw_event *closing)
{
    const struct tw_subject subject = tw_subject_closed_by(closing, &profiler->instances, index);
    const uint32_t base = tw_profiler_group(profiler, index, subject.event->point);
    const uint32_t group = group_with_values(profiler, base, &subject);
    struct tw_activity *held = &profiler->held.items[index];
    if (group == TW_NONE) {
        pass_to_caller(profiler, index);
    } else {
        tw_groups_require(&profiler->groups, take_uncovered(profiler, group, index));
        tw_activity_type.add(tw_profiler_row(profiler, group), held);
    }
    memmove(held, held + 1, (--profiler->held.count - index) * sizeof *held);
    tw_instances_close(&profiler->instances, index);
    tw_paths_forget(&profiler->paths, index);
    return tw_profiler_row(profiler, group);
}

/* Closes all but so many, with no end and no duration. */
static void abandon(struct tw_profiler *profiler, size_t kept)
{
    while (profiler->held.count > kept)
        close_instance(profiler, profiler->held.count - 1, &(struct tw_event){.kind = TW_KIND_GAP});
}

static bool has_failed(const struct tw_profiler *profiler)
{
    return profiler->groups.failure != TW_GROUPS_FINE;
}

static void open_instance(struct tw_profiler *profiler, const struct tw_event *begin)
{
    profiler->instances.next_note++;
    const size_t count = profiler->held.count + 1;
    tw_groups_require(
        &profiler->groups,
        TW_RESERVE(&profiler->held, count) &&
            tw_instances_open(&profiler->instances, &profiler->profile->trace->catalog, begin) &&
            TW_EXTEND(&profiler->held, count));
}

/* Only damage makes a chunk start with others than the last one left open. */
void tw_profiler_resume(struct tw_profiler *profiler, const struct tw_stack *open)
{
    const struct tw_frame *frames = profiler->instances.stack.items;
    size_t kept = 0;
    while (kept < TW_MIN(open->count, profiler->held.count) &&
           frames[kept].point == open->items[kept].point &&
           frames[kept].begin == open->items[kept].begin)
        kept++;
    abandon(profiler, kept);
    for (size_t i = kept; i < open->count && !has_failed(profiler); i++) {
        const struct tw_event begin = tw_frame_begin(&open->items[i], profiler->location);
        open_instance(profiler, &begin);
    }
}

static void note_record(void *context, const struct tw_event *event, const struct tw_stack *stack)
{
    struct tw_profiler *profiler = context;
    profiler->event = event;
    abandon(profiler, stack->count);
    if (tw_kind_opens(event->kind) && !has_failed(profiler))
        open_instance(profiler, event);
}

/* The instances mirror the walker's stack, in which a piece's frame lies. */
static void note_state(void *context, const struct tw_stack *stack, int64_t time)
{
    struct tw_profiler *profiler = context;
    (void)time;
    profiler->walked = stack;
}

static void add_piece(void *context, const struct tw_piece *piece)
{
    struct tw_profiler *profiler = context;
    if (has_failed(profiler))
        return;
    const size_t index = (size_t)(piece->frame - profiler->walked->items);
    tw_profiler_add_piece(profiler, &profiler->held.items[index], piece);
    if (piece->ending == TW_ENDING_CONTINUES)
        return;
    const struct tw_event exit = {.time = piece->to, .kind = TW_KIND_EXIT};
    const struct tw_event *closing = piece->ending == TW_ENDING_EXIT ? &exit : profiler->event;
    tw_profiler_add_duration(profiler, close_instance(profiler, index, closing), piece);
}

static void add_other(void *context, const struct tw_event *event, const struct tw_stack *stack)
{
    struct tw_profiler *profiler = context;
    if (has_failed(profiler))
        return;
    if (event->kind == TW_KIND_HOLD && stack->count > 0)
        profiler->held.items[stack->count - 1].held += tw_event_end(event) - event->time;
    if (!tw_profiler_is_stray(profiler, event))
        return;
    const struct tw_subject subject = tw_subject_in(event, &profiler->instances, stack->count);
    const uint32_t base = tw_profiler_group(profiler, stack->count, event->point);
    tw_profiler_row(profiler, group_with_values(profiler, base, &subject))->stray_ends++;
}

void tw_profiler_follow_instances(struct tw_profiler *profiler, struct tw_visitor *visitor)
{
    profiler->stack = &profiler->instances.stack;
    *visitor = (struct tw_visitor){profiler, add_piece, note_state, add_other, note_record};
}
