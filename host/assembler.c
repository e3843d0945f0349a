#include "host/assembler.h"

#include "base/wire/switch_rules.h"
#include "host/assembler_parts.h"
#include "tdl/port/points.h"

enum {
    SHORTCUTS = 2048,
    RUN_EVENTS = 512,
};

struct tw_assembler *tw_assembler_new(struct tw_registry *registry, uint32_t agent,
                                      struct tw_switches *switches, struct tw_assembled *totals)
{
    struct tw_assembler *assembler = calloc(1, sizeof *assembler);
    if (assembler)
        *assembler = (struct tw_assembler){.registry = registry,
                                           .agent = agent,
                                           .switches = switches,
                                           .totals = totals,
                                           .latest_ns = -TW_TIME_MAX};
    return assembler;
}

void tw_assembler_free(struct tw_assembler *assembler)
{
    if (!assembler)
        return;
    for (size_t i = 0; i < assembler->streams.count; i++) {
        struct tw_assembler_stream *stream = &assembler->streams.items[i];
        for (size_t j = 0; j < stream->forks.count; j++)
            TW_FREE(&stream->forks.items[j].open_points);
        TW_FREE(&stream->forks);
        tw_buffer_free(&stream->waiting);
        tw_tailor_free(&stream->tailor);
    }
    TW_FREE(&assembler->streams);
    TW_FREE(&assembler->waiting_ports);
    tw_interner_free(&assembler->anchor_keys);
    TW_FREE(&assembler->anchors);
    TW_FREE(&assembler->process_ends_ns);
    free(assembler->shortcuts);
    free(assembler);
}

static void append(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                   struct tw_event record)
{
    if (stream->location == TW_NONE) {
        stream->location = tw_registry_define_location(assembler->registry, assembler->agent,
                                                       tw_assembler_port(assembler, stream));
        assembler->failed |= stream->location == TW_NONE;
        assembler->totals->locations++;
    }
    record.location = stream->location;
    record.clock_error = stream->clock_error_ns;
    record.time = TW_MAX(record.time, stream->last_ns);
    stream->last_ns = tw_event_end(&record);
    assembler->totals->events += tw_kind_is_event(record.kind);
    assembler->totals->clock_error_ns =
        TW_MAX(assembler->totals->clock_error_ns, record.clock_error);
    tw_trace_writer_append(assembler->registry->writer, &record);
}

/* The one above stays static, so that the compiler may fit it to each event's path. */
void tw_assembler_append(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                         struct tw_event record)
{
    append(assembler, stream, record);
}

static void add_gap(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                    int64_t global_ns, const uint64_t *values)
{
    stream->tailor.omitted.count = 0;
    assembler->totals->gaps++;
    assembler->totals->outrun_gaps +=
        values[TW_GAP_CAUSE] == TW_GAP_OVERFLOW || values[TW_GAP_CAUSE] == TW_GAP_RUNTIME;
    assembler->totals->garbled_gaps += values[TW_GAP_CAUSE] == TW_GAP_GARBLED;
    assembler->totals->agent_gaps += values[TW_GAP_CAUSE] == TW_GAP_AGENT;
    assembler->totals->lost += values[TW_GAP_LOST];
    append(assembler, stream,
           (struct tw_event){.time = global_ns,
                             .kind = TW_KIND_GAP,
                             .values = values,
                             .value_count = TW_GAP_VALUES});
}

static void add_dropped(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                        int64_t global_ns, const uint64_t *values)
{
    const uint64_t span_ns = TW_MIN(values[1], (uint64_t)TW_MAX(global_ns - stream->last_ns, 0));
    add_gap(assembler, stream, global_ns - (int64_t)span_ns,
            (uint64_t[]){span_ns, values[0], 0, TW_GAP_RUNTIME});
}

/* The port says that it held the program when the hold is over. */
static void add_hold(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                     int64_t global_ns, const uint64_t *values)
{
    const uint64_t most_ns = (uint64_t)TW_MAX(global_ns - stream->last_ns, 0);
    const uint64_t hold[] = {TW_MIN(values[0], most_ns), values[1] == TW_HELD_BY_SPOOL};
    assembler->totals->held_ns[hold[1]] += hold[0];
    append(assembler, stream,
           (struct tw_event){.time = global_ns - (int64_t)hold[0],
                             .kind = TW_KIND_HOLD,
                             .values = hold,
                             .value_count = TW_COUNT(hold)});
}

