/* What the listings of profiles and of measures share: a group's keys, its percentiles and its
 * histogram. */
#ifndef TW_ANALYSIS_STATISTICS_LISTING_H
#define TW_ANALYSIS_STATISTICS_LISTING_H

#include "analysis/statistics/grouping.h"
#include "analysis/statistics/groups.h"
#include "analysis/statistics/sheet.h"

enum {
    TW_PERCENTILES_MAX = 10,
    TW_BARS_MAX = 20,
};

/* Zeroed, it is a table of all rows. */
struct tw_listing_settings {
    enum tw_sheet_form form;
    bool has_histograms;
    size_t limit; /* of rows; 0 for none */
    size_t percentile_count;
    double percentiles[TW_PERCENTILES_MAX];
};

/* Reads a list such as "50,99.9". */
bool tw_parse_percentiles(struct tw_listing_settings *settings, const char *text,
                          struct tw_error *error);

struct tw_listing {
    struct tw_sheet sheet;
    const struct tw_listing_settings *settings;
    const struct tw_trace *trace;
    const struct tw_grouping *grouping;
    const struct tw_groups *groups;
    bool is_of_times;   /* the values are ticks, and their keys end in _ns */
    bool indents_paths; /* for people, as the rows form trees */
};

/* Starts the sheet, and in JSON says whether the trace is complete, and what the keys are. */
void tw_listing_start(struct tw_listing *listing, FILE *file);

/* A cell for each key. In the heading, the group may be TW_NONE. */
void tw_list_keys(struct tw_listing *listing, uint32_t group);

/* A time or a number, as the values are. */
void tw_list_value(struct tw_listing *listing, const char *key, const char *heading, double value);

/* People get those that were asked for, or two. Programs get the median, p90 and p99 besides. */
void tw_list_percentiles(struct tw_listing *listing, const void *values,
                         double (*percentile)(const void *values, double percent));

/* A histogram in the sheet's form: a key of the row in hand for JSON; rows of its own for CSV,
 * where an empty spread gives the heading; bars below a title for people. */
void tw_list_histogram(struct tw_listing *listing, uint32_t group, const struct tw_spread *spread);

struct tw_text_bar {
    struct tw_label from;
    struct tw_label to;
    struct tw_label amount;
    double weight;
};

void tw_list_bars(struct tw_listing *listing, uint32_t group, const struct tw_text_bar *bars,
                  size_t count);

/* For people: how many rows the limit has left out, if any. */
void tw_list_rest(struct tw_listing *listing, size_t rows);

#endif
