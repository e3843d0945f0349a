/* The TDL description inside a .twt file, parsed: how its records are laid out, and what their
 * fields mean. docs/reference/trace-format.md has the grammar. A description owns no memory. */
#ifndef TW_TDL_DESCRIPTION_H
#define TW_TDL_DESCRIPTION_H

#include "base/units.h"
#include "tdl/event.h"

enum {
    TW_TDL_VERSION = 1,
    TW_FIELDS_MAX = 32,
    TW_KIND_CODES = 256,
};

enum tw_meaning {
    TW_MEANS_KIND,
    TW_MEANS_POINT,
    TW_MEANS_TIME,
    TW_MEANS_VALUES,
    TW_MEANINGS,
};

struct tw_field {
    unsigned bytes; /* 0 for a variable-length integer */
    bool is_signed;
    int length_field; /* of an array: the field that holds its length; else -1 */
};

struct tw_description {
    struct tw_field fields[TW_FIELDS_MAX];
    int field_count;
    int meanings[TW_MEANINGS]; /* the field with each meaning; only the values may be -1 */

    struct tw_duration resolution;
    bool delta_times;
    uint8_t kinds[TW_KIND_CODES]; /* by code; TW_KIND_COUNT where a code has none */
    int codes[TW_KIND_COUNT];     /* by kind; -1 where a kind has none */
};

/* An error starts with the line and column. */
bool tw_description_parse(struct tw_description *description, const char *text, size_t size,
                          struct tw_error *error);

#endif
