/* Adds the pieces of activities to groups that a chunk alone can tell, so in any order. */
#include "analysis/statistics/profiler.h"

static uint32_t learn_name(struct tw_profiler *profiler, uint32_t point)
{
    const struct tw_point *named = &profiler->points[point];
    const struct tw_group_key key = {TW_NONE, profiler->paths.place,
                                     profiler->profile->has_names ? named->name : TW_NONE};
    struct tw_known_name *known = &profiler->shortcut.names[named->name];
    known->place_plus_one = key.place + 1;
    known->group =
        named->role == TW_ROLE_LEFT_OUT ? TW_NONE : tw_groups_find(&profiler->groups, key, NULL);
    return known->group;
}

static inline uint32_t group_of_name(struct tw_profiler *profiler, uint32_t name, uint32_t point)
{
    const struct tw_known_name *known = &profiler->shortcut.names[name];
    return known->place_plus_one == profiler->paths.place + 1 ? known->group
                                                              : learn_name(profiler, point);
}

uint32_t tw_profiler_group(struct tw_profiler *profiler, size_t frames, uint32_t point)
{
    if (!profiler->profile->has_paths)
        return group_of_name(profiler, profiler->points[point].name, point);
    const struct tw_path caller = tw_paths_find(&profiler->paths, profiler->stack, frames);
    const struct tw_path path = tw_paths_extend(&profiler->paths, caller, point);
    return path.is_own ? path.group : TW_NONE;
}

/* After a gap, an end without a begin is to be expected. */
bool tw_profiler_is_stray(const struct tw_profiler *profiler, const struct tw_event *event)
{
    return event->kind == TW_KIND_END && !profiler->near_gap &&
           !tw_role_is_operation(profiler->points[event->point].role);
}

static void add_durations(struct tw_profiler *profiler, struct tw_activity *activity,
                          int64_t duration, uint64_t count)
{
    tw_activity_add_whole(activity, (tw_wide)duration * count, count, duration, duration);
    if (profiler->profile->settings.keeps_durations)
        tw_groups_require(&profiler->groups,
                          tw_spread_add(&activity->durations, (double)duration, count));
}

void tw_profiler_add_duration(struct tw_profiler *profiler, struct tw_activity *activity,
                              const struct tw_piece *piece)
{
    if (piece->ending == TW_ENDING_EVENT && !piece->frame->inherited)
        add_durations(profiler, activity, piece->to - piece->frame->begin, 1);
}

void tw_profiler_settle_sums(struct tw_profiler *profiler)
{
    struct tw_shortcut *shortcut = &profiler->shortcut;
    while (shortcut->used_count > 0) {
        struct tw_known_name *known =
            &shortcut->names[shortcut->used_names[--shortcut->used_count]];
        const struct tw_activity part = {
            .count = known->count,
            .inclusive = known->inclusive,
            .exclusive = known->exclusive,
            .open = known->inclusive,
            .inclusive_cost_ps = tw_profiler_cost_ps(profiler, known->effort),
            .exclusive_cost_ps = tw_profiler_cost_ps(profiler, known->own),
            .open_cost_ps = tw_profiler_cost_ps(profiler, known->effort),
            .seen = true,
            .near_gap = profiler->near_gap,
        };
        tw_activity_type.add(tw_profiler_row(profiler, known->group), &part);
        *known =
            (struct tw_known_name){.group = known->group, .place_plus_one = known->place_plus_one};
    }
}

__attribute__((noinline)) static void
replace_repeat(struct tw_profiler *profiler, struct tw_repeat *repeat, struct tw_repeat next)
{
    if (repeat->count > 0)
        add_durations(profiler, tw_profiler_row(profiler, repeat->group), repeat->duration,
                      repeat->count);
    *repeat = next;
}

void tw_profiler_settle_durations(struct tw_profiler *profiler)
{
    for (size_t i = 0; i < TW_COUNT(profiler->shortcut.repeats); i++)
        replace_repeat(profiler, &profiler->shortcut.repeats[i], (struct tw_repeat){0});
}

__attribute__((noinline)) static void add_slowly(void *context, const struct tw_piece *piece)
{
    struct tw_profiler *profiler = context;
    const struct tw_frame *frame = piece->frame;
    struct tw_activity *activity =
        tw_profiler_row(profiler, group_of_name(profiler, frame->name, frame->point));
    tw_profiler_add_piece(profiler, activity, piece);
    if (frame->outermost) {
        activity->inclusive += piece->to - piece->from;
        activity->inclusive_cost_ps += tw_profiler_cost_ps(profiler, piece->effort);
    }
    tw_profiler_add_duration(profiler, activity, piece);
}

static void add_to_activity(void *context, const struct tw_piece *piece)
{
    struct tw_profiler *profiler = context;
    struct tw_shortcut *shortcut = &profiler->shortcut;
    const struct tw_frame *frame = piece->frame;
    struct tw_known_name *known = &shortcut->names[frame->name];
    if (piece->ending != TW_ENDING_EVENT || !frame->counted || !frame->outermost ||
        known->place_plus_one != profiler->paths.place + 1) {
        add_slowly(profiler, piece);
        return;
    }
    const int64_t duration = piece->to - frame->begin;
    if (known->count++ == 0)
        shortcut->used_names[shortcut->used_count++] = frame->name;
    known->inclusive += duration;
    known->exclusive += frame->exclusive;
    known->effort.steps += piece->effort.steps;
    known->effort.values += piece->effort.values;
    known->own.steps += frame->own.steps;
    known->own.values += frame->own.values;
    const uint32_t hash = ((uint32_t)duration + (known->group << 20)) * 0x9E3779B9U;
    struct tw_repeat *repeat = &shortcut->repeats[hash >> (32 - TW_REPEAT_BITS)];
    if (repeat->duration == duration && repeat->group == known->group && repeat->count < UINT32_MAX)
        repeat->count++;
    else
        replace_repeat(profiler, repeat, (struct tw_repeat){duration, known->group, 1});
}

