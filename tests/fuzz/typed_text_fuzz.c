/* Text that people type or compilers write: command lines, times, sizes, names and line markers. */
#include "aicos/cc/command_line.h"
#include "aicos/rewriter/source.h"
#include "analysis/statistics/listing.h"
#include "base/text.h"
#include "base/units.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

const unsigned fuzz_rounds = 20000;

void fuzz_example(struct tw_buffer *out)
{
    tw_buffer_print(
        out,
        "-o 'größe 📈' 12.5us 9223372036s 1.5GiB -x c a.c -DX=\"y z\" -MF d\n"
        "--model m.dot --depth=2 --param n=4 --shared-runtime 50,99.9 path,'min(a,\",\")'\n"
        "#pragma GCC target(\"avx2\")\n"
        "# 1 \"/usr/a\\\"\\303.h\" 1 3\n#define A\nint a;\n");
}

static void check_list(const char *word)
{
    struct tw_error error;
    struct tw_grouping grouping;
    struct tw_listing_settings listing;
    if (tw_grouping_parse(&grouping, word, &error))
        REQUIRE(grouping.count > 0 && strlen(grouping.expressions[0]) <= strlen(word));
    if (tw_parse_percentiles(&listing, word, &error))
        REQUIRE(listing.percentiles[0] >= 0 && listing.percentiles[0] <= 100);
}

static void check_word(const char *word)
{
    struct tw_error error;
    struct tw_duration duration;
    uint64_t bytes = 0;
    if (tw_parse_duration(word, &duration, &error)) {
        struct tw_buffer again = {0};
        struct tw_duration same;
        REQUIRE(duration.numerator >= 0 && duration.denominator > 0);
        tw_buffer_print(&again, "%sns", tw_format_ns(1, duration).text);
        if (1000000 % duration.denominator == 0 &&
            tw_parse_duration((char *)again.bytes, &same, &error))
            REQUIRE(same.numerator == duration.numerator &&
                    same.denominator == duration.denominator);
        tw_buffer_free(&again);
    }
    REQUIRE(!tw_parse_size(word, &bytes, &error) || bytes <= INT64_MAX);
}

/* How many words the option has if it is one of Tickwire's own, and else 0. */
static size_t own_words(const char *word)
{
    static const char *const with_value[] = {"--points", "--model", "--depth", "--param"};
    for (size_t i = 0; i < TW_COUNT(with_value); i++) {
        if (tw_text_starts_with(word, with_value[i])) {
            const char next = word[strlen(with_value[i])];
            return next == '\0' ? 2 : next == '=';
        }
    }
    return strcmp(word, "--marks-only") == 0 || strcmp(word, "--shared-runtime") == 0;
}

/* Every other word goes to the compiler, in its order. */
static void check_kept_words(const struct tw_command_line *line)
{
    size_t kept = 0;
    for (size_t i = 0; i < line->expanded.words.count;) {
        const char *word = line->expanded.words.items[i];
        const bool is_kept = kept < line->words.count && line->words.items[kept].text == word;
        REQUIRE(is_kept || own_words(word) > 0);
        kept += is_kept;
        i += is_kept ? 1 : own_words(word);
    }
    REQUIRE(kept == line->words.count);
}

static void check_command_line(const char *text)
{
    struct tw_arguments words = {0};
    struct tw_command_line line;
    tw_split_words(text, &words);
    for (size_t i = 0; i < words.words.count; i++) {
        if (words.words.items[i][0] == '@') /* which would read a file */
            words.words.items[i][0] = '_';
        check_word(words.words.items[i]);
        if (strchr(words.words.items[i], ','))
            check_list(words.words.items[i]);
    }
    if (tw_command_line_parse(&line, false, words.words.items, words.words.count,
                              &(struct tw_error){0})) {
        REQUIRE(line.expanded.words.count == words.words.count);
        check_kept_words(&line);
    }
    tw_command_line_free(&line);
    tw_arguments_free(&words);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct tw_source source = {0};
    struct tw_buffer valid = {0};
    struct tw_buffer twice = {0};
    tw_buffer_put(&source.text, bytes, size);
    REQUIRE(tw_source_scan(&source) && source.masked.size == size);
    for (size_t i = 0; i < size; i++)
        REQUIRE((bytes[i] == '\n') == (source.masked.bytes[i] == '\n'));
    tw_text_put_valid(&valid, bytes, size);
    tw_text_put_valid(&twice, valid.bytes, valid.size);
    REQUIRE(twice.size == valid.size);
    tw_buffer_put(&valid, "", 1);
    twice.size = 0;
    tw_text_put_visible(&twice, (const char *)valid.bytes);
    REQUIRE(!strpbrk((const char *)twice.bytes, "\n\r\033"));
    check_command_line((const char *)valid.bytes);
    tw_buffer_free(&valid);
    tw_buffer_free(&twice);
    tw_source_free(&source);
    return 0;
}
