#include "host/collector.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* A thread that is preempted inside its first event can be this far behind the horizon. */
static const int64_t horizon_doubt_ns = 1000000000;

static bool parse_rig(struct tw_collector *collector, struct tw_error *error)
{
    const struct tw_buffer *text = &collector->rig_text;
    return (!text->failed || tw_fail_memory(error)) &&
           (text->size == 0 ||
            tw_rig_parse(&collector->rig, "the rig", text->bytes, text->size, error));
}

bool tw_collector_start(struct tw_collector *collector, struct tw_trace_writer *writer,
                        struct tw_cursor rig_text, struct tw_error *error)
{
    *collector = (struct tw_collector){.pressure = tw_pressure_read()};
    collector->registry =
        (struct tw_registry){.writer = writer, .anomalies = &collector->anomalies};
    collector->switches.writer = writer;
    tw_buffer_put(&collector->rig_text, rig_text.at, rig_text.left);
    return parse_rig(collector, error) && tw_tasks_start(&collector->tasks, &collector->rig, error);
}

static struct tw_member *new_member(struct tw_collector *collector, size_t number)
{
    return tw_member_new(&collector->registry, (uint32_t)number, &collector->switches,
                         &collector->totals);
}

uint32_t tw_collector_admit(struct tw_collector *collector, const char *host)
{
    const size_t number = collector->members.count;
    struct tw_member *member = new_member(collector, number);
    if (!member || !TW_RESERVE(&collector->members, number + 1) ||
        !tw_registry_add_agent(&collector->registry, host)) {
        tw_member_free(member);
        return TW_NONE;
    }
    snprintf(member->host, sizeof member->host, "%s", host);
    collector->members.items[collector->members.count++] = member;
    return (uint32_t)number;
}

static void set_state(struct tw_collector *collector, struct tw_member *member,
                      enum tw_member_state state)
{
    member->state = state;
    collector->changes++;
}

void tw_collector_lose(struct tw_collector *collector, uint32_t number, const char *reason)
{
    struct tw_member *member = collector->members.items[number];
    if (member->state > TW_MEMBER_MEASURING)
        return;
    snprintf(member->failure, sizeof member->failure, "%.*s", (int)sizeof member->failure - 1,
             reason);
    set_state(collector, member, TW_MEMBER_LOST);
}

static bool has_real_ports(const struct tw_member *member)
{
    return member->role == TW_AGENT_PINS || member->role == TW_AGENT_BOARDS;
}

static bool take_notices(struct tw_collector *collector, uint32_t number, struct tw_cursor notices,
                         struct tw_error *error)
{
    const struct tw_member *member = collector->members.items[number];
    return tw_registry_read(&collector->registry, number, notices, error) &&
           (!has_real_ports(member) ||
            (tw_splitter_read(member->splitter, notices, error) &&
             (tw_routes_learn(&collector->routes, collector->members.items, number) ||
              tw_fail_memory(error))));
}

static bool take_words(struct tw_collector *collector, uint32_t number, struct tw_error *error)
{
    const struct tw_batch *batch = &collector->batch;
    struct tw_buffer *notices = &collector->notices;
    if (batch->port / TW_LINK_PORTS >= collector->rig.probes.count)
        return tw_fail(error, "it has sent events of a probe that is not in the rig");
    tw_member_count_words(collector->members.items[number], batch);
    notices->size = 0;
    tw_tasks_introduce(&collector->tasks, &collector->rig, batch, notices);
    if (notices->failed)
        return tw_fail_memory(error);
    return (notices->size == 0 ||
            take_notices(collector, number, tw_cursor_over(notices->bytes, notices->size),
                         error)) &&
           tw_routes_lead(&collector->routes, collector->members.items, number, batch, error);
}

