/* Parts and the flight recorder's files: each is a whole trace, and together they are the run. */
#include "analysis/statistics/stats.h"
#include "base/file.h"
#include "tdl/copy/select.h"
#include "tests/support/sample.h"
#include "tests/support/stored.h"
#include "tests/support/test.h"

#include <unistd.h>

#define MS ((int64_t)STORED_STEP_NS)

static struct tw_error error;

static void record(struct tw_store_settings settings, int steps)
{
    struct tw_store *store = stored_start(settings);
    stored_run(store, 0, steps);
    stored_finish(store, steps);
}

/* It closes the trace, which must be complete. */
static struct tw_activity figures_of(struct tw_trace *trace, const char *name)
{
    struct tw_stats stats;
    struct tw_activity found = {0};
    assert_true(tw_stats_compute(&stats, trace, &error));
    for (size_t i = 0; i < stats.activities.count; i++) {
        const struct tw_activity *activity = &stats.activities.items[i];
        assert_int_equal(activity->stray_ends + activity->unfinished, 0);
        found = strcmp(activity->name, name) == 0 ? *activity : found;
    }
    tw_stats_free(&stats);
    assert_false(tw_trace_warning(trace, &error));
    tw_trace_close(trace);
    return found;
}

static struct tw_trace *open_part(size_t number)
{
    char path[48];
    snprintf(path, sizeof path, "run.%04zu.twt", number);
    return stored_open(path, NULL);
}

TEST(parts_add_up_to_the_run)
{
    static const char *const names[] = {"main", "wait", "phase", "work"};
    record((struct tw_store_settings){.rotate_ns = 3 * MS}, 20);
    assert_int_equal(stored_count("*"), 7);
    stored_require_same(stored_open("run.{0007,000[1-6]}.twt", NULL), stored_reference(20));
    for (size_t i = 0; i < TW_COUNT(names); i++) {
        struct tw_activity rest = figures_of(stored_reference(20), names[i]);
        for (size_t part = 1; part <= 7; part++) {
            const struct tw_activity own = figures_of(open_part(part), names[i]);
            rest.count -= own.count;
            rest.inclusive -= own.inclusive;
            rest.exclusive -= own.exclusive;
        }
        assert_true(rest.count == 0 && rest.inclusive == 0 && rest.exclusive == 0);
    }
    const struct tw_activity wait = figures_of(stored_open("run.000[3-5].twt", NULL), "wait");
    assert_true(wait.count == 0 && wait.inclusive == (tw_wide)9 * MS);
}

TEST(a_window_in_a_part_begins_nothing_again)
{
    record((struct tw_store_settings){.rotate_ns = 4 * MS}, 12);
    const struct tw_selection selection = {.window = {10 * MS + 1, 11 * MS}};
    struct tw_trace *trace = tw_trace_select(open_part(3), &selection, &error);
    assert_true(trace->lacks_start && trace->lacks_end);
    char *listing = sample_listing(trace, (struct tw_window){0, 8 * MS});
    assert_string_equal(listing,
                        "0:8000000^main 0:8000000^wait 1:8000000^main 1:8000000^phase "
                        "2:8000000^main 2:8000000^phase 3:8000000^main 3:8000000^phase");
    free(listing);
    tw_trace_close(trace);
}

TEST(a_record_may_come_after_its_part)
{
    struct tw_store *store = stored_start((struct tw_store_settings){.rotate_ns = 3 * MS});
    stored_run(store, 0, 10);
    tw_trace_writer_append(tw_store_writer(store),
                           &(struct tw_event){.time = 2 * MS + 5, .point = 1, .kind = TW_KIND_END});
    stored_finish(store, 10);
    assert_true(figures_of(stored_open("run.*", NULL), "wait").inclusive == 5);
    assert_int_equal(figures_of(stored_open("run.000[2-4].twt", NULL), "wait").count, 0);
    assert_int_equal(figures_of(open_part(4), "wait").count, 0);
}

