/* Runs a compiled description over files, and gives what it finds to an import. */
#ifndef TW_TDL_LANGUAGE_MACHINE_H
#define TW_TDL_LANGUAGE_MACHINE_H

#include "tdl/import/arguments.h"
#include "tdl/import/rows.h"
#include "tdl/language/maps.h"
#include "tdl/language/program.h"

enum tw_course {
    TW_PART_GOES_ON,
    TW_PART_ENDED,
    TW_PART_STOPPED, /* and its file with it */
    TW_PART_FAULTY,  /* the import has been told why */
};

enum {
    TW_MEMO_BITS = 10
};

struct tw_memo_key {
    uint64_t values[TW_MEMO_SLOTS];
    uint64_t
        shape; /* the types of those and of the parameters, and the maps' version; never zero */
};

struct tw_memo_entry {
    struct tw_memo_key key;
    uint32_t result;
};

struct tw_slot_text {
    struct tw_buffer bytes;
    uint64_t identity; /* another whenever the text may be */
};

struct tw_port_decoder;
struct tw_shortcuts;

struct tw_machine {
    const struct tw_program *program;
    struct tw_import *import;
    struct tw_environment environment; /* its slots are the machine's */
    struct tw_slot_text *texts;        /* by slot */
    uint64_t changes; /* of anything that a record may depend on, apart from its own bytes */
    struct tw_maps maps;
    uint64_t maps_version;
    struct tw_memo_entry *memos;
    struct tw_shortcuts *shortcuts;
    struct tw_buffer *explanation; /* NULL while nothing is explained */
    uint64_t records_to_explain;

    /* The file in hand. */
    const struct tw_section *section;
    const char *file_name; /* NULL if it is the only one */
    struct tw_text content;
    const char *record;
    const char *at;
    const char *end; /* of the file, the line or a block */
    bool is_big;
    uint64_t loops_left;
    struct tw_rows rows;
    TW_VECTOR(char) decimal_marks;  /* by step: the first that its column has had, or 0 */
    TW_VECTOR(uint32_t) columns;    /* by step; TW_NONE where the file lacks one */
    TW_VECTOR(const char *) titles; /* by column; NULL where a field takes it */

    /* What its records have meant so far. */
    struct tw_value clock;
    struct tw_event event; /* with the time, the location and the clock error */
    struct tw_event_arguments arguments;
    struct tw_interner processes;
    TW_VECTOR(struct tw_port_decoder *) ports; /* by location */
};

/* The machine is to be freed whether or not this fails. */
bool tw_machine_start(struct tw_machine *machine, const struct tw_program *program,
                      struct tw_import *import);
void tw_machine_free(struct tw_machine *machine);

/* A text is copied. */
void tw_machine_set(struct tw_machine *machine, uint32_t slot, struct tw_value value);

static inline struct tw_value tw_operand(struct tw_machine *machine, const struct tw_step *step,
                                         unsigned index)
{
    return step->operands[index] == TW_NONE
               ? TW_NO_VALUE
               : tw_evaluate(&machine->environment, step->operands[index]);
}

static inline bool tw_is_big(const struct tw_machine *machine, const struct tw_step *field)
{
    return field->variant == TW_ORDER_OF_FILE ? machine->is_big : field->variant == TW_ORDER_BIG;
}

/* Tells the import, with the place of the record, and gives TW_PART_FAULTY. */
enum tw_course tw_machine_fault(struct tw_machine *machine, const char *format, ...)
    TW_PRINTF(2, 3);

/* Runs the part from where the reader is. The observer, unless it is NULL, sees each step once it
 * is taken. */
typedef void tw_observer(struct tw_machine *machine, const struct tw_step *step);
enum tw_course tw_machine_run(struct tw_machine *machine, enum tw_part part, tw_observer *observer);

/* Each takes one step: of a field, or of a meaning. */
enum tw_course tw_read_field(struct tw_machine *machine, const struct tw_step *step);
enum tw_course tw_take_meaning(struct tw_machine *machine, const struct tw_step *step);

/* The length that the step's operand gives, if the reader has that many bytes left. */
bool tw_take_length(struct tw_machine *machine, const struct tw_step *step, size_t *length);

void tw_explain_part(struct tw_machine *machine, enum tw_part part);
void tw_explain_step(struct tw_machine *machine, const struct tw_step *step);

/* The item of the step's sorted list that has this key, or NULL. */
const struct tw_item *tw_find_item(const struct tw_program *program, const struct tw_step *step,
                                   struct tw_value key);

#endif
