#include "tdl/poet/poet.h"

#include "base/text.h"
#include "tdl/copy/select.h"
#include "tdl/live/condition.h"
#include "tdl/open.h"

/* Batches are handed on as they are. */
#define SAME_PLACE(public, own) (offsetof(poet_event, public) == offsetof(struct tw_event, own))
_Static_assert(sizeof(poet_event) == sizeof(struct tw_event) && SAME_PLACE(time, time) &&
                   SAME_PLACE(location, location) && SAME_PLACE(point, point) &&
                   SAME_PLACE(clock_error, clock_error) && SAME_PLACE(kind, kind) &&
                   (int)POET_EXIT == (int)TW_KIND_EXIT,
               "the public event is the reader's");

struct poet_trace {
    struct tw_trace *own;
    struct tw_live *live; /* or NULL; it then owns the trace */
    bool is_being_read;
};

struct poet_reader {
    poet_trace *trace;
    uint32_t location;
    struct tw_reader *own;

    /* For a live feed. */
    int timeout_ms;
    int64_t from;
    int64_t latest;
    TW_VECTOR(struct tw_event) chosen;
};

struct poet_field {
    struct tw_condition expression;
    struct tw_buffer text;
};

static _Thread_local struct tw_error failure;
static _Thread_local struct tw_error warning;

const char *poet_error(void)
{
    return failure.text;
}

static void *allocate(size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        tw_error_set(&failure, "out of memory");
    return object;
}

static bool read_option(const char *option, struct tw_open_options *open,
                        struct tw_selection *selection, bool *collects)
{
    const struct {
        const char *start;
        const char **value;
    } known[] = {
        {"tdl=", &open->tdl},
        {"where=", &selection->condition},
        {"pins=", &open->pins},
        {"edge=", &open->edge},
        {"settle=", &open->settle},
        {"program=", &open->program},
        {"time-unit=", &open->time_unit},
        {"keys=", &open->live.keys},
        {"wait=", &open->live.wait},
        {"for=", &open->live.length},
    };
    for (size_t i = 0; i < TW_COUNT(known); i++) {
        if (tw_text_starts_with(option, known[i].start)) {
            *known[i].value = option + strlen(known[i].start);
            return true;
        }
    }
    bool *is_on = strcmp(option, "raw") == 0       ? &open->raw
                  : strcmp(option, "align") == 0   ? &open->align
                  : strcmp(option, "collect") == 0 ? collects
                                                   : NULL;
    if (is_on)
        *is_on = true;
    return is_on || tw_fail(&failure, "there is no option '%s'; poet.h lists them", option);
}

poet_trace *poet_open_all(const char *const *paths, size_t count, const char *const *options)
{
    struct tw_open_options open = {0};
    struct tw_selection selection = {.window = TW_WHOLE_TRACE};
    bool collects = false;
    for (; options && *options; options++) {
        if (!read_option(*options, &open, &selection, &collects))
            return NULL;
    }
    open.live.condition = selection.condition;
    poet_trace *trace =
        tw_open_options_check(paths, count, &open, &failure) ? allocate(sizeof *trace) : NULL;
    if (trace && count == 1 && tw_is_live(paths[0]) && !collects) {
        trace->live = tw_live_open(paths[0], &open.live, TW_SIFT_ACTIVITIES, &failure);
        trace->own = trace->live ? tw_live_trace(trace->live) : NULL;
    } else if (trace) {
        struct tw_trace *whole = tw_trace_open_all(paths, count, &open, &failure);
        trace->own = whole ? tw_trace_select(whole, &selection, &failure) : NULL;
    }
    if (trace && trace->own)
        return trace;
    free(trace);
    return NULL;
}

poet_trace *poet_open(const char *path)
{
    return poet_open_all(&path, 1, NULL);
}

void poet_close(poet_trace *trace)
{
    if (trace && trace->live)
        tw_live_close(trace->live);
    else if (trace)
        tw_trace_close(trace->own);
    free(trace);
}

const char *poet_warning(const poet_trace *trace)
{
    if (trace->live)
        return tw_live_warning(trace->live, &warning) ? warning.text : NULL;
    const struct tw_totals totals = tw_trace_totals(trace->own);
    return (!totals.complete || totals.events > 0) && tw_trace_warning(trace->own, &warning)
               ? warning.text
               : NULL;
}

