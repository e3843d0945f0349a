#include "base/text.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/rig.h"

#include <stdio.h>
#include <string.h>

static const struct tw_command *const commands[] = {
    &tw_cc_command,
    &tw_points_command,
    &tw_instrument_command,
    &tw_record_command,
    &tw_status_command,
    &tw_resume_command,
    &tw_control_list_command,
    &tw_control_enable_command,
    &tw_control_disable_command,
    &tw_control_save_command,
    &tw_info_command,
    &tw_dump_command,
    &tw_stats_command,
    &tw_gantt_command,
    &tw_chart_utilisation_command,
    &tw_chart_matrix_command,
    &tw_chart_histogram_command,
    &tw_chart_flame_command,
    &tw_chart_calls_command,
    &tw_waits_command,
    &tw_compare_command,
    &tw_check_command,
    &tw_validate_command,
    &tw_model_eval_command,
    &tw_model_fit_command,
    &tw_model_infer_command,
    &tw_model_draw_command,
    &tw_model_generate_command,
    &tw_filter_command,
    &tw_convert_command,
    &tw_repair_command,
    &tw_tdl_check_command,
    &tw_tdl_list_command,
    &tw_agent_command,
    &tw_keys_command,
    &tw_probes_command,
    &tw_doctor_command,
    &tw_flash_command,
    &tw_rig_plan_command,
    &tw_rig_discover_command,
    &tw_rig_check_command,
    &tw_rig_draw_command,
    &tw_rig_echo_command,
};

static void print_overview(FILE *file)
{
    fputs(
        "Usage: tickwire COMMAND [ARGUMENTS]\n\n"
        "Shows what a parallel program did, on one time axis.\n\n",
        file);
    for (size_t i = 0; i < TW_COUNT(commands); i++)
        fprintf(file, "  %-18s %s\n", commands[i]->name, commands[i]->summary);
    fputs(
        "\n'tickwire COMMAND --help' tells more. Example:\n"
        "  tickwire cc -O2 app.c -o app\n"
        "  tickwire record -o run.twt -- ./app\n"
        "  tickwire gantt run.twt -o run.svg\n",
        file);
}

static bool is_in_group(const char *name, const char *group)
{
    return tw_text_starts_with(name, group) && name[strlen(group)] == ' ';
}

/* How many of the words spell the name; 0 if they do not. */
static int words_of_name(const char *name, char **words)
{
    if (!is_in_group(name, words[0]))
        return strcmp(name, words[0]) == 0;
    return words[1] && strcmp(name + strlen(words[0]) + 1, words[1]) == 0 ? 2 : 0;
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* The first word of commands that have two gets a list of them. */
static int report_unknown(char **words, bool wants_help)
{
    wants_help = words[1] ? is_help(words[1]) : wants_help;
    bool listed = false;
    for (size_t i = 0; i < TW_COUNT(commands); i++) {
        if (!is_in_group(commands[i]->name, words[0]))
            continue;
        if (!listed && words[1] && !wants_help)
            tw_say("there is no command '%s %s', only these:", words[0], words[1]);
        fprintf(wants_help ? stdout : stderr, "  tickwire %-18s %s\n", commands[i]->name,
                commands[i]->summary);
        listed = true;
    }
    if (!listed)
        tw_say("there is no command '%s'; 'tickwire --help' lists them", words[0]);
    return listed && wants_help ? TW_EXIT_DONE : TW_EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    tw_fill_standard_streams();
    if (argc < 2) {
        print_overview(stderr);
        return TW_EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("tickwire " TW_VERSION);
        return TW_EXIT_DONE;
    }
    const bool wants_help = is_help(argv[1]);
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return TW_EXIT_DONE;
    }
    char **words = argv + 1 + wants_help;
    for (size_t i = 0; i < TW_COUNT(commands); i++) {
        const int count = words_of_name(commands[i]->name, words);
        if (count == 0)
            continue;
        if (wants_help)
            return commands[i]->run(commands[i], 2, (char *[]){words[0], "--help", NULL});
        return commands[i]->run(commands[i], argc - count, argv + count);
    }
    const struct tw_command *meant =
        !wants_help && strcmp(words[0], "rig") == 0 ? tw_rig_command_for(words + 1) : NULL;
    return meant ? meant->run(meant, argc - 1, argv + 1) : report_unknown(words, wants_help);
}
