#include "analysis/waits/history.h"

#include "base/interner.h"

enum {
    NOISE_PARTS = 64 /* a smaller part of the largest excess gets no blame */
};

void tw_history_start(struct tw_history *history, struct tw_episode *ring, size_t capacity,
                      int64_t time)
{
    *history = (struct tw_history){.ring = ring,
                                   .mask = capacity - 1,
                                   .now = {1, time, time, 1},
                                   .time = time,

                                   .next_horizon = time,
                                   .next_horizon_count = 1};
    ring[0].end = time;
}

void tw_history_note_wait(struct tw_history *history, uint32_t partner, int64_t time)
{
    const uint32_t place = partner * 0x9E3779B1U / (UINT32_MAX / TW_PARTNERS + 1);
    history->waited_for[place].location = partner + 1;
    history->waited_for[place].time = time;
}

int64_t tw_history_last_wait(const struct tw_history *history, uint32_t partner, int64_t limit)
{
    const uint32_t place = partner * 0x9E3779B1U / (UINT32_MAX / TW_PARTNERS + 1);
    const int64_t time = history->waited_for[place].time;
    return history->waited_for[place].location == partner + 1 && time <= limit ? time : INT64_MIN;
}

bool tw_scales_start(struct tw_scales *scales, size_t capacity, size_t subjects)
{
    scales->balances = calloc(subjects, sizeof *scales->balances);
    scales->pans = malloc(4 * capacity * sizeof *scales->pans);
    scales->mask = (uint32_t)(4 * capacity - 1);
    for (size_t i = 0; i <= scales->mask && scales->pans; i++)
        scales->pans[i] = (struct tw_blame){.subject = TW_NONE};
    return scales->pans && scales->balances && TW_RESERVE(&scales->used, 2 * capacity);
}

void tw_scales_free(struct tw_scales *scales)
{
    free(scales->pans);
    free(scales->balances);
    TW_FREE(&scales->used);
}

static inline struct tw_blame *pan_for(struct tw_scales *scales, uint32_t location,
                                       uint32_t subject)
{
    for (uint32_t place = (location * 0x9E3779B1U >> 12) + subject;; place++) {
        struct tw_blame *pan = &scales->pans[place & scales->mask];
        if (pan->subject == subject && pan->location == location)
            return pan;
        if (pan->subject == TW_NONE) {
            *pan = (struct tw_blame){location, subject, 0};
            scales->used.items[scales->used.count++] = place & scales->mask;
            return pan;
        }
    }
}

/* The ring has gone on since the recall. */
static int64_t oldest_time(struct tw_suspect suspect)
{
    const struct tw_history *history = suspect.history;
    const uint64_t oldest = history->now.count - TW_MIN(history->now.count, history->mask + 1);
    if (oldest < suspect.recall.horizon_count)
        return suspect.recall.horizon;
    return oldest < suspect.recall.count ? history->ring[oldest & history->mask].end : INT64_MAX;
}

/* What the waiting one did itself is weighed against what the late one did itself. */
static inline void load(struct tw_scales *scales, struct tw_suspect suspect, int64_t since,
                        int64_t sign, uint32_t waiting, uint32_t late)
{
    const struct tw_episode *ring = suspect.history->ring;
    const uint64_t mask = suspect.history->mask;
    for (uint64_t i = suspect.recall.count - 1; ring[i & mask].end > since; i--) {
        const struct tw_episode *episode = &ring[i & mask];
        const int64_t start = TW_MAX(ring[(i - 1) & mask].end, since);
        pan_for(scales, episode->location == waiting ? late : episode->location, episode->subject)
            ->ticks += sign * TW_MAX(TW_MIN(episode->end, suspect.time) - start, 0);
    }
}

/* Work that both have waited for is no cause, though it ran on different locations. */
static void cancel_across_locations(struct tw_scales *scales)
{
    for (size_t i = 0; i < scales->used.count; i++) {
        const struct tw_blame *pan = &scales->pans[scales->used.items[i]];
        struct tw_balance_of_subject *balance = &scales->balances[pan->subject];
        balance->excess += (double)TW_MAX(pan->ticks, 0);
        balance->lack -= (double)TW_MIN(pan->ticks, 0);
    }
    for (size_t i = 0; i < scales->used.count; i++) {
        struct tw_blame *pan = &scales->pans[scales->used.items[i]];
        const struct tw_balance_of_subject balance = scales->balances[pan->subject];
        if (pan->ticks > 0 && balance.lack > 0)
            pan->ticks =
                (int64_t)((double)pan->ticks * TW_MAX(1 - balance.lack / balance.excess, 0));
    }
}

static size_t unload_heaviest(struct tw_scales *scales, struct tw_blame *blames)
{
    size_t count = 0;
    for (size_t i = 0; i < scales->used.count; i++) {
        struct tw_blame *pan = &scales->pans[scales->used.items[i]];
        if (pan->ticks > (count < TW_BLAMES_MAX ? 0 : blames[count - 1].ticks)) {
            size_t place = count < TW_BLAMES_MAX ? count++ : count - 1;
            for (; place > 0 && blames[place - 1].ticks < pan->ticks; place--)
                blames[place] = blames[place - 1];
            blames[place] = *pan;
        }
        scales->balances[pan->subject] = (struct tw_balance_of_subject){0};
        pan->subject = TW_NONE;
    }
    scales->used.count = 0;
    while (count > 1 && blames[count - 1].ticks < blames[0].ticks / NOISE_PARTS)
        count--;
    return count;
}

size_t tw_scales_weigh(struct tw_scales *scales, struct tw_suspect late, struct tw_suspect waiting,
                       int64_t since, int64_t ticks, struct tw_blame blames[TW_BLAMES_MAX])
{
    since = TW_MAX(since, TW_MAX(oldest_time(late), oldest_time(waiting)));
    load(scales, late, since, 1, waiting.location, late.location);
    load(scales, waiting, since, -1, waiting.location, late.location);
    cancel_across_locations(scales);
    const size_t count = unload_heaviest(scales, blames);
    double excess = 0;
    for (size_t i = 0; i < count; i++)
        excess += (double)blames[i].ticks;
    int64_t rest = ticks;
    for (size_t i = 1; i < count; i++) {
        blames[i].ticks = (int64_t)((double)ticks * ((double)blames[i].ticks / excess));
        rest -= blames[i].ticks;
    }
    blames[0].ticks = rest;
    return count;
}