TEST(a_missing_or_cut_part_is_a_gap_of_known_size)
{
    record((struct tw_store_settings){.rotate_bytes = 12000}, 20);
    struct tw_trace *trace = stored_reference(20);
    const uint64_t events = tw_trace_totals(trace).events;
    tw_trace_close(trace);
    assert_int_equal(truncate("run.0004.twt", (off_t)stored_bytes("run.0004.twt") / 2), 0);
    for (int is_missing = 0; is_missing < 2; is_missing++) {
        trace = stored_open("run.*", NULL);
        free(sample_listing(trace, TW_WHOLE_TRACE));
        const struct tw_totals totals = tw_trace_totals(trace);
        assert_true(totals.lost > 0 && !totals.damaged);
        assert_int_equal(totals.events + totals.lost, events);
        assert_true(tw_trace_warning(trace, &error));
        tw_trace_close(trace);
        unlink("run.0002.twt");
    }
    assert_contains(error.text, "part 2 is missing; it has ");
}

TEST(a_size_asks_for_its_flush)
{
    struct tw_store *store = stored_start((struct tw_store_settings){.rotate_bytes = 40000});
    for (int step = 0; step < 50; step++) {
        stored_append_step(tw_store_writer(store), step);
        assert_true(!tw_store_wants_flush(store) || tw_store_flush(store, (step + 1) * MS, &error));
    }
    stored_finish(store, 50);
    assert_in_range(stored_bytes("run.0003.twt"), 40000, 50000);
}

TEST(only_the_newest_are_kept)
{
    for (uint64_t kept = 1; kept <= 3; kept++) {
        struct tw_store *store = stored_start(
            (struct tw_store_settings){.replace = true, .rotate_ns = 2 * MS, .files_kept = kept});
        struct tw_buffer saved = stored_save(store);
        stored_run(store, 0, 9);
        assert_true(stored_count("run.000[1-5].twt*") >= 5);
        tw_store_free(store);
        store = stored_reopen(&saved, "run.twt", &error);
        assert_non_null(store);
        for (int step = 0; step < 20; step++) {
            stored_run(store, step, step + 1);
            tw_buffer_free(&saved);
            saved = stored_save(store);
        }
        assert_in_range(stored_count("*"), kept, kept + 1);
        stored_finish(store, 20);
        tw_buffer_free(&saved);
        assert_int_equal(stored_count("*"), kept);
        assert_true(figures_of(stored_open("*", NULL), "wait").inclusive ==
                    (tw_wide)(kept - 1) * 2 * MS);
    }
}

TEST(a_part_that_is_closed_is_never_needed_again)
{
    struct tw_store *store = stored_start((struct tw_store_settings){.rotate_ns = 2 * MS});
    stored_run(store, 0, 1);
    struct tw_buffer saved = stored_save(store);
    stored_run(store, 1, 3);
    struct tw_trace *trace = open_part(1);
    assert_false(trace->ended);
    tw_trace_close(trace);
    tw_buffer_free(&saved);
    saved = stored_save(store);
    tw_store_free(store);
    assert_int_equal(rename("run.0001.twt", "archived.twt"), 0);
    store = stored_reopen(&saved, "run.twt", &error);
    assert_non_null(store);
    stored_run(store, 3, 6);
    stored_finish(store, 6);
    assert_int_equal(figures_of(stored_open("archived.twt", NULL), "main").count, 3);
    stored_require_same(stored_open("*", NULL), stored_reference(6));
    tw_buffer_free(&saved);
}

TEST(other_files_are_neither_overwritten_nor_mixed_in)
{
    struct tw_store_settings settings = {.path = "run.twt", .rotate_ns = MS, .files_kept = 9};
    record(settings, 10);
    assert_null(tw_store_open(&settings, &error));
    assert_contains(error.text, "run.0003.twt exists; choose another name");
    settings.replace = true;
    settings.files_kept = 2;
    struct tw_store *store = stored_start(settings);
    assert_true(tw_store_end(store, TW_STORE_DISCARD, &error));
    tw_store_free(store);
    assert_int_equal(stored_count("*"), 9);

    store = stored_start(settings);
    assert_int_equal(link("run.0009.twt", "run.0002.twt"), 0);
    const uint64_t bytes = stored_bytes("run.0002.twt");
    stored_run(store, 0, 4);
    assert_contains(tw_store_next_news(store), "run.0002.twt has appeared");
    stored_finish(store, 4);
    assert_int_equal(stored_count("*"), 3);
    assert_int_equal(stored_bytes("run.0002.twt"), bytes);
    assert_null(stored_open("run.*", &error));
    assert_contains(error.text, "are named like parts of one recording, but are of two");
    assert_null(stored_open("run.{0005,0005}.twt", &error));
    assert_contains(error.text, "the same part");
}

