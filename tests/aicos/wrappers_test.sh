# shellcheck shell=bash
# One build is enough: the wrappers of threads, OpenMP and files, which a sanitiser's would hide.

# "NAME=COUNT" for the marks.
operations() {
    events 'map(select(.kind == "mark").name) | group_by(.) | map("\(.[0])=\(length)") | join(", ")'
}

test_threads_locks_conditions_and_barriers() {
    build locks
    same "$(record -- ./locks)" 600
    same "$(all_counts)" "count=3 main=1 pthread_barrier_wait=3 pthread_cond_wait=1 pthread_create=3 \
pthread_join=3 pthread_mutex_lock=601 pthread_rwlock_rdlock=3"
    same "$(operations)" "barrier arrive=3, barrier leave=3, condition signal=1, condition wake=1, \
lock acquire=605, lock release=605, thread begin=3, thread create=3, thread end=3, thread join=3"
    # In the order of time, the mutex is acquired and released by turns.
    same "$(events 'map(select(.name // "" | startswith("lock"))) | group_by(.parameters.lock) |
        max_by(length) | map(.name[5:6]) | join("") | gsub("ar"; "")')" ""
}

test_wrappers_are_chosen_and_reach_plain_programs() {
    cc -pthread "$ROOT/tests/programs/locks.c" -o plain
    exits 0 record -- ./plain
    contains err "--wrap"
    same "$(PROBE=soft record --wrap Threads,io -- ./plain) $(info .locations)" "600 4"
    same "$(stats '.activities[] | select(.name == "pthread_mutex_lock").count')" 601
    build locks
    record --wrap none -- ./locks >out
    same "$(all_counts)" "count=3 main=1"
    same "$(ask waits '[.unseen[].kind, .efficiency]' run.twt)" '["threads",null]'
    record --disable 'pthread_*,lock *,thread *,barrier *,cond*' -- ./locks >out
    same "$(all_counts) $(info .events)" "count=3 main=1 8"
    refuses "there is no wrapper 'mip'" record --wrap mip -- true
}

# The worker's first 100 ms leave the other thread time to begin its wait.
check_futures() {
    same "$(cat out)" "2 7"
    same "$(events 'map(select(.name == "condition wake").parameters.timed_out)')" "[1,1,0]"
    same "$(ask waits '.patterns[] | select(.name == "wait_for_signal") | [.count, .calls[].call]' run.twt)" \
        '[1,"std::future::wait"]'
}

test_a_future_is_a_wait_with_a_cause() {
    tickwire-c++ -pthread "$ROOT/tests/programs/futures.cpp"
    PROBE=soft record -- ./a.out >out
    check_futures
    same "$(ask waits '[.patterns[13].causes[0].activity, .gains[0].activity, .unseen,
                        .gains[0].gain_ns > 40e6]' run.twt)" '["planted","planted",[],true]'
    # The C++ library of a plug-in is hidden from the wrappers' dlsym.
    g++ -shared -fPIC -pthread "$ROOT/tests/programs/futures.cpp" -o plugin.so
    printf '%s\n' '#include <dlfcn.h>' \
        'int main(void) { ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "run"))(); }' >host.c
    cc host.c -o host -ldl
    PROBE=soft record --wrap threads -- ./host >out
    check_futures
}

write_openmp() {
    cat >team.c <<'END'
#include <stdio.h>
int main(void)
{
    int total = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp critical
        total++;
#pragma omp barrier
#pragma omp master
        for (int i = 0; i < 5; i++) {
#pragma omp task
            __atomic_add_fetch(&total, 10, __ATOMIC_RELAXED);
        }
    }
    printf("%d\n", total);
}
END
}

check_team() {
    same "$(cat out)" 53
    same "$(all_counts | sed 's/omp barrier=[4-6] //')" \
        "main=1 omp critical wait=3 omp parallel=3 omp task=5"
    same "$(operations)" "lock acquire=3, lock release=3, task create=5, task run=5, \
team barrier=6, team begin=3, team end=3, team fork=1, team join=1"
    same "$(stats '[.activities[] | .unfinished + .stray_ends] | add')" 0
}

test_openmp_with_clang() {
    write_openmp
    TICKWIRE_CC=clang tickwire cc -fopenmp team.c
    exits 0 record -- ./a.out
    check_team
}

test_openmp_with_gcc_needs_llvms_library_and_says_so() {
    write_openmp
    tickwire cc -fopenmp team.c
    exits 0 record -- ./a.out
    contains err "--wrap auto,gomp"
    exits 0 record --wrap auto,gomp -- ./a.out
    check_team
}

