#include "host/libraries.h"

#include "base/wire/libraries.h"

#include <string.h>

static bool name_number(struct tw_libraries *libraries, uint32_t process,
                        enum tw_library_notice kind, uint64_t own, uint32_t shared)
{
    const uint64_t key[] = {process, kind, own};
    const uint32_t index = tw_intern(&libraries->own_numbers, key, sizeof key);
    if (shared == TW_NONE || index == TW_NONE ||
        !TW_EXTEND(&libraries->shared_numbers, (size_t)index + 1))
        return false;
    libraries->shared_numbers.items[index] = shared;
    return true;
}

static uint32_t shared_number(const struct tw_libraries *libraries, uint32_t process,
                              enum tw_library_notice kind, uint64_t own)
{
    while (process < libraries->processes.count) {
        const uint64_t key[] = {process, kind, own};
        const uint32_t index = tw_interner_find(&libraries->own_numbers, key, sizeof key);
        if (index < libraries->shared_numbers.count)
            return libraries->shared_numbers.items[index];
        process = libraries->processes.items[process].parent_plus_one - 1;
    }
    return TW_NONE;
}

/* A launcher may use a key again for a later job, or give none. So the nth process to come with a
 * key and a rank belongs to the nth job with that key. */
static bool read_rank(struct tw_libraries *libraries, uint32_t process, struct tw_cursor *notice,
                      struct tw_trace_writer *writer)
{
    const uint64_t key = tw_cursor_varint(notice);
    const uint32_t rank = tw_cursor_bounded(notice, INT32_MAX);
    const uint32_t size = notice->left > 0 ? tw_cursor_bounded(notice, INT32_MAX) : 0;
    const uint64_t seat_key[] = {key, rank};
    const uint32_t seat = tw_intern(&libraries->seats, seat_key, sizeof seat_key);
    if (seat == TW_NONE || !TW_EXTEND(&libraries->seat_uses, (size_t)seat + 1))
        return false;
    const uint64_t job_key[] = {key, libraries->seat_uses.items[seat]++};
    struct tw_library_process *member = &libraries->processes.items[process];
    member->job = tw_intern(&libraries->jobs, job_key, sizeof job_key);
    member->rank = rank;
    tw_define_rank(tw_trace_writer_definitions(writer),
                   (struct tw_rank){process, member->job, rank});
    if (member->job == TW_NONE || (member->job == libraries->awaited_ranks.count &&
                                   !TW_PUSH(&libraries->awaited_ranks, size)))
        return false;
    uint32_t *awaited = &libraries->awaited_ranks.items[member->job];
    *awaited -= *awaited > 0;
    return true;
}

static bool read_communicator(struct tw_libraries *libraries, uint32_t process,
                              struct tw_cursor *notice, struct tw_trace_writer *writer)
{
    const uint64_t own = tw_cursor_varint(notice);
    struct tw_communicator communicator = {.job = libraries->processes.items[process].job};
    const uint64_t key[] = {communicator.job, tw_cursor_varint(notice)};
    const size_t known = libraries->communicators.keys.count;
    const uint32_t shared = tw_intern(&libraries->communicators, key, sizeof key);
    communicator.first_group = tw_cursor_bounded(notice, INT32_MAX);
    TW_VECTOR(int32_t) members = {0};
    bool fine = name_number(libraries, process, TW_LIBRARY_COMMUNICATOR, own, shared);
    while (fine && notice->left > 0)
        fine = TW_PUSH(&members, (int32_t)tw_cursor_bounded(notice, INT32_MAX) - 1);
    communicator.members = members.items;
    communicator.size = (uint32_t)members.count;
    communicator.first_group = TW_MIN(communicator.first_group, communicator.size);
    if (fine && (shared == known || members.count > 0))
        tw_define_communicator(tw_trace_writer_definitions(writer), shared, &communicator);
    TW_FREE(&members);
    return fine;
}

uint32_t tw_libraries_string(struct tw_libraries *libraries, struct tw_cursor text,
                             struct tw_trace_writer *writer)
{
    const size_t known = libraries->paths.keys.count;
    const uint32_t shared = tw_intern(&libraries->paths, text.at, text.left);
    if (shared == known)
        tw_define_string(tw_trace_writer_definitions(writer), shared,
                         libraries->paths.keys.items[shared].bytes);
    return shared;
}