TEST(the_parts_of_two_recordings_merge_as_two_traces)
{
    record((struct tw_store_settings){.path = "a.twt", .rotate_ns = 2 * MS}, 7);
    record((struct tw_store_settings){.path = "b.twt", .rotate_ns = 3 * MS}, 7);
    assert_int_equal(figures_of(stored_open("*", NULL), "main").count, 8);
}

/* Its events are those of the whole run in that window. It closes the trace. */
static void assert_stretch(struct tw_trace *trace, int steps, int64_t from, int64_t to)
{
    struct tw_trace *whole = stored_reference(steps);
    char *found = sample_listing(trace, (struct tw_window){from + 1, to - 1});
    char *expected = sample_listing(whole, (struct tw_window){from + 1, to - 1});
    assert_true(*found && strcmp(found, expected) == 0);
    free(found);
    free(expected);
    tw_trace_close(whole);
    assert_int_equal(trace->first_time, from);
    assert_int_equal(trace->last_time, to);
    const struct tw_activity wait = figures_of(trace, "wait");
    assert_true(wait.count == 0 && wait.inclusive == to - from);
}

static const char *property(const struct tw_trace *trace, const char *key)
{
    const char *value = tw_catalog_property(&trace->catalog, key);
    return value ? value : "";
}

static int64_t fired_at(const struct tw_trace *trace)
{
    return strtoll(property(trace, "fired_at_ns"), NULL, 10);
}

TEST(a_trigger_saves_what_led_up_to_it)
{
    record((struct tw_store_settings){.last_ns = 3 * MS + MS / 5,
                                      .trigger = "parameter.step == 12 and location == 'thread 2'"},
           30);
    assert_int_equal(stored_count("*"), 2);
    struct tw_trace *trace = open_part(1);
    assert_string_equal(property(trace, "fired_by"), "mark late on thread 2");
    assert_string_equal(property(trace, "shortened"), "");
    assert_in_range(fired_at(trace), 12 * MS, 13 * MS);
    assert_stretch(trace, 30, fired_at(trace) - 3 * MS - MS / 5, 13 * MS);
    assert_stretch(stored_open("run.twt", NULL), 30, 27 * MS - MS / 5, 30 * MS);
}

TEST(a_duration_fires_at_its_end_and_a_burst_shares_a_file)
{
    record((struct tw_store_settings){.last_ns = 2 * MS,
                                      .trigger = "begin(\"phase\") and duration > 5ms"},
           30);
    assert_int_equal(stored_count("run.*.twt"), 2);
    struct tw_trace *trace = open_part(1);
    assert_string_equal(property(trace, "firings"), "2");
    assert_stretch(trace, 30, fired_at(trace) - 2 * MS, 7 * MS);
    trace = open_part(2);
    assert_string_equal(property(trace, "firings"), "9");
    assert_in_range(fired_at(trace), 13 * MS, 14 * MS);
    assert_stretch(trace, 30, fired_at(trace) - 2 * MS, 30 * MS);
}

static void mark_each_second(struct tw_store *store, int count)
{
    stored_run(store, 0, 1);
    for (int64_t time = 1000 * MS; time <= 1000 * MS * count; time += 1000 * MS) {
        tw_trace_writer_append(tw_store_writer(store),
                               &(struct tw_event){.time = time, .kind = TW_KIND_MARK});
        assert_true(tw_store_flush(store, time, &error));
    }
    stored_finish(store, 1000 * count);
}

TEST(a_trigger_that_never_rests_does_not_fill_the_disk)
{
    struct tw_store_settings settings = {.replace = true, .last_ns = MS, .trigger = "mark"};
    mark_each_second(stored_start(settings), 120);
    assert_int_equal(stored_count("run.*.twt"), 100);
    settings.files_kept = 2;
    mark_each_second(stored_start(settings), 120);
    assert_int_equal(stored_count("*"), 3);
    assert_int_equal(stored_count("run.{0119,0120}.twt"), 2);
    settings.files_kept = 0;
    settings.bytes_max = 65536;
    mark_each_second(stored_start(settings), 120);
    assert_in_range(stored_bytes("*"), 30000, 65536);
}

