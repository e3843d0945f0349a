/* Whatever order the operations of a trace are in, the replay ends, and its sums agree. */
#include "analysis/waits/compensation.h"
#include "analysis/waits/results.h"
#include "analysis/waits/waits.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/plot.h"
#include "tests/support/sample.h"

#include <string.h>

const unsigned fuzz_rounds = 1500;

void fuzz_example(struct tw_buffer *out)
{
    tw_buffer_print(
        out,
        "=1 %%1500 @0 0..9:MPI_Init 10..12:MPI_Irecv/post:-1,0,0,-1,8,1 13..30:a "
        "30..60:MPI_Ssend/send:0,1,0,1,8 61..70:MPI_Wait/receive:1,0,0,2,8,1 "
        "71..95:MPI_Scan/collective:14,0,-1,4,4 96..97:MPI_Ibcast/collective:1,0,1,0,4,3 "
        "98..140:MPI_Wait/complete:3 141..150:MPI_Barrier/collective:0 151..190:MPI_Finalize "
        "@1 3..9:MPI_Init 10..50:b 50..55:MPI_Probe/probe:0,1,0,1 "
        "55..61:MPI_Recv/receive:0,1,0,1,8 "
        "62..63:MPI_Isend/send:1,0,0,2,8,2 64..65:MPI_Wait/complete:2 "
        "66..96:MPI_Scan/collective:14,0,-1,4,4 "
        "130..131:MPI_Ibcast/collective:1,0,1,4,0,3 132/complete:3 "
        "133..150:MPI_Barrier/collective:0 "
        "160?0 180..190:MPI_Finalize "
        "@0.1 10..12:pthread_create/create:1 13/acquire:4 40/signal:5 41/release:4 "
        "42..52:pthread_barrier/arrive:6/leave:6 53..70:pthread_join/join:1 71/fork:1 72+omp_p "
        "72/member:1,0,2 74/task:1 75..99:omp_wait/barrier:1 99/part:1 99-omp_p "
        "@0.2 12/start:1 14..44:pthread_cond/release:4/wake:5/acquire:4 "
        "50..52:pthread_barrier/arrive:6/leave:6 "
        "60/finish:1 73+omp_p 73/member:1,1,2 73+omp_wait 73/barrier:1 76..90:omp_t/run:1 "
        "99-omp_wait "
        "99/part:1 99-omp_p");
}

static void check_sums(const struct tw_wait_results *results)
{
    tw_wide waiting = 0;
    tw_wide caused = 0;
    tw_wide on_locations = 0;
    tw_wide in_activities = 0;
    for (size_t i = 0; i < TW_PATTERNS; i++) {
        const struct tw_wait_total *total = &results->patterns[i];
        tw_wide causes = 0;
        for (size_t at = 0; at < total->causes.count; at++)
            causes += total->causes.items[at].time;
        REQUIRE(0 <= total->lower && total->lower <= total->time && total->time <= total->upper);
        REQUIRE(causes == total->time);
    }
    for (size_t i = 0; i < results->trace->catalog.locations.count; i++) {
        waiting += tw_location_waiting(&results->locations[i]);
        caused += results->locations[i].caused;
        on_locations += results->locations[i].critical;
    }
    for (size_t i = 0; i < results->critical.count; i++) {
        REQUIRE(results->critical.items[i].time > 0);
        in_activities += results->critical.items[i].time;
    }
    REQUIRE(waiting == tw_waits_sum(results) && caused == waiting);
    REQUIRE(on_locations == results->critical_span.to - results->critical_span.from);
    REQUIRE(in_activities == on_locations);
    REQUIRE(results->efficiencies.parallel >= 0 && results->efficiencies.parallel <= 1.000001);
}

static void analyse(struct tw_trace *trace, struct tw_window window)
{
    struct tw_error error;
    struct tw_pass pass = {.trace = trace};
    struct tw_waits *waits =
        tw_waits_start(&pass, &(struct tw_waits_settings){.window = window}, &error);
    REQUIRE(waits && tw_pass_run(&pass, &error));
    const struct tw_wait_results *results = tw_waits_finish(waits, &error);
    REQUIRE(results);
    check_sums(results);
    tw_waits_free(waits);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *plot = strndup((const char *)bytes, size);
    struct sample sample = sample_from_bytes(NULL, 0);
    REQUIRE(plot);
    plot_write(plot, sample.descriptor);
    struct tw_trace *trace = sample_open(&sample);
    analyse(trace, TW_WHOLE_TRACE);
    analyse(trace, (struct tw_window){(int64_t)size % 61, 80 + (int64_t)size % 53});
    if (tw_trace_event_cost_ns(trace) > 0) {
        struct tw_trace *moved = tw_trace_compensate(trace, &(struct tw_error){0});
        REQUIRE(moved && tw_trace_totals(moved).events == tw_trace_totals(trace).events);
        tw_trace_close(moved);
    }
    tw_trace_close(trace);
    sample_free(&sample);
    free(plot);
    return 0;
}
