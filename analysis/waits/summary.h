/* Turns what a replay has added up into the results. */
#ifndef TW_ANALYSIS_WAITS_SUMMARY_H
#define TW_ANALYSIS_WAITS_SUMMARY_H

#include "analysis/waits/replay.h"

bool tw_summarise(struct tw_replay *replay, struct tw_subjects *subjects, struct tw_error *error);

#endif
