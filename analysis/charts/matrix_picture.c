/* Draws a communication matrix: a row for each sender, and a column for each receiver. */
#include "analysis/charts/axis.h"
#include "analysis/charts/matrix_parts.h"
#include "analysis/charts/raster.h"
#include "analysis/charts/shapes.h"

#include <inttypes.h>
#include <math.h>

enum {
    SCALE_STEPS = 48,
    /* Amounts that are further apart get a logarithmic scale. */
    LINEAR_RATIO_MAX = 50,
};

static const double cell_side_max = 52;
static const double side_title_width = 16;
static const double scale_height = 32;
static const double name_width_max = 160;
static const struct tw_text_style label_style = {.size = 10, .colour = TW_INK};

struct grid {
    struct tw_matrix *matrix;
    struct tw_page *page;
    unsigned shift;
    size_t bins;
    size_t cells;
    double *amounts; /* by sender, then receiver; negative where nothing was sent */
    double least;    /* above zero */
    double most;
    double cell_side;
};

static bool fill_grid(struct grid *grid)
{
    const struct tw_pairs *pairs = &grid->matrix->traffic.pairs;
    grid->cells = grid->bins * grid->bins;
    grid->amounts = calloc(grid->cells, sizeof *grid->amounts);
    if (!grid->amounts)
        return false;
    for (size_t i = 0; i < grid->cells; i++)
        grid->amounts[i] = -1;
    for (size_t i = 0; i < pairs->list.count; i++) {
        const struct tw_pair *pair = &pairs->list.items[i];
        double *amount = &grid->amounts[pair->sender * grid->bins + pair->receiver];
        *amount = fmax(*amount, 0) +
                  (double)(grid->matrix->counts_messages ? pair->messages : pair->bytes);
    }
    grid->least = INFINITY;
    for (size_t i = 0; i < grid->cells; i++) {
        if (grid->amounts[i] > 0)
            grid->least = fmin(grid->least, grid->amounts[i]);
        grid->most = fmax(grid->most, grid->amounts[i]);
    }
    return true;
}

static bool is_logarithmic(const struct grid *grid)
{
    return grid->most > LINEAR_RATIO_MAX * grid->least;
}

static uint32_t colour_of(const struct grid *grid, double amount)
{
    return tw_shade(is_logarithmic(grid)
                        ? log(fmax(amount / grid->least, 1)) / log(grid->most / grid->least)
                        : amount / grid->most);
}

static struct tw_label spell(const struct grid *grid, double amount)
{
    const uint64_t whole = amount < 0x1p64 ? (uint64_t)round(amount) : UINT64_MAX;
    return grid->matrix->counts_messages ? tw_format_count(whole) : tw_format_size(whole);
}

static cairo_rectangle_t area_of(const struct grid *grid, size_t cell)
{
    const size_t row = cell / grid->bins;
    const double side = grid->cell_side;
    const double parting = side >= 8 ? 0.5 : 0;
    return (cairo_rectangle_t){grid->page->plot.x + (double)(cell % grid->bins) * side + parting,
                               grid->page->plot.y + (double)row * side + parting,
                               side - 2 * parting, side - 2 * parting};
}

static void draw_cells(const struct grid *grid)
{
    const double *amounts = grid->amounts;
    struct tw_painter painter = tw_painter_new(grid->page->canvas, grid->page->plot,
                                               grid->matrix->traffic.pairs.list.count);
    for (size_t i = 0; i < grid->cells; i++) {
        if (amounts[i] >= 0)
            tw_painter_add(&painter, area_of(grid, i), colour_of(grid, amounts[i]));
    }
    tw_painter_finish(&painter);
    for (size_t i = 0; i < grid->cells; i++) {
        if (amounts[i] >= 0)
            tw_draw_label(grid->page->canvas, area_of(grid, i), colour_of(grid, amounts[i]),
                          spell(grid, amounts[i]).text);
    }
}

/* A row's label has the location's name, where the number alone would say nothing. */
static struct tw_label label_of(const struct grid *grid, size_t bin, bool is_row)
{
    const uint64_t party = (uint64_t)bin << grid->shift;
    const char *name = is_row ? tw_matrix_party_name(grid->matrix, party) : NULL;
    struct tw_label label;
    snprintf(label.text, sizeof label.text, "%.40s%s%" PRIu64, name ? name : "", name ? ": " : "",
             party);
    return label;
}

static size_t step_for(const struct grid *grid, double room)
{
    size_t step = 1;
    while ((double)step * grid->cell_side < room)
        step *= 2;
    return step;
}

static void draw_axes(const struct grid *grid)
{
    struct tw_page *page = grid->page;
    const cairo_rectangle_t plot = page->plot;
    const bool has_ranks = !grid->matrix->traffic.order;
    const double widest = tw_axis_level_width(page->canvas, label_of(grid, grid->bins, false).text);
    struct tw_text_style style = label_style;
    style.align = TW_ALIGN_RIGHT;
    style.width_max = plot.x - TW_PAGE_MARGIN - side_title_width - 6;
    for (size_t bin = 0; bin < grid->bins; bin++) {
        const double middle = ((double)bin + 0.5) * grid->cell_side;
        if (bin % step_for(grid, widest + 6) == 0)
            tw_axis_draw_tick(page->canvas,
                              (cairo_rectangle_t){plot.x, plot.y + plot.height, plot.width, 0},
                              TW_PAGE_MARGIN, plot.x + middle, label_of(grid, bin, false).text);
        if (bin % step_for(grid, has_ranks ? widest + 6 : 12) == 0) {
            tw_draw_line(page->canvas, (tw_line){plot.x - 3, plot.y + middle, 3, 0}, TW_INK);
            tw_canvas_text(page->canvas, plot.x - 6, plot.y + middle,
                           label_of(grid, bin, true).text, style);
        }
    }
    tw_draw_frame(page->canvas, plot, TW_FAINT_INK);
    tw_axis_draw_title(page->canvas, plot, has_ranks ? "Receiving rank" : "Receiver");
    style = label_style;
    style.align = TW_ALIGN_CENTRE;
    cairo_save(page->cairo);
    cairo_translate(page->cairo, TW_PAGE_MARGIN + 5, plot.y + plot.height / 2);
    cairo_rotate(page->cairo, -M_PI / 2);
    tw_canvas_text(page->canvas, 0, 0, has_ranks ? "Sending rank" : "Sender", style);
    cairo_restore(page->cairo);
}

