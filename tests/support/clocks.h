/* Computers with planted clocks and time devices, a network between them, and the truth. True time
 * is simulated, so hours pass in moments. Any failure of the world itself aborts. */
#ifndef TW_TESTS_SUPPORT_CLOCKS_H
#define TW_TESTS_SUPPORT_CLOCKS_H

#include "base/random.h"
#include "host/time/client.h"
#include "host/time/kernel.h"
#include "host/time/server.h"

#define MICROSECOND ((int64_t)1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define HOUR (3600 * SECOND)

enum {
    COMPUTERS = 4 /* the first is the collector's */
};

/* Its rate wanders as fast and as far as docs/guide/time.md allows. */
struct crystal {
    int64_t whole_ns;
    double fraction_ns;
    double middle_rate;
    double rate;
    double sign;
};

/* /dev/ptp0 and /dev/pps0 as Linux's documents describe them. Both follow the world's reference. */
struct devices {
    bool are_missing;
    bool are_forbidden;
    bool are_dead;    /* the clock is unplugged, and the pulses stop */
    int64_t error_ns; /* from the reference */
    double drift;     /* of that error */
    unsigned opened;
    unsigned open;
    uint32_t pulses;
    int64_t pulse_wall_ns;
};

struct path {
    int64_t least_ns;
    int64_t jitter_ns;
};

struct computer {
    struct world *world;
    struct tw_time_kernel kernel;
    struct crystal crystal;
    int64_t wall_offset_ns;
    double wall_slew;
    unsigned boots;
    struct devices devices;

    struct tw_time_client *client; /* or NULL */
    int64_t wakes_ns;
    struct path out, back;
    unsigned loss_percent; /* also the chance of a repeat */
    bool is_cut_off;
};

struct packet {
    int64_t arrives_ns;
    struct computer *computer;
    bool is_answer;
    struct tw_buffer bytes;
};

/* It must not be moved. */
struct world {
    struct tw_random random;
    int64_t true_ns;
    struct crystal reference; /* of the devices, or of a tick generator */
    struct computer computers[COMPUTERS];
    struct tw_time_server *server; /* or NULL */
    int64_t attend_ns;             /* how often; 0 for never */
    int64_t attended_ns;
    TW_VECTOR(struct packet) packets;
};

/* With a LAN, and neither a server nor clients. */
void world_start(struct world *world, uint64_t seed);
void world_free(struct world *world);

void world_serve(struct world *world, struct tw_time_settings settings);
struct computer *world_add_client(struct world *world, unsigned number, enum tw_time_role role);

void world_run(struct world *world, int64_t duration_ns);

/* Returns how long that took. */
int64_t world_run_until_ready(struct world *world, struct computer *computer);

/* One event that happens now, and is mapped at once. */
struct mapped {
    int64_t global_ns;
    int64_t bound_ns;
};

struct mapped map_time(struct computer *computer, int64_t own_ns);
int64_t spool_time_ns(struct computer *computer);

#endif
