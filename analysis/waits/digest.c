#include "analysis/waits/digest.h"

#include "analysis/waits/digester.h"

static void *hire(void *context, struct tw_visitor *visitor)
{
    (void)visitor;
    return tw_digester_new(context);
}

static bool retire(void *context, void *worker, struct tw_error *error)
{
    struct tw_digest *digest = context;
    struct tw_digester *digester = worker;
    for (size_t i = 0; i < digest->subjects.count; i++)
        digest->longest[i] = TW_MAX(digest->longest[i], digester->longest[i]);
    for (size_t i = 0; i < TW_CHANNEL_BUCKETS; i++) {
        digest->buckets[i].sends += digester->buckets[i].sends;
        digest->buckets[i].receives += digester->buckets[i].receives;
    }
    const bool fine = !digester->failed || tw_fail(error, "%s", digester->error.text);
    tw_digester_free(digester);
    return fine;
}

static void pack(void *context, struct tw_buffer *out)
{
    const struct tw_digest *digest = context;
    for (size_t i = 0; i < digest->subjects.count; i++)
        tw_buffer_put_signed(out, digest->longest[i]);
    for (size_t i = 0; i < digest->trace->catalog.locations.count; i++)
        tw_buffer_put_varint(out, digest->traits[i]);
    for (size_t i = 0; i < TW_CHANNEL_BUCKETS; i++) {
        tw_buffer_put_varint(out, digest->buckets[i].sends);
        tw_buffer_put_varint(out, digest->buckets[i].receives);
    }
}

static bool unpack(void *context, struct tw_cursor *packed)
{
    struct tw_digest *digest = context;
    for (size_t i = 0; i < digest->subjects.count; i++) {
        const int64_t longest = tw_cursor_signed(packed);
        digest->longest[i] = TW_MAX(digest->longest[i], longest);
    }
    for (size_t i = 0; i < digest->trace->catalog.locations.count; i++)
        digest->traits[i] |= (uint8_t)tw_cursor_varint(packed);
    for (size_t i = 0; i < TW_CHANNEL_BUCKETS; i++) {
        digest->buckets[i].sends += tw_cursor_varint(packed);
        digest->buckets[i].receives += tw_cursor_varint(packed);
    }
    return true;
}

static bool check_condition(const struct tw_digest *digest, struct tw_error *error)
{
    struct tw_fields fields = {.trace = digest->trace};
    uint32_t node = 0;
    const bool fine = !digest->condition ||
                      tw_fields_parse(&fields, digest->condition, &node, error) ||
                      tw_fail_within(error, "--where");
    tw_fields_free(&fields);
    return fine;
}

bool tw_digest_start(struct tw_digest *digest, struct tw_pass *pass, struct tw_error *error)
{
    const struct tw_catalog *catalog = &digest->trace->catalog;
    if (!check_condition(digest, error))
        return false;
    if (!tw_subjects_start(&digest->subjects, catalog))
        return tw_fail_memory(error);
    digest->longest = calloc(digest->subjects.count, sizeof *digest->longest);
    digest->traits = calloc(catalog->locations.count + 1, sizeof *digest->traits);
    digest->buckets = calloc(TW_CHANNEL_BUCKETS, sizeof *digest->buckets);
    if (!digest->longest || !digest->traits || !digest->buckets)
        return tw_fail_memory(error);
    digest->spill = tw_spill_new(catalog->locations.count, error);
    const struct tw_observer observer = {
        .context = digest,
        .needs_order = true,
        .window = TW_WHOLE_TRACE,
        .hire = hire,
        .start_chunk = tw_digester_start_chunk,
        .records = tw_digester_take,
        .end_location = tw_digester_end_location,
        .retire = retire,
        .pack = pack,
        .unpack = unpack,
        .spill = digest->spill,
    };
    return digest->spill && tw_pass_add(pass, observer, error);
}

void tw_digest_free(struct tw_digest *digest)
{
    tw_subjects_free(&digest->subjects);
    tw_spill_free(digest->spill);
    free(digest->longest);
    free(digest->traits);
    free(digest->buckets);
}