/* A thread that has not ended vanishes only with its process. */
static void note_vanishing(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                           int64_t global_ns)
{
    stream->alive_ns = global_ns;
    assembler->registry->processes.items[stream->owner.process].has_ended |= !stream->ended;
    tw_trace_writer_retire(assembler->registry->writer, stream->location);
    tw_tailor_free(&stream->tailor);
}

static void end_stream(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                       int64_t global_ns)
{
    stream->ended = true;
    tw_tailor_free(&stream->tailor);
    if (tw_assembler_stack(assembler, stream)->count > 0)
        append(assembler, stream, (struct tw_event){.time = global_ns, .kind = TW_KIND_EXIT});
    tw_trace_writer_retire(assembler->registry->writer, stream->location);
}

/* Its threads have the latest ports, if not all of those. */
static void retire_process(const struct tw_assembler *assembler, uint32_t process)
{
    const struct tw_registry *registry = assembler->registry;
    const struct tw_known_agent *agent = &registry->agents.items[assembler->agent];
    const struct tw_known_process *known = &registry->processes.items[process];
    size_t left = known->threads + known->has_main;
    for (size_t port = agent->owners.count; port > 0 && left > 0; port--) {
        const struct tw_port_owner *owner = &agent->owners.items[port - 1];
        if (!owner->known || owner->process != process)
            continue;
        left--;
        if (port <= assembler->streams.count && assembler->streams.items[port - 1].seen)
            tw_trace_writer_retire(registry->writer, assembler->streams.items[port - 1].location);
    }
}

static void note_process_end(struct tw_assembler *assembler, uint32_t process, int64_t global_ns)
{
    retire_process(assembler, process);
    if (TW_EXTEND(&assembler->process_ends_ns, (size_t)process + 1))
        assembler->process_ends_ns.items[process] = global_ns + TW_TIME_MAX;
    else
        assembler->failed = true;
}

static void add_control(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                        int64_t global_ns, uint32_t identifier, const uint64_t *values)
{
    switch (identifier) {
    case TW_CONTROL_BUILD:
        tw_registry_check_build(assembler->registry, stream->owner.process, values[0]);
        break;
    case TW_CONTROL_HELD:
        add_hold(assembler, stream, global_ns, values);
        break;
    case TW_CONTROL_FORK:
        tw_assembler_add_fork(assembler, stream, global_ns, values[0]);
        break;
    case TW_CONTROL_ANCHOR:
        tw_assembler_add_anchor(assembler, stream, global_ns, values[0]);
        break;
    case TW_CONTROL_UNWIND:
        tw_assembler_unwind(assembler, stream, global_ns, values[0]);
        break;
    case TW_CONTROL_THREAD_END:
        end_stream(assembler, stream, global_ns);
        break;
    case TW_CONTROL_PROCESS_END:
        note_process_end(assembler, stream->owner.process, global_ns);
        break;
    case TW_CONTROL_VANISHED:
        note_vanishing(assembler, stream, global_ns);
        break;
    case TW_CONTROL_SPAN:
        tw_assembler_follow_span(assembler, stream, global_ns, values);
        break;
    case TW_CONTROL_DROPPED:
        add_dropped(assembler, stream, global_ns, values);
        break;
    case TW_CONTROL_STATE:
        tw_assembler_set_state(assembler, stream, global_ns, values[0]);
        break;
    case TW_CONTROL_GAP:
        add_gap(assembler, stream, global_ns, values);
        break;
    default:
        break;
    }
}

static void add_user_events(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                            const struct tw_tailored_name *name, int64_t global_ns, bool is_after)
{
    for (unsigned i = 0; i < name->event_count; i++) {
        const struct tw_user_event *event = &assembler->switches->events.items[name->events[i]];
        if (event->is_after == is_after)
            append(assembler, stream,
                   (struct tw_event){global_ns, event->values, .point = event->point,
                                     .kind = TW_KIND_MARK, .value_count = event->value_count});
    }
}

