#include "analysis/charts/traffic.h"

#include "analysis/charts/ruler.h"

struct worker {
    const struct tw_traffic *traffic;
    const struct tw_chunk_head *head;
    struct tw_pairs pairs;
};

static uint64_t add_at_most(uint64_t sum, uint64_t more)
{
    return sum + TW_MIN(more, UINT64_MAX - sum);
}

static void free_pairs(struct tw_pairs *pairs)
{
    tw_interner_free(&pairs->keys);
    TW_FREE(&pairs->list);
}

static void add_pair(struct tw_pairs *pairs, struct tw_pair part, unsigned shift)
{
    const uint64_t key[] = {part.job, part.sender >> shift, part.receiver >> shift};
    const uint32_t number = tw_intern(&pairs->keys, key, sizeof key);
    if (number == TW_NONE || !TW_EXTEND(&pairs->list, (size_t)number + 1)) {
        pairs->has_failed = true;
        return;
    }
    struct tw_pair *pair = &pairs->list.items[number];
    *pair = (struct tw_pair){key[0], key[1], key[2], pair->messages + part.messages,
                             add_at_most(pair->bytes, part.bytes)};
}

/* The part's bins are no wider than the sum's. */
static void absorb(struct tw_pairs *sum, struct tw_pairs *part)
{
    for (size_t i = 0; i < part->list.count; i++)
        add_pair(sum, part->list.items[i], sum->shift - part->shift);
    sum->unaddressed += part->unaddressed;
    sum->has_failed |= part->has_failed;
    free_pairs(part);
}

static void admit_parties(struct tw_pairs *pairs, uint64_t parties)
{
    if (parties <= pairs->parties)
        return;
    struct tw_pairs wider = {pairs->bins_max, pairs->shift, .parties = parties};
    while (wider.bins_max > 0 && (parties - 1) >> wider.shift >= wider.bins_max)
        wider.shift++;
    pairs->parties = parties;
    if (wider.shift > pairs->shift) {
        absorb(&wider, pairs);
        *pairs = wider;
    }
}

static void add_message(struct tw_pairs *pairs, struct tw_pair message)
{
    admit_parties(pairs, TW_MAX(message.sender, message.receiver) + 1);
    add_pair(pairs, message, pairs->shift);
}

static void add_send(struct worker *worker, const struct tw_event *send)
{
    const struct tw_catalog *catalog = &worker->traffic->trace->catalog;
    const uint64_t communicator = tw_event_value(send, TW_MESSAGE_COMMUNICATOR);
    const int64_t receiver = tw_unzigzag(tw_event_value(send, TW_MESSAGE_RECEIVER));
    int64_t sender = tw_unzigzag(tw_event_value(send, TW_MESSAGE_SENDER));
    if (sender < 0)
        sender = tw_traffic_party(worker->traffic, worker->head->location);
    if (sender < 0 || receiver < 0) {
        worker->pairs.unaddressed++;
        return;
    }
    const uint32_t job = communicator < catalog->communicators.count
                             ? catalog->communicators.items[communicator].job
                             : 0;
    add_message(&worker->pairs, (struct tw_pair){job, (uint64_t)sender, (uint64_t)receiver, 1,
                                                 tw_event_value(send, TW_MESSAGE_BYTES)});
}

static void start_chunk(void *context, size_t chunk, const struct tw_stack *open)
{
    struct worker *worker = context;
    (void)open;
    worker->head = &worker->traffic->trace->chunks.items[chunk].head;
}

static void take_records(void *context, const struct tw_event *records, size_t count)
{
    struct worker *worker = context;
    for (size_t i = 0; i < count && worker->head->message_events > 0; i++) {
        if (records[i].kind == TW_KIND_SEND &&
            tw_window_meets(worker->traffic->window, records[i].time, records[i].time))
            add_send(worker, &records[i]);
    }
}

static void *hire(void *context, struct tw_visitor *visitor)
{
    const struct tw_traffic *traffic = context;
    struct worker *worker = calloc(1, sizeof *worker);
    (void)visitor;
    if (worker)
        *worker = (struct worker){.traffic = traffic, .pairs.bins_max = traffic->bins_max};
    return worker;
}

