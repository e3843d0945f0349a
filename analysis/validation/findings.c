/* Puts violations into words, and says how certain each is. */
#include "analysis/validation/validator.h"
#include "base/printed.h"
#include "base/suggest.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

struct tw_violation tw_violation_at(enum tw_violation_kind kind, enum tw_verdict verdict,
                                    const struct tw_stamp *stamp)
{
    return (struct tw_violation){kind,        verdict,         stamp->site,  TW_NONE, TW_NONE,
                                 stamp->time, stamp->location, stamp->point, NULL,    NULL};
}

static bool is_listed(struct tw_validator *validator, const struct tw_violation *violation)
{
    const struct tw_validation *validation = validator->validation;
    const size_t most =
        violation->verdict == TW_FAILS ? TW_LISTED_VIOLATIONS_MAX : TW_LISTED_VIOLATIONS_MAX / 2;
    return validation->violations.count < most &&
           validator->traits[violation->site]
                   .listed[violation->kind][violation->verdict == TW_FAILS] <
               (validation->listed_of_a_sort ? validation->listed_of_a_sort : TW_LISTED_OF_A_SORT);
}

void tw_find(struct tw_validator *validator, const struct tw_run *run,
             struct tw_violation violation, const char *format, ...)
{
    struct tw_validation *validation = validator->validation;
    validation->counts[violation.verdict]++;
    if (!is_listed(validator, &violation))
        return;
    validator->traits[violation.site].listed[violation.kind][violation.verdict == TW_FAILS]++;
    struct tw_buffer message = {0};
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    message.failed = vasprintf(&text, format, arguments) < 0;
    va_end(arguments);
    tw_buffer_print(&message, "%s", message.failed ? "" : text);
    free(message.failed ? NULL : text);
    for (; run && run->parent; run = run->parent) {
        if (validator->sites[run->container].node->kind == TW_NODE_LOOP)
            tw_buffer_print(&message, ", in turn %" PRIu64 " of '%s'", run->turn,
                            validator->sites[run->container].node->name);
    }
    struct tw_label label;
    const char *job = run ? tw_spell_job(validator, &run->job, &label) : NULL;
    if (job)
        tw_buffer_print(&message, ", for job %s", job);
    violation.job = job ? strdup(job) : NULL;
    violation.message = (char *)message.bytes;
    if (message.failed || !TW_PUSH(&validation->violations, violation)) {
        validator->failed = true;
        free(violation.job);
        tw_buffer_free(&message);
    }
}

static const char *lost(const struct tw_validator *validator)
{
    return validator->validation->lacks_start ? ", but the run's start is left out"
                                              : ", but events were lost";
}

static const char ambiguous[] =
    ", but the model leaves open which turn or node some events belong to";

bool tw_is_ambiguous(const struct tw_validator *validator, uint32_t site)
{
    const struct tw_traits *traits = validator->traits;
    for (uint32_t around = site; around != TW_NONE; around = validator->sites[around].parent) {
        if (traits[around].is_ambiguous &&
            (around == site || !traits[site].is_regular || traits[around].count == TW_ANY_COUNT))
            return true;
    }
    return false;
}

static const char *find_ambiguity(const struct tw_validator *validator, uint32_t site)
{
    for (uint32_t around = site; around != TW_NONE; around = validator->sites[around].parent) {
        if (validator->traits[around].is_outrun)
            return ", but its loop turns too fast for these clocks";
    }
    return tw_is_ambiguous(validator, site) ? ambiguous : NULL;
}

const char *tw_doubt_about(const struct tw_validator *validator, uint32_t site)
{
    if (validator->first_loss == INT64_MAX)
        return find_ambiguity(validator, site);
    const struct tw_sites *sites = &validator->validation->sites;
    const char *activity = validator->sites[site].node->activity;
    const uint32_t name =
        tw_interner_find(&validator->validation->trace->catalog.names, activity, strlen(activity));
    const bool has_namesakes =
        name != TW_NONE && sites->list.items[sites->by_name.items[name]].next_namesake != TW_NONE;
    return validator->traits[site].is_in_loop || has_namesakes ? lost(validator) : NULL;
}

