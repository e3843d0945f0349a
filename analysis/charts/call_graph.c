/* Draws the call graph of the activities that take longest, as many as stay readable. */
#include "analysis/charts/axis.h"
#include "analysis/charts/calls.h"
#include "analysis/charts/graph_layout.h"
#include "analysis/charts/profile_parts.h"
#include "analysis/charts/shapes.h"

#include <math.h>
#include <stdio.h>

enum {
    NODES_DEFAULT = 24,
    NODES_MIN = 8, /* that are shown however little they take, if they fit */
    ARCS_PER_NODE = 2,
};

static const double least_scale = 0.75;
static const double least_share = 0.001;
static const double box_height = 42;
static const double padding = 6;
static const double stripe_width = 7;
static const uint32_t arc_colour = 0x555555;
static const struct tw_text_style name_style = {10, true, TW_INK, .width_max = 170};
static const struct tw_text_style figure_style = {.size = 8.5, .colour = TW_INK};

struct graph {
    struct tw_profile_chart *chart;
    struct tw_calls calls;
    struct tw_graph_layout layout;
    double scale;
};

struct lines {
    char text[2][160];
};

static struct lines lines_of_node(const struct graph *graph, const struct tw_call_node *node)
{
    struct lines lines;
    const double ticks[] = {node->inclusive, node->exclusive};
    for (size_t i = 0; i < 2; i++)
        snprintf(lines.text[i], sizeof lines.text[i], "%s %s (%s)", i == 0 ? "in all" : "itself",
                 tw_profile_chart_spell(graph->chart, ticks[i]).text,
                 tw_format_share(ticks[i], graph->chart->total_ticks).text);
    return lines;
}

static struct lines lines_of_arc(const struct graph *graph, const struct tw_call_arc *arc)
{
    struct lines lines;
    snprintf(lines.text[0], sizeof lines.text[0], "%s",
             tw_profile_chart_spell(graph->chart, arc->ticks).text);
    snprintf(lines.text[1], sizeof lines.text[1], "%s×", tw_format_count(arc->calls).text);
    /* A call that began before the window is not counted. */
    if (arc->calls == 0)
        lines.text[1][0] = '\0';
    return lines;
}

static double width_of(const struct graph *graph, struct lines lines)
{
    struct tw_canvas *canvas = graph->chart->page.canvas;
    return fmax(tw_canvas_text_width(canvas, lines.text[0], figure_style),
                tw_canvas_text_width(canvas, lines.text[1], figure_style));
}

static bool measure(struct graph *graph)
{
    const struct tw_calls *calls = &graph->calls;
    struct tw_graph_layout *layout = &graph->layout;
    layout->boxes.count = layout->arcs.count = 0;
    if (!TW_EXTEND(&layout->boxes, calls->kept) || !TW_EXTEND(&layout->arcs, calls->arcs.count))
        return false;
    for (size_t i = 0; i < calls->kept; i++) {
        const struct tw_call_node *node = &calls->nodes.items[i];
        const double name = tw_canvas_text_width(graph->chart->page.canvas, node->name, name_style);
        layout->boxes.items[i].width =
            ceil(fmax(name, width_of(graph, lines_of_node(graph, node)))) + stripe_width +
            2 * padding;
        layout->boxes.items[i].height = box_height;
    }
    for (size_t i = 0; i < calls->arcs.count; i++) {
        const struct tw_call_arc *arc = &calls->arcs.items[i];
        layout->arcs.items[i] = (struct tw_laid_arc){
            .tail = arc->caller,
            .head = arc->callee,
            .label = {.width = width_of(graph, lines_of_arc(graph, arc)) + 12, .height = 26},
        };
    }
    return true;
}

static bool lay_out(struct graph *graph, bool is_sideways, struct tw_error *error)
{
    const struct tw_page *page = &graph->chart->page;
    if (!tw_graph_lay_out(&graph->layout, is_sideways, error))
        return false;
    graph->scale = fmin(
        fmin(page->plot.width / graph->layout.width, page->settings.height / graph->layout.height),
        1);
    return true;
}

/* Whichever way it is larger. */
static bool lay_out_nodes(struct graph *graph, size_t nodes, struct tw_error *error)
{
    if (!tw_calls_prune(&graph->calls, nodes, nodes * ARCS_PER_NODE) || !measure(graph))
        return tw_fail_memory(error);
    if (!lay_out(graph, false, error))
        return false;
    const double upright_scale = graph->scale;
    return upright_scale == 1 || (lay_out(graph, true, error) &&
                                  (graph->scale > upright_scale || lay_out(graph, false, error)));
}

/* A number of nodes that the user has chosen stays, however small they get. */
static bool fit(struct graph *graph, struct tw_error *error)
{
    const unsigned top = graph->chart->settings.top;
    size_t nodes = TW_MIN(top ? top : NODES_DEFAULT, graph->calls.nodes.count);
    const double least_ticks = top ? 0 : least_share * graph->chart->total_ticks;
    while (nodes > NODES_MIN && graph->calls.nodes.items[nodes - 1].inclusive < least_ticks)
        nodes--;
    while (lay_out_nodes(graph, nodes, error)) {
        if (top || nodes <= 2 || graph->scale >= least_scale)
            return true;
        nodes -= (nodes + 7) / 8;
    }
    return false;
}

