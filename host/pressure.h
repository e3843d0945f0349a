/* For how much of a recording threads on this computer were ready, but had no processor. */
#ifndef TW_HOST_PRESSURE_H
#define TW_HOST_PRESSURE_H

#include <stdint.h>

struct tw_pressure {
    int64_t monotonic_ms;
    int64_t waited_us; /* below zero where Linux does not count it */
};

struct tw_pressure tw_pressure_read(void);

/* From that reading until now, between 0 and 1; below zero if it is not known. */
double tw_pressure_since(struct tw_pressure start);

#endif
