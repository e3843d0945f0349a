#include "analysis/charts/gantt.h"
#include "analysis/charts/utilisation.h"
#include "cli/charting.h"

struct state {
    struct tw_utilisation_settings settings;
    struct tw_utilisation *utilisation;
};

static bool start(void *context, struct tw_pass *pass, const struct tw_selection *selection,
                  struct tw_error *error)
{
    struct state *state = context;
    state->settings.chart.window = selection->window;
    state->utilisation = tw_utilisation_start(pass, &state->settings, error);
    return state->utilisation != NULL;
}

static bool finish(void *state, struct tw_trace *trace, FILE *out, struct tw_error *error)
{
    (void)trace;
    (void)out;
    return tw_utilisation_draw(((struct state *)state)->utilisation, error);
}

static void free_state(void *state)
{
    tw_utilisation_free(((struct state *)state)->utilisation);
}

static bool plan(const struct tw_command *command, int argc, char **argv, struct tw_task *task,
                 int *status)
{
    struct tw_utilisation_settings *settings = &((struct state *)task->state)->settings;
    const char *by = NULL;
    const char *depth = NULL;
    const struct tw_option options[] = {
        {"by", 0, "WHAT", "activity; or kind, the default where libraries were recorded", &by},
        {"depth", 0, "N", "count deeper activities as the one that they lie in", &depth},
        {0},
    };
    const struct tw_chart_options kind = {.height_help = "of the plot; default 200"};
    task->selecting = TW_SELECT_CONDITION;
    task->cut = TW_CUT_SHADOWED;
    task->start = start;
    task->finish = finish;
    task->free = free_state;
    return tw_read_chart(command, options, kind, argc, argv, task, &settings->chart, status) &&
           tw_read_either(command, "--by", by, "activity", "kind", &settings->by, status) &&
           tw_read_number(command, "--depth", depth, 1, TW_GANTT_DEPTH_MAX, &settings->depth,
                          status);
}

const struct tw_command tw_chart_utilisation_command = {
    .name = "chart utilisation",
    .summary = "draw how many locations do what, over time",
    .usage = "TRACE... -o FILE [OPTIONS]",
    .details =
        "Stacks the locations by their innermost activity, or by its kind: computing, MPI,\n"
        "threads, OpenMP's waiting or I/O. One with no activity open is idle.",
    .example = "tickwire chart utilisation run.twt -o busy.svg",
    .run = tw_run_task,
    .plan = plan,
    .state_size = sizeof(struct state),
};
