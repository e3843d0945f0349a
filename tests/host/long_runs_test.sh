# shellcheck shell=bash
# The sanitised build is enough.
# Rotation, limits and the flight recorder of real recordings. The store's own tests have the details.

# solve ROUNDS OPTION...: the program has 23 events a round, and one more in round 500.
solve() {
    [ -e solver ] || build solver --marks-only
    exits 0 tickwire record --probe soft -o run.twt "${@:2}" -- ./solver "$1"
    same "$(cat out)" solved
}

test_parts_add_up_to_the_run_and_are_not_overwritten() {
    solve 600 --rotate 200ms
    contains err 'tickwire stats run.[0-9]*.twt'
    [[ ! -e run.twt && -e run.0002.twt ]] || fail "the files are $(echo ./*.twt)"
    same "$(ask info '[.events, .complete]' run.*.twt)" '[13801,true]'
    same "$(for part in run.*.twt; do ask stats '.activities[].count' "$part"; done | jq -s add)" 600
    refuses "name them as run.[0-9]*.twt" tickwire stats run.twt
    refuses "run.0001.twt exists" tickwire record --rotate 1s -o run.twt -- true
}

test_only_the_newest_parts_are_kept() {
    solve 2500 --rotate 64K --keep 2
    parts=(run.*.twt)
    same "${#parts[@]} $([ -e run.0001.twt ] || echo gone)" "2 gone"
    same "$(ask dump '[.events[].parameters.round] | max' "${parts[@]}")" 2499
}

test_a_limit_stops_the_recording_and_not_the_command() {
    solve 2000 --max-size 100K
    (($(stat -c %s run.twt) <= 102400)) || fail "the trace has $(stat -c %s run.twt) bytes"
    exits 0 tickwire info run.twt
    contains err "not complete: the recording has reached its --max-size"
    solve 1500 --max-time 300ms --force
    exits 0 tickwire info run.twt
    contains err "not complete: the recording has reached its --max-time"
    same "$(info '.events < 1500 * 23')" true
}

# fires TRIGGER CAUSE CONDITION: the saved file has an event that meets that, and not the first round.
fires() {
    solve 600 --force --last 100ms --trigger "$1"
    same "$(ask info .properties.fired_by run.0001.twt)" "$2 on solver"
    same "$(ask dump ".events | [any($3), any(.parameters.round == 0)]" run.0001.twt)" '[true,false]'
}

test_each_kind_of_trigger_saves_what_led_up_to_it() {
    fires 'name == "retry"' "mark retry" '.parameters.round == 500'
    fires 'name == "residual" and parameter.value > 1000' "counter residual" '.parameters.round == 400'
    fires 'name ~ "^sol" and duration > 590ms' "end solve" '.kind == "end"'
}

test_a_trigger_that_never_fires_is_told_of() {
    solve 10 --last 1s --trigger 'name == "rerty"'
    contains err "the trigger never fired"
    contains err "run.twt keeps only the last 1"
}

test_stored_parts_of_version_1_open_alone_and_together() {
    parts=("$ROOT"/tests/samples/version-1.000?.twt)
    same "$(ask info '[.properties.part, .complete]' "${parts[1]}")" '["2",true]'
    same "$(ask info '[.events, .complete]' "${parts[@]}")" "[$((23 * 302)),true]"
    same "$(ask stats '.activities[] | [.name, .count, .unfinished]' "${parts[@]}")" '["solve",302,0]'
}