/* A sender with a gap gets a mark at its row's end. */
static void draw_gaps(const struct grid *grid)
{
    const cairo_rectangle_t plot = grid->page->plot;
    const struct tw_losses *losses = &grid->matrix->losses;
    struct tw_painter painter = tw_painter_new(
        grid->page->canvas, (cairo_rectangle_t){plot.x + plot.width + 2, plot.y, 5, plot.height},
        tw_losses_count_locations(losses));
    for (uint32_t i = 0; i < losses->is_touched.count; i++) {
        const int64_t party = tw_traffic_party(&grid->matrix->traffic, i);
        if (losses->is_touched.items[i] && party >= 0)
            tw_painter_add(
                &painter,
                (cairo_rectangle_t){plot.x + plot.width + 2,
                                    plot.y + (double)(party >> grid->shift) * grid->cell_side, 5,
                                    grid->cell_side},
                TW_GAP_COLOUR);
    }
    tw_painter_finish(&painter);
}

static void draw_scale(const struct grid *grid)
{
    struct tw_page *page = grid->page;
    const double width = fmin(page->settings.width - TW_PAGE_MARGIN - page->plot.x, 260);
    const double top = page->plot.y + page->plot.height + TW_AXIS_HEIGHT + 3;
    const double step = width / SCALE_STEPS;
    for (int i = 0; i < SCALE_STEPS; i++)
        tw_draw_box(page->canvas,
                    (cairo_rectangle_t){page->plot.x + i * step, top, width - i * step, 9},
                    tw_shade(i / (SCALE_STEPS - 1.0)));
    const bool is_log = is_logarithmic(grid);
    struct tw_text_style style = label_style;
    tw_canvas_text(page->canvas, page->plot.x, top + 18, spell(grid, is_log ? grid->least : 0).text,
                   style);
    style.align = TW_ALIGN_RIGHT;
    tw_canvas_text(page->canvas, page->plot.x + width, top + 18, spell(grid, grid->most).text,
                   style);
}

static void size_grid(struct grid *grid)
{
    struct tw_page *page = grid->page;
    double width = 0;
    for (size_t bin = 0; bin < grid->bins; bin++)
        width = fmax(width, tw_axis_level_width(page->canvas, label_of(grid, bin, true).text));
    tw_page_indent(page,
                   side_title_width + fmin(width, fmin(name_width_max, page->plot.width / 3)));
    const double fitting = fmin(page->plot.width, page->settings.height) / (double)grid->bins;
    grid->cell_side = fmin(fitting < 1 ? fitting : floor(fitting * 2) / 2, cell_side_max);
    page->plot.height = grid->cell_side * (double)grid->bins;
    tw_page_narrow(page, page->plot.height);
}

static void explain(const struct grid *grid)
{
    struct tw_page *page = grid->page;
    if (grid->shift > 0)
        tw_page_note(page, "Each cell sums %s senders and as many receivers.",
                     tw_format_count((uint64_t)1 << grid->shift).text);
    if (grid->matrix->has_many_jobs)
        tw_page_note(page, "The ranks of several jobs are summed; --csv keeps them apart.");
    if (is_logarithmic(grid))
        tw_page_note(page, "The scale is logarithmic.");
    tw_page_note(page, "In all %s with %s, without collective operations.",
                 tw_format_plural(grid->matrix->total.messages, "message").text,
                 tw_format_size(grid->matrix->total.bytes).text);
    if (grid->matrix->losses.gaps > 0)
        tw_legend_add(&page->legend, TW_SWATCH_BOX, TW_GAP_COLOUR, "sender with a gap");
}

bool tw_matrix_draw(struct tw_matrix *matrix, struct tw_error *error)
{
    struct tw_page *page = &matrix->page;
    const struct tw_pairs *pairs = &matrix->traffic.pairs;
    if (!tw_matrix_finish(matrix, error))
        return false;
    /* Many formats give no lengths. */
    matrix->counts_messages |= matrix->total.bytes == 0;
    tw_buffer_print(&page->caption, "%s sent", matrix->counts_messages ? "Messages" : "Bytes");
    tw_page_tell_extent(page, &matrix->losses, "more may have been sent");
    if (pairs->list.count == 0)
        return tw_page_save_absence(page, "No messages were sent", error);
    struct grid grid = {.matrix = matrix,
                        .page = page,
                        .shift = pairs->shift,
                        .bins = ((pairs->parties - 1) >> pairs->shift) + 1};
    if (!fill_grid(&grid))
        return tw_fail_memory(error);
    size_grid(&grid);
    explain(&grid);
    tw_page_begin(page, TW_AXIS_HEIGHT + scale_height);
    draw_cells(&grid);
    draw_axes(&grid);
    draw_gaps(&grid);
    draw_scale(&grid);
    free(grid.amounts);
    return tw_page_save(page, &(struct tw_buffer){0}, error);
}
