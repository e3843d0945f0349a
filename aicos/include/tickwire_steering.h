/* Sensors and actuators on a program's variables, for C99 and later and for C++, on Linux. Build
 * with 'tickwire cc', and run under 'tickwire record'. docs/guide/steering.md explains them.
 *
 *     tw_sensor *queue = tw_sensor_new(&(struct tw_sensor_options){
 *         .name = "queue", .type = TW_INT, .variable = &length});
 *     tw_actuator *batch = tw_actuator_new(&(struct tw_actuator_options){
 *         .name = "batch", .type = TW_INT, .variable = &size, .least = 1, .most = 64});
 *     for (;;) {
 *         tw_sense(queue);
 *         tw_actuate(batch);
 *         ...
 *
 * Texts are copied. Any thread may call these, but no signal handler; they keep errno. Without a
 * recording, in the child of a fork and with -DTICKWIRE_OFF they do nothing. A handle is never
 * NULL. */
#ifndef TICKWIRE_STEERING_H
#define TICKWIRE_STEERING_H

#pragma GCC system_header

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of a variable. Whole numbers are exact up to 2^53. */
enum tw_variable_type {
    TW_DOUBLE,
    TW_FLOAT,
    TW_INT,
    TW_UNSIGNED,
    TW_INT64,
    TW_SIZE
};

/* What is left out is zero. Later versions may add members at the end. */
struct tw_sensor_options {
    const char *name;
    const char *tags;   /* such as "io,file=mesh" */
    const char *labels; /* the names of the values 0, 1, 2...: "idle,busy" */
    enum tw_variable_type type;
    const volatile void *variable; /* may be NULL, for tw_sense_value */
    double period; /* in seconds; above zero, a thread samples the variable so often */
    /* The attached function: it may change the value, and returns zero to leave the sample out. */
    int (*function)(void *context, double *value);
    void *context;
    unsigned window;  /* a sample is the mean of so many of the latest values */
    int only_changes; /* a sample that equals the last is left out */
    unsigned buffer;  /* so many samples go to clients together; up to 1,024 */
    double delay;     /* the seconds that they wait for that at most; by default 0.1 */
};

/* What an actuator does when the client that has set it dies. */
enum tw_fallback {
    TW_KEEP_LAST,
    TW_RESTORE_DEFAULT
};

/* The default is the variable's value when the actuator is made. */
struct tw_actuator_options {
    const char *name;
    const char *tags;
    const char *labels; /* with these, the range may be left out */
    enum tw_variable_type type;
    volatile void *variable;
    double least;
    double most;
    enum tw_fallback fallback;
    int is_threaded; /* a thread changes the variable at once, and not tw_actuate */
    /* The attached function: it turns a command into the new value, or returns zero to refuse it.
     */
    int (*translate)(void *context, double current, double *command);
    void (*changed)(void *context,
                    double value); /* after each change, on the thread that made it */
    void *context;
};

typedef struct tw_sensor tw_sensor;
typedef struct tw_actuator {
    volatile int is_pending_;
} tw_actuator;

#define TW_STEERING_                                                                               \
    static __inline__ __attribute__((__always_inline__, __no_instrument_function__))

#ifdef TICKWIRE_OFF

TW_STEERING_ tw_actuator *tw_idle_(const void *options)
{
    static tw_actuator idle;
    (void)options;
    return &idle;
}

#define tw_sensor_new(...) ((tw_sensor *)(void *)tw_idle_(__VA_ARGS__))
#define tw_actuator_new(...) tw_idle_(__VA_ARGS__)
#define tw_sense(sensor) ((void)(sensor))
#define tw_sense_value(sensor, value) ((void)(sensor), (void)(value))
#define tw_sensor_free(sensor) ((void)(sensor))
#define tw_actuate(actuator) (tw_idle_(actuator)->is_pending_)
#define tw_actuate_within(actuator, seconds) ((void)(seconds), tw_actuate(actuator))
#define tw_actuator_free(actuator) ((void)(actuator))

#else

#pragma GCC visibility push(default)
tw_sensor *tw_sensor_new_(const struct tw_sensor_options *options, size_t size);
void tw_sense_(tw_sensor *sensor);
void tw_sense_value_(tw_sensor *sensor, double value);
void tw_sensor_free_(tw_sensor *sensor);
tw_actuator *tw_actuator_new_(const struct tw_actuator_options *options, size_t size);
int tw_actuate_within_(tw_actuator *actuator, double seconds);
void tw_actuator_free_(tw_actuator *actuator);
#pragma GCC visibility pop

#define tw_sensor_new(...) tw_sensor_new_(__VA_ARGS__, sizeof(struct tw_sensor_options))
#define tw_actuator_new(...) tw_actuator_new_(__VA_ARGS__, sizeof(struct tw_actuator_options))

/* Takes a sample: of the variable, or with this value. */
#define tw_sense tw_sense_
#define tw_sense_value tw_sense_value_

/* Carries out the commands that have come. Not zero if the variable has been set. */
TW_STEERING_ int tw_actuate(tw_actuator *actuator)
{
    const int is_pending = __atomic_load_n(&actuator->is_pending_, __ATOMIC_RELAXED);
    return __builtin_expect(is_pending, 0) ? tw_actuate_within_(actuator, 0) : 0;
}

/* The same, but it waits so long for a command. */
#define tw_actuate_within tw_actuate_within_

/* Must come before the variable or the context ends. */
#define tw_sensor_free tw_sensor_free_
#define tw_actuator_free tw_actuator_free_

#endif

#ifdef __cplusplus
}
#endif

#endif
