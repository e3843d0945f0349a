/* Version 1 of what agents and collectors say, in bytes that were put together by
 * docs/reference/protocols.md; and the spool's layout. The sanitised build is enough. */
#include "base/wire/door.h"
#include "base/wire/steering.h"
#include "base/wire/tick.h"
#include "host/agent/door.h"
#include "host/cluster/ticket.h"
#include "host/collector.h"
#include "host/measurement.h"
#include "host/time/exchange.h"
#include "tests/support/sample.h"
#include "tests/support/test.h"

#define BYTES(text) tw_cursor_over(text, sizeof(text) - 1)

_Static_assert(TW_MESSAGE_KNOCK == 1 && TW_MESSAGE_TIME == 2 && TW_MESSAGE_PULSE == 3 &&
                   TW_MESSAGE_PARCEL == 4 && TW_MESSAGE_FAREWELL == 5 && TW_MESSAGE_RECEIPT == 6 &&
                   TW_MESSAGE_INVITATION == 7 && TW_MESSAGE_STEERING == 8 &&
                   TW_ITEM_SAMPLES == 11 && TW_ORDER_RELEASE == 8,
               "the types are those of the document");
_Static_assert(TW_TICK_VERSION <= TW_LINK_VERSION,
               "only its link tells a board's version, so new marks need a new one of that");

/* It has the items ready, notices, batch, status and done. */
TEST(a_parcel_becomes_a_trace)
{
    static const char parcel[] =
        "\x01\x28\xb5\x2f\xfd\x20\x55\x7d\x02\x00\x62\x84\x10\x1d\xa0\x35\xe9\xff\x7f\xae\x3a\x57"
        "\x85"
        "\xe2\xc3\x41\x3a\xb7\x8c\x56\x5d\x01\x52\xbc\xfb\x6d\xb8\x66\x11\x41\xb6\x94\x29\x73\xe8"
        "\x56"
        "\x20\x92\x41\x42\x07\x4c\xee\x96\x80\xc0\xd2\xc8\x28\x51\x6d\x68\x1e\xa0\x3f\x2c\x7f\x87"
        "\xac"
        "\xea\xb1\x16\x63\xdf\xcc\x42\xe9\x47\x63\x03\x00\x57\x05\x85\x9b\xd2\x73\xa9\x32";
    struct sample sample = sample_from_bytes(NULL, 0);
    struct tw_error error;
    struct tw_parcel_coder coder = {0};
    struct tw_collector collector = {0};
    struct tw_trace_writer *writer =
        tw_trace_writer_new(sample.descriptor, "sample", tw_standard_description, &error);
    assert_true(tw_collector_start(&collector, writer, (struct tw_cursor){0}, &error));
    assert_true(tw_collector_take(&collector, tw_collector_admit(&collector, "pi1"),
                                  tw_parcel_unpack(&coder, BYTES(parcel)), &error));
    assert_true(tw_collector_finish(&collector, 300, NULL, &error));
    struct tw_trace *trace = sample_open(&sample);
    char *listing = sample_listing(trace, TW_WHOLE_TRACE);
    assert_string_equal(listing, "0:10+f 0:20!g 0:220-f");
    assert_string_equal(trace->catalog.locations.items[0].name, "app");
    assert_string_equal(trace->catalog.points.items[1].parameters, "u:n");
    assert_string_equal(tw_catalog_property(&trace->catalog, "bad_marks"), "2");
    assert_int_equal(tw_trace_totals(trace).clock_error, 6);
    free(listing);
    tw_trace_close(trace);
    tw_collector_free(&collector);
    tw_parcel_coder_free(&coder);
    tw_trace_writer_free(writer);
    sample_free(&sample);
}

TEST(a_pulse_and_a_receipt_are_read)
{
    struct tw_cursor bytes =
        BYTES("\x4d\x02\x03\x04\x05\x06\x07\x08\x01\xf4\x03\x0b\x02ok\x03pi1\x02\x00\x09");
    struct tw_pulse pulse;
    tw_pulse_read(&bytes, &pulse);
    assert_true(!bytes.failed && pulse.agent == 77 && pulse.seat == 2 && pulse.orders_known == 3 &&
                pulse.first_kept == 4 && pulse.sent == 5 && pulse.rewinds == 6 &&
                pulse.backlog_bytes == 7 && pulse.disk_bytes == 8 && pulse.is_stalled &&
                pulse.spool_permille == 500 && pulse.clock.error_ns == 11 && pulse.ports.left == 2);
    assert_string_equal(pulse.clock.state, "ok");
    assert_string_equal(pulse.host, "pi1");

    bytes = BYTES("\x00\x01\x09\x03\x04\x05\x02\x80\x80\x04\x07\x02\x06\x00");
    struct tw_receipt receipt;
    tw_receipt_read(&bytes, &receipt);
    assert_true(!bytes.failed && !receipt.is_dismissal && receipt.wants_status &&
                receipt.stamp == 9 && receipt.stored == 3 && receipt.taken == 4 &&
                receipt.received == 5 && receipt.rewinds == 2 && receipt.window_bytes == 65536 &&
                receipt.first_order == 7);
    assert_int_equal(tw_cursor_varint(&receipt.orders), TW_ORDER_STOP_BOARDS);
}

