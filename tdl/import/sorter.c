#include "base/heap.h"
#include "tdl/import/import.h"

enum {
    READ_AHEAD = 8
};

uint32_t tw_sorter_track(struct tw_sorter *sorter, struct tw_text pool, struct tw_text key)
{
    const uint32_t both[] = {tw_intern(&sorter->pools, pool.bytes, pool.size),
                             tw_intern(&sorter->keys, key.bytes, key.size)};
    const uint32_t number = tw_intern(&sorter->track_keys, both, sizeof both);
    if (both[0] == TW_NONE || both[1] == TW_NONE || number >= TW_TRACK ||
        !TW_EXTEND(&sorter->tracks, (size_t)number + 1))
        return TW_NONE;
    sorter->tracks.items[number].pool = both[0];
    return number | TW_TRACK;
}

bool tw_sorter_hold(struct tw_import *import, const struct tw_event *event, enum tw_held_form form,
                    int64_t end)
{
    struct tw_sorter *sorter = &import->sorter;
    struct tw_held *held = event->location & TW_TRACK
                               ? &sorter->tracks.items[event->location & ~TW_TRACK].held
                               : &import->places.items[event->location].held;
    struct tw_held_list *list = form == TW_HELD_SPAN ? &held->spans : &held->records;
    const struct tw_held_record record = {
        event->time,           end,
        (uint32_t)list->count, event->point,
        event->clock_error,    (uint32_t)sorter->values.count,
        event->kind,           event->value_count,
        (uint8_t)form,
    };
    if (list->count == UINT32_MAX || sorter->values.count > UINT32_MAX - TW_VALUES_MAX ||
        !TW_RESERVE(&sorter->values, sorter->values.count + event->value_count + 1))
        return false;
    for (unsigned i = 0; i < event->value_count; i++)
        sorter->values.items[sorter->values.count++] = event->values[i];
    return TW_PUSH(list, record);
}

/* Of two spans with the same times, the first is the outer; but the last, where the source lists
 * each span when it ends. */
static void sort_spans(struct tw_held_list *spans)
{
    bool ends_rise = true;
    bool begins_rise = true;
    for (size_t i = 1; i < spans->count; i++) {
        ends_rise &= spans->items[i - 1].end <= spans->items[i].end;
        begins_rise &= spans->items[i - 1].time <= spans->items[i].time;
    }
    for (size_t i = 0; i < spans->count && ends_rise && !begins_rise; i++)
        spans->items[i].order = ~spans->items[i].order;
    tw_held_sort(spans);
}

/* A frame's begin holds the index of its record here. */
bool tw_held_pair(struct tw_held_list *records, const struct tw_import *import)
{
    const struct tw_catalog *catalog = tw_trace_writer_catalog(import->writer);
    struct tw_stack open = {0};
    bool fine = true;
    tw_held_sort(records);
    for (size_t i = 0; i < records->count && fine; i++) {
        struct tw_held_record *record = &records->items[i];
        const bool is_named = record->point < catalog->points.count;
        const uint32_t name = is_named ? catalog->points.items[record->point].name : TW_NONE;
        record->end = record->time;
        while (open.count > 0 &&
               (record->form == TW_HELD_STATE || tw_kind_closes_all(record->kind)))
            records->items[open.items[--open.count].begin].end = record->time;
        if (tw_kind_opens(record->kind) && is_named) {
            record->end = TW_UNFINISHED;
            fine = TW_PUSH(&open, (struct tw_frame){
                                      .begin = (int64_t)i, .point = record->point, .name = name});
        } else if (record->kind == TW_KIND_END && open.count > 0) {
            size_t index = is_named ? tw_stack_find(&open, name) : open.count;
            if (index == open.count && is_named && record->form != TW_HELD_LOOSE_END)
                continue;
            if (index == open.count) {
                record->point = open.items[--index].point;
                record->value_count = 0;
            }
            records->items[open.items[index].begin].end = record->time;
            tw_stack_remove(&open, index);
        }
    }
    TW_FREE(&open);
    return fine;
}

struct merge {
    struct tw_import *import;
    uint32_t location;
    const struct tw_held_list *records;
    const struct tw_held_list *spans;
    size_t next_record;
    size_t next_span;
    struct tw_heap ends; /* of open spans; the item is the complement of a span's index */
};

static void write_record(const struct merge *merge, const struct tw_held_record *record)
{
    const struct tw_event event = {
        record->time,        merge->import->sorter.values.items + record->first_value,
        merge->location,     record->point,
        record->clock_error, record->kind,
        record->value_count,
    };
    const bool is_paired = merge->spans->count > 0;
    if (is_paired && record->kind == TW_KIND_END && record->point == TW_NONE)
        merge->import->nameless_strays++;
    else
        tw_import_write(merge->import, &event,
                        is_paired && record->form == TW_HELD_LOOSE_END ? TW_HELD_PLAIN
                                                                       : record->form);
}

