/* The expected verdicts are those of W3C Trace Context. */
#include "aicos/runtime/context.h"
#include "tests/support/test.h"

#include <stdio.h>

#define WORKFLOW "4bf92f3577b34da6a3ce929d0e0e4736"
#define SPAN "00f067aa0ba902b7"

static void only_a_valid_traceparent_is_taken(void **state)
{
    (void)state;
    static const char *const invalid[] = {
        "",
        "00-" WORKFLOW "-" SPAN,
        "00-" WORKFLOW "-" SPAN "-01-more",
        "01-" WORKFLOW "-" SPAN "-01more",
        "ff-" WORKFLOW "-" SPAN "-01",
        "00-00000000000000000000000000000000-" SPAN "-01",
        "00-" WORKFLOW "-0000000000000000-01",
        "00-4BF92F3577B34DA6A3CE929D0E0E4736-" SPAN "-01",
        "00-" WORKFLOW "0-" SPAN "-01",
    };
    struct tw_identity identity;
    struct tw_context context;
    for (size_t i = 0; i < sizeof invalid / sizeof *invalid; i++)
        assert_false(tw_identity_read(&identity, invalid[i], NULL));
    assert_true(tw_identity_read(&identity, " 7a-" WORKFLOW "-" SPAN "-fe-more\r\n", NULL));
    assert_int_equal(identity.span, 0x00f067aa0ba902b7);
    tw_identity_write(&identity, &context);
    assert_string_equal(context.traceparent, "00-" WORKFLOW "-" SPAN "-00");
}

static void other_tools_keep_their_state_behind_ours(void **state)
{
    (void)state;
    struct tw_identity identity;
    struct tw_context context;
    assert_true(tw_identity_read(&identity, "00-" WORKFLOW "-" SPAN "-01",
                                 "rojo=1 , tickwire=0123abcd,,broken,bad=\001,congo=t61"));
    assert_false(tw_keys_have(&identity.keys, 0x0123abcd));
    assert_true(tw_keys_have(&identity.keys, tw_scope_key(TW_KEY_WORKFLOW, WORKFLOW)));
    assert_true(tw_keys_have(&identity.keys, tw_scope_key(TW_KEY_STEP, SPAN)));
    tw_identity_write(&identity, &context);
    assert_memory_equal(context.tracestate, "tickwire=", 9);
    assert_string_equal(strchr(context.tracestate, ','), ",rojo=1,congo=t61");

    /* Further back, deep steps would push the workflow's key out. */
    char misplaced[32];
    snprintf(misplaced, sizeof misplaced, "tickwire=0123abcd%08x",
             tw_scope_key(TW_KEY_WORKFLOW, WORKFLOW));
    assert_true(tw_identity_read(&identity, "00-" WORKFLOW "-" SPAN "-01", misplaced));
    assert_false(tw_keys_have(&identity.keys, 0x0123abcd));
}

static void only_members_that_follow_the_grammar_are_passed_on(void **state)
{
    (void)state;
    struct tw_identity identity;
    char text[1024];
    snprintf(text, sizeof text,
             "Big=1,_low=1,a.b=1,two=a=b,none=,long=%0257d,%0257d=1,1a@b_-*/= x!", 0, 0);
    assert_true(tw_identity_read(&identity, "00-" WORKFLOW "-" SPAN "-01", text));
    assert_string_equal(identity.other_state, ",1a@b_-*/= x!");
    snprintf(text, sizeof text, "long=%0256d", 0);
    assert_true(tw_identity_read(&identity, "00-" WORKFLOW "-" SPAN "-01", text));
    assert_string_equal(identity.other_state + 1, text);
}

/* The keys are those of the workflow's identifier, its name and a step, by
 * docs/reference/protocols.md. */
static void our_state_of_version_1_is_kept_and_a_newer_one_is_replaced(void **state)
{
    (void)state;
    struct tw_identity identity;
    struct tw_context context;
    assert_true(tw_identity_read(&identity, "00-" WORKFLOW "-" SPAN "-01",
                                 "tickwire=0a6010bb068fbb380b2b98ab"));
    assert_true(tw_keys_have(&identity.keys, tw_scope_key(TW_KEY_WORKFLOW, "study")));
    assert_true(tw_keys_have(&identity.keys, tw_scope_key(TW_KEY_STEP, "solve")));
    tw_identity_write(&identity, &context);
    assert_string_equal(context.tracestate, "tickwire=0a6010bb068fbb380b2b98ab");

    assert_true(
        tw_identity_read(&identity, "00-" WORKFLOW "-" SPAN "-01", "tickwire=v2:0a6010bb068fbb38"));
    tw_identity_write(&identity, &context);
    assert_string_equal(context.tracestate, "tickwire=0a6010bba3f6b725");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_valid_traceparent_is_taken),
        cmocka_unit_test(other_tools_keep_their_state_behind_ours),
        cmocka_unit_test(only_members_that_follow_the_grammar_are_passed_on),
        cmocka_unit_test(our_state_of_version_1_is_kept_and_a_newer_one_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