static bool take_batch(struct tw_collector *collector, uint32_t number, uint64_t type,
                       struct tw_cursor *body, struct tw_error *error)
{
    if (!tw_batch_read(body, &collector->batch))
        return tw_fail_memory(error);
    if (body->failed)
        return true;
    return type == TW_ITEM_WORDS
               ? take_words(collector, number, error)
               : tw_member_add(collector->members.items[number], &collector->batch, error);
}

/* The last words of a node's programs may still be on their way through another agent. */
static bool take_done(struct tw_collector *collector, struct tw_member *member,
                      struct tw_cursor *body, struct tw_error *error)
{
    const uint64_t leaving = tw_cursor_varint(body);
    member->is_cut_off = leaving == TW_LEAVING_OF_NECESSITY;
    if (leaving != TW_LEAVING_AS_WISHED && !member->is_cut_off)
        return tw_fail(error, "it was ended while programs ran");
    set_state(collector, member, TW_MEMBER_DONE);
    return has_real_ports(member) || member->is_cut_off || tw_assembler_finish(member->assembler) ||
           tw_fail_memory(error);
}

static bool take_measured(struct tw_collector *collector, uint32_t number, enum tw_item_type type,
                          struct tw_cursor *body)
{
    struct tw_cursor copy = *body;
    const uint64_t events = collector->samples.events;
    if (type == TW_ITEM_SAMPLES && collector->stores_samples &&
        !tw_samples_take(&collector->samples, collector->registry.writer, &collector->registry,
                         number, body))
        return false;
    collector->totals.events += collector->samples.events - events;
    return body->failed || !collector->listener.take ||
           collector->listener.take(collector->listener.context, number, type, &copy);
}

static bool take_item(struct tw_collector *collector, uint32_t number, uint64_t type,
                      struct tw_cursor *body, struct tw_error *error)
{
    struct tw_member *member = collector->members.items[number];
    switch (type) {
    case TW_ITEM_READY:
        member->role = tw_cursor_bounded(body, TW_AGENT_ROLES - 1);
        member->ready_ns = tw_read_time(body);
        tw_read_text(body, member->place, sizeof member->place);
        set_state(collector, member, TW_MEMBER_MEASURING);
        return true;
    case TW_ITEM_NOTICES:
        return take_notices(collector, number, *body, error);
    case TW_ITEM_BATCH:
    case TW_ITEM_WORDS:
        return take_batch(collector, number, type, body, error);
    case TW_ITEM_LIVES:
        return tw_splitter_watch(member->splitter, body, error);
    case TW_ITEM_STATUS:
        tw_member_take_status(member, body);
        return true;
    case TW_ITEM_DONE:
        return take_done(collector, member, body, error);
    case TW_ITEM_CRASH:
        tw_read_text(body, collector->crash, sizeof collector->crash);
        return true;
    case TW_ITEM_REPORT:
    case TW_ITEM_SAMPLES:
        return take_measured(collector, number, (enum tw_item_type)type, body) ||
               tw_fail_memory(error);
    case TW_ITEM_FAILED:
        tw_read_text(body, error->text, sizeof error->text);
        return false;
    default:
        tw_cursor_fail(body);
        return true;
    }
}

bool tw_collector_take(struct tw_collector *collector, uint32_t number, struct tw_cursor items,
                       struct tw_error *error)
{
    const struct tw_member *member = collector->members.items[number];
    while ((items.left > 0 || items.failed) && member->state <= TW_MEMBER_MEASURING) {
        const uint64_t type = tw_cursor_varint(&items);
        struct tw_cursor body = tw_cursor_sized(&items);
        if (!body.failed && !take_item(collector, number, type, &body, error))
            tw_collector_lose(collector, number, error->text);
        else if (body.failed)
            tw_collector_lose(collector, number, "a message from the agent is damaged");
    }
    return tw_trace_writer_ok(collector->registry.writer, error);
}

static bool has_only_targets(const struct tw_rig *rig)
{
    size_t targets = 0;
    for (size_t i = 0; i < rig->nodes.count; i++)
        targets += rig->nodes.items[i].type == TW_NODE_BARE;
    return targets > 0 && targets == rig->nodes.count;
}

