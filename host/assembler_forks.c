/* Where control jumps: what a fork's child inherits, and what a longjmp leaves. */
#include "host/assembler_parts.h"

/* A child's events wait this long, in the trace's time, for its parent's fork to arrive. */
static const int64_t fork_patience_ns = 500000000;

void tw_assembler_add_fork(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                           int64_t global_ns, uint64_t serial)
{
    const struct tw_stack *stack = tw_assembler_stack(assembler, stream);
    struct tw_assembler_fork fork = {serial, global_ns, {0}};
    if (!TW_EXTEND(&fork.open_points, stack->count) || !TW_PUSH(&stream->forks, fork)) {
        TW_FREE(&fork.open_points);
        assembler->failed = true;
    }
    for (size_t i = 0; i < fork.open_points.count; i++)
        fork.open_points.items[i] = stack->items[i].point;
}

void tw_assembler_add_anchor(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                             int64_t global_ns, uint64_t token)
{
    const uint64_t key[] = {tw_assembler_port(assembler, stream), token};
    const uint32_t index = tw_intern(&assembler->anchor_keys, key, sizeof key);
    if (index == TW_NONE || !TW_EXTEND(&assembler->anchors, (size_t)index + 1))
        assembler->failed = true;
    else
        assembler->anchors.items[index] =
            (struct tw_assembler_anchor){global_ns, tw_assembler_stack(assembler, stream)->count};
}

/* Ends what began after the anchor. A child may jump to an anchor of its parent's; inherited
 * activities have lost their times, so there the depth decides. */
void tw_assembler_unwind(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                         int64_t global_ns, uint64_t token)
{
    uint32_t port = tw_assembler_port(assembler, stream);
    uint32_t index = TW_NONE;
    bool is_own = true;
    while (port != TW_NONE && assembler->streams.items[port].seen) {
        const uint64_t key[] = {port, token};
        index = tw_interner_find(&assembler->anchor_keys, key, sizeof key);
        if (index != TW_NONE)
            break;
        port = assembler->streams.items[port].owner.parent_port;
        is_own = false;
    }
    if (index >= assembler->anchors.count)
        return;
    const struct tw_assembler_anchor anchor = assembler->anchors.items[index];
    const struct tw_stack *stack = tw_assembler_stack(assembler, stream);
    for (size_t depth = stack->count; depth > 0; depth--) {
        const struct tw_frame frame = stack->items[depth - 1];
        if (is_own ? frame.begin <= anchor.global_ns : depth <= anchor.depth)
            break;
        tw_assembler_append(
            assembler, stream,
            (struct tw_event){.time = global_ns, .kind = TW_KIND_END, .point = frame.point});
    }
}

/* The fork that made this stream, or one of its parent's after that; NULL if neither has come. */
static struct tw_assembler_fork *find_fork(const struct tw_assembler *assembler,
                                           const struct tw_assembler_stream *stream)
{
    const struct tw_assembler_stream *parent = &assembler->streams.items[stream->owner.parent_port];
    size_t at = parent->forks.count;
    while (at > 0 && parent->forks.items[at - 1].serial >= stream->owner.parent_fork)
        at--;
    return at < parent->forks.count ? &parent->forks.items[at] : NULL;
}

static void begin_child(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                        struct tw_assembler_fork *fork)
{
    stream->begun = true;
    if (fork && fork->serial == stream->owner.parent_fork) {
        for (size_t i = 0; i < fork->open_points.count; i++)
            tw_assembler_append(assembler, stream,
                                (struct tw_event){.time = TW_MIN(fork->global_ns, stream->first_ns),
                                                  .kind = TW_KIND_INHERIT,
                                                  .point = fork->open_points.items[i]});
        TW_FREE(&fork->open_points);
    }
    struct tw_batch batch = {0};
    struct tw_cursor waiting = tw_cursor_over(stream->waiting.bytes, stream->waiting.size);
    assembler->failed |= stream->waiting.failed;
    while (waiting.left > 0 && !assembler->failed) {
        assembler->failed |= !tw_batch_read(&waiting, &batch);
        tw_assembler_add_events(assembler, stream, &batch);
    }
    tw_batch_free(&batch);
    tw_buffer_free(&stream->waiting);
}

/* A child's events can come first when it is on another board than its parent. */
void tw_assembler_begin_children(struct tw_assembler *assembler, bool at_end)
{
    size_t kept = 0;
    for (size_t i = 0; i < assembler->waiting_ports.count; i++) {
        const uint32_t port = assembler->waiting_ports.items[i];
        struct tw_assembler_stream *stream = &assembler->streams.items[port];
        struct tw_assembler_fork *fork = find_fork(assembler, stream);
        if (fork || at_end || assembler->latest_ns - stream->first_ns > fork_patience_ns)
            begin_child(assembler, stream, fork);
        else
            assembler->waiting_ports.items[kept++] = port;
    }
    assembler->waiting_ports.count = kept;
}

/* Waiting ports are kept in order, so that a parent begins before its child. */
bool tw_assembler_await_parent(struct tw_assembler *assembler, uint32_t port)
{
    if (!TW_PUSH(&assembler->waiting_ports, port))
        return false;
    uint32_t *ports = assembler->waiting_ports.items;
    size_t at = assembler->waiting_ports.count - 1;
    for (; at > 0 && ports[at - 1] > port; at--)
        ports[at] = ports[at - 1];
    ports[at] = port;
    return true;
}
