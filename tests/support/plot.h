/* Traces of parallel programs, made from a short plot. Any text gives some trace.
 *
 * A plot is words between blanks:
 *
 *     @2  @2.1           goes on with rank 2, or with its thread 1; up to 8 of each
 *     =5  %2000          the clock error from here on; the picoseconds that an event costs
 *     10+NAME  20-NAME   a begin; an end
 *     10?5               a gap that lasts 5
 *     10/OPERATION       as in 10/send:0,1,0,7,64; the values are those of tdl/vocabulary.h
 *     10..20:NAME        a whole activity. Operations may follow: 10..20:MPI_Recv/receive:0,1
 *
 * Names that start with MPI_, pthread_, omp_wait or omp_ have those libraries' roles. Communicator
 * 0 has all ranks. */
#ifndef TW_TESTS_SUPPORT_PLOT_H
#define TW_TESTS_SUPPORT_PLOT_H

/* The caller keeps the descriptor. */
void plot_write(const char *plot, int descriptor);

#endif