static void put_awaited(struct tw_buffer *out, const struct tw_validator *validator,
                        const struct tw_stamp *awaited, const struct tw_waiter *waiter)
{
    const struct tw_catalog *catalog = &validator->validation->trace->catalog;
    const struct tw_point *point = &catalog->points.items[awaited->point];
    const char *whose = waiter->reason == TW_AFTER_TURN       ? "the turn before's "
                        : waiter->reason == TW_AFTER_INSTANCE ? "the previous "
                                                              : "";
    tw_buffer_print(out, "%s'%s' %s on %s", whose, validator->sites[awaited->site].node->activity,
                    waiter->reason == TW_AFTER_BEGIN ? "began" : "ended",
                    catalog->locations.items[awaited->location].name);
    if (point->line > 0)
        tw_buffer_print(out, " (%s:%u)", point->file, point->line);
}

/* Why the trace may lack a link that the run had; or NULL. */
static const char *doubt_about_links(const struct tw_validator *validator)
{
    if (validator->first_loss != INT64_MAX)
        return lost(validator);
    return validator->lacks_calls ? ", but its OpenMP or MPI calls went unrecorded" : NULL;
}

void tw_find_order(struct tw_validator *validator, const struct tw_run *run,
                   enum tw_violation_kind kind, enum tw_verdict verdict, uint32_t tail,
                   const struct tw_stamp *awaited, const struct tw_waiter *waiter)
{
    const char *doubt = kind == TW_UNENFORCED ? doubt_about_links(validator) : NULL;
    doubt = doubt ? doubt : tw_doubt_about(validator, waiter->begin.site);
    doubt = doubt ? doubt : tw_doubt_about(validator, awaited->site);
    doubt = doubt || waiter->reason != TW_AFTER_BEGIN ? doubt : find_ambiguity(validator, tail);
    struct tw_violation violation =
        tw_violation_at(kind, doubt ? TW_UNDECIDED : verdict, &waiter->begin);
    violation.tail = tail;
    violation.head = waiter->head;
    if (!is_listed(validator, &violation)) {
        validator->validation->counts[violation.verdict]++;
        return;
    }
    struct tw_buffer other = {0};
    put_awaited(&other, validator, awaited, waiter);
    const int64_t lead = waiter->begin.time - awaited->time;
    const struct tw_label distance = tw_format_duration(
        tw_ticks_ns(llabs(lead), validator->validation->trace->description.resolution));
    const char *remark = doubt                     ? doubt
                         : kind == TW_UNENFORCED   ? ", but no message, lock or join makes it wait"
                         : verdict == TW_UNDECIDED ? ", which is within the clock error"
                                                   : "";
    const bool is_before = lead < 0 || (kind == TW_PREMATURE && verdict == TW_FAILS);
    tw_find(validator, run, violation, "'%s' began %s%s%s %s%s",
            validator->sites[waiter->begin.site].node->activity,
            is_before && lead >= 0 ? "" : distance.text, is_before && lead >= 0 ? "" : " ",
            is_before ? "before" : "after", tw_printed(&other), remark);
    tw_buffer_free(&other);
}

static uint32_t point_named(const struct tw_catalog *catalog, const char *activity)
{
    const uint32_t name = tw_interner_find(&catalog->names, activity, strlen(activity));
    for (uint32_t i = 0; i < catalog->points.count && name != TW_NONE; i++) {
        if (catalog->points.items[i].name == name)
            return i;
    }
    return TW_NONE;
}

