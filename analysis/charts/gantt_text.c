/* Writes a Gantt chart for a terminal. Each activity has a letter, so colours are only a help. */
#include "analysis/charts/gantt_parts.h"
#include "analysis/charts/terminal.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char special_signs[TW_PAINT_NAMES] = {
    [TW_PAINT_OTHER] = '*', [TW_PAINT_GAP] = '!', [TW_PAINT_HOLD] = '_'};
static const struct tw_cell blank = {' ', TW_NONE};
static const struct tw_cell wait_cell = {'~', TW_NONE};
static const struct tw_cell path_cell = {'=', TW_NONE};

struct writer {
    struct tw_gantt *gantt;
    struct tw_terminal terminal;
    char letters[TW_PALETTE_COLOURS + 1]; /* by entry of the key */
    TW_VECTOR(struct tw_cell) cells;      /* of the line in hand */
    TW_VECTOR(double) shares;             /* that each cell's paint has of it */
};

/* The first free one among the initials, then in the name, and then in the alphabet. */
static char choose_letter(const char *name, const char *taken)
{
    name += tw_text_starts_with(name, "MPI_") ? strlen("MPI_") : 0;
    const char *const sources[] = {name, name, "abcdefghijk"};
    for (size_t round = 0; round < TW_COUNT(sources); round++) {
        for (const char *at = sources[round]; *at; at++) {
            const char letter = (char)(*at & ~0x20);
            const bool is_initial = at == sources[round] || strchr(" _:.-", at[-1]);
            if (letter >= 'A' && letter <= 'Z' && (is_initial || round > 0) &&
                !strchr(taken, letter))
                return letter;
        }
    }
    return '*';
}

static struct tw_cell cell_of(const struct writer *writer, uint32_t paint, bool has_most)
{
    const struct tw_legend *colours = &writer->gantt->colours;
    const size_t entry = tw_legend_find(colours, paint);
    struct tw_cell cell = {special_signs[paint < TW_PAINT_NAMES ? paint : TW_PAINT_OTHER],
                           tw_legend_colour(colours, paint)};
    if (entry < colours->first_special)
        cell.sign = (char)(has_most ? writer->letters[entry] : tolower(writer->letters[entry]));
    return cell;
}

static void put_cell(struct writer *writer, size_t column, struct tw_cell cell, double share)
{
    if (share > writer->shares.items[column]) {
        writer->cells.items[column] = cell;
        writer->shares.items[column] = share;
    }
}

/* Each column goes to whatever has most of it; a weight above 1 wins in any case. The cell is for
 * what has no paint. */
static void put_bar(struct writer *writer, const struct tw_bar *bar, double weight,
                    const struct tw_cell *cell)
{
    const size_t first = TW_MIN((size_t)bar->left, writer->cells.count - 1);
    const size_t end = TW_MIN(TW_MAX((size_t)ceilf(bar->right), first + 1), writer->cells.count);
    for (size_t column = first; column < end; column++) {
        const double width = fmin(bar->right, (double)column + 1) - fmax(bar->left, (double)column);
        const double share = fmax(width * (bar->bottom - bar->top) / TW_BAR_STEPS, 1e-9);
        const bool has_most = share > 0.5 || bar->lane == TW_LANE_MARKS;
        if (cell != &wait_cell || share >= 0.25)
            put_cell(writer, column, cell ? *cell : cell_of(writer, bar->paint, has_most),
                     bar->paint == TW_PAINT_GAP ? INFINITY : share + weight);
    }
}

/* Without a label, an empty line is left out. */
static void end_line(struct writer *writer, const char *label)
{
    bool has_any = false;
    for (size_t i = 0; i < writer->cells.count; i++)
        has_any |= writer->shares.items[i] > 0;
    if (label || has_any)
        tw_terminal_put_line(&writer->terminal, label ? label : "", writer->cells.items);
    for (size_t i = 0; i < writer->cells.count; i++) {
        writer->cells.items[i] = blank;
        writer->shares.items[i] = 0;
    }
}

