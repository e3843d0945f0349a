#include "tdl/trace.h"

#include "base/file.h"
#include "base/process.h"
#include "tdl/twt_open.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_file(struct tw_trace *trace, struct tw_bookmark *bookmark, struct tw_error *error)
{
    struct stat status;
    if (fstat(trace->descriptor, &status) != 0)
        return tw_fail_errno(error, "cannot examine it");
    trace->file_size = (uint64_t)status.st_size;
    return tw_twt_open(trace, bookmark, error);
}

static int compare_chunks(const void *left, const void *right)
{
    const struct tw_chunk_entry *a = left;
    const struct tw_chunk_entry *b = right;
    if (a->head.location != b->head.location)
        return TW_COMPARE(a->head.location, b->head.location);
    if (a->head.sequence != b->head.sequence)
        return TW_COMPARE(a->head.sequence, b->head.sequence);
    return TW_COMPARE(a->offset, b->offset);
}

static struct tw_chunk_entry missing_chunk(const struct tw_chunk_head *before,
                                           const struct tw_chunk_head *after, int64_t first_time)
{
    const int64_t from = before ? before->last_time : first_time;
    return (struct tw_chunk_entry){
        .head = {.location = after->location,
                 .sequence = after->sequence - 1,
                 .first_time = from,
                 .last_time = from,
                 .end_time = after->first_time},
        .damaged = true,
        .missing = true,
    };
}

/* Drops chunks that contradict their location's order, and marks the places of missing ones. */
static bool arrange_chunks(struct tw_trace *trace)
{
    TW_SORT(&trace->chunks, compare_chunks);
    const size_t found = trace->chunks.count;
    size_t kept = 0;
    for (size_t i = 0; i < found; i++) {
        const struct tw_chunk_entry entry = trace->chunks.items[i];
        const struct tw_chunk_head *before = kept ? &trace->chunks.items[kept - 1].head : NULL;
        if (before && before->location != entry.head.location)
            before = NULL;
        if (before && (entry.head.sequence == before->sequence ||
                       entry.head.first_time < before->last_time)) {
            trace->damaged = true;
            continue;
        }
        if (entry.head.sequence != (before ? before->sequence + 1 : 0)) {
            const struct tw_chunk_entry hole =
                missing_chunk(before, &entry.head, trace->first_time);
            if (!TW_PUSH(&trace->chunks, hole))
                return false;
        }
        trace->chunks.items[kept++] = entry;
    }
    const bool has_holes = trace->chunks.count > found;
    for (size_t i = found; i < trace->chunks.count; i++)
        trace->chunks.items[kept++] = trace->chunks.items[i];
    trace->chunks.count = kept;
    if (has_holes)
        TW_SORT(&trace->chunks, compare_chunks);
    return true;
}

static bool make_directory(struct tw_trace *trace)
{
    size_t points = 0;
    size_t locations = 0;
    for (size_t i = 0; i < trace->chunks.count; i++) {
        const struct tw_chunk_head *head = &trace->chunks.items[i].head;
        points = TW_MAX(points, head->point_limit);
        locations = TW_MAX(locations, (size_t)head->location + 1);
        trace->first_time = i == 0 ? head->first_time : TW_MIN(trace->first_time, head->first_time);
        trace->last_time = i == 0 ? head->end_time : TW_MAX(trace->last_time, head->end_time);
    }
    bool any_filled = false;
    if (!arrange_chunks(trace) || !tw_catalog_fill(&trace->catalog, points, locations, &any_filled))
        return false;
    trace->damaged |= any_filled;

    locations = trace->catalog.locations.count;
    trace->first_chunks = calloc(locations + 1, sizeof *trace->first_chunks);
    if (!trace->first_chunks)
        return false;
    for (size_t i = 0; i < trace->chunks.count; i++)
        trace->first_chunks[trace->chunks.items[i].head.location + 1]++;
    for (size_t i = 0; i < locations; i++)
        trace->first_chunks[i + 1] += trace->first_chunks[i];
    return true;
}

static void find_extent(struct tw_trace *trace)
{
    const struct tw_catalog *catalog = &trace->catalog;
    if (catalog->has_extent && trace->chunks.count == 0)
        trace->first_time = trace->last_time = catalog->extent_from;
    trace->start_time = trace->first_time;
    if (catalog->has_extent) {
        trace->start_time = TW_MIN(trace->start_time, catalog->extent_from);
        trace->last_time = TW_MAX(trace->last_time, catalog->extent_to);
    }
}

bool tw_trace_arrange(struct tw_trace *trace)
{
    if (!make_directory(trace))
        return false;
    find_extent(trace);
    for (size_t i = 0; i < trace->part.pasts.count; i++)
        trace->lacks_start |= trace->part.pasts.items[i].chunks > 0;
    return true;
}

