/* A table for people, with aligned columns. Cells are copied, and made visible text. */
#ifndef TW_BASE_TABLE_H
#define TW_BASE_TABLE_H

#include "base/buffer.h"

#include <stdio.h>

enum {
    TW_TABLE_COLUMNS_MAX = 32
};

struct tw_table {
    const char *alignment; /* 'l' or 'r' for each column */
    struct tw_buffer cells;
    size_t cell_count;
    size_t widths[TW_TABLE_COLUMNS_MAX];
};

/* Fills the table row by row. */
void tw_table_add(struct tw_table *table, const char *text);

/* Fills what is left of the row: all of it, if it has no cell yet. */
void tw_table_add_row(struct tw_table *table, const char *const *cells);

/* Writes the table and frees its cells. */
bool tw_table_finish(struct tw_table *table, FILE *file, struct tw_error *error);

#endif
