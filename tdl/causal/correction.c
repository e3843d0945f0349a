#include "tdl/causal/correction.h"

#include "base/file.h"
#include "tdl/causal/causality.h"
#include "tdl/copy/copier.h"

#include <fcntl.h>
#include <string.h>

enum {
    AMORTISATION_PARTS = 10000
};

/* A location's latest move, which the events behind it share. */
struct move {
    int64_t time;
    int64_t size;
};

struct corrector {
    const struct tw_catalog *catalog;
    struct tw_copier copier;
    struct move *moves;
    int64_t credible; /* a receive that is earlier than its send by more is not that send's */
    int64_t largest_move;
};

static int64_t shift_at(const struct corrector *corrector, uint32_t location, int64_t time)
{
    const struct move move = corrector->moves[location];
    if (move.size == 0)
        return 0;
    const int64_t shift = TW_MAX(move.size - (time - move.time) / AMORTISATION_PARTS, 0);
    return TW_MIN(shift, TW_TIME_MAX - time);
}

static const struct tw_stack *stack_of(struct corrector *corrector, uint32_t location)
{
    return tw_trace_writer_stack(corrector->copier.copy->writer,
                                 tw_copier_location(&corrector->copier, location));
}

/* A collective is recorded when it is over. The others could go on once its call had begun. */
static struct tw_moment stamp(void *context, const struct tw_event *event)
{
    struct corrector *corrector = context;
    const int64_t shift = shift_at(corrector, event->location, event->time);
    if (event->kind != TW_KIND_MARK ||
        corrector->catalog->points.items[event->point].role != TW_ROLE_COLLECTIVE)
        return (struct tw_moment){event->time, event->time + shift};
    const struct tw_stack *stack = stack_of(corrector, event->location);
    if (stack->count == 0)
        return (struct tw_moment){-TW_TIME_MAX, -TW_TIME_MAX};
    const int64_t begin = stack->items[stack->count - 1].begin;
    return (struct tw_moment){TW_MAX(begin - shift, -TW_TIME_MAX), begin};
}

/* The records of locks and the like may truly be in the other order, so they only get no worse. */
static void follow(void *context, const struct tw_event *event, struct tw_moment cause)
{
    struct corrector *corrector = context;
    const int64_t lead = TW_MAX(cause.recorded - event->time, 0);
    const bool is_strict =
        lead <= corrector->credible && tw_awaits_other_process(corrector->catalog, event);
    const int64_t least = cause.corrected - (is_strict ? 0 : lead);
    if (least <= event->time + shift_at(corrector, event->location, event->time))
        return;
    /* One tick more, since a tie is decided by the locations' numbers. */
    const int64_t size = TW_MIN(least + 1, TW_TIME_MAX) - event->time;
    corrector->moves[event->location] = (struct move){event->time, size};
    corrector->largest_move = TW_MAX(corrector->largest_move, size);
}

static void append(struct corrector *corrector, const struct tw_event *event)
{
    const int64_t shift = shift_at(corrector, event->location, event->time);
    if (shift == 0) {
        tw_copier_append(&corrector->copier, event);
        return;
    }
    struct tw_event moved = *event;
    moved.time += shift;
    /* A bound that fell with the shift would cut the chunks short. */
    const int64_t size = TW_MIN(corrector->moves[event->location].size, UINT32_MAX);
    moved.clock_error = (uint32_t)TW_MIN(event->clock_error + size, UINT32_MAX);
    uint64_t values[TW_VALUES_MAX];
    const int64_t end = tw_event_end(event);
    if (end > event->time) {
        moved.values = memcpy(values, event->values, event->value_count * sizeof *values);
        values[TW_GAP_DURATION] =
            (uint64_t)(end + shift_at(corrector, event->location, end) - moved.time);
    }
    tw_copier_append(&corrector->copier, &moved);
}

static bool take(void *context, const struct tw_event *events, size_t count,
                 const struct tw_knowledge *all)
{
    struct corrector *corrector = context;
    (void)all;
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind != TW_KIND_EXIT || stack_of(corrector, events[i].location)->count > 0)
            append(corrector, &events[i]);
    }
    return true;
}

