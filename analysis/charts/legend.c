#include "analysis/charts/legend.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* The colours of Paul Tol's "muted" scheme, which people with any common colour blindness can tell
 * apart, and the orange of Okabe and Ito. */
static const uint32_t palette[TW_PALETTE_COLOURS] = {
    0x332288, 0x88CCEE, 0x44AA99, 0x117733, 0x999933,
    0xDDCC77, 0xCC6677, 0x882255, 0xAA4499, 0xE69F00,
};

static const struct tw_legend_entry specials[TW_PAINT_NAMES] = {
    {.paint = TW_PAINT_OTHER, .colour = 0xCCCCCC, .label = "others"},
    {.paint = TW_PAINT_GAP, .colour = 0xE8270C, .label = "gap: events lost"},
    {.paint = TW_PAINT_HOLD, .colour = 0x222222, .label = "held by the port"},
};

static const struct tw_text_style label_style = {.size = 10, .colour = 0x222222, .width_max = 195};
static const double swatch = 10;
static const double line_height = 17;

static int compare_entries(const void *left, const void *right)
{
    const struct tw_legend_entry *a = left;
    const struct tw_legend_entry *b = right;
    return a->rank != b->rank ? TW_COMPARE(a->rank, b->rank) : strcmp(a->label, b->label);
}

static void assign_colours(struct tw_legend *legend, size_t count, bool by_rank)
{
    bool taken[TW_PALETTE_COLOURS] = {0};
    qsort(legend->entries, count, sizeof *legend->entries, compare_entries);
    for (size_t i = 0; i < count; i++) {
        const char *label = legend->entries[i].label;
        /* Colours that are next to each other in the palette are the most alike. */
        size_t choice = (by_rank ? 3 * (uint64_t)legend->entries[i].rank + 1
                                 : XXH3_64bits(label, strlen(label))) %
                        TW_PALETTE_COLOURS;
        while (taken[choice])
            choice = (choice + 3) % TW_PALETTE_COLOURS;
        taken[choice] = true;
        legend->entries[i].colour = palette[choice];
    }
}

/* Takes the name with the largest area out of areas; 0 if none is left. */
static uint32_t take_largest(double *areas, size_t paints)
{
    uint32_t largest = 0;
    double area = 0;
    for (uint32_t paint = TW_PAINT_NAMES; paint < paints; paint++) {
        if (areas[paint] > area) {
            area = areas[paint];
            largest = paint;
        }
    }
    if (largest != 0)
        areas[largest] = 0;
    return largest;
}

static void drop_absent(struct tw_legend *legend, const struct tw_timeline *timeline)
{
    size_t kept = 0;
    for (size_t i = 0; i < legend->count; i++) {
        if (timeline->usages.items[legend->entries[i].paint].area > 0)
            legend->entries[kept++] = legend->entries[i];
    }
    legend->count = kept;
}

bool tw_legend_choose(struct tw_legend *legend, const struct tw_timeline *timeline,
                      const struct tw_catalog *catalog)
{
    const struct tw_usage *usages = timeline->usages.items;
    const size_t paints = timeline->usages.count;
    const bool all_ask = paints <= TW_PAINT_NAMES + TW_PALETTE_COLOURS;
    double *areas = calloc(paints, sizeof *areas);
    if (!areas)
        return false;
    for (size_t paint = 0; paint < paints; paint++)
        areas[paint] = usages[paint].area + (all_ask && paint >= TW_PAINT_NAMES);
    for (size_t i = 0; i < timeline->bars.count; i++)
        areas[TW_PAINT_OTHER] += timeline->bars.items[i].paint == TW_PAINT_OTHER;
    *legend = (struct tw_legend){0};
    for (uint32_t paint = 0;
         legend->count < TW_PALETTE_COLOURS && (paint = take_largest(areas, paints)) != 0;)
        legend->entries[legend->count++] = (struct tw_legend_entry){
            .paint = paint,
            .label = tw_catalog_name(catalog, paint - TW_PAINT_NAMES),
            .is_mark = !usages[paint].has_bars,
        };
    assign_colours(legend, legend->count, false);
    drop_absent(legend, timeline);
    legend->first_special = legend->count;
    if (take_largest(areas, paints) != 0)
        areas[TW_PAINT_OTHER] = 1;
    for (size_t paint = 0; paint < TW_PAINT_NAMES; paint++) {
        if (areas[paint] > 0)
            legend->entries[legend->count++] = specials[paint];
    }
    free(areas);
    return true;
}