/* An end closes the latest activity of its name, which may be another span's. */
static void doubt_crossing(const struct merge *merge, const struct tw_held_record *span)
{
    struct tw_import *import = merge->import;
    const struct tw_catalog *catalog = tw_trace_writer_catalog(import->writer);
    const struct tw_stack *stack = tw_trace_writer_stack(import->writer, merge->location);
    if (span->point >= catalog->points.count)
        return;
    const uint32_t name = catalog->points.items[span->point].name;
    const size_t latest = tw_stack_find(stack, name);
    if (latest < stack->count && stack->items[latest].begin > span->time)
        tw_import_doubt(import,
                        "instances of '%.200s' overlap on '%.200s' without nesting, so they swap "
                        "their ends and have wrong durations; give each a location of its own, as "
                        "'lanes' does in a description",
                        catalog->names.keys.items[name].bytes,
                        import->places.items[merge->location].location.name);
}

static void end_span(struct merge *merge)
{
    struct tw_held_record end = merge->spans->items[~tw_heap_pop(&merge->ends).item];
    doubt_crossing(merge, &end);
    end.time = end.end;
    end.kind = TW_KIND_END;
    end.value_count = 0;
    write_record(merge, &end);
}

static bool is_message(const struct tw_held_record *record)
{
    return record->kind == TW_KIND_SEND || record->kind == TW_KIND_RECEIVE;
}

/* A message goes inside a span that begins with it, unless it would hold up other records. */
static bool waits_for_span(const struct merge *merge, const struct tw_held_record *record)
{
    const bool is_last =
        merge->next_record + 1 == merge->records->count || record[1].time > record->time;
    return is_message(record) && (is_last || is_message(&record[1]));
}

/* At one time, the inner ends first and the outer begins first. */
static bool record_comes_next(const struct merge *merge, const struct tw_held_record *record,
                              const struct tw_held_record *span)
{
    const int64_t end = merge->ends.count > 0 ? merge->ends.items[0].key : INT64_MAX;
    if (merge->ends.count > 0 && end == record->time) {
        const struct tw_stack *stack =
            tw_trace_writer_stack(merge->import->writer, merge->location);
        const uint32_t point = merge->spans->items[~merge->ends.items[0].item].point;
        return !tw_kind_opens(record->kind) && stack->count > 0 &&
               stack->items[stack->count - 1].point != point;
    }
    if (record->time >= end || !span || record->time != span->time)
        return record->time < end && (!span || record->time < span->time);
    return tw_kind_opens(record->kind) ? record->end >= span->end : !waits_for_span(merge, record);
}

/* The values lie in the order in which they came. */
__attribute__((always_inline)) static inline void
fetch_values(const struct merge *merge, const struct tw_held_list *list, size_t next)
{
    if (next + READ_AHEAD < list->count)
        __builtin_prefetch(merge->import->sorter.values.items +
                           list->items[next + READ_AHEAD].first_value);
}

static bool take_step(struct merge *merge)
{
    const struct tw_held_record *record = merge->next_record < merge->records->count
                                              ? &merge->records->items[merge->next_record]
                                              : NULL;
    const struct tw_held_record *span =
        merge->next_span < merge->spans->count ? &merge->spans->items[merge->next_span] : NULL;
    if (record && (!span || record->time <= span->time) && record_comes_next(merge, record, span)) {
        write_record(merge, record);
        fetch_values(merge, merge->records, merge->next_record++);
    } else if (merge->ends.count > 0 && (!span || merge->ends.items[0].key <= span->time)) {
        end_span(merge);
    } else if (span) {
        write_record(merge, span);
        const uint64_t index = merge->next_span++;
        fetch_values(merge, merge->spans, index);
        return span->end == TW_UNFINISHED ||
               tw_import_has_memory(merge->import, tw_heap_push(&merge->ends, span->end, ~index));
    } else {
        return false;
    }
    return true;
}

void tw_sorter_finish(struct tw_import *import)
{
    if (!tw_trace_writer_ok(import->writer, import->error))
        import->failed = true;
    tw_tracks_place(import);
    for (uint32_t location = 0; location < import->places.count && !import->failed; location++) {
        struct tw_held *held = &import->places.items[location].held;
        struct merge merge = {import, location, &held->records, &held->spans, 0, 0, {0}};
        sort_spans(&held->spans);
        if (held->spans.count == 0)
            tw_held_sort(&held->records);
        else
            tw_import_has_memory(import, tw_held_pair(&held->records, import));
        while (!import->failed && take_step(&merge))
            continue;
        TW_FREE(&merge.ends);
        tw_held_free(held);
    }
}

void tw_held_free(struct tw_held *held)
{
    TW_FREE(&held->records);
    TW_FREE(&held->spans);
}

void tw_sorter_free(struct tw_sorter *sorter)
{
    for (size_t i = 0; i < sorter->tracks.count; i++)
        tw_held_free(&sorter->tracks.items[i].held);
    TW_FREE(&sorter->tracks);
    TW_FREE(&sorter->values);
    tw_interner_free(&sorter->pools);
    tw_interner_free(&sorter->keys);
    tw_interner_free(&sorter->track_keys);
}
