#include "tdl/language/records.h"

#include "base/lines.h"
#include "base/printed.h"
#include "tdl/language/shortcuts.h"

enum {
    STRETCH_BYTES = 1 << 22,
    FREE_LOOPS = 1 << 16,
    LOOPS_PER_BYTE = 256,
    LACKING_COLUMNS_MAX = 3,
};

struct table {
    const struct tw_program *program;
    const struct tw_section *section;
    size_t may_lack; /* so many of the columns that are needed */
};

struct file {
    struct tw_machine *machine;
    const struct tw_input *input;
    const char *released;
};

static uint32_t find_column(const struct tw_program *program, const struct tw_step *step,
                            const struct tw_rows *rows)
{
    for (uint32_t i = 0; i < step->item_count; i++) {
        for (uint32_t column = 0; column < rows->cells.count; column++) {
            if (tw_cell_is(rows->cells.items[column],
                           program->items.items[step->first_item + i].text.bytes))
                return column;
        }
    }
    return TW_NONE;
}

static bool is_header(const struct tw_rows *rows, const void *context)
{
    const struct table *table = context;
    size_t found = 0;
    size_t lacking = 0;
    for (uint32_t i = table->section->first_step; i < table->section->end_step; i++) {
        const struct tw_step *step = &table->program->steps.items[i];
        const bool is_there =
            step->action == TW_READ_CELL && find_column(table->program, step, rows) != TW_NONE;
        if (step->action == TW_READ_CELL && !is_there && !step->is_optional &&
            ++lacking > table->may_lack)
            return false;
        found += is_there;
    }
    return found > 0;
}

bool tw_has_columns(const struct tw_program *program, const struct tw_section *section,
                    struct tw_text content)
{
    struct tw_rows rows = {.rest = content};
    const bool found = tw_rows_find_header(&rows, is_header, &(struct table){program, section, 0});
    tw_rows_free(&rows);
    return found;
}

/* Where a row lacks only a few of the columns, only those are named. */
static bool refuse_header(struct tw_machine *machine)
{
    struct table table = {machine->program, machine->section, 0};
    bool is_near = false;
    while (!is_near && table.may_lack++ < LACKING_COLUMNS_MAX)
        is_near = tw_rows_find_header(&machine->rows, is_header, &table);
    struct tw_buffer names = {0};
    for (uint32_t i = machine->section->first_step; i < machine->section->end_step; i++) {
        const struct tw_step *step = &machine->program->steps.items[i];
        if (step->action == TW_READ_CELL && !step->is_optional &&
            (!is_near || find_column(machine->program, step, &machine->rows) == TW_NONE))
            tw_buffer_print(&names, "%s'%s'", names.size > 0 ? ", " : " ",
                            machine->program->items.items[step->first_item].text.bytes);
    }
    tw_error_set(machine->import->error, "no row at the top of %s names the column%s%s",
                 machine->file_name ? machine->file_name : "it",
                 is_near && table.may_lack == 1 ? "" : "s", tw_printed(&names));
    tw_buffer_free(&names);
    return false;
}

static bool read_titles(struct tw_machine *machine)
{
    struct tw_rows *rows = &machine->rows;
    rows->rest = machine->content;
    if (!tw_rows_find_header(rows, is_header,
                             &(struct table){machine->program, machine->section, 0}))
        return tw_import_has_memory(machine->import, !rows->failed) && refuse_header(machine);
    machine->titles.count = 0;
    if (!tw_import_has_memory(machine->import, TW_EXTEND(&machine->titles, rows->cells.count)))
        return false;
    for (size_t i = 0; i < rows->cells.count; i++)
        machine->titles.items[i] = rows->cells.items[i].size > 0
                                       ? tw_import_keep(machine->import, rows->cells.items[i])
                                       : NULL;
    for (uint32_t i = machine->section->first_step; i < machine->section->end_step; i++) {
        const struct tw_step *step = &machine->program->steps.items[i];
        machine->decimal_marks.items[i] = 0;
        machine->columns.items[i] =
            step->action == TW_READ_CELL ? find_column(machine->program, step, rows) : TW_NONE;
        if (machine->columns.items[i] != TW_NONE)
            machine->titles.items[machine->columns.items[i]] = NULL;
    }
    return true;
}

/* Comes before each run of records. False if the file is to be read no further. */
static bool prepare(struct file *file)
{
    struct tw_machine *machine = file->machine;
    if (machine->records_to_explain == 0)
        machine->explanation = NULL;
    machine->records_to_explain -= machine->explanation != NULL;
    if (machine->record - file->released >= STRETCH_BYTES) {
        tw_input_release(file->input, machine->record);
        file->released = machine->record;
    }
    return tw_import_goes_on(machine->import);
}

