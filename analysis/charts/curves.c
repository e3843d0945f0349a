#include "analysis/charts/curves.h"

#include "base/wire/notice.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* So that a value that holds for no time still counts. */
static const double least_weight = 1e-9;

struct sample {
    int64_t time;
    double value;
    bool is_known;
};

struct worker {
    const struct tw_curves *curves;
    int64_t reach; /* of the chunk in hand */
    struct sample latest[TW_CURVES_MAX];
    struct tw_curve_column *columns[TW_CURVES_MAX];
    bool has_failed;
};

static void join(struct tw_curve_column *sum, struct tw_curve_column part)
{
    if (part.weight == 0)
        return;
    sum->least = sum->weight > 0 ? fmin(sum->least, part.least) : part.least;
    sum->most = sum->weight > 0 ? fmax(sum->most, part.most) : part.most;
    sum->weighted += part.weighted;
    sum->weight += part.weight;
}

static void add_level(struct worker *worker, size_t curve, int64_t from, int64_t to, double value)
{
    const struct tw_ruler *ruler = &worker->curves->ruler;
    if (!isfinite(value) || !tw_window_meets(ruler->window, from, to) ||
        (to == ruler->window.from && from < to))
        return;
    if (!worker->columns[curve])
        worker->columns[curve] = calloc(ruler->columns, sizeof *worker->columns[curve]);
    if (!worker->columns[curve]) {
        worker->has_failed = true;
        return;
    }
    const double left = tw_ruler_place(ruler, from);
    const double right = tw_ruler_place(ruler, to);
    unsigned column = tw_ruler_column(ruler, from);
    do {
        const double weight = fmax(fmin(right, column + 1) - fmax(left, column), least_weight);
        join(&worker->columns[curve][column],
             (struct tw_curve_column){value, value, value * weight, weight});
    } while (++column < right);
}

static void take_sample(struct worker *worker, size_t curve, struct sample sample)
{
    const struct sample before = worker->latest[curve];
    const bool is_rate = worker->curves->items[curve].is_rate;
    if (before.is_known && !is_rate) {
        add_level(worker, curve, before.time, sample.time, before.value);
    } else if (before.is_known && sample.is_known) {
        /* Growth within one tick goes to the next stretch. */
        if (sample.time == before.time)
            return;
        const double ns =
            tw_ticks_ns(sample.time - before.time, worker->curves->trace->description.resolution);
        add_level(worker, curve, before.time, sample.time,
                  (sample.value - before.value) / ns * 1e9);
    }
    worker->latest[curve] = sample;
}

static void forget_all(struct worker *worker, int64_t time)
{
    for (size_t curve = 0; curve < worker->curves->count; curve++)
        take_sample(worker, curve, (struct sample){.time = time});
}

static void take_records(void *context, const struct tw_event *records, size_t count)
{
    struct worker *worker = context;
    const struct tw_curves *curves = worker->curves;
    for (const struct tw_event *record = records; record < records + count; record++) {
        if (record->kind == TW_KIND_GAP)
            forget_all(worker, record->time);
        if (record->kind != TW_KIND_COUNTER)
            continue;
        const struct tw_point *point = &curves->trace->catalog.points.items[record->point];
        const uint32_t number = curves->curve_of.items[point->name];
        const double value = tw_value_number(point->parameters[0], tw_event_value(record, 0));
        if (number > 0)
            take_sample(worker, number - 1, (struct sample){record->time, value, true});
    }
}

static void start_chunk(void *context, size_t chunk, const struct tw_stack *open)
{
    struct worker *worker = context;
    (void)open;
    worker->reach = tw_trace_chunk_reach(worker->curves->trace, chunk);
}

static void end_location(void *context, uint32_t location)
{
    struct worker *worker = context;
    (void)location;
    forget_all(worker, worker->reach);
}

static void *hire(void *context, struct tw_visitor *visitor)
{
    struct worker *worker = calloc(1, sizeof *worker);
    (void)visitor;
    if (worker)
        worker->curves = context;
    return worker;
}

static bool retire(void *context, void *retiring, struct tw_error *error)
{
    struct tw_curves *curves = context;
    struct worker *worker = retiring;
    for (size_t i = 0; i < curves->count; i++) {
        struct tw_curve *curve = &curves->items[i];
        if (!curve->columns) {
            curve->columns = worker->columns[i];
            continue;
        }
        for (size_t column = 0; column < curves->ruler.columns && worker->columns[i]; column++)
            join(&curve->columns[column], worker->columns[i][column]);
        free(worker->columns[i]);
    }
    const bool has_failed = worker->has_failed;
    free(worker);
    return !has_failed || tw_fail_memory(error);
}

/* Keeps them sorted by name. */
static void admit(struct tw_curves *curves, struct tw_curve curve)
{
    const struct tw_catalog *catalog = &curves->trace->catalog;
    size_t place = 0;
    while (place < curves->count && strverscmp(tw_catalog_name(catalog, curves->items[place].name),
                                               tw_catalog_name(catalog, curve.name)) < 0)
        place++;
    if (curves->count == TW_CURVES_MAX)
        curves->unread++;
    else
        curves->count++;
    if (place == TW_CURVES_MAX)
        return;
    memmove(&curves->items[place + 1], &curves->items[place],
            (curves->count - 1 - place) * sizeof curve);
    curves->items[place] = curve;
}

bool tw_curves_choose(struct tw_curves *curves, const struct tw_trace *trace,
                      struct tw_error *error)
{
    const struct tw_catalog *catalog = &trace->catalog;
    curves->trace = trace;
    if (!TW_EXTEND(&curves->curve_of, catalog->names.keys.count))
        return tw_fail_memory(error);
    for (size_t i = 0; i < catalog->points.count; i++) {
        const struct tw_point *point = &catalog->points.items[i];
        const char *name = tw_catalog_name(catalog, point->name);
        if (!tw_role_is_counter(point->role) || curves->curve_of.items[point->name] ||
            (curves->pattern && strcmp(curves->pattern, name) != 0 &&
             fnmatch(curves->pattern, name, 0) != 0))
            continue;
        curves->curve_of.items[point->name] = 1;
        admit(curves, (struct tw_curve){point->name, point->role == TW_ROLE_RUNNING_TOTAL, NULL});
    }
    for (size_t i = 0; i < curves->curve_of.count; i++)
        curves->curve_of.items[i] = 0;
    for (uint32_t i = 0; i < curves->count; i++)
        curves->curve_of.items[curves->items[i].name] = i + 1;
    return true;
}

bool tw_curves_start(struct tw_curves *curves, struct tw_pass *pass, struct tw_error *error)
{
    const struct tw_observer observer = {
        .context = curves,
        .needs_order = true,
        .window = curves->reads_all ? TW_WHOLE_TRACE : curves->ruler.window,
        .hire = hire,
        .start_chunk = start_chunk,
        .records = take_records,
        .end_location = end_location,
        .retire = retire,
    };
    return curves->count == 0 || tw_pass_add(pass, observer, error);
}

void tw_curves_free(struct tw_curves *curves)
{
    for (size_t i = 0; i < curves->count; i++)
        free(curves->items[i].columns);
    TW_FREE(&curves->curve_of);
}
