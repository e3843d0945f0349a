# shellcheck shell=bash
# The sanitised build is enough.

# trace [CLOCK-ERROR] <<< 'LOCATION: RECORD...'. A record is NAME=BEGIN-END, or TIME,KIND,NAME; either may end
# in /PARAMETERS.
trace() {
    awk -v error="${1:-0}" 'BEGIN { print "time_ns,location,kind,name,parameters,clock_error_ns" }
        function row(time, kind, name) { print time "," place "," kind "," name "," parts[2] "," error }
        { for (i = 1; i <= NF; i++) {
            split($i, parts, "/"); gsub(/\+/, " ", parts[2])
            if (sub(/:$/, "", $i)) place = $i
            else if (split(parts[1], f, /[=-]/) == 3) { row(f[2], "begin", f[1]); row(f[3], "end", f[1]) }
            else { split(parts[1], f, ","); row(f[1], f[2], f[3]) } } }' >run.csv
}

model() {
    echo "digraph { $1 }" >"${2:-model}.dot"
}

# finds STATUS FINDINGS [OPTION...]: each finding is KIND:NODE, with a ? in front if it is undecided.
finds() {
    exits "$1" tickwire validate model.dot run.csv --json "${@:3}"
    same "$(jq -r '[(.violations[] | "\(.kind):\(.node)"), (.undecided[] | "?\(.kind):\(.node)")]
        | unique | join(" ")' out)" "$2"
}

test_each_kind_of_violation_is_reported_with_its_place() {
    model 'b [kind=parallel, n=2]; a -> b -> c'
    trace <<<'x: a=0-10 b=20-30 other=31-32 c=50-60 y: b=20-40'
    finds 0 ""
    same "$(jq -c '[.verdict, .events]' out)" '["holds",8]'

    trace <<<'x: a=0-10 b=20-30 c=35-60 y: b=20-40'
    finds 1 premature:c
    same "$(jq -c '.violations[0] | [.activity, .time_ns, .location, .arc, .message]' out)" \
        "[\"c\",35,\"x\",{\"tail\":\"b\",\"head\":\"c\"},\"'c' began 5 ns before 'b' ended on y\"]"
    trace <<<'x: a=0-10 b=20-30 c=50-60'
    finds 1 missing:b
    contains out "'b' has 1 of its 2 instances, and 'c' went on without it"
    trace <<<'x: a=0-10 b=20-30 b=31-32 c=50-60 y: b=20-40'
    finds 1 unexpected:b
    contains out "allows; if it may, give its node a greater n=, or n=any, or the graph per=job"
    trace <<<'x: a=0-10 b=20-30 c=50-60 c=61-62 y: b=20-40'
    finds 1 unexpected:c
    contains out "allows; if it may, give its node kind=cyclic or kind=parallel, with n="
    trace <<<'x: a=0-10 b=20-30 c=50-60 70,end,a y: b=20-40'
    finds 1 unexpected:a
    model 'a [n=any, kind=cyclic]'
    trace <<<'x: other=0-10'
    finds 1 missing:a
}

test_skipped_nodes_pass_their_arcs_on() {
    model 'b [p=0.5, kind=cyclic, n=2]; a -> b -> c; a -> d [after=begin]'
    trace <<<'x: a=0-10 y: c=11-12 z: d=1-2'
    finds 0 ""
    trace <<<'x: a=1-10 y: c=9-12 z: d=0-2'
    finds 1 "premature:c premature:d"
    trace <<<'x: a=0-10 b=11-12 c=13-14 z: 1,mark,d'
    finds 1 missing:b
    trace <<<'x: a=0-10 b=11-14 c=20-21 z: 1,mark,d b=12-15'
    finds 1 premature:b
}

test_turns_follow_each_other() {
    model 'L [kind=loop, n=turns, body="body.dot"]; parameters="turns=2"; L -> z'
    model 'w [p=0.1]; a -> b -> w' body
    trace <<<'x: a=0-1 a=10-11 z=30-31 y: b=2-3 b=12-13 w=14-15'
    finds 0 ""
    finds 1 missing:L/a --param turns=3
    trace <<<'x: a=0-1 a=10-11 z=30-31 y: b=2-3 w=4-11 b=12-13'
    finds 1 premature:L/a
    contains out "before the turn before's 'w' ended on y, in turn 2 of 'L'"
    trace <<<'x: L=0-20 z=30-31'
    finds 0 "" --depth 1
    finds 1 missing:L/a
    contains out "see --depth"
    trace <<<'x: z=30-31'
    finds 1 missing:L --depth 1
    finds 0 "" --depth 1 --param turns=0
}

