/* Calls a function of about 100 ns again and again, and prints the nanoseconds of the whole loop:
 *
 *     brief KIND CALLS ROUNDS
 *
 * In a chain each step waits for the one before; side by side, the processor is kept busy; and a
 * table is searched, with branches that cannot be foreseen. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    TABLE = 1 << 12
};

static long rounds;
static uint32_t table[TABLE];

#define HIDE(number) __asm__ volatile("" : "+r"(number))

__attribute__((noinline)) static uint64_t brief_chain(uint64_t number)
{
    for (long i = 0; i < rounds; i++) {
        number = number * 6364136223846793005U + 1;
        HIDE(number);
    }
    return number;
}

__attribute__((noinline)) static uint64_t brief_parallel(uint64_t number)
{
    uint64_t a = number, b = number + 1, c = number + 2, d = number + 3;
    for (long i = 0; i < rounds; i++) {
        a = a * 6364136223846793005U + 1;
        b = b * 6364136223846793005U + 3;
        c = c * 6364136223846793005U + 5;
        d = d * 6364136223846793005U + 7;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    }
    return a ^ b ^ c ^ d;
}

__attribute__((noinline)) static uint64_t brief_table(uint64_t number)
{
    for (long i = 0; i < rounds; i++) {
        number = number * 6364136223846793005U + 1;
        if (table[number >> 52] & 1) {
            number += table[number >> 40 & (TABLE - 1)];
            HIDE(number);
        }
    }
    return number;
}

__attribute__((noinline)) static uint64_t brief_loop(uint64_t (*function)(uint64_t), long calls)
{
    uint64_t number = 1;
    for (long i = 0; i < calls; i++)
        number = function(number);
    return number;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    rounds = strtol(argv[3], NULL, 10);
    for (uint64_t i = 0; i < TABLE; i++)
        table[i] = (uint32_t)(i * i * 0x9E3779B97F4A7C15U >> 32);
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    const uint64_t result = brief_loop(strcmp(argv[1], "chain") == 0      ? brief_chain
                                       : strcmp(argv[1], "parallel") == 0 ? brief_parallel
                                                                          : brief_table,
                                       strtol(argv[2], NULL, 10));
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%lld\n", (end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec);
    return result == 0;
}
