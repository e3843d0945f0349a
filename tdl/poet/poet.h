/* POET reads any trace that Tickwire reads: its own, another tool's, or one that a description in
 * TDL explains. Build with: cc app.c $(pkg-config --cflags --libs tickwire-poet)
 *
 * A function that fails returns NULL or -1, and poet_error() says why. Nothing is printed. Texts
 * are UTF-8, and belong to the trace. Threads may share a trace if each has its own readers and
 * fields.
 *
 * The path live:run.twt, or live:HOST:PORT, is the live feed of a recording. Opening waits until
 * that has begun, and reading until there are events. Counts, names and times are those so far. It
 * belongs to one thread, and has one reader at a time, which goes on where the last one stopped. */
#ifndef TICKWIRE_POET_H
#define TICKWIRE_POET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct poet_trace poet_trace;
typedef struct poet_reader poet_reader;
typedef struct poet_field poet_field;

enum poet_kind {
    POET_BEGIN,
    POET_END, /* of its location's latest open activity of that name */
    POET_MARK,
    POET_SEND,
    POET_RECEIVE,
    POET_COUNTER,
    POET_INHERIT, /* a begin that is not counted: the activity began before the location or the
                     window */
    POET_GAP,     /* events are lost; it closes all that is open */
    POET_HOLD,    /* the port held the program back */
    POET_EXIT     /* the location ended; it closes all that is open */
};

typedef struct poet_event {
    int64_t time; /* in the trace's ticks */
    const void *reserved_values;
    uint32_t location;    /* below poet_location_count() */
    uint32_t point;       /* below poet_point_count(), for the kinds up to POET_INHERIT */
    uint32_t clock_error; /* the true time is at most this many ticks away */
    uint8_t kind;         /* enum poet_kind; later versions may add more */
    uint8_t reserved_count;
} poet_event;

/* The reason for this thread's latest failure. */
const char *poet_error(void);

poet_trace *poet_open(const char *path);

/* Merges the traces on one time axis. The options are NULL, or texts up to a NULL, each as on the
 * command line: "tdl=my.tdl", "where=rank < 4", "pins=...", "edge=...", "settle=...",
 * "program=...", "time-unit=ms", "raw", "align". For a live feed: "keys=DIR", "wait=10s",
 * "for=1min", and "collect", which waits for its end and then gives a trace like any other. */
poet_trace *poet_open_all(const char *const *paths, size_t count, const char *const *options);

/* Its readers and fields must be freed before. */
void poet_close(poet_trace *trace);

/* NULL if nothing in the trace is missing, late or in doubt; else what is, until this thread's next
 * call. Damage is found only where the trace is read, so ask last. */
const char *poet_warning(const poet_trace *trace);

uint64_t poet_event_count(const poet_trace *trace);

/* How many events of a live feed have been read behind later ones. */
uint64_t poet_late_count(const poet_trace *trace);

uint32_t poet_location_count(const poet_trace *trace);
uint32_t poet_point_count(const poet_trace *trace);

/* NULL for a number or a key that the trace does not have. */
const char *poet_location_name(const poet_trace *trace, uint32_t location);
const char *poet_point_name(const poet_trace *trace, uint32_t point);
const char *poet_property(const poet_trace *trace, const char *key);

/* Its point's name; or "gap", "hold" or "exit". */
const char *poet_name(const poet_trace *trace, const poet_event *event);

/* The times of the first event and of the trace's end, and the length of a tick. */
int64_t poet_first_time(const poet_trace *trace);
int64_t poet_last_time(const poet_trace *trace);
double poet_tick_ns(const poet_trace *trace);

/* For all locations in global order: by time, then by location, then as they were emitted. */
#define POET_ALL_LOCATIONS UINT32_MAX

poet_reader *poet_reader_new(poet_trace *trace, uint32_t location);
void poet_reader_free(poet_reader *reader);

/* Goes on from this time, forward or back, at the cost of one chunk for each location. Returns 0.
 * A live feed does not go back. */
int poet_seek(poet_reader *reader, int64_t time);

/* Returns the size of the next batch, and 0 at the end. The batch lasts until the reader's next
 * call. */
ptrdiff_t poet_read(poet_reader *reader, const poet_event **batch);

#define POET_TIMED_OUT (-2)

/* From now on, a read of a live feed gives POET_TIMED_OUT when it has waited so long, and can be
 * tried again. With 0 it never waits, and with -1 for as long as it takes, as it does at first. */
void poet_set_timeout(poet_reader *reader, int milliseconds);

/* Looks a field up by its name, as "bytes", "rank" or "file". Any expression of --where may stand
 * here, unless it has "duration" or "depth". */
poet_field *poet_field_new(const poet_trace *trace, const char *name);
void poet_field_free(poet_field *field);

/* These return 1 if the event has such a value, and else 0. */
int poet_integer(poet_field *field, const poet_event *event, int64_t *value);
int poet_unsigned(poet_field *field, const poet_event *event, uint64_t *value);
int poet_number(poet_field *field, const poet_event *event, double *value);

/* Any value as a text, which lasts until the field's next call; NULL if the event has none. */
const char *poet_text(poet_field *field, const poet_event *event);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
