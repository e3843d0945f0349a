#include "analysis/viewer/notes.h"

#include "base/file.h"
#include "base/text.h"
#include "tdl/import/input.h"

#include <math.h>
#include <unistd.h>

enum {
    NOTES_VERSION = 1,
    FILE_BYTES_MAX = 256 << 20,
};

/* Each byte that is not UTF-8 is saved as U+FFFD, and the note must then still be within the limit.
 */
static size_t saved_size(const char *text)
{
    size_t size = 0;
    for (size_t left = strlen(text); left > 0;) {
        const size_t valid = tw_text_valid_length(text, left);
        size += valid > 0 ? valid : strlen("\uFFFD");
        text += TW_MAX(valid, 1);
        left -= TW_MAX(valid, 1);
    }
    return size;
}

static bool read_note(yajl_val value, struct tw_pinned_note *note, struct tw_error *error)
{
    yajl_val text = tw_json_member(value, "text");
    *note = (struct tw_pinned_note){tw_json_number(tw_json_member(value, "time_ns")),
                                    YAJL_GET_STRING(text)};
    if (!isfinite(note->time_ns) || !note->text)
        return tw_fail(error, "a note needs a number \"time_ns\" and a \"text\"");
    return saved_size(note->text) <= TW_NOTE_BYTES_MAX ||
           tw_fail(error, "a note may have %s bytes", tw_format_count(TW_NOTE_BYTES_MAX).text);
}

bool tw_notebook_add(struct tw_notebook *notes, yajl_val value, struct tw_error *error)
{
    struct tw_pinned_note note;
    if (!read_note(value, &note, error))
        return false;
    if (notes->list.count == TW_NOTES_MAX)
        return tw_fail(error, "a trace may have %s notes", tw_format_count(TW_NOTES_MAX).text);
    if (!TW_PUSH(&notes->list, note))
        return tw_fail_memory(error);
    struct tw_pinned_note *place = &notes->list.items[notes->list.count - 1];
    for (; place > notes->list.items && place[-1].time_ns > note.time_ns; place--)
        *place = place[-1];
    *place = note;
    return true;
}

bool tw_notebook_remove(struct tw_notebook *notes, yajl_val value, struct tw_error *error)
{
    struct tw_pinned_note note;
    if (!read_note(value, &note, error))
        return false;
    for (size_t i = 0; i < notes->list.count; i++) {
        struct tw_pinned_note *held = &notes->list.items[i];
        if (held->time_ns == note.time_ns && strcmp(held->text, note.text) == 0) {
            memmove(held, held + 1, (--notes->list.count - i) * sizeof *held);
            break;
        }
    }
    return true;
}

bool tw_notebook_parse(struct tw_notebook *notes, const void *bytes, size_t size,
                       struct tw_error *error)
{
    if (size > FILE_BYTES_MAX)
        return tw_fail(error, "it has more than %s", tw_format_size(FILE_BYTES_MAX).text);
    notes->tree = tw_json_parse(bytes, size, error);
    if (!notes->tree)
        return false;
    const double version = tw_json_number(tw_json_member(notes->tree, "version"));
    yajl_val list = tw_json_member(notes->tree, "notes");
    if (version > NOTES_VERSION)
        return tw_fail(error,
                       "this Tickwire reads notes of version %d, not %g; install a newer one",
                       NOTES_VERSION, version);
    if (version != NOTES_VERSION || !YAJL_IS_ARRAY(list))
        return tw_fail(error, "notes are an object with \"version\": %d and a list \"notes\"",
                       NOTES_VERSION);
    for (size_t i = 0; i < list->u.array.len; i++) {
        if (!tw_notebook_add(notes, list->u.array.values[i], error))
            return tw_fail_within(error, "note %zu", i + 1);
    }
    return true;
}

bool tw_notebook_load(struct tw_notebook *notes, const char *path, struct tw_error *error)
{
    struct tw_input input;
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!tw_input_open(&input, path, error))
        return tw_fail_within(error, "%s", path);
    const struct tw_text text = tw_input_text(&input);
    const bool fine = text.size == 0 || tw_notebook_parse(notes, text.bytes, text.size, error);
    tw_input_close(&input);
    return fine || tw_fail_within(error, "%s", path);
}

void tw_notebook_write(const struct tw_notebook *notes, struct tw_json *json)
{
    tw_json_open(json, NULL, '{');
    tw_json_count(json, "version", NOTES_VERSION);
    tw_json_open(json, "notes", '[');
    for (size_t i = 0; i < notes->list.count; i++) {
        tw_json_open(json, NULL, '{');
        tw_json_real(json, "time_ns", notes->list.items[i].time_ns);
        tw_json_bytes(json, "text", notes->list.items[i].text, strlen(notes->list.items[i].text));
        tw_json_close(json, '}');
    }
    tw_json_close(json, ']');
    tw_json_close(json, '}');
}

bool tw_notebook_save(const struct tw_notebook *notes, const char *path, struct tw_error *error)
{
    struct tw_buffer text = {0};
    struct tw_json json = {.file = tw_buffer_open(&text)};
    if (json.file) {
        tw_notebook_write(notes, &json);
        fclose(json.file);
    }
    const bool fine =
        text.failed ? tw_fail_memory(error) : tw_file_write(path, text.bytes, text.size, error);
    tw_buffer_free(&text);
    return fine;
}

void tw_notebook_free(struct tw_notebook *notes)
{
    TW_FREE(&notes->list);
    yajl_tree_free(notes->tree);
    notes->tree = NULL;
}
