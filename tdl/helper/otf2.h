/* What reading and writing OTF2 share. docs/guide/formats.md explains the names. */
#ifndef TW_TDL_HELPER_OTF2_H
#define TW_TDL_HELPER_OTF2_H

#include "base/error.h"
#include "tdl/event.h"

#include <otf2/otf2.h>

#define TW_OTF2_CREATOR "Tickwire"
#define TW_OTF2_ENDING ".otf2"

/* Attributes that say which record an event stands for, where OTF2 has no event that says it all.
 */
#define TW_OTF2_RECORD "tickwire.record" /* the name of a kind, or TW_OTF2_FILLER */
#define TW_OTF2_NAME "tickwire.name"
#define TW_OTF2_ROLE "tickwire.role"
#define TW_OTF2_FILLER "filler"

/* Descriptions of attributes whose type OTF2 lacks. */
#define TW_OTF2_ADDRESS "an address"
#define TW_OTF2_DURATION "a duration in ticks"

/* Properties of the system tree's root. */
#define TW_OTF2_SHORTFALL "tickwire.shortfall"
#define TW_OTF2_ORIGIN "tickwire.origin" /* to add to every time */
#define TW_OTF2_PROPERTY "tickwire.property."

/* The communicator of the messages that have none of their own. */
#define TW_OTF2_MESSAGES "tickwire.messages"

/* Properties of a location. All but the port are signed numbers. */
#define TW_OTF2_PORT "tickwire.port"

/* The library searches all of an archive's locations for each. So it is given no more than these
 * at a time, and then opened anew. */
enum {
    TW_OTF2_BATCH = 1024
};

enum tw_otf2_fact {
    TW_OTF2_RANK,
    TW_OTF2_JOB,
    TW_OTF2_PID,
    TW_OTF2_THREAD,
    TW_OTF2_CLOCK_ERROR,
    TW_OTF2_EVENT_COST,
    TW_OTF2_LEAST_COST,
    TW_OTF2_VALUE_COST,
    TW_OTF2_FACTS,
};

extern const char *const tw_otf2_fact_names[TW_OTF2_FACTS];

/* What the wrappers call an operation that OTF2 has too; else NULL. */
const char *tw_otf2_operation_name(uint32_t role);

/* Score-P gives a library's call the library's name for a source file, and Scalasca knows such
 * calls by nothing else. This is that name, or empty. */
const char *tw_otf2_library_file(uint32_t role, const char *name);

/* From now on the library is silent. The second gives the cause of its first failure since the
 * first was called, or NULL. */
void tw_otf2_catch_errors(void);
const char *tw_otf2_failure(void);

#endif