void tw_legend_order(struct tw_legend *legend, const struct tw_chart_file *file)
{
    for (size_t i = 0; i < legend->first_special; i++)
        legend->entries[i].rank = tw_chart_file_find(file, legend->entries[i].label);
    assign_colours(legend, legend->first_special, true);
}

size_t tw_legend_find(const struct tw_legend *legend, uint32_t paint)
{
    for (size_t i = 0; i < legend->count; i++) {
        if (legend->entries[i].paint == paint)
            return i;
    }
    return legend->first_special;
}

double tw_legend_lay_out(struct tw_legend *legend, struct tw_canvas *canvas, double width)
{
    double x = 0;
    double y = 0;
    for (size_t i = 0; i < legend->count; i++) {
        struct tw_legend_entry *entry = &legend->entries[i];
        const double needed = swatch + 4 + tw_canvas_text_width(canvas, entry->label, label_style);
        if (x > 0 && x + needed > width) {
            x = 0;
            y += line_height;
        }
        entry->x = x;
        entry->y = y;
        x += needed + 14;
    }
    return legend->count > 0 ? y + line_height : 0;
}

/* The outline sets it off from a bar of any colour. */
void tw_draw_mark(struct tw_canvas *canvas, cairo_t *cairo, double x, double top, uint32_t colour)
{
    cairo_move_to(cairo, x - 3, top - 3);
    cairo_line_to(cairo, x + 3, top - 3);
    cairo_line_to(cairo, x, top + 3);
    cairo_close_path(cairo);
    tw_canvas_set_colour(canvas, colour);
    cairo_fill_preserve(cairo);
    tw_canvas_set_colour(canvas, label_style.colour);
    cairo_set_line_width(cairo, 0.4);
    cairo_stroke(cairo);
}

void tw_draw_hatching(struct tw_canvas *canvas, cairo_t *cairo, cairo_rectangle_t area)
{
    const double pitch = 4;
    cairo_save(cairo);
    cairo_rectangle(cairo, area.x, area.y, area.width, area.height);
    cairo_clip(cairo);
    for (int i = 0; i * pitch < area.width + area.height; i++) {
        cairo_move_to(cairo, area.x + i * pitch, area.y);
        cairo_rel_line_to(cairo, -area.height, area.height);
    }
    tw_canvas_set_colour(canvas, 0xFFFFFF);
    cairo_set_line_width(cairo, 1.2);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

void tw_legend_draw(const struct tw_legend *legend, struct tw_canvas *canvas, cairo_t *cairo,
                    double left, double top)
{
    for (size_t i = 0; i < legend->count; i++) {
        const struct tw_legend_entry *entry = &legend->entries[i];
        const double x = left + entry->x;
        const double middle = top + entry->y + line_height / 2;
        const double height = entry->paint == TW_PAINT_HOLD ? 3 : swatch;
        const cairo_rectangle_t area = {x, middle - height / 2, swatch, height};
        if (entry->is_mark) {
            tw_draw_mark(canvas, cairo, x + swatch / 2, middle, entry->colour);
        } else {
            tw_canvas_set_colour(canvas, entry->colour);
            cairo_rectangle(cairo, area.x, area.y, area.width, area.height);
            cairo_fill(cairo);
        }
        /* Wide gaps are hatched and narrow ones solid, so the key shows both. */
        if (entry->paint == TW_PAINT_GAP)
            tw_draw_hatching(canvas, cairo, (cairo_rectangle_t){x + 3, area.y, swatch - 3, height});
        tw_canvas_text(canvas, x + swatch + 4, middle, entry->label, label_style);
    }
}

uint32_t tw_ink_on(uint32_t colour)
{
    const unsigned brightness =
        299 * (colour >> 16) + 587 * (colour >> 8 & 0xFF) + 114 * (colour & 0xFF);
    return brightness > 130000 ? 0x000000 : 0xFFFFFF;
}
