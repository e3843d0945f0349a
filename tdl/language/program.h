/* A description of a file, compiled to a flat list of steps. docs/reference/tdl.md has the
 * language. */
#ifndef TW_TDL_LANGUAGE_PROGRAM_H
#define TW_TDL_LANGUAGE_PROGRAM_H

#include "tdl/expression/expression.h"

enum {
    TW_PROGRAM_BYTES_MAX = 1 << 22,
    TW_STEP_OPERANDS = 6,
    TW_MEMO_SLOTS = 3,
};

/* The first slots hold what the reader tells a description. */
enum tw_given_slot {
    TW_SLOT_FILE,
    TW_SLOT_NAMED,
    TW_SLOT_HAS_UNIT,
    TW_SLOT_LINE,
    TW_SLOT_UNENDED,
    TW_SLOT_LEFT,
    TW_SLOT_OFFSET,
    TW_GIVEN_SLOTS,
};

enum tw_action {
    /* Fields. Each fills its slot. */
    TW_READ_FIXED,
    TW_READ_VARINT,
    TW_READ_REAL,
    TW_READ_BYTES,  /* operand: the length */
    TW_READ_STRING, /* operand: the length, or none */
    TW_READ_WORD,
    TW_READ_CELL,  /* list: the column's titles */
    TW_TAKE_BITS,  /* of the other slot */
    TW_NAME_TOKEN, /* list: the other slot's numbers, and their names */
    TW_NAME_FLAGS, /* list: its bits, and their names */

    TW_ASSIGN,
    TW_STORE, /* operands: the keys, and last of all the value; the other is the map */
    TW_FIND_PLACE,
    TW_JUMP,
    TW_LOOP,
    TW_JUMP_UNLESS,
    TW_COUNT_DOWN,
    TW_SWITCH, /* list: the cases, each with the step that it leads to */
    TW_REQUIRE,
    TW_SKIP,
    TW_NARROW,
    TW_WIDEN,
    TW_REMEMBER,
    TW_RETURN,
    TW_SET_ORDER,
    TW_END_RECORD,
    TW_END_FILE,

    /* Meanings. A name is the first operand; a list holds parameters. */
    TW_SET_TIME,
    TW_ADD_TIME,
    TW_WRAP_TIME, /* operands: the count, and its modulus */
    TW_SET_BOUND,
    TW_SET_LOCATION, /* enum tw_location_operand */
    TW_SET_LANES,    /* operands: the pool, and the key */
    TW_SET_PROPERTY,
    TW_EMIT_EVENT, /* these three: enum tw_event_operand */
    TW_EMIT_STATE,
    TW_EMIT_SPAN,
    TW_EMIT_COUNTER,
    TW_EMIT_MESSAGE, /* enum tw_message_operand */
    TW_EMIT_RECORD,  /* operands: the duration, and the events lost */
    TW_EMIT_WORD,    /* operands: the word, and the port's width */
};

enum tw_location_operand {
    TW_LOCATION_KEY,
    TW_LOCATION_NAME,
    TW_LOCATION_RANK,
    TW_LOCATION_PID,
    TW_LOCATION_TID,
    TW_LOCATION_HOST,
};

enum tw_event_operand {
    TW_EVENT_NAME,
    TW_EVENT_FILE,
    TW_EVENT_LINE,
    TW_EVENT_DURATION,
};

enum tw_message_operand {
    TW_OPERAND_SENDER = 1,
    TW_OPERAND_RECEIVER,
    TW_OPERAND_TAG,
    TW_OPERAND_BYTES,
    TW_OPERAND_COMMUNICATOR,
};

enum tw_order {
    TW_ORDER_OF_FILE,
    TW_ORDER_LITTLE,
    TW_ORDER_BIG,
};

/* What a field of a line or of a row must spell. */
enum tw_spelling {
    TW_SPELT_INT,
    TW_SPELT_HEX,
    TW_SPELT_NUMBER,
    TW_SPELT_WORD,
    TW_SPELT_REST,
};

/* As the key of a parameter, these stand for several. */
enum tw_parameter_group {
    TW_GROUP_PAIRS = 1,
    TW_GROUP_OTHERS,
};

struct tw_item {
    struct tw_value key;
    struct tw_text text;
    uint32_t number; /* a step, or a node */
};

struct tw_step {
    uint8_t action;
    uint8_t size;    /* of a field in bytes, or of bits in bits */
    uint8_t variant; /* the order, the spelling, the bits' shift or the record's kind */
    bool is_signed;
    bool is_optional;
    uint8_t memo_slot_count;
    uint32_t slot;
    uint32_t other; /* a slot, a map or a step */
    uint32_t first_item;
    uint32_t item_count;
    uint32_t
        memo; /* its number among the steps whose result depends on these slots alone; or TW_NONE */
    uint32_t memo_slots[TW_MEMO_SLOTS];
    uint32_t operands[TW_STEP_OPERANDS]; /* nodes, or TW_NONE */
    uint32_t line;
};

enum tw_layout {
    TW_LAYOUT_NONE,
    TW_LAYOUT_BINARY,
    TW_LAYOUT_TEXT,
    TW_LAYOUT_COLUMNS,
};

enum tw_part {
    TW_PART_HEADER,
    TW_PART_RECORD,
    TW_PART_FOOTER,
    TW_PARTS,
};

/* One kind of file. */
struct tw_section {
    const char *glob; /* NULL for the one file that the user names */
    bool is_optional;
    enum tw_layout layout;
    bool is_big;
    char separator; /* 0 for blanks */
    struct tw_text comment;
    struct tw_pattern *signature;
    uint32_t parts[TW_PARTS]; /* their first steps, or TW_NONE */
    bool header_has_fields;
    uint32_t first_step;
    uint32_t end_step;
};

struct tw_variable {
    const char *name;
    bool is_read;
    uint32_t token_step;  /* the latest that names its numbers, or TW_NONE */
    bool is_binary_field; /* of a record */
    bool is_fresh;      /* as a field of the record in hand, at the place that is being compiled */
    bool is_read_stale; /* in the record that is being compiled */
};

struct tw_program {
    char *path;
    const char *title;
    struct tw_duration clock;
    TW_VECTOR(struct tw_section) sections;
    TW_VECTOR(struct tw_step) steps;
    TW_VECTOR(struct tw_item) items;
    struct tw_expressions expressions;
    struct tw_interner names; /* numbered as the variables are */
    TW_VECTOR(struct tw_variable) variables;
    struct tw_interner map_names;
    TW_VECTOR(bool) is_in_memo; /* by map */
    uint32_t memos;
    bool reads_old_fields; /* so that no record may be passed over */
};

/* The path is for messages, which show the line, the column and a caret. */
struct tw_program *tw_program_compile(const char *path, struct tw_text source,
                                      struct tw_error *error);
void tw_program_free(struct tw_program *program);

#endif
