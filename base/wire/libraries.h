/* What 'tickwire record', the library wrappers and the collector tell each other. */
#ifndef TW_BASE_WIRE_LIBRARIES_H
#define TW_BASE_WIRE_LIBRARIES_H

/* Holds the chosen wrappers, as a decimal sum of the bits below. */
#define TW_WRAPPERS_VARIABLE "TICKWIRE_WRAPPERS"

enum tw_wrapper {
    TW_WRAP_MPI = 1 << 0,
    TW_WRAP_THREADS = 1 << 1,
    TW_WRAP_OPENMP = 1 << 2,
    TW_WRAP_IO = 1 << 3,
    TW_WRAP_ALL = (1 << 4) - 1,
    TW_WRAP_AUTO = 1 << 4, /* MPI in any program, and all in those that carry the runtime */
    TW_WRAP_GOMP = 1 << 5, /* LLVM's OpenMP library stands in for GCC's */
};

/* The kinds of TW_NOTICE_LIBRARY, and their numbers. */
enum tw_library_notice {
    /* a key that the ranks of the job share, rank, their number */
    TW_LIBRARY_RANK,
    /* the process's number for it, an identity that its members share, size of an
     * intercommunicator's first group; from one member only, each member's rank + 1 (0: unknown) */
    TW_LIBRARY_COMMUNICATOR,
    /* the process's number for it; the text is its path */
    TW_LIBRARY_FILE,
    /* These say why a library that the process uses goes unrecorded. */
    TW_LIBRARY_NO_MPI_WRAPPER,
    TW_LIBRARY_NO_OPENMP_WRAPPER,
    TW_LIBRARY_GOMP,
    /* A process has gone beyond a limit of the wrappers. It says so once. */
    TW_LIBRARY_DEEP_OPENMP,
    TW_LIBRARY_HIGH_DESCRIPTOR,
};

/* A message's values on a port. Those that are most often zero come last, where they cost nothing.
 */
enum tw_short_message_value {
    TW_SHORT_PARTNER,
    TW_SHORT_TAG,
    TW_SHORT_BYTES,
    TW_SHORT_REQUEST,
    TW_SHORT_COMMUNICATOR,
};

#endif
