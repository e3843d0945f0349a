#include "analysis/charts/canvas.h"

#include "base/file.h"
#include "base/text.h"
#include "base/vector.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <pango/pangocairo.h>
#include <string.h>

enum format {
    FORMAT_SVG,
    FORMAT_PNG,
    FORMAT_PDF,
};

static const char *const endings[] = {
    [FORMAT_SVG] = ".svg", [FORMAT_PNG] = ".png", [FORMAT_PDF] = ".pdf"};

static const double png_pixels_per_point = 2;

enum {
    /* No label is wide enough for more, and laying out a huge name takes long. */
    TEXT_CHARACTERS_MAX = 512
};

struct tw_canvas {
    const char *path;
    enum format format;
    struct tw_buffer content;
    struct tw_buffer text;
    PangoFontMap *fonts;
    PangoContext *context;
    PangoLayout *layout;
    cairo_surface_t *surface;
    cairo_t *cairo;
};

struct tw_canvas *tw_canvas_new(const char *path, struct tw_error *error)
{
    const char *ending = strrchr(path, '.');
    size_t format = 0;
    while (format < TW_COUNT(endings) && (!ending || strcasecmp(ending, endings[format]) != 0))
        format++;
    if (format == TW_COUNT(endings)) {
        tw_error_set(error, "cannot tell the format of %s; end its name in .svg, .png or .pdf",
                     path);
        return NULL;
    }
    struct tw_canvas *canvas = calloc(1, sizeof *canvas);
    if (!canvas) {
        tw_error_set(error, "out of memory");
        return NULL;
    }
    canvas->path = path;
    canvas->format = (enum format)format;
    canvas->fonts = pango_cairo_font_map_new();
    canvas->context = pango_font_map_create_context(canvas->fonts);
    /* Without hinting, text has the same measure in every format. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(canvas->context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(canvas->context, FALSE);
    canvas->layout = pango_layout_new(canvas->context);
    pango_layout_set_ellipsize(canvas->layout, PANGO_ELLIPSIZE_MIDDLE);
    pango_layout_set_auto_dir(canvas->layout, FALSE);
    pango_layout_set_single_paragraph_mode(canvas->layout, TRUE);
    return canvas;
}

void tw_canvas_free(struct tw_canvas *canvas)
{
    if (!canvas)
        return;
    cairo_destroy(canvas->cairo);
    cairo_surface_destroy(canvas->surface);
    g_object_unref(canvas->layout);
    g_object_unref(canvas->context);
    g_object_unref(canvas->fonts);
    tw_buffer_free(&canvas->content);
    tw_buffer_free(&canvas->text);
    free(canvas);
}

static cairo_status_t collect(void *context, const unsigned char *bytes, unsigned size)
{
    struct tw_buffer *content = context;
    tw_buffer_put(content, bytes, size);
    return content->failed ? CAIRO_STATUS_NO_MEMORY : CAIRO_STATUS_SUCCESS;
}

cairo_t *tw_canvas_begin(struct tw_canvas *canvas, double width, double height)
{
    if (canvas->format == FORMAT_SVG) {
        canvas->surface =
            cairo_svg_surface_create_for_stream(collect, &canvas->content, width, height);
    } else if (canvas->format == FORMAT_PDF) {
        canvas->surface =
            cairo_pdf_surface_create_for_stream(collect, &canvas->content, width, height);
    } else {
        const double scale = png_pixels_per_point;
        canvas->surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)ceil(width * scale),
                                                     (int)ceil(height * scale));
        cairo_surface_set_device_scale(canvas->surface, scale, scale);
    }
    canvas->cairo = cairo_create(canvas->surface);
    tw_canvas_set_colour(canvas, 0xFFFFFF);
    cairo_paint(canvas->cairo);
    return canvas->cairo;
}

void tw_canvas_set_colour(struct tw_canvas *canvas, uint32_t colour)
{
    cairo_set_source_rgb(canvas->cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xFF) / 255.0,
                         (colour & 0xFF) / 255.0);
}

static const char *visible(struct tw_canvas *canvas, const char *text)
{
    canvas->text.size = 0;
    tw_text_put_visible(&canvas->text, text);
    return canvas->text.failed ? "" : (const char *)canvas->text.bytes;
}

static PangoRectangle lay_out(struct tw_canvas *canvas, const char *text,
                              struct tw_text_style style)
{
    PangoFontDescription *font = pango_font_description_from_string("DejaVu Sans, sans-serif");
    pango_font_description_set_absolute_size(font, style.size * PANGO_SCALE);
    pango_font_description_set_weight(font, style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(canvas->layout, font);
    pango_font_description_free(font);
    text = visible(canvas, text);
    const glong characters = TW_MIN(g_utf8_strlen(text, -1), TEXT_CHARACTERS_MAX);
    pango_layout_set_text(canvas->layout, text,
                          (int)(g_utf8_offset_to_pointer(text, characters) - text));
    pango_layout_set_width(canvas->layout,
                           style.width_max > 0 ? (int)ceil(style.width_max * PANGO_SCALE) : -1);
    PangoRectangle extent;
    pango_layout_get_extents(canvas->layout, NULL, &extent);
    return extent;
}

double tw_canvas_text_width(struct tw_canvas *canvas, const char *text, struct tw_text_style style)
{
    return pango_units_to_double(lay_out(canvas, text, style).width);
}

void tw_canvas_text(struct tw_canvas *canvas, double x, double y, const char *text,
                    struct tw_text_style style)
{
    static const double shifts[] = {
        [TW_ALIGN_LEFT] = 0, [TW_ALIGN_CENTRE] = 0.5, [TW_ALIGN_RIGHT] = 1};
    const PangoRectangle extent = lay_out(canvas, text, style);
    tw_canvas_set_colour(canvas, style.colour);
    cairo_move_to(canvas->cairo, x - shifts[style.align] * pango_units_to_double(extent.width),
                  y - pango_units_to_double(extent.height) / 2);
    pango_cairo_show_layout(canvas->cairo, canvas->layout);
    cairo_new_path(canvas->cairo);
}

static void put_element(struct tw_canvas *canvas, struct tw_buffer *out, const char *name,
                        const char *text)
{
    tw_buffer_print(out, "\n<%s>", name);
    for (text = visible(canvas, text); *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        if (character == 0xFFFE || character == 0xFFFF)
            tw_buffer_print(out, "\uFFFD");
        else if (character == '<' || character == '>' || character == '&')
            tw_buffer_print(out, "&#%u;", character);
        else
            tw_buffer_put(out, text, (size_t)(g_utf8_next_char(text) - text));
    }
    tw_buffer_print(out, "</%s>", name);
}

/* Cairo writes text as outlines, and has no call to describe an SVG. */
static void describe_svg(struct tw_canvas *canvas, const char *title, const char *summary)
{
    struct tw_buffer *content = &canvas->content;
    const uint8_t *root = memmem(content->bytes, content->size, "<svg", 4);
    const size_t start = root ? (size_t)(root - content->bytes) : 0;
    const uint8_t *end = root ? memchr(root, '>', content->size - start) : NULL;
    if (!end)
        return;
    const size_t head = (size_t)(end + 1 - content->bytes);
    struct tw_buffer described = {0};
    tw_buffer_put(&described, content->bytes, head);
    put_element(canvas, &described, "title", title);
    put_element(canvas, &described, "desc", summary);
    tw_buffer_put(&described, content->bytes + head, content->size - head);
    tw_buffer_free(content);
    *content = described;
}

bool tw_canvas_save(struct tw_canvas *canvas, const char *title, const char *summary,
                    struct tw_error *error)
{
    cairo_status_t status = cairo_status(canvas->cairo);
    if (canvas->format == FORMAT_PNG && status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png_stream(canvas->surface, collect, &canvas->content);
    cairo_surface_finish(canvas->surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(canvas->surface);
    if (status != CAIRO_STATUS_SUCCESS)
        return tw_fail(error, "cannot draw %s: %s", canvas->path, cairo_status_to_string(status));
    if (canvas->format == FORMAT_SVG)
        describe_svg(canvas, title, summary);
    if (canvas->content.failed || canvas->text.failed)
        return tw_fail_memory(error);
    return tw_file_write(canvas->path, canvas->content.bytes, canvas->content.size, error);
}
