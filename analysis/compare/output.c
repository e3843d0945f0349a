/* A comparison as JSON, as CSV and as a table. */
#include "analysis/compare/wording.h"

#include <math.h>

static const char *const standing_names[] = {"judged", "below_floor", "not_chosen", "unmatched"};

static const char *verdict_of(const struct tw_runs_compared *comparison,
                              const struct tw_compared *row)
{
    return comparison->settings.has_threshold && row->standing == TW_JUDGED
               ? tw_verdict_name(row->verdict)
               : NULL;
}

/* In CSV, times and counts share their columns. */
static void write_amount(struct tw_sheet *sheet, const char *name, enum tw_figure figure,
                         double value)
{
    char key[32];
    const bool is_timed = sheet->form == TW_SHEET_JSON && figure != TW_FIGURE_COUNT;
    snprintf(key, sizeof key, "%s%s", name, is_timed ? "_ns" : "");
    tw_sheet_number(sheet, key, NULL, value);
}

static void write_change(struct tw_sheet *sheet, const struct tw_change *change,
                         enum tw_figure figure)
{
    write_amount(sheet, "before", figure, change->values[TW_BEFORE]);
    write_amount(sheet, "after", figure, change->values[TW_AFTER]);
    write_amount(sheet, "difference", figure, change->values[TW_AFTER] - change->values[TW_BEFORE]);
    write_amount(sheet, "difference_lower", figure, change->difference.lower);
    write_amount(sheet, "difference_upper", figure, change->difference.upper);
    tw_sheet_number(sheet, "change", NULL, change->change);
    tw_sheet_number(sheet, "change_lower", NULL, change->range.lower);
    tw_sheet_number(sheet, "change_upper", NULL, change->range.upper);
    tw_sheet_number(sheet, "change_at_most", NULL, change->at_most);
}

static void write_facts(struct tw_sheet *sheet, const struct tw_compared *row, const char *verdict)
{
    tw_sheet_text(sheet, "presence", NULL, tw_compared_presence(row));
    tw_sheet_flag(sheet, "touched_by_gap", row->near_gap);
    tw_sheet_text(sheet, "standing", NULL, standing_names[row->standing]);
    tw_sheet_text(sheet, "verdict", NULL, verdict);
}

static void write_csv_row(struct tw_sheet *sheet, const struct tw_runs_compared *comparison,
                          const struct tw_compared *row, enum tw_figure figure)
{
    const bool is_judged = &row->figures[figure] == tw_compared_figure(comparison, row);
    char name[32];
    snprintf(name, sizeof name, "%s%s", row->is_whole_run ? "duration" : tw_figure_name(figure),
             figure == TW_FIGURE_COUNT ? "" : "_ns");
    tw_sheet_open_row(sheet);
    tw_sheet_text(sheet, "name", NULL, row->name);
    tw_sheet_text(sheet, "figure", NULL, name);
    write_change(sheet, &row->figures[figure], figure);
    write_facts(sheet, row, is_judged ? verdict_of(comparison, row) : NULL);
    tw_sheet_close_row(sheet);
}

static void write_csv(struct tw_sheet *sheet, const struct tw_runs_compared *comparison)
{
    const struct tw_compared *rows = comparison->rows.items;
    tw_sheet_open_list(sheet, NULL);
    write_csv_row(sheet, comparison, rows, TW_FIGURE_INCLUSIVE);
    for (const struct tw_compared *row = rows; row < rows + comparison->rows.count; row++) {
        const enum tw_figure last = row->is_whole_run ? TW_FIGURE_INCLUSIVE : TW_FIGURE_MEAN;
        for (enum tw_figure figure = 0; figure <= last; figure++)
            write_csv_row(sheet, comparison, row, figure);
    }
    tw_sheet_close_list(sheet);
}

