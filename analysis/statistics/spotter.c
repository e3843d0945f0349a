#include "analysis/statistics/spotter.h"

#include "analysis/statistics/paths.h"
#include "analysis/statistics/sightings.h"

#include <math.h>
#include <xxhash.h>

struct condition {
    uint32_t node;        /* or TW_NONE, which all events meet */
    unsigned passed_over; /* a kind, so that an activity counts once; or TW_KIND_COUNT */
};

struct spotter {
    const struct tw_event_measure *measure;
    struct tw_valuer valuer;
    struct condition conditions[2];
    size_t condition_count;
    uint32_t expression;
    bool has_names;
    bool has_paths;

    bool is_in_location;
    struct tw_instances open;
    struct tw_groups groups;
    struct tw_paths paths;
    struct tw_meter meter;
    struct tw_sighting_log log;
    bool has_failed;
    struct tw_error error;
};

/* An activity's duration, and the parameters of both its events, are known only at its end. */
static bool parse_condition(struct spotter *spotter, size_t index, bool needs_end,
                            struct tw_error *error)
{
    const struct tw_measure_settings *settings = &spotter->measure->settings;
    struct tw_fields *fields = &spotter->valuer.fields;
    struct condition *condition = &spotter->conditions[index];
    fields->uses = 0;
    condition->node = TW_NONE;
    if (settings->conditions[index] &&
        !tw_fields_parse(fields, settings->conditions[index], &condition->node, error))
        return tw_fail_within(error, "--%s", tw_measure_options[settings->kind][index]);
    condition->passed_over =
        needs_end || fields->uses & TW_USES_DURATION ? TW_KIND_BEGIN : TW_KIND_END;
    if (fields->uses & TW_USES_KIND)
        condition->passed_over = TW_KIND_COUNT;
    return true;
}

static bool parse(struct spotter *spotter, struct tw_error *error)
{
    const struct tw_measure_settings *settings = &spotter->measure->settings;
    const bool is_value = settings->kind == TW_MEASURE_VALUE;
    spotter->valuer.fields.trace = spotter->measure->trace;
    spotter->has_paths = tw_grouping_has(&settings->grouping, TW_BY_PATH);
    spotter->has_names = tw_grouping_has(&settings->grouping, TW_BY_ACTIVITY);
    spotter->condition_count = tw_measure_options[settings->kind][1] ? 2 : 1;
    if (!tw_valuer_parse(&spotter->valuer, &settings->grouping, error))
        return false;
    if (settings->expression &&
        !tw_valuer_parse_one(&spotter->valuer, settings->expression, &spotter->expression, error))
        return tw_fail_within(error, is_value ? "--value" : "--match");
    const bool needs_end = is_value || spotter->valuer.fields.uses & TW_USES_DURATION;
    bool fine = true;
    for (size_t i = 0; i < spotter->condition_count && fine; i++)
        fine = parse_condition(spotter, i, needs_end, error);
    return fine;
}

bool tw_spotter_check(const struct tw_event_measure *measure, struct tw_error *error)
{
    struct spotter trial = {.measure = measure};
    const bool fine = parse(&trial, error);
    tw_valuer_free(&trial.valuer);
    return fine;
}

static void dismiss(struct spotter *spotter)
{
    tw_valuer_free(&spotter->valuer);
    tw_instances_free(&spotter->open);
    tw_meter_free(&spotter->meter);
    tw_groups_free(&spotter->groups);
    TW_FREE(&spotter->paths.known);
    tw_buffer_free(&spotter->log.block);
    free(spotter);
}

static void *hire(void *context, struct tw_visitor *visitor)
{
    const struct tw_event_measure *measure = context;
    (void)visitor;
    struct spotter *spotter = malloc(sizeof *spotter);
    if (!spotter)
        return NULL;
    *spotter = (struct spotter){
        .measure = measure,
        .groups.type = &tw_measured_type,
        .paths = {.groups = &spotter->groups,
                  .catalog = &measure->trace->catalog,
                  .depth = measure->settings.grouping.depth},
        .meter = {.measure = measure, .groups = &spotter->groups},
    };
    if (parse(spotter, &spotter->error))
        return spotter;
    dismiss(spotter);
    return NULL;
}

