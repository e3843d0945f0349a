#include "tdl/language/machine.h"

#include "tdl/language/shortcuts.h"
#include "tdl/port/decoder.h"

#include <stdarg.h>
#include <stdio.h>

static void capture(void *machine, uint32_t slot, struct tw_value value)
{
    tw_machine_set(machine, slot, value);
    if (((struct tw_machine *)machine)->explanation && value.type != TW_TYPE_NONE)
        tw_explain_step(machine, &(struct tw_step){.action = TW_READ_WORD, .slot = slot});
}

static struct tw_value look_up(void *machine, uint32_t map, const struct tw_value *keys,
                               unsigned count, bool or_below)
{
    return tw_maps_find(&((struct tw_machine *)machine)->maps, map, keys, count, or_below);
}

bool tw_machine_start(struct tw_machine *machine, const struct tw_program *program,
                      struct tw_import *import)
{
    *machine = (struct tw_machine){
        .program = program,
        .import = import,
        .environment = {.expressions = &program->expressions,
                        .slots = calloc(program->variables.count, sizeof(struct tw_value)),
                        .context = machine,
                        .capture = capture,
                        .look_up = look_up,
                        .scratch = malloc(TW_SCRATCH_BYTES)},
        .texts = calloc(program->variables.count, sizeof *machine->texts),
        .memos = calloc(((size_t)program->memos << TW_MEMO_BITS) + 1, sizeof *machine->memos),
        .shortcuts = tw_shortcuts_new(program),
        .event.location = TW_NONE,
    };
    return tw_import_has_memory(import,
                                machine->environment.slots && machine->environment.scratch &&
                                    machine->texts && machine->memos && machine->shortcuts &&
                                    TW_EXTEND(&machine->columns, program->steps.count) &&
                                    TW_EXTEND(&machine->decimal_marks, program->steps.count));
}

void tw_machine_free(struct tw_machine *machine)
{
    for (size_t i = 0; i < machine->ports.count; i++) {
        if (machine->ports.items[i])
            tw_port_decoder_finish(machine->ports.items[i]);
    }
    for (size_t i = 0; i < machine->program->variables.count && machine->texts; i++)
        tw_buffer_free(&machine->texts[i].bytes);
    free(machine->environment.slots);
    free(machine->environment.scratch);
    free(machine->texts);
    free(machine->memos);
    free(machine->shortcuts);
    tw_maps_free(&machine->maps);
    tw_rows_free(&machine->rows);
    tw_interner_free(&machine->processes);
    TW_FREE(&machine->columns);
    TW_FREE(&machine->decimal_marks);
    TW_FREE(&machine->titles);
    TW_FREE(&machine->ports);
}

/* The text may be a part of the slot's own, which then has room for it. */
void tw_machine_set(struct tw_machine *machine, uint32_t slot, struct tw_value value)
{
    struct tw_slot_text *own = &machine->texts[slot];
    if (value.type == TW_TYPE_TEXT && value.text.size > 0) {
        void *room = tw_buffer_room(&own->bytes, value.text.size);
        if (tw_import_has_memory(machine->import, room != NULL) && room)
            value.text.bytes = memmove(room, value.text.bytes, value.text.size);
        else
            value = TW_NO_VALUE;
    } else if (value.type == TW_TYPE_TEXT) {
        value.text.bytes = "";
    }
    own->identity = ++machine->changes;
    machine->environment.slots[slot] = value;
}

const struct tw_item *tw_find_item(const struct tw_program *program, const struct tw_step *step,
                                   struct tw_value key)
{
    for (size_t low = step->first_item, high = low + step->item_count; low < high;) {
        const size_t middle = (low + high) / 2;
        const int order = tw_compare_keys(&key, &program->items.items[middle].key);
        if (order == 0)
            return &program->items.items[middle];
        low = order > 0 ? middle + 1 : low;
        high = order > 0 ? high : middle;
    }
    return NULL;
}

enum tw_course tw_machine_fault(struct tw_machine *machine, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (machine->explanation)
        tw_buffer_print(machine->explanation, "    fault: %s\n", cause);
    char place[64] = "";
    if (machine->record && machine->section->layout == TW_LAYOUT_BINARY)
        snprintf(place, sizeof place, "byte %td: ", machine->record - machine->content.bytes);
    else if (machine->record && machine->import->faults == 0)
        snprintf(place, sizeof place, "line %u: ", tw_line_at(machine->content, machine->record));
    tw_import_fault(machine->import, "%s%s%s%s", machine->file_name ? machine->file_name : "",
                    machine->file_name ? ": " : "", place, cause);
    return TW_PART_FAULTY;
}