static void describe(const struct corrector *corrector, const struct tw_trace *trace)
{
    struct tw_trace_writer *writer = corrector->copier.copy->writer;
    tw_copier_take_properties(&corrector->copier);
    if (corrector->largest_move > 0)
        tw_trace_writer_property(
            writer, "largest_correction",
            tw_format_duration(tw_ticks_ns(corrector->largest_move, trace->description.resolution))
                .text);
    if (trace->catalog.has_extent)
        tw_define_extent(tw_trace_writer_definitions(writer), trace->start_time, trace->last_time);
}

/* After a lost send a channel's messages are paired wrongly, so a trace with losses is corrected
 * only as far as its bounds explain. In any other a receive may wait for a chain of early ones. */
static bool sweep(struct corrector *corrector, struct tw_trace *trace, int64_t worst,
                  struct tw_error *error)
{
    const struct tw_totals totals = tw_trace_totals(trace);
    const int64_t explained = 2 * (int64_t)totals.clock_error;
    const tw_wide chained = (tw_wide)worst * (tw_wide)trace->catalog.locations.count + explained;
    corrector->credible = totals.gaps > 0 ? explained : INT64_MAX;
    const struct tw_causal_clock clock = {
        .stamp = stamp,
        .follow = follow,
        .skew = totals.gaps > 0 ? explained : (int64_t)TW_MIN(chained, TW_TIME_MAX),
        .is_whole = totals.gaps == 0,
    };
    for (uint32_t location = 0; location < trace->catalog.locations.count; location++)
        tw_copier_location(&corrector->copier, location);
    return tw_sweep_with_clock(trace, take, &clock, corrector, error);
}

static bool write_corrected(struct tw_trace *trace, const struct tw_output *output,
                            struct tw_correction *correction, struct tw_error *error)
{
    struct tw_copy copy = {.resolution = trace->description.resolution};
    struct corrector corrector = {
        .catalog = &trace->catalog,
        .copier = {.copy = &copy, .source = trace, .prefix = ""},
        .moves = calloc(trace->catalog.locations.count + 1, sizeof(struct move)),
    };
    copy.writer =
        tw_trace_writer_new_standard(output->descriptor, output->path, copy.resolution, error);
    const bool fine = copy.writer && (corrector.moves || tw_fail_memory(error)) &&
                      tw_copier_start(&corrector.copier, error) &&
                      sweep(&corrector, trace, correction->before.worst, error);
    if (fine)
        describe(&corrector, trace);
    correction->largest_move = corrector.largest_move;
    tw_trace_put_shortfall(trace, "its source", &copy.shortfall);
    tw_copier_free(&corrector.copier);
    free(corrector.moves);
    return tw_copy_finish(&copy, fine, error);
}

/* A pipe cannot be read back. */
static bool count_remaining(const struct tw_output *output, struct tw_reversals *remaining,
                            struct tw_error *error)
{
    if (!output->created)
        return true;
    const int descriptor = open(output->written, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return tw_fail_errno(error, "cannot read %s back", output->path);
    struct tw_trace *trace = tw_trace_read(descriptor, output->path, error);
    const bool fine = trace && tw_count_reversals(trace, remaining, error);
    tw_trace_close(trace);
    return fine;
}

bool tw_trace_correct(struct tw_trace **trace, const struct tw_selection *selection,
                      const char *path, struct tw_correction *correction, struct tw_error *error)
{
    *correction = (struct tw_correction){0};
    if (!tw_trace_verify(*trace, error))
        return false;
    /* Only a copy has the activities that go on behind a damaged part, and any window makes one. */
    struct tw_selection sound = *selection;
    if (tw_trace_totals(*trace).damaged)
        sound.window.to = TW_MIN(sound.window.to, TW_TIME_MAX - 1);
    *trace = tw_trace_select(*trace, &sound, error);
    struct tw_output output;
    if (!*trace || !tw_count_reversals(*trace, &correction->before, error) ||
        !tw_output_open(&output, path, true, error))
        return false;
    if (write_corrected(*trace, &output, correction, error) &&
        count_remaining(&output, &correction->after, error))
        return tw_output_commit(&output, error);
    tw_output_discard(&output);
    return false;
}
