/* The software probe's records in the spool's blocks, and the clocks that stamp them.
 * docs/guide/soft-probe.md explains both.
 *
 * A record is 32-bit words. A short one is one word: the ticks since the record before, above a
 * code that is not zero. A long one is the number of its values above a zero, the code, the clock's
 * ticks, and the values; each of the last takes two words, in the machine's order.
 *
 * A writer fills a record, and then raises the block's count of used words. It begins a record only
 * below TW_SOFT_BLOCK_LIMIT. The reader leaves a block when the next one has a record. */
#ifndef TW_BASE_WIRE_SPOOL_SOFT_H
#define TW_BASE_WIRE_SPOOL_SOFT_H

#include "base/wire/port.h"

#include <elf.h>
#include <stdint.h>
#include <time.h>

#define TW_SPOOL_CLOCK CLOCK_MONOTONIC_RAW

enum {
    TW_SOFT_FIELD_BITS = 16,
    TW_SOFT_FIELD_MAX = (1 << TW_SOFT_FIELD_BITS) - 1,
    TW_SOFT_LONG_WORDS = 4, /* without the values */
    TW_SOFT_RECORD_WORDS_MAX = TW_SOFT_LONG_WORDS + 2 * TW_PORT_VALUES_MAX,
    TW_SOFT_BLOCK_WORDS = 2046,
    TW_SOFT_BLOCK_LIMIT = TW_SOFT_BLOCK_WORDS - TW_SOFT_RECORD_WORDS_MAX,

    /* The code of a record that ends a loss. Its values are the port's dropped and dropping_ns. */
    TW_SOFT_RESUMED = 0,
};

enum tw_soft_clock {
    TW_CLOCK_NONE,    /* the recording has another kind of probe */
    TW_CLOCK_COUNTER, /* the cycle counter, which the processor may read ahead of its turn */
    TW_CLOCK_ORDERED, /* the same, read after all that comes before it */
    TW_CLOCK_SYSTEM,  /* TW_SPOOL_CLOCK, in nanoseconds */
    TW_CLOCKS,
};

static inline const char *tw_soft_clock_name(uint64_t clock)
{
    static const char *const names[TW_CLOCKS] = {"none", "counter", "ordered", "system"};
    return names[clock < TW_CLOCKS ? clock : TW_CLOCK_NONE];
}

/* A program may have a clock_gettime of its own, so the runtime points this at the library's. */
__attribute__((weak,
               visibility("hidden"))) int (*tw_clock_gettime)(clockid_t,
                                                              struct timespec *) = clock_gettime;

static inline uint64_t tw_read_system_clock(void)
{
    struct timespec now;
    tw_clock_gettime(TW_SPOOL_CLOCK, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A program that is emulated has another machine's counter than the agent, and must not use it. */
#if defined(__x86_64__)

#define TW_COUNTER_MACHINE EM_X86_64

static inline uint64_t tw_read_counter(void)
{
    return __builtin_ia32_rdtsc();
}

static inline void tw_finish_instructions(void)
{
    __asm__ volatile("lfence" ::: "memory");
}

#elif defined(__aarch64__)

#define TW_COUNTER_MACHINE EM_AARCH64

static inline uint64_t tw_read_counter(void)
{
    uint64_t ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline void tw_finish_instructions(void)
{
    __asm__ volatile("dsb ld\n\tisb" ::: "memory");
}

#else

#define TW_COUNTER_MACHINE EM_NONE

static inline uint64_t tw_read_counter(void)
{
    return tw_read_system_clock();
}

static inline void tw_finish_instructions(void)
{
}

#endif

static inline uint64_t tw_read_clock(enum tw_soft_clock clock)
{
    if (clock == TW_CLOCK_SYSTEM)
        return tw_read_system_clock();
    if (clock == TW_CLOCK_ORDERED)
        tw_finish_instructions();
    return tw_read_counter();
}

#endif
