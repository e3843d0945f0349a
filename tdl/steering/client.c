#include "tdl/steering/client.h"

#include "base/map.h"
#include "tdl/decoding.h"
#include "tdl/metrics/client.h"
#include "tdl/steering/protocol.h"

#include <math.h>
#include <poll.h>

enum {
    ANSWER_MS = 30000,
    FAREWELL_MS = 2000,
    MESSAGE_BYTES_MAX = 1 << 20,
};

struct tw_steering {
    struct tw_metrics_link link;
    TW_VECTOR(struct tw_instrument *) instruments;
    struct tw_map by_id;
    struct tw_interner texts;
    TW_VECTOR(struct tw_steering_news) news;
    size_t given;
    uint64_t commands;
    bool has_heard_end;
    const char *answer; /* NULL while one is awaited */
};

static const char *take_text(struct tw_steering *steering, struct tw_cursor *message)
{
    const uint32_t number = tw_read_interned(message, &steering->texts);
    steering->link.is_broken |= number == TW_NONE;
    return number == TW_NONE ? "" : steering->texts.keys.items[number].bytes;
}

static void tell(struct tw_steering *steering, struct tw_steering_news news)
{
    steering->link.is_broken |= !TW_PUSH(&steering->news, news);
}

static void take_instrument(struct tw_steering *steering, uint64_t id, struct tw_cursor *message)
{
    struct tw_instrument *instrument = calloc(1, sizeof *instrument);
    if (!instrument || !TW_PUSH(&steering->instruments, instrument)) {
        free(instrument);
        steering->link.is_broken = true;
        return;
    }
    instrument->id = id;
    instrument->process = tw_cursor_varint(message);
    const char **const texts[] = {&instrument->name, &instrument->tags, &instrument->labels,
                                  &instrument->host};
    for (size_t i = 0; i < TW_COUNT(texts); i++)
        *texts[i] = take_text(steering, message);
    tw_cursor_copy(message, &instrument->declaration, sizeof instrument->declaration);
    instrument->value = tw_take_real(message);
    steering->link.is_broken |=
        !tw_map_add(&steering->by_id, &(struct tw_map_key){{id}}, instrument);
    tell(steering,
         (struct tw_steering_news){TW_STEERING_APPEARED, instrument, .value = instrument->value});
}

static void take_message(struct tw_steering *steering, struct tw_cursor *message)
{
    const uint64_t type = tw_cursor_varint(message);
    if (type == TW_TOLD_DONE) {
        steering->answer = take_text(steering, message);
        return;
    }
    if (type == TW_TOLD_END) {
        steering->has_heard_end = true;
        return;
    }
    const uint64_t id = tw_cursor_varint(message);
    struct tw_steering_news news = {.instrument =
                                        tw_map_find(&steering->by_id, &(struct tw_map_key){{id}})};
    if (!news.instrument) {
        if (type == TW_TOLD_APPEARED)
            take_instrument(steering, id, message);
    } else if (type == TW_TOLD_SAMPLES) {
        news.kind = TW_STEERING_SAMPLE;
        for (news.lost = tw_cursor_varint(message); message->left > 0; news.lost = 0) {
            news.time_ns = tw_cursor_signed(message);
            news.value = tw_take_real(message);
            tell(steering, news);
        }
    } else if (type == TW_TOLD_GONE) {
        news.kind = TW_STEERING_GONE;
        tell(steering, news);
    } else if (type >= TW_TOLD_CHANGED && type <= TW_TOLD_REFUSED) {
        news.kind = type == TW_TOLD_CHANGED   ? TW_STEERING_CHANGED
                    : type == TW_TOLD_PENDING ? TW_STEERING_PENDING
                                              : TW_STEERING_REFUSED;
        news.command = tw_cursor_varint(message);
        news.time_ns = tw_cursor_signed(message);
        news.value = tw_take_real(message);
        news.reason = take_text(steering, message);
        tell(steering, news);
    }
}

static bool has_ended(const struct tw_steering *steering)
{
    return steering->link.is_broken || steering->link.is_dry;
}

/* False if a signal has come. */
static bool exchange(struct tw_steering *steering, int timeout_ms)
{
    struct tw_metrics_link *link = &steering->link;
    struct pollfd wanted = {link->descriptor, tw_link_unsent(link) > 0 ? POLLIN | POLLOUT : POLLIN,
                            0};
    if (!has_ended(steering) && poll(&wanted, 1, timeout_ms) < 0)
        return false;
    tw_link_exchange(link);
    for (struct tw_cursor message; tw_link_next_message(link, MESSAGE_BYTES_MAX, &message);) {
        take_message(steering, &message);
        link->is_broken |= message.failed;
    }
    return true;
}

static void send_now(struct tw_steering *steering)
{
    tw_link_end_message(&steering->link);
    exchange(steering, 0);
}

static bool ask(struct tw_steering *steering, struct tw_error *error)
{
    steering->answer = NULL;
    send_now(steering);
    for (const int64_t end_ms = tw_monotonic_ms() + ANSWER_MS;
         !steering->answer && !has_ended(steering) && tw_monotonic_ms() < end_ms;)
        exchange(steering, (int)TW_MAX(end_ms - tw_monotonic_ms(), 0));
    if (!steering->answer)
        return tw_fail(error, "the recording gave no answer; it may have ended");
    return !*steering->answer || tw_fail(error, "%s", steering->answer);
}

