#include "base/suggest.h"
#include "base/ticker.h"
#include "cli/commands.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Commands of two words are listed by the first. */
static void print_topics(FILE *file)
{
    char group[32] = "";
    for (size_t i = 0; i < tw_command_count; i++) {
        const char *name = tw_commands[i]->name;
        const char *topic = tw_topic_begun_by(tw_commands[i]);
        if (tw_is_in_group(name, group))
            continue;
        snprintf(group, sizeof group, "%.*s", (int)strcspn(name, " "), name);
        if (topic)
            fprintf(file, "\n  %-15s %s", topic, group);
        else
            fprintf(file, ", %s", group);
    }
    fputs("\n\n'tickwire help COMMAND' tells more, and 'tickwire help --all' what each does.\n",
          file);
}

static void print_overview(FILE *file, bool is_whole)
{
    fputs(
        "Usage: tickwire COMMAND [ARGUMENTS]\n\n"
        "Shows what a parallel program did, on one time axis.\n",
        file);
    for (size_t i = 0; i < tw_command_count && is_whole; i++)
        fprintf(file, "%s  %-18s %s\n", i ? "" : "\n", tw_commands[i]->name,
                tw_commands[i]->summary);
    if (!is_whole)
        print_topics(file);
    fputs(
        "\nExample:\n"
        "  tickwire cc -O2 app.c -o app\n"
        "  tickwire record -o run.twt -- ./app\n"
        "  tickwire gantt run.twt -o run.svg\n",
        file);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* Its place among the commands, or their count if there is no such group. */
static size_t first_of_group(const char *group)
{
    size_t first = 0;
    while (first < tw_command_count && !tw_is_in_group(tw_commands[first]->name, group))
        first++;
    return first;
}

static void print_group(FILE *file, const char *group)
{
    fprintf(file, "Usage: tickwire %s COMMAND [ARGUMENTS]\n\n", group);
    for (size_t i = 0; i < tw_command_count; i++) {
        if (tw_is_in_group(tw_commands[i]->name, group))
            fprintf(file, "  %-18s %s\n", tw_commands[i]->name, tw_commands[i]->summary);
    }
    fprintf(file, "\nExample:\n  %s\n", tw_commands[first_of_group(group)]->example);
}

/* For those who put 'tickwire' before their compiler, as they would with ccache. */
static const char *advise_on_tool(const char *typed)
{
    static const struct {
        const char *pattern;
        const char *advice;
    } tools[] = {
        {"@(*c++*|*g++*|*cxx*|cpp|CC|mpiCC|icpx)",
         "'tickwire-c++' compiles C++, with the compiler that TICKWIRE_CXX names"},
        {"@(fc|*fort*|flang*|*f77|*f90|*f95|ifx|ftn)",
         "'tickwire-fc' compiles Fortran, with the compiler that TICKWIRE_FC names"},
        {"@(*gcc*|clang*|mpicc*|icx)",
         "'tickwire cc' compiles C, with the compiler that TICKWIRE_CC names; C++ and Fortran have "
         "'tickwire-c++' and 'tickwire-fc'"},
        {"java?(c)",
         "compile Java as usual, and run it under 'tickwire record --java-scope PREFIX'"},
    };
    for (size_t i = 0; i < TW_COUNT(tools); i++) {
        if (fnmatch(tools[i].pattern, typed, FNM_EXTMATCH) == 0)
            return tools[i].advice;
    }
    return NULL;
}

static int report_unknown(char **words, bool is_group)
{
    const char *advice = advise_on_tool(words[0]);
    if (advice) {
        tw_say("there is no command '%.100s'; %s", words[0], advice);
        return TW_EXIT_BAD_INPUT;
    }
    char typed[TW_SUGGESTION_BYTES];
    snprintf(typed, sizeof typed, "%s%s%s", words[0], is_group ? " " : "",
             is_group ? words[1] : "");
    struct tw_suggestion suggestion = {0};
    for (size_t i = 0; i < tw_command_count; i++)
        tw_suggest(&suggestion, typed, tw_commands[i]->name);
    const bool has_hint = *suggestion.name;
    tw_say("there is no command '%s'%s%s%s; see 'tickwire %s%s--help'", typed,
           has_hint ? ", but there is '" : "", suggestion.name, has_hint ? "'" : "",
           is_group ? words[0] : "", is_group ? " " : "");
    return TW_EXIT_BAD_INPUT;
}

/* For words that name no command. */
static int guide(char **words, bool wants_help, bool is_whole)
{
    const bool is_group = words[0] && first_of_group(words[0]) < tw_command_count;
    const char *rest = words[is_group];
    if (rest && !is_help(rest))
        return report_unknown(words, is_group);
    FILE *file = wants_help || rest ? stdout : stderr;
    if (is_group)
        print_group(file, words[0]);
    else
        print_overview(file, is_whole);
    return file == stdout ? tw_finish(true, NULL) : TW_EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    tw_fill_standard_streams();
    if (argc > 1 && strcmp(argv[1], "--version") == 0)
        return tw_print_version();
    const bool wants_help = argc > 1 && is_help(argv[1]);
    const bool is_whole = wants_help && tw_take_switch("--all", &argc, argv);
    argv[argc] = NULL;
    char **words = argv + (argc > 0) + wants_help;
    int count = 0;
    const struct tw_command *command = *words ? tw_find_command(words, &count) : NULL;
    if (!command)
        return guide(words, wants_help, is_whole);
    if (is_whole)
        tw_want_whole_help();
    if (wants_help)
        return command->run(command, 2, (char *[]){words[0], "--help", NULL});
    tw_ticker_prepare(command->name);
    const int status = command->run(command, argc - count, argv + count);
    tw_ticker_end();
    return status;
}
