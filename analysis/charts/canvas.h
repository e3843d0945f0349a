/* A drawing that can be saved as SVG, PNG or PDF. Lengths are in points, from the top left. */
#ifndef TW_ANALYSIS_CHARTS_CANVAS_H
#define TW_ANALYSIS_CHARTS_CANVAS_H

#include "base/buffer.h"

#include <cairo.h>

enum tw_align {
    TW_ALIGN_LEFT,
    TW_ALIGN_CENTRE,
    TW_ALIGN_RIGHT,
};

struct tw_text_style {
    double size;
    bool bold;
    uint32_t colour; /* 0xRRGGBB */
    enum tw_align align;
    double width_max; /* longer text is shortened in its middle; 0 for no limit */
};

struct tw_canvas;

/* The path's ending chooses the format. The caller keeps the path. Text can be measured at once,
 * and drawn after tw_canvas_begin. */
struct tw_canvas *tw_canvas_new(const char *path, struct tw_error *error);
/* Saving appends it to the buffer, as an element that can stand among others in HTML. */
struct tw_canvas *tw_canvas_new_svg(struct tw_buffer *out, struct tw_error *error);
void tw_canvas_free(struct tw_canvas *canvas);

/* Starts a white page. The canvas keeps the context. */
cairo_t *tw_canvas_begin(struct tw_canvas *canvas, double width, double height);
cairo_t *tw_canvas_cairo(const struct tw_canvas *canvas);

void tw_canvas_set_colour(struct tw_canvas *canvas, uint32_t colour);
double tw_canvas_text_width(struct tw_canvas *canvas, const char *text, struct tw_text_style style);

/* The text's middle is at y. */
void tw_canvas_text(struct tw_canvas *canvas, double x, double y, const char *text,
                    struct tw_text_style style);

/* Text that is broken into lines of the style's width. */
double tw_canvas_paragraph_height(struct tw_canvas *canvas, const char *text,
                                  struct tw_text_style style);
void tw_canvas_paragraph(struct tw_canvas *canvas, double left, double top, const char *text,
                         struct tw_text_style style);

/* The summary says in words what is drawn, for searching and for screen readers. */
bool tw_canvas_save(struct tw_canvas *canvas, const char *title, const char *summary,
                    struct tw_error *error);

#endif
