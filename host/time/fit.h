/* What comparisons of this computer's clock with another say about the offset between them, at any
 * time. It holds intervals, not estimates, so delays may be as lopsided as they like.
 * docs/guide/time.md derives it. A zeroed fit knows nothing. */
#ifndef TW_HOST_TIME_FIT_H
#define TW_HOST_TIME_FIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No time that comes from outside is further from zero, so that a few can be added. */
#define TW_FIT_TIME_MAX ((int64_t)1 << 59)

/* The assumptions: how far the two rates differ at most, and how far that difference changes. */
#define TW_FIT_RATE_MAX 1000e-6
#define TW_FIT_WANDER_MAX 50e-6

enum {
    TW_FIT_LIMITS = 96
};

struct tw_bracket {
    int64_t least_ns;
    int64_t most_ns;
};

/* At some moment of the first span, the other clock read a time of the second. */
struct tw_comparison {
    struct tw_bracket own;
    struct tw_bracket other;
};

enum tw_side {
    TW_AT_LEAST,
    TW_AT_MOST,
    TW_SIDES,
};

/* Upper limits. The lower ones are kept as upper limits of the negated offset. */
struct tw_fit_side {
    struct tw_limit {
        int64_t own_ns;
        int64_t offset_ns;
    } limits[TW_FIT_LIMITS]; /* the older they are, the fewer are kept */
    size_t count;
    double rate;
};

struct tw_fit {
    struct tw_fit_side sides[TW_SIDES];
    int64_t newest_ns; /* of the limits; the rates are those at this time */
};

static inline int64_t tw_bracket_middle_ns(struct tw_bracket span)
{
    return span.least_ns + (span.most_ns - span.least_ns) / 2;
}

/* The most by which the time can differ from one in the span. */
static inline int64_t tw_bracket_reach_ns(struct tw_bracket span, int64_t time_ns)
{
    return time_ns < tw_bracket_middle_ns(span) ? span.most_ns - time_ns : time_ns - span.least_ns;
}

/* These two return false, and change nothing, if that contradicts what the fit knows. */
bool tw_fit_add(struct tw_fit *fit, struct tw_comparison comparison);
bool tw_fit_limit(struct tw_fit *fit, enum tw_side side, int64_t own_ns, int64_t other_ns);

/* The functions below need this. */
static inline bool tw_fit_is_known(const struct tw_fit *fit)
{
    return fit->sides[TW_AT_LEAST].count > 0 && fit->sides[TW_AT_MOST].count > 0;
}

/* What the other clock reads at that time, past or future. */
struct tw_bracket tw_fit_other(const struct tw_fit *fit, int64_t own_ns);

/* By what fraction the other clock is faster: most likely, and at most in either direction. */
double tw_fit_rate(const struct tw_fit *fit);
double tw_fit_rate_max(const struct tw_fit *fit);

/* How far the other clock can stray from the line between two readings that are so far apart. */
double tw_fit_bend_ns(int64_t length_ns);

#endif