/* Parts are named by the thousand, and each holds a descriptor. */
static bool prepare_part(struct tw_trace *trace)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)trace->descriptor > limit.rlim_cur / 2)
        tw_allow_many_files();
    return tw_trace_set_property(trace, "part", tw_format_count(trace->part.number).text);
}

bool tw_trace_set_property(struct tw_trace *trace, const char *key, const char *value)
{
    struct tw_buffer definition = {0};
    tw_define_property(&definition, key, value);
    struct tw_cursor cursor = tw_cursor_over(definition.bytes, definition.size);
    const bool stored = !definition.failed && tw_catalog_read(&trace->catalog, &cursor, 0);
    tw_buffer_free(&definition);
    return stored;
}

struct tw_trace *tw_trace_read(int descriptor, const char *path, struct tw_error *error)
{
    return tw_trace_read_on(descriptor, path, NULL, error);
}

void tw_bookmark_free(struct tw_bookmark *bookmark)
{
    TW_FREE(&bookmark->other_blocks);
    TW_FREE(&bookmark->chunks);
    bookmark->offset = 0;
}

struct tw_trace *tw_trace_read_on(int descriptor, const char *path, struct tw_bookmark *bookmark,
                                  struct tw_error *error)
{
    struct tw_trace *trace = calloc(1, sizeof *trace);
    if (!trace) {
        close(descriptor);
        tw_error_set(error, "out of memory");
        return NULL;
    }
    trace->descriptor = descriptor;
    trace->path = strdup(path);
    if (read_file(trace, bookmark, error) &&
        ((trace->path && (trace->part.number == 0 || prepare_part(trace)) &&
          tw_trace_arrange(trace)) ||
         tw_fail_memory(error)))
        return trace;
    tw_error_within(error, "%s", path);
    tw_trace_close(trace);
    return NULL;
}

struct tw_trace *tw_trace_read_temporary(int descriptor, bool is_written, const char *path,
                                         struct tw_error *error)
{
    if (!is_written) {
        close(descriptor);
        return NULL;
    }
    struct tw_trace *trace = tw_trace_read(descriptor, path, error);
    if (trace)
        trace->is_temporary = true;
    return trace;
}

void tw_trace_close(struct tw_trace *trace)
{
    if (!trace)
        return;
    if (trace->descriptor >= 0)
        close(trace->descriptor);
    for (size_t i = 0; i < trace->files.count; i++)
        close(trace->files.items[i].descriptor);
    TW_FREE(&trace->files);
    TW_FREE(&trace->part.pasts);
    tw_catalog_free(&trace->catalog);
    TW_FREE(&trace->chunks);
    free(trace->path);
    free(trace->first_chunks);
    free(trace->description_text);
    free(trace->shortfall);
    free(trace);
}

bool tw_trace_read_chunk(const struct tw_trace *trace, const struct tw_chunk_entry *entry,
                         struct tw_block_header *header, struct tw_buffer *payload)
{
    const struct tw_trace_file file =
        trace->files.count > 0 ? trace->files.items[entry->file]
                               : (struct tw_trace_file){trace->descriptor, trace->file_size};
    return tw_block_read(file.descriptor, entry->offset, file.size, header, payload);
}

void tw_trace_inherit(const struct tw_trace *trace, uint32_t location, struct tw_stack *stack)
{
    if (location >= trace->part.pasts.count || trace->part.pasts.items[location].chunks == 0)
        return;
    const int64_t before = trace->part.pasts.items[location].last_time;
    const int64_t start = trace->chunks.items[trace->first_chunks[location]].head.first_time;
    for (size_t i = 0; i < stack->count && stack->items[i].begin <= before; i++) {
        stack->items[i].begin = start;
        stack->items[i].inherited = true;
    }
}

bool tw_trace_verify(struct tw_trace *trace, struct tw_error *error)
{
    struct tw_buffer payload = {0};
    for (size_t i = 0; i < trace->chunks.count && !payload.failed; i++) {
        struct tw_chunk_entry *entry = &trace->chunks.items[i];
        struct tw_block_header header;
        entry->damaged = entry->damaged || !tw_trace_read_chunk(trace, entry, &header, &payload);
    }
    const bool enough = !payload.failed;
    tw_buffer_free(&payload);
    return enough || tw_fail_memory(error);
}

