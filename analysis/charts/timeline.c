#include "analysis/charts/timeline.h"

enum {
    MARK_COLUMNS = 3
};

/* What a lane shows at present. The begin and the depth tell instances of one name apart. */
struct occupant {
    int64_t since;
    double left; /* the same, in columns */
    int64_t begin;
    size_t depth;
    uint32_t name;
};

struct builder {
    struct tw_timeline *timeline;
    struct tw_ruler ruler;
    const struct tw_point *points;
    struct tw_bars bars; /* of the location in hand */
    struct tw_usages usages;
    TW_VECTOR(double) next_marks; /* by paint: the first column, over all rows, where one shows */
    double first_column;          /* of the row in hand, counted like that */
    unsigned other_kinds;         /* a bit for each that the row has, apart from begins and ends */
    size_t occupied;
    struct occupant occupants[TW_LANES_MAX];
    struct tw_lane lanes[TW_LANE_COUNT];
};

static void add_slice(struct builder *builder, size_t lane, int64_t from, int64_t to,
                      uint32_t paint)
{
    const struct tw_ruler *ruler = &builder->ruler;
    if (tw_window_meets(ruler->window, from, to))
        tw_lane_add(&builder->lanes[lane], tw_ruler_place(ruler, from), tw_ruler_place(ruler, to),
                    paint);
}

/* The lane shows the activity at that depth, or none at 0. */
static inline void occupy(struct builder *builder, size_t lane, const struct tw_stack *stack,
                          size_t depth, int64_t time)
{
    static const struct tw_frame none;
    const struct tw_frame *frame = depth > 0 ? &stack->items[depth - 1] : &none;
    const struct occupant old = builder->occupants[lane];
    if (depth == old.depth && frame->begin == old.begin && frame->name == old.name)
        return;
    const double place = tw_ruler_place(&builder->ruler, time);
    builder->occupants[lane] = (struct occupant){time, place, frame->begin, depth, frame->name};
    if (old.depth > 0 && tw_window_meets(builder->ruler.window, old.since, time))
        tw_lane_add(&builder->lanes[lane], old.left, place, TW_PAINT_NAMES + old.name);
}

__attribute__((noinline)) static void occupy_only_lane(struct builder *builder,
                                                       const struct tw_stack *stack, int64_t time)
{
    occupy(builder, 0, stack, stack->count, time);
}

/* Nearly all of a dense trace's steps go from one activity to another within a column. */
static void follow_innermost(void *context, const struct tw_stack *stack, int64_t time)
{
    struct builder *builder = context;
    struct occupant *occupant = builder->occupants;
    struct tw_lane *lane = builder->lanes;
    const size_t depth = stack->count;
    const uint32_t paint = TW_PAINT_NAMES + occupant->name;
    const double place =
        (double)(time - builder->ruler.window.from) * builder->ruler.columns_per_tick;
    if (place >= lane->edge || place < 0 || time > builder->ruler.window.to || depth == 0 ||
        occupant->depth == 0 || depth == occupant->depth || paint >= lane->sums.count) {
        occupy_only_lane(builder, stack, time);
        return;
    }
    const struct tw_frame *frame = &stack->items[depth - 1];
    tw_lane_sum(lane, occupant->left, place, paint);
    *occupant = (struct occupant){time, place, frame->begin, depth, frame->name};
}

static void follow_levels(void *context, const struct tw_stack *stack, int64_t time)
{
    struct builder *builder = context;
    const size_t lanes = builder->timeline->lanes;
    const size_t occupied = TW_MIN(stack->count, lanes);
    for (size_t lane = 0; lane < occupied; lane++)
        occupy(builder, lane, stack, lane + 1 == lanes ? stack->count : lane + 1, time);
    for (size_t lane = occupied; lane < builder->occupied; lane++)
        occupy(builder, lane, stack, 0, time);
    builder->occupied = occupied;
}

static void vacate(struct builder *builder, int64_t time)
{
    for (size_t lane = 0; lane < builder->timeline->lanes; lane++)
        occupy(builder, lane, NULL, 0, time);
}

/* Marks of one name that would overlap are drawn once; they never hide one of another name. */
static void add_mark(struct builder *builder, const struct tw_event *event)
{
    const uint32_t paint = TW_PAINT_NAMES + builder->points[event->point].name;
    const double column = tw_ruler_place(&builder->ruler, event->time);
    const double place = builder->first_column + (double)(int64_t)column;
    if (!tw_window_meets(builder->ruler.window, event->time, event->time) ||
        place < builder->next_marks.items[paint])
        return;
    builder->next_marks.items[paint] = place + MARK_COLUMNS;
    builder->usages.items[paint].area += MARK_COLUMNS * TW_AREA_UNITS;
    builder->usages.items[paint].is_mark = true;
    const struct tw_bar bar = {(float)column, (float)column, paint, TW_LANE_MARKS, 0,
                               TW_BAR_STEPS,  false};
    builder->bars.failed |= !TW_PUSH(&builder->bars, bar);
}