uint64_t poet_event_count(const poet_trace *trace)
{
    return trace->live ? tw_live_status(trace->live).events : tw_trace_totals(trace->own).events;
}

uint64_t poet_late_count(const poet_trace *trace)
{
    return trace->live ? tw_live_status(trace->live).late : 0;
}

uint32_t poet_location_count(const poet_trace *trace)
{
    return (uint32_t)trace->own->catalog.locations.count;
}

uint32_t poet_point_count(const poet_trace *trace)
{
    return (uint32_t)trace->own->catalog.points.count;
}

const char *poet_location_name(const poet_trace *trace, uint32_t location)
{
    return location < poet_location_count(trace)
               ? trace->own->catalog.locations.items[location].name
               : NULL;
}

const char *poet_point_name(const poet_trace *trace, uint32_t point)
{
    const struct tw_catalog *catalog = &trace->own->catalog;
    return point < catalog->points.count
               ? tw_catalog_name(catalog, catalog->points.items[point].name)
               : NULL;
}

const char *poet_property(const poet_trace *trace, const char *key)
{
    return tw_catalog_property(&trace->own->catalog, key);
}

const char *poet_name(const poet_trace *trace, const poet_event *event)
{
    return tw_kind_has_point(event->kind) ? poet_point_name(trace, event->point)
                                          : tw_kind_name(event->kind);
}

int64_t poet_first_time(const poet_trace *trace)
{
    return trace->own->first_time;
}

int64_t poet_last_time(const poet_trace *trace)
{
    return trace->own->last_time;
}

double poet_tick_ns(const poet_trace *trace)
{
    return tw_ticks_ns(1, trace->own->description.resolution);
}

poet_reader *poet_reader_new(poet_trace *trace, uint32_t location)
{
    if (location != POET_ALL_LOCATIONS && location >= poet_location_count(trace)) {
        tw_error_set(&failure, "%s has no location %u", trace->own->path, location);
        return NULL;
    }
    if (trace->is_being_read) {
        tw_error_set(&failure,
                     "%s has a reader already; open it again, or with the option 'collect'",
                     trace->own->path);
        return NULL;
    }
    poet_reader *reader = allocate(sizeof *reader);
    if (reader)
        *reader = (poet_reader){trace, location, .timeout_ms = -1, .latest = INT64_MIN};
    if (reader && trace->live)
        trace->is_being_read = true;
    if (reader && poet_seek(reader, -TW_TIME_MAX) == 0)
        return reader;
    free(reader);
    return NULL;
}

void poet_reader_free(poet_reader *reader)
{
    if (!reader)
        return;
    if (reader->trace->live)
        reader->trace->is_being_read = false;
    tw_reader_free(reader->own);
    TW_FREE(&reader->chosen);
    free(reader);
}

int poet_seek(poet_reader *reader, int64_t time)
{
    if (reader->trace->live && time <= reader->latest) {
        tw_error_set(&failure, "%s cannot go back; open it with the option 'collect'",
                     reader->trace->own->path);
        return -1;
    }
    reader->from = time;
    if (reader->trace->live)
        return 0;
    const struct tw_window window = {time, TW_TIME_MAX};
    struct tw_reader *own =
        reader->location == POET_ALL_LOCATIONS
            ? tw_reader_new(reader->trace->own, window, &failure)
            : tw_reader_new_for(reader->trace->own, reader->location, window, &failure);
    if (!own)
        return -1;
    tw_reader_free(reader->own);
    reader->own = own;
    return 0;
}

void poet_set_timeout(poet_reader *reader, int milliseconds)
{
    reader->timeout_ms = milliseconds;
}

static bool choose(poet_reader *reader, const struct tw_event *events, size_t count)
{
    for (const struct tw_event *event = events; count > 0; event++, count--) {
        reader->latest = TW_MAX(reader->latest, event->time);
        if ((reader->location == POET_ALL_LOCATIONS || reader->location == event->location) &&
            tw_event_end(event) >= reader->from && !TW_PUSH(&reader->chosen, *event))
            return tw_fail_memory(&failure);
    }
    return true;
}