TEST(the_order_to_start_is_read)
{
    struct tw_cursor bytes = BYTES(
        "\x03sim\x01\x10\x80\x80\x80\x20\x2a\x00\x03rig\x02+*\x05\x06\x07\x04/"
        "var\x08\x09\x0a\x01\x00\x01\x0b");
    struct tw_measurement start;
    assert_true(tw_measurement_read(&bytes, &start));
    assert_string_equal(start.probe, "sim");
    assert_string_equal(start.backlog.folder, "/var");
    assert_true(start.overflow_wait && start.port_width == 16 && start.spool_bytes == 64 << 20 &&
                start.seed == 42 && start.rig.left == 3 && start.switch_rules.left == 2 &&
                start.counters == 5 && start.backlog.memory_bytes == 6 &&
                start.backlog.disk_bytes == 7 && start.linger_ms == 8 && start.pico_boards == 9 &&
                start.firmware_ns == 10 && start.is_untraced && !start.agents_evaluate &&
                start.is_suspended && start.sample_ns == 11);
}

TEST(a_round_trip_of_time_is_read)
{
    struct tw_time_question question;
    assert_true(tw_time_question_read(
        BYTES("\x01\x14\x00\x06\x01\x28\x01\x02\x3c\x50\x64\x01\x05\x07\x78"), &question));
    assert_true(question.sent_ns == 10 && !question.is_simulated && question.error_ns == 3 &&
                question.has_estimate && question.estimate_ns == 20 && question.has_comparison &&
                question.era == 2 && question.server_ns == 30 && question.global.least_ns == 40 &&
                question.global.most_ns == 50 && question.anchor.run == 5 &&
                question.anchor.number == 7 && question.anchor.global_ns == 60);
    struct tw_time_answer answer;
    assert_true(tw_time_answer_read(
        BYTES("\x01\x14\x02\x3c\x01\x50\x64\x01\x00\x01\x04ptp0\x06\x08\x01\x05\x07\x78"),
        &answer));
    assert_true(answer.sent_ns == 10 && answer.era == 2 && answer.server_ns == 30 &&
                answer.has_time && answer.global.least_ns == 40 && answer.global.most_ns == 50 &&
                answer.is_only_board_agent && !answer.has_dropped_device &&
                answer.device.source == TW_SOURCE_PTP && answer.device.error_ns == 3 &&
                answer.device.origin_ns == 4 && answer.anchor.global_ns == 60);
    assert_string_equal(answer.device.path, "ptp0");
}

TEST(a_ticket_is_read_and_a_newer_one_is_refused)
{
    char text[] = "014d2ae80703018139010161017001730163033a3a31";
    struct tw_ticket ticket;
    struct tw_error error;
    assert_true(tw_ticket_read(text, &ticket, &error));
    assert_true(ticket.measurement == 77 && ticket.secret == 42 && ticket.patience_ms == 1000 &&
                ticket.seat == 3 && ticket.serves_boards && ticket.port == 7297);
    assert_true(*ticket.agent_name == 'a' && *ticket.keys.own.public_key.text == 'p' &&
                *ticket.keys.own.secret_key.text == 's' && *ticket.keys.peer.text == 'c');
    assert_string_equal(ticket.addresses[0], "::1");
    text[1] = '2';
    assert_false(tw_ticket_read(text, &ticket, &error));
    assert_contains(error.text,
                    "version 2 of the protocol, and this agent version 1; install the same");
}

TEST(a_door_turns_away_a_newer_request)
{
    const uint64_t measurement = (uint64_t)getpid();
    struct tw_error error;
    struct tw_spool_file spool;
    assert_true(tw_spool_create(&spool, (struct tw_spool_settings){0}, &error));
    struct tw_door *door = tw_door_new(measurement, 0, &error);
    assert_true(door && tw_door_open(door, &spool, &error));
    const int connection = tw_door_knock(measurement, 0, TW_DOOR_CLOSED + 1);
    uint32_t answer = 0;
    char reason[100] = "";
    assert_true(tw_keeper_receive(connection, &answer, &(int){0}));
    assert_int_equal(answer, 3);
    assert_true(recv(connection, reason, sizeof reason - 1, 0) > 0);
    assert_string_equal(reason, "a newer Tickwire has built it; record with that one");
    close(connection);
    tw_door_free(door);
    tw_spool_close(&spool);
}

#define AT(member, offset) assert_int_equal(offsetof(struct tw_spool, member), offset)

/* Programs have this layout compiled in. Whoever changes it must raise the version. */
TEST(the_spool_has_the_layout_of_its_version)
{
    assert_memory_equal(&(uint64_t){TW_SPOOL_MAGIC}, "\1TWSPOOL", sizeof(uint64_t));
    AT(version, 8);
    AT(strangers, 12);
    AT(closed, 16);

    assert_int_equal(TW_SPOOL_VERSION, 6);
    AT(epoch_ns, 48);
    AT(port_count, 64);
    AT(used_blocks, 128);
    AT(known_modules, 144);
    AT(boards, 32960);
    AT(rig, 151027904);
    AT(switches, 155549952);
    AT(notices, 156614936);
    AT(blocks, 290836480);
    assert_int_equal(sizeof(struct tw_spool_port), 128);
    assert_int_equal(sizeof(struct tw_spool_block), 8192);
    assert_int_equal(sizeof(struct tw_steering_head), 24);
    assert_int_equal(sizeof(struct tw_declaration), 32);
}

RUN_TESTS(CASE(a_parcel_becomes_a_trace), CASE(a_pulse_and_a_receipt_are_read),
          CASE(the_order_to_start_is_read), CASE(a_round_trip_of_time_is_read),
          CASE(a_ticket_is_read_and_a_newer_one_is_refused),
          CASE(a_door_turns_away_a_newer_request), CASE(the_spool_has_the_layout_of_its_version))