/* Of so many rows from the first. */
static void put_overlay(struct writer *writer, size_t first, size_t rows)
{
    const struct tw_overlay *overlay = &writer->gantt->overlay;
    for (size_t i = 0; overlay->wait_rows.count > 0; i++) {
        const struct tw_bars *bars = &overlay->wait_rows.items[first].bars;
        if (i == bars->count)
            break;
        put_bar(writer, &bars->items[i], 2, &wait_cell);
    }
    for (size_t i = 0; i < overlay->path.count; i++) {
        const struct tw_path_step *step = &overlay->path.items[i];
        const struct tw_bar bar = {(float)step->left, (float)step->right, .bottom = TW_BAR_STEPS};
        if (step->row >= first && step->row < first + rows)
            put_bar(writer, &bar, 2, &path_cell);
    }
}

static void put_row(struct writer *writer, size_t number)
{
    const struct tw_row *row = &writer->gantt->timeline.rows.items[number];
    for (unsigned lane = 0; lane < TW_LANE_COUNT; lane++) {
        if (lane >= row->lanes && lane < TW_LANES_MAX)
            continue;
        for (size_t i = 0; i < row->bars.count; i++) {
            if (row->bars.items[i].lane == lane)
                put_bar(writer, &row->bars.items[i], lane == TW_LANE_MARKS ? 4 : 0, NULL);
        }
        if (lane < TW_LANES_MAX)
            end_line(writer, lane == 0 ? tw_gantt_row_name(writer->gantt, number) : "");
    }
    put_overlay(writer, number, 1);
    end_line(writer, NULL);
}

static void put_mosaic(struct writer *writer)
{
    struct tw_gantt *gantt = writer->gantt;
    const struct tw_mosaic *mosaic = &gantt->timeline.mosaic;
    for (size_t line = 0; line < mosaic->lines; line++) {
        for (size_t column = 0; column < mosaic->columns; column++) {
            const uint32_t paint = mosaic->cells[line * mosaic->columns + column];
            if (paint != TW_NONE)
                put_cell(writer, column, cell_of(writer, paint, false),
                         paint == TW_PAINT_GAP ? INFINITY : 0.1);
            if (tw_overlay_cell_waits(&gantt->overlay, line, column))
                put_cell(writer, column, wait_cell, 0.2);
        }
        put_overlay(writer, line * mosaic->rows_per_line, mosaic->rows_per_line);
        for (size_t i = 0; i < mosaic->rare.count; i++) {
            if (tw_mosaic_line(mosaic, mosaic->rare.items[i].row) == line)
                put_bar(writer, &mosaic->rare.items[i].bar, (double)i + 4, NULL);
        }
        end_line(writer, tw_gantt_row_name(gantt, line * mosaic->rows_per_line));
    }
    tw_page_note(&gantt->page,
                 "Each line stands for %s. Letters are mixed by their shares of the time, and rare "
                 "long activities are in capitals.",
                 tw_format_plural(mosaic->rows_per_line, "location").text);
}

static void put_state(struct writer *writer, const struct tw_series *line, double members)
{
    const struct tw_occupancy *occupancy = &writer->gantt->occupancy;
    for (size_t cell = 0; cell < writer->cells.count; cell++) {
        const size_t column = cell * occupancy->columns / writer->cells.count;
        const double share = tw_occupancy_mean(occupancy, column, line->ticks[column]) / members;
        const char *sign = share >= 0.75 ? "#" : share >= 0.25 ? "+" : ".";
        const uint32_t colour = tw_legend_colour(&writer->gantt->colours, line->paint);
        put_cell(writer, cell, (struct tw_cell){*sign, share >= 0.25 ? colour : TW_NONE}, share);
    }
    end_line(writer, tw_gantt_paint_name(writer->gantt, line->paint));
}

