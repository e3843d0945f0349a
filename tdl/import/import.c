/* An import's course: its attempts, its clock, its faults and its end. */
#include "tdl/import/import.h"

#include "base/file.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FINER = 1000
};

bool tw_import_start_in_ticks(struct tw_import *import, struct tw_duration resolution)
{
    import->resolution = resolution;
    import->unit_ticks = 1;
    import->writer =
        tw_trace_writer_new_standard(import->descriptor, NULL, resolution, import->error);
    return import->writer != NULL;
}

bool tw_import_start(struct tw_import *import, const char *format, struct tw_duration unit)
{
    const char *own_unit = format ? import->options->time_unit : NULL;
    if (own_unit && !tw_parse_period(own_unit, &unit, import->error))
        return tw_fail_within(import->error, "--time-unit");
    struct tw_duration resolution = unit.denominator == 1 ? TW_NANOSECOND : unit;
    tw_wide unit_ticks = unit.denominator == 1 ? unit.numerator : 1;
    if (import->precision == TW_PRECISION_FINER &&
        tw_duration_of(resolution.numerator, (tw_wide)resolution.denominator * FINER, &resolution))
        unit_ticks *= FINER;
    if (!tw_import_start_in_ticks(import, resolution))
        return false;
    const tw_wide common = tw_common_divisor(unit_ticks, TW_DECIMAL_ONE);
    import->unit_ticks = unit_ticks;
    import->decimal_factor = unit_ticks / common;
    import->decimal_divisor = TW_DECIMAL_ONE / common;
    if (format)
        tw_import_property(import, "format", "%s", format);
    return true;
}

static void try_again_with(struct tw_import *import, enum tw_precision precision)
{
    if (!import->again)
        import->precision = precision;
    import->again = true;
}

static tw_wide divide_rounding(struct tw_import *import, tw_wide number, tw_wide divisor)
{
    const tw_wide size = number < 0 ? -number : number;
    const tw_wide quotient =
        size <= UINT64_MAX ? (uint64_t)size / (uint64_t)divisor : size / divisor;
    const tw_wide rest = size - quotient * divisor;
    if (rest != 0 && import->precision == TW_PRECISION_EXACT)
        try_again_with(import, TW_PRECISION_FINER);
    return (number < 0 ? -1 : 1) * (quotient + (2 * rest >= divisor));
}

bool tw_import_time_slowly(struct tw_import *import, struct tw_value value, int64_t *ticks)
{
    value = tw_value_as_number(value);
    tw_wide product = 0;
    bool fits = value.type != TW_TYPE_NONE;
    if (value.type == TW_TYPE_REAL) {
        const long double real = roundl((long double)value.real * (long double)import->unit_ticks);
        fits = fabsl(real) < 1e30L;
        product = fits ? (tw_wide)real : 0;
    } else if (fits) {
        const bool is_decimal = value.type == TW_TYPE_DECIMAL;
        fits = !__builtin_mul_overflow(
            value.whole, is_decimal ? import->decimal_factor : import->unit_ticks, &product);
        product = fits && is_decimal ? divide_rounding(import, product, import->decimal_divisor)
                                     : product;
    }
    *ticks = 0;
    if (fits && product >= -TW_TIME_MAX && product <= TW_TIME_MAX) {
        *ticks = (int64_t)product;
        return true;
    }
    if (fits && import->precision == TW_PRECISION_FINER && product / FINER >= -TW_TIME_MAX &&
        product / FINER <= TW_TIME_MAX)
        try_again_with(import, TW_PRECISION_ROUNDED);
    return false;
}

void tw_import_watch(struct tw_import *import, int64_t time)
{
    import->first_watched = TW_MIN(import->first_watched, time);
    import->last_watched = TW_MAX(import->last_watched, time);
}

