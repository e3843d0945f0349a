/* Any text is a command file with whole words, or is refused with its place. */
#include "analysis/pass/command_file.h"
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

const unsigned fuzz_rounds = 5000;

void fuzz_example(struct tw_buffer *out)
{
    tw_buffer_print(out,
                    "\xEF\xBB\xBF# all\r\nversion 1\nset --from 1ms\n"
                    "tickwire stats --where 'a > \"b\"' \\\n  --csv >{trace}.csv # rest\n"
                    "gantt -o \"a \\\" b.svg\" c\\ d\n");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct tw_command_file file = {0};
    struct tw_error error;
    const bool is_read = tw_command_file_parse(&file, "name", bytes, size, "runs/a.twt", &error);
    REQUIRE(is_read ? file.commands.count > 0 : tw_text_starts_with(error.text, "name"));
    for (size_t i = 0; i < file.commands.count; i++) {
        const struct tw_file_command *command = &file.commands.items[i];
        REQUIRE(command->words.words.count > 0 && command->line > (i > 0 ? command[-1].line : 0));
        REQUIRE(!command->output || *command->output);
        for (char **word = command->words.words.items; *word; word++)
            REQUIRE(!strpbrk(*word, "\r\n"));
    }
    tw_command_file_free(&file);
    return 0;
}