static void write_settings(struct tw_sheet *sheet, const struct tw_runs_compared *comparison)
{
    const struct tw_compare_settings *settings = &comparison->settings;
    const struct tw_run_set *before = &comparison->sets[TW_BEFORE];
    const struct tw_run_set *after = &comparison->sets[TW_AFTER];
    const char *variation = settings->noise > 0 ? "stated" : "unknown";
    if (before->runs + after->runs > 2)
        variation = before->runs > 1 && after->runs > 1 ? "measured" : "of_one_side";
    tw_sheet_text(sheet, "verdict", NULL,
                  settings->has_threshold ? tw_verdict_name(comparison->verdict) : NULL);
    tw_sheet_flag(sheet, "complete", before->incomplete_runs + after->incomplete_runs == 0);
    tw_sheet_count(sheet, "runs_before", NULL, before->runs);
    tw_sheet_count(sheet, "runs_after", NULL, after->runs);
    tw_sheet_text(sheet, "variation", NULL, variation);
    tw_sheet_number(sheet, "confidence", NULL, settings->confidence);
    tw_sheet_number(sheet, "threshold", NULL, settings->has_threshold ? settings->threshold : NAN);
    tw_sheet_text(sheet, "figure", NULL, tw_figure_name(settings->figure));
    tw_sheet_number(sheet, "floor_ns", NULL, comparison->floor_ns);
    tw_sheet_count(sheet, "judged", NULL, comparison->judged);
}

static void write_json(struct tw_sheet *sheet, const struct tw_runs_compared *comparison)
{
    const struct tw_compared *rows = comparison->rows.items;
    write_settings(sheet, comparison);
    tw_json_open(&sheet->json, "duration", '{');
    write_change(sheet, &rows->figures[TW_FIGURE_INCLUSIVE], TW_FIGURE_INCLUSIVE);
    write_facts(sheet, rows, verdict_of(comparison, rows));
    tw_json_close(&sheet->json, '}');
    tw_json_open(&sheet->json, "activities", '[');
    for (const struct tw_compared *row = rows + 1; row < rows + comparison->rows.count; row++) {
        tw_sheet_open_row(sheet);
        tw_sheet_text(sheet, "name", NULL, row->name);
        write_facts(sheet, row, verdict_of(comparison, row));
        for (enum tw_figure figure = 0; figure <= TW_FIGURE_MEAN; figure++) {
            tw_json_open(&sheet->json, tw_figure_name(figure), '{');
            write_change(sheet, &row->figures[figure], figure);
            tw_json_close(&sheet->json, '}');
        }
        tw_sheet_close_row(sheet);
    }
    tw_json_close(&sheet->json, ']');
}

static void show(struct tw_sheet *sheet, const char *heading, struct tw_label label)
{
    tw_sheet_literal(sheet, NULL, heading, NULL, label.text);
}

static void show_remarks(struct tw_sheet *sheet, const struct tw_runs_compared *comparison,
                         const struct tw_compared *row)
{
    const struct tw_range range = tw_compared_figure(comparison, row)->range;
    const bool is_count = comparison->settings.figure == TW_FIGURE_COUNT && !row->is_whole_run;
    const bool is_known = tw_compare_knows_variation(comparison);
    struct tw_buffer remarks = {0};
    if (verdict_of(comparison, row) && row->verdict != TW_HOLDS)
        tw_buffer_print(&remarks, ", %s", verdict_of(comparison, row));
    if (tw_compared_presence(row))
        tw_buffer_print(&remarks, ", %s", tw_compared_presence(row));
    else if (is_known && range.lower > 0)
        tw_buffer_print(&remarks, is_count ? ", more" : ", slower");
    else if (is_known && range.upper < 0)
        tw_buffer_print(&remarks, is_count ? ", fewer" : ", faster");
    if (row->near_gap)
        tw_buffer_print(&remarks, ", gap");
    if (comparison->settings.has_threshold && row->standing != TW_JUDGED)
        tw_buffer_print(&remarks, ", not judged");
    tw_sheet_remarks(sheet, &remarks);
}