bool tw_libraries_read(struct tw_libraries *libraries, uint32_t process, struct tw_cursor *notice,
                       struct tw_trace_writer *writer, struct tw_anomalies *anomalies)
{
    const uint64_t kind = tw_cursor_varint(notice);
    const struct tw_cursor text = tw_cursor_sized(notice);
    if (process == TW_NONE || !TW_EXTEND(&libraries->processes, (size_t)process + 1))
        return false;
    if (kind == TW_LIBRARY_RANK)
        return read_rank(libraries, process, notice, writer);
    if (kind == TW_LIBRARY_COMMUNICATOR)
        return read_communicator(libraries, process, notice, writer);
    if (kind == TW_LIBRARY_FILE)
        return name_number(libraries, process, TW_LIBRARY_FILE, tw_cursor_varint(notice),
                           tw_libraries_string(libraries, text, writer));
    anomalies->counts[TW_ANOMALY_NO_MPI_WRAPPER] += kind == TW_LIBRARY_NO_MPI_WRAPPER;
    anomalies->counts[TW_ANOMALY_NO_OPENMP_WRAPPER] += kind == TW_LIBRARY_NO_OPENMP_WRAPPER;
    anomalies->counts[TW_ANOMALY_GOMP] += kind == TW_LIBRARY_GOMP;
    anomalies->counts[TW_ANOMALY_DEEP_OPENMP] += kind == TW_LIBRARY_DEEP_OPENMP;
    anomalies->counts[TW_ANOMALY_HIGH_DESCRIPTOR] += kind == TW_LIBRARY_HIGH_DESCRIPTOR;
    return true;
}

/* A parent is always known before its child; to insist on that rules out circles. */
bool tw_libraries_fork(struct tw_libraries *libraries, uint32_t process, uint32_t parent)
{
    if (!TW_EXTEND(&libraries->processes, (size_t)process + 1))
        return false;
    libraries->processes.items[process].parent_plus_one = parent < process ? parent + 1 : 0;
    return true;
}

static void translate_message(const struct tw_libraries *libraries, uint32_t process, uint32_t role,
                              uint64_t *values)
{
    const bool is_member = process < libraries->processes.count;
    const uint64_t own =
        is_member ? tw_rank_value((int64_t)libraries->processes.items[process].rank) : TW_ANY;
    const uint64_t partner = values[TW_SHORT_PARTNER];
    const uint64_t whole[TW_MESSAGE_VALUES] = {
        [TW_MESSAGE_SENDER] = role == TW_ROLE_SEND ? own : partner,
        [TW_MESSAGE_RECEIVER] = role == TW_ROLE_SEND ? partner : own,
        [TW_MESSAGE_COMMUNICATOR] = shared_number(libraries, process, TW_LIBRARY_COMMUNICATOR,
                                                  values[TW_SHORT_COMMUNICATOR]),
        [TW_MESSAGE_TAG] = values[TW_SHORT_TAG],
        [TW_MESSAGE_BYTES] = values[TW_SHORT_BYTES],
        [TW_MESSAGE_REQUEST] = values[TW_SHORT_REQUEST],
    };
    memcpy(values, whole, sizeof whole);
}

enum tw_kind tw_libraries_translate(const struct tw_libraries *libraries, uint32_t process,
                                    uint32_t role, uint64_t values[TW_PORT_VALUES_MAX])
{
    if (role >= TW_ROLE_SEND && role <= TW_ROLE_PROBE)
        translate_message(libraries, process, role, values);
    else if (role == TW_ROLE_COLLECTIVE)
        values[TW_COLLECTIVE_COMMUNICATOR] = shared_number(
            libraries, process, TW_LIBRARY_COMMUNICATOR, values[TW_COLLECTIVE_COMMUNICATOR]);
    else if (role == TW_ROLE_FILE)
        values[TW_FILE] = shared_number(libraries, process, TW_LIBRARY_FILE, values[TW_FILE]);
    if (role == TW_ROLE_SEND)
        return TW_KIND_SEND;
    return role == TW_ROLE_RECEIVE ? TW_KIND_RECEIVE : TW_KIND_MARK;
}

uint64_t tw_libraries_missing_ranks(const struct tw_libraries *libraries)
{
    uint64_t missing = 0;
    for (size_t i = 0; i < libraries->awaited_ranks.count; i++)
        missing += libraries->awaited_ranks.items[i];
    return missing;
}

void tw_libraries_keep(struct tw_libraries *libraries, struct tw_state *state)
{
    struct tw_interner *const interners[] = {&libraries->seats, &libraries->jobs,
                                             &libraries->communicators, &libraries->paths,
                                             &libraries->own_numbers};
    for (size_t i = 0; i < TW_COUNT(interners); i++)
        tw_keep_interner(state, interners[i]);
    TW_KEEP_VECTOR(state, &libraries->processes);
    TW_KEEP_VECTOR(state, &libraries->seat_uses);
    TW_KEEP_VECTOR(state, &libraries->awaited_ranks);
    TW_KEEP_VECTOR(state, &libraries->shared_numbers);
}

void tw_libraries_free(struct tw_libraries *libraries)
{
    TW_FREE(&libraries->awaited_ranks);
    TW_FREE(&libraries->processes);
    TW_FREE(&libraries->seat_uses);
    TW_FREE(&libraries->shared_numbers);
    tw_interner_free(&libraries->seats);
    tw_interner_free(&libraries->jobs);
    tw_interner_free(&libraries->communicators);
    tw_interner_free(&libraries->paths);
    tw_interner_free(&libraries->own_numbers);
}