static void add_tailored(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                         const struct tw_event *record, bool is_filtered)
{
    const struct tw_tailored_name *name =
        tw_tailor_admit(&stream->tailor, assembler->switches, record);
    if (!name || (is_filtered && !tw_switches_admit(assembler->switches, record)))
        return;
    if (record->kind != TW_KIND_END)
        add_user_events(assembler, stream, name, record->time, false);
    append(assembler, stream, *record);
    if (record->kind != TW_KIND_BEGIN)
        add_user_events(assembler, stream, name, record->time, true);
}

static void add_event(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                      const struct tw_port_event *event, uint64_t *values)
{
    struct tw_assembler_shortcut *shortcut = &assembler->shortcuts[event->code % SHORTCUTS];
    if (shortcut->era == assembler->era && shortcut->code == event->code &&
        shortcut->value_count > 0 && shortcut->value_count >= event->value_count) {
        append(assembler, stream,
               (struct tw_event){event->global_ns, values, .point = shortcut->point,
                                 .kind = shortcut->kind, .value_count = shortcut->value_count});
        return;
    }
    const struct tw_described_point *point = tw_registry_point(
        assembler->registry, stream->owner.process, event->code >> TW_PORT_KIND_BITS);
    if (!point) {
        assembler->failed = true;
        return;
    }
    struct tw_event record = {
        .time = event->global_ns,
        .values = values,
        .point = point->number,
        .location = stream->location,
        .kind = (uint8_t)tw_kind_of_code(event->code, point->role),
    };
    if (tw_role_is_operation(point->role)) {
        const enum tw_kind kind = tw_libraries_translate(
            &assembler->registry->libraries, stream->owner.process, point->role, values);
        record.kind = (uint8_t)(record.kind == TW_KIND_MARK ? kind : record.kind);
    }
    record.value_count =
        tw_count_values(record.kind, point->role, event->value_count, point->parameter_count);
    const bool is_filtered = assembler->switches->has_changed && tw_role_is_paired(point->role);
    if (tw_tailor_is_needed(&stream->tailor)) {
        add_tailored(assembler, stream, &record, is_filtered);
        return;
    }
    const bool is_regular = record.value_count == 0
                                ? record.kind <= TW_KIND_MARK
                                : record.value_count == point->parameter_count &&
                                      record.kind != TW_KIND_END &&
                                      !tw_role_is_operation(point->role);
    if (is_regular && !is_filtered)
        *shortcut = (struct tw_assembler_shortcut){assembler->era, event->code, record.point,
                                                   record.kind, record.value_count};
    if (!is_filtered || tw_switches_admit(assembler->switches, &record))
        append(assembler, stream, record);
}

/* Adds the first events, as far as they have shortcuts, and returns their number. */
static size_t add_run(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                      const struct tw_port_event *events, size_t most)
{
    struct tw_brief run[RUN_EVENTS];
    const uint64_t era = assembler->era;
    if (most == 0 || stream->location == TW_NONE || events[0].global_ns < stream->last_ns)
        return 0;
    most = TW_MIN(most, RUN_EVENTS);
    size_t count = 0;
    for (; count < most; count++) {
        const struct tw_port_event event = events[count];
        const struct tw_assembler_shortcut *shortcut =
            &assembler->shortcuts[event.code % SHORTCUTS];
        if (shortcut->era != era || shortcut->code != event.code ||
            (event.value_count | shortcut->value_count) != 0)
            break;
        run[count] = (struct tw_brief){event.global_ns, shortcut->point, shortcut->kind, 0};
    }
    if (count > 0) {
        stream->last_ns = run[count - 1].time;
        assembler->totals->events += count;
        assembler->totals->clock_error_ns =
            TW_MAX(assembler->totals->clock_error_ns, stream->clock_error_ns);
        tw_trace_writer_append_run(assembler->registry->writer, stream->location,
                                   stream->clock_error_ns, run, count);
    }
    return count;
}

