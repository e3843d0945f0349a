/* The library that 'tickwire record' preloads into every process of its command. It needs only
 * libc, and passes each call straight on unless the process and the caller are to be recorded. */
#ifndef TW_AICOS_WRAPPERS_PRELOAD_H
#define TW_AICOS_WRAPPERS_PRELOAD_H

#include "aicos/wrappers/callers.h"
#include "aicos/wrappers/events.h"

#include <stdatomic.h>

#define TW_PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* The bits of enum tw_wrapper that hold in this process. */
extern unsigned tw_wrapped;

/* Above zero while the thread is inside MPI, or inside the wrappers' own set-up. */
extern TW_PER_THREAD unsigned tw_wrapper_depth;

/* Joins the recording, if that has not been done. False if there is no runtime. */
bool tw_wrapper_attach(void);

/* Tells the collector that a limit has been passed, the first time only. It keeps errno. */
void tw_wrapper_report_excess(enum tw_library_notice kind);

/* For a program that does not carry the runtime. Not safe in a signal handler. */
void tw_wrapper_load_runtime(void);

/* Opens a library by its path from the folder of this one; NULL if that fails. */
void *tw_wrapper_open(const char *relative, int flags);

/* Whether to record a call from that address. The callers are bits of enum tw_caller. */
static inline bool tw_wraps(enum tw_wrapper wrapper, unsigned callers, const void *address)
{
    return (tw_wrapped & wrapper) && tw_wrapper_depth == 0 && (tw_caller_of(address) & callers) &&
           tw_wrapper_attach();
}

#define TW_CALLER __builtin_return_address(0)

/* The definition that a wrapper hides. All are looked up when this library starts, since dlsym is
 * not safe everywhere; only the constructors of other libraries can come before that. */
struct tw_next {
    void *_Atomic function;
    const char *name;
};

void *tw_next_find(struct tw_next *next);

static inline void *tw_next_of(struct tw_next *next)
{
    void *function = atomic_load_explicit(&next->function, memory_order_relaxed);
    return function ? function : tw_next_find(next);
}

/* Has the symbol's next definition looked up, as next_LABEL. */
#define TW_HIDES(label, symbol)                                                                    \
    static struct tw_next next_##label __attribute__((                                             \
        section("tickwire_next"), aligned(sizeof(void *)), used)) = {.name = (symbol)}

/* Starts the definition of a wrapper. Its name in C differs from its symbol, so that it cannot
 * clash with what libc's headers make of that. */
#define TW_WRAPPER(type, symbol, ...)                                                              \
    TW_EXPORT type wrap_##symbol(__VA_ARGS__) __asm__(#symbol);                                    \
    TW_HIDES(symbol, #symbol);                                                                     \
    type wrap_##symbol(__VA_ARGS__)

#define TW_NEXT(symbol) ((__typeof__(&wrap_##symbol))tw_next_of(&next_##symbol))

#define TW_SPREAD(...) __VA_ARGS__

#endif
