#include "analysis/statistics/marks.h"

static void write_mark(struct tw_sheet *sheet, const struct tw_activity *activity)
{
    tw_sheet_open_row(sheet);
    tw_sheet_text(sheet, "name", "Mark", activity->name);
    tw_sheet_count(sheet, "count", "Count", activity->marks);
    tw_sheet_flag(sheet, "touched_by_gap", activity->near_gap);
    tw_sheet_text(sheet, NULL, "", activity->near_gap ? "or more: its location lost events" : "");
    tw_sheet_close_row(sheet);
}

void tw_marks_write(struct tw_sheet *sheet, const struct tw_activities *all)
{
    size_t first = 0;
    while (first < all->count && all->items[first].marks == 0)
        first++;
    if (sheet->form == TW_SHEET_TABLE && first == all->count)
        return;
    if (sheet->form == TW_SHEET_TABLE)
        fputc('\n', sheet->file);
    tw_sheet_open_list(sheet, "marks");
    write_mark(sheet, &(struct tw_activity){0});
    for (size_t i = first; i < all->count; i++) {
        if (all->items[i].marks > 0)
            write_mark(sheet, &all->items[i]);
    }
    tw_sheet_close_list(sheet);
}
