#include "aicos/wrappers/preload.h"

#include "aicos/runtime/libraries.h"
#include "aicos/wrappers/files.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma weak tw_runtime_

extern struct tw_next first_next[] __asm__("__start_tickwire_next")
    __attribute__((visibility("hidden")));
extern struct tw_next nexts_end[] __asm__("__stop_tickwire_next")
    __attribute__((visibility("hidden")));

unsigned tw_wrapped;
TW_PER_THREAD unsigned tw_wrapper_depth;

static const struct tw_runtime *runtime;
static atomic_bool is_attached;

/* AddressSanitizer refuses to start behind a preloaded library. This one hides none of the
 * allocator's functions, and passes every call on to the sanitiser's. */
TW_EXPORT const char *sanitiser_options(void) __asm__("__asan_default_options");

const char *sanitiser_options(void)
{
    return "verify_asan_link_order=0";
}

void *tw_next_find(struct tw_next *next)
{
    const int saved_errno = errno;
    void *function = dlsym(RTLD_NEXT, next->name);
#if !__GLIBC_PREREQ(2, 36)
    /* There dlsym gives the oldest version, whose conditions have another layout. */
    void *newer = strncmp(next->name, "pthread_cond_", strlen("pthread_cond_")) == 0
                      ? dlvsym(RTLD_NEXT, next->name, "GLIBC_2.3.2")
                      : NULL;
    function = newer ? newer : function;
#endif
    next->function = function;
    errno = saved_errno;
    return function;
}

void *tw_wrapper_open(const char *relative, int flags)
{
    Dl_info self;
    char path[PATH_MAX];
    const char *slash = dladdr(&tw_wrapped, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (!slash || snprintf(path, sizeof path, "%.*s/%s", (int)(slash - self.dli_fname),
                           self.dli_fname, relative) >= (int)sizeof path)
        return NULL;
    return dlopen(path, flags);
}

static void adopt_runtime(const struct tw_runtime *(*find)(void))
{
    if (!find)
        return;
    runtime = find();
    tw_callers_set_runtime(runtime->code, runtime->code_end);
}

/* An instrumented library that comes later gets the same one, by its soname. */
void tw_wrapper_load_runtime(void)
{
    void *library = runtime ? NULL : tw_wrapper_open("../libtickwire.so.1", RTLD_NOW);
    if (library)
        adopt_runtime((const struct tw_runtime *(*)(void))dlsym(library, "tw_runtime_"));
}

static void attach(void)
{
    runtime->add_points(tw_first_point_, tw_points_end_);
    is_attached = true;
}

/* This waits for the first wrapped call, so that the program's own points get the identifiers that
 * take the fewest words. */
bool tw_wrapper_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!is_attached && runtime) {
        tw_wrapper_depth++;
        pthread_once(&once, attach);
        tw_wrapper_depth--;
    }
    return is_attached;
}

void tw_wrapper_add_points(struct tw_point_ *first, struct tw_point_ *end)
{
    if (is_attached)
        runtime->add_points(first, end);
}

unsigned tw_wrapper_begin(const struct tw_point_ *point)
{
    const unsigned code = tw_code_of_(point);
    if (code)
        runtime->emit(code + TW_BEGIN_);
    return code;
}

void tw_wrapper_end(unsigned begun)
{
    if (begun)
        runtime->emit(begun + TW_END_);
}

void tw_wrapper_operation(const struct tw_point_ *point, const uint64_t *values, unsigned count)
{
    const unsigned code = tw_code_of_(point);
    if (code)
        runtime->emit_values(code + TW_MARK_, count, values);
}

void tw_wrapper_announce(enum tw_library_notice kind, const char *text, const uint64_t *numbers,
                         size_t count)
{
    if (tw_wrapper_attach())
        runtime->announce(kind, text, numbers, count);
}

void tw_wrapper_report_excess(enum tw_library_notice kind)
{
    static atomic_uint reported;
    const unsigned bit = 1U << kind;
    const int saved_errno = errno;
    if (!(reported & bit) && !(atomic_fetch_or(&reported, bit) & bit))
        tw_wrapper_announce(kind, "", NULL, 0);
    errno = saved_errno;
}

static bool only_starts_others(const char *command)
{
    static const char *const launchers[] = {
        "sh",
        "bash",
        "dash",
        "zsh",
        "ksh",
        "env",
        "timeout",
        "nice",
        "make",
        "ssh",
        "srun",
        "mpirun",
        "mpiexec",
        "orterun",
        "orted",
        "prterun",
        "prted",
        "taskset",
        "numactl",
        "hydra_pmi_proxy",
        "tickwire-span",
    };
    const size_t length = strcspn(command, ".");
    for (size_t i = 0; i < TW_LENGTH(launchers); i++) {
        if (strlen(launchers[i]) == length && strncmp(command, launchers[i], length) == 0)
            return true;
    }
    return false;
}

static unsigned choose_wrappers(void)
{
    const char *text = secure_getenv(TW_WRAPPERS_VARIABLE);
    unsigned chosen = text ? (unsigned)strtoul(text, NULL, 10) : 0;
    if (chosen & TW_WRAP_AUTO)
        chosen |= runtime ? TW_WRAP_ALL : TW_WRAP_MPI;
    if (!runtime && only_starts_others(program_invocation_short_name))
        chosen &= TW_WRAP_MPI;
    /* A sanitiser in the executable comes first, and then every call seems to be the program's. */
    if (tw_is_in_executable(dlsym(RTLD_DEFAULT, "pthread_create")))
        chosen &= ~(unsigned)(TW_WRAP_THREADS | TW_WRAP_IO);
    return chosen & TW_WRAP_ALL;
}

__attribute__((constructor)) static void start(void)
{
    const int saved_errno = errno;
    for (struct tw_next *next = first_next; next < nexts_end; next++)
        tw_next_find(next);
    tw_callers_start();
    adopt_runtime(tw_runtime_);
    const unsigned chosen = choose_wrappers();
    if (chosen & ~(unsigned)TW_WRAP_MPI)
        tw_wrapper_load_runtime();
    if (chosen & TW_WRAP_IO)
        tw_files_start();
    tw_wrapped = chosen;
    (void)dlerror();
    errno = saved_errno;
}
