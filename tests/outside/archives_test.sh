# shellcheck shell=bash
# The sanitised build is enough.
# Other tools' OTF2 and CTF traces, from the folder that TICKWIRE_CORPUS names, against the facts
# in its manifest.
# shellcheck disable=SC2016 # jq has variables

# fact KEY: of the row at hand, or nothing.
fact() {
    sed -n "s/^\(.*; \)\?$1=\([^;]*\).*/\2/p" <<<"$facts"
}

# kinds PATTERN: how many of the row's events have such a kind.
kinds() {
    fact kinds | tr , '\n' | awk -F: "\$1 ~ /^($1)\$/ { sum += \$2 } END { print sum + 0 }"
}

# near NANOSECONDS TICKS TICKS_A_SECOND
near() {
    awk "BEGIN { apart = $1 - $2 / $3 * 1e9; exit !(apart < 0.01 && apart > -0.01) }" ||
        fail "$trace: $1 ns is not $2 ticks of $3 a second"
}

# Its "top_inclusive" is "NAME" TIME UNIT in COUNT instances. It counts only those that end.
check_top_activity() {
    [[ $(fact top_inclusive) =~ ^\"(.*)\"\ ([0-9]+)\ .*\ in\ ([0-9]+) ]] || return 0
    read -r count time < <(ask dump '.events | map(select(.name == "'"${BASH_REMATCH[1]}"'")) |
        group_by(.location) | map(reduce .[] as $event ({open: [], spans: []};
            if $event.kind == "begin" then .open += [$event.time_ns]
            else .spans += [$event.time_ns - .open[-1]] | .open |= .[:-1] end) | .spans[]) |
        "\(length) \(add)"' "$trace" --where "name == \"${BASH_REMATCH[1]}\"")
    same "$count" "${BASH_REMATCH[3]}"
    near "$time" "${BASH_REMATCH[2]}" "$1"
}

check_otf2() {
    tickwire dump "$trace" --csv >events.csv
    same "$(awk -F, '{ seen[$3]++ } END { print seen["begin"], seen["end"], seen["send"] + 0,
        seen["receive"] + 0 }' events.csv)" "$(kinds ENTER) $(kinds LEAVE) $(fact sends) $(fact recvs)"
    samples=$(otf2-print "$trace"/*.otf2 | awk '$1 == "METRIC" { sum += $6 } END { print sum + 0 }')
    same "$(grep -c ,counter, events.csv)" "$samples"
    # The manifest counts records: one for all of a metric's members, and two for a collective. It leaves
    # out those of whole-numbered parameters.
    parameters=$(otf2-print "$trace"/*.otf2 | awk '$1 == "PARAMETER_UINT64" { sum++ } END { print sum + 0 }')
    same "$(ask info .events "$trace")" $(($(fact events) - $(kinds 'METRIC|MPI_COLLECTIVE_BEGIN') + samples + parameters))
    same "$(awk -F, '$3 == "send" { sub(/.*bytes=/, ""); sum += $0 } END { print sum + 0 }' events.csv)" \
        "$(fact bytes_sent)"
    same "$(grep -c 'MPI collective' events.csv)" "$(kinds MPI_COLLECTIVE_END)"
    same "$(ask info '[.complete, .locations, .messages]' "$trace")" \
        "[true,$(fact locations_with_events),$(fact sends)]"
    same "$(ask stats '[.activities[].unfinished] | add' "$trace")" "$(fact unclosed)"
    near "$(ask info .duration_ns "$trace")" $(($(fact last_tick) - $(fact first_tick))) "$(fact ticks_per_s)"
    check_top_activity "$(fact ticks_per_s)"
    tickwire convert "$trace" copy.otf2
    otf2-print -Werror --silent copy.otf2 >/dev/null
    same "$(tickwire stats copy.otf2 --json)" "$(tickwire stats "$trace" --json)"
}

check_ctf() {
    tickwire info "$trace" --json >info.json 2>err
    same "$(jq .events info.json) $(wc -l <err)" "$(fact events) $(($(fact warning_lines) + 0))"
    locations=$(fact vtids)
    locations=${locations:-$(fact cpus_with_events)}
    same "$(jq .locations info.json)" "${locations:-1}"
    if [ -n "$(fact first_ns)" ]; then
        same "$(jq .duration_ns info.json)" $(($(fact last_ns) - $(fact first_ns)))
        grep -qE "\"origin_ns\": ?$(fact first_ns)," info.json
    fi
    ask dump '.events[] | select(.kind != "gap") | {begin: "lttng_ust_cyg_profile:func_entry",
        end: "lttng_ust_cyg_profile:func_exit"}[.kind] // .name' "$trace" | sort | uniq -c | sort -rn >names
    same "$(sed -E 's/^ *([0-9]+) (.*)/\2:\1/' names | paste -sd,)" "$(fact top_names)"
    check_top_activity 1000000000
}

check_rows() {
    rows=0
    while IFS=$'\t' read -r path facts; do
        trace=$TICKWIRE_CORPUS/$path
        echo "$path"
        "check_$1"
        rows=$((rows + 1))
    done < <(grep "^$1/" "$TICKWIRE_CORPUS/MANIFEST.tsv" | cut -f1,7)
    [ $rows -gt 0 ] || fail "the manifest has no rows for $1"
}

test_otf2_corpus() {
    check_rows otf2
}

test_ctf_corpus() {
    check_rows ctf
}

test_a_ctf_stream_cut_between_packets_is_found_by_its_index() {
    cp -r --no-preserve=mode "$TICKWIRE_CORPUS/ctf/trace-with-index" trace
    streams=(trace/*_1)
    truncate -s 4096 "${streams[0]}"
    same "$(ask info '[.events > 0, .events < 4000, .complete]' trace)" "[true,true,false]"
}

test_papi_counters_split_a_time_into_computing_and_stalls() {
    tickwire runs add runs.db "$TICKWIRE_CORPUS/otf2/pipit-ping-pong-papi/traces.otf2" >/dev/null
    # otf2-print has the counter's value before each enter and leave.
    misses=$(otf2-print "$TICKWIRE_CORPUS/otf2/pipit-ping-pong-papi/traces.otf2" | awk '
        $1 == "METRIC" && match($0, /"PAPI_L2_TCM" <[0-9]+>; UINT64; [0-9]+/) { n = split(substr($0, RSTART, RLENGTH), words, " "); last[$2] = words[n] }
        /"MPI_Recv"/ && $1 == "ENTER" { sum -= last[$2] } /"MPI_Recv"/ && $1 == "LEAVE" { sum += last[$2] } END { print sum }')
    same "$(tickwire runs memory runs.db --activity MPI_Recv --latency PAPI_L2_TCM=20ns --json | jq '.activities[].stall_ns | round')" $((20 * misses))
    exits 2 tickwire runs memory runs.db
    contains err "--latency PAPI_L2_TCM=TIME"
}
