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
