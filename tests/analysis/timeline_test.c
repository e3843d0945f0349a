#include "analysis/charts/gantt_parts.h"
#include "analysis/charts/profile_chart.h"
#include "tests/support/plot.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

#include <stdio.h>

/* On 100 columns. Each bar as "LANE:NAME LEFT-RIGHT", and its steps if it is a sum. */
static void assert_bars(const char *script, unsigned lanes, struct tw_window window,
                        const char *expected)
{
    static const char *const specials[] = {"other", "gap", "hold"};
    struct sample sample = sample_from_script(NULL, script);
    struct tw_trace *trace = sample_open(&sample);
    struct tw_timeline timeline = {.ruler = tw_ruler_of(window, 100), .lanes = lanes};
    struct tw_pass pass = {.trace = trace};
    struct tw_error error;
    assert_true(tw_timeline_start(&timeline, &pass, &error) && tw_pass_run(&pass, &error));
    const struct tw_bars *bars = &timeline.rows.items[0].bars;
    struct tw_buffer text = {0};
    for (size_t i = 0; i < bars->count; i++) {
        const struct tw_bar *bar = &bars->items[i];
        const char *name = bar->paint < TW_PAINT_NAMES
                               ? specials[bar->paint]
                               : tw_catalog_name(&trace->catalog, bar->paint - TW_PAINT_NAMES);
        tw_buffer_print(&text, "%s%u:%s %g-%g", i ? ", " : "", bar->lane, name, bar->left,
                        bar->right);
        if (bar->is_sum)
            tw_buffer_print(&text, " %u/%u", bar->top, bar->bottom);
    }
    assert_string_equal((const char *)text.bytes, expected);
    tw_buffer_free(&text);
    tw_timeline_free(&timeline);
    tw_trace_close(trace);
    sample_free(&sample);
}

static const char nested[] = "0+a 100+b | 200+c 300-c | 505-b 1000-a";

TEST(each_level_has_a_lane_and_bars_have_exact_edges)
{
    assert_bars(nested, 3, (struct tw_window){0, 1000}, "2:c 20-30, 1:b 10-50.5, 0:a 0-100");
}

TEST(the_last_lane_shows_the_innermost)
{
    assert_bars(nested, 1, (struct tw_window){0, 1000},
                "0:a 0-10, 0:b 10-20, 0:c 20-30, 0:b 30-50.5, 0:a 50.5-100");
}

TEST(a_window_shows_what_began_before_it)
{
    assert_bars(nested, 3, (struct tw_window){250, 450}, "2:c 0-25, 0:a 0-100, 1:b 0-100");
}

TEST(gaps_holds_and_marks_have_bars)
{
    assert_bars("0+a 100~100 300!m 301!m 302!n 400?200 700-a", 2, (struct tw_window){0, 1000},
                "64:hold 10-20, 65:m 30-30, 65:n 30.2-30.2, 0:a 0-40, 0:gap 40-60");
}

TEST(dense_activities_share_columns_and_hide_no_long_one)
{
    struct tw_buffer script = {0};
    for (int time = 0; time < 8000; time += 4)
        tw_buffer_print(&script, "%d+a %d-a %d+b %d-b ", time, time + 1, time + 1, time + 4);
    tw_buffer_print(&script, "8000+rare 8200-rare 9000+blip 9000-blip");
    assert_bars((const char *)script.bytes, 1, (struct tw_window){0, 10000},
                "0:a 0-80 0/4, 0:b 0-80 4/16, 0:rare 80-82, 0:blip 90-90 0/16");
    tw_buffer_free(&script);
}

TEST(a_crowded_column_keeps_its_largest_and_its_gap)
{
    assert_bars("0+a 10-a 10+b 11-b 11+c 31-c 31+d 32-d 32+e 62-e 62+f 72-f 72+g 80-g 80?0", 1,
                (struct tw_window){0, 10000},
                "0:other 0-0.8 0/2, 0:gap 0-0.8 2/3, 0:a 0-0.8 3/4, 0:c 0-0.8 4/8, 0:e 0-0.8 8/14, "
                "0:f 0-0.8 14/16");
}

