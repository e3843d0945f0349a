/* What the records of an SDDF file mean, which only their names and those of their fields tell.
 * docs/guide/formats.md has the rules. The ASCII and the binary reader both hand their records
 * here. All texts must last as long as the import. */
#ifndef TW_TDL_IMPORT_SDDF_RECORD_H
#define TW_TDL_IMPORT_SDDF_RECORD_H

#include "tdl/import/arguments.h"
#include "tdl/import/exported.h"

/* Numbered as in a binary file. */
enum tw_sddf_type {
    TW_SDDF_CHARACTER,
    TW_SDDF_INTEGER,
    TW_SDDF_FLOAT,
    TW_SDDF_DOUBLE,
    TW_SDDF_LONG,
    TW_SDDF_TYPES,
};

enum tw_sddf_role {
    TW_SDDF_PARAMETER,
    TW_SDDF_SECONDS,
    TW_SDDF_TIME,
    TW_SDDF_TIMESTAMP,
    TW_SDDF_NODE,
    TW_SDDF_THREAD,
    TW_SDDF_NAME,
    TW_SDDF_SIGN, /* above zero for a begin, and below for an end */
    TW_SDDF_VALUE,
    TW_SDDF_RANK,
    TW_SDDF_DURATION, /* these four as in enum tw_gap_value */
    TW_SDDF_LOST,
    TW_SDDF_MORE_UNKNOWN,
    TW_SDDF_CAUSE,
    TW_SDDF_SENDER, /* from here on, of a message */
    TW_SDDF_RECEIVER,
    TW_SDDF_COMMUNICATOR,
    TW_SDDF_TAG,
    TW_SDDF_BYTES,
    TW_SDDF_REQUEST,
    TW_SDDF_PACKED, /* TAU's peer, tag and length in one number */
    TW_SDDF_ROLES,
};

enum tw_sddf_meaning {
    TW_SDDF_MARK,
    TW_SDDF_BEGIN,
    TW_SDDF_END,
    TW_SDDF_BEGIN_OR_END,
    TW_SDDF_SPAN,
    TW_SDDF_COUNTER,
    TW_SDDF_ONLY_MESSAGE,
    /* These are only in Tickwire's own export. */
    TW_SDDF_INHERIT,
    TW_SDDF_OWN_RECORD,
    TW_SDDF_LOCATION,
};

struct tw_sddf_field {
    struct tw_text name;
    enum tw_sddf_type type;
    unsigned dimensions;
    enum tw_sddf_role role;
};

/* A reader sets the name, and the fields but for their roles. */
struct tw_sddf_descriptor {
    struct tw_text name;
    TW_VECTOR(struct tw_sddf_field) fields;

    enum tw_sddf_meaning meaning;
    struct tw_text activity;
    enum tw_sddf_role time; /* TW_SDDF_PARAMETER if it has none */
    bool counts_microseconds;
    bool sends;
    bool receives;
};

/* Sets the rest. */
void tw_sddf_interpret(struct tw_sddf_descriptor *descriptor, bool is_own);

/* Zeroed but for the import, it is empty. */
struct tw_sddf {
    struct tw_import *import;
    struct tw_notes notes;
    struct tw_interner keys; /* numbered as the descriptors are */
    TW_VECTOR(struct tw_sddf_descriptor) descriptors;

    /* Of the record in hand. */
    struct tw_value roles[TW_SDDF_ROLES];
    struct tw_event_arguments arguments;
};

bool tw_sddf_start(struct tw_sddf *sddf);

/* Takes over the descriptor, in place of an earlier one with that key. */
void tw_sddf_define(struct tw_sddf *sddf, struct tw_text key, struct tw_sddf_descriptor descriptor);

/* Valid until the next definition. NULL if there is none. */
const struct tw_sddf_descriptor *tw_sddf_find(const struct tw_sddf *sddf, struct tw_text key);

#define TW_SDDF_SCALAR SIZE_MAX

/* A record is these three. The element is TW_SDDF_SCALAR for a single number or text. The last
 * returns what is wrong with the record, or NULL. */
void tw_sddf_open_record(struct tw_sddf *sddf);
void tw_sddf_put(struct tw_sddf *sddf, const struct tw_sddf_field *field, size_t element,
                 struct tw_value value);
const char *tw_sddf_close_record(struct tw_sddf *sddf, const struct tw_sddf_descriptor *descriptor);

/* Also frees it. */
void tw_sddf_finish(struct tw_sddf *sddf);

#endif
