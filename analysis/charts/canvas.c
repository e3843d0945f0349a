#include "analysis/charts/canvas.h"

#include "analysis/charts/svg.h"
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
    TEXT_CHARACTERS_MAX = 512,
    PARAGRAPH_CHARACTERS_MAX = 2048,
};

struct tw_canvas {
    const char *path;
    struct tw_buffer *embedding; /* where it goes instead of a file */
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
    pango_layout_set_wrap(canvas->layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_auto_dir(canvas->layout, FALSE);
    pango_layout_set_single_paragraph_mode(canvas->layout, TRUE);
    return canvas;
}

struct tw_canvas *tw_canvas_new_svg(struct tw_buffer *out, struct tw_error *error)
{
    struct tw_canvas *canvas = tw_canvas_new("chart.svg", error);
    if (canvas)
        canvas->embedding = out;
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

cairo_t *tw_canvas_cairo(const struct tw_canvas *canvas)
{
    return canvas->cairo;
}

void tw_canvas_set_colour(struct tw_canvas *canvas, uint32_t colour)
{
    cairo_set_source_rgb(canvas->cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xFF) / 255.0,
                         (colour & 0xFF) / 255.0);
}

/* So many characters of its visible form. */
static const char *shorten(struct tw_canvas *canvas, const char *text, glong most)
{
    canvas->text.size = 0;
    tw_text_put_visible(&canvas->text, text);
    if (canvas->text.failed)
        return "";
    char *visible = (char *)canvas->text.bytes;
    *g_utf8_offset_to_pointer(visible, TW_MIN(g_utf8_strlen(visible, -1), most)) = '\0';
    return visible;
}

static PangoRectangle lay_out(struct tw_canvas *canvas, const char *text,
                              struct tw_text_style style)
{
    PangoFontDescription *font = pango_font_description_from_string("DejaVu Sans, sans-serif");
    pango_font_description_set_absolute_size(font, style.size * PANGO_SCALE);
    pango_font_description_set_weight(font, style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(canvas->layout, font);
    pango_font_description_free(font);
    pango_layout_set_attributes(canvas->layout, NULL);
    pango_layout_set_ellipsize(canvas->layout, PANGO_ELLIPSIZE_MIDDLE);
    pango_layout_set_text(canvas->layout, shorten(canvas, text, TEXT_CHARACTERS_MAX), -1);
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

static void show_layout(struct tw_canvas *canvas, double left, double top, uint32_t colour)
{
    tw_canvas_set_colour(canvas, colour);
    cairo_move_to(canvas->cairo, left, top);
    pango_cairo_show_layout(canvas->cairo, canvas->layout);
    cairo_new_path(canvas->cairo);
}

void tw_canvas_text(struct tw_canvas *canvas, double x, double y, const char *text,
                    struct tw_text_style style)
{
    static const double shifts[] = {
        [TW_ALIGN_LEFT] = 0, [TW_ALIGN_CENTRE] = 0.5, [TW_ALIGN_RIGHT] = 1};
    const PangoRectangle extent = lay_out(canvas, text, style);
    show_layout(canvas, x - shifts[style.align] * pango_units_to_double(extent.width),
                y - pango_units_to_double(extent.height) / 2, style.colour);
}

/* No line ends between a number and its unit. */
static void bind_numbers(PangoLayout *layout)
{
    const char *text = pango_layout_get_text(layout);
    PangoAttrList *attributes = pango_attr_list_new();
    for (guint i = 0; text[i]; i++) {
        if (!g_ascii_isdigit(text[i]) || text[i + 1] != ' ' || !text[i + 2])
            continue;
        PangoAttribute *binding = pango_attr_allow_breaks_new(FALSE);
        binding->start_index = i;
        binding->end_index = (guint)(g_utf8_next_char(text + i + 2) - text);
        pango_attr_list_insert(attributes, binding);
    }
    pango_layout_set_attributes(layout, attributes);
    pango_attr_list_unref(attributes);
}

static PangoRectangle lay_out_paragraph(struct tw_canvas *canvas, const char *text,
                                        struct tw_text_style style)
{
    lay_out(canvas, "", style);
    pango_layout_set_ellipsize(canvas->layout, PANGO_ELLIPSIZE_NONE);
    pango_layout_set_text(canvas->layout, shorten(canvas, text, PARAGRAPH_CHARACTERS_MAX), -1);
    bind_numbers(canvas->layout);
    PangoRectangle extent;
    pango_layout_get_extents(canvas->layout, NULL, &extent);
    return extent;
}

double tw_canvas_paragraph_height(struct tw_canvas *canvas, const char *text,
                                  struct tw_text_style style)
{
    return pango_units_to_double(lay_out_paragraph(canvas, text, style).height);
}

void tw_canvas_paragraph(struct tw_canvas *canvas, double left, double top, const char *text,
                         struct tw_text_style style)
{
    lay_out_paragraph(canvas, text, style);
    show_layout(canvas, left, top, style.colour);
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
    if (canvas->content.failed || canvas->text.failed)
        return tw_fail_memory(error);
    if (canvas->format == FORMAT_SVG) {
        struct tw_buffer drawn = canvas->content;
        canvas->content = (struct tw_buffer){0};
        struct tw_buffer *out = canvas->embedding ? canvas->embedding : &canvas->content;
        tw_svg_finish(out, &drawn, title, summary, canvas->embedding != NULL);
        tw_buffer_free(&drawn);
        if (out->failed)
            return tw_fail_memory(error);
    }
    return canvas->embedding ||
           tw_file_write(canvas->path, canvas->content.bytes, canvas->content.size, error);
}