struct tw_steering *tw_steering_over(int descriptor)
{
    struct tw_steering *steering = calloc(1, sizeof *steering);
    if (steering)
        steering->link.descriptor = descriptor;
    else
        tw_metrics_link_close(&(struct tw_metrics_link){.descriptor = descriptor});
    return steering;
}

/* A recording makes its key before it listens. */
struct tw_steering *tw_steering_open(const char *name, const char *key_path,
                                     const struct tw_live_options *options, struct tw_error *error)
{
    char key[TW_STEERING_KEY_BYTES + 1] = "";
    const int descriptor = tw_reach_recording(TW_STEERING_SOCKET, name, options, error);
    struct tw_steering *steering = descriptor < 0 ? NULL : tw_steering_over(descriptor);
    bool fine = descriptor >= 0 && (steering || tw_fail_memory(error)) &&
                (!key_path || tw_steering_key_load(key_path, false, key, error));
    if (fine) {
        struct tw_buffer *message = tw_link_begin_message(&steering->link, TW_WISH_HELLO);
        tw_buffer_put_varint(message, TW_STEERING_PROTOCOL);
        tw_buffer_put_text(message, key);
        fine = ask(steering, error);
    }
    if (fine)
        return steering;
    tw_steering_close(steering, true);
    return NULL;
}

void tw_steering_close(struct tw_steering *steering, bool lets_go)
{
    if (!steering)
        return;
    if (!lets_go) {
        tw_link_begin_message(&steering->link, TW_WISH_LEAVE);
        send_now(steering);
    }
    /* To close with news unread could take the last message along, so the recording hangs up. */
    for (const int64_t end_ms = tw_monotonic_ms() + FAREWELL_MS;
         !lets_go && !has_ended(steering) && tw_monotonic_ms() < end_ms;)
        exchange(steering, FAREWELL_MS);
    tw_metrics_link_close(&steering->link);
    for (size_t i = 0; i < steering->instruments.count; i++)
        free(steering->instruments.items[i]);
    TW_FREE(&steering->instruments);
    TW_FREE(&steering->news);
    tw_map_free(&steering->by_id);
    tw_interner_free(&steering->texts);
    free(steering);
}

bool tw_steering_find(struct tw_steering *steering, const char *tags, struct tw_error *error)
{
    if (tags && strlen(tags) >= TW_STEERING_TEXT_BYTES)
        return tw_fail(error, "tags have up to %d bytes", TW_STEERING_TEXT_BYTES - 1);
    tw_buffer_put_text(tw_link_begin_message(&steering->link, TW_WISH_FIND), tags ? tags : "");
    return ask(steering, error);
}

size_t tw_steering_count(const struct tw_steering *steering)
{
    return steering->instruments.count;
}

struct tw_instrument *tw_steering_at(const struct tw_steering *steering, size_t index)
{
    return steering->instruments.items[index];
}

void tw_steering_attach(struct tw_steering *steering, struct tw_instrument *sensor, bool is_wanted)
{
    if (sensor->is_attached == is_wanted)
        return;
    sensor->is_attached = is_wanted;
    struct tw_buffer *message = tw_link_begin_message(&steering->link, TW_WISH_ATTACH);
    tw_buffer_put_varint(message, sensor->id);
    tw_buffer_put_varint(message, is_wanted);
    send_now(steering);
}

uint64_t tw_steering_set(struct tw_steering *steering, const struct tw_instrument *actuator,
                         double value)
{
    struct tw_buffer *message = tw_link_begin_message(&steering->link, TW_WISH_SET);
    tw_buffer_put_varint(message, actuator->id);
    tw_buffer_put_varint(message, ++steering->commands);
    tw_put_real(message, value);
    send_now(steering);
    return steering->commands;
}

bool tw_steering_next(struct tw_steering *steering, int timeout_ms, struct tw_steering_news *news)
{
    const int64_t end_ms = tw_monotonic_ms() + timeout_ms;
    if (steering->given == steering->news.count)
        steering->given = steering->news.count = 0;
    for (bool has_time = true; has_time && steering->news.count == 0 && !has_ended(steering);)
        has_time =
            exchange(steering, timeout_ms < 0 ? -1 : (int)TW_MAX(end_ms - tw_monotonic_ms(), 0)) &&
            (timeout_ms < 0 || tw_monotonic_ms() < end_ms);
    if (steering->news.count == 0)
        return false;
    *news = steering->news.items[steering->given++];
    if (news->kind == TW_STEERING_SAMPLE || news->kind == TW_STEERING_CHANGED)
        news->instrument->value = news->value;
    news->instrument->is_gone |= news->kind == TW_STEERING_GONE;
    return true;
}

bool tw_steering_is_over(const struct tw_steering *steering)
{
    return has_ended(steering) && steering->given == steering->news.count;
}

bool tw_steering_has_broken_off(const struct tw_steering *steering)
{
    return tw_steering_is_over(steering) && !steering->has_heard_end;
}

int tw_steering_descriptor(const struct tw_steering *steering)
{
    return steering->link.descriptor;
}
