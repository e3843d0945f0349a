/* Turns what a description says of a record into events. */
#include "base/wire/port.h"
#include "tdl/expression/functions.h"
#include "tdl/language/machine.h"
#include "tdl/port/decoder.h"

enum {
    SHAPE_BITS = 2,
    VERSION_SHIFT = 32,
};

/* Makes the key, and finds the entry that has it or may take it. NULL if nothing can be remembered.
 */
static struct tw_memo_entry *find_memo(struct tw_machine *machine, const struct tw_step *step,
                                       uint64_t shape, struct tw_memo_key *key)
{
    if (step->memo == TW_NONE)
        return NULL;
    uint64_t hash = 0;
    *key = (struct tw_memo_key){0};
    for (unsigned i = 0; i < step->memo_slot_count; i++) {
        const struct tw_value *value = &machine->environment.slots[step->memo_slots[i]];
        if (value->type == TW_TYPE_INTEGER && value->whole >> 64 == 0) {
            key->values[i] = (uint64_t)value->whole;
            shape = shape << SHAPE_BITS;
        } else if (value->type == TW_TYPE_TEXT) {
            key->values[i] = machine->texts[step->memo_slots[i]].identity;
            shape = shape << SHAPE_BITS | 1;
        } else {
            return NULL;
        }
        hash = (hash + key->values[i]) * 0x9E3779B97F4A7C15U;
    }
    key->shape = shape | machine->maps_version << VERSION_SHIFT;
    return &machine->memos[(size_t)step->memo << TW_MEMO_BITS | hash >> (64 - TW_MEMO_BITS)];
}

static bool remembers(const struct tw_memo_entry *entry, const struct tw_memo_key *key)
{
    return entry && entry->key.shape == key->shape && entry->key.values[0] == key->values[0] &&
           entry->key.values[1] == key->values[1] && entry->key.values[2] == key->values[2];
}

/* It lasts until the next record, whatever other operands do. */
static struct tw_text text_operand(struct tw_machine *machine, const struct tw_step *step,
                                   unsigned index)
{
    struct tw_label label;
    const struct tw_text text = tw_value_as_text(tw_operand(machine, step, index), &label);
    const struct tw_value kept =
        tw_environment_join(&machine->environment, text, (struct tw_text){"", 1});
    return kept.type == TW_TYPE_TEXT ? (struct tw_text){kept.text.bytes, text.size}
                                     : tw_text_of("");
}

static int64_t integer_operand(struct tw_machine *machine, const struct tw_step *step,
                               unsigned index, int64_t otherwise)
{
    tw_wide whole = 0;
    return tw_value_as_integer(tw_operand(machine, step, index), &whole) ? (int64_t)whole
                                                                         : otherwise;
}

static void describe_location(struct tw_machine *machine, const struct tw_step *step)
{
    struct tw_import *import = machine->import;
    struct tw_location *location = tw_import_place(import, machine->event.location);
    const struct tw_text name = text_operand(machine, step, TW_LOCATION_NAME);
    const struct tw_text host = text_operand(machine, step, TW_LOCATION_HOST);
    location->name = name.size > 0 ? tw_import_keep(import, name) : location->name;
    location->host = host.size > 0 ? tw_import_keep(import, host) : location->host;
    location->rank = integer_operand(machine, step, TW_LOCATION_RANK, location->rank);
    location->pid =
        (uint64_t)integer_operand(machine, step, TW_LOCATION_PID, (int64_t)location->pid);
    location->thread_id =
        (uint64_t)integer_operand(machine, step, TW_LOCATION_TID, (int64_t)location->thread_id);
    const uint64_t process[] = {location->pid, (uint64_t)location->rank, (uintptr_t)location->host};
    location->process = tw_intern(&machine->processes, process, sizeof process);
}

static enum tw_course set_location(struct tw_machine *machine, const struct tw_step *step)
{
    struct tw_memo_key key;
    struct tw_memo_entry *entry = find_memo(machine, step, 1, &key);
    if (remembers(entry, &key)) {
        machine->event.location = entry->result;
        return TW_PART_GOES_ON;
    }
    const struct tw_text name = text_operand(machine, step, TW_LOCATION_KEY);
    if (name.size == 0)
        return tw_machine_fault(machine, "the location at %s:%u has no value",
                                machine->program->path, step->line);
    machine->event.location = tw_import_location(machine->import, name);
    describe_location(machine, step);
    if (entry)
        *entry = (struct tw_memo_entry){key, machine->event.location};
    return TW_PART_GOES_ON;
}

