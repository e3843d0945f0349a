/* What an evaluator tells the ledger of one measurement: a run of entries, each a type and its
 * fields. docs/reference/protocols.md lists them. */
#ifndef TW_TDL_METRICS_REPORT_H
#define TW_TDL_METRICS_REPORT_H

#include "tdl/catalog.h"
#include "tdl/metrics/recipe.h"

enum tw_entry_type {
    TW_ENTRY_LOCATION = 1,
    TW_ENTRY_KEY, /* a text; those of one report are numbered from 0 */
    TW_ENTRY_CELL,
    TW_ENTRY_STEP, /* location; the slot that it has come to, and when */
    TW_ENTRY_LOSS, /* location; further gaps, and lost events */
    TW_ENTRY_LAST, /* sorts of locations; the time of their latest record */
    TW_ENTRY_DOUBT,
    TW_ENTRY_FAULT, /* the measurement has ended */
};

/* A term's share in one slot, on one location. Cells add up, so a later one may correct an earlier.
 */
struct tw_term_cell {
    double value;
    double last; /* these two are for a level */
    int64_t last_time;
    int64_t slot;
    uint32_t location;
    uint32_t term;
    uint32_t place; /* a key, or TW_NONE */
    uint32_t item;  /* a partner's rank, a file's key, or TW_NONE */
};

/* Puts a cell into another of a term of that kind. */
static inline void tw_cell_merge(struct tw_term_cell *whole, const struct tw_term_cell *part,
                                 uint32_t kind)
{
    if (kind == TW_TERM_MIN)
        whole->value = TW_MIN(whole->value, part->value);
    else if (kind == TW_TERM_MAX || kind == TW_TERM_LEVEL)
        whole->value = TW_MAX(whole->value, part->value);
    else
        whole->value += part->value;
    if (kind == TW_TERM_LEVEL && part->last_time >= whole->last_time) {
        whole->last = part->last;
        whole->last_time = part->last_time;
    }
}

static inline bool tw_term_adds_up(uint32_t kind)
{
    return kind < TW_TERM_MIN || kind > TW_TERM_LEVEL;
}

void tw_report_put_location(struct tw_buffer *out, uint32_t number, int64_t first_time,
                            const struct tw_location *location);
void tw_report_put_cell(struct tw_buffer *out, const struct tw_term_cell *cell, uint32_t kind);
void tw_report_put_text(struct tw_buffer *out, enum tw_entry_type type, const char *text);

/* Each reads from behind the type. The location's texts are then in the interner. */
bool tw_report_read_location(struct tw_cursor *report, struct tw_interner *texts, uint32_t *number,
                             int64_t *first_time, struct tw_location *location);
void tw_report_read_cell(struct tw_cursor *report, const struct tw_recipe *recipe,
                         struct tw_term_cell *cell);

#endif
