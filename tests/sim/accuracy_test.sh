# shellcheck shell=bash
# The sanitised build is enough.
# Whole recordings against the simulator's true times.
export WRAP=mpi

# Prints, for the numbered marks of run.twt: how many came, how many were lost, the worst error in
# picoseconds, how many broke their bound, and on how many ports the two do not add up.
compare_with_truth() {
    info '.by_location[] | [(.port | split(" ") | (.[1] | tonumber) * 4 + (.[3] | tonumber)), .name]
          | join(",")' >ports.csv
    tickwire dump run.twt --csv >events.csv 2>/dev/null
    awk -F, -v origin="$(info .origin_ns)" '
        FILENAME == "ports.csv" { port[$2] = $1; next }
        FNR == 1 { next }
        FILENAME == "truth.csv" { truth[$1, offered[$1]++] = $3; next }
        $3 == "gap" { split($5, fields, /[ =]/); lost += fields[4]; seen[port[$2]] += fields[4]; next }
        {
            number = substr($5, length("number=") + 1)
            error = ($1 + origin) * 1000 - truth[port[$2], number]
            if (error < 0) error = -error
            if (error > worst) worst = error
            broken += error > $8 * 1000 || number != seen[port[$2]]++ ""
            came++
        }
        END {
            for (p in offered) unbalanced += offered[p] != seen[p]
            printf "%d %d %d %d %d\n", came, lost, worst, broken, unbalanced
        }' ports.csv truth.csv events.csv
}

build_timeline() {
    cc -shared -fPIC "$ROOT/tests/programs/played_clock.c" -o clock.so
    tickwire cc -O2 --marks-only "$ROOT/tests/programs/timeline.c" ./clock.so -o timeline
}

test_eight_drifting_boards_stay_within_10_ns_for_60_s() {
    build_timeline
    record --seed 7 --overflow drop --true-times truth.csv -- ./timeline 32 6400 20000000
    same "$(info '[.properties.boards, .duration_ns > 60e9, .clock_error_ns <= 10]')" '["8",true,true]'
    read -r came lost worst_ps broken unbalanced < <(compare_with_truth)
    same "$came $lost $broken $unbalanced" "204800 0 0 0"
    [ "$worst_ps" -le 10000 ] && [ "$worst_ps" -gt 2500 ]
}

test_a_flood_adds_up_on_every_port_and_times_stay_right() {
    build_timeline
    record --overflow drop --true-times truth.csv -- ./timeline 8 40000 100 2>/dev/null
    read -r came lost worst_ps broken unbalanced < <(compare_with_truth)
    same "$((came + lost)) $broken $unbalanced" "320000 0 0"
    same "$(info '[.events, .lost, .complete, ([.by_location[].gaps] | min > 3)]')" \
        "[$came,$lost,false,true]"
    [ "$worst_ps" -le 10000 ]
}

test_a_real_flood_adds_up_and_waiting_loses_nothing() {
    build flood --marks-only
    record --overflow drop --port-width 4 -- ./flood 3 8000 2>/dev/null
    same "$(info '[(.by_location[] | .events + .lost), .lost > 0]')" "[8000,8000,8000,true]"
    same "$(stats '.marks[0].touched_by_gap')" true
    for threads in 1 2 4; do
        record --overflow wait --port-width 4 -- ./flood $threads 8000 2>/dev/null
        same "$(info '[.events, .complete]')" "[$((threads * 8000)),true]"
        [ $threads != 1 ] || same "$(info '.held_ns > 0')" true
    done
}

test_a_program_that_does_not_outrun_the_probe_is_never_held() {
    build calls
    record -- ./calls 3 200 50
    same "$(info .held_ns)" 0
}

# In global order, each pass must be taken and given before the next is taken.
assert_token_in_order() {
    tickwire dump run.twt --csv | awk -F, -v passes="$1" '
        $4 == "take" { if (held || $5 != "pass=" (taken++ + 0)) exit 1; held = 1 }
        $4 == "give" { if (!held) exit 1; held = 0 }
        END { exit taken != passes || held }'
}

test_a_token_between_boards_comes_out_in_order() {
    build token --marks-only
    record --seed 3 -- ./token 2 60000 3
    same "$(info '[.by_location[] | select(.events > 9) | .port[0:7]]')" '["board 0","board 1"]'
    assert_token_in_order 60000
    record --seed 4 -- ./token 9 2000
    same "$(info .properties.boards)" 3
    assert_token_in_order 2000
}
