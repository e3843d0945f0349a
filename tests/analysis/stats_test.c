#include "analysis/statistics/stats.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

#include <inttypes.h>

/* Each activity as "NAME COUNT INCLUSIVE EXCLUSIVE", with its flags. */
static void assert_once(const char *script, const char *expected)
{
    struct sample sample = sample_from_script(NULL, script);
    struct tw_trace *trace = sample_open(&sample);
    struct tw_stats stats;
    assert_true(tw_stats_compute(&stats, trace, &(struct tw_error){0}));
    struct tw_buffer text = {0};
    for (size_t i = 0; i < stats.activities.count; i++) {
        const struct tw_activity *a = &stats.activities.items[i];
        tw_buffer_print(&text, "%s%s %" PRIu64 " %d %d%s%s%s", i ? ", " : "", a->name, a->count,
                        (int)a->inclusive, (int)a->exclusive, a->unfinished ? " unfinished" : "",
                        a->stray_ends ? " stray" : "", a->near_gap ? " gap" : "");
        if (a->held)
            tw_buffer_print(&text, " held %d", (int)a->held);
        if (a->whole_count > 1)
            tw_buffer_print(&text, " %d..%d", (int)a->shortest, (int)a->longest);
    }
    assert_string_equal((const char *)text.bytes, expected);
    tw_buffer_free(&text);
    tw_stats_free(&stats);
    tw_trace_close(trace);
    sample_free(&sample);
}

/* Also with each record in a chunk of its own. */
static void assert_stats(const char *script, const char *expected)
{
    assert_once(script, expected);
    struct tw_buffer split = {0};
    for (; *script; script++)
        tw_buffer_print(&split, *script == ' ' ? " |%c" : "%c", *script);
    assert_once((const char *)split.bytes, expected);
    tw_buffer_free(&split);
}

TEST(nested_activities_share_out_their_time)
{
    assert_stats(
        "0+job 0+step 0+load 20-load 30+solve 50+pack 80-pack 80-solve 80-step 90+step "
        "150-step 150-job",
        "job 1 150 10, step 2 140 70 60..80, solve 1 50 20, pack 1 30 30, load 1 20 20");
}

TEST(recursion_counts_the_outermost_instance)
{
    assert_stats("0+f 10+g 20+f 25+f 27-f 30-f 40-g 100-f", "f 3 100 80 2..100, g 1 30 20");
}

TEST(locations_add_up)
{
    assert_stats("0+work 10-work @1 5+work 25-work", "work 2 30 30 10..20");
}

TEST(marked_activities_may_overlap_functions)
{
    assert_stats("0+start 1+phase 2-start 10+stop 13-phase 14-stop",
                 "phase 1 12 9, stop 1 4 4, start 1 2 1");
}

TEST(what_is_open_at_the_end_is_closed_and_marked)
{
    assert_stats("0+main 5+quit 9$ @1 2+idle 4!m",
                 "main 1 9 5 unfinished, quit 1 4 4 unfinished, "
                 "idle 1 2 2 unfinished, m 0 0 0");
}

TEST(an_inherited_activity_is_timed_but_not_counted)
{
    assert_stats("0+main 10-main @1 4^main 5+child 6-child 7-main", "main 1 13 12, child 1 1 1");
}

TEST(a_gap_ends_what_is_open_and_marks_its_location)
{
    assert_stats("0+main 2+f 5?10 16-f 17+f 19-f 30-main @1 0+g 1-g",
                 "f 2 5 5 gap, main 1 5 2 gap, g 1 1 1");
}

TEST(stray_ends_and_holds_are_told)
{
    assert_stats("0+a 1-typo 2~6 10-a", "a 1 10 10 held 6, typo 0 0 0 stray");
}

TEST(threads_get_the_same_sums)
{
    struct tw_buffer script = {0};
    tw_buffer_print(&script, "0+main");
    for (int i = 0; i < 500; i++)
        tw_buffer_print(&script, " %d+f %d-f", 10 * i, 10 * i + 1 + i % 2);
    tw_buffer_print(&script, " 5000-main");
    assert_stats((const char *)script.bytes, "main 1 5000 4250, f 500 750 750 1..2");
    tw_buffer_free(&script);
}

RUN_TESTS(CASE(nested_activities_share_out_their_time),
          CASE(recursion_counts_the_outermost_instance), CASE(locations_add_up),
          CASE(marked_activities_may_overlap_functions),
          CASE(what_is_open_at_the_end_is_closed_and_marked),
          CASE(an_inherited_activity_is_timed_but_not_counted),
          CASE(a_gap_ends_what_is_open_and_marks_its_location), CASE(stray_ends_and_holds_are_told),
          CASE(threads_get_the_same_sums))
