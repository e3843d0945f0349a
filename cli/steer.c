#include "analysis/steering/listing.h"
#include "analysis/steering/setting.h"
#include "cli/command.h"

#include <ctype.h>

enum {
    TURN_MS = 100,
    PATIENCE_MS = 5000,
};

static volatile sig_atomic_t is_stopped;

static void stop(int number)
{
    (void)number;
    is_stopped = 1;
}

static bool parse_ms(const char *option, const char *text, int64_t *ms, struct tw_error *error)
{
    struct tw_duration length;
    if (text && !tw_parse_duration(text, &length, error))
        return tw_fail_within(error, "%s", option);
    if (text)
        *ms = tw_duration_ticks(length, (struct tw_duration){1000000, 1}, true, INT64_MAX / 4);
    return true;
}

static bool has_any(const struct tw_steering *steering, uint64_t flags)
{
    for (size_t i = 0; i < tw_steering_count(steering); i++) {
        const struct tw_instrument *instrument = tw_steering_at(steering, i);
        if (!instrument->is_gone && (instrument->declaration.flags & flags) == flags)
            return true;
    }
    return false;
}

/* The wait covers the recording's start, and that of the first instrument with these flags. */
static struct tw_steering *search(char **words, const char *key, const char *wait, uint64_t flags,
                                  struct tw_error *error)
{
    const struct tw_live_options live = {
        .wait = wait ? wait : "0", .stop = &is_stopped, .notify = tw_notify};
    const int64_t start_ms = tw_monotonic_ms();
    int64_t wait_ms = 0;
    struct tw_steering *steering = parse_ms("--wait", wait, &wait_ms, error)
                                       ? tw_steering_open(words[0], key, &live, error)
                                       : NULL;
    if (steering && !tw_steering_find(steering, words[1], error)) {
        tw_steering_close(steering, false);
        return NULL;
    }
    for (struct tw_steering_news news; steering && !has_any(steering, flags) && !is_stopped &&
                                       !tw_steering_is_over(steering) &&
                                       tw_monotonic_ms() < start_ms + wait_ms;)
        tw_steering_next(steering, TURN_MS, &news);
    return steering;
}

static char **read_words(const struct tw_command *command, const struct tw_option *options,
                         int argc, char **argv, size_t least, size_t most, int *status)
{
    char **words = tw_read_options(command, options, TW_OPERAND_WORDS, argc, argv, status);
    size_t count = 0;
    while (words && words[count])
        count++;
    if (!words || (count >= least && count <= most))
        return words;
    *status = tw_report_usage(command, "it takes %s%s", command->usage,
                              count > most ? ", with commas between the tags" : "");
    return NULL;
}

static int run_list(const struct tw_command *command, int argc, char **argv)
{
    const char *json = NULL;
    const char *wait = NULL;
    const struct tw_option options[] = {
        {"wait", 0, "TIME", "for the recording, and for the first that matches", &wait},
        TW_JSON_OPTION(&json),
        {0},
    };
    int status = 0;
    char **words = read_words(command, options, argc, argv, 1, 2, &status);
    if (!words)
        return status;
    struct tw_error error;
    struct tw_steering *steering = search(words, NULL, wait, 0, &error);
    const bool fine = steering &&
                      (!wait || has_any(steering, 0) ||
                       tw_fail(&error,
                               "nothing with these tags has appeared within %.40s; 'tickwire steer "
                               "list %.200s' shows what there is",
                               wait, words[0])) &&
                      tw_print_instruments(steering, json, stdout, &error);
    tw_steering_close(steering, false);
    return tw_finish(fine, &error);
}

static void follow(struct tw_steering *steering, enum tw_watch_format format, int64_t length_ms,
                   uint64_t count)
{
    tw_watch_begin(format, stdout);
    /* The wait may have used up the news of the first ones. */
    for (size_t i = 0; i < tw_steering_count(steering); i++)
        tw_steering_attach(steering, tw_steering_at(steering, i), true);
    for (const int64_t end_ms = tw_monotonic_ms() + length_ms;
         count > 0 && !is_stopped && !tw_steering_is_over(steering) && tw_monotonic_ms() < end_ms &&
         !ferror(stdout);) {
        struct tw_steering_news news;
        if (!tw_steering_next(steering, 0, &news) &&
            (fflush(stdout) != 0 || !tw_steering_next(steering, TURN_MS, &news)))
            continue;
        if (news.kind == TW_STEERING_APPEARED)
            tw_steering_attach(steering, news.instrument, true);
        if (news.kind == TW_STEERING_SAMPLE || news.kind == TW_STEERING_CHANGED) {
            tw_watch_put(format, &news, stdout);
            count--;
        }
    }
}

