# shellcheck shell=bash
# The sanitised build is enough.
# Points that are switched at the start and during the run, and perf_event counters.
# Each probe: soft sim

# What the trace holds, in the letters of tests/programs/switched.c.
letters() {
    tickwire dump run.twt --json | jq -j '.events[] |
        {beginpair: "(", endpair: ")", markmark: "m", beginleaf: "f", endleaf: "", beginouter: "[",
         endouter: "]"}[.kind + .name] // "?"'
}

start() {
    build switched
    coproc record "$@" -- ./switched
    exec 3<&"${COPROC[0]}"
    say ''
    eventually sh -c 'tickwire control list run.twt | grep -q pair'
}

say() {
    echo "$1" >&"${COPROC[1]}"
    read -r answer <&3
}

finish() {
    local input=${COPROC[1]} recorder=$COPROC_PID
    exec {input}>&-
    wait "$recorder"
}

pairs_are_free() {
    say '()'
    [ "$answer" = free ]
}

test_points_are_chosen_at_the_start() {
    build switched
    echo '(f[m])' >script
    same "$(record --disable pair,'l*' -- ./switched <script) $(letters)" 'free [m]'
    same "$(record --only ' pair , l*' --disable leaf -- ./switched <script) $(letters)" 'costs ()'
    exits 0 record --only pair,laef -- ./switched <script
    contains err "no point is named 'laef'; did you mean 'leaf'?"
    exits 0 record --disable '*' -- ./switched <script
    contains err "reached no point that was switched on"
    refuses "--only: a name is missing in 'a,,b'" record --only a,,b -- true
}

test_a_function_that_is_switched_keeps_both_its_events_or_neither() {
    start --disable outer
    say '[f'
    tickwire control enable run.twt outer
    tickwire control disable run.twt 'lea?' mark
    same "$(tickwire control list run.twt --json | jq -r '[.points[] | select(.enabled).name] | sort | @sh')" \
        "'outer' 'pair'"
    say '[fm'
    tickwire control disable run.twt outer
    tickwire control enable run.twt mark
    say '[m]]]'
    finish
    same "$(letters)" 'f[m]'
    tickwire info run.twt >out
    contains out 'outer on after'
    tickwire stats run.twt >out
    contains out 'switched during the run'
}

test_nested_marks_stay_in_balance_and_then_cost_nothing() {
    start
    say '(f'
    tickwire control disable run.twt pair
    say '((m)'
    tickwire control enable run.twt pair
    say '(m)'
    tickwire control disable run.twt pair
    sleep 0.5
    say ')f'
    same "$answer" costs
    say ')m'
    eventually pairs_are_free
    say '(f'
    tickwire control enable run.twt pair
    say '(m))'
    finish
    same "$(letters)" '(fm(m)f)mf(m)'
}

test_a_switch_holds_for_programs_that_start_later() {
    build switched
    echo '(fm)' >script
    record -- sh -c 'tickwire control disable run.twt --later pair,leaf && ./switched <script'
    same "$(letters)" m
}

test_a_bad_request_gets_one_message_and_the_run_goes_on() {
    refuses "no recording on this computer is writing run.twt" tickwire control list run.twt
    start
    refuses "did you mean 'pair'?" tickwire control disable "$PWD/./run.twt" leaf piar
    refuses "name the points" tickwire control enable run.twt
    say '(f)'
    finish
    same "$(letters)" '(f)'
}

# Instances, and page faults in thousands, of each function.
faults() {
    stats '[.growth[] | select(.counter == "page-faults") |
            "\(.activity)=\(.count),\(.total / 1000 | round)"] | join(" ")'
}

test_counters_give_each_activitys_page_faults() {
    build faults -pthread
    exits 0 record --counters task-clock,page-faults --counters-at 'in_*,recurse' -- ./faults
    same "$(cat out err)" "$(./faults)"
    same "$(faults)" "in_child=1,3 in_new_descriptors=1,4 in_thread=1,2 recurse=1,1"
    same "$(stats '.counters')" '[{"name":"level","count":2,"min":-2,"mean":2.5,"max":7}]'
    tickwire stats run.twt | grep -qE '^in_thread +page-faults +2,0[0-9][0-9] '
}

test_counters_never_read_the_programs_files() {
    build faults -pthread
    exits 0 record --counters page-faults --counters-at in_new_descriptors,recurse -- ./faults reuse
    same "$(faults)" "in_new_descriptors=1,4 recurse=1,1"
    contains err "the program closed them"
    refuses "there is no counter 'cycle', only cycles," record --counters cycle -- true
    refuses "needs --counters" record --counters-at main -- true
}
