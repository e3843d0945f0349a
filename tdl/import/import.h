/* What every importer writes to. It takes records in any order, spans, and ends without a name, and
 * makes a .twt file of them.
 *
 * Records are passed straight on for as long as each location's are in order and the times fit the
 * resolution. Otherwise the importer is run again, with records held and sorted or with finer
 * times; so it must give the same each time, and should stop when tw_import_goes_on says so.
 * The first failure is kept, and makes later calls do nothing. */
#ifndef TW_TDL_IMPORT_IMPORT_H
#define TW_TDL_IMPORT_IMPORT_H

#include "tdl/import/input.h"
#include "tdl/import/sorter.h"
#include "tdl/open.h"
#include "tdl/writer.h"

enum {
    TW_IMPORT_LOCATIONS_MAX = 1 << 22,
    TW_IMPORT_POINTS_MAX = 1 << 24,
};

enum tw_precision {
    TW_PRECISION_EXACT,
    TW_PRECISION_FINER,
    TW_PRECISION_ROUNDED, /* the finer times did not fit */
};

struct tw_place {
    struct tw_location location; /* for the importer to fill; its texts come from tw_import_keep */
    int64_t last_time;
    struct tw_held held;
};

struct tw_import {
    const char *path;
    const struct tw_open_options *options;
    const struct tw_input *input; /* NULL for a folder */
    const void *subject;          /* the importer's */
    struct tw_error *error;
    bool failed;

    /* The rest is for the functions below. */
    int descriptor;
    bool again;
    bool sorts;
    enum tw_precision precision;
    struct tw_duration resolution;
    tw_wide unit_ticks;
    tw_wide decimal_factor;
    tw_wide decimal_divisor;

    struct tw_trace_writer *writer;
    struct tw_interner point_keys; /* numbered as the points are */
    struct tw_interner strings;
    struct tw_interner texts;
    struct tw_interner place_keys; /* numbered as the locations are */
    TW_VECTOR(struct tw_place) places;
    struct tw_location no_place;
    struct tw_sorter sorter;
    struct tw_buffer key;

    uint64_t records;
    uint64_t nameless_strays;
    int64_t first_watched;
    int64_t last_watched;
    uint64_t faults;
    struct tw_error first_fault;
    struct tw_error doubt;
};

/* False, with the error set, if nothing can be made of the input. */
typedef bool tw_importer(struct tw_import *import);

/* The first five members are set, and the rest is zeroed. The first writes to an empty file. */
bool tw_import_into(struct tw_import *import, tw_importer *importer, int descriptor);
struct tw_trace *tw_import_trace(struct tw_import *import, tw_importer *importer);

/* One of these comes first. Times are then in the unit, or in the user's if there is one; or they
 * are ticks of the resolution. */
bool tw_import_start(struct tw_import *import, const char *format, struct tw_duration unit);
bool tw_import_start_in_ticks(struct tw_import *import, struct tw_duration resolution);

static inline bool tw_import_goes_on(const struct tw_import *import)
{
    return !import->failed && !import->again;
}

/* Turns a number of units into ticks. False if it is no number, or out of range. */
bool tw_import_time_slowly(struct tw_import *import, struct tw_value value, int64_t *ticks);

static inline bool tw_import_time(struct tw_import *import, struct tw_value value, int64_t *ticks)
{
    const bool is_plain =
        value.type == TW_TYPE_INTEGER && (value.whole | import->unit_ticks) >> 62 == 0 &&
        !__builtin_mul_overflow((int64_t)value.whole, (int64_t)import->unit_ticks, ticks);
    return (is_plain && *ticks <= TW_TIME_MAX) || tw_import_time_slowly(import, value, ticks);
}

/* A copy that lasts as long as the import. */
const char *tw_import_keep(struct tw_import *import, struct tw_text text);

/* The location with that key, which is its name until the importer gives it another. */
uint32_t tw_import_location(struct tw_import *import, struct tw_text key);
struct tw_location *tw_import_place(struct tw_import *import, uint32_t location);

/* Stands for a location. Its spans, and each stretch in which it has something open, go to the
 * first of the pool's locations that is free then: "POOL 1", "POOL 2" and so on. */
uint32_t tw_import_track(struct tw_import *import, struct tw_text pool, struct tw_text key);

/* The file and the parameters may be NULL. */
struct tw_import_point {
    struct tw_text name;
    uint32_t role;
    const char *parameters;
    const char *file;
    uint32_t line;
};

uint32_t tw_import_point(struct tw_import *import, const struct tw_import_point *point);

/* For a value of the type TW_PARAMETER_STRING. */
uint32_t tw_import_string(struct tw_import *import, struct tw_text text);

/* An end whose point is TW_NONE closes the latest activity. */
void tw_import_add(struct tw_import *import, const struct tw_event *event);

/* The same, but far faster, for begins, ends and marks that have a point and no values, and whose
 * times do not fall. The event gives their location and their clock error. */
void tw_import_add_run(struct tw_import *import, struct tw_event place,
                       const struct tw_brief *events, size_t count);

/* The same for an end that closes the latest activity if none of its name is open. */
void tw_import_end_loosely(struct tw_import *import, const struct tw_event *end);

/* The end may be TW_UNFINISHED. */
void tw_import_span(struct tw_import *import, const struct tw_event *begin, int64_t end);

/* Ends all that is open, and then begins the point, unless that is TW_NONE. */
void tw_import_state(struct tw_import *import, const struct tw_event *begin);

/* A send or a receive. A rank that is not known is -1. */
struct tw_envelope {
    int64_t sender;
    int64_t receiver;
    uint64_t communicator;
    int64_t tag;
    uint64_t bytes;
    uint64_t request;
};

void tw_import_message(struct tw_import *import, struct tw_event event, struct tw_text name,
                       const struct tw_envelope *envelope);

/* The trace reaches this time, whether or not it has an event there. */
void tw_import_watch(struct tw_import *import, int64_t time);

void tw_import_property(struct tw_import *import, const char *key, const char *format, ...)
    TW_PRINTF(3, 4);

/* Notes that a part of the input cannot be read. The trace is then not complete, or is refused if
 * it has no record. Only the first message is kept; the second function puts a line before it. */
void tw_import_fault(struct tw_import *import, const char *format, ...) TW_PRINTF(2, 3);
void tw_import_fault_at(struct tw_import *import, const char *place, const char *format, ...)
    TW_PRINTF(3, 4);

/* Notes that all is read, but perhaps not as it was meant. Commands warn of the first doubt. */
void tw_import_doubt(struct tw_import *import, const char *format, ...) TW_PRINTF(2, 3);

/* Doubts a name that is not UTF-8. */
void tw_import_check_name(struct tw_import *import, struct tw_text name);

/* Fails the import unless this is true, which it returns. */
static inline bool tw_import_has_memory(struct tw_import *import, bool is_enough)
{
    if (!is_enough && !import->failed)
        import->failed = !tw_fail_memory(import->error);
    return is_enough;
}

#endif