/* The first call of date() in an expression, or NULL. */
static const struct tw_node *find_date(const struct tw_node *nodes, uint32_t number)
{
    const struct tw_node *node = &nodes[number];
    if (node->operation == TW_OP_CALL && strcmp(tw_functions[node->detail].name, "date") == 0)
        return node;
    const struct tw_node *found = NULL;
    for (uint32_t operand = node->first; operand != TW_NONE && !found;
         operand = nodes[operand].next)
        found = find_date(nodes, operand);
    return found;
}

static enum tw_course refuse_time(struct tw_machine *machine, const struct tw_step *step,
                                  struct tw_value time)
{
    struct tw_environment *environment = &machine->environment;
    const struct tw_node *nodes = environment->expressions->nodes.items;
    const struct tw_node *date = find_date(nodes, step->operands[0]);
    struct tw_label labels[2];
    if (date && tw_evaluate_operation(environment, date).type == TW_TYPE_NONE) {
        const struct tw_text text =
            tw_value_as_text(tw_evaluate(environment, date->first), &labels[0]);
        const struct tw_text layout =
            tw_value_as_text(tw_evaluate(environment, nodes[date->first].next), &labels[1]);
        return tw_machine_fault(machine, "'%.*s' is no date of the layout '%.*s'", TW_QUOTED(text),
                                TW_QUOTED(layout));
    }
    if (time.type == TW_TYPE_NONE)
        return tw_machine_fault(machine, "the time is missing");
    const struct tw_text text = tw_value_as_text(time, &labels[0]);
    if (tw_value_as_number(time).type == TW_TYPE_NONE)
        return tw_machine_fault(machine,
                                "the time '%.*s' is no number; date(TEXT, LAYOUT) reads a date",
                                TW_QUOTED(text));
    return tw_machine_fault(machine, "the time %.*s is out of range%s", TW_QUOTED(text),
                            date ? "; a date counts nanoseconds, and needs 'clock 1 ns;'" : "");
}

static enum tw_course set_time(struct tw_machine *machine, const struct tw_step *step,
                               struct tw_value time)
{
    int64_t ticks = 0;
    if (!tw_import_time(machine->import, time, &ticks))
        return refuse_time(machine, step, time);
    machine->clock = tw_value_as_number(time);
    machine->event.time = ticks;
    return TW_PART_GOES_ON;
}

/* The first time from now on at which the counter shows this. */
static enum tw_course wrap_time(struct tw_machine *machine, const struct tw_step *step)
{
    const struct tw_value modulus = tw_operand(machine, step, 1);
    struct tw_value ahead = tw_value_combine(
        '%', tw_value_combine('-', tw_operand(machine, step, 0), machine->clock), modulus);
    if (tw_value_compare(ahead, tw_integer(0)) < 0)
        ahead = tw_value_combine('+', ahead, modulus);
    return set_time(machine, step, tw_value_combine('+', machine->clock, ahead));
}

static void add_group(struct tw_machine *machine, const struct tw_item *item)
{
    struct tw_import *import = machine->import;
    if (item->key.whole == TW_GROUP_OTHERS) {
        for (size_t i = 0; i < TW_MIN(machine->titles.count, machine->rows.cells.count); i++) {
            const struct tw_text cell = machine->rows.cells.items[i];
            const struct tw_value number = tw_rows_number(&machine->rows, cell);
            if (machine->titles.items[i] && cell.size > 0)
                tw_add_value(import, &machine->arguments, tw_text_of(machine->titles.items[i]),
                             number.type == TW_TYPE_NONE ? tw_textual(cell) : number);
        }
        return;
    }
    const struct tw_value pairs = tw_evaluate(&machine->environment, item->number);
    struct tw_text rest = pairs.type == TW_TYPE_TEXT ? pairs.text : tw_text_of("");
    for (struct tw_text key, value; tw_take_pair(&rest, &key, &value);)
        tw_add_spelt(import, &machine->arguments, key, tw_textual(value));
}

/* Returns their types, as the start of a memo's shape; 0 if it cannot tell them. */
static uint64_t gather_parameters(struct tw_machine *machine, const struct tw_step *step)
{
    uint64_t shape = 1;
    tw_event_arguments_clear(&machine->arguments);
    for (uint32_t i = 0; i < step->item_count; i++) {
        const struct tw_item *item = &machine->program->items.items[step->first_item + i];
        if (item->key.type != TW_TYPE_NONE) {
            add_group(machine, item);
            continue;
        }
        const struct tw_value value = tw_evaluate(&machine->environment, item->number);
        tw_add_value(machine->import, &machine->arguments, item->text, value);
        if (value.type == TW_TYPE_INTEGER && value.whole != (int64_t)value.whole)
            shape = 0;
        shape = shape == 0 ? 0
                           : shape << SHAPE_BITS |
                                 (value.type == TW_TYPE_TEXT ? TW_TYPE_REAL
                                                             : TW_MIN(value.type, TW_TYPE_DECIMAL));
    }
    machine->event.values = machine->arguments.values;
    machine->event.value_count = (uint8_t)machine->arguments.count;
    return shape;
}

