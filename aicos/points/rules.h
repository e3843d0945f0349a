/* A points file: the rules that say where a program is instrumented. docs/guide/points.md describes
 * it. Zeroed rules choose nothing. */
#ifndef TW_AICOS_POINTS_RULES_H
#define TW_AICOS_POINTS_RULES_H

#include "base/buffer.h"
#include "base/interner.h"
#include "base/wire/port.h"

enum {
    TW_POINTS_VERSION = 1,
    TW_POINTS_BYTES_MAX = 16 << 20,
    TW_POINTS_LINE_BYTES_MAX = 4096,
    TW_POINTS_RULES_MAX = 20000,
};

/* Of a points file that will be gone when the program is linked, so that objects carry its rules.
 */
#define TW_CARRIED_ENDING ".carried-points"

enum tw_site_kind {
    TW_SITE_FUNCTION,
    TW_SITE_CALL,
    TW_SITE_LOOP,
    TW_SITE_ITERATION,
    TW_SITE_LABEL,
    TW_SITE_LINES,
    TW_SITE_MARKER,
    TW_SITE_READ,
    TW_SITE_WRITE,
    TW_SITE_MARK,
    TW_SITE_KINDS,
};

extern const char *const tw_site_words[TW_SITE_KINDS];

struct tw_parameter_rule {
    const char *key;
    const char *expression;
};

/* The three patterns are NULL where anything will do. */
struct tw_rule {
    unsigned kinds; /* a bit for each enum tw_site_kind */
    bool excludes;
    bool is_optional;
    bool is_activity; /* what is no pattern, and may be the site's own name too */
    const char *what;
    const char *function;
    const char *file;
    uint32_t first_line; /* of that file */
    uint32_t last_line;
    const char *name; /* or NULL for the site's own */
    uint32_t parameter_count;
    struct tw_parameter_rule parameters[TW_PORT_VALUES_MAX];
    const char *origin; /* what 'for' says, or NULL */
    const char *place;  /* for messages: that, or the file and the line */
    uint32_t line;      /* in the points file; 0 if the rule is implied */
    uint64_t hash;      /* of what it matches */
};

struct tw_rules {
    const char *path;
    const char *carried; /* the text, with tabs between its lines; or NULL */
    TW_VECTOR(struct tw_rule) list;
    unsigned kinds; /* that any rule includes */
    struct tw_interner texts;
};

/* These leave the rules empty after a failure. The path is for messages. */
bool tw_rules_parse(struct tw_rules *rules, const char *path, const void *text, size_t size,
                    struct tw_error *error);
bool tw_rules_read(struct tw_rules *rules, const char *path, struct tw_error *error);
/* This changes the text. */
bool tw_rules_read_carried(struct tw_rules *rules, char *carried, struct tw_error *error);

/* Those that count where the user names no file. */
bool tw_rules_for_all_functions(struct tw_rules *rules, struct tw_error *error);

/* Appends the word as a points file must spell it. */
void tw_rules_put_word(struct tw_buffer *out, const char *word);

void tw_rules_free(struct tw_rules *rules);

#endif
