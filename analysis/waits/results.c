#include "analysis/waits/results.h"

tw_wide tw_location_waiting(const struct tw_location_times *times)
{
    tw_wide sum = 0;
    for (size_t i = 0; i < TW_PATTERNS; i++)
        sum += i == TW_WRONG_ORDER ? 0 : times->waits[i];
    return sum;
}

tw_wide tw_waits_sum(const struct tw_wait_results *results)
{
    tw_wide sum = 0;
    for (size_t i = 0; i < TW_PATTERNS; i++)
        sum += i == TW_WRONG_ORDER ? 0 : results->patterns[i].time;
    return sum;
}

int64_t tw_waits_busy_span(const struct tw_wait_results *results)
{
    return results->efficiencies.exist ? results->efficiencies.span
                                       : results->span.to - results->span.from;
}

size_t tw_waits_rank_patterns(const struct tw_wait_results *results, unsigned order[TW_PATTERNS])
{
    size_t count = 0;
    tw_wide ranks[TW_PATTERNS];
    for (unsigned pattern = 0; pattern < TW_PATTERNS; pattern++) {
        if (results->patterns[pattern].upper == 0)
            continue;
        ranks[pattern] =
            results->patterns[pattern == TW_WRONG_ORDER ? TW_LATE_SENDER : pattern].time;
        size_t place = count++;
        for (; place > 0 && ranks[order[place - 1]] < ranks[pattern]; place--)
            order[place] = order[place - 1];
        order[place] = pattern;
    }
    return count;
}

void tw_wait_results_free(struct tw_wait_results *results)
{
    for (size_t i = 0; i < TW_PATTERNS; i++) {
        TW_FREE(&results->patterns[i].causes);
        TW_FREE(&results->patterns[i].activities);
        TW_FREE(&results->patterns[i].sites);
    }
    TW_FREE(&results->critical);
    TW_FREE(&results->gains);
    free(results->locations);
    free(results->order);
}