static void draw_node(const struct graph *graph, size_t number)
{
    struct tw_profile_chart *chart = graph->chart;
    struct tw_canvas *canvas = chart->page.canvas;
    const struct tw_call_node *node = &graph->calls.nodes.items[number];
    const cairo_rectangle_t box = graph->layout.boxes.items[number];
    const uint32_t colour = tw_legend_colour(&chart->colours, node->paint);
    const struct lines lines = lines_of_node(graph, node);
    const double own_width = (box.width - stripe_width) * node->exclusive / chart->total_ticks;
    const double left = box.x + stripe_width + padding;
    tw_draw_box(canvas, box, TW_WHITE);
    tw_draw_box(canvas, (cairo_rectangle_t){box.x, box.y, stripe_width + own_width, box.height},
                tw_blend(TW_WHITE, colour, 0.25));
    tw_draw_box(canvas, (cairo_rectangle_t){box.x, box.y, stripe_width, box.height}, colour);
    tw_draw_frame(canvas, box, arc_colour);
    tw_canvas_text(canvas, left, box.y + 10, node->name, name_style);
    tw_canvas_text(canvas, left, box.y + 23, lines.text[0], figure_style);
    tw_canvas_text(canvas, left, box.y + 34, lines.text[1], figure_style);
    tw_buffer_print(&chart->content, "; %s: %s, %s", node->name, lines.text[0], lines.text[1]);
}

static void draw_arc(const struct graph *graph, size_t number)
{
    struct tw_profile_chart *chart = graph->chart;
    cairo_t *cairo = chart->page.cairo;
    const struct tw_call_arc *arc = &graph->calls.arcs.items[number];
    const struct tw_laid_arc *laid = &graph->layout.arcs.items[number];
    const struct lines lines = lines_of_arc(graph, arc);
    tw_buffer_print(&chart->content, "; %s %s %s: %s %s",
                    graph->calls.nodes.items[arc->caller].name,
                    arc->is_indirect ? "leads to" : "calls",
                    graph->calls.nodes.items[arc->callee].name, lines.text[0], lines.text[1]);
    if (laid->spots == 0)
        return;
    const struct tw_spot *spots = graph->layout.spots.items + laid->first_spot;
    const double width = 0.6 + 3 * arc->ticks / chart->total_ticks;
    cairo_move_to(cairo, spots->x, spots->y);
    for (size_t i = 1; i + 2 < laid->spots; i += 3)
        cairo_curve_to(cairo, spots[i].x, spots[i].y, spots[i + 1].x, spots[i + 1].y,
                       spots[i + 2].x, spots[i + 2].y);
    cairo_set_dash(cairo, (const double[]){4, 2.5}, arc->is_indirect ? 2 : 0, 0);
    tw_stroke_path(chart->page.canvas, width, arc_colour);
    cairo_set_dash(cairo, NULL, 0, 0);
    const struct tw_spot base = spots[laid->spots - 1];
    const double spread = 0.3 + width / 10;
    const struct tw_spot side = {(laid->tip.y - base.y) * spread, (base.x - laid->tip.x) * spread};
    cairo_move_to(cairo, laid->tip.x, laid->tip.y);
    cairo_line_to(cairo, base.x + side.x, base.y + side.y);
    cairo_line_to(cairo, base.x - side.x, base.y - side.y);
    tw_fill_path(chart->page.canvas, arc_colour);
    for (int i = 0; i < 2; i++)
        tw_canvas_text(chart->page.canvas, laid->label.x + 6, laid->label.y + 7 + 10 * i,
                       lines.text[i], figure_style);
}

static void explain(const struct graph *graph)
{
    struct tw_page *page = &graph->chart->page;
    const struct tw_calls *calls = &graph->calls;
    double longest_other = 0;
    for (size_t i = calls->kept; i < calls->nodes.count; i++)
        longest_other = fmax(longest_other, calls->nodes.items[i].inclusive);
    bool has_indirect = false;
    for (size_t i = 0; i < calls->arcs.count; i++)
        has_indirect |= calls->arcs.items[i].is_indirect;
    tw_page_note(page, "Times are summed over %s. A box is tinted by its own share.",
                 tw_format_plural(page->trace->catalog.locations.count, "location").text);
    if (calls->kept < calls->nodes.count)
        tw_page_note(page, "Shown: %zu of %s activities; none of the others takes more than %s.",
                     calls->kept, tw_format_count(calls->nodes.count).text,
                     tw_profile_chart_spell(graph->chart, longest_other).text);
    if (calls->dropped_arcs > 0)
        tw_page_note(page, "Left out: %s.",
                     tw_format_plural(calls->dropped_arcs, "lighter arc").text);
    if (has_indirect)
        tw_page_note(page, "A dashed arc passes through an activity that is not shown.");
}

static void draw(const struct graph *graph)
{
    struct tw_page *page = &graph->chart->page;
    explain(graph);
    tw_page_narrow(page, graph->layout.width * graph->scale);
    page->plot.height = graph->layout.height * graph->scale;
    tw_page_begin(page, 8);
    tw_buffer_print(&graph->chart->content, "Call graph");
    cairo_save(page->cairo);
    cairo_translate(page->cairo, page->plot.x, page->plot.y);
    cairo_scale(page->cairo, graph->scale, graph->scale);
    for (size_t i = 0; i < graph->calls.kept; i++)
        draw_node(graph, i);
    for (size_t i = 0; i < graph->calls.arcs.count; i++)
        draw_arc(graph, i);
    cairo_restore(page->cairo);
}

bool tw_draw_call_graph(struct tw_profile_chart *chart, struct tw_error *error)
{
    struct graph graph = {chart, .calls = {.paths = &chart->rows, .paints = chart->paints}};
    const size_t paints = TW_PAINT_NAMES + chart->page.trace->catalog.names.keys.count;
    const bool fine =
        (tw_calls_sum_nodes(&graph.calls, paints) || tw_fail_memory(error)) && fit(&graph, error);
    if (fine)
        draw(&graph);
    tw_graph_layout_free(&graph.layout);
    tw_calls_free(&graph.calls);
    return fine;
}
