/* What the parts of a validation share. A run is one pass through a graph: the top one, or a turn
 * of a body. It has a slot for each node. An order is judged when both of its events have been
 * seen, whichever comes first. */
#ifndef TW_ANALYSIS_VALIDATION_VALIDATOR_H
#define TW_ANALYSIS_VALIDATION_VALIDATOR_H

#include "analysis/validation/validation.h"
#include "base/map.h"
#include "tdl/causal/causality.h"

struct tw_stamp {
    int64_t time;
    uint64_t epoch;
    uint32_t location;
    uint32_t clock_error;
    uint32_t point;
    uint32_t site;
};

/* The latest ends, at least one for each location. */
struct tw_ends {
    TW_VECTOR(struct tw_stamp) list;
    int64_t latest; /* at which one can truly have been */
};

enum tw_reason {
    TW_AFTER_END,
    TW_AFTER_BEGIN,
    TW_AFTER_TURN,
    TW_AFTER_INSTANCE,
};

/* A begin that has come while what it waits for could still go on. */
struct tw_waiter {
    struct tw_stamp begin;
    uint32_t head;
    uint8_t reason;
    bool is_reported;
    uint64_t instance; /* of a cyclic node; it waits only for those before */
};

struct tw_waiters {
    struct tw_waiter *items;
    size_t count;
    size_t capacity;
};

struct tw_run;

struct tw_slot {
    uint64_t begun; /* instances or turns */
    uint64_t ended;
    uint64_t visit;
    bool is_passed; /* something has begun that waits for its end, or for a begin that had not come
                     */
    bool is_floating; /* its events may be the next turn's */
    bool has_spare;   /* a begin that was not due, of which this is the latest: */
    struct tw_stamp spare_begin;
    uint32_t live; /* turns */
    struct tw_run *oldest;
    struct tw_run *newest;
    struct tw_stamp first_begin;
    struct tw_ends ends;
    struct tw_waiters waiters;
};

struct tw_run {
    struct tw_run *top;
    struct tw_run *parent;
    struct tw_run *older;
    struct tw_run *newer;
    uint32_t container; /* its site, or TW_NONE */
    uint32_t first_site;
    uint32_t size;
    uint64_t turn;
    uint64_t running;
    uint32_t loose_site; /* whose begin was the latest that could have started the next turn; or
                            TW_NONE */
    struct tw_stamp loose_begin;
    int64_t spare_time;     /* the latest of its slots' */
    uint32_t last_location; /* of a begin in a body */
    bool has_begun;
    bool is_floating; /* one of its slots is */
    struct tw_map_key job;
    struct tw_stamp first_begin;
    struct tw_ends ends;
    struct tw_waiters waiters;
    uint64_t *namesakes; /* the sets of a top run; NULL if the model has none */
    struct tw_slot slots[];
};

/* What follows from the model for a site. */
struct tw_traits {
    uint64_t count;
    bool is_optional;
    bool needs_events; /* if it runs, as many as its count */
    bool needs_one;    /* a loop that stands for its own events, and cannot be left out */
    bool can_start;    /* its graph, since all before it may be without events */
    bool is_awaited;   /* an arc or its own next instance waits for its end */
    bool is_followed;  /* by one that must run, and whose end then stands for its own */
    bool is_in_loop;
    bool is_regular;   /* each turn of the outermost loop has equally many, so counting tells their
                          turns */
    bool is_ambiguous; /* one of its events could as well have been another turn's, or another
                          node's */
    bool is_outrun;    /* too many of its turns have begun within the clocks' error */
    uint32_t listed[TW_VIOLATION_KINDS][2];
    uint64_t open; /* instances, in all runs */
    struct tw_stamp last_begin;
    struct tw_run *last_run; /* of that; or NULL */
    int64_t swappable_until; /* one that truly ended by then may have come before another that is
                                open */
    struct tw_run *spare;    /* runs of its body */
    uint32_t place;          /* among all namesakes */
    uint32_t end_place;      /* behind the last of its own; 0 if it has none */
    uint32_t gate;           /* a site that must have begun before it can be ready; or TW_NONE */
    uint32_t first_gated;    /* the namesakes whose gate it is */
    uint32_t next_gated;
};

enum tw_namesake_set {
    TW_WITH_ROOM,
    TW_MAYBE_READY,
    TW_NAMESAKE_SETS,
};

/* The sites that share their activity with another. */
struct tw_namesakes {
    TW_VECTOR(uint32_t) sites;    /* by place: those of one activity are together, in their order */
    TW_VECTOR(uint64_t) at_start; /* the sets of a new job */
};

/* Whether something has begun that should have waited for an event which need not come. */
enum tw_lateness {
    TW_IN_TIME,
    TW_MAYBE_LATE,
    TW_LATE,
};

