/* Plants a delay before each kind of wait: delays MILLISECONDS. It is for two ranks with
 * -DWITH_MPI, for OpenMP, and else for POSIX threads.
 *
 * Each scene is named as its pattern is. For each, the late side prints "PATTERN +NS" when its
 * delay is over, and the other "PATTERN -NS" when it starts to wait, by the computer's clock. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickwire.h>
#include <time.h>

static long delay_ms;

static void rest(long ms)
{
    if (ms > 0)
        nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

/* Both sides share the work that comes last, so that it is not the cause. */
static long long approach(bool is_late, long common_ms)
{
    if (is_late) {
        TW_BEGIN("planted");
        rest(delay_ms);
        TW_END("planted");
    }
    TW_BEGIN("common");
    rest(common_ms);
    TW_END("common");
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (is_late ? 1 : -1) * (now.tv_sec * 1000000000LL + now.tv_nsec);
}

#define SCENE(name, is_late, common_ms, ...)                                                       \
    do {                                                                                           \
        TW_BEGIN(name);                                                                            \
        const long long moment = approach(is_late, common_ms);                                     \
        __VA_ARGS__;                                                                               \
        TW_END(name);                                                                              \
        printf("%s %+lld\n", name, moment);                                                        \
    } while (0)

#if defined(WITH_MPI)
#include <mpi.h>

static int rank;
static int number;

static void send_to(int other, int tag)
{
    MPI_Send(&number, 1, MPI_INT, other, tag, MPI_COMM_WORLD);
}

static void receive_from(int other, int tag)
{
    MPI_Recv(&number, 1, MPI_INT, other, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void play(void)
{
    int sum = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool is_late = rank == 1;
    /* Rank 0's own communicator must not be taken for the world. */
    MPI_Barrier(MPI_COMM_SELF);
    MPI_Barrier(MPI_COMM_WORLD);
    SCENE("late_sender", is_late, 5, is_late ? send_to(0, 0) : receive_from(1, 0));
    if (is_late)
        send_to(0, 1);
    SCENE("wrong_order", is_late, 5, is_late ? send_to(0, 2) : receive_from(1, 2));
    if (!is_late)
        receive_from(1, 1);
    SCENE("late_receiver", is_late, 5,
          is_late ? receive_from(0, 3)
                  : (void)MPI_Ssend(&number, 1, MPI_INT, 1, 3, MPI_COMM_WORLD));
    MPI_Request request = MPI_REQUEST_NULL;
    if (is_late)
        MPI_Irecv(&number, 1, MPI_INT, 0, 4, MPI_COMM_WORLD, &request);
    SCENE("late_progress", is_late, 5,
          is_late ? MPI_Wait(&request, MPI_STATUS_IGNORE)
                  : MPI_Ssend(&number, 1, MPI_INT, 1, 4, MPI_COMM_WORLD));
    SCENE("wait_at_barrier", is_late, 5, MPI_Barrier(MPI_COMM_WORLD));
    SCENE("wait_at_nxn", is_late, 5,
          MPI_Allreduce(&number, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    SCENE("late_broadcast", is_late, 5, MPI_Bcast(&number, 1, MPI_INT, 1, MPI_COMM_WORLD));
    SCENE("early_reduce", is_late, 5,
          MPI_Reduce(&number, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD));
    SCENE("early_scan", !is_late, 5, MPI_Scan(&number, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    SCENE("wait_at_finalize", is_late, 5, MPI_Finalize());
}

#elif defined(_OPENMP)
#include <omp.h>

static void play(void)
{
#pragma omp parallel num_threads(2)
    {
        const bool is_late = omp_get_thread_num() == 1;
#pragma omp barrier
        SCENE("wait_at_openmp_barrier", is_late, 5, _Pragma("omp barrier"));
#pragma omp single
        {
            static atomic_bool has_begun;
#pragma omp task
            {
                has_begun = true;
                SCENE("wait_for_task", true, 0, (void)0);
            }
            while (!has_begun) {
            }
            SCENE("wait_for_task", false, 0, _Pragma("omp taskwait"));
        }
    }
}

#else

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static bool is_told;

static void tell(void)
{
    pthread_mutex_lock(&lock);
    is_told = true;
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&lock);
}

static void hear(void)
{
    while (!is_told)
        pthread_cond_wait(&condition, &lock);
    pthread_mutex_unlock(&lock);
}

static void *play_late(void *unused)
{
    pthread_mutex_lock(&lock);
    pthread_barrier_wait(&barrier);
    SCENE("lock_contention", true, 0, pthread_mutex_unlock(&lock));
    pthread_barrier_wait(&barrier);
    SCENE("wait_for_signal", true, 0, tell());
    SCENE("wait_at_thread_barrier", true, 5, pthread_barrier_wait(&barrier));
    SCENE("wait_for_thread", true, 0, (void)0);
    return unused;
}

static void play(void)
{
    pthread_t other;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&other, NULL, play_late, NULL);
    pthread_barrier_wait(&barrier);
    SCENE("lock_contention", false, 0, pthread_mutex_lock(&lock));
    pthread_barrier_wait(&barrier);
    SCENE("wait_for_signal", false, 0, hear());
    SCENE("wait_at_thread_barrier", false, 5, pthread_barrier_wait(&barrier));
    SCENE("wait_for_thread", false, 0, pthread_join(other, NULL));
}
#endif

int main(int argc, char **argv)
{
    delay_ms = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    play();
    return 0;
}
