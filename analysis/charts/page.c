#include "analysis/charts/page.h"

#include "analysis/charts/axis.h"
#include "analysis/charts/shapes.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const double title_height = 24;
static const double narrowed_width_min = 400;
static const struct tw_text_style title_style = {.size = 12, .bold = true, .colour = TW_INK};
static const struct tw_text_style caption_style = {.size = 10, .colour = TW_INK};
static const struct tw_text_style warning_style = {.size = 9, .bold = true, .colour = 0xC21E08};
static const struct tw_text_style note_style = {.size = 8.5, .colour = TW_INK};
static const struct tw_text_style footer_style = {.size = 8.5, .colour = TW_FAINT_INK};

bool tw_page_open(struct tw_page *page, const struct tw_trace *trace,
                  const struct tw_chart_settings *settings, unsigned default_height,
                  struct tw_error *error)
{
    struct tw_chart_settings *own = &page->settings;
    const char *command = tw_catalog_property(&trace->catalog, "command");
    *own = *settings;
    page->has_width = own->width > 0;
    page->has_window = own->window.from > -TW_TIME_MAX || own->window.to < TW_TIME_MAX;
    own->width = own->width ? own->width : TW_CHART_WIDTH_DEFAULT;
    own->height = own->height ? own->height : default_height;
    if (!own->title)
        own->title = command ? command : trace->path;
    own->window.from = TW_MIN(TW_MAX(own->window.from, trace->start_time), TW_TIME_MAX - 1);
    own->window.to = TW_MAX(TW_MIN(own->window.to, trace->last_time), own->window.from + 1);
    page->trace = trace;
    page->plot = (cairo_rectangle_t){.x = TW_PAGE_MARGIN, .width = own->width - 2 * TW_PAGE_MARGIN};
    if (!own->path && !own->svg)
        return true;
    page->canvas = own->path ? tw_canvas_new(own->path, error) : tw_canvas_new_svg(own->svg, error);
    return page->canvas != NULL;
}

void tw_page_free(struct tw_page *page)
{
    tw_canvas_free(page->canvas);
    tw_buffer_free(&page->caption);
    tw_buffer_free(&page->warning);
    tw_buffer_free(&page->notes);
    tw_buffer_free(&page->footer);
}

void tw_page_indent(struct tw_page *page, double width)
{
    page->plot.x += ceil(width);
    page->plot.width -= ceil(width);
}

void tw_page_narrow(struct tw_page *page, double plot_width)
{
    const double needed = fmax(page->plot.x + plot_width + TW_PAGE_MARGIN, narrowed_width_min);
    page->plot.width = plot_width;
    if (!page->has_width)
        page->settings.width = (unsigned)fmin(ceil(needed), page->settings.width);
}

void tw_page_note(struct tw_page *page, const char *format, ...)
{
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    tw_buffer_print(&page->notes, "%s%s", page->notes.size > 0 ? " " : "", sentence);
}

double tw_page_ns(const struct tw_page *page, int64_t time)
{
    return tw_ticks_ns((tw_wide)time - page->trace->first_time,
                       page->trace->description.resolution);
}

void tw_page_tell_extent(struct tw_page *page, const struct tw_losses *losses,
                         const char *consequence)
{
    const struct tw_window window = page->settings.window;
    const double from_ns = tw_page_ns(page, window.from);
    const double to_ns = tw_page_ns(page, window.to);
    if (page->has_window && from_ns < to_ns) {
        /* With digits for a hundredth of the window. */
        const struct tw_time_scale scale = tw_time_scale_for(from_ns, to_ns, 1, 0, 0);
        tw_buffer_print(&page->caption, ", from %s to %s %s",
                        tw_time_scale_spell(&scale, from_ns).text,
                        tw_time_scale_spell(&scale, to_ns).text, scale.unit);
    }
    if (losses->gaps > 0)
        tw_buffer_print(&page->warning, "Events are lost in %s on %s: %s.",
                        tw_format_plural(losses->gaps, "gap").text,
                        tw_format_plural(tw_losses_count_locations(losses), "location").text,
                        consequence);
}

const char *tw_page_footer(struct tw_page *page)
{
    const struct tw_trace *trace = page->trace;
    const struct tw_totals totals = tw_trace_totals(trace);
    struct tw_buffer *out = &page->footer;
    out->size = 0;
    if (page->settings.no_footer)
        return "";
    tw_buffer_print(out, "%s on %s", tw_format_plural(totals.events, "event").text,
                    tw_format_plural(trace->catalog.locations.count, "location").text);
    if (totals.clock_error > 0)
        tw_buffer_print(
            out, "; clock error at most %s",
            tw_format_duration(tw_ticks_ns(totals.clock_error, trace->description.resolution))
                .text);
    if (totals.gaps > 0)
        tw_buffer_print(out, "; %s lost in %s", tw_format_count(totals.lost).text,
                        tw_format_plural(totals.gaps, "gap").text);
    else
        tw_buffer_print(out, totals.complete ? "; none lost" : "; the trace is not complete");
    if (tw_trace_exit_status(trace) != 0)
        tw_buffer_print(out, "; exit status %d", tw_trace_exit_status(trace));
    return tw_printed(out);
}

