#include "analysis/charts/timeline.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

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

RUN_TESTS(CASE(each_level_has_a_lane_and_bars_have_exact_edges),
          CASE(the_last_lane_shows_the_innermost), CASE(a_window_shows_what_began_before_it),
          CASE(gaps_holds_and_marks_have_bars),
          CASE(dense_activities_share_columns_and_hide_no_long_one))
