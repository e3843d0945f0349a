/* A fuzzy rule base, read from FCL as docs/guide/rules.md describes it. It does not change once it
 * is read, and owns all that it points to. Its parts name each other by their indices. */
#ifndef TW_ANALYSIS_RULES_RULE_BASE_H
#define TW_ANALYSIS_RULES_RULE_BASE_H

#include "analysis/rules/norms.h"
#include "analysis/rules/shapes.h"
#include "base/error.h"
#include "base/interner.h"

enum {
    TW_RULES_BYTES_MAX = 4 << 20,
    TW_RULES_VARIABLES_MAX = 256,
    TW_RULES_TERMS_MAX = 256, /* of a variable */
    TW_RULES_NESTING_MAX = 100,
    TW_RULES_HEDGES_MAX = 8,
    TW_RULES_RESOLUTION_OF_FUZZYLITE = 100,
    TW_RULES_RESOLUTION_FINE = 1000, /* for files that it cannot read */
    TW_RULES_RESOLUTION_MAX = 100000,
};

/* Neighbours in one of the lists. */
struct tw_fuzzy_range {
    uint32_t first;
    uint32_t end;
};

enum tw_fuzzy_operation {
    TW_FUZZY_NUMBER,
    TW_FUZZY_VARIABLE, /* left is its index */
    TW_FUZZY_TERM,     /* likewise */
    TW_FUZZY_X,
    TW_FUZZY_UNARY,
    TW_FUZZY_BINARY,
    TW_FUZZY_AND, /* these two by the block's norms */
    TW_FUZZY_OR,
};

/* Of a condition or a formula. Operands come before their operator, so the last is the result. */
struct tw_fuzzy_node {
    enum tw_fuzzy_operation operation;
    uint32_t left;
    uint32_t right;
    double number;
    double (*unary)(double);
    double (*binary)(double, double);
};

enum tw_fuzzy_term_kind {
    TW_FUZZY_SHAPED,
    TW_FUZZY_POINTS,
    /* From here on, an output's term is a value and not a set. */
    TW_FUZZY_SINGLETON,
    TW_FUZZY_CONSTANT,
    TW_FUZZY_LINEAR,
    TW_FUZZY_FORMULA,
};

struct tw_fuzzy_term {
    const char *name;
    uint32_t line;
    uint32_t variable;
    enum tw_fuzzy_term_kind kind;
    const struct tw_fuzzy_shape *shape;
    struct tw_fuzzy_range parts; /* numbers, or a formula's nodes */
    double height;
    /* An output's set in each of its slices, unless variables move it; and where that is not zero.
     */
    double *profile;
    struct tw_fuzzy_range support;
};

/* A number that a variable stands for. */
struct tw_fuzzy_link {
    uint32_t number;
    uint32_t variable;
};

enum tw_fuzzy_role {
    TW_FUZZY_INPUT,
    TW_FUZZY_OUTPUT,
    TW_FUZZY_LOCAL,
};

enum tw_fuzzy_method {
    TW_FUZZY_COG,
    TW_FUZZY_COA,
    TW_FUZZY_LM,
    TW_FUZZY_RM,
    TW_FUZZY_MM,
    TW_FUZZY_COGS,
    TW_FUZZY_COGSS,
};

struct tw_fuzzy_variable {
    const char *name;
    uint32_t line; /* of its block, or else of its declaration */
    enum tw_fuzzy_role role;
    double initial; /* or NaN */
    struct tw_fuzzy_range terms;
    double least; /* infinite without a range */
    double most;
    bool has_block;
    bool is_disabled;
    bool stays_in_range;
    bool is_degree; /* rules conclude it without a term */

    bool is_defuzzified;
    bool is_weighed; /* each of its terms gives one value */
    bool keeps_previous;
    bool accumulates_by_standard; /* ACCU is in a rule block */
    const struct tw_norm *accumulation;
    enum tw_fuzzy_method method;
    uint32_t resolution;
    double fallback; /* DEFAULT, or NaN */
};

struct tw_fuzzy_conclusion {
    uint32_t variable;
    uint32_t term; /* or TW_NONE */
    uint32_t block;
    uint32_t weight; /* a number, or TW_NONE */
    uint8_t hedge_count;
    uint8_t hedges[TW_RULES_HEDGES_MAX];
};

struct tw_fuzzy_rule {
    const char *name; /* "BLOCK.NUMBER" */
    const char *text;
    uint32_t line;
    uint32_t block;
    struct tw_fuzzy_range condition;
    struct tw_fuzzy_range conclusions;
};

struct tw_fuzzy_block {
    const struct tw_norm *conjunction;
    const struct tw_norm *disjunction;
    const struct tw_norm *activation;
    bool is_disabled;
};

struct tw_rule_base {
    const char *path;
    TW_VECTOR(struct tw_fuzzy_variable) variables;
    TW_VECTOR(struct tw_fuzzy_term) terms;
    TW_VECTOR(double) numbers;
    TW_VECTOR(struct tw_fuzzy_link) links;
    TW_VECTOR(struct tw_fuzzy_node) nodes;
    TW_VECTOR(struct tw_fuzzy_conclusion) conclusions;
    TW_VECTOR(struct tw_fuzzy_rule) rules;
    TW_VECTOR(struct tw_fuzzy_block) blocks;
    struct tw_interner texts;
    struct tw_interner warnings;
};

struct tw_rule_base *tw_rule_base_load(const char *path, struct tw_error *error);
/* The path is for messages. */
struct tw_rule_base *tw_rule_base_parse(const char *path, const void *text, size_t size,
                                        struct tw_error *error);
void tw_rule_base_free(struct tw_rule_base *rules);

/* Letter case only decides between names that differ in nothing else. TW_NONE if there is none,
 * and then the error says what there is. */
uint32_t tw_rule_base_find_variable(const struct tw_rule_base *rules, const char *name,
                                    struct tw_error *error);
uint32_t tw_rule_base_find_term(const struct tw_rule_base *rules, uint32_t variable,
                                const char *name, struct tw_error *error);

/* For "NAME=TEXT": the variable, and the text. */
uint32_t tw_rule_base_find_setting(const struct tw_rule_base *rules, const char *setting,
                                   const char **text, struct tw_error *error);

#endif
