/* Has Graphviz place boxes and the arcs between them. It is told only sizes, so no text of the
 * user's reaches it. Lengths are in points, from the top left. One thread at a time may use this.
 */
#ifndef TW_ANALYSIS_CHARTS_GRAPH_LAYOUT_H
#define TW_ANALYSIS_CHARTS_GRAPH_LAYOUT_H

#include "base/error.h"
#include "base/vector.h"

#include <cairo.h>

struct tw_spot {
    double x;
    double y;
};

struct tw_laid_arc {
    size_t tail;
    size_t head;
    cairo_rectangle_t label;

    size_t first_spot; /* where it starts, and then three for each Bézier curve */
    size_t spots;
    struct tw_spot tip; /* of its arrow, which starts at the last spot */
};

/* The caller fills in the boxes' and labels' sizes, and the arcs' ends. Zeroed, it is empty. */
struct tw_graph_layout {
    TW_VECTOR(cairo_rectangle_t) boxes;
    TW_VECTOR(struct tw_laid_arc) arcs;

    TW_VECTOR(struct tw_spot) spots;
    double width;
    double height;
};

/* Arcs point down, or else to the right. */
bool tw_graph_lay_out(struct tw_graph_layout *layout, bool is_sideways, struct tw_error *error);
void tw_graph_layout_free(struct tw_graph_layout *layout);

#endif
