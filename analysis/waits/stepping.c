#include "analysis/waits/stepping.h"

#include "analysis/waits/operations.h"

enum {
    EARLY_MAX = 64
};

/* Code outside all activities goes by the call that follows it. */
static void spend_outside(struct tw_digester *digester, uint32_t subject)
{
    const struct tw_subjects *subjects = digester->subjects;
    tw_stepping_spend(digester, digester->background == subjects->idle ? subjects->idle : subject,
                      digester->outside);
    digester->outside = 0;
}

static bool is_wanted(struct tw_digester *digester)
{
    const struct tw_step *step = &digester->step;
    const struct tw_event begin = {.time = step->enter,
                                   .location = digester->location,
                                   .point = digester->call_point,
                                   .clock_error = step->clock_error,
                                   .kind = TW_KIND_BEGIN};
    digester->fields.environment.scratch_used = 0;
    tw_fields_load(&digester->fields, &(struct tw_subject){&begin, NULL, step->exit - step->enter,
                                                           TW_MAX(digester->call_depth, 1) - 1});
    return tw_fields_test(&digester->fields, digester->condition);
}

static void put_block(struct tw_digester *digester)
{
    if (digester->block.size == 0)
        return;
    tw_block_close(&digester->block, digester->step.start);
    if (!tw_spill_put(digester->digest->spill, digester->location, &digester->block,
                      &digester->error))
        digester->failed = true;
}

static void put_step(struct tw_digester *digester)
{
    struct tw_step *step = &digester->step;
    step->flags |= (step->work_cost_ps + step->call_cost_ps > 0 ? TW_STEP_COSTS : 0U) |
                   (digester->digest->counts_records ? TW_STEP_RECORDS : 0U);
    step->records.late = digester->records - step->records.before - step->records.early;
    step->flags |= step->early > 0 ? TW_STEP_EARLY : 0U;
    for (size_t i = 0; i < step->early; i++) {
        struct tw_operation *early = &step->operations.items[i];
        early->between = digester->between - early->between;
        early->cost_ps = step->work_cost_ps - early->cost_ps;
    }
    if (digester->block.size == 0)
        tw_block_open(&digester->block, step->start);
    tw_step_put(&digester->block, step);
    tw_digester_has(digester, !digester->block.failed);
    if (step->operations.count > 0 && digester->open_requests > 0)
        tw_operations_stored(digester,
                             tw_spill_count_blocks(digester->digest->spill, digester->location));
    for (size_t i = 0; i < step->spent.count; i++) {
        const struct tw_spent spent = step->spent.items[i];
        digester->places[spent.subject] = 0;
        if (!tw_work_is_in(digester->digest->window, step))
            continue;
        if (digester->totals[spent.subject] == 0)
            tw_digester_has(digester, TW_PUSH(&digester->totalled, spent.subject));
        digester->totals[spent.subject] += spent.ticks;
    }
    step->start = step->exit;
    digester->edge = tw_stepping_edge(digester);
    step->spent.count = step->operations.count = 0;
    step->flags = step->early = 0;
    step->work_cost_ps = step->call_cost_ps = digester->records = 0;
    if (digester->block.size >= digester->block_bytes)
        put_block(digester);
}

void tw_stepping_cut(struct tw_digester *digester)
{
    struct tw_step *step = &digester->step;
    spend_outside(digester, digester->subjects->outside);
    step->enter = step->exit = digester->now;
    step->call = step->caller = digester->subjects->outside;
    step->records = (struct tw_step_records){.before = digester->records};
    put_step(digester);
}

void tw_stepping_pass_between(struct tw_digester *digester, uint32_t subject, int64_t ticks)
{
    struct tw_step *step = &digester->step;
    if (ticks > digester->between_max - digester->between ||
        (digester->between > 0 && subject != step->between)) {
        tw_stepping_cut(digester);
    } else {
        step->between = subject;
        digester->between += ticks;
    }
}

void tw_stepping_open_call(struct tw_digester *digester, enum tw_call_state state, uint32_t point,
                           size_t depth)
{
    struct tw_step *step = &digester->step;
    const size_t below = state == TW_CALL_FRAMED || state == TW_CALL_OPENMP ? depth - 1 : depth;
    step->enter = digester->now;
    step->call = digester->points[point].name;
    step->caller = below > 0 ? digester->stack.items[below - 1].name : digester->subjects->outside;
    step->records.early = digester->records > 0;
    step->records.before = digester->records - step->records.early;
    digester->state = state;
    digester->call_point = point;
    digester->call_depth = depth;
    if (digester->outside > 0)
        spend_outside(digester, tw_subject_before(digester->subjects, step->call));
}

static bool make_early(struct tw_digester *digester)
{
    struct tw_step *step = &digester->step;
    struct tw_operation *operation = &step->operations.items[step->early];
    if (step->operations.count != step->early + 1 || operation->act > TW_ACT_POST ||
        operation->values[TW_ACT_SLOT] == 0 || step->early == EARLY_MAX ||
        digester->between_max < 0 || step->flags != 0)
        return false;
    digester->between = step->early++ > 0 ? digester->between : 0;
    operation->entered = step->enter;
    operation->between = digester->between;
    operation->cost_ps = step->work_cost_ps;
    return true;
}

void tw_stepping_close_call(struct tw_digester *digester)
{
    struct tw_step *step = &digester->step;
    digester->state = TW_CALL_NONE;
    step->exit = digester->now;
    if (step->exit > digester->edge || step->flags & TW_STEP_UNFINISHED ||
        (step->operations.count > 0 && !make_early(digester))) {
        digester->is_active = true;
        if (digester->digest->condition && !is_wanted(digester))
            step->flags |= TW_STEP_UNWANTED;
        put_step(digester);
        return;
    }
    tw_stepping_spend(digester, step->flags & TW_STEP_IDLE ? digester->subjects->idle : step->call,
                      step->exit - step->enter);
    step->flags &= ~(uint32_t)TW_STEP_IDLE;
    step->work_cost_ps += step->call_cost_ps;
    step->call_cost_ps = 0;
}

void tw_stepping_end_location(struct tw_digester *digester)
{
    tw_stepping_cut(digester);
    tw_operations_end_location(digester);
    put_block(digester);
    for (size_t i = 0; i < digester->totalled.count; i++) {
        const uint32_t subject = digester->totalled.items[i];
        digester->longest[subject] = TW_MAX(digester->longest[subject], digester->totals[subject]);
        digester->totals[subject] = 0;
        digester->is_active |= subject < digester->subjects->outside;
    }
    digester->totalled.count = 0;
    digester->digest->traits[digester->location] |= digester->is_active ? TW_TRAIT_ACTIVE : 0;
    digester->is_under_way = digester->is_active = false;
}
