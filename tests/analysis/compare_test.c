#include "analysis/compare/compare.h"
#include "base/random.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

#include <math.h>

static struct tw_error error;

static struct tw_runs_compared comparison_for(struct tw_compare_wishes wishes)
{
    struct tw_runs_compared comparison = {0};
    assert_true(tw_compare_settings_read(&comparison.settings, &wishes, &error));
    return comparison;
}

static void add_script(struct tw_runs_compared *comparison, enum tw_side side, const char *script)
{
    struct sample sample = sample_from_script(NULL, script);
    struct tw_trace *trace = sample_open(&sample);
    assert_true(tw_compare_add_run(comparison, side, trace, &error));
    tw_trace_close(trace);
    sample_free(&sample);
}

/* Twelve uniform numbers add up to nearly a normal one, of deviation 1. */
static double draw_normal(struct tw_random *random)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)tw_random_between(random, 0, 1000000) / 1e6;
    return sum;
}

struct program {
    int runs;
    int activities;
    int instances;
    double time; /* of an instance, in milliseconds */
    double deviation;
    double first_factor; /* by which its first activity is longer, less one */
};

static void add_runs(struct tw_runs_compared *comparison, enum tw_side side, struct program program,
                     struct tw_random *random)
{
    for (int run = 0; run < program.runs; run++) {
        struct tw_buffer script = {0};
        long long now = 0;
        for (int i = 0; i < program.activities * program.instances; i++) {
            const int name = i % program.activities;
            const double time = program.time * (1 + (name == 0) * program.first_factor);
            tw_buffer_print(&script, "%lld+a%d ", now, name);
            now += llround(1e6 * (time + program.deviation * draw_normal(random)));
            tw_buffer_print(&script, "%lld-a%d ", now, name);
        }
        add_script(comparison, side, (const char *)script.bytes);
        tw_buffer_free(&script);
    }
}

/* Each activity is a trial of its own, and since none is judged, no interval is widened. The bounds
 * are about three standard errors from 95 %. */
static void assert_coverage(struct program before, struct program after)
{
    struct tw_random random = {11};
    struct tw_runs_compared comparison = comparison_for((struct tw_compare_wishes){.except = "*"});
    before.activities = after.activities = 1500;
    add_runs(&comparison, TW_BEFORE, before, &random);
    add_runs(&comparison, TW_AFTER, after, &random);
    assert_true(tw_compare_finish(&comparison, &error));
    const double change = after.time / before.time - 1;
    const double difference_ns = 1e6 * (after.time - before.time) * before.instances;
    unsigned changes = 0;
    unsigned differences = 0;
    for (size_t i = 1; i < comparison.rows.count; i++) {
        const struct tw_change *found = &comparison.rows.items[i].figures[TW_FIGURE_INCLUSIVE];
        changes += found->range.lower <= change && change <= found->range.upper;
        differences +=
            found->difference.lower <= difference_ns && difference_ns <= found->difference.upper;
    }
    assert_in_range(changes, 1398, 1455);
    assert_in_range(differences, 1398, 1455);
    tw_compare_free(&comparison);
}

TEST(intervals_cover_the_truth_as_often_as_stated)
{
    assert_coverage((struct program){6, 0, 1, 100, 8, 0}, (struct program){5, 0, 1, 130, 3, 0});
    assert_coverage((struct program){5, 0, 1, 100, 4, 0}, (struct program){1, 0, 1, 110, 4, 0});
    assert_coverage((struct program){1, 0, 8, 100, 9, 0}, (struct program){1, 0, 8, 90, 5, 0});
}

static unsigned count_verdicts(const char *threshold, double factor, enum tw_verdict verdict)
{
    struct tw_random random = {3};
    unsigned count = 0;
    for (int trial = 0; trial < 20; trial++) {
        struct tw_runs_compared comparison =
            comparison_for((struct tw_compare_wishes){.threshold = threshold});
        add_runs(&comparison, TW_BEFORE, (struct program){5, 30, 1, 100, 1, 0}, &random);
        add_runs(&comparison, TW_AFTER, (struct program){5, 30, 1, 100, 1, factor}, &random);
        assert_true(tw_compare_finish(&comparison, &error));
        count += comparison.verdict == verdict;
        tw_compare_free(&comparison);
    }
    return count;
}

/* With no allowance for its 31 rows, the last would fail more than half the time. */
TEST(a_planted_regression_fails_and_an_unchanged_program_does_not)
{
    assert_int_equal(count_verdicts("5%", 0.15, TW_FAILS), 20);
    assert_int_equal(count_verdicts("5%", 0, TW_HOLDS), 20);
    assert_in_range(count_verdicts("0%", 0, TW_FAILS), 0, 3);
}

/* Two samples of equal size and variance have 2 n - 2 degrees, and t(0.975, 8) is 2.306. */
TEST(the_difference_is_that_of_the_tables)
{
    const struct tw_estimate before = {.value = 10, .variance = 0.5, .freedom = 4, .error = 0.25};
    const struct tw_estimate after = {.value = 14, .variance = 0.5, .freedom = 4};
    const struct tw_range range = tw_difference_range(&before, &after, 0.025);
    assert_true(fabs(range.lower - (4 - 2.306 - 0.25)) < 1e-3);
    assert_true(fabs(range.upper - (4 + 2.306 + 0.25)) < 1e-3);
}

static enum tw_verdict judge(const char *before, const char *after)
{
    struct tw_runs_compared comparison =
        comparison_for((struct tw_compare_wishes){.threshold = "5%", .only = "f"});
    add_script(&comparison, TW_BEFORE, before);
    add_script(&comparison, TW_AFTER, after);
    assert_true(tw_compare_finish(&comparison, &error));
    const enum tw_verdict verdict = comparison.verdict;
    tw_compare_free(&comparison);
    return verdict;
}

TEST(a_gap_can_only_hide_time)
{
    assert_int_equal(judge("0+f 10000-f", "0+f 10000-f 10001?5"), TW_UNDECIDED);
    assert_int_equal(judge("0+f 10000-f", "0+f 20000-f 20001?5"), TW_FAILS);
    assert_int_equal(judge("0+f 10000-f 10001?5", "0+f 20000-f"), TW_UNDECIDED);
    assert_int_equal(judge("0+f 10000-f 10001?5", "0+f 10000-f"), TW_HOLDS);
}

/* A sample's events are each within 6 ticks. */
TEST(the_clock_error_leaves_a_close_call_open)
{
    assert_int_equal(judge("0+f 1000-f", "0+f 1025-f"), TW_HOLDS);
    assert_int_equal(judge("0+f 1000-f", "0+f 1026-f"), TW_UNDECIDED);
    assert_int_equal(judge("0+f 1000-f", "0+f 1074-f"), TW_UNDECIDED);
    assert_int_equal(judge("0+f 1000-f", "0+f 1075-f"), TW_FAILS);
}

RUN_TESTS(CASE(intervals_cover_the_truth_as_often_as_stated),
          CASE(a_planted_regression_fails_and_an_unchanged_program_does_not),
          CASE(the_difference_is_that_of_the_tables), CASE(a_gap_can_only_hide_time),
          CASE(the_clock_error_leaves_a_close_call_open))
