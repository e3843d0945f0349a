/* Predicts a model's run time, by the methods of PEPP. docs/guide/evaluation.md explains them. */
#ifndef TW_ANALYSIS_EVALUATION_EVALUATION_H
#define TW_ANALYSIS_EVALUATION_EVALUATION_H

#include "analysis/model/sites.h"

#include <stdio.h>

enum tw_method {
    TW_METHOD_BEST,
    TW_METHOD_REDUCE,
    TW_METHOD_EXACT,
    TW_METHOD_APPROX,
    TW_METHOD_BOUNDS,
    TW_METHOD_SIMULATE,
    TW_METHODS,
};

enum {
    TW_QUANTILE_STEPS = 100,
    TW_RUNS_MAX = 100000000,
};

/* Zeroed, it picks the best method that fits. */
struct tw_evaluation_settings {
    enum tw_method method;
    uint64_t runs; /* of a simulation; 0 for as many as take about a second */
    uint64_t seed;
    bool makes_fixed_exponential; /* takes each det(T) that stands alone as exp(T) */
    bool wants_critical_chances;
    void (*progress)(double share); /* of a simulation; or NULL */
};

/* A figure that the method does not give is NAN. */
struct tw_evaluation {
    enum tw_method method; /* the one that was used */
    bool is_exact;         /* nothing but rounding is between the mean and the truth */
    double mean_ns;
    double error_ns; /* an estimate of how far the mean is off */
    double lower_ns; /* bounds on the mean, or a simulation's 95 % confidence interval */
    double upper_ns;
    double deviation_ns;
    double path_of_means_ns; /* the run time if each node took its mean */
    bool has_quantiles;
    double quantiles_ns[TW_QUANTILE_STEPS]; /* by percent, from 1 on */
    uint64_t states;
    uint64_t runs;
    uint64_t seed;
    /* If they were wanted and could be had, a chance for each site, which is NAN inside a loop; or
     * NULL. They come from so many simulated runs, or from none if nothing is random. */
    struct tw_sites sites;
    double *critical_chances;
    uint64_t critical_runs;
};

const char *tw_method_name(enum tw_method method);

/* The evaluation points into the model, and is to be freed whether or not this succeeds. */
bool tw_model_evaluate(const struct tw_model *model, const struct tw_evaluation_settings *settings,
                       struct tw_evaluation *evaluation, struct tw_error *error);
void tw_evaluation_free(struct tw_evaluation *evaluation);

/* The chance that the time is at most so long. A fixed time plus one term has a closed form; a sum
 * of more terms is worked out anew at each call, and is NAN if memory runs out. */
double tw_time_chance_within(const struct tw_time *time, double ns);

void tw_evaluation_write_json(const struct tw_evaluation *evaluation, FILE *file);
bool tw_evaluation_write_text(const struct tw_evaluation *evaluation, FILE *file,
                              struct tw_error *error);

#endif