static struct tw_totals sum_chunks(const struct tw_trace *trace, size_t first, size_t end)
{
    struct tw_totals totals = {.damaged = trace->damaged};
    for (size_t i = first; i < end; i++) {
        const struct tw_chunk_entry *entry = &trace->chunks.items[i];
        totals.events += entry->damaged ? 0 : entry->head.events;
        totals.message_events += entry->head.message_events;
        totals.lost += entry->head.lost + (entry->damaged ? entry->head.events : 0);
        totals.gaps += entry->damaged ? 1 : entry->head.gaps;
        totals.held += entry->damaged ? 0 : entry->head.held;
        totals.clock_error = TW_MAX(totals.clock_error, entry->head.clock_error);
        totals.damaged |= entry->damaged && !entry->absent;
    }
    totals.complete = trace->ended && !trace->shortfall && !totals.damaged && totals.gaps == 0;
    return totals;
}

struct tw_totals tw_trace_totals(const struct tw_trace *trace)
{
    return sum_chunks(trace, 0, trace->chunks.count);
}

struct tw_totals tw_trace_location_totals(const struct tw_trace *trace, uint32_t location)
{
    return sum_chunks(trace, trace->first_chunks[location], trace->first_chunks[location + 1]);
}

void tw_trace_put_shortfall(const struct tw_trace *trace, const char *subject,
                            struct tw_buffer *text)
{
    if (tw_trace_totals(trace).damaged)
        tw_buffer_print(text, "; %s is damaged", subject);
    else if (!trace->ended)
        tw_buffer_print(text, "; %s is cut off, or its recording did not finish", subject);
    if (trace->shortfall)
        tw_buffer_print(text, "; %s", trace->shortfall);
}

bool tw_trace_warning(const struct tw_trace *trace, struct tw_error *warning)
{
    const struct tw_totals totals = tw_trace_totals(trace);
    if (totals.complete && totals.events == 0) {
        const char *reason = tw_catalog_property(&trace->catalog, "why_empty");
        tw_error_set(warning, "%s has no events%s%s", trace->path, reason ? ": " : "",
                     reason ? reason : "");
        return true;
    }
    const char *doubt = tw_catalog_property(&trace->catalog, "doubt");
    if (totals.complete && doubt) {
        tw_error_set(warning, "%s: %s", trace->path, doubt);
        return true;
    }
    struct tw_buffer text = {0};
    tw_trace_put_shortfall(trace, "the file", &text);
    if (totals.gaps > 0)
        tw_buffer_print(&text, "; it has %s, with %s known to be lost",
                        tw_format_plural(totals.gaps, "gap").text,
                        tw_format_plural(totals.lost, "event").text);
    if (doubt)
        tw_buffer_print(&text, "; %s", doubt);
    tw_error_set(warning, "%s is not complete:%s", trace->path,
                 text.size > 0 ? (const char *)text.bytes + 1 : "");
    tw_buffer_free(&text);
    return !totals.complete;
}

struct tw_event tw_trace_exit(const struct tw_trace *trace, uint32_t location)
{
    const struct tw_chunk_head *last =
        &trace->chunks.items[trace->first_chunks[location + 1] - 1].head;
    return (struct tw_event){.time = last->end_time,
                             .location = location,
                             .clock_error = last->clock_error,
                             .kind = TW_KIND_EXIT};
}

int64_t tw_trace_chunk_reach(const struct tw_trace *trace, size_t chunk)
{
    const struct tw_chunk_head *head = &trace->chunks.items[chunk].head;
    const bool is_last = chunk + 1 == trace->first_chunks[head->location + 1];
    return is_last ? head->end_time : trace->chunks.items[chunk + 1].head.first_time;
}

bool tw_trace_was_stopped(const struct tw_trace *trace)
{
    return trace->lacks_end || tw_catalog_property(&trace->catalog, "stop_signal") != NULL;
}

int tw_trace_exit_status(const struct tw_trace *trace)
{
    const char *text = tw_catalog_property(&trace->catalog, "exit_status");
    return text ? (int)(strtoul(text, NULL, 10) % 256) : 0;
}

bool tw_trace_is_excerpt(const struct tw_trace *trace)
{
    return trace->lacks_start || tw_catalog_property(&trace->catalog, "why_empty") != NULL;
}

double tw_trace_event_cost_ns(const struct tw_trace *trace)
{
    double events = 0;
    double cost_ps = 0;
    for (size_t i = 0; i < trace->chunks.count; i++) {
        const struct tw_chunk_head *head = &trace->chunks.items[i].head;
        const uint64_t event_ps = trace->catalog.locations.items[head->location].cost.event_ps;
        events += event_ps > 0 ? (double)head->events : 0;
        cost_ps += (double)head->events * (double)event_ps;
    }
    return events > 0 ? round(cost_ps / events) / 1000 : 0;
}

size_t tw_trace_seek(const struct tw_trace *trace, uint32_t location, int64_t time)
{
    size_t low = trace->first_chunks[location];
    size_t high = trace->first_chunks[location + 1];
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (tw_trace_chunk_reach(trace, middle) < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
