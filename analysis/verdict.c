#include "analysis/verdict.h"

#include "base/file.h"
#include "base/text.h"
#include "base/vector.h"

#include <string.h>
#include <sys/stat.h>

const char *tw_verdict_name(enum tw_verdict verdict)
{
    return verdict == TW_HOLDS ? "holds" : verdict == TW_FAILS ? "fails" : "undecided";
}

static void put_attribute(struct tw_buffer *out, const char *key, const char *value)
{
    tw_buffer_print(out, " %s=\"", key);
    tw_text_put_markup(out, value);
    tw_buffer_print(out, "\"");
}

void tw_junit_add(struct tw_junit *junit, const char *name, enum tw_verdict verdict,
                  const char *message, const char *details)
{
    struct tw_buffer *out = &junit->cases;
    const char *element = verdict == TW_FAILS ? "failure" : "error";
    junit->counts[verdict]++;
    tw_buffer_print(out, "    <testcase");
    put_attribute(out, "name", name);
    put_attribute(out, "classname", junit->suite);
    if (verdict == TW_HOLDS) {
        tw_buffer_print(out, "/>\n");
        return;
    }
    tw_buffer_print(out, ">\n      <%s type=\"%s\"", element, tw_verdict_name(verdict));
    put_attribute(out, "message", message);
    tw_buffer_print(out, ">");
    tw_text_put_markup(out, details);
    tw_buffer_print(out, "</%s>\n    </testcase>\n", element);
}

/* One who forgets the report's name gives that of a trace or a model in its place. */
static bool may_replace(const char *path, struct tw_error *error)
{
    char start[8] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    const size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    if (file)
        fclose(file);
    return size == 0 || start[0] == '<' ||
           strcasecmp(path + TW_MAX(strlen(path), 4) - 4, ".xml") == 0 ||
           tw_fail(error,
                   "%s is no JUnit report, and is left as it is; give --junit a name of its own",
                   path);
}

bool tw_junit_save(struct tw_junit *junit, const char *path, struct tw_error *error)
{
    const size_t *counts = junit->counts;
    struct tw_buffer out = {.failed = junit->cases.failed};
    tw_buffer_print(&out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
    put_attribute(&out, "name", junit->suite);
    tw_buffer_print(&out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                    counts[TW_HOLDS] + counts[TW_UNDECIDED] + counts[TW_FAILS], counts[TW_FAILS],
                    counts[TW_UNDECIDED]);
    tw_buffer_put(&out, junit->cases.bytes, junit->cases.size);
    tw_buffer_print(&out, "  </testsuite>\n</testsuites>\n");
    const bool fine =
        out.failed ? tw_fail_memory(error)
                   : may_replace(path, error) && tw_file_write(path, out.bytes, out.size, error);
    tw_buffer_free(&out);
    tw_buffer_free(&junit->cases);
    return fine;
}