enum {
    USUAL = TW_PAINT_NAMES,
    BRIEF,
    RARE,
};

/* Of 10,000 rows, one in five is brief a quarter of the time. One has a rare bar, and one a gap. */
static void fill_mosaic(struct tw_mosaic *mosaic, bool is_backwards)
{
    assert_true(tw_mosaic_start(mosaic, 10000, 100, 200));
    for (size_t i = 0; i < 10000; i++) {
        const size_t row = is_backwards ? 9999 - i : i;
        const uint8_t parting = row % 5 == 0 ? 12 : 16;
        struct tw_bar bars[] = {
            {0, 200, USUAL, 0, 0, parting, true},
            {0, 200, BRIEF, 0, parting, 16, true},
            {50, row == 4321 ? 52 : 50, row == 4321 ? RARE : TW_PAINT_GAP, 0, 0,
             row == 4321 ? 16 : 1, row != 4321},
        };
        assert_true(tw_mosaic_add_row(
            mosaic, row, &(struct tw_bars){bars, .count = row == 4321 || row == 777 ? 3 : 2}));
    }
    assert_true(tw_mosaic_finish(mosaic));
}

TEST(a_mosaic_keeps_shares_gaps_and_rare_bars_in_any_order)
{
    struct tw_mosaic mosaic = {0};
    struct tw_mosaic backwards = {0};
    fill_mosaic(&mosaic, false);
    fill_mosaic(&backwards, true);
    assert_int_equal(mosaic.lines, 100);
    assert_memory_equal(mosaic.cells, backwards.cells, sizeof *mosaic.cells * 100 * 200);
    size_t counts[RARE + 1] = {0};
    for (size_t i = 0; i < mosaic.lines * mosaic.columns; i++) {
        assert_in_range(mosaic.cells[i], 0, RARE);
        counts[mosaic.cells[i]]++;
    }
    assert_in_range(counts[BRIEF], 950, 1050);
    assert_int_equal(counts[TW_PAINT_GAP], 1);
    assert_int_equal(mosaic.cells[7 * 200 + 50], TW_PAINT_GAP);
    assert_int_equal(mosaic.rare.count, 1);
    assert_int_equal(mosaic.rare.items[0].row, 4321);
    tw_mosaic_free(&mosaic);
    tw_mosaic_free(&backwards);
}

TEST(thinned_arrows_keep_the_slowest_and_the_lonely)
{
    struct tw_arrows arrows = {.ruler = tw_ruler_of((struct tw_window){0, 1000000}, 700),
                               .rows = 2};
    for (int64_t time = 0; time < 100000; time++)
        tw_arrows_offer(&arrows, (struct tw_arrow){time, time + (time == 54321 ? 50 : 10), 0, 1});
    tw_arrows_offer(&arrows, (struct tw_arrow){900000, 900001, 0, 1});
    tw_arrows_offer(&arrows, (struct tw_arrow){2000000, 2000001, 0, 1});
    tw_arrows_finish(&arrows);
    assert_int_equal(arrows.offered, 100001);
    assert_in_range(arrows.count, 3, 20);
    assert_int_equal(arrows.items[0].sent, 900000);
    assert_int_equal(arrows.items[arrows.count - 1].sent, 54321);
}

static struct sample sample_from_text(const char *text)
{
    return sample_from_bytes(text, strlen(text));
}

TEST(a_counter_holds_its_value_up_to_a_gap_and_keeps_its_peaks)
{
    struct sample sample = sample_from_text(
        "time_ns,location,kind,name,value,parameters\n"
        "0,a,counter,n,2,\n150,a,counter,n,90,\n151,a,counter,n,4,\n300,a,gap,,,duration_ns=100\n"
        "400,a,counter,n,7,\n500,a,mark,end,,\n200,b,counter,n,10,\n250,b,mark,end,,\n");
    struct tw_pass pass = {.trace = sample_open(&sample)};
    struct tw_curves curves = {.ruler = tw_ruler_of((struct tw_window){0, 500}, 5)};
    struct tw_error error;
    assert_true(tw_curves_choose(&curves, pass.trace, &error) &&
                tw_curves_start(&curves, &pass, &error) && tw_pass_run(&pass, &error));
    struct tw_buffer text = {0};
    for (size_t i = 0; i < 5; i++) {
        const struct tw_curve_column *column = &curves.items[0].columns[i];
        if (column->weight > 0)
            tw_buffer_print(&text, "%g<%.3g<%g", column->least, column->weighted / column->weight,
                            column->most);
        tw_buffer_print(&text, "|");
    }
    assert_string_equal(tw_printed(&text), "2<2<2|2<3.86<90|4<6<10||7<7<7|");
    tw_buffer_free(&text);
    tw_curves_free(&curves);
    tw_trace_close(pass.trace);
    sample_free(&sample);
}