/* Where an event goes: to the slot of chain[level] in this run, and from there to new turns. */
struct tw_choice {
    struct tw_run *run;
    unsigned level;
    unsigned depth;
    enum tw_lateness lateness;
    uint32_t chain[TW_MODEL_DEPTH_MAX]; /* from the top graph down to the event's site */
};

struct tw_job_range {
    uint64_t type;
    uint64_t first;
    uint64_t last;
};

struct tw_validator {
    struct tw_validation *validation;
    const struct tw_site *sites;
    struct tw_traits *traits; /* by site, and then for the top graph */
    const struct tw_knowledge *knowledge;
    int64_t patience;
    int64_t first_loss; /* the time of the first gap so far */
    bool is_cut;
    bool lacks_calls; /* of a library that makes links */
    bool failed;      /* memory ran out */
    uint64_t visits;
    TW_VECTOR(uint32_t) unvisited;
    TW_VECTOR(uint32_t) seen_at; /* by location */
    struct tw_namesakes namesakes;

    struct tw_map jobs;
    struct tw_run *oldest_job;
    struct tw_run *newest_job;
    TW_VECTOR(struct tw_job_range) retired;
};

static inline struct tw_slot *tw_slot_of(struct tw_run *run, uint32_t site)
{
    return &run->slots[site - run->first_site];
}

static inline bool tw_is_due(const struct tw_traits *traits, const struct tw_slot *slot)
{
    return traits->needs_events && slot->begun < traits->count &&
           (slot->begun > 0 || !traits->is_optional);
}

/* runs.c. A new run is NULL when memory runs out. Retiring reports what is missing. */
bool tw_find_traits(struct tw_validator *validator);
struct tw_run *tw_run_new(struct tw_validator *validator, uint32_t container);
bool tw_slot_is_satisfied(const struct tw_validator *validator, uint32_t site,
                          const struct tw_slot *slot);
bool tw_run_is_satisfied(const struct tw_validator *validator, const struct tw_run *run);
void tw_run_retire(struct tw_validator *validator, struct tw_run *run, bool is_last);
void tw_free_spare_runs(struct tw_validator *validator);

/* namesakes.c. The first two are false when memory runs out. */
bool tw_index_namesakes(struct tw_validator *validator);
bool tw_start_namesakes(const struct tw_validator *validator, struct tw_run *top);
void tw_open_gate(const struct tw_validator *validator, struct tw_run *top, uint32_t gate);
void tw_drop_namesake(const struct tw_validator *validator, struct tw_run *top, uint32_t site);

/* The site, or else its next namesake, that is in the set; or TW_NONE. */
uint32_t tw_namesake_from(const struct tw_validator *validator, const struct tw_run *top,
                          enum tw_namesake_set which, uint32_t site);

/* choices.c. Entering gives the site's run. */
bool tw_choose(struct tw_validator *validator, struct tw_run *top, const struct tw_stamp *begin,
               enum tw_lateness allowed, struct tw_choice *choice);
bool tw_choice_is_ready(struct tw_validator *validator, const struct tw_choice *choice);
struct tw_run *tw_choice_enter(struct tw_validator *validator, const struct tw_choice *choice,
                               const struct tw_stamp *begin);

/* orders.c. An end without a stamp is one that is lost. */
void tw_begin_instance(struct tw_validator *validator, struct tw_run *run,
                       const struct tw_stamp *begin);
void tw_end_instance(struct tw_validator *validator, struct tw_run *run, uint32_t site,
                     uint64_t instance, const struct tw_stamp *end);

/* jobs.c. Without a job there is one run. It is NULL for a job that was retired, or when memory
 * runs out. */
bool tw_job_of(const struct tw_catalog *catalog, const struct tw_event *event,
               struct tw_map_key *job);
struct tw_run *tw_run_of_job(struct tw_validator *validator, const struct tw_map_key *job);
void tw_retire_jobs(struct tw_validator *validator);
const char *tw_spell_job(const struct tw_validator *validator, const struct tw_map_key *job,
                         struct tw_label *label);

/* findings.c. The run, which may be NULL, gives the job and the turn. */
void tw_find(struct tw_validator *validator, const struct tw_run *run,
             struct tw_violation violation, const char *format, ...) TW_PRINTF(4, 5);
void tw_find_order(struct tw_validator *validator, const struct tw_run *run,
                   enum tw_violation_kind kind, enum tw_verdict verdict, uint32_t tail,
                   const struct tw_stamp *awaited, const struct tw_waiter *waiter);
void tw_find_missing(struct tw_validator *validator, const struct tw_run *run, uint32_t site,
                     bool is_last);
struct tw_violation tw_violation_at(enum tw_violation_kind kind, enum tw_verdict verdict,
                                    const struct tw_stamp *stamp);

/* Whether the model leaves open where its events belong. */
bool tw_is_ambiguous(const struct tw_validator *validator, uint32_t site);

/* Why nobody knows which turn, or which node of a name, the site's events belong to; or NULL. */
const char *tw_doubt_about(const struct tw_validator *validator, uint32_t site);

#endif
