/* The inside of a communication matrix. */
#ifndef TW_ANALYSIS_CHARTS_MATRIX_PARTS_H
#define TW_ANALYSIS_CHARTS_MATRIX_PARTS_H

#include "analysis/charts/matrix.h"
#include "analysis/charts/page.h"
#include "analysis/charts/traffic.h"

struct tw_matrix {
    struct tw_page page;
    struct tw_losses losses;
    struct tw_traffic traffic;
    bool counts_messages;

    /* Once it is finished. */
    struct tw_pair total;
    bool has_many_jobs;
};

bool tw_matrix_finish(struct tw_matrix *matrix, struct tw_error *error);

/* NULL if the parties are ranks. */
const char *tw_matrix_party_name(const struct tw_matrix *matrix, uint64_t party);

#endif
