#include "analysis/statistics/files.h"

#include "base/table.h"

static bool add_use(struct tw_files *files, const struct tw_event *event)
{
    const uint64_t path = tw_event_value(event, TW_FILE);
    const uint64_t operation = tw_event_value(event, TW_FILE_OPERATION);
    if (path >= files->catalog->strings.count)
        return true;
    if (!TW_EXTEND(&files->uses, (size_t)path + 1))
        return false;
    struct tw_file_use *use = &files->uses.items[path];
    use->seen = true;
    if (operation <= TW_FILE_WRITE) {
        use->calls[operation]++;
        use->bytes[operation] += tw_event_value(event, TW_FILE_BYTES);
    }
    return true;
}

static bool merge(struct tw_files *sum, const struct tw_files *part)
{
    if (!TW_EXTEND(&sum->uses, part->uses.count))
        return false;
    for (size_t i = 0; i < part->uses.count; i++) {
        sum->uses.items[i].seen |= part->uses.items[i].seen;
        for (size_t operation = TW_FILE_READ; operation <= TW_FILE_WRITE; operation++) {
            sum->uses.items[i].calls[operation] += part->uses.items[i].calls[operation];
            sum->uses.items[i].bytes[operation] += part->uses.items[i].bytes[operation];
        }
    }
    return true;
}

static void *hire(void *context, struct tw_visitor *visitor)
{
    (void)visitor;
    struct tw_files *part = calloc(1, sizeof *part);
    if (part)
        part->catalog = ((struct tw_files *)context)->catalog;
    return part;
}

static void add_records(void *worker, const struct tw_event *records, size_t count)
{
    struct tw_files *files = worker;
    for (const struct tw_event *event = records; event < records + count; event++) {
        if (event->kind == TW_KIND_MARK &&
            files->catalog->points.items[event->point].role == TW_ROLE_FILE)
            files->has_failed |= !add_use(files, event);
    }
}

static bool retire(void *context, void *worker, struct tw_error *error)
{
    struct tw_files *part = worker;
    const bool fine = !part->has_failed && merge(context, part);
    TW_FREE(&part->uses);
    free(part);
    return fine || tw_fail_memory(error);
}

static void pack(void *context, struct tw_buffer *out)
{
    const struct tw_files *files = context;
    tw_buffer_put(out, files->uses.items, files->uses.count * sizeof *files->uses.items);
}

static bool unpack(void *context, struct tw_cursor *packed)
{
    struct tw_files part = {0};
    bool fine = true;
    for (struct tw_file_use use;
         fine && packed->left > 0 && tw_cursor_copy(packed, &use, sizeof use);)
        fine = TW_PUSH(&part.uses, use);
    fine = fine && merge(context, &part);
    TW_FREE(&part.uses);
    return fine;
}

bool tw_files_start(struct tw_files *files, struct tw_pass *pass, struct tw_error *error)
{
    *files = (struct tw_files){.catalog = &pass->trace->catalog};
    const struct tw_observer observer = {
        .context = files,
        .window = TW_WHOLE_TRACE,
        .hire = hire,
        .records = add_records,
        .retire = retire,
        .pack = pack,
        .unpack = unpack,
    };
    for (size_t i = 0; i < files->catalog->points.count; i++) {
        if (files->catalog->points.items[i].role == TW_ROLE_FILE)
            return tw_pass_add(pass, observer, error);
    }
    return true;
}

void tw_files_write_json(const struct tw_files *files, struct tw_json *json)
{
    tw_json_open(json, "files", '[');
    for (size_t i = 0; i < files->uses.count; i++) {
        const struct tw_file_use *use = &files->uses.items[i];
        if (!use->seen)
            continue;
        tw_json_open(json, NULL, '{');
        tw_json_text(json, "path", tw_catalog_string(files->catalog, i));
        tw_json_count(json, "reads", use->calls[TW_FILE_READ]);
        tw_json_count(json, "read_bytes", use->bytes[TW_FILE_READ]);
        tw_json_count(json, "writes", use->calls[TW_FILE_WRITE]);
        tw_json_count(json, "written_bytes", use->bytes[TW_FILE_WRITE]);
        tw_json_close(json, '}');
    }
    tw_json_close(json, ']');
}

bool tw_files_write_table(const struct tw_files *files, FILE *file, struct tw_error *error)
{
    struct tw_table table = {.alignment = "lrrrr"};
    if (files->uses.count > 0) {
        fputc('\n', file);
        tw_table_add_row(&table, (const char *[]){"File", "Reads", "Read", "Writes", "Written"});
    }
    for (size_t i = 0; i < files->uses.count; i++) {
        const struct tw_file_use *use = &files->uses.items[i];
        if (!use->seen)
            continue;
        tw_table_add(&table, tw_catalog_string(files->catalog, i));
        for (size_t operation = TW_FILE_READ; operation <= TW_FILE_WRITE; operation++) {
            tw_table_add(&table, tw_format_count(use->calls[operation]).text);
            tw_table_add(&table, tw_format_size(use->bytes[operation]).text);
        }
    }
    return tw_table_finish(&table, file, error);
}
