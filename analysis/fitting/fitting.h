/* Puts what a trace measured into a model, and compares the run time that the model then predicts
 * with the measured one (PEPP's CAPP). docs/guide/fitting.md has the rules. */
#ifndef TW_ANALYSIS_FITTING_FITTING_H
#define TW_ANALYSIS_FITTING_FITTING_H

#include "analysis/evaluation/evaluation.h"
#include "analysis/fitting/forms.h"
#include "analysis/model/sites.h"

enum {
    TW_TIMED_JOBS_MAX = 1 << 18
};

/* All uses of a body have their nodes' fits in common. */
struct tw_node_fit {
    struct tw_model_node *node;
    const char *path; /* of its first site; the model keeps it */
    uint32_t sites;
    struct tw_node_fit *twin; /* an earlier one that is measured in its place; or NULL */
    struct tw_histogram histogram;
    uint64_t last_instance; /* so that two sites do not count one twice */
    bool is_pooled;         /* an instance could be another site's as well */
    uint64_t partial;       /* instances without a begin or an end */

    struct tw_slices slices; /* their array is the twin's, if there is one */
    struct tw_form form;     /* if the fitting is parametric and there are slices */
    double expected;         /* instances by the model; NAN if it leaves that open */
    double per_run;          /* instances or turns for each run of its graph; NAN if unknown */
    bool has_new_count;
    bool has_new_chance;
};

/* The caller sets the first four, and keeps the model and the trace. */
struct tw_fitting {
    struct tw_model *model;
    struct tw_trace *trace;
    bool is_parametric;
    bool keeps_counts;

    struct tw_sites sites;
    struct tw_interner addresses; /* of the nodes, numbered as their fits are */
    TW_VECTOR(struct tw_node_fit) fits;
    TW_VECTOR(uint32_t) fit_of_site;

    uint64_t runs;         /* that were timed: one, or the jobs */
    bool has_further_jobs; /* beyond those */
    double measured_ns;    /* their mean */
    bool has_prediction;
    struct tw_evaluation prediction;
    struct tw_error obstacle; /* why there is none */
};

/* Changes the model. It fails if no node has an instance. */
bool tw_fit(struct tw_fitting *fitting, struct tw_error *error);

/* Gives the model mean counts where it still has none, so it comes after saving. */
void tw_fitting_predict(struct tw_fitting *fitting);

void tw_fitting_free(struct tw_fitting *fitting);

const struct tw_node_fit *tw_fitting_find(const struct tw_fitting *fitting,
                                          const struct tw_model_node *node);

/* The first step of tw_fit: fills the histograms, and times the runs. */
bool tw_fitting_measure(struct tw_fitting *fitting, struct tw_error *error);

void tw_fitting_write_json(const struct tw_fitting *fitting, FILE *file);
bool tw_fitting_write_text(const struct tw_fitting *fitting, FILE *file, struct tw_error *error);

/* The path's ending chooses the format. */
bool tw_fitting_plot(const struct tw_fitting *fitting, const char *path, struct tw_error *error);

#endif
