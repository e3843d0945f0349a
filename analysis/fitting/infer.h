/* Proposes a model that a trace is a possible course of. docs/guide/fitting.md has the rules. */
#ifndef TW_ANALYSIS_FITTING_INFER_H
#define TW_ANALYSIS_FITTING_INFER_H

#include "analysis/model/model.h"
#include "tdl/trace.h"

enum {
    TW_INFERRED_NODES_MAX = 64, /* in one graph */
    TW_INFERRED_DEPTH_MAX = 16,
    TW_INFERRED_INSTANCES_MAX = 1 << 25,
};

struct tw_inference {
    unsigned depth; /* of nested activities; 0 to go on while those inside explain the time */
    bool takes_libraries;
    bool lacks_end;    /* the trace is a window of a run */
    uint64_t left_out; /* the result: activities that could not be nodes */
};

/* The model has no times, and its graphs have no paths. */
struct tw_model *tw_model_infer(struct tw_trace *trace, struct tw_inference *inference,
                                struct tw_error *error);

#endif
