/* Finds the turn that a begin belongs to: the oldest that still has room for it, or else a new one.
 */
#include "analysis/validation/validator.h"

enum {
    KEPT_TURNS = 2,
    LIVE_TURNS_MAX = 64,       /* behind which what is still due is missing */
    DOUBTFUL_TURNS_MAX = 1024, /* the same, while the clocks' error may yet bring it */
};

struct search {
    const struct tw_validator *validator;
    const struct tw_stamp *begin;
    enum tw_lateness allowed;
    struct tw_choice *choice;
};

/* The clocks may have put the two the wrong way round. */
static enum tw_lateness lateness_behind(const struct search *search, const struct tw_stamp *passer)
{
    const struct tw_stamp *begin = search->begin;
    const bool is_clear =
        begin->time - passer->time >= (int64_t)begin->clock_error + passer->clock_error ||
        tw_knows(search->validator->knowledge, begin->location, passer->location, passer->epoch);
    return is_clear ? TW_LATE : TW_MAYBE_LATE;
}

static enum tw_lateness lateness_in(const struct search *search, const struct tw_run *turn)
{
    if (!turn->newer)
        return TW_IN_TIME;
    return turn->newer->last_location == search->begin->location
               ? TW_LATE
               : lateness_behind(search, &turn->newer->first_begin);
}

static bool has_room_below(const struct search *search, unsigned level)
{
    for (; level < search->choice->depth; level++) {
        if (search->validator->traits[search->choice->chain[level]].count == 0)
            return false;
    }
    return true;
}

static bool is_full(const struct search *search, struct tw_run *run, uint32_t site)
{
    const struct tw_slot *slot = tw_slot_of(run, site);
    return !slot->oldest && slot->begun >= search->validator->traits[site].count;
}

static bool search_run(const struct search *search, struct tw_run *run, unsigned level,
                       enum tw_lateness lateness)
{
    struct tw_choice *choice = search->choice;
    const uint32_t site = choice->chain[level];
    const struct tw_traits *traits = &search->validator->traits[site];
    const struct tw_slot *slot = tw_slot_of(run, site);
    /* The begin that a waiter missed may have been put into the turn before. */
    if (slot->is_passed && slot->waiters.count > 0 && lateness != TW_LATE &&
        !(slot->waiters.items[0].reason == TW_AFTER_BEGIN &&
          tw_is_ambiguous(search->validator, site)))
        lateness = lateness_behind(search, &slot->waiters.items[0].begin);
    const bool is_backwards = search->allowed == TW_LATE;
    for (struct tw_run *turn = is_backwards ? slot->newest : slot->oldest; turn;
         turn = is_backwards ? turn->older : turn->newer) {
        if (is_full(search, turn, choice->chain[level + 1]))
            continue;
        const enum tw_lateness own = lateness_in(search, turn);
        if (search_run(search, turn, level + 1, TW_MAX(lateness, own)))
            return true;
    }
    lateness = tw_is_due(traits, slot) ? TW_IN_TIME : lateness;
    if (slot->begun >= traits->count || lateness > search->allowed ||
        !has_room_below(search, level + 1))
        return false;
    choice->run = run;
    choice->level = level;
    choice->lateness = lateness;
    return true;
}

/* A begin that may be late goes to a later turn, if that is ready for it. */
static void reconsider(struct tw_validator *validator, struct tw_run *top,
                       const struct tw_stamp *begin, struct tw_choice *choice)
{
    struct tw_choice later = *choice;
    if (!search_run(&(struct search){validator, begin, TW_IN_TIME, &later}, top, 0, TW_IN_TIME))
        return;
    validator->traits[choice->chain[choice->level]].is_ambiguous = true;
    if (tw_choice_is_ready(validator, &later))
        *choice = later;
}

