/* The stored form of steps. It never leaves the analysis that wrote it, and so is trusted. */
#include "analysis/waits/step.h"

#include <string.h>

enum {
    STEP_NUMBERS_MAX = 16,
    DEFINES = TW_NICKNAMES,
    SIZE_UNKNOWN = UINT8_MAX,
};

/* Those of a message come behind its channel's. */
static const uint8_t value_counts[TW_ACTS] = {
    [TW_ACT_SEND] = 2,     [TW_ACT_POST] = 1,   [TW_ACT_RECEIVE] = 1,    [TW_ACT_PROBE] = 0,
    [TW_ACT_COMPLETE] = 1, [TW_ACT_FORGET] = 1, [TW_ACT_COLLECTIVE] = 5, [TW_ACT_PHASE] = 1,
    [TW_ACT_TEAM] = 3,     [TW_ACT_GIVE] = 3,   [TW_ACT_TAKE] = 3,
};

void tw_step_free(struct tw_step *step)
{
    TW_FREE(&step->spent);
    TW_FREE(&step->operations);
}

void tw_block_open(struct tw_buffer *block, int64_t time)
{
    tw_buffer_put(block, &time, sizeof time);
}

void tw_block_close(struct tw_buffer *block, int64_t time)
{
    tw_buffer_put(block, &time, sizeof time);
}

void tw_operation_patch(uint8_t act, const uint64_t *channel, uint8_t patch[TW_PATCH_BYTES])
{
    *patch++ = act;
    *patch++ = DEFINES;
    for (size_t i = 0; i < TW_MESSAGE_CHANNEL_VALUES; i++) {
        for (unsigned place = 0; place < TW_VARINT_BYTES_MAX; place++)
            *patch++ = (uint8_t)((channel[i] >> 7 * place & 0x7F) |
                                 (place + 1 < TW_VARINT_BYTES_MAX ? 0x80 : 0));
    }
}

static uint8_t *put_operation(uint8_t *out, const struct tw_operation *operation, int64_t enter,
                              bool is_early)
{
    const unsigned act = operation->act % TW_ACT_VOID;
    const uint64_t *values = operation->values;
    if (operation->is_open) {
        tw_operation_patch(operation->act, values, out);
        out += TW_PATCH_BYTES;
    } else {
        *out++ = operation->act;
        if (act <= TW_ACT_PROBE)
            *out++ = operation->nickname | (operation->defines ? DEFINES : 0);
        for (size_t i = 0; i < TW_MESSAGE_CHANNEL_VALUES && operation->defines; i++)
            out = tw_varint_write(out, values[i]);
    }
    values += act <= TW_ACT_PROBE ? TW_MESSAGE_CHANNEL_VALUES : 0;
    for (size_t i = 0; i < value_counts[act]; i++)
        out = tw_varint_write(out, values[i]);
    if (!is_early)
        return tw_varint_write(out, (uint64_t)(operation->time - enter));
    out = tw_varint_write(out, (uint64_t)(enter - operation->entered));
    out = tw_varint_write(out, (uint64_t)operation->between);
    out = tw_varint_write(out, operation->cost_ps);
    return tw_varint_write(out, (uint64_t)(operation->time - operation->entered));
}

void tw_step_put(struct tw_buffer *block, struct tw_step *step)
{
    const size_t numbers =
        STEP_NUMBERS_MAX + 2 * step->spent.count + (TW_ACT_VALUES_MAX + 5) * step->operations.count;
    uint8_t *out = tw_buffer_room(block, numbers * TW_VARINT_BYTES_MAX);
    if (!out)
        return;
    uint8_t *size = out++;
    out = tw_varint_write(out, (uint64_t)(step->exit - step->start));
    *out++ = (uint8_t)step->flags;
    out = tw_varint_write(out, (uint64_t)(step->exit - step->enter));
    out = tw_varint_write(out, step->call);
    out = tw_varint_write(out, step->caller);
    out = tw_varint_write(out, step->clock_error);
    if (step->flags & TW_STEP_COSTS) {
        out = tw_varint_write(out, step->work_cost_ps);
        out = tw_varint_write(out, step->call_cost_ps);
    }
    if (step->flags & TW_STEP_RECORDS) {
        out = tw_varint_write(out, step->records.before);
        out = tw_varint_write(out, step->records.early);
        out = tw_varint_write(out, step->records.late);
    }
    if (step->flags & TW_STEP_EARLY) {
        out = tw_varint_write(out, step->early);
        out = tw_varint_write(out, step->between);
    }
    out = tw_varint_write(out, step->spent.count);
    for (size_t i = 0; i < step->spent.count; i++) {
        out = tw_varint_write(out, step->spent.items[i].subject);
        out = tw_varint_write(out, (uint64_t)step->spent.items[i].ticks);
    }
    out = tw_varint_write(out, step->operations.count);
    for (size_t i = 0; i < step->operations.count; i++) {
        step->operations.items[i].offset = (size_t)(out - block->bytes);
        out = put_operation(out, &step->operations.items[i], step->enter, i < step->early);
    }
    *size = (uint8_t)TW_MIN(out - size, SIZE_UNKNOWN);
    block->size = (size_t)(out - block->bytes);
}

