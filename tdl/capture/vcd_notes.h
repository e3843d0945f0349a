/* What a dump that Tickwire wrote holds besides levels, so that it gives its trace back;
 * docs/guide/captures.md lists it all. */
#ifndef TW_TDL_CAPTURE_VCD_NOTES_H
#define TW_TDL_CAPTURE_VCD_NOTES_H

#include "tdl/event.h"

/* A note is a comment in the header, with this as its first word. */
#define TW_VCD_NOTE "tickwire"

/* Among the changes, sigrok stops at a comment and passes over a real. So these are reals, and
 * are the first variables. Those of enum tw_gap_value come before them. */
enum tw_vcd_control {
    TW_VCD_GAP = TW_GAP_VALUES,
    TW_VCD_EXIT,
    TW_VCD_END,
    TW_VCD_INHERIT,
    TW_VCD_FINISH,
    TW_VCD_CONTROLS,
};

#endif