/* A place's inclusive time is that in which anything is open. */
static void add_to_place(void *context, const struct tw_piece *piece)
{
    struct tw_profiler *profiler = context;
    const struct tw_frame *frame = piece->frame;
    uint32_t group = group_of_name(profiler, frame->name, frame->point);
    if (group != TW_NONE) {
        tw_profiler_add_piece(profiler, tw_profiler_row(profiler, group), piece);
        tw_profiler_add_duration(profiler, tw_profiler_row(profiler, group), piece);
    } else {
        const struct tw_group_key key = {TW_NONE, profiler->paths.place, TW_NONE};
        group = tw_groups_find(&profiler->groups, key, NULL);
    }
    struct tw_activity *activity = tw_profiler_row(profiler, group);
    activity->inclusive += frame->exclusive;
    activity->inclusive_cost_ps += tw_profiler_cost_ps(profiler, frame->own);
}

/* Adds, or takes back, the time that a frame has been on top. Callers get it at the end. */
static void credit(struct tw_profiler *profiler, size_t index, int sign)
{
    const struct tw_frame *frame = &profiler->stack->items[index];
    const struct tw_path path = tw_paths_find(&profiler->paths, profiler->stack, index + 1);
    struct tw_activity *activity = tw_profiler_row(profiler, path.group);
    const tw_wide time = sign * (tw_wide)frame->exclusive;
    const tw_wide cost_ps = sign * (tw_wide)tw_profiler_cost_ps(profiler, frame->own);
    activity->seen = true;
    activity->near_gap |= profiler->near_gap;
    activity->inclusive += time;
    activity->inclusive_cost_ps += cost_ps;
    if (profiler->points[frame->point].role == TW_ROLE_LEFT_OUT)
        return;
    activity->exclusive += time;
    activity->exclusive_cost_ps += cost_ps;
    activity->count += (uint64_t)(sign * (path.is_own && frame->counted));
}

/* An activity that outlives its caller goes on under the path that is left. */
static void add_to_path(void *context, const struct tw_piece *piece)
{
    struct tw_profiler *profiler = context;
    const size_t index = (size_t)(piece->frame - profiler->stack->items);
    for (size_t i = index; i < profiler->stack->count; i++)
        credit(profiler, i, 1);
    const struct tw_path path = tw_paths_find(&profiler->paths, profiler->stack, index + 1);
    if (path.is_own) {
        struct tw_activity *activity = tw_profiler_row(profiler, path.group);
        activity->open += piece->to - piece->from;
        activity->open_cost_ps += tw_profiler_cost_ps(profiler, piece->effort);
        activity->unfinished += piece->ending == TW_ENDING_EXIT;
        tw_profiler_add_duration(profiler, activity, piece);
    }
    tw_paths_forget(&profiler->paths, index);
    profiler->first_moved = index + 1 < profiler->stack->count ? index : SIZE_MAX;
}

static void note_state(void *context, const struct tw_stack *stack, int64_t time)
{
    struct tw_profiler *profiler = context;
    (void)time;
    profiler->stack = stack;
    for (size_t i = profiler->first_moved; i < stack->count; i++)
        credit(profiler, i, -1);
    profiler->first_moved = SIZE_MAX;
}

static void add_hold(struct tw_profiler *profiler, const struct tw_event *hold,
                     const struct tw_stack *stack)
{
    const struct tw_frame *top = &stack->items[stack->count - 1];
    if (profiler->points[top->point].role == TW_ROLE_LEFT_OUT)
        return;
    const uint32_t group = profiler->profile->has_paths
                               ? tw_paths_find(&profiler->paths, stack, stack->count).group
                               : group_of_name(profiler, top->name, top->point);
    tw_profiler_row(profiler, group)->held += tw_event_end(hold) - hold->time;
}

static void add_other(void *context, const struct tw_event *event, const struct tw_stack *stack)
{
    struct tw_profiler *profiler = context;
    const struct tw_profile *profile = profiler->profile;
    if (event->kind == TW_KIND_HOLD && stack->count > 0)
        add_hold(profiler, event, stack);
    const bool is_mark = event->kind == TW_KIND_MARK && profile->has_names && !profile->has_paths &&
                         !tw_role_is_operation(profiler->points[event->point].role);
    if (!is_mark && !tw_profiler_is_stray(profiler, event))
        return;
    struct tw_activity *activity =
        tw_profiler_row(profiler, tw_profiler_group(profiler, stack->count, event->point));
    activity->near_gap |= profiler->near_gap;
    activity->marks += is_mark;
    activity->stray_ends += !is_mark;
}

void tw_profiler_follow_pieces(struct tw_profiler *profiler, struct tw_visitor *visitor)
{
    const struct tw_profile *profile = profiler->profile;
    profiler->first_moved = SIZE_MAX;
    *visitor = (struct tw_visitor){.context = profiler, .other = add_other};
    visitor->piece = profile->has_names ? add_to_activity : add_to_place;
    if (profile->has_paths) {
        visitor->piece = add_to_path;
        visitor->state = note_state;
    }
}
