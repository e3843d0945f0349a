#include "aicos/wrappers/files.h"

#include "base/wire/notice.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* The standard streams are also written by functions that have no wrapper. */
    FIRST_DESCRIPTOR = 3,
    DESCRIPTORS_MAX = 1 << 16,
    /* Each name takes room in the spool, which threads and libraries need more. */
    NAMES_MAX = 100000,
    NAME_BYTES = 1024,
    CACHE_BITS = 12,
    NUMBER_BITS = 20,
    CHARACTERS_MAX = 1 << 16,
};

static struct {
    atomic_uint file;
    atomic_uint characters[TW_FILE_WRITE + 1];
} descriptors[DESCRIPTORS_MAX];

static atomic_uint descriptors_end;
static pid_t owner;

/* The child of a vfork shares this memory, but has descriptors of its own. */
static bool is_owner(void)
{
    return getpid() == owner;
}

static void after_fork_in_child(void)
{
    owner = getpid();
    for (unsigned i = 0; i < descriptors_end; i++) {
        descriptors[i].characters[TW_FILE_READ] = 0;
        descriptors[i].characters[TW_FILE_WRITE] = 0;
    }
}

void tw_files_start(void)
{
    owner = getpid();
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

static unsigned file_of(int descriptor)
{
    return (unsigned)descriptor < descriptors_end ? descriptors[descriptor].file : 0;
}

static void note(unsigned file, enum tw_file_operation operation, uint64_t bytes)
{
    TW_OPERATION("file operation", TW_ROLE_FILE, file, operation, bytes);
}

static void note_characters(int descriptor)
{
    for (unsigned operation = TW_FILE_READ; operation <= TW_FILE_WRITE; operation++) {
        atomic_uint *characters = &descriptors[descriptor].characters[operation];
        const unsigned count = *characters != 0 ? atomic_exchange(characters, 0) : 0;
        if (count != 0)
            note(file_of(descriptor), operation, count);
    }
}

void tw_file_add_character(int descriptor, enum tw_file_operation operation)
{
    if (file_of(descriptor) != 0 &&
        ++descriptors[descriptor].characters[operation] >= CHARACTERS_MAX)
        note_characters(descriptor);
}

static void set_file(int descriptor, unsigned file)
{
    if (descriptor < FIRST_DESCRIPTOR || file_of(descriptor) == file || !is_owner())
        return;
    if (descriptor >= DESCRIPTORS_MAX) {
        tw_wrapper_report_excess(TW_LIBRARY_HIGH_DESCRIPTOR);
        return;
    }
    note_characters(descriptor);
    descriptors[descriptor].file = file;
    unsigned end = descriptors_end;
    while (end <= (unsigned)descriptor &&
           !atomic_compare_exchange_weak(&descriptors_end, &end, (unsigned)descriptor + 1))
        continue;
}

void tw_file_copy(int descriptor, int copy)
{
    set_file(copy, file_of(descriptor));
}

void tw_files_forget(unsigned first, unsigned last)
{
    for (unsigned descriptor = first; descriptor <= last && descriptor < descriptors_end;
         descriptor++)
        set_file((int)descriptor, 0);
}

__attribute__((destructor)) static void end_process(void)
{
    for (unsigned descriptor = 0; descriptor < descriptors_end; descriptor++)
        note_characters((int)descriptor);
}

/* The kernel knows the absolute path, whichever way the file was opened. */
static void read_path(int descriptor, char path[NAME_BYTES])
{
    static const char folder[] = "/proc/thread-self/fd/";
    char link[sizeof folder + 16] = "";
    char *start = link + sizeof link - 1;
    do {
        *--start = (char)('0' + descriptor % 10);
        descriptor /= 10;
    } while (descriptor > 0);
    start -= sizeof folder - 1;
    memcpy(start, folder, sizeof folder - 1);
    const ssize_t length = readlink(start, path, NAME_BYTES - 1);
    path[length > 0 ? length : 0] = '\0';
}

/* A path that has dropped out of the cache gets a second number, which the collector merges. */
static unsigned number_file(int descriptor)
{
    static _Atomic uint64_t cache[1 << CACHE_BITS];
    static atomic_uint named;
    char path[NAME_BYTES];
    read_path(descriptor, path);
    const uint64_t hash = tw_points_hash_text(TW_POINTS_HASH_START, path);
    _Atomic uint64_t *slot = &cache[tw_hash_slot(hash, CACHE_BITS)];
    const uint64_t known = *slot ^ hash << NUMBER_BITS;
    if (known >> NUMBER_BITS == 0)
        return (unsigned)known;
    const uint64_t number = named < NAMES_MAX ? ++named : NAMES_MAX + 1;
    if (number > NAMES_MAX)
        return NAMES_MAX;
    tw_wrapper_announce(TW_LIBRARY_FILE, number < NAMES_MAX ? path : "other files", &number, 1);
    *slot = hash << NUMBER_BITS | number;
    return (unsigned)number;
}

struct tw_file_call tw_file_begin_open(const struct tw_point_ *point, const void *caller)
{
    if (!tw_wraps(TW_WRAP_IO, TW_CALLERS_FOR_PROGRAM, caller) || !is_owner())
        return (struct tw_file_call){0};
    return (struct tw_file_call){.begun = tw_wrapper_begin(point), .is_recorded = true};
}

/* Libc closes a folder's descriptor where no wrapper sees it. */
void tw_file_end_open(struct tw_file_call call, int descriptor)
{
    const int saved_errno = errno;
    struct stat status;
    if (call.is_recorded && descriptor >= FIRST_DESCRIPTOR && fstat(descriptor, &status) == 0 &&
        !S_ISDIR(status.st_mode))
        call.file = number_file(descriptor);
    set_file(descriptor, call.file);
    tw_file_end(call, TW_FILE_OPEN, call.file != 0 ? 0 : -1);
    errno = saved_errno;
}

struct tw_file_call tw_file_begin(const struct tw_point_ *point, int descriptor)
{
    const unsigned file = file_of(descriptor);
    if (file == 0)
        return (struct tw_file_call){0};
    note_characters(descriptor);
    return (struct tw_file_call){file, point ? tw_wrapper_begin(point) : 0, true};
}

/* It is forgotten first, since another thread may get the same descriptor at once. */
struct tw_file_call tw_file_begin_close(const struct tw_point_ *point, int descriptor)
{
    if (file_of(descriptor) == 0 || !is_owner())
        return (struct tw_file_call){0};
    const struct tw_file_call call = tw_file_begin(point, descriptor);
    descriptors[descriptor].file = 0;
    return call;
}

void tw_file_end(struct tw_file_call call, enum tw_file_operation operation, ssize_t bytes)
{
    if (call.is_recorded && bytes >= 0)
        note(call.file, operation, (uint64_t)bytes);
    tw_wrapper_end(call.begun);
}
