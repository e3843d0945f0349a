/* Confidence intervals for the change between two estimates: Welch's for their difference, and
 * Fieller's, with Welch's degrees of freedom, for their ratio. */
#ifndef TW_ANALYSIS_COMPARE_INTERVAL_H
#define TW_ANALYSIS_COMPARE_INTERVAL_H

#include <stdbool.h>

/* Of a quantity that is not below zero. */
struct tw_estimate {
    double value;
    double variance;    /* of the estimate itself */
    double freedom;     /* of that variance; infinite if it is known */
    double error;       /* a bound on what the clocks add */
    bool may_be_higher; /* by any amount, as events are lost */
    bool may_be_lower;
    bool shares_variance; /* it is taken from the other estimate's runs */
};

struct tw_range {
    double lower;
    double upper;
};

/* The truth lies beyond each end with at most that chance. An end may be infinite. */
struct tw_range tw_difference_range(const struct tw_estimate *before,
                                    const struct tw_estimate *after, double chance);

/* The same for after / before - 1. */
struct tw_range tw_change_range(const struct tw_estimate *before, const struct tw_estimate *after,
                                double chance);

#endif