static void put_states(struct writer *writer)
{
    struct tw_gantt *gantt = writer->gantt;
    const bool is_summed = gantt->form == TW_FORM_SUMMED_STATES;
    const size_t height = gantt->page.settings.height;
    tw_gantt_choose_lines(gantt, is_summed ? height : height / gantt->rows - 1);
    for (size_t row = 0; row < gantt->places.count; row++) {
        const struct tw_row_place *place = &gantt->places.items[row];
        tw_terminal_put_heading(&writer->terminal,
                                is_summed ? tw_format_plural(gantt->rows, "location").text
                                          : tw_gantt_row_name(gantt, row));
        for (size_t i = 0; i < place->lines; i++)
            put_state(writer, &gantt->occupancy.series.items[place->first_line + i],
                      is_summed ? (double)gantt->rows : 1);
        put_overlay(writer, row, 1);
        end_line(writer, NULL);
    }
}

static void put_key(struct writer *writer)
{
    struct tw_gantt *gantt = writer->gantt;
    struct tw_terminal *terminal = &writer->terminal;
    if (gantt->settings.is_by_activity) {
        tw_terminal_put_key(terminal, (struct tw_cell){'#', TW_NONE}, "3/4 of the time or more");
        tw_terminal_put_key(terminal, (struct tw_cell){'+', TW_NONE}, "1/4 or more");
        tw_terminal_put_key(terminal, (struct tw_cell){'.', TW_NONE}, "less");
    }
    for (size_t i = 0; i < gantt->colours.count && !gantt->settings.is_by_activity; i++) {
        const struct tw_legend_entry *entry = &gantt->colours.entries[i];
        tw_terminal_put_key(terminal, cell_of(writer, entry->paint, true), entry->label);
    }
    if (gantt->overlay.takes_waits)
        tw_terminal_put_key(terminal, wait_cell, "waiting");
    if (gantt->overlay.takes_path)
        tw_terminal_put_key(terminal, path_cell, "critical path");
    if (gantt->form == TW_FORM_ROWS && gantt->colours.first_special > 0)
        tw_page_note(&gantt->page, "A small letter has at most half of its column.");
    if (gantt->colours.count == 0)
        tw_page_note(&gantt->page, "There is no activity in this time.");
}

static void put_chart(struct writer *writer)
{
    struct tw_gantt *gantt = writer->gantt;
    struct tw_page *page = &gantt->page;
    for (size_t i = 0; i < gantt->colours.first_special; i++)
        writer->letters[i] = choose_letter(gantt->colours.entries[i].label, writer->letters);
    end_line(writer, NULL);
    if (gantt->form == TW_FORM_MOSAIC)
        put_mosaic(writer);
    else if (gantt->settings.is_by_activity)
        put_states(writer);
    for (size_t row = 0; row < gantt->timeline.rows.count; row++)
        put_row(writer, row);
    tw_terminal_put_axis(&writer->terminal, tw_page_ns(page, page->settings.window.from),
                         tw_page_ns(page, page->settings.window.to));
    put_key(writer);
    tw_gantt_explain_overlay(gantt);
}

bool tw_gantt_write_text(struct tw_gantt *gantt, struct tw_error *error)
{
    struct tw_page *page = &gantt->page;
    const size_t columns = gantt->ruler.columns;
    struct writer writer = {
        .gantt = gantt,
        .terminal = {gantt->settings.text, gantt->settings.has_colours, gantt->label_characters,
                     .columns = columns},
    };
    const bool fine = TW_EXTEND(&writer.cells, columns) && TW_EXTEND(&writer.shares, columns);
    if (*page->settings.title)
        tw_terminal_put_heading(&writer.terminal, page->settings.title);
    if (gantt->rows == 0)
        tw_page_note(page, "There are no events to show.");
    else if (fine)
        put_chart(&writer);
    tw_terminal_put_paragraph(&writer.terminal, tw_printed(&page->notes));
    tw_terminal_put_paragraph(&writer.terminal, tw_page_footer(page));
    tw_terminal_free(&writer.terminal);
    TW_FREE(&writer.cells);
    TW_FREE(&writer.shares);
    return (fine && !gantt->settings.text->failed && !page->notes.failed && !page->footer.failed) ||
           tw_fail_memory(error);
}
