# shellcheck shell=bash
# The sanitised build is enough.
# Paje files that other tools wrote.
# shellcheck source=tests/support/corpus.sh
. "$ROOT/tests/support/corpus.sh"
# shellcheck source=tests/support/formats.sh
. "$ROOT/tests/support/formats.sh"

nanoseconds() {
    awk "BEGIN { printf \"%.0f\", ($1) * 1e9 }"
}

# PajeNG makes one interval of a variable's samples at one time.
check_against_pj_dump() {
    local name seconds count
    same "$(ask dump '[.events[] | select(.kind == "counter") | [.location, .name, .time_ns]] | unique | length' "$1")" \
        "$(fact variable_intervals)"
    same "$(kinds "$1" begin mark)" "$(fact states) $(fact events)"
    [ "$(fact top_state)" = none ] && return
    read -r name seconds _ _ count _ < <(fact top_state | tr -d '"')
    same "$(ask stats ".activities[] | select(.name == \"$name\") | \"\\(.count) \\(.inclusive_ns)\"" "$1")" \
        "$count $(nanoseconds "$seconds")"
    same "$(ask stats '.activities | max_by(.inclusive_ns).name' "$1")" "$name"
}

check_row() {
    same "$(ask info '"\(.complete) \(.duration_ns)"' "$1")" \
        "true $(nanoseconds "$(fact last_time) - ($(fact first_time))")"
    same "$(kinds "$1" begin mark counter)" \
        "$(tally kinds SetState PushState) $(tally kinds NewEvent) $(tally kinds SetVariable AddVariable SubVariable)"
    same "$(ask info '.messages + (.properties.topology_links // 0 | tonumber)' "$1")" "$(tally kinds EndLink)"
    same "$(ask info '[.by_location[].process | select(. > 0)] | unique | length' "$1")" "$(tally kinds CreateContainer)"
    [ "$(fact pj_dump_rc)" != 0 ] || check_against_pj_dump "$1"
    round_trip "$1" copy.paje
    same "$(pj_states copy.paje | wc -l)" "$(tally kinds SetState PushState)"
}

test_manifest() {
    each_row paje check_row
}

test_only_links_that_take_time_are_messages() {
    same "$(ask info .messages "$TICKWIRE_CORPUS/paje/g5k.trace")" 0
    same "$(messages "$TICKWIRE_CORPUS/paje/links.trace")" "p1@0>p2@780000000 p1@800000000>p3@1860000000"
}

test_state_at_last_instant() {
    local input=$TICKWIRE_CASES/paje-state-at-last-instant/input.paje
    same "$(ask info '[.locations, .duration_ns, .complete]' "$input")" '[3,5000000,true]'
    same "$(figures "$input")" "local work=3/10000000/10000000 shutdown=3/5000000/5000000"
    tickwire convert "$input" copy.paje
    same "$(pj_states copy.paje | wc -l)" 6
}
