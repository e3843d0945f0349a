# shellcheck shell=bash
# The sanitised build is enough.
# The report, and command files.
# shellcheck disable=SC2016 # the files hold what a shell would expand

# Three ranks wait 900 of 4,400 ns at a barrier for the fourth, and the barrier itself takes 50.
uneven() {
    plot "@0 0..300:$1 300..1050:work 1050..1100:MPI_Barrier/collective:0" \
        "$(for rank in 1 2 3; do echo "@$rank 0..750:work 750..1100:MPI_Barrier/collective:0"; done)"
}

page() {
    xmllint --xpath "$1" run.html
}

test_the_findings_come_by_size_and_name_their_causes() {
    uneven extra
    same "$(ask report '[.findings[] | [.kind, (.share * 1100 | round), .places[0].activity]]' run.twt)" \
        '[["hot_spot",375,"work"],["wait_at_barrier",225,"extra"],["hot_spot",150,"extra"]]'
    tickwire report run.twt | xargs >out
    contains out "2. Waiting for the last rank to reach a barrier takes 20.5% of all time"
    contains out "100.0% of it goes back to extra (plot.c:1) on rank 0"
    same "$(ls)" "$(printf 'out\nrun.twt')"
}

test_other_findings() {
    kinds() {
        ask report '[.findings[].kind] | join(" ")' run.twt
    }
    plot "@0 0..900:MPI_Init 900..910:work 910..990:MPI_Send/send:0,1 @1 0..900:MPI_Init 900..910:work 910..990:MPI_Recv/receive:0,1"
    same "$(kinds)" "start transfer hot_spot"
    plot "%20000 $(seq 0 25 500 | awk '{ print $1 ".." $1 + 24 ":tiny" }')"
    same "$(kinds | cut -d" " -f1,2)" "probes hot_spot"
    plot "@0 0..100:work 100..101:MPI_Win_fence @1 0..10:work 10..101:MPI_Win_fence"
    same "$(kinds | cut -d' ' -f1,2)" "unseen_wait hot_spot"
    tickwire waits run.twt >out
    contains out "MPI_Win_fence takes 45.5% of all time, and the trace does not show"
    # A thread that only joins others is no finding.
    plot "@0 0..1:pthread_create/create:1 1..500:pthread_join/join:1 @0.1 1/start:1 1..500:work 500/finish:1"
    same "$(kinds)" hot_spot
    plot ""
    exits 0 tickwire report run.twt -o run.html
    contains out "No one activity or wait"
    xmllint --noout run.html
}

test_another_order_is_advised_only_where_it_can_help() {
    # advice CALL SENDER: of the message that is there first.
    advice() {
        plot "@0 0..100:$1/receive:1,0 100..101:$1/receive:$2,0,0,1 @$2 0..1:MPI_Send/send:$2,0,0,1" \
            "@1 1..90:slow 90..91:MPI_Send/send:1,0"
        ask report '.findings[] | select(.kind == "late_sender") | .advice' run.twt
    }
    [[ $(advice MPI_Recv 1) = "Receive in the order of sending"* ]]
    [[ $(advice MPI_Recv 2) = "Send earlier"*"as in a halo exchange, no order helps." ]]
    [[ $(advice MPI_Waitall 1) = "Send earlier"*"its wait." ]]
}

test_work_under_a_contended_lock_is_not_called_uneven() {
    advice() {
        ask report '.findings[] | select(.kind == "hot_spot") | .advice' run.twt
    }
    plot "@0 0/acquire:1 0..100:flush 100/release:1 @0.1 0..100:pthread_lock/acquire:1 100..200:flush 200/release:1"
    same "$(advice)" "Move it out of the lock, split the lock, or make it faster."
    same "$(ask waits '[.critical_path[] | .activity, .under_contended_lock]' run.twt)" '["flush",true]'
    # Nobody wants this lock.
    plot "@0 0/acquire:1 0..200:flush 200/release:1 @0.1 0/acquire:2 0..10:flush 10/release:2"
    same "$(advice)" "Share it out among all of them evenly, or make it faster."
    # Most of it runs after the lock is released.
    plot "@0 0/acquire:1 0..50:flush 50/release:1 50..300:flush @0.1 0..50:pthread_lock/acquire:1 50/release:1"
    same "$(advice)" "Share it out among all of them evenly, or make it faster."
}

test_code_without_points_is_told_how_to_get_them() {
    plot "@0 0..1:MPI_Init 900..910:MPI_Barrier/collective:0 @1 0..1:MPI_Init 10..910:MPI_Barrier/collective:0"
    ask report '.findings[] | select(.kind == "hot_spot") | .headline + .advice' run.twt >said
    contains said "(code before MPI_Barrier)"
    contains said "build it with 'tickwire cc'"
}

