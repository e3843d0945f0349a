#include "analysis/charts/gantt.h"
#include "cli/charting.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    CHARACTERS_DEFAULT = 100
};

struct state {
    const struct tw_task *task;
    struct tw_gantt_settings settings;
    struct tw_chart_file file;
    struct tw_buffer text;
    struct tw_gantt *gantt;
};

static unsigned terminal_width(void)
{
    const char *stated = getenv("COLUMNS");
    uint64_t width = CHARACTERS_DEFAULT;
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        width = window.ws_col;
    else if (stated && !tw_parse_count(stated, 1, UINT16_MAX, &width, &(struct tw_error){0}))
        width = CHARACTERS_DEFAULT;
    return (unsigned)TW_MIN(TW_MAX(width, TW_GANTT_CHARACTERS_MIN), TW_CHART_SIDE_MAX);
}

static bool terminal_has_colours(void)
{
    const char *refusal = getenv("NO_COLOR");
    const char *term = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !(term && strcmp(term, "dumb") == 0);
}

static bool start(void *context, struct tw_pass *pass, const struct tw_selection *selection,
                  struct tw_error *error)
{
    struct state *state = context;
    struct tw_gantt_settings *settings = &state->settings;
    settings->chart.window = selection->window;
    settings->condition = selection->condition;
    if (!settings->chart.path) {
        settings->text = &state->text;
        settings->has_colours = !state->task->prints_to_file && terminal_has_colours();
        settings->chart.width = settings->chart.width ? settings->chart.width : terminal_width();
    }
    state->gantt = tw_gantt_start(pass, settings, error);
    return state->gantt != NULL;
}

static bool finish(void *context, struct tw_trace *trace, FILE *out, struct tw_error *error)
{
    struct state *state = context;
    (void)trace;
    if (!tw_gantt_draw(state->gantt, error))
        return false;
    if (state->text.size > 0)
        fwrite(state->text.bytes, 1, state->text.size, out);
    return true;
}

static void free_state(void *context)
{
    struct state *state = context;
    tw_gantt_free(state->gantt);
    tw_chart_file_free(&state->file);
    tw_buffer_free(&state->text);
}

static enum tw_wish wish_of(const char *always, const char *never)
{
    return always ? TW_ALWAYS : never ? TW_NEVER : TW_IF_SUITABLE;
}

static bool read_file(struct state *state, const char *path, int *status)
{
    struct tw_error error;
    state->settings.file = &state->file;
    if (!path || tw_chart_file_read(&state->file, path, &error))
        return true;
    *status = tw_report(&error);
    return false;
}

static bool plan(const struct tw_command *command, int argc, char **argv, struct tw_task *task,
                 int *status)
{
    struct state *state = task->state;
    struct tw_gantt_settings *settings = &state->settings;
    struct {
        const char *by, *depth, *messages, *no_messages, *waits, *path, *no_counters, *file;
    } given = {0};
    const char **counters = &settings->counter_pattern;
    const struct tw_option options[] = {
        {"by", 0, "WHAT", "location, the default; or activity, with a line for each", &given.by},
        {"depth", 0, "N", "levels of nesting to show", &given.depth},
        {"messages", 0, NULL, "draw arrows even if they must be thinned", &given.messages},
        {"no-messages", 0, NULL, "draw none, even if they are few", &given.no_messages},
        {"waits", 0, NULL, "show where locations wait for each other", &given.waits},
        {"critical-path", 0, NULL, "show the critical path", &given.path},
        {"counters", 0, "PATTERN", "the counters to draw; default the first four", counters},
        {"no-counters", 0, NULL, "draw none", &given.no_counters},
        {"settings", 0, "FILE", "the title, and the activities to show in their order",
         &given.file},
        {0},
    };
    const struct tw_chart_options kind = {"the most that the rows may take; default 900", true};
    state->task = task;
    task->selecting = TW_SELECT_NOTHING;
    task->start = start;
    task->finish = finish;
    task->free = free_state;
    unsigned by = 0;
    if (!tw_read_chart(command, options, kind, argc, argv, task, &settings->chart, status) ||
        !tw_read_either(command, "--by", given.by, "location", "activity", &by, status) ||
        !tw_read_number(command, "--depth", given.depth, 1, TW_GANTT_DEPTH_MAX, &settings->depth,
                        status))
        return false;
    settings->is_by_activity = by == 2;
    settings->messages = wish_of(given.messages, given.no_messages);
    settings->counters = wish_of(*counters, given.no_counters);
    settings->shows_waits = given.waits;
    settings->shows_path = given.path;
    return tw_refuse_if(given.messages && given.no_messages, command,
                        "choose --messages or --no-messages", status) &&
           tw_refuse_if(*counters && given.no_counters, command,
                        "choose --counters or --no-counters", status) &&
           tw_refuse_if(!settings->chart.path && (given.messages || *counters), command,
                        "messages and counters need a picture; name it with -o", status) &&
           read_file(state, given.file, status);
}

const struct tw_command tw_gantt_command = {
    .name = "gantt",
    .summary = "draw a Gantt chart, as a picture or in the terminal",
    .usage = "TRACE... [-o FILE] [OPTIONS]",
    .details =
        "Draws a row for each location over one time axis. Where activities are too short to\n"
        "see, a column's height is shared out by their times. Without -o the chart is text, and\n"
        "its width and height are in characters.",
    .example = "tickwire gantt run.twt -o run.pdf --from 10ms --to 12ms --waits",
    .run = tw_run_task,
    .plan = plan,
    .state_size = sizeof(struct state),
};
