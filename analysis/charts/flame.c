/* Draws a flame graph: each call path is a box on top of its caller's, as wide as its time. */
#include "analysis/charts/axis.h"
#include "analysis/charts/profile_parts.h"
#include "analysis/charts/raster.h"
#include "analysis/charts/shapes.h"

#include <stdio.h>

enum {
    FRAMES_TOLD_MAX = 100
};

static const double least_width = 0.5;

struct frame {
    double left; /* in points from the plot's */
    double width;
    double free_from; /* where its next callee starts */
    double rest;      /* the width of its callees that are too narrow */
};

/* The last frame stands for the caller of all. */
struct flame {
    struct tw_profile_chart *chart;
    struct frame *frames; /* by row */
    size_t shown;
    size_t too_narrow;
    uint32_t levels;
};

static void place_frames(struct flame *flame)
{
    const struct tw_profile_chart *chart = flame->chart;
    for (size_t i = 0; i < chart->rows.count; i++) {
        const struct tw_activity *row = &chart->rows.items[i];
        const bool is_root = row->parent == TW_NONE;
        struct frame *caller = &flame->frames[is_root ? chart->rows.count : row->parent];
        const double width = (double)row->inclusive / chart->total_ticks * chart->page.plot.width;
        if (width < least_width || (!is_root && caller->width == 0)) {
            caller->rest += is_root || caller->width > 0 ? width : 0;
            flame->too_narrow += row->seen;
            continue;
        }
        flame->frames[i] = (struct frame){caller->free_from, width, caller->free_from, 0};
        caller->free_from += width;
        flame->levels = TW_MAX(flame->levels, row->depth + 1);
        flame->shown++;
    }
    for (size_t i = 0; i <= chart->rows.count; i++) {
        const uint32_t level = i < chart->rows.count ? chart->rows.items[i].depth + 1 : 0;
        if (flame->frames[i].rest >= least_width)
            flame->levels = TW_MAX(flame->levels, level + 1);
    }
}

static cairo_rectangle_t area_of(const struct flame *flame, double left, double width,
                                 uint32_t level)
{
    const cairo_rectangle_t plot = flame->chart->page.plot;
    return (cairo_rectangle_t){plot.x + left,
                               plot.y + plot.height - (level + 1) * TW_FLAME_LEVEL_HEIGHT,
                               width > 2 ? width - 0.6 : width, TW_FLAME_LEVEL_HEIGHT - 1};
}

static void paint_frames(const struct flame *flame)
{
    const struct tw_profile_chart *chart = flame->chart;
    struct tw_painter painter = tw_painter_new(chart->page.canvas, chart->page.plot, flame->shown);
    for (size_t i = 0; i <= chart->rows.count; i++) {
        const struct frame *frame = &flame->frames[i];
        const uint32_t above = i < chart->rows.count ? chart->rows.items[i].depth + 1 : 0;
        if (frame->width > 0)
            tw_painter_add(&painter, area_of(flame, frame->left, frame->width, above - 1),
                           tw_legend_colour(&chart->colours, chart->paints[i]));
        if (frame->rest >= least_width)
            tw_painter_add(&painter, area_of(flame, frame->free_from, frame->rest, above),
                           TW_OTHER_COLOUR);
    }
    tw_painter_finish(&painter);
}

/* With its time and its share, if those fit too. */
static void label_frame(const struct flame *flame, size_t number, bool is_told)
{
    struct tw_profile_chart *chart = flame->chart;
    const struct tw_activity *row = &chart->rows.items[number];
    const struct frame *frame = &flame->frames[number];
    const cairo_rectangle_t area = area_of(flame, frame->left, frame->width, row->depth);
    const uint32_t colour = tw_legend_colour(&chart->colours, chart->paints[number]);
    char label[512];
    snprintf(label, sizeof label, "%.300s (%s, %s)", row->name,
             tw_profile_chart_spell(chart, (double)row->inclusive).text,
             tw_format_share((double)row->inclusive, chart->total_ticks).text);
    const struct tw_text_style style = {
        .size = 8.5, .colour = tw_ink_on(colour), .width_max = area.width - 5};
    if (is_told)
        tw_buffer_print(&chart->content, "; %u %s", row->depth, label);
    const struct tw_text_style unbounded = {.size = style.size};
    if (area.width < 12 || (area.width < 60 && tw_canvas_text_width(chart->page.canvas, row->name,
                                                                    unbounded) > style.width_max))
        return;
    const bool has_room =
        tw_canvas_text_width(chart->page.canvas, label, unbounded) < style.width_max;
    tw_canvas_text(chart->page.canvas, area.x + 3, area.y + area.height / 2,
                   has_room ? label : row->name, style);
}

static void draw_axis(const struct tw_profile_chart *chart)
{
    const cairo_rectangle_t plot = chart->page.plot;
    const int step = plot.width >= 500 ? 10 : 25;
    for (int percent = 0; percent <= 100; percent += step) {
        char label[16];
        snprintf(label, sizeof label, "%d", percent);
        tw_axis_draw_tick(chart->page.canvas, plot, TW_PAGE_MARGIN,
                          plot.x + plot.width * percent / 100, label);
    }
    char title[200];
    snprintf(title, sizeof title, "Percent of %s on %s",
             tw_profile_chart_spell(chart, chart->total_ticks).text,
             tw_format_plural(chart->page.trace->catalog.locations.count, "location").text);
    tw_axis_draw_title(chart->page.canvas, plot, title);
}

/* The key has only what can be seen. */
static void fill_key(const struct flame *flame)
{
    struct tw_profile_chart *chart = flame->chart;
    bool is_seen[TW_LEGEND_ENTRIES_MAX] = {0};
    const size_t others = chart->colours.first_special;
    for (size_t i = 0; i <= chart->rows.count; i++) {
        if (flame->frames[i].width > 0)
            is_seen[tw_legend_find(&chart->colours, chart->paints[i])] = true;
        is_seen[others] |= flame->frames[i].rest >= least_width;
    }
    for (size_t i = 0; i <= others; i++) {
        const struct tw_legend_entry *entry =
            i < others ? &chart->colours.entries[i] : &tw_legend_specials[TW_PAINT_OTHER];
        if (is_seen[i])
            tw_legend_add(&chart->page.legend, TW_SWATCH_BOX, entry->colour, entry->label);
    }
}

bool tw_draw_flame_graph(struct tw_profile_chart *chart, struct tw_error *error)
{
    struct tw_page *page = &chart->page;
    struct flame flame = {chart, .frames = calloc(chart->rows.count + 1, sizeof *flame.frames)};
    if (!flame.frames)
        return tw_fail_memory(error);
    place_frames(&flame);
    fill_key(&flame);
    if (flame.too_narrow > 0)
        tw_page_note(page, "Too narrow to show apart: %s.",
                     tw_format_plural(flame.too_narrow, "path").text);
    page->plot.height = flame.levels * TW_FLAME_LEVEL_HEIGHT;
    tw_page_begin(page, TW_AXIS_HEIGHT);
    draw_axis(chart);
    paint_frames(&flame);
    tw_buffer_print(&chart->content, "Flame graph, with each box's level");
    for (size_t i = 0, told = 0; i < chart->rows.count; i++) {
        if (flame.frames[i].width > 0)
            label_frame(&flame, i, told++ < FRAMES_TOLD_MAX);
    }
    free(flame.frames);
    return true;
}