static ptrdiff_t read_live(poet_reader *reader, const poet_event **batch)
{
    struct tw_live *live = reader->trace->live;
    const int64_t deadline_ms = tw_monotonic_ms() + reader->timeout_ms;
    int64_t left_ms = reader->timeout_ms;
    reader->chosen.count = 0;
    do {
        const struct tw_event *events = NULL;
        size_t count = 0;
        if (!tw_live_next(live, (int)left_ms, &events, &count, &failure) ||
            !choose(reader, events, count))
            return -1;
        *batch = (const void *)reader->chosen.items;
        if (reader->chosen.count > 0 || tw_live_status(live).is_over)
            return (ptrdiff_t)reader->chosen.count;
        left_ms = reader->timeout_ms < 0 ? -1 : TW_MAX(deadline_ms - tw_monotonic_ms(), 0);
    } while (left_ms != 0);
    tw_error_set(&failure, "%s had no events in time", reader->trace->own->path);
    return POET_TIMED_OUT;
}

ptrdiff_t poet_read(poet_reader *reader, const poet_event **batch)
{
    if (reader->trace->live)
        return read_live(reader, batch);
    const struct tw_event *events = NULL;
    size_t count = 0;
    const bool fine = tw_reader_next(reader->own, &events, &count, &failure);
    *batch = (const void *)events;
    return fine ? (ptrdiff_t)count : -1;
}

poet_field *poet_field_new(const poet_trace *trace, const char *name)
{
    poet_field *field = allocate(sizeof *field);
    if (!field)
        return NULL;
    struct tw_condition *expression = &field->expression;
    expression->fields.trace = trace->own;
    if (tw_condition_start(expression, name, &failure) &&
        (!expression->has_doubt || trace->live ||
         tw_fail(&failure, "%s", expression->doubt.text)) &&
        (!(expression->fields.uses & (TW_USES_DURATION | TW_USES_DEPTH)) ||
         tw_fail(&failure,
                 "one event has no duration or depth; choose by those with the option 'where'")))
        return field;
    poet_field_free(field);
    return NULL;
}

void poet_field_free(poet_field *field)
{
    if (!field)
        return;
    tw_condition_free(&field->expression);
    tw_buffer_free(&field->text);
    free(field);
}

static struct tw_value value_of(poet_field *field, const poet_event *event)
{
    struct tw_event own;
    memcpy(&own, event, sizeof own);
    struct tw_condition *expression = &field->expression;
    if (!tw_condition_renew(expression, &failure))
        return TW_NO_VALUE;
    tw_fields_load(&expression->fields, &(struct tw_subject){.event = &own, .duration = -1});
    return tw_fields_evaluate(&expression->fields, expression->node);
}

int poet_integer(poet_field *field, const poet_event *event, int64_t *value)
{
    tw_wide whole = 0;
    const bool fits =
        tw_value_as_integer(value_of(field, event), &whole) && whole == (int64_t)whole;
    *value = fits ? (int64_t)whole : 0;
    return fits;
}

int poet_unsigned(poet_field *field, const poet_event *event, uint64_t *value)
{
    tw_wide whole = 0;
    const bool fits =
        tw_value_as_integer(value_of(field, event), &whole) && whole == (uint64_t)whole;
    *value = fits ? (uint64_t)whole : 0;
    return fits;
}

int poet_number(poet_field *field, const poet_event *event, double *value)
{
    const struct tw_value number = tw_value_as_number(value_of(field, event));
    *value = number.type == TW_TYPE_NONE ? 0 : tw_value_as_real(number);
    return number.type != TW_TYPE_NONE;
}

const char *poet_text(poet_field *field, const poet_event *event)
{
    const struct tw_value value = value_of(field, event);
    struct tw_label label;
    const struct tw_text text = tw_value_as_text(value, &label);
    field->text.size = 0;
    tw_buffer_put(&field->text, text.bytes, text.size);
    tw_buffer_put(&field->text, "", 1);
    return value.type == TW_TYPE_NONE || field->text.failed ? NULL
                                                            : (const char *)field->text.bytes;
}
