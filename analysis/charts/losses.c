#include "analysis/charts/losses.h"

#include "analysis/charts/ruler.h"

struct worker {
    const struct tw_losses *losses;
    const struct tw_chunk_entry *chunk;
    uint64_t gaps;
    bool has_gap[TW_LOSS_SLOTS];
    bool is_touched[];
};

static void *hire(void *context, struct tw_visitor *visitor)
{
    const struct tw_losses *losses = context;
    (void)visitor;
    struct worker *worker = calloc(1, sizeof *worker + losses->is_touched.count * sizeof(bool));
    if (worker)
        worker->losses = losses;
    return worker;
}

static void start_chunk(void *context, size_t chunk, const struct tw_stack *open)
{
    struct worker *worker = context;
    (void)open;
    worker->chunk = &worker->losses->trace->chunks.items[chunk];
}

static void add_gap(struct worker *worker, const struct tw_event *gap)
{
    struct tw_window window = worker->losses->window;
    if (!tw_window_meets(window, gap->time, tw_event_end(gap)))
        return;
    window.to = TW_MAX(window.to, window.from + 1);
    const struct tw_ruler ruler = tw_ruler_of(window, TW_LOSS_SLOTS);
    const unsigned last = tw_ruler_column(&ruler, tw_event_end(gap));
    for (unsigned slot = tw_ruler_column(&ruler, gap->time); slot <= last; slot++)
        worker->has_gap[slot] = true;
    worker->gaps++;
    worker->is_touched[worker->chunk->head.location] = true;
}

static void take_records(void *context, const struct tw_event *records, size_t count)
{
    struct worker *worker = context;
    const struct tw_chunk_entry *chunk = worker->chunk;
    if (chunk->head.gaps == 0 && !chunk->damaged && !chunk->missing && !chunk->absent)
        return;
    for (const struct tw_event *record = records; record < records + count; record++) {
        if (record->kind == TW_KIND_GAP)
            add_gap(worker, record);
    }
}

static bool retire(void *context, void *retiring, struct tw_error *error)
{
    struct tw_losses *losses = context;
    struct worker *worker = retiring;
    (void)error;
    losses->gaps += worker->gaps;
    for (size_t slot = 0; slot < TW_LOSS_SLOTS; slot++)
        losses->has_gap[slot] |= worker->has_gap[slot];
    for (size_t i = 0; i < losses->is_touched.count; i++)
        losses->is_touched.items[i] |= worker->is_touched[i];
    free(worker);
    return true;
}

bool tw_losses_start(struct tw_losses *losses, struct tw_pass *pass, struct tw_window window,
                     struct tw_error *error)
{
    losses->trace = pass->trace;
    losses->window = window;
    if (!TW_EXTEND(&losses->is_touched, pass->trace->catalog.locations.count))
        return tw_fail_memory(error);
    const struct tw_observer observer = {.context = losses,
                                         .ignores_values = true,
                                         .window = window,
                                         .hire = hire,
                                         .start_chunk = start_chunk,
                                         .records = take_records,
                                         .retire = retire};
    return tw_pass_add(pass, observer, error);
}

size_t tw_losses_count_locations(const struct tw_losses *losses)
{
    size_t count = 0;
    for (size_t i = 0; i < losses->is_touched.count; i++)
        count += losses->is_touched.items[i];
    return count;
}

void tw_losses_free(struct tw_losses *losses)
{
    TW_FREE(&losses->is_touched);
}
