#include "analysis/charts/timeline.h"

#include "tdl/activities.h"

#include <float.h>

/* What a lane shows at present. The begin and the depth tell instances of one name apart. */
struct occupant {
    int64_t since;
    int64_t begin;
    size_t depth;
    uint32_t name;
};

struct builder {
    struct tw_timeline *timeline;
    double columns_per_tick;
    struct tw_lane lanes[TW_LANE_COUNT];
    struct occupant occupants[TW_LANES_MAX];
    size_t occupied;
    const struct tw_point *points;
};

static double column_of(const struct builder *builder, int64_t time)
{
    const struct tw_window window = builder->timeline->window;
    return (double)(TW_MIN(TW_MAX(time, window.from), window.to) - window.from) *
           builder->columns_per_tick;
}

static void add_slice(struct builder *builder, size_t lane, int64_t from, int64_t to,
                      uint32_t paint)
{
    const struct tw_window window = builder->timeline->window;
    if (to < window.from || from > window.to)
        return;
    const double left = column_of(builder, from);
    const double right = column_of(builder, to);
    struct tw_usage *usage = &builder->timeline->usages.items[paint];
    usage->area += right - left + DBL_MIN;
    usage->has_bars = true;
    tw_lane_add(&builder->lanes[lane], left, right, paint);
}

static void follow_state(void *context, const struct tw_stack *stack, int64_t time)
{
    struct builder *builder = context;
    const size_t lanes = builder->timeline->lanes;
    const size_t occupied = TW_MIN(stack->count, lanes);
    for (size_t lane = 0; lane < TW_MAX(occupied, builder->occupied); lane++) {
        struct occupant *old = &builder->occupants[lane];
        struct occupant next = {.since = time};
        if (lane < occupied) {
            next.depth = lane + 1 == lanes ? stack->count : lane + 1;
            next.begin = stack->items[next.depth - 1].begin;
            next.name = stack->items[next.depth - 1].name;
        }
        if (next.depth == old->depth && next.begin == old->begin && next.name == old->name)
            continue;
        if (old->depth > 0)
            add_slice(builder, lane, old->since, time, TW_PAINT_NAMES + old->name);
        *old = next;
    }
    builder->occupied = occupied;
}

/* Marks of one name that would overlap are drawn once; they never hide one of another name. */
static void add_mark(struct builder *builder, const struct tw_event *event)
{
    struct tw_timeline *timeline = builder->timeline;
    const uint32_t paint = TW_PAINT_NAMES + builder->points[event->point].name;
    struct tw_usage *usage = &timeline->usages.items[paint];
    const double column = column_of(builder, event->time);
    const double place = 2.0 * timeline->columns * (double)timeline->rows.count + column;
    if (event->time < timeline->window.from || event->time > timeline->window.to ||
        place < usage->next_mark)
        return;
    usage->next_mark = place + 3;
    usage->area += 3;
    const struct tw_bar bar = {(float)column, (float)column, paint, TW_LANE_MARKS, 0,
                               TW_BAR_STEPS,  false};
    timeline->bars.failed |= !TW_PUSH(&timeline->bars, bar);
}

static void follow_other(void *context, const struct tw_event *event, const struct tw_stack *stack)
{
    struct builder *builder = context;
    (void)stack;
    if (event->kind == TW_KIND_GAP) {
        follow_state(builder, &(struct tw_stack){0}, event->time);
        add_slice(builder, 0, event->time, tw_event_end(event), TW_PAINT_GAP);
    } else if (event->kind == TW_KIND_HOLD) {
        add_slice(builder, TW_LANE_HOLDS, event->time, tw_event_end(event), TW_PAINT_HOLD);
    } else if (event->kind == TW_KIND_MARK &&
               !tw_role_is_operation(builder->points[event->point].role)) {
        add_mark(builder, event);
    }
}

static bool build_row(struct builder *builder, struct tw_walker *walker, struct tw_trace *trace,
                      uint32_t location, struct tw_error *error)
{
    struct tw_timeline *timeline = builder->timeline;
    const struct tw_visitor visitor = {
        .context = builder, .state = follow_state, .other = follow_other};
    struct tw_row row = {.location = location, .lanes = 1, .first_bar = timeline->bars.count};
    for (size_t chunk = tw_trace_seek(trace, location, timeline->window.from);
         chunk < trace->first_chunks[location + 1] &&
         trace->chunks.items[chunk].head.first_time <= timeline->window.to;
         chunk++) {
        if (!tw_walk_chunk(walker, trace, chunk, &visitor, error))
            return false;
    }
    follow_state(builder, &(struct tw_stack){0}, TW_TIME_MAX);
    for (size_t lane = 0; lane < TW_LANE_COUNT; lane++)
        tw_lane_finish(&builder->lanes[lane]);
    row.end_bar = timeline->bars.count;
    for (size_t i = row.first_bar; i < row.end_bar; i++) {
        if (timeline->bars.items[i].lane < TW_LANES_MAX)
            row.lanes = TW_MAX(row.lanes, timeline->bars.items[i].lane + 1U);
    }
    return (!timeline->bars.failed && TW_PUSH(&timeline->rows, row)) || tw_fail_memory(error);
}

bool tw_timeline_build(struct tw_timeline *timeline, struct tw_trace *trace, struct tw_error *error)
{
    struct builder builder = {
        .timeline = timeline,
        .points = trace->catalog.points.items,
        .columns_per_tick =
            timeline->columns / (double)(timeline->window.to - timeline->window.from),
    };
    for (size_t lane = 0; lane < TW_LANE_COUNT; lane++)
        builder.lanes[lane] = (struct tw_lane){.bars = &timeline->bars, .number = (uint8_t)lane};
    struct tw_walker walker = {0};
    uint32_t *order = tw_catalog_location_order(&trace->catalog);
    const size_t paints = TW_PAINT_NAMES + trace->catalog.names.keys.count;
    bool fine = (order && TW_EXTEND(&timeline->usages, paints)) || tw_fail_memory(error);
    for (size_t i = 0; i < trace->catalog.locations.count && fine; i++)
        fine = build_row(&builder, &walker, trace, order[i], error);
    free(order);
    tw_walker_free(&walker);
    for (size_t lane = 0; lane < TW_LANE_COUNT; lane++)
        tw_lane_free(&builder.lanes[lane]);
    return fine;
}

void tw_timeline_free(struct tw_timeline *timeline)
{
    TW_FREE(&timeline->rows);
    TW_FREE(&timeline->bars);
    TW_FREE(&timeline->usages);
}
