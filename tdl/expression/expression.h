/* The one expression language, of filters, assertions and descriptions.
 * docs/reference/expressions.md has its grammar. Whoever uses it says what the names mean, and
 * gives each a slot for its value. */
#ifndef TW_TDL_EXPRESSION_EXPRESSION_H
#define TW_TDL_EXPRESSION_EXPRESSION_H

#include "base/interner.h"
#include "tdl/expression/value.h"
#include "tdl/lexer.h"

enum {
    TW_NESTING_MAX = 500,
    TW_OPERANDS_MAX = 4, /* of a function, or keys of a table */
    TW_SCRATCH_BYTES = 1 << 20,
    TW_SIGN_JOIN = '"', /* a '+' that never adds */
};

enum tw_operator {
    TW_OP_CONSTANT, /* the detail is 1 for a time with its unit */
    TW_OP_SLOT,
    TW_OP_COMBINE,
    TW_OP_COMPARE, /* the detail has a bit for each of -1, 0, 1 and TW_UNORDERED that is true */
    TW_OP_NOT,
    TW_OP_AND,
    TW_OP_OR,
    TW_OP_OTHERWISE,
    TW_OP_CHOOSE,
    TW_OP_IN,
    TW_OP_MATCH,
    TW_OP_CALL,
    TW_OP_LOOK_UP,
    TW_OP_LOOK_BELOW,
};

enum tw_quantity_kind {
    TW_QUANTITY_UNKNOWN,
    TW_QUANTITY_ZERO, /* which needs no unit */
    TW_QUANTITY_BARE, /* any other number that is written without one */
    TW_QUANTITY_TIME,
};

struct tw_node {
    struct tw_value constant;
    enum tw_operator operation;
    uint32_t detail; /* the slot, sign, pattern, function or table */
    uint32_t first;  /* operand; each names the next, and TW_NONE ends them */
    uint32_t next;
    unsigned height;
    enum tw_quantity_kind quantity;
};

struct tw_pattern;

/* Any number of expressions, each known by its top node. Zeroed, it is empty. */
struct tw_expressions {
    TW_VECTOR(struct tw_node) nodes;
    struct tw_interner texts;
    TW_VECTOR(struct tw_pattern *) patterns;
};

struct tw_expression_parser;

/* Each gives a slot or a table's number, or fails with tw_expression_fail. All but the first may be
 * NULL. */
struct tw_names {
    void *context;
    bool (*find)(struct tw_expression_parser *parser, struct tw_token name, uint32_t *slot);
    /* For a pattern's named groups. */
    bool (*declare)(struct tw_expression_parser *parser, struct tw_text name, uint32_t *slot);
    bool (*find_table)(struct tw_expression_parser *parser, struct tw_token name, uint32_t *table);
    /* Sees each call first, behind its "(". It reads it to its end, or leaves the slot TW_NONE. */
    bool (*take_call)(struct tw_expression_parser *parser, struct tw_token name, uint32_t *slot);
    /* Says which slots hold times. With it, a time may not meet a number that has no unit. */
    bool (*is_time)(const void *context, uint32_t slot);
};

struct tw_expression_parser {
    struct tw_lexer *lexer;
    struct tw_expressions *expressions;
    struct tw_names names;
    struct tw_error *error; /* starts with the line and column */
    unsigned depth;
};

#define tw_expression_fail(parser, token, ...)                                                     \
    (tw_lexer_fail((parser)->lexer, token, (parser)->error, __VA_ARGS__) && tw_false())

/* Reads as much as forms an expression. */
bool tw_expression_parse(struct tw_expression_parser *parser, uint32_t *node);

/* Reads a quoted text, which then belongs to the expressions and has a NUL behind it. */
bool tw_expression_take_text(struct tw_expression_parser *parser, struct tw_text *text);

/* Moves past this word or sign, or fails. */
bool tw_expression_expect(struct tw_expression_parser *parser, const char *text);

void tw_expressions_free(struct tw_expressions *expressions);

/* Where expressions are evaluated. Zeroed, with the first two set, it is ready. */
struct tw_environment {
    const struct tw_expressions *expressions;
    struct tw_value *slots;

    void *context;
    void (*capture)(void *context, uint32_t slot, struct tw_value value);
    struct tw_value (*look_up)(void *context, uint32_t table, const struct tw_value *keys,
                               unsigned count, bool or_below);

    /* Texts that are made live here, until the user sets scratch_used back. One that finds no room
     * is TW_NO_VALUE. The user frees it. */
    char *scratch;
    size_t scratch_used;
};

struct tw_value tw_evaluate_operation(struct tw_environment *environment,
                                      const struct tw_node *node);

static inline struct tw_value tw_evaluate(struct tw_environment *environment, uint32_t number)
{
    const struct tw_node *node = &environment->expressions->nodes.items[number];
    if (node->operation == TW_OP_SLOT)
        return environment->slots[node->detail];
    return node->operation == TW_OP_CONSTANT ? node->constant
                                             : tw_evaluate_operation(environment, node);
}

/* The two, one after the other, in the scratch. */
struct tw_value tw_environment_join(struct tw_environment *environment, struct tw_text first,
                                    struct tw_text second);

#endif
