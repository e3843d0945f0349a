/* What the subcommands share: their table, their options, and how they report. */
#ifndef TW_CLI_COMMAND_H
#define TW_CLI_COMMAND_H

#include "base/error.h"
#include "base/units.h"
#include "base/vector.h"

enum {
    TW_EXIT_DONE = 0,
    TW_EXIT_CHECK_FAILED = 1,
    TW_EXIT_BAD_INPUT = 2,
    TW_EXIT_UNDECIDED = 3,
};

enum {
    TW_OPTIONS_MAX = 64,
    TW_REPEATS_MAX = 256,
};

/* The name of a value that must not be given twice. */
#define TW_CONDITION "EXPR"
/* A value whose name ends in dots may be given again and again, and so fills a zeroed array with
 * room for a NULL. */
#define TW_SETTING "NAME=VALUE..."
#define TW_LIST "A,B..."
/* The help of an option that only 'tickwire help --all' shows. */
#define TW_RARE(help) "\t" help

struct tw_task;

struct tw_command {
    const char *name; /* one word, or two */
    const char *summary;
    const char *usage; /* what follows the name */
    const char *details;
    const char *example;
    /* The arguments begin with the subcommand's name. Returns the exit status. */
    int (*run)(const struct tw_command *command, int argc, char **argv);
    /* For an analysis of cli/task.h: fills in the task, whose state has this size. False when the
     * command is over, with that status. */
    bool (*plan)(const struct tw_command *command, int argc, char **argv, struct tw_task *task,
                 int *status);
    size_t state_size;
};

extern const struct tw_command tw_waits_command, tw_report_command, tw_batch_command;
extern const struct tw_command tw_compare_command, tw_view_command, tw_workflow_command;
extern const struct tw_command tw_measure_command, tw_top_command, tw_control_start_command;
extern const struct tw_command tw_sound_command, tw_runs_add_command, tw_runs_list_command,
    tw_runs_remove_command, tw_runs_query_command, tw_runs_model_command, tw_runs_predict_command,
    tw_runs_scaling_command, tw_runs_cross_command, tw_runs_factors_command,
    tw_runs_correlate_command, tw_runs_counts_command, tw_runs_memory_command,
    tw_runs_diagnose_command, tw_runs_kiviat_command;
extern const struct tw_command tw_span_command, tw_request_command, tw_control_attach_command,
    tw_control_structure_command, tw_control_finalize_command;
extern const struct tw_command tw_steer_list_command, tw_steer_watch_command, tw_steer_set_command;
extern const struct tw_command tw_classify_train_command, tw_classify_test_command,
    tw_classify_run_command;
extern const struct tw_command tw_rig_discover_command, tw_rig_draw_command;
extern const struct tw_command tw_chart_utilisation_command, tw_chart_matrix_command,
    tw_chart_histogram_command, tw_chart_flame_command, tw_chart_calls_command;
extern const struct tw_command tw_cc_command, tw_points_command, tw_instrument_command,
    tw_record_command, tw_resume_command, tw_status_command, tw_agent_command, tw_keys_command,
    tw_control_save_command, tw_info_command, tw_dump_command, tw_stats_command, tw_gantt_command,
    tw_convert_command, tw_filter_command, tw_repair_command, tw_tdl_check_command,
    tw_tdl_list_command, tw_validate_command, tw_check_command, tw_probes_command, tw_flash_command,
    tw_rig_plan_command, tw_rig_check_command, tw_rig_echo_command, tw_doctor_command,
    tw_control_list_command, tw_control_enable_command, tw_control_disable_command,
    tw_model_eval_command, tw_model_fit_command, tw_model_infer_command, tw_model_draw_command,
    tw_model_generate_command;

/* A list of options ends with a zeroed one. */
struct tw_option {
    const char *name;
    char letter;            /* or 0 */
    const char *value_name; /* NULL for a switch */
    const char *help;
    const char **value; /* gets the value, or for a switch any text; untouched if not given */
};

/* An option that means the same in several commands is described once. */
#define TW_JSON_OPTION(value)                                                                      \
    {                                                                                              \
        "json", 0, NULL, "print one JSON object", value                                            \
    }
#define TW_CSV_OPTION(value)                                                                       \
    {                                                                                              \
        "csv", 0, NULL, "print CSV with a header row", value                                       \
    }
#define TW_JUNIT_OPTION(value)                                                                     \
    {                                                                                              \
        "junit", 0, "FILE", "also write JUnit XML, for a CI server", value                         \
    }

enum tw_operands {
    TW_OPERAND_NONE,
    TW_OPERAND_NAME,    /* one at most, anywhere */
    TW_OPERAND_TRACE,   /* exactly one, anywhere */
    TW_OPERAND_TRACES,  /* at least one, anywhere */
    TW_OPERAND_WORDS,   /* any number, anywhere */
    TW_OPERAND_COMMAND, /* the options end there; it may be missing */
};

/* For commands that pass their arguments on to a compiler. */
bool tw_asks_for_help(int argc, char **argv);
/* Takes the switch out of the arguments, and says whether it was there. */
bool tw_take_switch(const char *word, int *argc, char **argv);

/* From here on, helps and messages spell a command as in tickwire-agent. */
void tw_be_own_program(void);

/* From here on, a help has the rare options too. */
void tw_want_whole_help(void);
void tw_print_help(const struct tw_command *command, const struct tw_option *options);

/* Returns the operands, or NULL when the command is over (help, or bad usage) with that status.
 * An option is spelt in full, so that a new one can never change what a script means. */
char **tw_read_options(const struct tw_command *command, const struct tw_option *options,
                       enum tw_operands operands, int argc, char **argv, int *status);

/* The same for a command whose only operand is a file that it reads, such as "a model". */
const char *tw_read_file_options(const struct tw_command *command, const struct tw_option *options,
                                 const char *what, int argc, char **argv, int *status);

/* The path of a file to read, where "-" is the standard input. */
char *tw_path_to_read(char *word);

/* Each prints one line to standard error. The first two return TW_EXIT_BAD_INPUT. */
int tw_report(const struct tw_error *error);
int tw_report_usage(const struct tw_command *command, const char *format, ...) TW_PRINTF(2, 3);
void tw_say(const char *format, ...) TW_PRINTF(1, 2);

/* For modules that take a function to say things with. */
void tw_notify(const char *text);

/* The messages from here on are about this line of this file; or with NULL, about none. */
void tw_say_at(const char *path, uint32_t line);

/* Ends a command: reports the error, or else any failure to write the results. */
int tw_finish(bool succeeded, const struct tw_error *error);
int tw_print_version(void);

/* For Ctrl-C and SIGTERM. A second one ends the command. */
void tw_catch_stops(void (*handler)(int));

/* Otherwise a file that is opened later would take the place of a closed stream. */
void tw_fill_standard_streams(void);

#endif
