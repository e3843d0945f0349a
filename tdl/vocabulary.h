/* How a trace speaks of MPI, threads, OpenMP and files. The library wrappers, the importers and the
 * analyses all use these words; docs/reference/trace-format.md gives their meaning and OTF2's names
 * for them.
 *
 * A call of a library is an activity, whose point's role says which library it is. What the call
 * did is told by operations inside it: sends, receives, and marks whose point has one of the roles
 * below. The numbers are stored in traces. The wrappers include this file, so it needs only libc.
 */
#ifndef TW_TDL_VOCABULARY_H
#define TW_TDL_VOCABULARY_H

#include <stdbool.h>
#include <stdint.h>

/* These go on from enum tw_role_of_point. */
enum tw_library_role {
    TW_ROLE_MPI_CALL = 16,
    TW_ROLE_THREAD_CALL,
    TW_ROLE_OPENMP_WORK, /* the program's own code runs in it */
    TW_ROLE_OPENMP_WAIT,
    TW_ROLE_FILE_CALL,
    /* The collector makes these three up for a target's scheduler. */
    TW_ROLE_LIFE, /* of a task, or one run of a handler */
    TW_ROLE_PREEMPTED,
    TW_ROLE_BLOCKED,

    TW_ROLE_SEND = 32, /* these two are records of their own kinds: enum tw_message_value */
    TW_ROLE_RECEIVE,
    TW_ROLE_POST,       /* enum tw_message_value; the sender and the tag may be TW_ANY */
    TW_ROLE_PROBE,      /* enum tw_message_value */
    TW_ROLE_COMPLETE,   /* enum tw_completion_value */
    TW_ROLE_COLLECTIVE, /* enum tw_collective_value */

    TW_ROLE_THREAD_CREATE = 48, /* these four: the thread's number in its process */
    TW_ROLE_THREAD_BEGIN,
    TW_ROLE_THREAD_END,
    TW_ROLE_THREAD_JOIN,
    TW_ROLE_ATTEMPT, /* these seven: enum tw_object_value */
    TW_ROLE_ACQUIRE,
    TW_ROLE_RELEASE,
    TW_ROLE_SIGNAL,
    TW_ROLE_WAKE,
    TW_ROLE_ARRIVE,
    TW_ROLE_LEAVE,

    TW_ROLE_TEAM_FORK = 64, /* these five: enum tw_team_value */
    TW_ROLE_TEAM_BEGIN,
    TW_ROLE_TEAM_BARRIER,
    TW_ROLE_TEAM_END,
    TW_ROLE_TEAM_JOIN,
    TW_ROLE_TASK_CREATE, /* these two: the task's number in its process */
    TW_ROLE_TASK_RUN,

    TW_ROLE_FILE = 80, /* enum tw_file_value */
    TW_LIBRARY_ROLES_END = 128,
};

/* An activity that stands for those that a filter has left out. It is never stored. */
enum {
    TW_ROLE_LEFT_OUT = 15
};

/* Ranks and tags are signed, and so zigzag coded. This is -1: a wildcard, no root, or a rank that
 * belongs to another job. */
#define TW_ANY ((uint64_t)1)

static inline uint64_t tw_rank_value(int64_t rank)
{
    return rank < 0 ? TW_ANY : (uint64_t)rank << 1;
}

/* A send and a receive are one message if they are the nth of their kind with equal channels, in
 * the order in which they were posted. */
enum tw_message_value {
    TW_MESSAGE_SENDER,
    TW_MESSAGE_RECEIVER,
    TW_MESSAGE_COMMUNICATOR,
    TW_MESSAGE_TAG,
    TW_MESSAGE_CHANNEL_VALUES,
    TW_MESSAGE_BYTES = TW_MESSAGE_CHANNEL_VALUES,
    TW_MESSAGE_REQUEST, /* 0 if the call blocks; else unique among its process's open requests */
    TW_MESSAGE_VALUES,
};

enum tw_completion_value {
    TW_COMPLETION_REQUEST,
    TW_COMPLETION_OUTCOME,
};

enum tw_outcome {
    TW_OUTCOME_DONE,
    TW_OUTCOME_CANCELLED,
    TW_OUTCOME_FREED, /* it goes on unseen */
    TW_OUTCOME_FAILED,
};

enum tw_collective_value {
    TW_COLLECTIVE_OPERATION,
    TW_COLLECTIVE_COMMUNICATOR,
    TW_COLLECTIVE_ROOT,
    TW_COLLECTIVE_SENT,
    TW_COLLECTIVE_RECEIVED,
    TW_COLLECTIVE_REQUEST,
    TW_COLLECTIVE_VALUES,
};

/* Numbered as OTF2_CollectiveOp is. */
enum tw_collective {
    TW_BARRIER,
    TW_BROADCAST,
    TW_GATHER,
    TW_GATHERV,
    TW_SCATTER,
    TW_SCATTERV,
    TW_ALLGATHER,
    TW_ALLGATHERV,
    TW_ALLTOALL,
    TW_ALLTOALLV,
    TW_ALLTOALLW,
    TW_ALLREDUCE,
    TW_REDUCE,
    TW_REDUCE_SCATTER,
    TW_SCAN,
    TW_EXSCAN,
    TW_REDUCE_SCATTER_BLOCK,
    TW_CREATE_COMMUNICATOR,
};

/* Of a lock, a condition or a barrier. */
enum tw_object_value {
    TW_OBJECT,       /* signed: its address, less that at which the executable is loaded */
    TW_OBJECT_ORDER, /* grows with the operations on the object, modulo TW_ORDER_MODULUS */
    TW_OBJECT_FLAG,  /* 1 for a shared lock, a broadcast, or a wait that timed out */
};

enum {
    TW_ORDER_MODULUS = 1 << 14
};

enum tw_team_value {
    TW_TEAM, /* its number in its process */
    TW_TEAM_MEMBER,
    TW_TEAM_SIZE,
};

enum tw_file_value {
    TW_FILE, /* its path, as a string of the catalog */
    TW_FILE_OPERATION,
    TW_FILE_BYTES,
};

enum tw_file_operation {
    TW_FILE_READ,
    TW_FILE_WRITE,
    TW_FILE_FLUSH,
    TW_FILE_OPEN,
    TW_FILE_CLOSE,
};

static inline bool tw_role_is_of_library(uint32_t role)
{
    return role >= TW_ROLE_MPI_CALL && role < TW_LIBRARY_ROLES_END;
}

/* Such marks are for analyses, and are not shown among a user's own. */
static inline bool tw_role_is_operation(uint32_t role)
{
    return role >= TW_ROLE_SEND && role < TW_LIBRARY_ROLES_END;
}

static inline bool tw_role_is_resting(uint32_t role)
{
    return role == TW_ROLE_PREEMPTED || role == TW_ROLE_BLOCKED;
}

/* "mpi", "threads", "openmp" or "io" for a call; NULL for any other role. */
const char *tw_role_library(uint32_t role);

/* The parameters of a point with that role, as lines for the catalog; NULL if it fixes none. */
const char *tw_role_parameters(uint32_t role);

#endif
