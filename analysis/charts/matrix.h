/* The communication matrix: who sent how much to whom, as a picture or as an exact table. */
#ifndef TW_ANALYSIS_CHARTS_MATRIX_H
#define TW_ANALYSIS_CHARTS_MATRIX_H

#include "analysis/charts/chart.h"

#include <stdio.h>

struct tw_matrix_settings {
    struct tw_chart_settings chart; /* names no picture, if the matrix is to be written */
    bool counts_messages;           /* and not their bytes */
};

struct tw_matrix;

struct tw_matrix *tw_matrix_start(struct tw_pass *pass, const struct tw_matrix_settings *settings,
                                  struct tw_error *error);

/* One of these follows the pass. */
bool tw_matrix_draw(struct tw_matrix *matrix, struct tw_error *error);
bool tw_matrix_write_table(struct tw_matrix *matrix, FILE *file, struct tw_error *error);
bool tw_matrix_write_csv(struct tw_matrix *matrix, FILE *file, struct tw_error *error);
bool tw_matrix_write_json(struct tw_matrix *matrix, FILE *file, struct tw_error *error);

void tw_matrix_free(struct tw_matrix *matrix);

#endif
