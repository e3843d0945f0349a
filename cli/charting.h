/* The options that all commands for charts share. */
#ifndef TW_CLI_CHARTING_H
#define TW_CLI_CHARTING_H

#include "analysis/charts/chart.h"
#include "cli/task.h"

struct tw_chart_options {
    const char *height_help;
    bool may_print; /* without a picture; its sizes are then in characters */
};

/* Reads the command's own options, those of charts and those for traces, and names the task's
 * product. False when the command is over, with that status. */
bool tw_read_chart(const struct tw_command *command, const struct tw_option *own,
                   struct tw_chart_options kind, int argc, char **argv, struct tw_task *task,
                   struct tw_chart_settings *settings, int *status);

/* These two leave the result alone if the option was not given, and else are as tw_read_chart. */
bool tw_read_number(const struct tw_command *command, const char *option, const char *text,
                    unsigned least, unsigned most, unsigned *number, int *status);
/* The result is 1 for the first word, and 2 for the second. */
bool tw_read_either(const struct tw_command *command, const char *option, const char *text,
                    const char *first, const char *second, unsigned *choice, int *status);

/* Reports bad usage if there is any, and says whether the command goes on. */
bool tw_refuse_if(bool is_bad, const struct tw_command *command, const char *reason, int *status);

#endif