test_openmp_that_is_nested_too_deeply_is_reported() {
    cat >deep.c <<'END'
#include <stdlib.h>
static void descend(int levels)
{
#pragma omp task if (0)
    if (levels > 1)
        descend(levels - 1);
}
int main(int argc, char **argv)
{
#pragma omp parallel num_threads(1)
    descend(atoi(argv[argc - 1]));
}
END
    TICKWIRE_CC=clang tickwire cc --marks-only -fopenmp deep.c
    local levels expected
    for expected in '127 [null,true]' '128 ["1",false]' '5000 ["1",false]'; do
        levels=${expected% *}
        exits 0 record --wrap openmp -- ./a.out "$levels"
        same "$levels $(info '[.properties.deep_openmp, .complete]')" "$expected"
        same "$(all_counts)" "omp parallel=1 omp task=127"
    done
    contains err "more than 128 OpenMP constructs"
}

# Few computers allow so many descriptors, so a library behind the wrappers makes them up.
test_a_descriptor_that_is_too_high_is_reported() {
    cat >high.c <<'END'
#include <sys/syscall.h>
#include <unistd.h>
static int real, copy = -1;
int dup2(int descriptor, int target)
{
    real = descriptor;
    return copy = target;
}
ssize_t write(int descriptor, const void *bytes, size_t size)
{
    return syscall(SYS_write, descriptor == copy ? real : descriptor, bytes, size);
}
END
    cat >app.c <<'END'
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    int file = open("data", O_WRONLY | O_CREAT, 0600);
    return write(file, "a", 1) + write(dup2(file, atoi(argv[argc - 1])), "bc", 2) != 3;
}
END
    cc -shared -fPIC high.c -o high.so
    tickwire cc app.c "$PWD/high.so"
    local expected
    for expected in '65535 3 [null,true]' '65536 1 ["1",false]' '2147483647 1 ["1",false]'; do
        exits 0 record -- ./a.out "${expected%% *}"
        same "$(stats '.files[0].written_bytes') $(info '[.properties.high_descriptors, .complete]')" "${expected#* }"
    done
    contains err "a descriptor above 65,535"
}

test_files_have_their_bytes_and_calls_keep_errno() {
    cat >files.c <<'END'
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main(void)
{
    char text[4096] = "";
    int file = open("raw, \"x\"", O_RDWR | O_CREAT, 0600);
    int copy = dup(file);
    if (write(file, text, 1000) + pwrite(copy, text, 24, 1000) + pread(file, text, 4096, 100) != 1948)
        return 1;
    close(file);
    FILE *stream = fopen("lines", "w+");
    fprintf(stream, "%d %d\n", 12, 345);
    fputc('x', stream);
    rewind(stream);
    if (!fgets(text, sizeof text, stream) || getc(stream) != 'x')
        return 2;
    fclose(stream);
    puts("the terminal is no file");
    return open("absent", O_RDONLY) != -1 || errno != ENOENT;
}
END
    for options in -O0 '-O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64'; do
        # shellcheck disable=SC2086 # there are several
        tickwire cc $options files.c
        exits 0 record -- ./a.out
        same "$(stats '[.files[] | [(.path | ltrimstr(env.PWD)), .read_bytes, .written_bytes]]')" \
            '[["/raw, \"x\"",924,1024],["/lines",8,8]]'
    done
    same "$(all_counts)" "close=1 fclose=1 fgets=1 fopen=1 fprintf=1 main=1 open=2 pread=1 pwrite=1 write=1"
    tickwire dump run.twt >out
    contains out "file=$PWD/lines operation=write bytes=7"
}

test_less_common_calls_have_their_bytes() {
    cat >copies.c <<'END'
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>
int main(void)
{
    struct iovec part = {" 67", 3};
    off_t sent = 0, copied = 0;
    int from = open("from", O_RDWR | O_CREAT, 0600), number;
    int to = fcntl(open("to", O_RDWR | O_CREAT, 0600), F_DUPFD_CLOEXEC, 20);
    FILE *stream = fopen("to", "r");
    dprintf(from, "%d", 12345);
    pwritev2(from, &part, 1, 5, 0);
    sendfile(to, from, &sent, 8);
    copy_file_range(from, &copied, to, NULL, 2, 0);
    return fscanf(stream, "%d", &number) != 1 || getc_unlocked(stream) != ' ' || to != 20;
}
END
    tickwire cc -std=gnu89 copies.c
    PROBE=soft exits 0 record -- ./a.out
    same "$(stats '[.files[] | [(.path | ltrimstr(env.PWD)), .read_bytes, .written_bytes]]')" \
        '[["/from",10,8],["/to",6,10]]'
    same "$(all_counts)" \
        "copy_file_range=1 dprintf=1 fopen=1 fscanf=1 main=1 open=2 pwritev2=1 sendfile=1"
}

test_a_library_may_have_its_own_getline() {
    echo 'int getline(char *line, int size, int step) { return *line + size + step; }' >own.c
    echo 'int getline(char *, int, int); int main(void) { return getline("", 4, 3); }' >main.c
    cc -std=c99 -shared -fPIC own.c -o own.so
    tickwire cc -std=c99 main.c "$PWD/own.so"
    PROBE=soft exits 7 record -- ./a.out
}
