#include "tdl/copy/merge.h"

#include "base/file.h"
#include "tdl/copy/copier.h"
#include "tdl/copy/join.h"
#include "tdl/sweep.h"
#include "tdl/unrecorded.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct merge {
    struct tw_trace *const *parts;
    size_t count;
    bool align;
    bool names_clash;
    struct tw_copy copy;
    int64_t from;
    int64_t to;
};

static bool fits(const struct merge *merge, struct tw_duration resolution)
{
    for (size_t i = 0; i < merge->count; i++) {
        const struct tw_trace *part = merge->parts[i];
        const int64_t origin = merge->align ? part->first_time : 0;
        const int64_t reach =
            TW_MAX(llabs(part->start_time - origin), llabs(part->last_time - origin));
        const double ticks =
            tw_ticks_ns(reach, part->description.resolution) / tw_ticks_ns(1, resolution);
        if (!(ticks < (double)TW_TIME_MAX * 0.999))
            return false;
    }
    return true;
}

/* One that keeps every time exact, if that is no finer than a picosecond or than the parts' own. */
static bool choose_resolution(const struct merge *merge, struct tw_duration *resolution)
{
    struct tw_duration common = merge->parts[0]->description.resolution;
    double finest_ns = tw_ticks_ns(1, TW_PICOSECOND);
    bool is_exact = true;
    for (size_t i = 0; i < merge->count && is_exact; i++) {
        const struct tw_duration own = merge->parts[i]->description.resolution;
        finest_ns = fmin(finest_ns, tw_ticks_ns(1, own));
        is_exact = tw_duration_of(tw_common_divisor((tw_wide)common.numerator * own.denominator,
                                                    (tw_wide)own.numerator * common.denominator),
                                  (tw_wide)common.denominator * own.denominator, &common);
    }
    const struct tw_duration choices[] = {common, TW_PICOSECOND, TW_NANOSECOND};
    for (size_t i = is_exact && tw_ticks_ns(1, common) >= finest_ns ? 0 : 1; i < TW_COUNT(choices);
         i++) {
        *resolution = choices[i];
        if (fits(merge, *resolution))
            return true;
    }
    return false;
}

/* False when memory runs out. */
static bool compare_names(struct merge *merge)
{
    struct tw_interner names = {0};
    size_t total = 0;
    bool fine = true;
    for (size_t i = 0; i < merge->count; i++) {
        const struct tw_catalog *catalog = &merge->parts[i]->catalog;
        for (size_t j = 0; j < catalog->locations.count && fine; j++, total++)
            fine = tw_intern(&names, catalog->locations.items[j].name,
                             strlen(catalog->locations.items[j].name)) != TW_NONE;
    }
    merge->names_clash = names.keys.count < total;
    tw_interner_free(&names);
    return fine;
}

static bool append(void *copier, const struct tw_event *event, struct tw_instances *open,
                   size_t closed)
{
    (void)open;
    (void)closed;
    tw_copier_append(copier, event);
    return true;
}

static bool add_part(struct merge *merge, size_t number, struct tw_error *error)
{
    struct tw_trace *part = merge->parts[number];
    char prefix[32];
    snprintf(prefix, sizeof prefix, "%zu: ", number + 1);
    struct tw_copier copier = {.copy = &merge->copy,
                               .source = part,
                               .prefix = merge->names_clash ? prefix : "",
                               .origin = merge->align ? part->first_time : 0};
    bool fine = tw_copier_start(&copier, error);
    for (uint32_t location = 0; location < part->catalog.locations.count && fine; location++) {
        tw_copier_location(&copier, location);
        fine =
            tw_sweep_stretch(part, (struct tw_stretch){location, TW_WHOLE_TRACE, .resumes = true},
                             append, &copier, error);
        tw_trace_writer_flush(merge->copy.writer);
    }
    if (fine && (part->chunks.count > 0 || part->catalog.has_extent)) {
        merge->from = TW_MIN(merge->from, tw_copier_time(&copier, part->start_time));
        merge->to = TW_MAX(merge->to, tw_copier_time(&copier, part->last_time));
    }
    snprintf(prefix, sizeof prefix, "trace %zu", number + 1);
    tw_trace_writer_property(merge->copy.writer, prefix, part->path);
    const char *doubt = tw_catalog_property(&part->catalog, "doubt");
    if (doubt)
        tw_trace_writer_property(merge->copy.writer, "doubt", doubt);
    tw_unrecorded_pass_on(&part->catalog, merge->copy.writer);
    tw_trace_put_shortfall(part, part->path, &merge->copy.shortfall);
    tw_copier_free(&copier);
    return fine;
}

static bool write_merged(struct merge *merge, int descriptor, struct tw_error *error)
{
    if (!choose_resolution(merge, &merge->copy.resolution))
        return tw_fail(error,
                       "the traces' times are too large for one axis; --align starts each at zero");
    if (!compare_names(merge))
        return tw_fail_memory(error);
    merge->copy.writer =
        tw_trace_writer_new_standard(descriptor, NULL, merge->copy.resolution, error);
    bool fine = merge->copy.writer != NULL;
    for (size_t i = 0; i < merge->count && fine; i++)
        fine = add_part(merge, i, error);
    if (fine && merge->from <= merge->to)
        tw_define_extent(tw_trace_writer_definitions(merge->copy.writer), merge->from, merge->to);
    return tw_copy_finish(&merge->copy, fine, error);
}

static struct tw_trace *merge_all(struct tw_trace *const *parts, size_t count, bool align,
                                  struct tw_error *error)
{
    struct merge merge = {
        .parts = parts, .count = count, .align = align, .from = INT64_MAX, .to = INT64_MIN};
    const int descriptor = tw_temporary_file(error);
    if (descriptor < 0)
        return NULL;
    return tw_trace_read_temporary(descriptor, write_merged(&merge, descriptor, error),
                                   "the merged trace", error);
}

struct tw_trace *tw_trace_merge(struct tw_trace *const *parts, size_t count, bool align,
                                struct tw_error *error)
{
    struct tw_traces wholes = {0};
    struct tw_trace *merged = NULL;
    const bool is_joined = tw_traces_join(parts, count, &wholes, error);
    if (is_joined && wholes.count == 1 && wholes.items[0]->files.count > 0)
        merged = wholes.items[--wholes.count];
    else if (is_joined)
        merged = merge_all(wholes.items, wholes.count, align, error);
    for (size_t i = 0; i < wholes.count; i++) {
        if (wholes.items[i]->files.count > 0)
            tw_trace_close(wholes.items[i]);
    }
    TW_FREE(&wholes);
    return merged;
}