/* Where counting tells the turns, the search can go on from the last one. */
static bool choose_next(const struct tw_validator *validator, const struct tw_run *top,
                        uint32_t site, struct tw_choice *choice)
{
    const struct tw_traits *traits = &validator->traits[site];
    struct tw_run *run = traits->last_run;
    if (!traits->is_regular || !run || run->top != top)
        return false;
    choice->level = choice->depth - 1;
    choice->lateness = TW_IN_TIME;
    choice->run = tw_slot_of(run, site)->begun < traits->count ? run : run->newer;
    if (choice->run)
        return true;
    choice->run = run->parent;
    choice->level--;
    return tw_is_due(&validator->traits[run->container], tw_slot_of(run->parent, run->container));
}

bool tw_choose(struct tw_validator *validator, struct tw_run *top, const struct tw_stamp *begin,
               enum tw_lateness allowed, struct tw_choice *choice)
{
    choice->depth = validator->sites[begin->site].depth;
    uint32_t site = begin->site;
    for (unsigned level = choice->depth; level-- > 0; site = validator->sites[site].parent)
        choice->chain[level] = site;
    if (choose_next(validator, top, begin->site, choice))
        return true;
    if (!search_run(&(struct search){validator, begin, allowed, choice}, top, 0, TW_IN_TIME))
        return false;
    if (choice->lateness == TW_MAYBE_LATE)
        reconsider(validator, top, begin, choice);
    return true;
}

/* What has not begun passes its own dependencies on. */
static bool are_tails_over(struct tw_validator *validator, struct tw_run *run, uint32_t site)
{
    const struct tw_graph *graph = validator->sites[site].graph;
    const uint64_t visit = ++validator->visits;
    validator->unvisited.count = 0;
    for (uint32_t head = site - run->first_site;;
         head = validator->unvisited.items[--validator->unvisited.count]) {
        for (uint32_t i = graph->nodes.items[head].first_arc; i < graph->nodes.items[head].end_arc;
             i++) {
            const struct tw_arc arc = graph->arcs.items[i];
            struct tw_slot *tail = &run->slots[arc.tail];
            if (!(arc.is_after_begin && tail->begun > 0) &&
                !tw_slot_is_satisfied(validator, run->first_site + arc.tail, tail))
                return false;
            if (tail->begun == 0 && tail->visit != visit)
                validator->failed |= !TW_PUSH(&validator->unvisited, arc.tail);
            tail->visit = visit;
        }
        if (validator->unvisited.count == 0)
            return true;
    }
}

bool tw_choice_is_ready(struct tw_validator *validator, const struct tw_choice *choice)
{
    const uint32_t site = choice->chain[choice->level];
    const struct tw_slot *slot = tw_slot_of(choice->run, site);
    bool is_ready = slot->newest ? tw_run_is_satisfied(validator, slot->newest)
                                 : validator->sites[site].node->kind == TW_NODE_PARALLEL ||
                                       slot->ended == slot->begun;
    for (unsigned level = choice->level + 1; level < choice->depth; level++)
        is_ready &= validator->traits[choice->chain[level]].can_start;
    unsigned level = choice->level;
    for (struct tw_run *run = choice->run; run && is_ready; run = run->parent, level--)
        is_ready = are_tails_over(validator, run, choice->chain[level]);
    return is_ready;
}

/* False while the oldest turn is to wait for what it lacks. */
static bool gives_up(struct tw_validator *validator, const struct tw_slot *slot,
                     const struct tw_stamp *begin)
{
    const bool may_come = begin->time - slot->oldest->newer->first_begin.time < validator->patience;
    if (slot->live < (may_come ? DOUBTFUL_TURNS_MAX : LIVE_TURNS_MAX))
        return false;
    validator->traits[slot->oldest->container].is_outrun |= may_come;
    return true;
}

static void retire_old_turns(struct tw_validator *validator, struct tw_slot *slot,
                             const struct tw_stamp *begin)
{
    while (slot->live >= KEPT_TURNS && slot->oldest && slot->oldest->newer &&
           slot->oldest->running == 0 &&
           (tw_run_is_satisfied(validator, slot->oldest) || gives_up(validator, slot, begin))) {
        struct tw_run *turn = slot->oldest;
        slot->oldest = turn->newer;
        slot->oldest->older = NULL;
        slot->live--;
        tw_run_retire(validator, turn, false);
    }
}

