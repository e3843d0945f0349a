#include "base/version.h"
#include "cli/commands.h"
#include "cli/rig.h"

#include <stdio.h>
#include <string.h>

static void print_overview(FILE *file)
{
    fputs(
        "Usage: tickwire COMMAND [ARGUMENTS]\n\n"
        "Shows what a parallel program did, on one time axis.\n\n",
        file);
    for (size_t i = 0; i < tw_command_count; i++)
        fprintf(file, "  %-18s %s\n", tw_commands[i]->name, tw_commands[i]->summary);
    fputs(
        "\n'tickwire COMMAND --help' tells more. Example:\n"
        "  tickwire cc -O2 app.c -o app\n"
        "  tickwire record -o run.twt -- ./app\n"
        "  tickwire gantt run.twt -o run.svg\n",
        file);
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
    for (size_t i = 0; i < tw_command_count; i++) {
        if (!tw_is_in_group(tw_commands[i]->name, words[0]))
            continue;
        if (!listed && words[1] && !wants_help)
            tw_say("there is no command '%s %s', only these:", words[0], words[1]);
        fprintf(wants_help ? stdout : stderr, "  tickwire %-18s %s\n", tw_commands[i]->name,
                tw_commands[i]->summary);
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
    int count = 0;
    const struct tw_command *command = tw_find_command(words, &count);
    if (command && wants_help)
        return command->run(command, 2, (char *[]){words[0], "--help", NULL});
    if (command)
        return command->run(command, argc - count, argv + count);
    const struct tw_command *meant =
        !wants_help && strcmp(words[0], "rig") == 0 ? tw_rig_command_for(words + 1) : NULL;
    return meant ? meant->run(meant, argc - 1, argv + 1) : report_unknown(words, wants_help);
}