static int run_watch(const struct tw_command *command, int argc, char **argv)
{
    const char *formats[4] = {0};
    const char *wait = NULL;
    const char *length = NULL;
    const char *count_text = NULL;
    const struct tw_option options[] = {
        {"wait", 0, "TIME", "for the recording, and for the first that matches", &wait},
        {"for", 0, "TIME", "stop after so long", &length},
        {"limit", 'n', "N", "stop after so many values; 0 for all", &count_text},
        TW_CSV_OPTION(&formats[TW_WATCH_CSV]),
        {"json-lines", 0, NULL, "print a JSON object on each line", &formats[TW_WATCH_JSON]},
        {"sddf", 0, NULL, "print Pablo's SDDF", &formats[TW_WATCH_SDDF]},
        {0},
    };
    int status = 0;
    char **words = read_words(command, options, argc, argv, 1, 2, &status);
    if (!words)
        return status;
    enum tw_watch_format format = TW_WATCH_TEXT;
    for (enum tw_watch_format i = 0; i < TW_COUNT(formats); i++)
        format = formats[i] ? i : format;
    struct tw_error error;
    int64_t length_ms = INT64_MAX / 4;
    uint64_t count = 0;
    if (!parse_ms("--for", length, &length_ms, &error) ||
        (count_text && !tw_parse_count(count_text, 0, UINT64_MAX, &count, &error) &&
         !tw_fail_within(&error, "--limit")))
        return tw_report(&error);
    tw_catch_stops(stop);
    struct tw_steering *steering = search(words, NULL, wait, 0, &error);
    if (steering && !has_any(steering, 0))
        tw_say("nothing has these tags yet; 'tickwire steer list' shows what there is");
    if (steering)
        follow(steering, format, length_ms, count ? count : UINT64_MAX);
    if (steering && tw_steering_has_broken_off(steering))
        tw_say("warning: the recording broke off, or this client fell too far behind it");
    tw_steering_close(steering, false);
    return tw_finish(steering, &error);
}

static void hold(struct tw_steering *steering)
{
    fflush(stdout);
    for (struct tw_steering_news news; !is_stopped && !tw_steering_is_over(steering);)
        tw_steering_next(steering, TURN_MS, &news);
}

static int run_set(const struct tw_command *command, int argc, char **argv)
{
    const char *key = NULL;
    const char *wait = NULL;
    const char *holds = NULL;
    const struct tw_option options[] = {
        {"key", 0, "FILE", "the one that 'record --steer' was given", &key},
        {"wait", 0, "TIME", "for the recording, the actuator and its change; default 5s for that",
         &wait},
        {"hold", 0, NULL, "stay until Ctrl-C, and then let it fall back as it has declared",
         &holds},
        {0},
    };
    /* A value below zero would be taken for an option. */
    const char *negative = NULL;
    for (int i = 1; i < argc && !negative; i++) {
        if (argv[i][0] == '-' && (isdigit((unsigned char)argv[i][1]) || argv[i][1] == '.'))
            negative = argv[i]++;
    }
    int status = 0;
    char **words = read_words(command, options, argc, argv, 3, 3, &status);
    if (!words)
        return status;
    if (!key)
        return tw_report_usage(command, "give --key the file of 'tickwire record --steer'");
    if (negative && words[2] != negative + 1)
        return tw_report_usage(command, "%s is out of place", negative);
    struct tw_error error;
    struct tw_setting_tally tally = {0};
    int64_t patience_ms = PATIENCE_MS;
    struct tw_steering *steering = search(words, key, wait, TW_IS_ACTUATOR, &error);
    const bool fine =
        steering && parse_ms("--wait", wait, &patience_ms, &error) &&
        (has_any(steering, TW_IS_ACTUATOR) ||
         tw_fail(&error,
                 "no actuator has the tags '%.200s'%s; 'tickwire steer list' shows what there is",
                 words[1], has_any(steering, 0) ? ", only a sensor" : "")) &&
        tw_set_actuators(steering, negative ? negative : words[2], patience_ms, stdout, tw_say,
                         &tally, &error);
    if (fine && holds && tally.changed + tally.pending > 0) {
        tw_catch_stops(stop);
        hold(steering);
    }
    tw_steering_close(steering, holds);
    status = tw_finish(fine, &error);
    return status != TW_EXIT_DONE ? status
           : tally.refused > 0    ? TW_EXIT_CHECK_FAILED
           : tally.pending > 0    ? TW_EXIT_UNDECIDED
                                  : TW_EXIT_DONE;
}

const struct tw_command tw_steer_list_command = {
    .name = "steer list",
    .summary = "find the sensors and actuators of a running recording",
    .usage = "RUN.twt [TAGS] [OPTIONS]",
    .details =
        "Lists those that have all of the tags, which have commas between them. A name counts\n"
        "as a tag, and * stands for any text.",
    .example = "tickwire steer list run.twt 'actuator,rank=0'",
    .run = run_list,
};

const struct tw_command tw_steer_watch_command = {
    .name = "steer watch",
    .summary = "print sensors' samples and actuators' changes as they come",
    .usage = "RUN.twt [TAGS] [OPTIONS]",
    .details = "Also follows those that appear later, until the recording ends or Ctrl-C.",
    .example = "tickwire steer watch run.twt 'host.*' --for 10s --csv",
    .run = run_watch,
};

const struct tw_command tw_steer_set_command = {
    .name = "steer set",
    .summary = "change a variable of a running program",
    .usage = "RUN.twt TAGS VALUE --key FILE",
    .details =
        "Sets all actuators that have these tags; they must have one name. The status is 1 if\n"
        "a program refuses, and 3 if it has not yet come by to take the value.",
    .example = "tickwire steer set run.twt batch,rank=0 32 --key run.key",
    .run = run_set,
};