const char *tw_collector_shortfall(const struct tw_collector *collector)
{
    for (size_t i = 0; i < TW_ANOMALIES; i++) {
        if (collector->anomalies.counts[i] > 0 && tw_anomaly_kinds[i].loses_events)
            return tw_anomaly_kinds[i].meaning;
    }
    return NULL;
}

const char *tw_collector_why_empty(const struct tw_collector *collector)
{
    if (collector->is_untraced)
        return "a recording with --name keeps no events; use 'tickwire measure' or 'tickwire top'";
    if (tw_collector_shortfall(collector))
        return tw_collector_shortfall(collector);
    if (collector->totals.lost > 0)
        return "every event was lost; record with --overflow wait";
    if (collector->registry.processes.count == 0 && has_only_targets(&collector->rig))
        return "nothing arrived at the probe; a target must call tw_bare_start during the "
               "recording, which --for may have to make longer, and be wired as the rig says";
    if (collector->registry.point_count == 0 && collector->runs_java && !collector->has_java_scope)
        return "a Java program needs --java-scope, with the start of its classes' names, a jar or "
               "a class folder";
    if (collector->registry.processes.count == 0)
        return "no instrumented program started; build it with 'tickwire cc' and without "
               "-DTICKWIRE_OFF, or choose libraries with --wrap or Java classes with --java-scope, "
               "and let it inherit the TICKWIRE_ "
               "variables; on another computer it may need 'record --listen'";
    if (collector->registry.point_count == 0 && collector->has_java_scope)
        return "no method in --java-scope ran; give the start of the classes' qualified names, a "
               "jar or a class folder";
    if (collector->registry.point_count == 0)
        return "the program has no points; add TW_BEGIN and TW_END, or build without --marks-only";
    if (collector->switches.rules.size > 0)
        return "the program reached no point that was switched on";
    return "the program ran, but reached none of its points";
}

static bool cut_member(struct tw_collector *collector, const struct tw_member *member,
                       int64_t end_ns, struct tw_error *error)
{
    const int64_t horizon_ns = TW_MAX(member->status.horizon_ns, member->ready_ns);
    const struct tw_rig *rig = &collector->rig;
    for (size_t i = 0; i < rig->ports.count && member->role == TW_AGENT_BOARDS; i++) {
        const struct tw_rig_port *port = &rig->ports.items[i];
        if (strcasecmp(rig->probes.items[port->probe].agent, member->place) == 0 &&
            !tw_routes_cut(&collector->routes, collector->members.items, tw_rig_port_number(port),
                           horizon_ns, end_ns, error))
            return false;
    }
    /* A simulated generator may run fast, and starts before global time does. */
    if (member->role == TW_AGENT_SIM)
        end_ns = TW_MIN(end_ns + end_ns / 5000 + horizon_doubt_ns / 10, TW_TIME_MAX);
    const int64_t from_ns = member->role == TW_AGENT_UNKNOWN
                                ? end_ns
                                : TW_MAX(horizon_ns - horizon_doubt_ns, member->ready_ns);
    return tw_assembler_cut(member->assembler, from_ns, end_ns, member->is_cut_off) ||
           tw_fail_memory(error);
}

static bool finish_members(struct tw_collector *collector, int64_t end_ns, struct tw_error *error)
{
    uint64_t *counts = collector->anomalies.counts;
    bool fine = true;
    for (size_t i = 0; i < collector->members.count; i++) {
        const struct tw_member *member = collector->members.items[i];
        counts[TW_ANOMALY_LOST_AGENT] += member->state != TW_MEMBER_DONE;
        fine &= (member->state == TW_MEMBER_DONE && !member->is_cut_off) ||
                cut_member(collector, member, end_ns, error);
        collector->boards += member->status.boards;
        for (size_t kind = 0; kind < TW_ANOMALIES; kind++)
            counts[kind] += member->status.anomalies[kind];
    }
    for (size_t i = 0; i < collector->members.count; i++) {
        const struct tw_member *member = collector->members.items[i];
        if (member->state != TW_MEMBER_DONE || member->is_cut_off || has_real_ports(member))
            fine &= tw_splitter_finish(member->splitter, member->status.horizon_ns, error) &&
                    (tw_assembler_finish(member->assembler) || tw_fail_memory(error));
    }
    counts[TW_ANOMALY_MISSING_RANK] = tw_libraries_missing_ranks(&collector->registry.libraries);
    return fine;
}