static bool find_point(struct tw_machine *machine, const struct tw_step *step)
{
    struct tw_import_point point = {.name = text_operand(machine, step, TW_EVENT_NAME)};
    point.file = text_operand(machine, step, TW_EVENT_FILE).bytes;
    point.line = (uint32_t)integer_operand(machine, step, TW_EVENT_LINE, 0);
    if (step->item_count == 0)
        tw_event_arguments_clear(&machine->arguments);
    if (point.name.size > 0) {
        tw_describe_event(machine->import, &machine->arguments, point, &machine->event);
        return true;
    }
    machine->event.point = TW_NONE;
    return step->variant == TW_KIND_END || step->action == TW_EMIT_STATE;
}

static void refuse_name(struct tw_machine *machine, const struct tw_step *step)
{
    const struct tw_program *program = machine->program;
    const struct tw_node *nodes = program->expressions.nodes.items;
    const struct tw_node *name = &nodes[step->operands[TW_EVENT_NAME]];
    if (name->operation != TW_OP_LOOK_UP || nodes[name->first].next != TW_NONE) {
        tw_machine_fault(machine, "the name at %s:%u has no value", program->path, step->line);
        return;
    }
    struct tw_label label;
    const struct tw_text key =
        tw_value_as_text(tw_evaluate(&machine->environment, name->first), &label);
    tw_machine_fault(machine, "the name at %s:%u has no value, since '%s' has no name under '%.*s'",
                     program->path, step->line, program->map_names.keys.items[name->detail].bytes,
                     TW_QUOTED(key));
}

static bool describe(struct tw_machine *machine, const struct tw_step *step)
{
    machine->event.value_count = 0;
    const uint64_t shape = step->item_count > 0 ? gather_parameters(machine, step) : 1;
    struct tw_memo_key key;
    struct tw_memo_entry *entry = shape != 0 ? find_memo(machine, step, shape, &key) : NULL;
    if (remembers(entry, &key)) {
        machine->event.point = entry->result;
        return true;
    }
    if (step->operands[TW_EVENT_NAME] == TW_NONE) {
        machine->event.point = TW_NONE;
        return true;
    }
    if (!find_point(machine, step)) {
        refuse_name(machine, step);
        return false;
    }
    if (entry)
        *entry = (struct tw_memo_entry){key, machine->event.point};
    return true;
}

static bool end_after(struct tw_machine *machine, struct tw_value duration, int64_t *end)
{
    struct tw_label label;
    if (tw_import_time(machine->import, tw_value_combine('+', machine->clock, duration), end) &&
        *end >= machine->event.time)
        return true;
    tw_machine_fault(
        machine, "'%.*s' is no length of time%s", TW_QUOTED(tw_value_as_text(duration, &label)),
        tw_value_as_real(duration) > 0
            ? " that a trace can hold; it counts the units of 'clock', and 1s is 1,000,000,000"
            : "");
    return false;
}

/* One whose duration has no value never ends. */
static enum tw_course emit_span(struct tw_machine *machine, const struct tw_step *step)
{
    const struct tw_value duration = tw_operand(machine, step, TW_EVENT_DURATION);
    int64_t end = TW_UNFINISHED;
    if ((duration.type != TW_TYPE_NONE && !end_after(machine, duration, &end)) ||
        !describe(machine, step))
        return TW_PART_FAULTY;
    tw_import_span(machine->import, &machine->event, end);
    return TW_PART_GOES_ON;
}

static enum tw_course emit_counter(struct tw_machine *machine, const struct tw_step *step)
{
    const struct tw_value value = tw_value_as_number(tw_operand(machine, step, 1));
    if (value.type == TW_TYPE_NONE)
        return tw_machine_fault(machine, "the counter at %s:%u has no number",
                                machine->program->path, step->line);
    tw_import_sample(machine->import, machine->event, text_operand(machine, step, 0), value);
    return TW_PART_GOES_ON;
}

static void emit_message(struct tw_machine *machine, const struct tw_step *step)
{
    const struct tw_envelope envelope = {
        .sender = integer_operand(machine, step, TW_OPERAND_SENDER, -1),
        .receiver = integer_operand(machine, step, TW_OPERAND_RECEIVER, -1),
        .communicator = (uint64_t)integer_operand(machine, step, TW_OPERAND_COMMUNICATOR, 0),
        .tag = integer_operand(machine, step, TW_OPERAND_TAG, 0),
        .bytes = (uint64_t)integer_operand(machine, step, TW_OPERAND_BYTES, 0),
    };
    tw_import_message(machine->import, machine->event, text_operand(machine, step, 0), &envelope);
}

