/* An open trace: its catalog, and a directory of its chunks. Records are read with tdl/chunk.h
 * (one location), tdl/reader.h (global order) or tdl/activities.h.
 *
 * Damage never fails a read. What cannot be trusted turns into a gap, and is found only when it is
 * read, so a tool asks for the totals and the warning last. */
#ifndef TW_TDL_TRACE_H
#define TW_TDL_TRACE_H

#include "tdl/catalog.h"
#include "tdl/description.h"
#include "tdl/stack.h"
#include "tdl/twt_part.h"

struct tw_chunk_entry {
    struct tw_chunk_head head;
    uint64_t offset;
    uint32_t file; /* in a joined trace */
    bool damaged;
    bool missing; /* it stands for chunks of which not even a head is left */
    bool absent;  /* it stands for those of a part that was not named */
};

struct tw_trace_file {
    int descriptor;
    uint64_t size;
};

/* Follows a long job, and may stop it. Any thread that reads may call it, with the records that it
 * is about to read. */
struct tw_watch {
    void *context;
    bool (*goes_on)(void *context, uint64_t records);
};

struct tw_trace {
    char *path; /* for messages */
    int descriptor;
    uint64_t file_size;
    bool is_temporary; /* the file was made from others */
    /* A trace that is joined from parts has these, and no descriptor of its own. */
    TW_VECTOR(struct tw_trace_file) files;

    char *description_text;
    struct tw_description description;
    struct tw_catalog catalog;

    TW_VECTOR(struct tw_chunk_entry) chunks; /* by location, then by time */
    size_t *first_chunks; /* location n has the chunks from entry n up to entry n + 1 */
    int64_t first_time;   /* users' times count from here */
    int64_t start_time;   /* earlier, if the watch began before the first event */
    int64_t last_time;

    bool ended;      /* its writer came to the end */
    bool damaged;    /* outside the chunks */
    char *shortfall; /* why its writer called it incomplete, or NULL */

    struct tw_twt_part part; /* the first, if it is joined */
    bool lacks_start;        /* these two: the recording has more, which was left out on purpose */
    bool lacks_end;

    /* Or NULL. Jobs that share a trace each set this in a copy of the structure. */
    const struct tw_watch *watch;
};

/* How far a file has been read that its writer still appends to. Zeroed, it is at the start. */
struct tw_bookmark {
    uint64_t offset;
    TW_VECTOR(uint64_t) other_blocks; /* the offsets of all but the chunks */
    TW_VECTOR(struct tw_chunk_entry) chunks;
};

struct tw_totals {
    uint64_t events;
    uint64_t message_events; /* with those of damaged chunks */
    uint64_t lost;
    uint64_t gaps;
    tw_wide held;
    uint32_t clock_error;
    bool damaged;
    bool complete;
};

/* Takes over the descriptor of a .twt file. tdl/open.h opens any trace. */
struct tw_trace *tw_trace_read(int descriptor, const char *path, struct tw_error *error);

/* The same for a file that grows: of its chunks, only those behind the bookmark are read. */
struct tw_trace *tw_trace_read_on(int descriptor, const char *path, struct tw_bookmark *bookmark,
                                  struct tw_error *error);
void tw_bookmark_free(struct tw_bookmark *bookmark);

/* Takes over a temporary file, and reads it if it was written whole. */
struct tw_trace *tw_trace_read_temporary(int descriptor, bool is_written, const char *path,
                                         struct tw_error *error);
void tw_trace_close(struct tw_trace *trace);

/* Makes the directory of a trace whose catalog and chunks the caller has filled in. False when
 * memory runs out. */
bool tw_trace_arrange(struct tw_trace *trace);

/* False when memory runs out. */
bool tw_trace_set_property(struct tw_trace *trace, const char *key, const char *value);

/* Fails if the trace's watch stops the job. */
static inline bool tw_trace_goes_on(const struct tw_trace *trace, uint64_t records,
                                    struct tw_error *error)
{
    return !trace->watch || trace->watch->goes_on(trace->watch->context, records) ||
           tw_fail(error, "the job was stopped");
}

/* As tw_block_read. */
bool tw_trace_read_chunk(const struct tw_trace *trace, const struct tw_chunk_entry *entry,
                         struct tw_block_header *header, struct tw_buffer *payload);

/* Makes a chunk's open activities inherited, if they began before the part. */
void tw_trace_inherit(const struct tw_trace *trace, uint32_t location, struct tw_stack *stack);

/* Checks every chunk against its checksum. False when memory runs out. */
bool tw_trace_verify(struct tw_trace *trace, struct tw_error *error);

struct tw_totals tw_trace_totals(const struct tw_trace *trace);
struct tw_totals tw_trace_location_totals(const struct tw_trace *trace, uint32_t location);

/* Appends why it is not complete, apart from its gaps, each reason behind "; ". The subject is what
 * to call its file. */
void tw_trace_put_shortfall(const struct tw_trace *trace, const char *subject,
                            struct tw_buffer *text);

/* True, with one message for everything, if the trace is empty, not complete or in doubt. */
bool tw_trace_warning(const struct tw_trace *trace, struct tw_error *warning);

/* Whether the recording was told to stop, as by Ctrl-C, or goes on in another part. The trace may
 * still have all that ran. */
bool tw_trace_was_stopped(const struct tw_trace *trace);

/* That of the recorded command, as a shell gives it; 0 if the trace does not say. */
int tw_trace_exit_status(const struct tw_trace *trace);

/* Whether it is a selection from a run, or lacks its start. */
bool tw_trace_is_excerpt(const struct tw_trace *trace);

/* What an event cost the program: the mean over those whose location says, or 0 if none does. */
double tw_trace_event_cost_ns(const struct tw_trace *trace);

/* The first of the location's chunks that reaches the time, or the end of its chunks. */
size_t tw_trace_seek(const struct tw_trace *trace, uint32_t location, int64_t time);

/* The record that closes whatever a location leaves open. It must have a chunk. */
struct tw_event tw_trace_exit(const struct tw_trace *trace, uint32_t location);

/* Until when the state at the end of a chunk holds: the start of the location's next one. */
int64_t tw_trace_chunk_reach(const struct tw_trace *trace, size_t chunk);

#endif
