/* How a figure depends on parameters. A law is all the formulas that the measurements leave
 * possible, each with its weight, so its ranges include the doubt about which one is right.
 * docs/guide/scaling.md gives the method. */
#ifndef TW_ANALYSIS_LAWS_LAW_H
#define TW_ANALYSIS_LAWS_LAW_H

#include "analysis/laws/squares.h"
#include "analysis/laws/terms.h"
#include "base/vector.h"

/* Further outside the measured range than this factor, a range is widened. */
#define TW_LAW_REACH 4.0

/* The runs with one set of parameters. */
struct tw_observed {
    double at[TW_LAW_PARAMETERS_MAX];
    double runs;
    double mean;
    double squares; /* of the runs' distances from it */
};

static inline void tw_observed_add(struct tw_observed *sample, double value)
{
    const double distance = value - sample->mean;
    sample->mean += distance / ++sample->runs;
    sample->squares += distance * (value - sample->mean);
}

struct tw_candidate {
    struct tw_law_term terms[TW_SQUARES_COLUMNS_MAX];
    double coefficients[TW_SQUARES_COLUMNS_MAX];
    struct tw_triangle triangle; /* its columns are the terms */
    double weight;
    double freedom;
    double variance; /* of a row of the fit */
    double misfit;   /* these two are variances, relative to the value */
    double noise;
    double error; /* the typical one where a sample is left out, as a share; NaN if untested */
};

/* Zeroed, it can be freed. */
struct tw_law {
    size_t parameters;
    double least[TW_LAW_PARAMETERS_MAX];
    double most[TW_LAW_PARAMETERS_MAX];
    TW_VECTOR(struct tw_candidate) formulas; /* the likeliest first; the weights add up to 1 */
};

/* There must be a sample, and no mean below zero. An exact figure, such as a count, may have no
 * noise at all. False when memory runs out. */
bool tw_law_fit(struct tw_law *law, const struct tw_observed *samples, size_t count,
                size_t parameters, bool is_exact);
void tw_law_free(struct tw_law *law);

struct tw_forecast {
    double value; /* all are NaN where no formula has a value */
    double lower;
    double upper;
};

enum tw_scope_of_range {
    TW_RANGE_OF_RUN,
    TW_RANGE_OF_MEAN,
};

struct tw_forecast tw_law_forecast(const struct tw_law *law, const double *at,
                                   enum tw_scope_of_range scope, double confidence);

/* Of one more run, by the sample alone. NaN for fewer than three runs. */
struct tw_forecast tw_observed_forecast(const struct tw_observed *sample, double confidence);

/* That of the likeliest formula. */
double tw_law_value(const struct tw_law *law, const double *at);

/* How many times further out than the measured range the value lies; 1 within it. */
double tw_law_distance(const struct tw_law *law, size_t parameter, double value);

/* Appends the likeliest formula. For people, the coefficients of times get their units. */
void tw_law_put(const struct tw_law *law, const char *const *names, bool has_time_units,
                struct tw_buffer *out);

/* The weight of that formula, whether it is taken as exact or as a likeness. */
double tw_law_certainty(const struct tw_law *law);

#endif
