#include "aicos/points/offers.h"

#include "aicos/points/words.h"
#include "base/json.h"
#include "base/text.h"

#include <string.h>

static const char *keep_valid(struct tw_offers *offers, const char *text)
{
    struct tw_buffer valid = {0};
    tw_text_put_visible(&valid, text);
    const char *kept =
        valid.failed ? NULL
                     : tw_rule_words_keep(&offers->texts, (const char *)valid.bytes, valid.size);
    tw_buffer_free(&valid);
    return kept;
}

bool tw_offers_add(struct tw_offers *offers, struct tw_site site, const char *function,
                   const char *file)
{
    struct tw_offer offer = {site.kind, keep_valid(offers, site.what), keep_valid(offers, function),
                             keep_valid(offers, file), .line = site.line};
    if (!offer.what || !offer.function || !offer.file)
        return false;
    struct tw_buffer rule = {0};
    tw_buffer_print(&rule, "%s ", tw_site_words[site.kind]);
    tw_rules_put_word(&rule, offer.what);
    if (site.kind != TW_SITE_FUNCTION) {
        tw_buffer_print(&rule, " in ");
        tw_rules_put_word(&rule, offer.function);
    }
    const uint32_t number =
        rule.failed ? TW_NONE : tw_intern(&offers->rules, rule.bytes, rule.size);
    tw_buffer_free(&rule);
    if (number == TW_NONE)
        return false;
    offer.rule = offers->rules.keys.items[number].bytes;
    offer.group = offers->groups += site.kind == TW_SITE_FUNCTION;
    if (number == offers->list.count && !TW_PUSH(&offers->list, offer))
        return false;
    offers->list.items[number].sites++;
    return true;
}

static int compare_offers(const void *left, const void *right)
{
    const struct tw_offer *a = left;
    const struct tw_offer *b = right;
    return a->group != b->group ? TW_COMPARE(a->group, b->group)
           : a->kind != b->kind ? TW_COMPARE(a->kind, b->kind)
           : a->line != b->line ? TW_COMPARE(a->line, b->line)
                                : strcmp(a->rule, b->rule);
}

static void write_json(const struct tw_offers *offers, FILE *file)
{
    struct tw_json json = {.file = file};
    tw_json_open(&json, NULL, '{');
    tw_json_open(&json, "offers", '[');
    for (size_t i = 0; i < offers->list.count; i++) {
        const struct tw_offer *offer = &offers->list.items[i];
        tw_json_open(&json, NULL, '{');
        tw_json_text(&json, "rule", offer->rule);
        tw_json_text(&json, "kind", tw_site_words[offer->kind]);
        tw_json_text(&json, "name", offer->what);
        tw_json_text(&json, "function", offer->function);
        tw_json_text(&json, "file", offer->file);
        tw_json_count(&json, "line", offer->line);
        tw_json_count(&json, "sites", offer->sites);
        tw_json_close(&json, '}');
    }
    tw_json_close(&json, ']');
    tw_json_close(&json, '}');
}

bool tw_offers_write(struct tw_offers *offers, bool as_json, FILE *file, struct tw_error *error)
{
    TW_SORT(&offers->list, compare_offers);
    if (as_json)
        write_json(offers, file);
    for (size_t i = 0; i < offers->list.count && !as_json; i++) {
        const struct tw_offer *offer = &offers->list.items[i];
        const int indent = offer->kind == TW_SITE_FUNCTION ? 0 : 4;
        fprintf(file, "%*s%-*s # %s:%u", indent, "", 48 - indent, offer->rule, offer->file,
                offer->line);
        if (offer->sites > 1)
            fprintf(file, " and %u more", offer->sites - 1);
        fputc('\n', file);
    }
    return (fflush(file) == 0 && !ferror(file)) || tw_fail_errno(error, "cannot write the results");
}

void tw_offers_free(struct tw_offers *offers)
{
    TW_FREE(&offers->list);
    tw_interner_free(&offers->rules);
    tw_interner_free(&offers->texts);
}
