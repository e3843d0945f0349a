#include "analysis/statistics/stats.h"
#include "cli/source.h"

static int run(const struct tw_command *command, int argc, char **argv)
{
    const char *csv = NULL;
    const char *json = NULL;
    const struct tw_option options[] = {
        {"csv", 0, NULL, "print CSV with a header row", &csv},
        {"json", 0, NULL, "print one JSON object", &json},
        {0},
    };
    int status = 0;
    struct tw_source source;
    if (!tw_read_source(command, options, argc, argv, &source, &status))
        return status;
    if (csv && json)
        return tw_report_usage(command, "choose --csv or --json");
    struct tw_error error;
    struct tw_stats stats = {0};
    struct tw_trace *trace = tw_open_selected(&source, TW_CUT_SHADOWED, &error);
    bool done = trace && tw_stats_compute(&stats, trace, &error);
    if (done && json)
        tw_stats_write_json(&stats, trace, stdout);
    else if (done && csv)
        tw_stats_write_csv(&stats, trace, stdout);
    else if (done)
        done = tw_stats_write_table(&stats, trace, stdout, &error);
    tw_stats_free(&stats);
    return tw_finish_reading(trace, done, &error);
}

const struct tw_command tw_stats_command = {
    .name = "stats",
    .summary = "count and time each activity",
    .usage = "TRACE... [--csv | --json]",
    .details =
        "Sums each activity over all locations. Inclusive time covers what it calls, exclusive\n"
        "time does not; the share is of all exclusive time.",
    .example = "tickwire stats run.twt",
    .run = run,
};