TEST(a_save_waits_for_the_horizon_but_not_for_ever)
{
    struct tw_store *store =
        stored_start((struct tw_store_settings){.last_ns = MS, .trigger = "\"wait\""});
    stored_run(store, 0, 2);
    stored_append_step(tw_store_writer(store), 2);
    assert_true(tw_store_flush(store, 2 * MS - 1, &error));
    assert_int_equal(stored_count("run.*.twt"), 0);
    while (!tw_store_next_news(store)) {
        usleep(20000);
        assert_true(tw_store_flush(store, 2 * MS - 1, &error));
    }
    struct tw_trace *trace = open_part(1);
    assert_true(tw_trace_warning(trace, &error));
    assert_contains(error.text, "some locations had not reported yet");
    tw_trace_close(trace);
    tw_store_free(store);
}

TEST(a_request_saves_what_led_up_to_a_hang)
{
    struct tw_store *store = stored_start((struct tw_store_settings){.last_ns = 2 * MS});
    stored_run(store, 0, 10);
    assert_true(tw_store_flush(store, 5000 * MS, &error));
    assert_true(tw_store_trigger(store, &error) && tw_store_flush(store, 6000 * MS, &error));
    assert_string_equal(tw_store_next_news(store), "saved run.0001.twt: a request");
    struct tw_trace *trace = open_part(1);
    const int64_t from = fired_at(trace) - 2 * MS;
    assert_in_range(from, 7 * MS, 8 * MS);
    assert_true(tw_trace_totals(trace).events > UINT64_C(3) * 4 * STORED_CALLS);
    assert_true(figures_of(trace, "wait").inclusive == 6000 * MS - from);
    assert_true(tw_store_end(store, TW_STORE_KEEP, &error));
    tw_store_free(store);
    trace = stored_open("run.twt", NULL);
    assert_true(tw_trace_totals(trace).events > 0 && !tw_trace_totals(trace).complete);
    tw_trace_close(trace);
}

TEST(a_stretch_that_does_not_fit_says_so)
{
    record((struct tw_store_settings){.last_ns = 1000 * MS, .last_bytes = 50000}, 40);
    assert_in_range(stored_bytes("run.twt"), 30000, 55000);
    struct tw_trace *trace = stored_open("run.twt", NULL);
    assert_contains(property(trace, "shortened"), "did not fit into 48.8 KiB");
    assert_stretch(trace, 40, trace->first_time, 40 * MS);
}

TEST(a_bad_trigger_is_refused_before_any_file_is_made)
{
    struct tw_store_settings settings = {.path = "run.twt", .last_ns = MS, .trigger = "duration >"};
    assert_null(tw_store_open(&settings, &error));
    assert_contains(error.text, "--trigger: 1:11");
    settings.trigger = "duraton > 5ms";
    assert_null(tw_store_open(&settings, &error));
    assert_contains(error.text, "did you mean 'duration'?");
    assert_int_equal(stored_count("*"), 0);
}

RUN_TESTS(IN_FOLDER(parts_add_up_to_the_run), IN_FOLDER(a_window_in_a_part_begins_nothing_again),
          IN_FOLDER(a_record_may_come_after_its_part),
          IN_FOLDER(a_missing_or_cut_part_is_a_gap_of_known_size),
          IN_FOLDER(a_size_asks_for_its_flush), IN_FOLDER(only_the_newest_are_kept),
          IN_FOLDER(a_part_that_is_closed_is_never_needed_again),
          IN_FOLDER(other_files_are_neither_overwritten_nor_mixed_in),
          IN_FOLDER(the_parts_of_two_recordings_merge_as_two_traces),
          IN_FOLDER(a_trigger_saves_what_led_up_to_it),
          IN_FOLDER(a_duration_fires_at_its_end_and_a_burst_shares_a_file),
          IN_FOLDER(a_trigger_that_never_rests_does_not_fill_the_disk),
          IN_FOLDER(a_save_waits_for_the_horizon_but_not_for_ever),
          IN_FOLDER(a_request_saves_what_led_up_to_a_hang),
          IN_FOLDER(a_stretch_that_does_not_fit_says_so),
          IN_FOLDER(a_bad_trigger_is_refused_before_any_file_is_made))