static void show_row(struct tw_sheet *sheet, const struct tw_runs_compared *comparison,
                     const struct tw_compared *row)
{
    static const char *const headings[] = {"Inclusive", "Exclusive", "Count", "Mean"};
    const struct tw_compare_settings *settings = &comparison->settings;
    const enum tw_figure figure = row->is_whole_run ? TW_FIGURE_INCLUSIVE : settings->figure;
    const struct tw_change *change = &row->figures[figure];
    const bool has_range = !isnan(change->change) && !tw_compared_presence(row);
    char heading[32];
    char range[2 * sizeof(struct tw_label) + 8];
    snprintf(heading, sizeof heading, "%g%% interval", 100 * settings->confidence);
    snprintf(range, sizeof range, "%s to %s", tw_format_change(change->range.lower).text,
             tw_format_change(change->range.upper).text);
    tw_sheet_open_row(sheet);
    tw_sheet_text(sheet, NULL, "Activity", row->name);
    show(sheet, "Before", tw_format_compared(change->values[TW_BEFORE], figure));
    show(sheet, "After", tw_format_compared(change->values[TW_AFTER], figure));
    show(sheet, headings[settings->figure], tw_format_change(change->change));
    tw_sheet_literal(sheet, NULL, heading, NULL, has_range ? range : NULL);
    if (settings->has_threshold)
        show(sheet, "At most", tw_format_change(has_range ? change->at_most : NAN));
    for (enum tw_figure other = 0; other <= TW_FIGURE_MEAN; other++) {
        if (other != settings->figure)
            show(sheet, headings[other],
                 tw_format_change(row->is_whole_run ? NAN : row->figures[other].change));
    }
    show_remarks(sheet, comparison, row);
    tw_sheet_close_row(sheet);
}

static void put_verdict(const struct tw_runs_compared *comparison, struct tw_buffer *out)
{
    static const char *const findings[] = {"Holds: nothing has grown",
                                           "Undecided: something may have grown",
                                           "Fails: something has grown"};
    tw_buffer_print(out,
                    "At most: a row's own bound from above, which must be within the threshold.\n");
    tw_buffer_print(out, "\n%s by more than %g%%%s.\n", findings[comparison->verdict],
                    100 * comparison->settings.threshold,
                    tw_compare_knows_variation(comparison) ? "" : " between these two runs");
    for (size_t i = 0; i < comparison->rows.count && comparison->verdict != TW_HOLDS; i++) {
        if (comparison->rows.items[i].verdict != comparison->verdict)
            continue;
        tw_buffer_print(out, "  ");
        tw_compare_put_reason(comparison, &comparison->rows.items[i], out);
        tw_buffer_print(out, "\n");
    }
}

static void write_table(struct tw_sheet *sheet, const struct tw_runs_compared *comparison,
                        bool shows_all)
{
    const struct tw_compared *rows = comparison->rows.items;
    size_t hidden = 0;
    bool has_gap = false;
    tw_sheet_open_list(sheet, NULL);
    show_row(sheet, comparison, rows);
    for (const struct tw_compared *row = rows; row < rows + comparison->rows.count; row++) {
        const bool is_hidden = !shows_all && row->standing == TW_BELOW_FLOOR;
        hidden += is_hidden;
        has_gap |= row->near_gap && !is_hidden;
        if (!is_hidden)
            show_row(sheet, comparison, row);
    }
    tw_sheet_close_list(sheet);
    struct tw_buffer text = {0};
    if (hidden > 0)
        tw_buffer_print(&text, "and %s below the floor of %s; --all shows them\n",
                        tw_format_count(hidden).text,
                        tw_format_duration(comparison->floor_ns).text);
    tw_buffer_print(&text, "\n");
    tw_compare_put_basis(comparison, &text);
    if (has_gap)
        tw_buffer_print(
            &text,
            "gap: a run lost events or was cut short, so its sums may be higher by any amount.\n");
    if (comparison->settings.has_threshold)
        put_verdict(comparison, &text);
    sheet->has_failed |= text.failed;
    if (!text.failed)
        fputs((const char *)text.bytes, sheet->file);
    tw_buffer_free(&text);
}

bool tw_compare_write(const struct tw_runs_compared *comparison, enum tw_sheet_form form,
                      bool shows_all, FILE *file, struct tw_error *error)
{
    struct tw_sheet sheet = {.form = form, .file = file};
    tw_sheet_start(&sheet);
    if (form == TW_SHEET_JSON)
        write_json(&sheet, comparison);
    else if (form == TW_SHEET_CSV)
        write_csv(&sheet, comparison);
    else
        write_table(&sheet, comparison, shows_all);
    return tw_sheet_finish(&sheet, error);
}
