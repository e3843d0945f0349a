#include "analysis/pass/team_plugin.h"

#include <mpi.h>
#include <stddef.h>

static void join(int *member, int *size)
{
    int level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, member);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

static void leave(void)
{
    MPI_Finalize();
}

static void abort_all(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
}

/* Some MPIs compare unsigned numbers as signed ones. */
static uint64_t least(uint64_t number)
{
    const int64_t own = (int64_t)(number ^ (uint64_t)INT64_MIN);
    int64_t result = own;
    MPI_Allreduce(&own, &result, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    return (uint64_t)result ^ (uint64_t)INT64_MIN;
}

/* Synchronous, or the first member would have to hold all that the others have for it. */
static void send_to_first(const void *bytes, int size)
{
    MPI_Ssend(bytes, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void receive(int member, void *bytes, int size)
{
    MPI_Recv(bytes, size, MPI_BYTE, member, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

const struct tw_team_plugin tw_team_plugin = {join,  leave,         abort_all,
                                              least, send_to_first, receive};
