/* Finds the part of an MPI run that is worth a picture, before the trace is read. */
#ifndef TW_ANALYSIS_REPORT_BUSY_H
#define TW_ANALYSIS_REPORT_BUSY_H

#include "tdl/reader.h"

/* From just before the first end of MPI_Init to just behind the last begin of MPI_Finalize; or the
 * whole trace, if that is not much longer. */
bool tw_find_busy_window(struct tw_trace *trace, struct tw_window *window, struct tw_error *error);

#endif