/* Nothing tells where the record behind a faulty one starts. */
static enum tw_course read_binary(struct file *file)
{
    struct tw_machine *machine = file->machine;
    machine->record = machine->at;
    enum tw_course course = tw_machine_run(machine, TW_PART_HEADER, NULL);
    while (course == TW_PART_ENDED && machine->at < machine->end) {
        machine->record = machine->at;
        if (!prepare(file))
            return TW_PART_STOPPED;
        if (machine->explanation || machine->program->reads_old_fields)
            course = tw_machine_run(machine, TW_PART_RECORD, NULL);
        else
            course = tw_shortcuts_run(
                machine, machine->at + TW_MIN(machine->end - machine->at, STRETCH_BYTES));
        if (course == TW_PART_ENDED && machine->at == machine->record)
            course = tw_machine_fault(machine, "the description's record reads no byte");
    }
    return course;
}

static bool is_blank_or_comment(const struct tw_section *section, struct tw_text line)
{
    line = tw_text_trimmed(line);
    return line.size == 0 ||
           (section->comment.size > 0 && line.size >= section->comment.size &&
            memcmp(line.bytes, section->comment.bytes, section->comment.size) == 0);
}

static bool take_line(struct tw_machine *machine, struct tw_lines *lines)
{
    const bool has_rows = machine->section->layout == TW_LAYOUT_COLUMNS;
    struct tw_text line;
    do {
        if (has_rows ? !tw_rows_next(&machine->rows) : !tw_lines_next(lines))
            return false;
        line = has_rows ? machine->rows.row
                        : (struct tw_text){lines->start, (size_t)(lines->end - lines->start)};
    } while (is_blank_or_comment(machine->section, line));
    machine->record = machine->at = line.bytes;
    machine->end = line.bytes + line.size;
    if (machine->program->variables.items[TW_SLOT_LINE].is_read)
        tw_machine_set(machine, TW_SLOT_LINE, tw_textual(tw_text_trimmed(line)));
    if (machine->program->variables.items[TW_SLOT_UNENDED].is_read)
        tw_machine_set(machine, TW_SLOT_UNENDED,
                       tw_integer(machine->end == machine->content.bytes + machine->content.size));
    return true;
}

static enum tw_course run_row(struct tw_machine *machine)
{
    const struct tw_rows *rows = &machine->rows;
    if (rows->is_open)
        return tw_machine_fault(machine, "a quote is not closed");
    for (size_t i = machine->titles.count; i < rows->cells.count; i++) {
        if (rows->cells.items[i].size > 0)
            return tw_machine_fault(
                machine,
                "the row has more cells than the header; a cell with '%c' in it needs quotes",
                rows->separator);
    }
    return tw_machine_run(machine, TW_PART_RECORD, NULL);
}

static enum tw_course read_lines(struct file *file)
{
    struct tw_machine *machine = file->machine;
    struct tw_lines lines = tw_lines_over(machine->content.bytes, machine->content.size);
    machine->end = machine->at;
    if (machine->section->header_has_fields && !take_line(machine, &lines))
        return tw_machine_fault(machine, "the file is empty");
    enum tw_course course = tw_machine_run(machine, TW_PART_HEADER, NULL);
    while (course == TW_PART_ENDED && take_line(machine, &lines)) {
        if (!prepare(file))
            return TW_PART_STOPPED;
        course = machine->section->layout == TW_LAYOUT_COLUMNS
                     ? run_row(machine)
                     : tw_machine_run(machine, TW_PART_RECORD, NULL);
        course = course == TW_PART_FAULTY ? TW_PART_ENDED : course;
    }
    tw_import_has_memory(machine->import, !machine->rows.failed);
    return course;
}

bool tw_read_records(struct tw_machine *machine, const struct tw_section *section,
                     const struct tw_input *input)
{
    struct tw_buffer *const explanation = machine->explanation;
    machine->explanation = machine->records_to_explain > 0 ? explanation : NULL;
    machine->changes++;
    machine->section = section;
    machine->content = section->layout == TW_LAYOUT_BINARY ? input->content : tw_input_text(input);
    machine->record = NULL;
    machine->at = machine->content.bytes;
    machine->end = machine->at + machine->content.size;
    machine->is_big = section->is_big;
    machine->loops_left = FREE_LOOPS + LOOPS_PER_BYTE * (uint64_t)machine->content.size;
    machine->clock = tw_integer(0);
    machine->event = (struct tw_event){.location = TW_NONE};
    if (section->layout == TW_LAYOUT_COLUMNS && !read_titles(machine))
        return false;
    struct file file = {machine, input, machine->at};
    if ((section->layout == TW_LAYOUT_BINARY ? read_binary(&file) : read_lines(&file)) ==
        TW_PART_ENDED) {
        machine->record = NULL;
        machine->at = machine->end;
        tw_machine_run(machine, TW_PART_FOOTER, NULL);
    }
    machine->explanation = explanation;
    return true;
}
