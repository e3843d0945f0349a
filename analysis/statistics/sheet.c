#include "analysis/statistics/sheet.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void tw_sheet_start(struct tw_sheet *sheet)
{
    sheet->json.file = sheet->file;
    if (sheet->form == TW_SHEET_JSON)
        tw_json_open(&sheet->json, NULL, '{');
}

bool tw_sheet_finish(struct tw_sheet *sheet, struct tw_error *error)
{
    if (sheet->form == TW_SHEET_JSON)
        tw_json_close(&sheet->json, '}');
    return !sheet->has_failed || tw_fail_memory(error);
}

void tw_sheet_open_list(struct tw_sheet *sheet, const char *key)
{
    sheet->is_heading = true;
    memset(sheet->alignment, 0, sizeof sheet->alignment);
    sheet->table = (struct tw_table){.alignment = sheet->alignment};
    if (sheet->form == TW_SHEET_JSON)
        tw_json_open(&sheet->json, key, '[');
}

void tw_sheet_close_list(struct tw_sheet *sheet)
{
    if (sheet->form == TW_SHEET_JSON)
        tw_json_close(&sheet->json, ']');
    if (sheet->form == TW_SHEET_TABLE)
        sheet->has_failed |= !tw_table_finish(&sheet->table, sheet->file, &(struct tw_error){0});
}

void tw_sheet_open_row(struct tw_sheet *sheet)
{
    sheet->column = 0;
    if (tw_sheet_is_in_object(sheet))
        tw_json_open(&sheet->json, NULL, '{');
}

/* A table takes no cell until it knows all its columns. */
void tw_sheet_close_row(struct tw_sheet *sheet)
{
    if (tw_sheet_is_in_object(sheet))
        tw_json_close(&sheet->json, '}');
    if (sheet->form == TW_SHEET_CSV)
        fputc('\n', sheet->file);
    const char *headings = (const char *)sheet->headings.bytes;
    sheet->has_failed |= sheet->headings.failed;
    for (size_t at = 0; at < sheet->headings.size && !sheet->has_failed;
         at += strlen(headings + at) + 1)
        tw_table_add(&sheet->table, headings + at);
    tw_buffer_free(&sheet->headings);
    sheet->is_heading = false;
}

static void show(struct tw_sheet *sheet, const char *heading, const char *shown, char alignment)
{
    if (!heading || sheet->column == TW_TABLE_COLUMNS_MAX)
        return;
    sheet->alignment[sheet->column++] = alignment;
    if (sheet->is_heading)
        tw_buffer_put(&sheet->headings, heading, strlen(heading) + 1);
    else
        tw_table_add(&sheet->table, shown ? shown : "-");
}

static void write_field(struct tw_sheet *sheet, const char *key, const char *text)
{
    if (sheet->column++ > 0)
        fputc(',', sheet->file);
    if (sheet->is_heading || text)
        tw_text_write_csv(sheet->file, sheet->is_heading ? key : text);
}

void tw_sheet_literal(struct tw_sheet *sheet, const char *key, const char *heading,
                      const char *literal, const char *shown)
{
    if (sheet->form == TW_SHEET_TABLE)
        show(sheet, heading, shown, 'r');
    else if (key && sheet->form == TW_SHEET_CSV)
        write_field(sheet, key, literal);
    else if (key && !sheet->is_heading)
        tw_json_literal(&sheet->json, key, literal ? literal : "null");
}

void tw_sheet_text(struct tw_sheet *sheet, const char *key, const char *heading, const char *text)
{
    if (sheet->form == TW_SHEET_TABLE)
        show(sheet, heading, text, 'l');
    else if (key && text && tw_sheet_is_in_object(sheet))
        tw_json_text(&sheet->json, key, text);
    else
        tw_sheet_literal(sheet, key, NULL, text, NULL);
}

void tw_sheet_count(struct tw_sheet *sheet, const char *key, const char *heading, uint64_t count)
{
    tw_sheet_literal(sheet, key, heading, tw_format_ns(count, TW_NANOSECOND).text,
                     heading ? tw_format_count(count).text : NULL);
}

void tw_sheet_number(struct tw_sheet *sheet, const char *key, const char *heading, double number)
{
    tw_sheet_literal(sheet, key, heading, isfinite(number) ? tw_format_real(number).text : NULL,
                     isnan(number) ? NULL : tw_format_number(number).text);
}

void tw_sheet_ns(struct tw_sheet *sheet, const char *key, const char *heading, double ns)
{
    struct tw_label label;
    if (sheet->form == TW_SHEET_TABLE)
        label = tw_format_duration(ns);
    else
        snprintf(label.text, sizeof label.text, "%.3f", ns);
    const char *text = isfinite(ns) ? label.text : NULL;
    tw_sheet_literal(sheet, key, heading, text, text);
}

void tw_sheet_ticks(struct tw_sheet *sheet, const char *key, const char *heading, tw_wide ticks,
                    struct tw_duration resolution)
{
    if (sheet->form == TW_SHEET_TABLE)
        tw_sheet_ns(sheet, key, heading, tw_ticks_ns(ticks, resolution));
    else
        tw_sheet_literal(sheet, key, NULL, tw_format_ns(ticks, resolution).text, NULL);
}

void tw_sheet_share(struct tw_sheet *sheet, const char *key, const char *heading, double share)
{
    tw_sheet_literal(sheet, key, heading,
                     key && isfinite(share) ? tw_format_real(share).text : NULL,
                     isfinite(share) ? tw_format_share(share, 1).text : NULL);
}

void tw_sheet_flag(struct tw_sheet *sheet, const char *key, bool is_set)
{
    tw_sheet_literal(sheet, key, NULL, is_set ? "true" : "false", NULL);
}

void tw_sheet_remarks(struct tw_sheet *sheet, struct tw_buffer *remarks)
{
    sheet->has_failed |= remarks->failed;
    const bool has_any = remarks->size > 0 && !remarks->failed;
    tw_sheet_text(sheet, NULL, "", has_any ? (const char *)remarks->bytes + 2 : "");
    tw_buffer_free(remarks);
}

void tw_sheet_explain(struct tw_sheet *sheet, const char *const *lines, const bool *used,
                      size_t count)
{
    const char *space = "\n";
    for (size_t i = 0; i < count && sheet->form == TW_SHEET_TABLE; i++) {
        if (used[i]) {
            fprintf(sheet->file, "%s%s\n", space, lines[i]);
            space = "";
        }
    }
}
