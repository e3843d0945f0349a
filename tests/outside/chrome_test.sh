# shellcheck shell=bash
# The sanitised build is enough.
# Chrome JSON that other tools wrote.
# shellcheck source=tests/support/corpus.sh
. "$ROOT/tests/support/corpus.sh"
# shellcheck source=tests/support/formats.sh
. "$ROOT/tests/support/formats.sh"

check_top() {
    [[ $(fact top_inclusive) =~ ^\"(.*)\"\ ([0-9]+)\ us\ in\ ([0-9]+) ]] || return 0
    same "$(instances "$1" "${BASH_REMATCH[1]}")" "${BASH_REMATCH[3]} ${BASH_REMATCH[2]}000"
}

# These facts leave out asynchronous calls, which get locations of their own.
check_threads() {
    same "$(ask info .locations "$1")" "$(fact pid_tid_pairs)"
    same "$(ask stats '[.activities | map(.unfinished), map(.stray_ends) | add] | join(" ")' "$1")" \
        "$(($(fact unclosed_B) + 0$(fact X_without_dur))) $(fact orphan_E)"
}

check_row() {
    same "$(ask info '"\(.complete) \(.duration_ns)"' "$1")" \
        "true $(($(fact last_end_us) - $(fact first_ts_us)))000"
    tickwire info "$1" --json >out
    contains out "\"origin_ns\": $(($(fact first_ts_us) * 1000)),"
    same "$(kinds "$1" begin end mark counter send receive)" "$(xargs <<END
$(tally phases B X b) $(($(tally phases E X e) - 0$(fact X_without_dur))) $(tally phases i I n R P N O)
$(tally phases C) $(tally phases s) $(tally phases f)
END
)"
    [ "$(ask info .messages "$1")" -ge "$(fact flow_ids_with_s_and_f)" ] || fail "flows are missing"
    [ "$(tally phases b)" != 0 ] || check_threads "$1"
    check_top "$1"
    round_trip "$1" copy.json
    strict_json copy.json
}

test_manifest() {
    each_row chrome check_row
}

test_flows_whose_ids_recur() {
    local input=$TICKWIRE_CORPUS/chrome/chrome-flow.json
    same "$(ask info .messages "$input")" "$(jq '[.traceEvents[] | select(.ph == "s" or .ph == "f")]
        | group_by(.id) | map(sort_by(.ts, .ph == "f") | reduce .[].ph as $phase ({waiting: 0, pairs: 0};
            if $phase == "s" then .waiting += 1 elif .waiting > 0 then .waiting -= 1 | .pairs += 1 else . end)
        | .pairs) | add' "$input")"

    # Chrome says at each end how many whole milliseconds the flow took, which tells its start.
    # shellcheck disable=SC2016 # jq's variables
    same "$(tickwire dump "$input" --json | jq --slurpfile source "$input" '
        ($source[0].traceEvents | map(select(.ph != "M").ts) | min) as $origin
        | ($source[0].traceEvents | map(select(.ph == "f") | {key: "\(.ts - $origin)", value: .args.queue_duration})
           | from_entries) as $waited
        | [.events[] | select(.parameters.tag)] | group_by(.parameters.tag) | map(select(length == 2) | map(.time_ns / 1000))
        | map((.[1] - .[0]) / 1000 - $waited["\(.[1])"] | fabs < 2) | (map(select(.)) | length) / length > 0.9')" true
}

case_of() {
    echo "$TICKWIRE_CASES/json-$1/input.json"
}

test_escaped_names_round_trip() {
    local input expected
    input=$(case_of escaped-names-round-trip)
    expected='D:\tmp\new=1/12000/12000 cmp<T> & '\''x'\'$'\t''end=1/14000/14000 größe 📈=2/13000/13000 open "a,b"=1/11000/11000'
    for ending in json paje sddf; do
        tickwire convert "$input" "copy.$ending"
        same "$(figures "copy.$ending")" "$expected"
    done
    strict_json copy.json
    same "$(pj_states copy.paje | wc -l)" 5
    tickwire gantt "$input" -o chart.svg
    xmllint --noout chart.svg
}

test_unclosed_array() {
    same "$(figures "$(case_of unclosed-array)")" "parse=2/20000/20000 serve=1/60000/45000"
    same "$(ask info '[.duration_ns, .complete]' "$(case_of unclosed-array)")" '[75000,true]'
}

test_unsorted_shared_edges() {
    same "$(figures "$(case_of unsorted-shared-edges)")" \
        "job=1/150000/10000 load=1/20000/20000 pack=1/30000/30000 solve=1/50000/20000 step=2/140000/70000"
}

test_wide_and_zero_thread_ids() {
    local input
    input=$(case_of wide-and-zero-thread-ids)
    same "$(figures "$input")" "work=5/150000/150000"
    same "$(ask dump '.events | group_by(.location) | map("\(.[0].location)=\(.[1].time_ns - .[0].time_ns)") | join(" ")' "$input")" \
        "1/0=10000 1/1=20000 2/1=50000 reader=30000 writer=40000"
}