static bool may_be_over(const struct tw_validator *validator, const struct tw_run *run)
{
    for (uint32_t i = 0, site = run->first_site; i < run->size; i++, site++) {
        if (!validator->traits[site].is_ambiguous &&
            !tw_slot_is_satisfied(validator, site, &run->slots[i]))
            return false;
    }
    return true;
}

/* A spare begin just before the next turn's first may truly have come after it. And the next turn
 * may be none at all if an event in doubt starts it early. */
static void doubt_turn_before(struct tw_validator *validator, const struct tw_run *turn,
                              const struct tw_stamp *begin, uint32_t opener)
{
    const struct search search = {.validator = validator, .begin = begin};
    for (uint32_t i = 0; i < turn->size && turn->spare_time >= begin->time - validator->patience;
         i++) {
        if (turn->slots[i].has_spare &&
            lateness_behind(&search, &turn->slots[i].spare_begin) != TW_LATE)
            validator->traits[turn->first_site + i].is_ambiguous = true;
    }
    if (validator->traits[opener].is_ambiguous && !tw_run_is_satisfied(validator, turn))
        validator->traits[turn->container].is_ambiguous = true;
}

static struct tw_run *open_turn(struct tw_validator *validator, struct tw_run *run, uint32_t site,
                                const struct tw_stamp *begin)
{
    struct tw_slot *slot = tw_slot_of(run, site);
    retire_old_turns(validator, slot, begin);
    struct tw_run *turn = tw_run_new(validator, site);
    if (!turn)
        return NULL;
    turn->parent = run;
    turn->top = run->top;
    turn->older = slot->newest;
    turn->turn = ++slot->begun;
    turn->loose_site = TW_NONE;
    turn->spare_time = INT64_MIN;
    turn->first_begin = *begin;
    *(slot->newest ? &slot->newest->newer : &slot->oldest) = turn;
    slot->newest = turn;
    slot->live++;
    return turn;
}

/* A begin that its turn does not need, and that could as well start the next, floats between the
 * two: the next turn need not wait for its node, nor for any other that the turn does not need. */
static void find_floating(struct tw_validator *validator, const struct tw_choice *choice,
                          const struct tw_stamp *begin)
{
    const uint32_t site = choice->chain[choice->level];
    if (tw_is_due(&validator->traits[site], tw_slot_of(choice->run, site)))
        return;
    bool can_start = true;
    unsigned level = choice->level;
    for (struct tw_run *run = choice->run; run->parent; run = run->parent, level--) {
        can_start &= validator->traits[choice->chain[level]].can_start;
        struct tw_slot *slot = tw_slot_of(run, choice->chain[level]);
        slot->has_spare = true;
        slot->spare_begin = *begin;
        run->spare_time = begin->time;
        const bool is_loose = can_start && run->turn < validator->traits[run->container].count;
        if (is_loose) {
            run->loose_site = choice->chain[level];
            run->loose_begin = *begin;
        }
        run->is_floating = run->is_floating || (is_loose && may_be_over(validator, run));
        slot->is_floating |= run->is_floating;
        validator->traits[choice->chain[level]].is_ambiguous |= run->is_floating;
    }
}

struct tw_run *tw_choice_enter(struct tw_validator *validator, const struct tw_choice *choice,
                               const struct tw_stamp *begin)
{
    struct tw_run *run = choice->run;
    find_floating(validator, choice, begin);
    const struct tw_run *newest = tw_slot_of(run, choice->chain[choice->level])->newest;
    if (newest)
        doubt_turn_before(validator, newest, begin, choice->chain[choice->level + 1]);
    for (unsigned level = choice->level; run && level + 1 < choice->depth; level++) {
        run = open_turn(validator, run, choice->chain[level], begin);
        if (run && !validator->traits[begin->site].is_regular &&
            run->turn < validator->traits[run->container].count) {
            run->loose_site = choice->chain[level + 1];
            run->loose_begin = *begin;
        }
    }
    return run;
}