/* Only for the first few findings, since it goes through all names. */
static void put_near_name(struct tw_buffer *out, const struct tw_validation *validation,
                          const char *activity)
{
    const struct tw_interner *names = &validation->trace->catalog.names;
    if (validation->violations.count >= TW_LISTED_OF_A_SORT ||
        tw_interner_find(names, activity, strlen(activity)) != TW_NONE)
        return;
    struct tw_suggestion suggestion = {0};
    for (size_t i = 0; i < names->keys.count; i++) {
        if (validation->sites.by_name.items[i] == TW_NONE)
            tw_suggest(&suggestion, activity, names->keys.items[i].bytes);
    }
    if (*suggestion.name && suggestion.distance < strlen(activity))
        tw_buffer_print(out, " (the trace has '%s')", suggestion.name);
}

/* The first begin that has gone on without it: behind it, or behind a node or a turn around it. */
static const struct tw_waiter *find_passer(const struct tw_run *run, uint32_t site, uint32_t *tail)
{
    for (; run; site = run->container, run = run->parent) {
        const struct tw_slot *slot = &run->slots[site - run->first_site];
        *tail = slot->is_passed ? site : run->container;
        if (slot->is_passed && slot->waiters.count > 0)
            return slot->waiters.items;
        if (run->waiters.count > 0)
            return run->waiters.items;
    }
    *tail = TW_NONE;
    return NULL;
}

/* A body that never ran is missing by its first node that needs events. */
static uint32_t first_needed(const struct tw_validator *validator, uint32_t site)
{
    while (validator->sites[site].first_child != TW_NONE) {
        site = validator->sites[site].first_child;
        while (!validator->traits[site].needs_events || validator->traits[site].is_optional)
            site++;
    }
    return site;
}

void tw_find_missing(struct tw_validator *validator, const struct tw_run *run, uint32_t site,
                     bool is_last)
{
    const struct tw_trace *trace = validator->validation->trace;
    const struct tw_model_node *node = validator->sites[site].node;
    const uint32_t leaf = first_needed(validator, site);
    struct tw_violation violation = {TW_MISSING,       TW_FAILS, leaf,    TW_NONE, TW_NONE,
                                     trace->last_time, TW_NONE,  TW_NONE, NULL,    NULL};
    const struct tw_waiter *passer = find_passer(run, site, &violation.tail);
    const bool is_lost =
        validator->first_loss != INT64_MAX &&
        (!passer || passer->begin.time + validator->patience >= validator->first_loss);
    const char *doubt = is_lost                        ? lost(validator)
                        : is_last && validator->is_cut ? ", but the trace is cut off"
                                                       : find_ambiguity(validator, leaf);
    violation.verdict = doubt ? TW_UNDECIDED : TW_FAILS;
    if (!is_listed(validator, &violation)) {
        validator->validation->counts[violation.verdict]++;
        return;
    }
    violation.point = point_named(&trace->catalog, validator->sites[leaf].node->activity);
    const uint64_t begun = run->slots[site - run->first_site].begun;
    struct tw_buffer text = {0};
    if (begun > 0)
        tw_buffer_print(&text, "'%s' has %" PRIu64 " of its %s", node->name, begun,
                        tw_format_plural(node->count, leaf == site ? "instance" : "turn").text);
    else
        tw_buffer_print(&text, "'%s' never began", validator->sites[leaf].node->activity);
    put_near_name(&text, validator->validation, validator->sites[leaf].node->activity);
    if (passer) {
        violation.time = passer->begin.time;
        violation.location = passer->begin.location;
        violation.head = passer->head;
        tw_buffer_print(&text, ", and '%s' went on without it",
                        validator->sites[passer->begin.site].node->activity);
    }
    if (leaf != site && begun == 0 && point_named(&trace->catalog, node->activity) != TW_NONE)
        tw_buffer_print(&text, " (the trace has '%s' itself; see --depth)", node->activity);
    tw_find(validator, run, violation, "%s%s", tw_printed(&text), doubt ? doubt : "");
    tw_buffer_free(&text);
}
