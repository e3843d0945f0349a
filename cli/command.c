#include "cli/command.h"

#include "base/suggest.h"
#include "base/text.h"
#include "base/ticker.h"
#include "base/version.h"

#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_LONG_OPTION = 256
};

static struct {
    const char *path;
    uint32_t line;
} subject;

static bool wants_whole_help;
static const char *lead = "tickwire "; /* of a command's name */

void tw_be_own_program(void)
{
    lead = "tickwire-";
}

void tw_say_at(const char *path, uint32_t line)
{
    subject.path = path;
    subject.line = line;
}

static void put_ascii(const char *text)
{
    for (; *text; text++)
        fputc((*text >= ' ' && *text <= '~') || *text == '\n' ? *text : '?', stderr);
}

/* It needs no memory, since it may tell where a recording was left when that ran out. */
static void say_in_ascii(const char *text)
{
    fputs("tickwire: ", stderr);
    if (subject.path) {
        put_ascii(subject.path);
        fprintf(stderr, ":%u: ", subject.line);
    }
    put_ascii(text);
    fputc('\n', stderr);
}

/* Messages quote users' text, which must not drive their terminal. */
void tw_say(const char *format, ...)
{
    char text[2 * sizeof(struct tw_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct tw_buffer visible = {0};
    if (subject.path) {
        tw_text_put_visible(&visible, subject.path);
        tw_buffer_print(&visible, ":%u: ", subject.line);
    }
    char *rest = text;
    for (char *line = NULL; (line = strsep(&rest, "\n"));) {
        tw_text_put_visible(&visible, line);
        tw_buffer_print(&visible, "\n");
        if (rest)
            rest[-1] = '\n';
    }
    flockfile(stderr);
    tw_ticker_make_room();
    if (visible.failed)
        say_in_ascii(text);
    else
        fprintf(stderr, "tickwire: %s", (char *)visible.bytes);
    funlockfile(stderr);
    tw_buffer_free(&visible);
}

void tw_notify(const char *text)
{
    tw_say("%s", text);
}

void tw_fill_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
}

int tw_print_version(void)
{
    puts("tickwire " TW_VERSION);
    return tw_finish(true, NULL);
}

int tw_report(const struct tw_error *error)
{
    tw_say("%s", error->text);
    return TW_EXIT_BAD_INPUT;
}

int tw_finish(bool succeeded, const struct tw_error *error)
{
    if (!succeeded)
        return tw_report(error);
    if (tw_take_buffer_failure())
        return tw_report(&(struct tw_error){"out of memory; what was printed may have gaps"});
    if (fflush(stdout) == 0 && !ferror(stdout))
        return TW_EXIT_DONE;
    /* The write that failed may be long ago, and errno another call's by now. */
    if (errno != ENOSPC && errno != EDQUOT && errno != EFBIG && errno != EPIPE && errno != EBADF)
        errno = EIO;
    struct tw_error cause;
    tw_error_set_errno(&cause, "cannot write the results");
    return tw_report(&cause);
}

int tw_report_usage(const struct tw_command *command, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tw_say("%s; see '%s%s --help'", text, lead, command->name);
    return TW_EXIT_BAD_INPUT;
}

bool tw_asks_for_help(int argc, char **argv)
{
    return argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0);
}

bool tw_take_switch(const char *word, int *argc, char **argv)
{
    const int given = *argc;
    *argc = 0;
    for (int i = 0; i < given; i++) {
        if (strcmp(argv[i], word) != 0)
            argv[(*argc)++] = argv[i];
    }
    return *argc < given;
}

void tw_want_whole_help(void)
{
    wants_whole_help = true;
}

void tw_print_help(const struct tw_command *command, const struct tw_option *options)
{
    printf("Usage: %s%s %s\n\n%s\n%s", lead, command->name, command->usage, command->details,
           options->name ? "\n" : "");
    unsigned left_out = 0;
    for (const struct tw_option *option = options; option->name; option++) {
        const bool is_rare = *option->help == *TW_RARE("");
        char letter[8] = "    ";
        char spelling[64];
        if (option->letter)
            snprintf(letter, sizeof letter, "-%c, ", option->letter);
        snprintf(spelling, sizeof spelling, "%s--%s %s", letter, option->name,
                 option->value_name ? option->value_name : "");
        if (is_rare && !wants_whole_help)
            left_out++;
        else
            printf("  %-25s  %s\n", spelling, option->help + is_rare);
    }
    if (left_out > 0)
        printf("  'tickwire help --all %s' has %u more.\n", command->name, left_out);
    printf("\nExample:\n  %s\n", command->example);
}

static void describe_options(const struct tw_option *options, struct option *longs, char *shorts)
{
    int count = 0;
    for (; options[count].name; count++) {
        const struct tw_option *option = &options[count];
        longs[count] = (struct option){option->name, option->value_name != NULL, NULL,
                                       option->letter ? option->letter : FIRST_LONG_OPTION + count};
        if (option->letter)
            strncat(shorts, (char[]){option->letter, option->value_name ? ':' : 0, 0}, 3);
    }
    longs[count] = (struct option){"help", no_argument, NULL, 'h'};
}

