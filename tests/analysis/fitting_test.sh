# shellcheck shell=bash
# The sanitised build is enough.

# spans "LOCATION NAME START DURATION [JOB]"...: writes run.csv, in microseconds. Without words it reads lines.
spans() {
    echo "location,name,start_us,duration_us,job" >run.csv
    if [ $# -gt 0 ]; then printf '%s\n' "$@"; else cat; fi | sort -s -n -k3,3 |
        awk -v OFS=, '{ print $1, $2, $3, $4, $5 }' >>run.csv
}

fit() {
    tickwire model fit model.dot run.csv --json "${@:2}" | jq -cr "$1"
}

# The inferred model on one line, without its times.
inferred() {
    tickwire model infer "${TRACE:-run.csv}" --force -o model.dot "$@" >report
    tickwire validate model.dot "${TRACE:-run.csv}" >&2
    tickwire model infer "${TRACE:-run.csv}" "$@" 2>/dev/null | grep -v -e '^//' -e '^$' |
        sed -E 's/(, )?(time|body)="[^"]*"//; s/\[, /[/; s/ \[\]//; s/kind=|digraph |"|^ +//g' | paste -sd' '
}

test_a_fitted_model_has_the_measured_times_and_keeps_the_rest() {
    mkdir -p source/parts result
    echo 7us >source/rare.csv
    echo 'digraph { b [kind=parallel, n=k, color=red]; c [p=0.9]; b -> c }' >source/parts/turn.dot
    echo 'digraph { parameters="k=9"; subgraph cluster_x { a [pos="1,2", time="det(1s)"] } a -> L [label=then];
          L [kind=loop, n=any, body="parts/turn.dot"]; z [time="measured(rare.csv)"]; L -> z }' >source/model.dot
    spans "0 a 0 10" "0 a 2 3" "0 b 10 2" "1 b 10 4" "0 c 14 6" "0 b 20 2" "1 b 20 4"
    exits 0 tickwire model fit source/model.dot run.csv -o result/new.dot --param k=2 --plot times.svg
    contains out "no instance in the trace, so it keeps its time"
    contains out "Measured   24.0 µs"
    # Each of two turns takes the longer of two, 3.5, and half of the 6.
    contains out "Predicted  30.0 µs (+25.0%)"
    same "$(tickwire model eval result/new.dot --json | jq '.mean_ns | round')" 30000
    same "$(paste -sd' ' result/new.b.csv)" "duration_ns 2000 2000 4000 4000"
    for text in cluster_x 'pos="1,2"' label=then 'det(10us)' n=2; do contains result/new.dot "$text"; done
    for text in color=red n=k p=0.5; do contains result/new.turn.dot "$text"; done
    xmllint --noout times.svg
    contains times.svg "at most a time"
}

test_no_file_is_replaced_by_accident() {
    echo 'digraph { a [kind=cyclic, n=2] }' >model.dot
    spans "0 a 0 1" "0 a 1 2"
    echo mine >new.a.csv
    refuses "new.a.csv exists" tickwire model fit model.dot run.csv -o new.dot
    [ ! -e new.dot ]
    same "$(cat new.a.csv)" mine
    refuses "is a file of the model" tickwire model fit model.dot run.csv -o ./model.dot --force
    refuses "is the trace" tickwire model fit model.dot run.csv -o run.csv --force
    refuses "is the trace" tickwire model infer run.csv -o run.csv --force
    refuses "model.dot exists" tickwire model infer run.csv -o model.dot
    refuses "folder does not exist" tickwire model fit model.dot run.csv -o none/new.dot
    exits 0 tickwire model fit model.dot run.csv -o new.dot --force
    exits 0 tickwire model fit model.dot run.csv -o '2 (b).dot'
    same "$(tickwire model eval '2 (b).dot' --json | jq '.mean_ns | round')" 3000
}

test_only_whole_instances_on_the_right_locations_count() {
    echo 'digraph { x [activity=a, on=left]; y [activity=a, on=right, kind=cyclic, n=any]; z }' >model.dot
    spans "left a 0 5" "right a 0 7" "right a 8 9" "other a 0 99"
    same "$(fit '[.nodes[] | [.instances, .mean_ns, .n]], .predicted_ns' | paste -sd' ')" \
        "[[1,5000,null],[2,8000,2],[0,null,null]] null"
    fit .obstacle | grep -q "'z'"
    same "$(fit '.nodes[1] | [.instances, .partial, .n]' --to 10us)" "[1,1,null]"
    echo 'digraph { x [activity=a]; y [activity=a, kind=cyclic, n=any] }' >model.dot
    same "$(fit '[.nodes[] | [.instances, .pooled, .n]]')" "[[4,true,null],[4,true,null]]"
    echo 'digraph { node [activity=a]; w [on=left]; x, y [on=right]; z [on=nowhere]; v [on=nowhere] }' >model.dot
    same "$(fit '[.nodes[] | [.instances, .pooled]]')" "[[1,false],[2,true],[2,true],[0,false],[0,false]]"
    echo 'digraph { b }' >model.dot
    refuses "no whole instance of any node" tickwire model fit model.dot run.csv
}

test_a_chance_is_of_the_turns_that_ran() {
    echo 'digraph { L [kind=loop, n=100, body="turn.dot"] }' >model.dot
    echo 'digraph { a -> b; b [p=0.1] }' >turn.dot
    spans "0 a 0 1" "0 b 1 1" "0 a 2 1" "0 a 3 1" "0 a 4 1"
    same "$(fit '[.nodes[1].expected, .nodes[2].p]')" "[100,0.25]"
}