void tw_import_property(struct tw_import *import, const char *key, const char *format, ...)
{
    char value[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    tw_trace_writer_property(import->writer, key, value);
}

void tw_import_fault(struct tw_import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (import->faults++ == 0)
        vsnprintf(import->first_fault.text, sizeof import->first_fault.text, format, arguments);
    va_end(arguments);
}

void tw_import_fault_at(struct tw_import *import, const char *place, const char *format, ...)
{
    if (import->faults++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(import->first_fault.text, sizeof import->first_fault.text, format, arguments);
    va_end(arguments);
    tw_error_within(&import->first_fault, "line %u", tw_line_at(import->input->content, place));
}

void tw_import_doubt(struct tw_import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*import->doubt.text)
        vsnprintf(import->doubt.text, sizeof import->doubt.text, format, arguments);
    va_end(arguments);
}

/* A second location of one name is "NAME (2)". */
static void define_locations(struct tw_import *import)
{
    struct tw_interner names = {0};
    TW_VECTOR(uint32_t) uses = {0};
    struct tw_buffer name = {0};
    for (uint32_t i = 0; i < import->places.count && !import->failed; i++) {
        struct tw_location location = import->places.items[i].location;
        tw_import_check_name(import, tw_text_of(location.name));
        const size_t known = names.keys.count;
        const uint32_t first = tw_intern(&names, location.name, strlen(location.name));
        uint32_t number = first;
        while (
            tw_import_has_memory(import, number != TW_NONE && TW_EXTEND(&uses, names.keys.count)) &&
            number < known) {
            name.size = 0;
            tw_buffer_print(&name, "%s (%u)", location.name, ++uses.items[first] + 1);
            number = name.failed ? TW_NONE : tw_intern(&names, name.bytes, name.size);
        }
        location.name = import->failed ? "" : names.keys.items[number].bytes;
        tw_define_location(tw_trace_writer_definitions(import->writer), i, &location);
    }
    tw_buffer_free(&name);
    TW_FREE(&uses);
    tw_interner_free(&names);
}

static bool finish(struct tw_import *import)
{
    if (import->input && import->input->is_cut) {
        import->faults = 0;
        tw_import_fault(import, "it is cut off inside its packing");
    }
    struct tw_error shortfall = import->first_fault;
    if (import->faults > 1)
        tw_error_set(&shortfall, "%.1500s (and %s more)", import->first_fault.text,
                     tw_format_count(import->faults - 1).text);
    if (import->faults > 0 && import->records == 0 && import->input)
        return tw_fail(import->error, "%s", shortfall.text);
    if (import->sorts)
        tw_sorter_finish(import);
    define_locations(import);
    if (import->first_watched <= import->last_watched)
        tw_define_extent(tw_trace_writer_definitions(import->writer), import->first_watched,
                         import->last_watched);
    if (*import->doubt.text)
        tw_trace_writer_property(import->writer, "doubt", import->doubt.text);
    if (import->nameless_strays > 0)
        tw_import_property(import, "nameless_stray_ends", "%llu",
                           (unsigned long long)import->nameless_strays);
    return !import->failed &&
           tw_trace_writer_finish(import->writer, import->faults > 0 ? shortfall.text : NULL,
                                  import->error);
}

static void clear(struct tw_import *import)
{
    tw_trace_writer_free(import->writer);
    tw_interner_free(&import->point_keys);
    tw_interner_free(&import->strings);
    tw_interner_free(&import->texts);
    tw_interner_free(&import->place_keys);
    for (size_t i = 0; i < import->places.count; i++)
        tw_held_free(&import->places.items[i].held);
    TW_FREE(&import->places);
    tw_sorter_free(&import->sorter);
    tw_buffer_free(&import->key);
}

bool tw_import_into(struct tw_import *import, tw_importer *importer, int descriptor)
{
    for (;;) {
        struct tw_import attempt = *import;
        attempt.descriptor = descriptor;
        attempt.first_watched = INT64_MAX;
        attempt.last_watched = INT64_MIN;
        const bool is_read = importer(&attempt) && !attempt.failed;
        const bool is_done = is_read && !attempt.again && finish(&attempt);
        clear(&attempt);
        if (!attempt.again || attempt.failed)
            return is_done;
        import->sorts = attempt.sorts;
        import->precision = attempt.precision;
        if (ftruncate(descriptor, 0) != 0 || lseek(descriptor, 0, SEEK_SET) != 0)
            return tw_fail_errno(import->error, "cannot start the copy again");
    }
}

struct tw_trace *tw_import_trace(struct tw_import *import, tw_importer *importer)
{
    const int descriptor = tw_temporary_file(import->error);
    if (descriptor < 0)
        return NULL;
    const bool is_written = tw_import_into(import, importer, descriptor) ||
                            tw_fail_within(import->error, "%s", import->path);
    return tw_trace_read_temporary(descriptor, is_written, import->path, import->error);
}
