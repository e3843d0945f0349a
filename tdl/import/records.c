/* An import's definitions and records. */
#include "tdl/import/import.h"

#include "base/text.h"
#include "base/wire/notice.h"

enum {
    PROGRESS_RECORDS = 1 << 18
};

const char *tw_import_keep(struct tw_import *import, struct tw_text text)
{
    const uint32_t number = tw_intern(&import->texts, text.bytes, text.size);
    return tw_import_has_memory(import, number != TW_NONE) ? import->texts.keys.items[number].bytes
                                                           : "";
}

static bool is_within_limit(struct tw_import *import, size_t count, size_t most, const char *things)
{
    if (count > most && !import->failed)
        import->failed = !tw_fail(import->error, "it has more than %s %s, which is the limit",
                                  tw_format_count(most).text, things);
    return !import->failed;
}

/* A spreadsheet may have saved it in a code page, which nothing in the file names. */
void tw_import_check_name(struct tw_import *import, struct tw_text name)
{
    const size_t valid = tw_text_valid_length(name.bytes, name.size);
    if (valid < name.size && name.bytes[valid] != '\0')
        tw_import_doubt(
            import,
            "the name '%.*s' is not UTF-8, so no filter will find it; save the file as UTF-8",
            TW_QUOTED(name));
}

uint32_t tw_import_location(struct tw_import *import, struct tw_text key)
{
    const uint32_t number = tw_intern(&import->place_keys, key.bytes, key.size);
    if (number < import->places.count)
        return number;
    if (!tw_import_has_memory(import, number != TW_NONE) ||
        !is_within_limit(import, (size_t)number + 1, TW_IMPORT_LOCATIONS_MAX, "locations"))
        return 0;
    const struct tw_place place = {
        .location = {import->place_keys.keys.items[number].bytes, "", "", .rank = -1},
        .last_time = -TW_TIME_MAX,
    };
    tw_trace_writer_add_lane(import->writer);
    return tw_import_has_memory(import, TW_PUSH(&import->places, place)) ? number : 0;
}

struct tw_location *tw_import_place(struct tw_import *import, uint32_t location)
{
    return location < import->places.count ? &import->places.items[location].location
                                           : &import->no_place;
}

static bool holds_records(struct tw_import *import)
{
    if (!import->sorts)
        import->sorts = import->again = true;
    return tw_import_goes_on(import);
}

uint32_t tw_import_track(struct tw_import *import, struct tw_text pool, struct tw_text key)
{
    const uint32_t track = holds_records(import) ? tw_sorter_track(&import->sorter, pool, key) : 0;
    return tw_import_has_memory(import, track != TW_NONE) ? track : 0;
}

/* A NUL would end the text early. */
static size_t put_text(struct tw_buffer *key, struct tw_text text)
{
    const size_t start = key->size;
    tw_buffer_put(key, text.bytes, text.size);
    for (uint8_t *at = NULL;
         !key->failed && text.size > 0 && (at = memchr(key->bytes + start, 0, text.size));)
        *at = 0xFF;
    tw_buffer_put(key, "", 1);
    return start;
}

uint32_t tw_import_point(struct tw_import *import, const struct tw_import_point *point)
{
    struct tw_buffer *key = &import->key;
    const size_t known = import->point_keys.keys.count;
    key->size = 0;
    put_text(key, point->name);
    const size_t parameters = put_text(key, tw_text_of(point->parameters ? point->parameters : ""));
    const size_t file = put_text(key, tw_text_of(point->file ? point->file : ""));
    tw_buffer_put(key, (const uint32_t[]){point->role, point->line}, 2 * sizeof(uint32_t));
    const uint32_t number =
        key->failed ? TW_NONE : tw_intern(&import->point_keys, key->bytes, key->size);
    if (number < known)
        return number;
    if (!tw_import_has_memory(import, number != TW_NONE) ||
        !is_within_limit(import, known + 1, TW_IMPORT_POINTS_MAX, "different names"))
        return 0;
    tw_import_check_name(import, point->name);
    const char *texts = (const char *)key->bytes;
    return tw_trace_writer_point(import->writer, texts, texts + file, point->line,
                                 texts + parameters, point->role);
}

uint32_t tw_import_string(struct tw_import *import, struct tw_text text)
{
    const size_t known = import->strings.keys.count;
    const uint32_t number = tw_intern(&import->strings, text.bytes, text.size);
    if (!tw_import_has_memory(import, number != TW_NONE))
        return 0;
    if (number == known)
        tw_define_string(tw_trace_writer_definitions(import->writer), number,
                         import->strings.keys.items[number].bytes);
    return number;
}

