/* Reads fields: of binary records, of lines and of rows. */
#include "base/cursor.h"
#include "tdl/language/machine.h"

#include <stdio.h>

static const char *name_of(const struct tw_machine *machine, const struct tw_step *step)
{
    const char *name =
        step->slot == TW_NONE ? "" : machine->program->variables.items[step->slot].name;
    return *name ? name : "a record";
}

static enum tw_course refuse_length(struct tw_machine *machine, const struct tw_step *step,
                                    const char *figures)
{
    const bool is_cut = machine->end == machine->content.bytes + machine->content.size;
    if (machine->section->layout != TW_LAYOUT_BINARY || is_cut)
        return tw_machine_fault(machine, "the %s ends inside %s%s", is_cut ? "file" : "line",
                                name_of(machine, step), figures);
    return tw_machine_fault(machine, "%s does not fit into the length that is stated%s",
                            name_of(machine, step), figures);
}

bool tw_take_length(struct tw_machine *machine, const struct tw_step *step, size_t *length)
{
    tw_wide count = 0;
    if (!tw_value_as_integer(tw_operand(machine, step, 0), &count) || count < 0) {
        tw_machine_fault(machine, "the length at %s:%u is no length", machine->program->path,
                         step->line);
        return false;
    }
    if (count > machine->end - machine->at) {
        char figures[3 * sizeof(struct tw_label)];
        snprintf(figures, sizeof figures, ": its length is %s, with %td left",
                 tw_format_ns(count, TW_NANOSECOND).text, machine->end - machine->at);
        refuse_length(machine, step, figures);
        return false;
    }
    *length = (size_t)count;
    return true;
}

static enum tw_course read_varint(struct tw_machine *machine, const struct tw_step *step)
{
    const size_t left = (size_t)(machine->end - machine->at);
    struct tw_cursor cursor = tw_cursor_over(machine->at, left);
    const uint64_t number = tw_cursor_varint(&cursor);
    if (cursor.failed)
        return left < TW_VARINT_BYTES_MAX
                   ? refuse_length(machine, step, "")
                   : tw_machine_fault(machine, "%s has more than 64 bits", name_of(machine, step));
    machine->at += left - cursor.left;
    machine->environment.slots[step->slot] =
        tw_integer(step->is_signed ? (tw_wide)tw_unzigzag(number) : number);
    return TW_PART_GOES_ON;
}

static struct tw_value integer_of(uint64_t number, unsigned bits, bool is_signed)
{
    const unsigned unused = (64 - bits) % 64;
    number <<= unused;
    return is_signed ? tw_integer((int64_t)number >> unused) : tw_integer(number >> unused);
}

static struct tw_value real_of(uint64_t bits, size_t size)
{
    const uint32_t half = (uint32_t)bits;
    double wide = 0;
    float narrow = 0;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &half, sizeof narrow);
    return tw_real(size == sizeof wide ? wide : narrow);
}

static enum tw_course read_fixed(struct tw_machine *machine, const struct tw_step *step)
{
    if (machine->end - machine->at < step->size)
        return refuse_length(machine, step, "");
    uint64_t bits = tw_little_endian((const uint8_t *)machine->at, step->size);
    if (tw_is_big(machine, step))
        bits = __builtin_bswap64(bits) >> (64 - 8 * step->size);
    machine->at += step->size;
    machine->environment.slots[step->slot] =
        step->action == TW_READ_REAL ? real_of(bits, step->size)
                                     : integer_of(bits, 8U * step->size, step->is_signed);
    return TW_PART_GOES_ON;
}

static void take_bits(struct tw_value *slots, const struct tw_step *step)
{
    const struct tw_value *whole = &slots[step->other];
    slots[step->slot] =
        whole->type == TW_TYPE_INTEGER
            ? integer_of((uint64_t)whole->whole >> step->variant, step->size, step->is_signed)
            : TW_NO_VALUE;
}

/* A token's identity is apart from those that texts are given in turn. */
static void name_token(struct tw_machine *machine, const struct tw_step *step)
{
    struct tw_value *slots = machine->environment.slots;
    const struct tw_item *token = tw_find_item(machine->program, step, slots[step->other]);
    slots[step->slot] = token ? tw_textual(token->text) : slots[step->other];
    machine->texts[step->slot].identity = ~(uint64_t)(uintptr_t)token;
}

static enum tw_course read_bytes(struct tw_machine *machine, const struct tw_step *step)
{
    size_t length = (size_t)(machine->end - machine->at);
    const bool has_length = step->operands[0] != TW_NONE;
    if (has_length && !tw_take_length(machine, step, &length))
        return TW_PART_FAULTY;
    const size_t size = step->action == TW_READ_STRING ? strnlen(machine->at, length) : length;
    if (!has_length && size == length)
        return refuse_length(machine, step, "");
    tw_machine_set(machine, step->slot, tw_textual((struct tw_text){machine->at, size}));
    machine->at += has_length ? length : size + 1;
    return TW_PART_GOES_ON;
}

