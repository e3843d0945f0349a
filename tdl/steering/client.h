/* Finds, watches and sets the sensors and actuators of a recording that runs on this computer. */
#ifndef TW_TDL_STEERING_CLIENT_H
#define TW_TDL_STEERING_CLIENT_H

#include "base/wire/steering.h"
#include "tdl/live/live.h"

/* A sensor or an actuator. It is the client's, and stays where it is until that is closed. */
struct tw_instrument {
    uint64_t id; /* unique in the recording */
    const char *name;
    const char *tags;   /* between commas: its own, and host=, program=, pid=, rank= and so on */
    const char *labels; /* of the values 0, 1, 2... between commas; or empty */
    const char *host;
    uint64_t process; /* the same for those of one process; each agent's system sensors are one */
    struct tw_declaration declaration;
    double value; /* the latest that is known, or NaN */
    bool is_attached;
    bool is_gone;
    void *note; /* the user's */
};

enum tw_steering_news_kind {
    TW_STEERING_APPEARED,
    TW_STEERING_GONE,
    TW_STEERING_SAMPLE,  /* of an attached sensor */
    TW_STEERING_CHANGED, /* any actuator that has been found, by anybody or to its default */
    TW_STEERING_PENDING, /* these two are about this client's commands */
    TW_STEERING_REFUSED,
};

struct tw_steering_news {
    enum tw_steering_news_kind kind;
    struct tw_instrument *instrument;
    double value;
    int64_t time_ns;    /* of a sample or a change, since the recording's command began */
    uint64_t lost;      /* samples just before this one */
    uint64_t command;   /* as tw_steering_set gave it; 0 if the news is of none of this client's */
    const char *reason; /* for a refusal, until the next call */
};

struct tw_steering;

/* For the path that the recording was given, with or without "live:". It waits as the options say,
 * and with none not at all. Without the key's file it can only watch; a wrong key fails. */
struct tw_steering *tw_steering_open(const char *name, const char *key_path,
                                     const struct tw_live_options *options, struct tw_error *error);

/* For a connection, which it takes over, without a greeting. NULL when memory runs out. */
struct tw_steering *tw_steering_over(int descriptor);

/* To let go is to die, for the actuators that this client has set last: each then falls back as it
 * has declared. Otherwise they keep their values. */
void tw_steering_close(struct tw_steering *steering, bool lets_go);

/* Asks for all that have these tags, now and from now on. Each item between the commas is a shell
 * pattern for a tag or for the name; none means all. When it returns, those of now are in the list,
 * and their news is waiting. */
bool tw_steering_find(struct tw_steering *steering, const char *tags, struct tw_error *error);

/* Those that have been found, gone ones too, in the order in which they came. */
size_t tw_steering_count(const struct tw_steering *steering);
struct tw_instrument *tw_steering_at(const struct tw_steering *steering, size_t index);

/* Its samples begin, with the latest that it has taken; or they end. */
void tw_steering_attach(struct tw_steering *steering, struct tw_instrument *sensor, bool is_wanted);

/* Sends a command at once, and returns its number. A change or a refusal follows, unless the
 * actuator goes first. */
uint64_t tw_steering_set(struct tw_steering *steering, const struct tw_instrument *actuator,
                         double value);

/* False if none has come in that time, which is without limit if below zero; if a signal has come;
 * or if the recording is over. */
bool tw_steering_next(struct tw_steering *steering, int timeout_ms, struct tw_steering_news *news);
bool tw_steering_is_over(const struct tw_steering *steering);

/* It is over, but the collector has died, or has cut this client off. */
bool tw_steering_has_broken_off(const struct tw_steering *steering);

/* Readable when there may be news, once tw_steering_next has given false. */
int tw_steering_descriptor(const struct tw_steering *steering);

#endif