test_an_order_within_the_clock_error_needs_a_link() {
    model 'a -> b'
    trace 3 <<<'x: a=0-20 y: b=27-40'
    finds 0 ""
    finds 1 unenforced:b --causal
    contains err "has no message, lock or join at all"
    for begin in 26 14; do
        trace 3 <<<"x: a=0-20 y: b=$begin-40"
        finds 3 "?premature:b"
    done
    trace 3 <<<'x: a=0-20 y: b=13-40'
    finds 1 premature:b
    trace 3 <<<'x: a=0-20 b=20-40'
    finds 0 "" --causal

    local message=m/sender=0+receiver=1
    trace 3 <<<"x: a=0-20 20,send,$message y: 17,receive,$message b=17-40"
    finds 0 "" --causal
    trace <<<"x: 0,send,$message a=1-20 y: 5,receive,$message b=27-40"
    finds 1 unenforced:b --causal
    same "$(cat err)" ""
    trace 3 <<<"y: 22,begin,b 22,send,$message 40,end,b x: 0,begin,a 19,receive,$message 20,end,a"
    finds 1 premature:b
}

test_what_is_lost_or_cut_off_is_undecided() {
    model 'a -> b -> c'
    trace <<<'x: a=0-10 20,gap,/duration_ns=10+lost=2 c=40-50'
    finds 3 "?missing:b"
    trace <<<'x: a=0-10 c=40-50 60,gap,/duration_ns=10+lost=2'
    finds 1 missing:b
    trace <<<'x: a=0-10 b=20-30 c=40-50'
    finds 3 "?missing:b ?missing:c" --to 25ns
    finds 3 "?missing:a" --from 15ns
    contains out "the run's start is left out"

    trace <<<'x: a=0-10 y: b=5-30 c=40-50 60,gap,/duration_ns=10+lost=2'
    finds 1 premature:b
}

test_a_stopped_recording_misses_nothing_but_a_crash_does() {
    cat >stuck.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
void a(void) {}
void b(void) { fclose(fopen("ready", "w")); pause(); }
void c(void) {}
int main(int count, char **words) { a(); if (count > 1) abort(); b(); c(); }
END
    model 'a -> b -> c'
    tickwire cc --model model.dot stuck.c -o stuck
    tickwire record -q -o run.twt -- ./stuck &
    eventually test -e ready
    eventually counts_are "a=1 b=1"
    cp run.twt cut.twt
    kill $!
    wait $! || true
    for trace in cut.twt run.twt; do
        exits 3 tickwire validate model.dot $trace --json
        same "$(jq -c '[.violations, [.undecided[].activity]]' out)" '[[],["b","c"]]'
    done
    exits 134 tickwire record -q -o crash.twt -- ./stuck crash
    exits 1 tickwire validate model.dot crash.twt
}

counts_are() {
    [ "$(counts)" = "$1" ]
}

test_each_job_has_its_own_run() {
    model 'per=job; ask -> serve -> log'
    trace <<<'x: ask=0-1/job=7 ask=2-3/job=8 y: serve=4-5/job=8 serve=6-7/job=7 log=8-9/job=7 log=10-11/job=8'
    finds 0 ""
    same "$(jq .jobs out)" 2
    trace <<<'x: ask=0-1/job=7 ask=2-5/job=8 y: serve=4-5/job=8 serve=6-7/job=7 log=10-11/job=8'
    finds 1 "missing:log premature:serve"
    same "$(jq -c '[.violations[].job]' out)" '["8","7"]'
    trace <<<'x: ask=0-1/job=7 serve=2-3/job=7 log=4-5/job=7 log=6-7'
    finds 1 unexpected:log
}

test_a_jobs_number_is_the_same_in_any_spelling() {
    model 'per=job; a -> b -> c'
    echo '[{"ph": "i", "pid": 1, "tid": 1, "ts": 1, "name": "a", "args": {"job": 7}},
           {"ph": "i", "pid": 1, "tid": 1, "ts": 2, "name": "b", "args": {"job": "7"}},
           {"ph": "i", "pid": 1, "tid": 1, "ts": 3, "name": "c", "args": {"job": 7.0}}]' >run.json
    exits 0 tickwire validate model.dot run.json
    sed -i 's/"7"/"07"/' run.json
    exits 1 tickwire validate model.dot run.json
}

test_a_users_slips_are_named() {
    model 'Setup -> work'
    trace <<<'x: setup=0-1 work=2-3'
    finds 1 missing:Setup
    contains out "'Setup' never began (the trace has 'setup')"
    refuses "name the model, model.dot, first" tickwire validate run.csv model.dot
    model 'H [kind=hierarchy, body="body.dot", on=y]'
    model work body
    exits 1 tickwire validate model.dot run.csv
    contains out 'that on="y" does not allow'
    refuses "body.dot is a file of the model" tickwire validate model.dot run.csv --junit body.dot
}

