#include "analysis/pass/gather.h"

/* Damage is found only by whoever reads it. */
static void pack_damage(void *context, struct tw_buffer *out)
{
    const struct tw_trace *trace = context;
    for (size_t i = 0; i < trace->chunks.count; i++) {
        if (trace->chunks.items[i].damaged)
            tw_buffer_put_varint(out, i);
    }
}

static bool unpack_damage(void *context, struct tw_cursor *packed)
{
    struct tw_trace *trace = context;
    while (packed->left > 0) {
        const uint64_t chunk = tw_cursor_varint(packed);
        if (chunk < trace->chunks.count)
            trace->chunks.items[chunk].damaged = true;
    }
    return true;
}

static bool gather(const struct tw_observer *observer, struct tw_team *team,
                   struct tw_buffer *packed, struct tw_error *error)
{
    if (team->member > 0) {
        packed->size = 0;
        observer->pack(observer->context, packed);
        if (packed->failed)
            return tw_fail_memory(error);
        tw_team_send(team, packed->bytes, packed->size);
    }
    for (int member = 1; member < team->size && team->member == 0; member++) {
        if (!tw_team_receive(team, member, packed))
            return tw_fail_memory(error);
        struct tw_cursor cursor = tw_cursor_over(packed->bytes, packed->size);
        if (!observer->unpack(observer->context, &cursor))
            return tw_fail_memory(error);
        if (cursor.failed)
            return tw_fail(error, "rank %d sent results that make no sense; is it another version?",
                           member);
    }
    return true;
}

bool tw_pass_gather(struct tw_pass *pass, struct tw_error *error)
{
    const struct tw_observer damage = {
        .context = pass->trace, .pack = pack_damage, .unpack = unpack_damage};
    struct tw_buffer packed = {0};
    bool fine = gather(&damage, pass->team, &packed, error);
    for (size_t i = 0; i < pass->observers.count && fine; i++) {
        const struct tw_observer *observer = &pass->observers.items[i];
        fine = (!observer->pack || gather(observer, pass->team, &packed, error)) &&
               (!observer->spill || tw_spill_gather(observer->spill, pass->team, error));
    }
    tw_buffer_free(&packed);
    return fine;
}