static int check_operands(const struct tw_command *command, enum tw_operands operands, char **words)
{
    if (operands == TW_OPERAND_NONE || operands == TW_OPERAND_NAME) {
        const char *extra = words[0] && operands == TW_OPERAND_NAME ? words[1] : words[0];
        return extra ? tw_report_usage(command, "'%s' is one word too many", extra) : TW_EXIT_DONE;
    }
    if (!words[0] && operands < TW_OPERAND_WORDS)
        return tw_report_usage(command, "name a trace");
    if (operands == TW_OPERAND_TRACE && words[1])
        return tw_report_usage(command, "one trace is enough, but '%s' is a second", words[1]);
    return TW_EXIT_DONE;
}

static int take_value(const struct tw_command *command, const struct tw_option *option)
{
    const char *kind = option->value_name ? option->value_name : "";
    if (*option->value && strcmp(kind, TW_CONDITION) == 0)
        return tw_report_usage(command, "--%s is given twice; join the two with 'and'",
                               option->name);
    if (option->letter == 'o' && (!*optarg || strcmp(optarg, "-") == 0))
        return tw_report_usage(command, "-o needs a name, and '%s' is none", optarg);
    size_t given = 0;
    while (tw_text_ends_with(kind, "...") && option->value[given])
        given++;
    if (given == TW_REPEATS_MAX)
        return tw_report_usage(command, "--%s is given more than %d times", option->name,
                               TW_REPEATS_MAX);
    option->value[given] = optarg ? optarg : "";
    return TW_EXIT_DONE;
}

static int check_forms(const struct tw_command *command, const struct tw_option *options)
{
    static const char *const forms[] = {"csv", "json",       "json-lines", "sddf",
                                        "xml", "prometheus", "description"};
    const char *chosen = NULL;
    for (size_t i = 0; i < TW_COUNT(forms); i++) {
        for (const struct tw_option *option = options; option->name; option++) {
            if (!*option->value || strcmp(option->name, forms[i]) != 0)
                continue;
            if (chosen)
                return tw_report_usage(command, "choose --%s or --%s", chosen, forms[i]);
            chosen = forms[i];
        }
    }
    return TW_EXIT_DONE;
}

/* For a word such as --name=value. It is done if the word begins with an option's whole name. */
static int check_spelling(const struct tw_command *command, const struct option *longs,
                          const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    struct tw_suggestion suggestion = {0};
    for (; longs->name; longs++) {
        if (strcmp(longs->name, name) == 0)
            return longs->has_arg || !strchr(word, '=')
                       ? TW_EXIT_DONE
                       : tw_report_usage(command, "--%s takes no value", name);
        tw_suggest(&suggestion, name, longs->name);
    }
    return tw_report_usage(command, "there is no option --%s%s%s", name,
                           *suggestion.name ? ", but there is --" : "", suggestion.name);
}

/* For what getopt_long has just found. Only a long option has an index. */
static int check_found(const struct tw_command *command, const struct option *longs,
                       const char *shorts, char **argv, int found, int index)
{
    const bool has_own_word = index >= 0 && optarg == argv[optind - 1];
    const char *word = argv[optind - 1 - has_own_word];
    const bool is_letter = optopt > 0 && optopt < FIRST_LONG_OPTION;
    if (found == '?' && is_letter && (!strchr(shorts, optopt) || strchr("+:", optopt)))
        return tw_report_usage(command, "there is no option -%c", optopt);
    const bool is_long =
        index >= 0 || found == '?' || (found == ':' && tw_text_starts_with(word, "--"));
    const int status = is_long ? check_spelling(command, longs, word) : TW_EXIT_DONE;
    return status == TW_EXIT_DONE && found == ':'
               ? tw_report_usage(command, "%s needs a value", word)
               : status;
}

char **tw_read_options(const struct tw_command *command, const struct tw_option *options,
                       enum tw_operands operands, int argc, char **argv, int *status)
{
    struct option longs[TW_OPTIONS_MAX] = {0};
    char shorts[2 * TW_OPTIONS_MAX] = "";
    snprintf(shorts, sizeof shorts, "%s:h", operands == TW_OPERAND_COMMAND ? "+" : "");
    describe_options(options, longs, shorts);
    *status = TW_EXIT_DONE;
    optind = 0;
    while (*status == TW_EXIT_DONE) {
        int index = -1;
        const int found = getopt_long(argc, argv, shorts, longs, &index);
        if (found == -1)
            break;
        *status = check_found(command, longs, shorts, argv, found, index);
        if (found == 'h' && *status == TW_EXIT_DONE) {
            tw_print_help(command, options);
            *status = tw_finish(true, NULL);
            return NULL;
        }
        for (size_t i = 0; options[i].name && *status == TW_EXIT_DONE; i++) {
            if (longs[i].val == found)
                *status = take_value(command, &options[i]);
        }
    }
    if (*status == TW_EXIT_DONE)
        *status = check_forms(command, options);
    if (*status == TW_EXIT_DONE)
        *status = check_operands(command, operands, argv + optind);
    return *status == TW_EXIT_DONE ? argv + optind : NULL;
}

const char *tw_read_file_options(const struct tw_command *command, const struct tw_option *options,
                                 const char *what, int argc, char **argv, int *status)
{
    char **words = tw_read_options(command, options, TW_OPERAND_NAME, argc, argv, status);
    if (words && !words[0])
        *status = tw_report_usage(command, "name %s", what);
    return words && words[0] ? tw_path_to_read(words[0]) : NULL;
}

char *tw_path_to_read(char *word)
{
    return strcmp(word, "-") == 0 ? "/dev/stdin" : word;
}

void tw_catch_stops(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler,
                                     .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}