test_a_model_of_one_job_predicts_one_job() {
    echo 'digraph { per=job; a -> b -> c; b [kind=cyclic, n=any]; c [p=0.1] }' >model.dot
    spans "0 a 0 2 7" "0 a 2 2 8" "1 b 2 3 7" "1 b 5 3 7" "2 b 4 3 8" "0 c 8 4 7"
    same "$(fit '[.jobs, .measured_ns, (.predicted_ns | round), .nodes[1].n, .nodes[2].p]')" "[2,8500,8500,null,0.5]"
}

# A round has the time of its slowest thread, which the mean of a fetch would miss by a tenth.
test_the_example_fitted_to_one_run_predicts_another() {
    cp "$ROOT"/examples/forkjoin/* .
    awk '/^```/ { is_shell = /sh/; next } is_shell' "$ROOT/docs/guide/fitting.md" >page.sh
    exits 0 bash -e page.sh
    # A stall in only one of the runs is no fault of the model's.
    for seed in 2 3 4 5; do
        predicted=$(tickwire model eval fitted.dot --json | jq .mean_ns)
        record -- ./forkjoin "$seed" >/dev/null
        tickwire model fit forkjoin.dot run.twt -o fitted.dot --force >&2
        ratio=$(stats "$predicted / (.activities[] | select(.name == \"main\").inclusive_ns)")
        jq -en "$ratio - 1 | fabs < 0.05" >/dev/null && break
    done
    jq -en "$ratio - 1 | fabs < 0.05" >/dev/null || fail "the prediction is $ratio of the run time"
    same "$(TRACE=run.twt inferred)" "{ prepare; fetch loop [loop, n=50]; report; prepare -> fetch loop; \
fetch loop -> report; } { fetch [parallel, n=4]; merge; fetch -> merge; }"
    TRACE=run.twt inferred --libraries | grep -q pthread_join
}

test_a_master_and_its_servants_are_inferred() {
    for job in 0 1 2 3 4 5; do
        echo "master send $((job * 10)) 1"
        echo "master receive $((job * 10 + 2)) 5"
        ((job % 4 != 1)) || echo "master write $((job * 10 + 8)) 1"
        echo "servant$((job % 2)) work $((job * 10 + 1)) 15"
    done | spans
    same "$(inferred)" "{ send loop [loop, n=6]; work [parallel, n=6]; } \
{ send; receive; write [p=0.333333]; send -> receive; receive -> write; }"
}

test_a_pipeline_is_inferred() {
    { printf '%s\n' "0 main 0 99" "0 open 0 1" "0 close 98 1" "2 sink 3 80" && for item in 0 1 2 3; do
        echo "1 read $((item * 10 + 2)) 9"
        echo "2 parse $((item * 20 + 4)) 10"
        echo "2 store $((item * 20 + 14)) 9"
    done; } | spans
    same "$(inferred)" "{ open; read [cyclic, n=4]; sink [hierarchy]; close; open -> read; open -> sink; \
read -> close; sink -> close; } { parse loop [loop, n=4]; } { parse; store; parse -> store; }"
    [[ "$(inferred --depth 1)" == *"sink; close;"* ]]
}

test_loops_nest_and_may_begin_with_either_of_two() {
    for turn in 0 1 2; do
        start=$((turn * 100))
        echo "1 left $((start + turn % 2)) 5"
        echo "2 right $((start + 1 - turn % 2)) 5"
        for step in $(seq $((turn + 2))); do
            echo "0 b $((start + step * 10)) 1"
            echo "0 c $((start + step * 10 + 5)) 1"
        done
        echo "0 d $((start + 90)) 1"
    done | spans
    same "$(inferred)" "{ left loop [loop, n=3]; } { left; right; b loop [loop, n=any]; d; left -> b loop; \
right -> b loop; b loop -> d; } { b; c; b -> c; }"
}

test_an_order_within_the_clock_error_is_no_arc() {
    printf '%s\n' location,name,start_ns,duration_ns,clock_error_ns 0,a,0,100,10 0,b,101,4,10 1,c,119,5,10 2,d,126,5,10 >run.csv
    same "$(inferred)" "{ a; b; c; d; a -> b; b -> d; }"
}

test_a_message_makes_an_arc_within_the_clock_error() {
    printf '%s\n' time_ns,location,kind,name,parameters,clock_error_ns 0,0,begin,a,,10 100,0,end,a,,10 \
        "101,0,send,m,sender=0 receiver=1,10" "102,1,receive,m,sender=0 receiver=1,10" \
        103,1,begin,b,,10 200,1,end,b,,10 >run.csv
    same "$(inferred)" "{ a; b; a -> b; }"
}

test_locations_in_step_are_a_loop() {
    spans "0 a 0 5" "1 a 1 5" "1 a 10 5" "0 a 11 5" "0 a 20 5" "1 a 21 5" "0 b 30 1"
    same "$(inferred)" "{ a loop [loop, n=3]; b; a loop -> b; } { a [parallel, n=2]; }"
    spans "0 a 0 5" "1 a 1 10" "0 a 10 5" "1 a 12 5"
    same "$(inferred)" "{ a [parallel, n=4]; }"
}

test_an_activity_without_an_end_is_no_node() {
    printf '%s\n' time_us,location,kind,name 0,0,begin,stage 1,0,begin,a 2,0,end,a 3,0,begin,idle 4,1,begin,b 9,1,end,b >run.csv
    same "$(inferred)" "{ a; b; a -> b; }"
}

test_awkward_names_are_written_or_left_out() {
    printf '%s\n' name,start_us,duration_us '"say ""é"" \n",0,1' 'node,1,1' "a\\,2,1" '%3,3,1' >run.csv
    exits 0 tickwire model infer run.csv -o model.dot
    contains err "activities left out: 2"
    same "$(fit '[.nodes[] | .name, .instances]')" '["say \"é\" \\n",1,"node",1]'
}