static void close_all(struct spotter *spotter)
{
    tw_instances_close_all(&spotter->open);
    tw_paths_forget(&spotter->paths, 0);
}

static void open_instance(struct spotter *spotter, const struct tw_event *begin)
{
    tw_groups_require(&spotter->groups,
                      tw_instances_open(&spotter->open, &spotter->measure->trace->catalog, begin));
}

/* Behind damage, a chunk knows of open activities that the records have not shown. */
static void start_chunk(void *worker, size_t chunk, const struct tw_stack *open)
{
    struct spotter *spotter = worker;
    const struct tw_trace *trace = spotter->measure->trace;
    const struct tw_chunk_head *head = &trace->chunks.items[chunk].head;
    if (!spotter->is_in_location)
        tw_meter_open(
            &spotter->meter,
            (struct tw_window){head->first_time, tw_trace_exit(trace, head->location).time});
    spotter->is_in_location = true;
    spotter->paths.place = spotter->measure->places[head->location];
    if (open->count == spotter->open.stack.count)
        return;
    close_all(spotter);
    for (size_t i = 0; i < open->count; i++) {
        const struct tw_event begin = tw_frame_begin(&open->items[i], head->location);
        open_instance(spotter, &begin);
    }
}

static void put_block(struct spotter *spotter, uint32_t location)
{
    if (!spotter->has_failed)
        spotter->has_failed =
            !tw_spill_put(spotter->measure->spill, location, &spotter->log.block, &spotter->error);
    spotter->log.block.size = 0;
}

static void report(struct spotter *spotter, const struct tw_sighting *sighting)
{
    const struct tw_event_measure *measure = spotter->measure;
    if (!measure->spill) {
        tw_meter_take(&spotter->meter, sighting);
        return;
    }
    tw_log_sighting(&spotter->log, measure, &spotter->groups, sighting);
    if (spotter->log.block.size >= tw_spill_block_bytes(measure->spill))
        put_block(spotter, sighting->location);
}

static uint32_t find_group(struct spotter *spotter, const struct tw_subject *subject)
{
    const struct tw_point *points = spotter->measure->trace->catalog.points.items;
    const uint32_t point = subject->event->point;
    struct tw_group_key key = {TW_NONE, spotter->paths.place,
                               spotter->has_names ? points[point].name : TW_NONE};
    uint32_t group = TW_NONE;
    if (spotter->has_paths) {
        const struct tw_path around =
            tw_paths_find(&spotter->paths, &spotter->open.stack, subject->depth);
        group = tw_paths_extend(&spotter->paths, around, point).group;
    } else {
        group = tw_groups_find(&spotter->groups, key, NULL);
    }
    if (spotter->valuer.count == 0 || group == TW_NONE)
        return group;
    key = tw_groups_key(&spotter->groups, group);
    key.parent = group;
    tw_valuer_evaluate(&spotter->valuer);
    return tw_groups_find(&spotter->groups, key, &spotter->valuer.values);
}

/* False if the event has no value for the expression. */
static bool evaluate(struct spotter *spotter, struct tw_sighting *sighting)
{
    const struct tw_value value = tw_fields_evaluate(&spotter->valuer.fields, spotter->expression);
    if (spotter->measure->settings.kind == TW_MEASURE_VALUE) {
        sighting->value = tw_value_as_real(value);
        return isfinite(sighting->value);
    }
    struct tw_label label;
    const struct tw_text text = tw_value_as_text(value, &label);
    const XXH128_hash_t hash = XXH3_128bits(text.bytes, text.size);
    sighting->match[0] = hash.low64;
    sighting->match[1] = hash.high64;
    return value.type != TW_TYPE_NONE;
}