static enum tw_course emit_record(struct tw_machine *machine, const struct tw_step *step)
{
    const struct tw_value duration = tw_operand(machine, step, 0);
    const int64_t lost = integer_operand(machine, step, 1, -1);
    int64_t end = machine->event.time;
    if (duration.type != TW_TYPE_NONE && !end_after(machine, duration, &end))
        return TW_PART_FAULTY;
    const uint64_t values[TW_GAP_VALUES] = {(uint64_t)(end - machine->event.time),
                                            (uint64_t)TW_MAX(lost, 0), lost < 0};
    struct tw_event record = machine->event;
    record.point = 0;
    record.values = values;
    record.value_count = record.kind == TW_KIND_GAP ? TW_GAP_VALUES : record.kind == TW_KIND_HOLD;
    tw_import_add(machine->import, &record);
    return TW_PART_GOES_ON;
}

static enum tw_course emit_word(struct tw_machine *machine, const struct tw_step *step)
{
    struct tw_import *import = machine->import;
    const uint32_t location = machine->event.location;
    const int64_t word = integer_operand(machine, step, 0, -1);
    const int64_t width = integer_operand(machine, step, 1, 0);
    if (width < TW_PORT_WIDTH_MIN || width > TW_PORT_WIDTH_MAX || location >= import->places.count)
        return tw_machine_fault(machine, "a port is a location of %d to %d pins", TW_PORT_WIDTH_MIN,
                                TW_PORT_WIDTH_MAX);
    if (word < 0 || word >> width != 0)
        return tw_machine_fault(machine, "this is no word of %d bits", (int)width);
    if (!tw_import_has_memory(import, TW_EXTEND(&machine->ports, (size_t)location + 1)))
        return TW_PART_STOPPED;
    struct tw_port_decoder **port = &machine->ports.items[location];
    const struct tw_interned *key = &import->place_keys.keys.items[location];
    if (!*port)
        *port =
            tw_port_decoder_new(import, (struct tw_text){key->bytes, key->size}, (unsigned)width);
    if (!*port)
        return TW_PART_STOPPED;
    tw_port_decoder_add(*port, machine->event.time, (uint64_t)word);
    return TW_PART_GOES_ON;
}

static void set_bound(struct tw_machine *machine, const struct tw_step *step)
{
    int64_t ticks = 0;
    tw_import_time(machine->import, tw_operand(machine, step, 0), &ticks);
    machine->event.clock_error = (uint32_t)TW_MIN(TW_MAX(ticks, 0), UINT32_MAX);
}

enum tw_course tw_take_meaning(struct tw_machine *machine, const struct tw_step *step)
{
    struct tw_import *import = machine->import;
    if (step->action >= TW_EMIT_EVENT && machine->event.location == TW_NONE)
        machine->event.location = tw_import_location(
            import, tw_text_of(machine->file_name ? machine->file_name : "trace"));
    machine->event.kind = step->variant;
    switch (step->action) {
    case TW_SET_TIME:
        return set_time(machine, step, tw_operand(machine, step, 0));
    case TW_ADD_TIME:
        return set_time(machine, step,
                        tw_value_combine('+', machine->clock, tw_operand(machine, step, 0)));
    case TW_SET_LOCATION:
        return set_location(machine, step);
    case TW_WRAP_TIME:
        return wrap_time(machine, step);
    case TW_SET_BOUND:
        set_bound(machine, step);
        break;
    case TW_SET_LANES:
        machine->event.location =
            tw_import_track(import, text_operand(machine, step, 0), text_operand(machine, step, 1));
        break;
    case TW_SET_PROPERTY:
        tw_import_property(import, text_operand(machine, step, 0).bytes, "%s",
                           text_operand(machine, step, 1).bytes);
        break;
    case TW_EMIT_EVENT:
    case TW_EMIT_STATE:
        if (!describe(machine, step))
            return TW_PART_FAULTY;
        if (step->action == TW_EMIT_STATE)
            tw_import_state(import, &machine->event);
        else
            tw_import_add(import, &machine->event);
        break;
    case TW_EMIT_SPAN:
        return emit_span(machine, step);
    case TW_EMIT_COUNTER:
        return emit_counter(machine, step);
    case TW_EMIT_MESSAGE:
        emit_message(machine, step);
        break;
    case TW_EMIT_RECORD:
        return emit_record(machine, step);
    default:
        return emit_word(machine, step);
    }
    return TW_PART_GOES_ON;
}
