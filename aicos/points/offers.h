/* The sites of a source, as the rules that would choose them. A zeroed list is empty. */
#ifndef TW_AICOS_POINTS_OFFERS_H
#define TW_AICOS_POINTS_OFFERS_H

#include "aicos/points/tally.h"

#include <stdio.h>

struct tw_offer {
    enum tw_site_kind kind;
    const char *what;
    const char *function;
    const char *file;
    const char *rule;
    uint32_t line; /* of the first site that the rule chooses */
    uint32_t sites;
    size_t group; /* shared within one function */
};

struct tw_offers {
    TW_VECTOR(struct tw_offer) list; /* numbered as the rules are */
    struct tw_interner rules;
    struct tw_interner texts;
    size_t groups;
};

/* A function comes before what is in it. False when memory runs out; then add no more. */
bool tw_offers_add(struct tw_offers *offers, struct tw_site site, const char *function,
                   const char *file);

/* Unless it is JSON, the result is a points file. */
bool tw_offers_write(struct tw_offers *offers, bool as_json, FILE *file, struct tw_error *error);

void tw_offers_free(struct tw_offers *offers);

#endif