static void assert_no_identifier_of(const char *svg, const char *other)
{
    assert_non_null(strstr(svg, " id=\""));
    for (const char *at = svg; (at = strstr(at, " id=\"")) != NULL; at++) {
        char attribute[100];
        snprintf(attribute, sizeof attribute, "%.*s", (int)strcspn(at + 5, "\"") + 6, at);
        assert_null(strstr(other, attribute));
    }
    for (const char *at = svg; (at = strstr(at, "href=\"#")) != NULL; at++) {
        char attribute[100];
        snprintf(attribute, sizeof attribute, " id=\"%.*s\"", (int)strcspn(at + 7, "\""), at + 7);
        assert_non_null(strstr(svg, attribute));
    }
}

TEST(charts_share_a_pass_a_replay_and_a_page)
{
    struct sample sample = sample_from_bytes(NULL, 0);
    plot_write("@0 0..300:work 300..310:MPI_Send/send:0,1 @1 100..310:MPI_Recv/receive:0,1",
               sample.descriptor);
    struct tw_pass pass = {.trace = sample_open(&sample)};
    struct tw_buffer svgs[2] = {0};
    struct tw_error error;
    const struct tw_gantt_settings settings = {
        {.svg = &svgs[0], .window = TW_WHOLE_TRACE}, .shows_waits = true, .is_fed = true};
    struct tw_gantt *gantt = tw_gantt_start(&pass, &settings, &error);
    struct tw_profile_chart *flame = tw_profile_chart_start(
        &pass,
        &(struct tw_profile_chart_settings){.chart = {.svg = &svgs[1], .window = TW_WHOLE_TRACE}},
        &error);
    assert_true(gantt && flame);
    struct tw_waits *waits = tw_waits_start(
        &pass, &(struct tw_waits_settings){TW_WHOLE_TRACE, .listener = tw_gantt_listener(gantt)},
        &error);
    assert_true(waits && tw_pass_run(&pass, &error) && tw_waits_finish(waits, &error));
    assert_true(tw_gantt_draw(gantt, &error) && tw_profile_chart_draw(flame, &error));
    assert_contains(tw_printed(&svgs[0]), "Late sender 200 ns");
    for (size_t i = 0; i < 2; i++) {
        assert_memory_equal(svgs[i].bytes, "<svg", 4);
        assert_no_identifier_of(tw_printed(&svgs[i]), tw_printed(&svgs[1 - i]));
    }
    tw_buffer_free(&svgs[0]);
    tw_buffer_free(&svgs[1]);
    tw_waits_free(waits);
    tw_profile_chart_free(flame);
    tw_gantt_free(gantt);
    tw_trace_close(pass.trace);
    sample_free(&sample);
}

RUN_TESTS(CASE(each_level_has_a_lane_and_bars_have_exact_edges),
          CASE(the_last_lane_shows_the_innermost), CASE(a_window_shows_what_began_before_it),
          CASE(gaps_holds_and_marks_have_bars),
          CASE(dense_activities_share_columns_and_hide_no_long_one),
          CASE(a_crowded_column_keeps_its_largest_and_its_gap),
          CASE(a_mosaic_keeps_shares_gaps_and_rare_bars_in_any_order),
          CASE(thinned_arrows_keep_the_slowest_and_the_lonely),
          CASE(a_counter_holds_its_value_up_to_a_gap_and_keeps_its_peaks),
          CASE(charts_share_a_pass_a_replay_and_a_page))