test_slow_calls_are_doubted_where_processors_were_too_few() {
    printf '%s\n' 0 1 >ranks
    for processors in 1 2; do
        echo "tdl 1; clock 1 us; text; record { id: int; property \"processors\" is $processors; location id rank id;
            time 0; span \"work\" for 10; time 10;
            if id == 0 { begin \"MPI_Send\"; send \"m\" from 0 to 1; time 90; end; }
            else { begin \"MPI_Recv\"; time 90; receive \"m\" from 0 to 1; end; } }" >d.tdl
        ask report '.findings[0].kind, .remarks[]' ranks --tdl d.tdl >said$processors
    done
    contains said1 "2 locations ran on a computer with 1 processor, so"
    same "$(cat said2)" transfer
    for pressure in 24.9 25.0; do
        sed "s/location id/property \"processor_pressure\" is \"$pressure%\"; &/" d.tdl >busy.tdl
        ask report '.remarks[]' ranks --tdl busy.tdl >said$pressure
    done
    same "$(cat said24.9)" ""
    contains said25.0 "for 25.0% of the run, threads on it lacked a processor"
    record -- true 2>/dev/null
    same "$(info .properties.processors)" "$(getconf _NPROCESSORS_ONLN)"
    same "$(info '.properties.processor_pressure // "" | test("^[0-9.]+%$")')" "$(grep -qs some /proc/pressure/cpu && echo true || echo false)"
}

test_a_comparison_explains_an_interval_without_an_end() {
    for time in 100 900 500 501 10 11; do
        printf '%s\n' time_ms,duration_ms,name "0,$time,solve" >$time.csv
    done
    exits 0 tickwire compare --before 100.csv 900.csv --after 10.csv 11.csv
    contains out "ends at +∞, the runs are too few"
    exits 0 tickwire compare --before 500.csv 501.csv --after 10.csv 11.csv
    same "$(grep -c ∞ out || true)" 0
}

test_the_page_needs_no_other_file_and_quotes_the_source() {
    uneven '<b>&extra'
    mkdir moved
    printf 'if (a < b) {\r\n\twork("</pre>");\r\n}\r\n' >moved/plot.c
    tickwire report run.twt -o run.html --sources moved --title '<script>' >/dev/null
    same "$(page 'concat(count(//section[@class="finding"]), " ", count(//*[local-name() = "svg"]), " ", count(//script | //b[. != "To try:"]))')" "3 4 0"
    same "$(page 'string(//h1)')" "<script>"
    same "$(page 'string(//section[2]//span[@class="here"])')" "1if (a < b) {"
    same "$(page 'string(//section[1]//span[@class="here"])')" "$(printf '2\twork("</pre>");')"
    same "$(page 'string(//table[1]/tr[2]/td[7])')" "<b>&extra (plot.c:1) on rank 0"
    same "$(grep -oE '(src|href)="[^#]{5}' run.html | grep -vc data: || true)" 0
    tickwire report run.twt -o run.html --sources moved --no-sources --from 100ns --where 'rank < 2' >/dev/null
    same "$(page 'count(//pre)') $(page 'string(//table[1]/tr[2]/td[2])')" "0 300 ns"
    refuses "ends in .html" tickwire report run.twt -o run.pdf
}

test_a_page_shows_the_busy_part_of_a_run_and_the_line_of_a_call() {
    plot "@0 0+main 0..900:MPI_Init 900..1000:MPI_Recv/receive:1,0 1000..2000:MPI_Finalize" \
        "@1 0..900:MPI_Init 900..990:slow 990..991:MPI_Send/send:1,0 1000..2000:MPI_Finalize"
    printf '%s\n' 'int main(void) {' '  MPI_Recv_init();' '  MPI_Recv(&x);' '}' >plot.c
    tickwire report run.twt -o run.html >/dev/null
    # Rank 1 computes for 99 of the 104 ns that are shown.
    contains run.html "computing 47.6%"
    same "$(page 'string(//div[starts-with(p, "The wait")]//span[@class="here"])')" "3  MPI_Recv(&x);"
}

test_a_run_that_was_killed_says_so_and_passes_no_comparison() {
    cat >a.c <<'END'
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *take(void *unused) { pthread_mutex_lock(&lock); return unused; }
int main(int count, char **words)
{
    pthread_t other;
    pthread_mutex_lock(&lock);
    pthread_create(&other, NULL, take, words);
    usleep(count > 1 ? 200000 : 400000);
    return count > 1 && raise(SIGKILL);
}
END
    tickwire cc -pthread a.c
    tickwire record -q -o good.twt -- ./a.out
    exits 137 tickwire record -q -o killed.twt -- ./a.out kill
    tickwire report killed.twt | xargs -0 | tr -s ' \n' ' ' >said
    contains said "in calls that never returned"
    contains said "all in pthread_mutex_lock from take"
    contains said "ended with status 137"
    same "$(ask report '[.findings[].kind] | index("never_ended")' good.twt)" null
    # By counts, since on a busy computer the killed run may well take longer.
    exits 3 tickwire compare good.twt killed.twt --threshold 5% --of count
    contains err "ended with status 137"
    cp good.twt kept.twt
    refuses "is a recording" tickwire compare --threshold 5% --junit kept.twt good.twt good.twt
    cmp good.twt kept.twt
    tickwire convert good.twt kept.json 2>/dev/null
    refuses "is no JUnit report" tickwire compare --threshold 5% --junit kept.json good.twt good.twt
}

test_a_page_says_what_was_lost_and_quotes_only_source_files() {
    echo secret >private.txt
    echo '[{"ph":"X","name":"a","ts":0,"dur":5,"pid":1,"tid":1}]' >other.json
    tickwire report other.json -o run.html >/dev/null
    contains run.html "The trace states no clock error."
    cp "$ROOT/tests/samples/version-1.twt" run.twt
    tickwire report run.twt -o run.html >out 2>err
    same "$(page 'count(//section[@class="doubt"])')" 1
    contains out "Events were lost."
    printf '#line 1 "private.txt"\n#include <unistd.h>\nint main(void) { usleep(5000); }\n' >a.c
    tickwire cc a.c
    PROBE=soft record -- ./a.out
    tickwire report run.twt -o run.html >/dev/null
    contains run.html private.txt:2
    same "$(grep -c secret run.html || true)" 0
}

test_a_command_file_gives_what_the_commands_give_one_by_one() {
    tool bench/stencil run.twt 4 1e4 >/dev/null
    diff "$ROOT/tests/samples/version-1.commands" <(sed -n '/^# What every nightly/,/^```/p' "$ROOT/docs/guide/reports.md" | sed '$d')
    sed 's/$/\r/' "$ROOT/tests/samples/version-1.commands" >all.commands
    tickwire batch all.commands run.twt >printed
    window=(--from 1us --to 1ms)
    { tickwire report run.twt -o single.html && echo && tickwire stats run.twt "${window[@]}" --where 'name ~ "^MPI_\w+"'; } | cmp - printed
    cmp single.html run.html
    tickwire stats run.twt --by activity,rank --csv | cmp - run-stats.csv
    tickwire waits run.twt --json | cmp - run-waits.json
    tickwire chart flame run.twt -o single.svg
    diff <(sed "s/surface[0-9]*//" single.svg) <(sed "s/surface[0-9]*//" run-flame.svg)
    tickwire gantt run.twt "${window[@]}" -o single.png --waits --title 'The first millisecond'
    cmp single.png run-start.png
}

test_a_command_file_reads_each_chunk_once() {
    export ASAN_OPTIONS=detect_leaks=0
    tool bench/stencil run.twt 4 2e5 >/dev/null
    reads() {
        strace -f -e trace=pread64 -P "$PWD/run.twt" -o calls tickwire "$@" >/dev/null
        grep -c 'pread64(' calls
    }
    printf '%s\n' stats 'stats --by path' waits 'gantt -o a.svg' 'chart matrix' 'report -o a.html' >all
    once=$(reads waits run.twt)
    [ "$once" -gt 20 ]
    same "$(reads batch all run.twt)" "$once"
}

test_a_bad_line_is_named_and_nothing_is_written() {
    uneven extra
    bad() {
        printf '%s\n' 'stats > first.txt' "$2" >list
        exits 2 tickwire batch list run.twt
        contains err "list:2: "
        contains err "$1"
        [ ! -e first.txt ]
    }
    bad "'dump' is none of" dump
    bad "no option --bye" 'stats --bye rank'
    bad "version 1, not '2'" 'version 2'
    bad "is not closed" "stats --where 'rank"
    bad "put a comparison in quotes" 'stats --where duration > 1ms --csv'
    bad "no shell reads this" 'stats | sort'
    bad "line 1 writes first.txt too" 'waits > first.txt'
    bad "line 1 writes ./first.txt too" 'waits > ./first.txt'
    bad "is the trace that is read" 'waits > run.twt'
    bad "is the command file" 'waits > list'
    bad "traces are named on the command line" 'waits run.twt'
    bad "belong in a 'set'" 'waits --compensate'
    bad "after the end" 'waits --from 1s'
    printf '%s\n' 'stats > absent/a' 'waits > kept' >list
    refuses "list:1: cannot write absent/a" tickwire batch list run.twt
    contains kept "Wait at barrier"
}