static bool retire(void *context, void *retiring, struct tw_error *error)
{
    struct tw_traffic *traffic = context;
    struct worker *worker = retiring;
    admit_parties(&traffic->pairs, worker->pairs.parties);
    absorb(&traffic->pairs, &worker->pairs);
    free(worker);
    return !traffic->pairs.has_failed || tw_fail_memory(error);
}

int64_t tw_traffic_party(const struct tw_traffic *traffic, uint32_t location)
{
    if (traffic->order)
        return traffic->party_of.items[location];
    return tw_location_shown_rank(&traffic->trace->catalog.locations.items[location]);
}

static void take_message(void *context, const struct tw_message *message)
{
    struct tw_traffic *traffic = context;
    const uint32_t *party_of = traffic->party_of.items;
    if (!tw_window_meets(traffic->window, message->sent, message->sent))
        return;
    add_message(&traffic->pairs, (struct tw_pair){0, party_of[message->sender],
                                                  party_of[message->receiver], 1, message->bytes});
    traffic->pairs.unaddressed -= traffic->pairs.unaddressed > 0;
}

bool tw_traffic_start(struct tw_traffic *traffic, struct tw_pass *pass, struct tw_error *error)
{
    const struct tw_trace *trace = pass->trace;
    bool needs_matching = tw_trace_totals(trace).message_events > 0;
    for (size_t i = 0; i < trace->catalog.locations.count; i++)
        needs_matching &= trace->catalog.locations.items[i].rank < 0;
    traffic->trace = trace;
    traffic->pairs.bins_max = traffic->bins_max;
    if (needs_matching) {
        const struct tw_waits_settings replay = {.window = TW_WHOLE_TRACE,
                                                 .listener = {traffic, .message = take_message}};
        traffic->waits = tw_waits_start(pass, &replay, error);
    }
    const struct tw_observer observer = {.context = traffic,
                                         .window = traffic->window,
                                         .hire = hire,
                                         .start_chunk = start_chunk,
                                         .records = take_records,
                                         .retire = retire};
    return (!needs_matching || traffic->waits) && tw_pass_add(pass, observer, error);
}

/* Starts again, with every send unaddressed until its message is matched. */
static bool count_by_location(struct tw_traffic *traffic, struct tw_error *error)
{
    const struct tw_catalog *catalog = &traffic->trace->catalog;
    uint64_t sends = traffic->pairs.unaddressed;
    for (size_t i = 0; i < traffic->pairs.list.count; i++)
        sends += traffic->pairs.list.items[i].messages;
    free_pairs(&traffic->pairs);
    traffic->pairs = (struct tw_pairs){.bins_max = traffic->bins_max, .unaddressed = sends};
    if (!TW_EXTEND(&traffic->party_of, catalog->locations.count))
        return tw_fail_memory(error);
    traffic->order = tw_catalog_location_order(catalog);
    if (!traffic->order)
        return tw_fail_memory(error);
    for (uint32_t party = 0; party < catalog->locations.count; party++)
        traffic->party_of.items[traffic->order[party]] = party;
    return tw_waits_finish(traffic->waits, error) != NULL;
}

static int compare_pairs(const void *left, const void *right)
{
    const struct tw_pair *a = left;
    const struct tw_pair *b = right;
    if (a->job != b->job)
        return TW_COMPARE(a->job, b->job);
    return a->sender != b->sender ? TW_COMPARE(a->sender, b->sender)
                                  : TW_COMPARE(a->receiver, b->receiver);
}

bool tw_traffic_finish(struct tw_traffic *traffic, struct tw_error *error)
{
    if (traffic->waits && traffic->pairs.unaddressed > 0 && !count_by_location(traffic, error))
        return false;
    for (uint32_t i = 0; i < traffic->trace->catalog.locations.count; i++)
        admit_parties(&traffic->pairs, (uint64_t)tw_traffic_party(traffic, i) + 1);
    TW_SORT(&traffic->pairs.list, compare_pairs);
    return !traffic->pairs.has_failed || tw_fail_memory(error);
}

void tw_traffic_free(struct tw_traffic *traffic)
{
    if (traffic->waits)
        tw_waits_free(traffic->waits);
    free_pairs(&traffic->pairs);
    free(traffic->order);
    TW_FREE(&traffic->party_of);
}
