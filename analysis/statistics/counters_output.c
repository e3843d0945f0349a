/* Counters as JSON and as tables. */
#include "analysis/statistics/counters.h"

#include "base/table.h"

void tw_counters_write_json(const struct tw_counters *counters, struct tw_json *json)
{
    tw_json_open(json, "counters", '[');
    for (size_t i = 0; i < counters->counters.count; i++) {
        const struct tw_counter *counter = &counters->counters.items[i];
        tw_json_open(json, NULL, '{');
        tw_json_text(json, "name", counter->name);
        tw_json_count(json, "count", counter->samples);
        tw_json_real(json, "min", counter->least);
        tw_json_real(json, "mean", counter->sum / (double)counter->samples);
        tw_json_real(json, "max", counter->most);
        tw_json_close(json, '}');
    }
    tw_json_close(json, ']');
    tw_json_open(json, "growth", '[');
    for (size_t i = 0; i < counters->growths.count; i++) {
        const struct tw_growth *growth = &counters->growths.items[i];
        tw_json_open(json, NULL, '{');
        tw_json_text(json, "activity", growth->activity);
        tw_json_text(json, "counter", growth->counter);
        tw_json_count(json, "count", growth->instances);
        tw_json_real(json, "total", growth->total);
        tw_json_close(json, '}');
    }
    tw_json_close(json, ']');
}

bool tw_counters_write_tables(const struct tw_counters *counters, FILE *file,
                              struct tw_error *error)
{
    struct tw_table ranges = {.alignment = "lrrrr"};
    if (counters->counters.count > 0) {
        fputc('\n', file);
        tw_table_add_row(&ranges, (const char *[]){"Counter", "Samples", "Min", "Mean", "Max"});
    }
    for (size_t i = 0; i < counters->counters.count; i++) {
        const struct tw_counter *counter = &counters->counters.items[i];
        tw_table_add_row(
            &ranges,
            (const char *[]){counter->name, tw_format_count(counter->samples).text,
                             tw_format_number(counter->least).text,
                             tw_format_number(counter->sum / (double)counter->samples).text,
                             tw_format_number(counter->most).text});
    }
    if (!tw_table_finish(&ranges, file, error))
        return false;
    struct tw_table growths = {.alignment = "llrr"};
    if (counters->growths.count > 0) {
        fputc('\n', file);
        tw_table_add_row(&growths, (const char *[]){"Activity", "Counter", "Inclusive", "Mean"});
    }
    for (size_t i = 0; i < counters->growths.count; i++) {
        const struct tw_growth *growth = &counters->growths.items[i];
        tw_table_add_row(
            &growths, (const char *[]){
                          growth->activity, growth->counter, tw_format_number(growth->total).text,
                          tw_format_number(growth->total / (double)growth->instances).text});
    }
    return tw_table_finish(&growths, file, error);
}
