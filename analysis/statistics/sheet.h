/* Writes rows of figures as a table, as CSV or as a list in JSON, from one list of columns. Each
 * cell names its column twice: by a key for programs, and by a heading for people. Where one is
 * NULL, that reader does not get the column. The first row only gives these names. */
#ifndef TW_ANALYSIS_STATISTICS_SHEET_H
#define TW_ANALYSIS_STATISTICS_SHEET_H

#include "base/json.h"
#include "base/table.h"

enum tw_sheet_form {
    TW_SHEET_TABLE,
    TW_SHEET_CSV,
    TW_SHEET_JSON,
};

static inline enum tw_sheet_form tw_sheet_form_of(bool is_csv, bool is_json)
{
    return is_json ? TW_SHEET_JSON : is_csv ? TW_SHEET_CSV : TW_SHEET_TABLE;
}

/* Zeroed, with the first two set, it is ready. */
struct tw_sheet {
    enum tw_sheet_form form;
    FILE *file;
    struct tw_json json; /* open, between start and finish, for more keys than the rows */

    bool is_heading;
    bool has_failed;
    size_t column;
    char alignment[TW_TABLE_COLUMNS_MAX + 1];
    struct tw_buffer headings;
    struct tw_table table;
};

/* These two begin and end the whole output, which in JSON is one object. */
void tw_sheet_start(struct tw_sheet *sheet);
bool tw_sheet_finish(struct tw_sheet *sheet, struct tw_error *error);

void tw_sheet_open_list(struct tw_sheet *sheet, const char *key);
void tw_sheet_close_list(struct tw_sheet *sheet);

void tw_sheet_open_row(struct tw_sheet *sheet);
void tw_sheet_close_row(struct tw_sheet *sheet);

/* Whether the row in hand is an object of JSON, which can take what the other forms cannot. */
static inline bool tw_sheet_is_in_object(const struct tw_sheet *sheet)
{
    return sheet->form == TW_SHEET_JSON && !sheet->is_heading;
}

/* A literal is a number, true or false, or NULL for none. */
void tw_sheet_literal(struct tw_sheet *sheet, const char *key, const char *heading,
                      const char *literal, const char *shown);

/* In these, NULL and NaN are none. */
void tw_sheet_text(struct tw_sheet *sheet, const char *key, const char *heading, const char *text);
void tw_sheet_count(struct tw_sheet *sheet, const char *key, const char *heading, uint64_t count);
void tw_sheet_number(struct tw_sheet *sheet, const char *key, const char *heading, double number);
void tw_sheet_ns(struct tw_sheet *sheet, const char *key, const char *heading, double ns);
void tw_sheet_ticks(struct tw_sheet *sheet, const char *key, const char *heading, tw_wide ticks,
                    struct tw_duration resolution);
/* People get it in percent. */
void tw_sheet_share(struct tw_sheet *sheet, const char *key, const char *heading, double share);
void tw_sheet_flag(struct tw_sheet *sheet, const char *key, bool is_set);

/* For people only: a last column of remarks, each behind ", ". It frees them. */
void tw_sheet_remarks(struct tw_sheet *sheet, struct tw_buffer *remarks);

/* For people only: a paragraph of those lines that are used. */
void tw_sheet_explain(struct tw_sheet *sheet, const char *const *lines, const bool *used,
                      size_t count);

#endif