static inline uint64_t take(const uint8_t **at)
{
    uint64_t value = *(*at)++;
    if (value < 0x80)
        return value;
    value &= 0x7F;
    for (unsigned shift = 7;; shift += 7) {
        const uint64_t byte = *(*at)++;
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
}

static inline const uint8_t *take_operations(const uint8_t *at, size_t count, struct tw_step *step)
{
    struct tw_operation *operation = step->operations.items;
    const int64_t enter = step->enter;
    step->operations.count = count;
    for (; count > 0; count--, operation++) {
        const unsigned act = *at % TW_ACT_VOID;
        uint64_t *values = operation->values;
        operation->act = *at++;
        if (act <= TW_ACT_PROBE) {
            const uint8_t name = *at++;
            operation->nickname = name % DEFINES;
            operation->defines = name >= DEFINES;
            for (size_t i = 0; i < TW_MESSAGE_CHANNEL_VALUES && name >= DEFINES; i++)
                values[i] = take(&at);
            values += TW_MESSAGE_CHANNEL_VALUES;
        }
        for (const uint64_t *end = values + value_counts[act]; values < end; values++)
            *values = take(&at);
        operation->entered = enter;
        if (operation < step->operations.items + step->early) {
            operation->entered -= (int64_t)take(&at);
            operation->between = (int64_t)take(&at);
            operation->cost_ps = take(&at);
        }
        operation->time = operation->entered + (int64_t)take(&at);
    }
    return at;
}

static bool take_step(struct tw_step_reader *reader, struct tw_step *step)
{
    const uint8_t *at = reader->at + 1;
    step->start = reader->time;
    reader->time = step->exit = step->start + (int64_t)take(&at);
    step->flags = *at++;
    step->enter = step->exit - (int64_t)take(&at);
    step->call = (uint32_t)take(&at);
    step->caller = (uint32_t)take(&at);
    step->clock_error = (uint32_t)take(&at);
    step->work_cost_ps = step->flags & TW_STEP_COSTS ? take(&at) : 0;
    step->call_cost_ps = step->flags & TW_STEP_COSTS ? take(&at) : 0;
    if (step->flags & TW_STEP_RECORDS) {
        step->records.before = take(&at);
        step->records.early = take(&at);
        step->records.late = take(&at);
    }
    step->early = step->flags & TW_STEP_EARLY ? (uint32_t)take(&at) : 0;
    step->between = step->flags & TW_STEP_EARLY ? (uint32_t)take(&at) : 0;
    const size_t subjects = (size_t)take(&at);
    if (!TW_RESERVE(&step->spent, subjects))
        return false;
    step->spent.count = subjects;
    for (size_t i = 0; i < subjects; i++) {
        step->spent.items[i].subject = (uint32_t)take(&at);
        step->spent.items[i].ticks = (int64_t)take(&at);
    }
    const size_t operations = (size_t)take(&at);
    if (!TW_RESERVE(&step->operations, operations + 1))
        return false;
    reader->at = take_operations(at, operations, step);
    return true;
}

/* The block has a step that does not end before the time. */
static void pass_over(struct tw_step_reader *reader, int64_t from)
{
    while (*reader->at != SIZE_UNKNOWN) {
        const uint8_t *at = reader->at + 1;
        const int64_t exit = reader->time + (int64_t)take(&at);
        if (exit >= from)
            return;
        reader->time = exit;
        reader->at += *reader->at;
    }
}

static bool load_block(struct tw_step_reader *reader, struct tw_error *error)
{
    if (!tw_spill_get(reader->spill, reader->location, reader->next_block++, &reader->block, error))
        return false;
    reader->at = reader->block.bytes + sizeof reader->time;
    reader->end = reader->block.bytes + reader->block.size - sizeof reader->time;
    memcpy(&reader->time, reader->block.bytes, sizeof reader->time);
    memcpy(&reader->block_end_time, reader->end, sizeof reader->time);
    return true;
}

bool tw_step_read(struct tw_step_reader *reader, int64_t from, struct tw_step *step, bool *has_step,
                  struct tw_error *error)
{
    while (reader->at == reader->end || reader->block_end_time < from) {
        *has_step = reader->next_block < tw_spill_count_blocks(reader->spill, reader->location);
        if (!*has_step)
            return true;
        if (!load_block(reader, error))
            return false;
    }
    *has_step = true;
    if (reader->time < from)
        pass_over(reader, from);
    return take_step(reader, step) || tw_fail_memory(error);
}