/* A process only adds to its loads, unless it has copied them from the one that forked it. */
static void choose_era(struct tw_assembler *assembler, const struct tw_assembler_stream *stream)
{
    const uint32_t number = stream->owner.process;
    const struct tw_known_process *process = &assembler->registry->processes.items[number];
    const bool is_settled = process->origin == number && !assembler->switches->has_changed &&
                            !tw_tailor_is_needed(&stream->tailor);
    assembler->era += !is_settled || assembler->era_process != number + 1 ||
                      assembler->era_loads != process->loads.count;
    assembler->era_process = is_settled ? number + 1 : 0;
    assembler->era_loads = process->loads.count;
}

void tw_assembler_add_events(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                             const struct tw_batch *batch)
{
    if (!assembler->shortcuts)
        assembler->shortcuts = calloc(SHORTCUTS, sizeof *assembler->shortcuts);
    assembler->failed |= !assembler->shortcuts;
    stream->clock_error_ns = batch->clock_error_ns;
    if (assembler->switches->is_tailored) {
        const uint32_t process = stream->owner.process;
        stream->tailor.keys = tw_registry_keys(assembler->registry, process, stream->owner.span);
        tw_tailor_prepare(&stream->tailor, assembler->switches,
                          assembler->registry->processes.items[process].shares_switches);
    }
    choose_era(assembler, stream);
    size_t taken = 0;
    for (size_t i = 0; i < batch->events.count && !assembler->failed; i++) {
        const struct tw_port_event *event = &batch->events.items[i];
        /* A port leaves out zeros at the end. */
        uint64_t values[TW_PORT_VALUES_MAX] = {0};
        for (uint32_t j = 0; j < event->value_count; j++)
            values[j] = batch->values.items[taken++];
        if ((event->code & TW_PORT_KIND_MASK) == TW_PORT_CONTROL)
            add_control(assembler, stream, event->global_ns, event->code >> TW_PORT_KIND_BITS,
                        values);
        else
            add_event(assembler, stream, event, values);
        i += add_run(assembler, stream, event + 1, batch->events.count - i - 1);
    }
}

static bool open_stream(struct tw_assembler *assembler, const struct tw_batch *batch)
{
    const struct tw_port_owner *owner =
        tw_registry_owner(assembler->registry, assembler->agent, batch->port);
    if (!owner)
        return false;
    assembler->streams.items[batch->port] = (struct tw_assembler_stream){
        .seen = true,
        .begun = owner->parent_port == TW_NONE,
        .owner = *owner,
        .location = TW_NONE,
        .clock_error_ns = batch->clock_error_ns,
        .first_ns = batch->events.items[0].global_ns,
        .last_ns = -TW_TIME_MAX,
        .alive_ns = -TW_TIME_MAX,
    };
    return owner->parent_port == TW_NONE || tw_assembler_await_parent(assembler, batch->port);
}

bool tw_assembler_add(struct tw_assembler *assembler, const struct tw_batch *batch)
{
    if (batch->events.count == 0)
        return true;
    if (!TW_EXTEND(&assembler->streams, (size_t)batch->port + 1) ||
        (!assembler->streams.items[batch->port].seen && !open_stream(assembler, batch)))
        return false;
    struct tw_assembler_stream *stream = &assembler->streams.items[batch->port];
    assembler->latest_ns = TW_MAX(assembler->latest_ns, batch->events.items[0].global_ns);
    if (stream->begun)
        tw_assembler_add_events(assembler, stream, batch);
    else
        tw_batch_write(&stream->waiting, batch);
    tw_assembler_begin_children(assembler, false);
    return !assembler->failed && !assembler->switches->failed;
}

/* Each writer of a real port begins with an event of its own accord. A task may only be named. */
static void count_silent_ports(const struct tw_assembler *assembler)
{
    const struct tw_registry *registry = assembler->registry;
    const struct tw_known_agent *agent = &registry->agents.items[assembler->agent];
    for (size_t port = 0; port < agent->owners.count; port++) {
        const bool was_heard =
            port < assembler->streams.count && assembler->streams.items[port].seen;
        registry->anomalies->counts[TW_ANOMALY_SILENT_PORT] +=
            agent->owners.items[port].is_wired && !agent->owners.items[port].has_title &&
            !was_heard;
    }
}

