/* Compares two sets of runs: the whole duration and each activity, with confidence intervals, and
 * against a threshold. Times are nanoseconds, so the traces may differ in format and resolution. */
#ifndef TW_ANALYSIS_COMPARE_COMPARE_H
#define TW_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/compare/interval.h"
#include "analysis/statistics/activity.h"
#include "analysis/statistics/sheet.h"
#include "analysis/verdict.h"
#include "tdl/trace.h"

#define TW_WHOLE_RUN "(whole run)"

enum {
    TW_COMPARED_FIGURES = TW_FIGURE_MEAN + 1
};

enum tw_side {
    TW_BEFORE,
    TW_AFTER,
    TW_SIDES,
};

/* The options as they were typed; each is NULL if it was not given. They outlive the comparison. */
struct tw_compare_wishes {
    const char *threshold;
    const char *figure;
    const char *floor;
    const char *only;
    const char *except;
    const char *confidence;
    const char *noise;
};

struct tw_compare_settings {
    enum tw_figure figure; /* that is judged */
    bool has_threshold;
    double threshold;
    double floor_share; /* of the earlier runs' exclusive time; it adds to the next */
    double floor_ns;
    const char *only; /* patterns between commas, or NULL */
    const char *except;
    double confidence;
    double noise; /* how far a single run deviates from others, as a share; 0 if unknown */
};

bool tw_compare_settings_read(struct tw_compare_settings *settings,
                              const struct tw_compare_wishes *wishes, struct tw_error *error);

/* What the instances of one run say of how sure their sum is. Zeroed, they say nothing. */
struct tw_scatter {
    double share; /* the standard error, as a share of the sum */
    double freedom;
};

/* An activity in one run. */
struct tw_observation {
    double values[TW_COMPARED_FIGURES]; /* the mean is NaN if no instance is whole */
    struct tw_scatter scatter;
    double error_ns; /* of a sum of times, by the clocks */
    uint64_t whole;  /* instances */
    bool near_gap;
    bool is_of_incomplete_run;
};

struct tw_change {
    double values[TW_SIDES];
    double change; /* as a share; NaN if there was nothing before */
    struct tw_range difference;
    struct tw_range range; /* of the change */
    double at_most;        /* the change's bound from above, for this row alone */
};

enum tw_standing {
    TW_JUDGED,
    TW_BELOW_FLOOR,
    TW_NOT_CHOSEN,
    TW_UNMATCHED, /* it is on one side only */
};

struct tw_compared {
    const char *name;
    bool is_whole_run; /* its inclusive time is the duration, and it has no other figure */
    TW_VECTOR(struct tw_observation) seen[TW_SIDES]; /* in the runs that have it */

    /* Known when the comparison is finished. */
    struct tw_change figures[TW_COMPARED_FIGURES];
    bool near_gap;
    enum tw_standing standing;
    enum tw_verdict verdict;
    double weight; /* for the order */
};

struct tw_run_set {
    size_t runs;
    size_t incomplete_runs;
    int first_status;    /* of its first run's command */
    double exclusive_ns; /* of all its runs */
};

struct tw_runs_compared;

/* Whether its command was killed, or failed otherwise than the first earlier run's did. It may
 * then have done only a part of its work. */
bool tw_compare_is_cut_short(const struct tw_runs_compared *comparison,
                             const struct tw_trace *trace);

/* Zeroed, with the settings read, it is ready. */
struct tw_runs_compared {
    struct tw_compare_settings settings;
    struct tw_run_set sets[TW_SIDES];
    struct tw_interner names;           /* numbered as the rows are, until they are sorted */
    TW_VECTOR(struct tw_compared) rows; /* the whole run, and then the largest difference first */
    double floor_ns;
    size_t judged;
    enum tw_verdict verdict; /* it holds if there is no threshold */
};

bool tw_compare_add_run(struct tw_runs_compared *comparison, enum tw_side side,
                        struct tw_trace *trace, struct tw_error *error);

/* Each side needs a run. */
bool tw_compare_finish(struct tw_runs_compared *comparison, struct tw_error *error);

void tw_compare_free(struct tw_runs_compared *comparison);

/* The row's figure that is judged. */
const struct tw_change *tw_compared_figure(const struct tw_runs_compared *comparison,
                                           const struct tw_compared *row);

/* People get the rows below the floor only if they ask for all. */
bool tw_compare_write(const struct tw_runs_compared *comparison, enum tw_sheet_form form,
                      bool shows_all, FILE *file, struct tw_error *error);
bool tw_compare_save_junit(const struct tw_runs_compared *comparison, const char *path,
                           struct tw_error *error);

#endif
