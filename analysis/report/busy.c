#include "analysis/report/busy.h"

#include "analysis/waits/subjects.h"
#include "tdl/activities.h"

#include <string.h>

enum {
    /* More would cost a pass of their own. The last to finish is then not known. */
    LOCATIONS_MAX = 64,
    MARGIN_PARTS = 50,
};

struct search {
    struct tw_subjects subjects;
    struct tw_window found;
};

static void take_piece(void *context, const struct tw_piece *piece)
{
    struct search *search = context;
    const enum tw_nature nature = search->subjects.natures[piece->frame->name];
    if (nature == TW_NATURE_INIT && piece->ending == TW_ENDING_EVENT)
        search->found.from = TW_MIN(search->found.from, piece->to);
    if (nature == TW_NATURE_FINALIZE)
        search->found.to = TW_MAX(search->found.to, piece->frame->begin);
}

/* A recorder ends a chunk twice a second, so a slow MPI_Init ends in the second. */
static bool search_ends(struct search *search, struct tw_trace *trace, struct tw_error *error)
{
    const struct tw_visitor visitor = {.context = search, .piece = take_piece};
    struct tw_walker walker = {0};
    bool fine = true;
    for (size_t i = 0; i < TW_MIN(trace->catalog.locations.count, LOCATIONS_MAX); i++) {
        const size_t end = trace->first_chunks[i + 1];
        for (size_t chunk = trace->first_chunks[i]; chunk < end && fine; chunk++) {
            if (chunk < trace->first_chunks[i] + 2 || chunk + 1 == end)
                fine = tw_walk_chunk(&walker, trace, chunk, &visitor, error);
        }
    }
    tw_walker_free(&walker);
    return fine;
}

bool tw_find_busy_window(struct tw_trace *trace, struct tw_window *window, struct tw_error *error)
{
    struct search search = {.found = {INT64_MAX, INT64_MIN}};
    bool fine = tw_subjects_start(&search.subjects, &trace->catalog) || tw_fail_memory(error);
    if (fine && memchr(search.subjects.natures, TW_NATURE_INIT, search.subjects.names))
        fine = search_ends(&search, trace, error);
    tw_subjects_free(&search.subjects);
    struct tw_window busy = search.found;
    if (busy.to == INT64_MIN || trace->catalog.locations.count > LOCATIONS_MAX)
        busy.to = trace->last_time;
    *window = TW_WHOLE_TRACE;
    if (busy.from < busy.to &&
        busy.to - busy.from < (trace->last_time - trace->first_time) / 4 * 3) {
        const int64_t margin = (busy.to - busy.from) / MARGIN_PARTS;
        *window = (struct tw_window){busy.from - margin, busy.to + margin};
    }
    return fine;
}
