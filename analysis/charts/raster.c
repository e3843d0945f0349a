#include "analysis/charts/raster.h"

#include "analysis/charts/shapes.h"

#include <math.h>

enum {
    SHAPES_MAX = 6000
};

static const double pixels_max = 16e6;
static const uint32_t opaque = 0xFF000000;

struct tw_raster tw_raster_new(cairo_rectangle_t area, size_t columns, size_t rows)
{
    struct tw_raster raster = {.area = area, .columns = (int)columns, .rows = (int)rows};
    raster.surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, raster.columns, raster.rows);
    cairo_surface_flush(raster.surface);
    raster.pixels = (uint32_t *)cairo_image_surface_get_data(raster.surface);
    return raster;
}

/* As fine as a PNG file, unless the area is huge. */
static struct tw_raster new_fine_raster(cairo_rectangle_t area)
{
    const double scale = fmin(2, sqrt(pixels_max / (area.width * area.height)));
    area.width = ceil(area.width * scale) / scale;
    area.height = ceil(area.height * scale) / scale;
    return tw_raster_new(area, (size_t)lround(area.width * scale),
                         (size_t)lround(area.height * scale));
}

void tw_raster_set(struct tw_raster *raster, size_t column, size_t row, uint32_t colour)
{
    if (raster->pixels)
        raster->pixels[row * (size_t)raster->columns + column] = opaque | colour;
}

static size_t pixel_at(double share, int pixels, size_t least, int most)
{
    return (size_t)fmin(fmax(round(share * pixels), (double)least), most);
}

static void fill(struct tw_raster *raster, cairo_rectangle_t box, uint32_t colour)
{
    const cairo_rectangle_t area = raster->area;
    const int columns = raster->columns;
    const int rows = raster->rows;
    const size_t left = pixel_at((box.x - area.x) / area.width, columns, 0, columns - 1);
    const size_t right =
        pixel_at((box.x + box.width - area.x) / area.width, columns, left + 1, columns);
    const size_t top = pixel_at((box.y - area.y) / area.height, rows, 0, rows - 1);
    const size_t bottom =
        pixel_at((box.y + box.height - area.y) / area.height, rows, top + 1, rows);
    for (size_t row = top; row < bottom; row++) {
        for (size_t column = left; column < right; column++)
            tw_raster_set(raster, column, row, colour);
    }
}

void tw_raster_finish(struct tw_raster *raster, struct tw_canvas *canvas)
{
    cairo_t *cairo = tw_canvas_cairo(canvas);
    cairo_surface_mark_dirty(raster->surface);
    cairo_save(cairo);
    cairo_translate(cairo, raster->area.x, raster->area.y);
    cairo_scale(cairo, raster->area.width / raster->columns, raster->area.height / raster->rows);
    cairo_set_source_surface(cairo, raster->surface, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_destroy(raster->surface);
    *raster = (struct tw_raster){0};
}

struct tw_painter tw_painter_new(struct tw_canvas *canvas, cairo_rectangle_t area, size_t boxes)
{
    struct tw_painter painter = {.canvas = canvas, .has_pixels = boxes > SHAPES_MAX};
    if (painter.has_pixels)
        painter.raster = new_fine_raster(area);
    return painter;
}

void tw_painter_add(struct tw_painter *painter, cairo_rectangle_t box, uint32_t colour)
{
    if (painter->has_pixels) {
        fill(&painter->raster, box, colour);
        return;
    }
    if (colour != painter->colour)
        tw_fill_path(painter->canvas, painter->colour);
    painter->colour = colour;
    cairo_rectangle(tw_canvas_cairo(painter->canvas), box.x, box.y, box.width, box.height);
}

void tw_painter_finish(struct tw_painter *painter)
{
    if (painter->has_pixels)
        tw_raster_finish(&painter->raster, painter->canvas);
    else
        tw_fill_path(painter->canvas, painter->colour);
}