static void judge(struct spotter *spotter, const struct tw_event *event, size_t closed)
{
    const struct tw_measure_settings *settings = &spotter->measure->settings;
    struct tw_fields *fields = &spotter->valuer.fields;
    if (event->kind == spotter->conditions[0].passed_over &&
        event->kind == spotter->conditions[spotter->condition_count - 1].passed_over)
        return;
    const struct tw_subject subject = tw_subject_in(event, &spotter->open, closed);
    struct tw_sighting sighting = {event->time, event->location, event->clock_error, TW_NONE,
                                   .match = {0}};
    tw_fields_load(fields, &subject);
    for (size_t i = 0; i < spotter->condition_count; i++) {
        const struct condition *condition = &spotter->conditions[i];
        if (event->kind != condition->passed_over &&
            (condition->node == TW_NONE || tw_fields_test(fields, condition->node)))
            sighting.roles |= (unsigned)TW_SIGHTED_FIRST << i;
    }
    if (sighting.roles == 0 || (settings->expression && !evaluate(spotter, &sighting)))
        return;
    if (settings->kind != TW_MEASURE_DURATION || sighting.roles & TW_SIGHTED_FIRST)
        sighting.group = find_group(spotter, &subject);
    report(spotter, &sighting);
}

static void take_record(struct spotter *spotter, const struct tw_event *event)
{
    const struct tw_catalog *catalog = &spotter->measure->trace->catalog;
    const size_t count = spotter->open.stack.count;
    const size_t closed =
        event->kind == TW_KIND_END ? tw_instances_find(&spotter->open, catalog, event) : count;
    if (tw_kind_is_event(event->kind) &&
        catalog->points.items[event->point].role != TW_ROLE_LEFT_OUT)
        judge(spotter, event, closed);
    if (event->kind == TW_KIND_GAP)
        report(spotter, &(struct tw_sighting){event->time, event->location, .roles = TW_SIGHTED_GAP,
                                              .gap_end = tw_event_end(event)});
    if (closed < count) {
        tw_instances_close(&spotter->open, closed);
        tw_paths_forget(&spotter->paths, closed);
    } else if (tw_kind_closes_all(event->kind)) {
        close_all(spotter);
    } else if (tw_kind_opens(event->kind)) {
        open_instance(spotter, event);
    }
}

static void take_records(void *worker, const struct tw_event *records, size_t count)
{
    struct spotter *spotter = worker;
    for (size_t i = 0; i < count && spotter->groups.failure == TW_GROUPS_FINE; i++)
        take_record(spotter, &records[i]);
}

static void end_location(void *worker, uint32_t location)
{
    struct spotter *spotter = worker;
    spotter->is_in_location = false;
    close_all(spotter);
    tw_meter_close(&spotter->meter);
    if (!spotter->measure->spill)
        return;
    put_block(spotter, location);
    spotter->log = (struct tw_sighting_log){.block = spotter->log.block};
    tw_groups_free(&spotter->groups);
}

static bool retire(void *context, void *worker, struct tw_error *error)
{
    struct tw_event_measure *measure = context;
    struct spotter *spotter = worker;
    tw_meter_close(&spotter->meter);
    tw_groups_absorb(&measure->groups, &spotter->groups);
    const bool fine = !spotter->has_failed || tw_fail(error, "%s", spotter->error.text);
    dismiss(spotter);
    return fine;
}

static void pack(void *context, struct tw_buffer *out)
{
    tw_groups_pack(&((struct tw_event_measure *)context)->groups, out);
}

static bool unpack(void *context, struct tw_cursor *packed)
{
    tw_groups_unpack(&((struct tw_event_measure *)context)->groups, packed);
    return true;
}

struct tw_observer tw_spotter_observer(struct tw_event_measure *measure)
{
    return (struct tw_observer){
        .context = measure,
        .needs_order = true,
        .window = TW_WHOLE_TRACE,
        .hire = hire,
        .start_chunk = start_chunk,
        .records = take_records,
        .end_location = end_location,
        .retire = retire,
        .pack = pack,
        .unpack = unpack,
        .spill = measure->spill,
    };
}