/* In a column with both points and commas, one of them parts thousands. */
static bool keeps_decimal_mark(struct tw_machine *machine, const struct tw_step *step,
                               struct tw_text number)
{
    char *const first = &machine->decimal_marks.items[step - machine->program->steps.items];
    const char *mark = memchr(number.bytes, '.', number.size);
    mark = mark ? mark : memchr(number.bytes, ',', number.size);
    if (mark && !*first)
        *first = *mark;
    return !mark || *mark == *first;
}

static enum tw_course take_spelt(struct tw_machine *machine, const struct tw_step *step,
                                 struct tw_text text)
{
    static const char *const wanted[] = {"whole number", "hexadecimal number", "number"};
    struct tw_value value = text.size > 0 ? tw_textual(text) : TW_NO_VALUE;
    if (text.size == 0 && !step->is_optional && step->variant != TW_SPELT_REST &&
        !(step->action == TW_READ_CELL && step->variant == TW_SPELT_WORD))
        return tw_machine_fault(machine, "%s is missing", name_of(machine, step));
    if (text.size > 0 && step->variant <= TW_SPELT_NUMBER) {
        value = step->variant == TW_SPELT_HEX  ? tw_number_parse_hex(text)
                : step->action == TW_READ_CELL ? tw_rows_number(&machine->rows, text)
                                               : tw_number_parse(text);
        value = step->variant == TW_SPELT_INT ? tw_as_key(value) : value;
        if (value.type == TW_TYPE_NONE ||
            (step->variant == TW_SPELT_INT && value.type != TW_TYPE_INTEGER))
            return tw_machine_fault(machine, "%s is '%.*s', which is no %s", name_of(machine, step),
                                    TW_QUOTED(text), wanted[step->variant]);
        if (step->action == TW_READ_CELL && machine->rows.separator != ',' &&
            !keeps_decimal_mark(machine, step, text))
            return tw_machine_fault(machine,
                                    "%s is '%.*s', and so has both points and commas in its "
                                    "column; leave out those that part thousands",
                                    name_of(machine, step), TW_QUOTED(text));
    }
    tw_machine_set(machine, step->slot, value);
    return TW_PART_GOES_ON;
}

static bool parts_words(char separator, char character)
{
    return separator ? character == separator : character == ' ' || character == '\t';
}

/* Between blanks, a word may be in double quotes. */
static enum tw_course read_word(struct tw_machine *machine, const struct tw_step *step)
{
    const char separator = machine->section->separator;
    const char *at = machine->at;
    while (!separator && at < machine->end && parts_words(0, *at))
        at++;
    const char *start = at;
    const bool may_be_quoted =
        !separator && step->variant == TW_SPELT_WORD && at < machine->end && *at == '"';
    const char *closing =
        may_be_quoted ? memchr(at + 1, '"', (size_t)(machine->end - at - 1)) : NULL;
    for (at = closing ? closing : at;
         at < machine->end && (step->variant == TW_SPELT_REST || !parts_words(separator, *at));)
        at++;
    machine->at = at + (at < machine->end);
    if (!closing)
        return take_spelt(machine, step,
                          tw_text_trimmed((struct tw_text){start, (size_t)(at - start)}));
    tw_machine_set(machine, step->slot,
                   tw_textual((struct tw_text){start + 1, (size_t)(closing - start - 1)}));
    return TW_PART_GOES_ON;
}

static enum tw_course read_cell(struct tw_machine *machine, const struct tw_step *step)
{
    const uint32_t column = machine->columns.items[step - machine->program->steps.items];
    return take_spelt(machine, step,
                      column < machine->rows.cells.count ? machine->rows.cells.items[column]
                                                         : tw_text_of(""));
}

/* "read|write". */
static void name_flags(struct tw_machine *machine, const struct tw_step *step)
{
    const struct tw_value code = machine->environment.slots[step->other];
    struct tw_buffer names = {0};
    for (uint32_t i = 0; i < step->item_count && code.type == TW_TYPE_INTEGER; i++) {
        const struct tw_item *flag = &machine->program->items.items[step->first_item + i];
        if (code.whole >> (int)flag->key.whole & 1)
            tw_buffer_print(&names, "%s%s", names.size > 0 ? "|" : "", flag->text.bytes);
    }
    tw_import_has_memory(machine->import, !names.failed);
    tw_machine_set(machine, step->slot,
                   tw_textual((struct tw_text){(const char *)names.bytes, names.size}));
    tw_buffer_free(&names);
}

enum tw_course tw_read_field(struct tw_machine *machine, const struct tw_step *step)
{
    switch (step->action) {
    case TW_READ_VARINT:
        return read_varint(machine, step);
    case TW_READ_FIXED:
    case TW_READ_REAL:
        return read_fixed(machine, step);
    case TW_TAKE_BITS:
        take_bits(machine->environment.slots, step);
        return TW_PART_GOES_ON;
    case TW_NAME_TOKEN:
        name_token(machine, step);
        return TW_PART_GOES_ON;
    case TW_READ_WORD:
        return read_word(machine, step);
    case TW_READ_CELL:
        return read_cell(machine, step);
    case TW_NAME_FLAGS:
        if (machine->program->variables.items[step->slot].is_read || machine->explanation)
            name_flags(machine, step);
        return TW_PART_GOES_ON;
    default:
        return read_bytes(machine, step);
    }
}
