/* What the numbers in stored files stand for. The sanitised build is enough. */
#include "aicos/points/tally.h"
#include "analysis/index/store.h"
#include "base/file.h"
#include "base/text.h"
#include "base/wire/notice.h"
#include "host/net/keys.h"
#include "tdl/open.h"
#include "tests/support/test.h"

#include <unistd.h>

/* It was written from docs/reference/trace-format.md alone, with none of the project's code. */
static struct tw_trace *open_sample(void)
{
    struct tw_trace *trace =
        tw_trace_open("tests/samples/version-1.all.twt", &(struct tw_error){0});
    assert_non_null(trace);
    return trace;
}

static const struct {
    const char *name;
    uint32_t role;
} points[] = {
    {"plain", TW_ROLE_PLAIN},
    {"span", TW_ROLE_SPAN},
    {"function", TW_ROLE_FUNCTION},
    {"counter", TW_ROLE_COUNTER},
    {"opening", TW_ROLE_OPENING},
    {"closing", TW_ROLE_CLOSING},
    {"running total", TW_ROLE_RUNNING_TOTAL},
    {"stage", TW_ROLE_STAGE},
    {"queued", TW_ROLE_QUEUED},
    {"outcome", TW_ROLE_OUTCOME},
    {"between", TW_ROLE_BETWEEN},
    {"mpi call", TW_ROLE_MPI_CALL},
    {"thread call", TW_ROLE_THREAD_CALL},
    {"openmp work", TW_ROLE_OPENMP_WORK},
    {"openmp wait", TW_ROLE_OPENMP_WAIT},
    {"file call", TW_ROLE_FILE_CALL},
    {"life", TW_ROLE_LIFE},
    {"preempted", TW_ROLE_PREEMPTED},
    {"blocked", TW_ROLE_BLOCKED},
    {"send", TW_ROLE_SEND},
    {"receive", TW_ROLE_RECEIVE},
    {"post", TW_ROLE_POST},
    {"probe", TW_ROLE_PROBE},
    {"complete", TW_ROLE_COMPLETE},
    {"collective", TW_ROLE_COLLECTIVE},
    {"thread create", TW_ROLE_THREAD_CREATE},
    {"thread begin", TW_ROLE_THREAD_BEGIN},
    {"thread end", TW_ROLE_THREAD_END},
    {"thread join", TW_ROLE_THREAD_JOIN},
    {"attempt", TW_ROLE_ATTEMPT},
    {"acquire", TW_ROLE_ACQUIRE},
    {"release", TW_ROLE_RELEASE},
    {"signal", TW_ROLE_SIGNAL},
    {"wake", TW_ROLE_WAKE},
    {"arrive", TW_ROLE_ARRIVE},
    {"leave", TW_ROLE_LEAVE},
    {"team fork", TW_ROLE_TEAM_FORK},
    {"team begin", TW_ROLE_TEAM_BEGIN},
    {"team barrier", TW_ROLE_TEAM_BARRIER},
    {"team end", TW_ROLE_TEAM_END},
    {"team join", TW_ROLE_TEAM_JOIN},
    {"task create", TW_ROLE_TASK_CREATE},
    {"task run", TW_ROLE_TASK_RUN},
    {"file", TW_ROLE_FILE},
};

TEST(every_role_keeps_its_number_and_its_values)
{
    struct tw_trace *trace = open_sample();
    assert_int_equal(trace->catalog.points.count, TW_COUNT(points));
    for (size_t i = 0; i < TW_COUNT(points); i++) {
        const struct tw_point *point = &trace->catalog.points.items[i];
        assert_string_equal(tw_catalog_name(&trace->catalog, point->name), points[i].name);
        assert_int_equal(point->role, points[i].role);
        if (tw_role_is_operation(point->role))
            assert_true(tw_text_starts_with(tw_role_parameters(point->role), point->parameters));
    }
    tw_trace_close(trace);
}

TEST(every_definition_is_read)
{
    struct tw_trace *trace = open_sample();
    const struct tw_catalog *catalog = &trace->catalog;
    const struct tw_location *location = catalog->locations.items;
    assert_string_equal(location->host, "pi1");
    assert_string_equal(location->port, "left.0");
    assert_true(location->pid == 4711 && location->thread_id == 4712 && location->span == 0xC3);
    assert_memory_equal(&location->cost, (&(struct tw_port_cost){2500, 1600, 300}),
                        sizeof location->cost);
    assert_true(location[0].rank == 0 && location[1].rank == -1 && location[1].process == 1);
    assert_memory_equal(catalog->ranks.items, (&(struct tw_rank){0, 2, 0}), sizeof(struct tw_rank));
    const struct tw_communicator *both = catalog->communicators.items;
    assert_true(both->job == 2 && both->size == 3 && both->first_group == 1);
    assert_memory_equal(both->members, ((int32_t[]){0, -1, 5}), 3 * sizeof(int32_t));
    assert_true(catalog->extent_from == -2000 && catalog->extent_to == 9000);

    static const enum tw_level levels[] = {TW_LEVEL_WORKFLOW, TW_LEVEL_REGION, TW_LEVEL_STEP,
                                           TW_LEVEL_APPLICATION};
    assert_int_equal(catalog->spans.count, TW_COUNT(levels));
    for (size_t i = 0; i < TW_COUNT(levels); i++)
        assert_int_equal(catalog->spans.items[i].level, levels[i]);
    const struct tw_span *step = &catalog->spans.items[2];
    assert_true(step->id == 0xB2 && step->parent == 0xB1 && step->unix_ns == 1700000000000000003);
    assert_true(step->workflow[0] == 0x4BF92F3577B34DA6 && step->workflow[1] == 0xA3CE929D0E0E4736);
    assert_string_equal(step->name, "solve");
    assert_string_equal(step->after, "mesh\nfetch\n");
    tw_trace_close(trace);
}