test_a_job_that_is_long_over_cannot_begin_again() {
    model 'per=job; a'
    { seq 40000 | awk '{ print "x: " $1 ",mark,a/job=" $1 }'; echo 'x: 50000,mark,a/job=3'; } | trace
    finds 1 unexpected:a
    contains out "for job 3, which was long over"
}

test_locations_tell_nodes_of_one_activity_apart() {
    model 'first [activity=work, on="x*"]; second [activity=work, on=y]; first -> second'
    trace <<<'x1: work=0-10 y: work=20-30'
    finds 0 ""
    trace <<<'y: work=0-10 x1: work=20-30'
    finds 1 premature:second
    trace <<<'x1: work=0-10 y: work=20-30 z: work=0-1'
    finds 1 unexpected:first
}

test_a_locations_name_can_give_its_rank() {
    model 'a [on=0]; b [kind=parallel, n=2, on="1-2"]; c [on="rank > 2"]'
    printf '%s\n' time_ns,location,name '0,rank 0,a' '1,rank 1,b' '2,rank 2 thread 1,b' '3,rank 10,c' >run.csv
    finds 0 ""
    sed -i 's/rank 2/rank 3/; s/rank 10/rank 10x/' run.csv
    finds 1 "missing:b missing:c unexpected:b unexpected:c"
}

test_links_that_went_unrecorded_leave_a_race_undecided() {
    cat >team.c <<'END'
void a(void) {}
void b(void) {}
int main(void) {
    a();
#pragma omp parallel num_threads(2)
    b();
}
END
    model 'a -> b; b [kind=parallel, n=2]'
    tickwire cc --model model.dot -fopenmp team.c -o team
    tickwire record -q -o run.twt -- ./team
    exits 3 tickwire validate model.dot run.twt --causal
}

test_an_event_that_fits_two_turns_proves_nothing() {
    model 'L [kind=loop, n=2, body="body.dot"]'
    model 'a [kind=parallel, n=any]; b' body
    trace <<<'x: b=0-10 b=20-30 y: a=19-40'
    finds 0 ""
    trace <<<'x: b=0-10 y: a=15-16 b=5-30'
    finds 1 premature:L/b
}

# The turns take 100 ns, and the clock of y is ahead by so much.
test_clocks_that_differ_by_many_turns_break_no_loop() {
    model 'L [kind=loop, n=3000, body="body.dot"]'
    model 'a -> b' body
    skewed() {
        awk -v skew="$1" -v turns="$2" 'BEGIN { for (i = 0; i < 3000; i++) {
            print "x: a=" i * 100 "-" i * 100 + 40
            if (i < turns) print "y: b=" i * 100 + 50 + skew "-" i * 100 + 90 + skew } }'
    }
    skewed 50000 3000 | trace 30000
    finds 3 "?premature:L/a ?premature:L/b"
    skewed 50000 2999 | trace 30000
    finds 1 "?premature:L/a ?premature:L/b missing:L/b"
    skewed 200000 3000 | trace 120000
    exits 3 tickwire validate model.dot run.csv
    contains out "its loop turns too fast for these clocks"
}

test_steps_show_each_nodes_state() {
    model 'a -> b; a -> c'
    trace <<<'x: a=0-10 b=20-30 y: c=5-25'
    exits 1 tickwire validate model.dot run.csv --explain --json
    same "$(jq -r '[.steps[] | "\(.ready | add // "")/\(.running | add // "")/\(.done | add // "")"] | join(" ")' out)" \
        "/a/ /ac/ b/c/a /bc/a /b/ac //abc"
    exits 1 tickwire validate model.dot run.csv --explain
    contains out "WRONG    'c' began 5 ns before 'a' ended on x"
}

test_junit_has_a_case_for_each_node() {
    model '"<a>" -> "b&" -> c'
    trace 1 <<<'x: <a>=0-10 c=30-40 y: b&=5-29'
    exits 1 tickwire validate model.dot run.csv --junit report.xml
    same "$(xmllint --xpath 'concat(count(//testcase), " ", //testcase[position() > 1][failure]/@name, " ", //testcase[error]/@name)' report.xml)" "4 b& c"
    refuses "run.csv" tickwire validate model.dot run.csv --junit run.csv
}

test_many_violations_are_counted_and_few_listed() {
    model 'a'
    seq 1000 | awk '{ print "x: " $1 ",mark,a" }' | trace
    finds 1 unexpected:a
    same "$(jq -c '[.violation_count, (.violations | length)]' out)" '[999,10]'
}