/* Lines of text start at the plot's left, unless they need the room under its labels too. */
static cairo_rectangle_t text_column(const struct tw_page *page)
{
    const double right = page->settings.width - TW_PAGE_MARGIN;
    const double left = right - page->plot.x < 440 ? TW_PAGE_MARGIN : page->plot.x;
    return (cairo_rectangle_t){.x = left, .width = right - left};
}

/* Only measures, until the page has begun. Returns where the next paragraph starts. */
static double place_paragraph(struct tw_page *page, const char *text, struct tw_text_style style,
                              double top)
{
    if (!*text)
        return top;
    const cairo_rectangle_t column = text_column(page);
    style.width_max = column.width;
    if (page->cairo)
        tw_canvas_paragraph(page->canvas, column.x, top + 2, text, style);
    return top + 3 + ceil(tw_canvas_paragraph_height(page->canvas, text, style));
}

/* Returns the page's height. */
static double place_all(struct tw_page *page, double below)
{
    const cairo_rectangle_t column = text_column(page);
    double top = TW_PAGE_MARGIN + (*page->settings.title ? title_height : 0);
    if (page->caption.size > 0)
        top = place_paragraph(page, tw_printed(&page->caption), caption_style, top - 7) + 9;
    page->plot.y = top;
    top += ceil(page->plot.height + below) + 2;
    const double legend_height = tw_legend_lay_out(&page->legend, page->canvas, column.width);
    if (page->cairo)
        tw_legend_draw(&page->legend, page->canvas, column.x, top);
    top = place_paragraph(page, tw_printed(&page->warning), warning_style, top + legend_height);
    top = place_paragraph(page, tw_printed(&page->notes), note_style, top);
    top = place_paragraph(page, tw_page_footer(page), footer_style, top);
    return ceil(top + TW_PAGE_MARGIN * 2 / 3);
}

void tw_page_begin(struct tw_page *page, double below)
{
    const cairo_rectangle_t column = text_column(page);
    page->cairo = tw_canvas_begin(page->canvas, page->settings.width, place_all(page, below));
    struct tw_text_style style = title_style;
    style.width_max = column.width;
    tw_canvas_text(page->canvas, column.x, TW_PAGE_MARGIN + title_height / 3, page->settings.title,
                   style);
    place_all(page, below);
}

void tw_page_draw_time_axis(struct tw_page *page, const struct tw_losses *losses)
{
    const cairo_rectangle_t plot = page->plot;
    tw_axis_draw(page->canvas, plot, TW_PAGE_MARGIN, "Time",
                 tw_page_ns(page, page->settings.window.from),
                 tw_page_ns(page, page->settings.window.to));
    const double width = plot.width / TW_LOSS_SLOTS;
    for (int slot = 0; slot < TW_LOSS_SLOTS; slot++) {
        if (losses->has_gap[slot])
            cairo_rectangle(page->cairo, plot.x + slot * width - 0.5, plot.y - 6, width + 1, 5);
    }
    tw_fill_path(page->canvas, TW_GAP_COLOUR);
}

void tw_page_draw_absence(struct tw_page *page, const char *text)
{
    const cairo_rectangle_t plot = page->plot;
    const struct tw_text_style style = {
        .size = 10, .colour = TW_FAINT_INK, .align = TW_ALIGN_CENTRE, .width_max = plot.width};
    const double width = tw_canvas_text_width(page->canvas, text, style);
    const double x = plot.x + plot.width / 2;
    const double y = plot.y + plot.height / 2;
    tw_draw_box(page->canvas, (cairo_rectangle_t){x - width / 2, y - 8, width, 16}, TW_WHITE);
    tw_canvas_text(page->canvas, x, y, text, style);
}

bool tw_page_save(struct tw_page *page, const struct tw_buffer *content, struct tw_error *error)
{
    const struct {
        const struct tw_buffer *text;
        const char *end;
    } parts[] = {{&page->footer, "."},
                 {&page->caption, "."},
                 {&page->warning, ""},
                 {&page->notes, ""},
                 {content, "."}};
    struct tw_buffer summary = {0};
    for (size_t i = 0; i < TW_COUNT(parts); i++) {
        summary.failed |= parts[i].text->failed;
        if (parts[i].text->size > 0)
            tw_buffer_print(&summary, "%s%s%s", summary.size > 0 ? " " : "",
                            tw_printed(parts[i].text), parts[i].end);
    }
    for (size_t i = 0; i < page->legend.count; i++)
        tw_buffer_print(&summary, "%s %s%s", i == 0 ? " Key:" : ",", page->legend.entries[i].label,
                        i + 1 == page->legend.count ? "." : "");
    const bool saved = summary.failed ? tw_fail_memory(error)
                                      : tw_canvas_save(page->canvas, page->settings.title,
                                                       tw_printed(&summary), error);
    tw_buffer_free(&summary);
    return saved;
}

bool tw_page_save_absence(struct tw_page *page, const char *text, struct tw_error *error)
{
    const double width = page->settings.width - 2 * TW_PAGE_MARGIN;
    page->plot = (cairo_rectangle_t){.x = TW_PAGE_MARGIN, .width = width, .height = 50};
    tw_page_begin(page, 4);
    tw_draw_frame(page->canvas, page->plot, TW_GRID_COLOUR);
    tw_page_draw_absence(page, text);
    struct tw_buffer content = {0};
    tw_buffer_print(&content, "%s", text);
    const bool saved = tw_page_save(page, &content, error);
    tw_buffer_free(&content);
    return saved;
}
