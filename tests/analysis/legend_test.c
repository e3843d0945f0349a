#include "analysis/charts/legend.h"
#include "analysis/charts/timeline.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

static void choose(struct tw_legend *legend, struct tw_trace *trace, struct tw_window window)
{
    struct tw_timeline timeline = {.ruler = tw_ruler_of(window, 100), .lanes = 1};
    struct tw_pass pass = {.trace = trace};
    struct tw_error error;
    assert_true(tw_timeline_start(&timeline, &pass, &error) && tw_pass_run(&pass, &error));
    assert_true(tw_legend_choose(legend, &timeline.usages, &trace->catalog, &error));
    tw_timeline_free(&timeline);
}

/* Activity n has the nth letter for its name, and lasts n + 1 from 100 n on. */
static struct sample activities(int count)
{
    struct tw_buffer script = {0};
    for (int n = 0; n < count; n++)
        tw_buffer_print(&script, "%d+%c %d-%c ", 100 * n, 'a' + n, 101 * n + 1, 'a' + n);
    const struct sample sample = sample_from_script(NULL, (const char *)script.bytes);
    tw_buffer_free(&script);
    return sample;
}

TEST(names_have_colours_of_their_own_and_keep_them_in_every_window)
{
    struct sample sample = activities(10);
    struct tw_trace *trace = sample_open(&sample);
    struct tw_legend whole;
    choose(&whole, trace, (struct tw_window){0, 1000});
    assert_int_equal(whole.count, 10);
    for (int64_t n = 0; n < 10; n++) {
        struct tw_legend part;
        choose(&part, trace, (struct tw_window){100 * n, 100 * n + 50});
        assert_int_equal(part.count, 1);
        assert_int_equal(part.entries[0].colour, whole.entries[n].colour);
        for (int64_t other = 0; other < n; other++)
            assert_int_not_equal(whole.entries[n].colour, whole.entries[other].colour);
    }
    tw_trace_close(trace);
    sample_free(&sample);
}

TEST(the_smallest_activities_share_a_grey)
{
    struct sample sample = activities(12);
    struct tw_trace *trace = sample_open(&sample);
    struct tw_legend legend;
    choose(&legend, trace, (struct tw_window){0, 1200});
    assert_string_equal(legend.entries[0].label, "c");
    assert_string_equal(legend.entries[tw_legend_find(&legend, TW_PAINT_NAMES + 1)].label,
                        "others");
    tw_trace_close(trace);
    sample_free(&sample);
}

RUN_TESTS(CASE(names_have_colours_of_their_own_and_keep_them_in_every_window),
          CASE(the_smallest_activities_share_a_grey))