static void follow_other(void *context, const struct tw_event *event, const struct tw_stack *stack)
{
    struct builder *builder = context;
    (void)stack;
    builder->other_kinds |= 1U << event->kind;
    if (event->kind == TW_KIND_GAP) {
        vacate(builder, event->time);
        add_slice(builder, 0, event->time, tw_event_end(event), TW_PAINT_GAP);
    } else if (event->kind == TW_KIND_HOLD) {
        add_slice(builder, TW_LANE_HOLDS, event->time, tw_event_end(event), TW_PAINT_HOLD);
    } else if (event->kind == TW_KIND_MARK &&
               !tw_role_is_operation(builder->points[event->point].role)) {
        add_mark(builder, event);
    }
}

static bool keep_row(struct tw_row *row, const struct tw_bars *bars)
{
    if (!TW_EXTEND(&row->bars, bars->count))
        return false;
    for (size_t i = 0; i < bars->count; i++) {
        row->bars.items[i] = bars->items[i];
        if (bars->items[i].lane < TW_LANES_MAX)
            row->lanes = TW_MAX(row->lanes, bars->items[i].lane + 1U);
    }
    return true;
}

static void end_location(void *context, uint32_t location)
{
    struct builder *builder = context;
    struct tw_timeline *timeline = builder->timeline;
    const size_t row = timeline->row_of ? timeline->row_of[location] : location;
    vacate(builder, TW_TIME_MAX);
    for (size_t lane = 0; lane < TW_LANE_COUNT; lane++)
        tw_lane_finish(&builder->lanes[lane]);
    if (timeline->mosaic_lines == 0) {
        builder->bars.failed |= !keep_row(&timeline->rows.items[row], &builder->bars);
        if (builder->bars.count == 0 && builder->other_kinds == 1U << TW_KIND_COUNTER)
            timeline->rows.items[row].lanes = 0;
    } else if (builder->bars.count > 0) {
        pthread_mutex_lock(&timeline->mosaic_lock);
        builder->bars.failed |= !tw_mosaic_add_row(&timeline->mosaic, row, &builder->bars);
        pthread_mutex_unlock(&timeline->mosaic_lock);
    }
    builder->bars.count = 0;
    builder->other_kinds = 0;
    builder->first_column += builder->ruler.columns + 2 * MARK_COLUMNS;
}

static void free_builder(struct builder *builder)
{
    for (size_t lane = 0; lane < TW_LANE_COUNT; lane++)
        tw_lane_free(&builder->lanes[lane]);
    TW_FREE(&builder->bars);
    TW_FREE(&builder->usages);
    TW_FREE(&builder->next_marks);
    free(builder);
}

static void *hire(void *context, struct tw_visitor *visitor)
{
    struct tw_timeline *timeline = context;
    struct builder *builder = calloc(1, sizeof *builder);
    if (!builder)
        return NULL;
    if (!TW_EXTEND(&builder->usages, timeline->usages.count) ||
        !TW_EXTEND(&builder->next_marks, timeline->usages.count)) {
        free_builder(builder);
        return NULL;
    }
    builder->timeline = timeline;
    builder->ruler = timeline->ruler;
    builder->points = timeline->trace->catalog.points.items;
    for (size_t lane = 0; lane < TW_LANE_COUNT; lane++)
        builder->lanes[lane] = (struct tw_lane){
            .bars = &builder->bars, .usages = builder->usages.items, .number = (uint8_t)lane};
    visitor->context = builder;
    visitor->state = timeline->lanes == 1 ? follow_innermost : follow_levels;
    visitor->other = follow_other;
    return builder;
}

static bool retire(void *context, void *worker, struct tw_error *error)
{
    struct tw_timeline *timeline = context;
    struct builder *builder = worker;
    for (size_t paint = 0; paint < timeline->usages.count; paint++) {
        struct tw_usage *usage = &timeline->usages.items[paint];
        const struct tw_usage *part = &builder->usages.items[paint];
        usage->area += part->area;
        usage->longest = TW_MAX(usage->longest, part->longest);
        usage->is_mark |= part->is_mark;
        usage->has_bars |= part->has_bars;
    }
    const bool has_failed = builder->bars.failed;
    free_builder(builder);
    return !has_failed || tw_fail_memory(error);
}

bool tw_timeline_start(struct tw_timeline *timeline, struct tw_pass *pass, struct tw_error *error)
{
    const struct tw_catalog *catalog = &pass->trace->catalog;
    const size_t rows = catalog->locations.count;
    timeline->trace = pass->trace;
    timeline->mosaic_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (!TW_EXTEND(&timeline->usages, TW_PAINT_NAMES + catalog->names.keys.count) ||
        !(timeline->mosaic_lines > 0
              ? tw_mosaic_start(&timeline->mosaic, rows, timeline->mosaic_lines,
                                timeline->ruler.columns)
              : TW_EXTEND(&timeline->rows, rows)))
        return tw_fail_memory(error);
    for (size_t i = 0; i < timeline->rows.count; i++)
        timeline->rows.items[i].lanes = 1;
    const struct tw_observer observer = {.context = timeline,
                                         .ignores_values = true,
                                         .needs_order = true,
                                         .window = timeline->ruler.window,
                                         .hire = hire,
                                         .end_location = end_location,
                                         .retire = retire};
    return tw_pass_add(pass, observer, error);
}

void tw_timeline_free(struct tw_timeline *timeline)
{
    for (size_t i = 0; i < timeline->rows.count; i++)
        TW_FREE(&timeline->rows.items[i].bars);
    TW_FREE(&timeline->rows);
    TW_FREE(&timeline->usages);
    tw_mosaic_free(&timeline->mosaic);
}
