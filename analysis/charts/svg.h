/* Finishes the SVG that Cairo writes. */
#ifndef TW_ANALYSIS_CHARTS_SVG_H
#define TW_ANALYSIS_CHARTS_SVG_H

#include "base/buffer.h"

/* Appends it with a title and a summary: Cairo writes text as outlines, and has no call to describe
 * a picture. One that is to be embedded has no XML declaration, and identifiers that no different
 * picture in the same page has. */
void tw_svg_finish(struct tw_buffer *out, const struct tw_buffer *drawn, const char *title,
                   const char *summary, bool is_embedded);

#endif
