#include "analysis/charts/gantt.h"
#include "cli/source.h"

static bool read_number(const char *option, const char *text, unsigned least, unsigned most,
                        unsigned *number, struct tw_error *error)
{
    uint64_t value = *number;
    if (text && !tw_parse_count(text, least, most, &value, error))
        return tw_fail_within(error, "%s", option);
    *number = (unsigned)value;
    return true;
}

static int run(const struct tw_command *command, int argc, char **argv)
{
    struct tw_gantt_settings settings = {.width = TW_GANTT_WIDTH_DEFAULT,
                                         .height = TW_GANTT_HEIGHT_DEFAULT};
    const char *depth = NULL;
    const char *width = NULL;
    const char *height = NULL;
    const char *no_footer = NULL;
    const char *file = NULL;
    const struct tw_option options[] = {
        {"output", 'o', "FILE", "the picture: .svg, .png or .pdf", &settings.path},
        {"depth", 0, "N", "levels of nesting to show; the last shows the innermost", &depth},
        {"width", 0, "POINTS", "default 840; 504 fits a paper's text width", &width},
        {"height", 0, "POINTS", "the most that the rows may take; default 900", &height},
        {"no-footer", 0, NULL, "leave out the line about events, clock error and loss", &no_footer},
        {"title", 0, "TEXT", "default the recorded command; '' for none", &settings.title},
        {"settings", 0, "FILE", "the title, and the activities to show in their order", &file},
        {0},
    };
    int status = 0;
    struct tw_source source;
    if (!tw_read_source(command, options, argc, argv, &source, &status))
        return status;
    struct tw_error error;
    if (!settings.path)
        return tw_report_usage(command, "name the picture with -o");
    if (!read_number("--depth", depth, 1, TW_GANTT_DEPTH_MAX, &settings.depth, &error) ||
        !read_number("--width", width, TW_GANTT_WIDTH_MIN, TW_GANTT_SIDE_MAX, &settings.width,
                     &error) ||
        !read_number("--height", height, TW_GANTT_HEIGHT_MIN, TW_GANTT_SIDE_MAX, &settings.height,
                     &error))
        return tw_report_usage(command, "%s", error.text);
    settings.no_footer = no_footer;
    const bool is_read = !file || tw_chart_file_read(&settings.file, file, &error);
    struct tw_trace *trace = is_read ? tw_open_whole(&source, &error) : NULL;
    settings.window = source.selection.window;
    if (trace && source.selection.condition)
        trace = tw_trace_select(trace, &source.selection, &error);
    if (trace)
        trace = tw_chart_file_select(&settings.file, trace, &error);
    const bool done = trace && tw_gantt_draw(trace, &settings, &error);
    tw_chart_file_free(&settings.file);
    return tw_finish_reading(trace, done, &error);
}

const struct tw_command tw_gantt_command = {
    .name = "gantt",
    .summary = "draw a Gantt chart",
    .usage = "TRACE... -o FILE [OPTIONS]",
    .details =
        "Draws a row for each location over one time axis. Where activities are too short to\n"
        "see, a column's height is shared out by their times.",
    .example = "tickwire gantt run.twt -o run.pdf --from 10ms --to 12ms",
    .run = run,
};