TEST(a_newer_kind_of_record_is_refused)
{
    static const char text[] =
        "tdl 1; record e in columns { k: u8 token { 11 novelty } means kind; }";
    struct tw_error error;
    assert_false(tw_description_parse(&(struct tw_description){0}, text, strlen(text), &error));
    assert_contains(error.text, "install a newer Tickwire");
}

/* The secret repeats the example of Z85's specification. */
TEST(keys_are_read_and_newer_ones_are_refused)
{
    struct tw_buffer text = {0};
    struct tw_keys keys;
    struct tw_error error;
    assert_true(tw_file_read("tests/samples/version-1.user.key", &text, &error));
    assert_true(tw_keys_parse("key", text.bytes, text.size, &keys, &error));
    assert_string_equal(keys.own.secret_key.text, "HelloWorldHelloWorldHelloWorldHelloWorld");
    assert_string_equal(keys.peer.text, "0000000000000000000000000000000000000000");
    *strchr((char *)text.bytes, '1') = '2';
    assert_false(tw_keys_parse("key", text.bytes, text.size, &keys, &error));
    assert_contains(error.text, "version 1 of keys; install a newer one");
    tw_buffer_free(&text);
}

/* An object or a static library keeps this, and a later release may link it. */
TEST(an_objects_tally_still_counts_for_its_rules)
{
    static const char text[] = "main\nloop 1 in main as Turn\ncall usleep in app.c\nrendr\n";
    static const char object[] =
        "tickwire-tally-1\n/app.points\n36c23596a6f48270 3 0 \n"
        "867182925a9e4d99 3 0 \ne12609028f7e122c 3 0 \n\n";
    struct tw_rules rules;
    struct tw_tally tally;
    assert_true(tw_rules_parse(&rules, "app.points", text, strlen(text), &(struct tw_error){0}));
    assert_true(tw_tally_start(&tally, &rules) && tw_tally_add(&tally, object, sizeof object));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(tally.of_rule[i].progress == TW_RULE_MATCHED, i < 3);
    tw_tally_free(&tally);
    tw_rules_free(&rules);
}

static bool has_index(struct tw_index_home home)
{
    struct tw_buffer directory = {0};
    struct tw_blob_store *store = tw_blob_store_open(home, "index", &directory);
    const bool is_there = store != NULL;
    tw_blob_store_release(store);
    tw_buffer_free(&directory);
    return is_there;
}

TEST(an_index_of_another_version_counts_as_none)
{
    char folder[] = "/tmp/tickwire-index-XXXXXX";
    char path[sizeof folder + sizeof "/index"];
    const struct tw_index_home home = {mkdtemp(folder), 7};
    struct tw_buffer bytes = {0};
    struct tw_error error;
    snprintf(path, sizeof path, "%s/index", folder);
    tw_buffer_print(&bytes, "a directory");
    struct tw_blob_store *store = tw_blob_store_new(home, "index", &error);
    assert_true(tw_blob_store_commit(store, &bytes, &error));
    tw_blob_store_release(store);
    assert_true(has_index(home));

    bytes.size = 0;
    assert_true(tw_file_read(path, &bytes, &error));
    char *magic = memmem(bytes.bytes, bytes.size, "TWINDEX", strlen("TWINDEX"));
    assert_non_null(magic);
    magic[strlen("TWINDEX")]++;
    assert_true(tw_file_write(path, bytes.bytes, bytes.size, &error));
    assert_false(has_index(home));
    assert_true(unlink(path) == 0 && rmdir(folder) == 0);
    tw_buffer_free(&bytes);
}

RUN_TESTS(CASE(every_role_keeps_its_number_and_its_values), CASE(every_definition_is_read),
          CASE(a_newer_kind_of_record_is_refused), CASE(keys_are_read_and_newer_ones_are_refused),
          CASE(an_objects_tally_still_counts_for_its_rules),
          CASE(an_index_of_another_version_counts_as_none))