/* TW_TIME_MAX if it is not known to have ended. */
static int64_t process_end_ns(const struct tw_assembler *assembler,
                              const struct tw_assembler_stream *stream)
{
    const uint32_t process = stream->owner.process;
    return process < assembler->process_ends_ns.count &&
                   assembler->process_ends_ns.items[process] != 0
               ? assembler->process_ends_ns.items[process] - TW_TIME_MAX
               : TW_TIME_MAX;
}

/* The threads that still ran when their process ended, ended with it. */
bool tw_assembler_finish(struct tw_assembler *assembler)
{
    tw_assembler_begin_children(assembler, true);
    count_silent_ports(assembler);
    for (size_t i = 0; i < assembler->streams.count; i++) {
        struct tw_assembler_stream *stream = &assembler->streams.items[i];
        const int64_t end_ns = process_end_ns(assembler, stream);
        if (stream->seen && !stream->ended)
            end_stream(assembler, stream, end_ns == TW_TIME_MAX ? stream->alive_ns : end_ns);
    }
    free(assembler->shortcuts);
    assembler->shortcuts = NULL;
    return !assembler->failed;
}

static void cut_stream(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                       int64_t to_ns)
{
    const int64_t from_ns =
        stream->location == TW_NONE ? stream->first_ns : TW_MAX(stream->last_ns, stream->first_ns);
    add_gap(assembler, stream, from_ns,
            (uint64_t[]){(uint64_t)TW_MAX(to_ns - from_ns, 0), 0, 1, TW_GAP_AGENT});
}

bool tw_assembler_cut(struct tw_assembler *assembler, int64_t from_ns, int64_t to_ns,
                      bool outlived_spool)
{
    tw_assembler_begin_children(assembler, true);
    for (size_t i = 0; i < assembler->streams.count; i++) {
        struct tw_assembler_stream *stream = &assembler->streams.items[i];
        const int64_t end_ns = TW_MIN(process_end_ns(assembler, stream), to_ns);
        /* The events of a real port come through another agent. */
        if (stream->seen && !stream->ended && !stream->owner.is_wired &&
            (outlived_spool || stream->alive_ns == -TW_TIME_MAX) &&
            (end_ns > from_ns || end_ns == to_ns))
            cut_stream(assembler, stream, end_ns);
    }
    struct tw_assembler_stream unknown = {
        .location = tw_registry_define_computer(assembler->registry, assembler->agent),
        .first_ns = from_ns,
        .last_ns = from_ns};
    assembler->failed |= unknown.location == TW_NONE;
    if (!assembler->failed)
        cut_stream(assembler, &unknown, to_ns);
    return !assembler->failed;
}

bool tw_assembler_has_ended(const struct tw_assembler *assembler, uint32_t port)
{
    const struct tw_assembler_stream *stream =
        port < assembler->streams.count ? &assembler->streams.items[port] : NULL;
    return stream && stream->seen &&
           (stream->ended || stream->alive_ns != -TW_TIME_MAX ||
            process_end_ns(assembler, stream) != TW_TIME_MAX);
}

void tw_assembler_keep(struct tw_assembler *assembler, struct tw_state *state)
{
    TW_KEEP(state, assembler->latest_ns);
    TW_KEEP_COUNT(state, &assembler->streams);
    for (size_t i = 0; i < assembler->streams.count; i++) {
        struct tw_assembler_stream *stream = &assembler->streams.items[i];
        TW_KEEP_MEMBERS(state, stream, seen, waiting);
        tw_keep_buffer(state, &stream->waiting);
        tw_tailor_keep(&stream->tailor, state);
        TW_KEEP_COUNT(state, &stream->forks);
        for (size_t j = 0; j < stream->forks.count; j++) {
            TW_KEEP_MEMBERS(state, &stream->forks.items[j], serial, open_points);
            TW_KEEP_VECTOR(state, &stream->forks.items[j].open_points);
        }
    }
    TW_KEEP_VECTOR(state, &assembler->waiting_ports);
    tw_keep_interner(state, &assembler->anchor_keys);
    TW_KEEP_VECTOR(state, &assembler->anchors);
    TW_KEEP_VECTOR(state, &assembler->process_ends_ns);
}