static bool all_ran_here(const struct tw_collector *collector)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const struct tw_member *only = collector->members.count == 1 ? *collector->members.items : NULL;
    return only && !has_real_ports(only) && strcmp(only->host, host) == 0;
}

bool tw_collector_finish(struct tw_collector *collector, int64_t end_ns, const char *shortfall,
                         struct tw_error *error)
{
    struct tw_trace_writer *writer = collector->registry.writer;
    const bool is_whole = !shortfall;
    if (!shortfall && collector->crash[0])
        shortfall = "the firmware has failed";
    if (!finish_members(collector, end_ns, &(struct tw_error){0}) && !shortfall)
        shortfall = "the collector ran out of memory";
    tw_trace_writer_number(writer, "boards", collector->boards);
    tw_trace_writer_number(writer, "agents", collector->members.count);
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);
    if (processors > 0 && all_ran_here(collector))
        tw_trace_writer_number(writer, "processors", (uint64_t)processors);
    const double pressure = tw_pressure_since(collector->pressure);
    if (pressure >= 0 && all_ran_here(collector))
        tw_trace_writer_property(writer, "processor_pressure", tw_format_share(pressure, 1).text);
    for (size_t i = 0; i < TW_ANOMALIES; i++) {
        if (collector->anomalies.counts[i] > 0)
            tw_trace_writer_number(writer, tw_anomaly_kinds[i].key, collector->anomalies.counts[i]);
    }
    shortfall = shortfall ? shortfall : tw_collector_shortfall(collector);
    if (collector->totals.events == 0 && is_whole)
        tw_trace_writer_property(writer, "why_empty", tw_collector_why_empty(collector));
    return tw_trace_writer_finish(writer, shortfall, error);
}

void tw_collector_keep(struct tw_collector *collector, struct tw_state *state)
{
    TW_KEEP_MEMBERS(state, collector, totals, rig_text);
    tw_keep_buffer(state, &collector->rig_text);
    if (tw_state_restores(state) && !parse_rig(collector, &(struct tw_error){0}))
        tw_cursor_fail(&state->source);
    tw_registry_keep(&collector->registry, state);
    tw_switches_keep(&collector->switches, state);
    tw_tasks_keep(&collector->tasks, state);
    tw_routes_keep(&collector->routes, state);
    tw_samples_keep(&collector->samples, state);
    TW_KEEP_COUNT(state, &collector->members);
    for (size_t i = 0; i < collector->members.count; i++) {
        struct tw_member **member = &collector->members.items[i];
        *member = *member ? *member : new_member(collector, i);
        if (*member)
            tw_member_keep(*member, state);
        else
            tw_cursor_fail(&state->source);
    }
}

void tw_collector_free(struct tw_collector *collector)
{
    for (size_t i = 0; i < collector->members.count; i++)
        tw_member_free(collector->members.items[i]);
    TW_FREE(&collector->members);
    tw_buffer_free(&collector->rig_text);
    tw_rig_free(&collector->rig);
    tw_registry_free(&collector->registry);
    tw_switches_free(&collector->switches);
    tw_tasks_free(&collector->tasks);
    tw_routes_free(&collector->routes);
    tw_samples_free(&collector->samples);
    tw_batch_free(&collector->batch);
    tw_buffer_free(&collector->notices);
}