static void end_latest(struct tw_import *import, struct tw_event end)
{
    const struct tw_stack *stack = tw_trace_writer_stack(import->writer, end.location);
    if (stack->count == 0) {
        import->nameless_strays++;
        return;
    }
    end.point = stack->items[stack->count - 1].point;
    end.kind = TW_KIND_END;
    end.value_count = 0;
    tw_trace_writer_append(import->writer, &end);
}

static bool closes_another(const struct tw_import *import, const struct tw_event *end)
{
    const struct tw_stack *stack = tw_trace_writer_stack(import->writer, end->location);
    const struct tw_catalog *catalog = tw_trace_writer_catalog(import->writer);
    return stack->count > 0 && end->point < catalog->points.count &&
           tw_stack_find(stack, catalog->points.items[end->point].name) == stack->count;
}

void tw_import_write(struct tw_import *import, const struct tw_event *event, enum tw_held_form form)
{
    if (form == TW_HELD_STATE) {
        for (size_t open = tw_trace_writer_stack(import->writer, event->location)->count; open > 0;
             open--)
            end_latest(import, *event);
    }
    if (event->point != TW_NONE && !(form == TW_HELD_LOOSE_END && closes_another(import, event)))
        tw_trace_writer_append(import->writer, event);
    else if (form != TW_HELD_STATE)
        end_latest(import, *event);
}

__attribute__((noinline)) static void report_progress(struct tw_import *import)
{
    if (import->options->progress)
        import->options->progress(import->path, import->records);
    import->failed |= !tw_trace_writer_ok(import->writer, import->error);
}

static inline void take(struct tw_import *import, const struct tw_event *event,
                        enum tw_held_form form, int64_t end)
{
    if (!tw_import_goes_on(import))
        return;
    if (++import->records % PROGRESS_RECORDS == 0)
        report_progress(import);
    if (import->sorts || form == TW_HELD_SPAN ||
        event->time < import->places.items[event->location].last_time) {
        if (holds_records(import))
            tw_import_has_memory(import, tw_sorter_hold(import, event, form, end));
        return;
    }
    import->places.items[event->location].last_time = event->time;
    if (form == TW_HELD_PLAIN && event->point != TW_NONE)
        tw_trace_writer_append(import->writer, event);
    else
        tw_import_write(import, event, form);
}

void tw_import_add(struct tw_import *import, const struct tw_event *event)
{
    take(import, event, TW_HELD_PLAIN, 0);
}

void tw_import_add_run(struct tw_import *import, struct tw_event place,
                       const struct tw_brief *events, size_t count)
{
    if (count == 0 || !tw_import_goes_on(import))
        return;
    if (!import->sorts && events[0].time >= import->places.items[place.location].last_time) {
        import->places.items[place.location].last_time = events[count - 1].time;
        tw_trace_writer_append_run(import->writer, place.location, place.clock_error, events,
                                   count);
        import->records += count;
        if (import->records % PROGRESS_RECORDS < count)
            report_progress(import);
        return;
    }
    for (const struct tw_brief *event = events; event < events + count; event++)
        tw_import_add(import, &(struct tw_event){event->time, NULL, place.location, event->point,
                                                 place.clock_error, event->kind, 0});
}

void tw_import_end_loosely(struct tw_import *import, const struct tw_event *end)
{
    take(import, end, TW_HELD_LOOSE_END, 0);
}

void tw_import_span(struct tw_import *import, const struct tw_event *begin, int64_t end)
{
    take(import, begin, TW_HELD_SPAN, TW_MAX(end, begin->time));
}

void tw_import_state(struct tw_import *import, const struct tw_event *begin)
{
    take(import, begin, TW_HELD_STATE, 0);
}

void tw_import_message(struct tw_import *import, struct tw_event event, struct tw_text name,
                       const struct tw_envelope *envelope)
{
    const uint32_t role = event.kind == TW_KIND_SEND ? TW_ROLE_SEND : TW_ROLE_RECEIVE;
    const uint64_t values[TW_MESSAGE_VALUES] = {
        tw_rank_value(envelope->sender),
        tw_rank_value(envelope->receiver),
        envelope->communicator,
        tw_zigzag(envelope->tag),
        envelope->bytes,
        envelope->request,
    };
    event.point = tw_import_point(import, &(struct tw_import_point){.name = name, .role = role});
    event.values = values;
    event.value_count = TW_MESSAGE_VALUES;
    tw_import_add(import, &event);
}
