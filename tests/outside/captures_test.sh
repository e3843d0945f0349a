# shellcheck shell=bash disable=SC2016
# The sanitised build is enough.
# Captures from other tools, against the facts in their manifest.

# files PATTERN: the manifest's paths that match.
files() {
    cut -f1 "$TICKWIRE_CORPUS/MANIFEST.tsv" | grep -E "$1" || fail "the manifest has no $1"
}

# fact FILE KEY
fact() {
    awk -F'\t' -v file="$1" '$1 == file { print $7 }' "$TICKWIRE_CORPUS/MANIFEST.tsv" |
        sed 's/; /\n/g' | sed -n "s/^$2=//p"
}

# near A B: two expressions of awk.
near() {
    awk "BEGIN { exit !(($1 - $2) ^ 2 < 1e-10) }" || fail "$1 is not $2"
}

# Counts the times at which a dump's variables, each alias too, come to a new value that is shown.
count_begins() {
    awk 'BEGIN { RS = "[ \t\r\n]+" }
        !body { if ($0 == "$var") field = 1; else if (field++ == 2) width = $0
                else if (field == 4) { names[$0]++; widths[$0] = width }
                if ($0 == "$end") field = 9
                body = $0 == "$enddefinitions"; next }
        value == "" && /^[$#]/ { next }
        value == "" && /^[bsr]/ { value = $0; next }
        { code = value == "" ? substr($0, 2) : $0
          if (value == "") value = "b" substr($0, 1, 1)
          sub(/^b0*/, "b", value)
          shown = value ~ /^s/ || value == "b1" || (value ~ /^b[01]*$/ && widths[code] > 1)
          if (shown && value != last[code]) count += names[code]
          last[code] = value; value = "" }
        END { print count }' field=9 "$1"
}

test_dumps() {
    list=$(files '^vcd/')
    for file in $list; do
        path=$TICKWIRE_CORPUS/$file
        unit=$(fact "$file" timescale | tr -d ' ' | sed 's/none/1/; s/fs/e-6/; s/ps/e-3/; s/ns//; s/s/e9/')
        same "$file $(ask info '[.locations, .complete]' "$path")" "$file [$(fact "$file" vars),true]"
        near "$(ask info .duration_ns "$path")" "($(fact "$file" last_time) - $(fact "$file" first_time)) * $unit"
        same "$file $(ask stats '[.activities[].count] | add' "$path")" "$file $(count_begins "$path")"
        tickwire convert "$path" out.vcd
        same "$(figures out.vcd | cksum)" "$(figures "$path" | cksum)"
    done
}

period_of() {
    echo "(1e9 / $(fact "$1" samplerate | sed 's/ kHz/e3/; s/ MHz/e6/'))"
}

test_sessions_as_wires() {
    list=$(files '\.sr$')
    for file in $list; do
        path=$TICKWIRE_CORPUS/$file
        same "$(ask info '[.by_location[].name] | sort | join(",")' "$path")" \
            "$(fact "$file" names | jq -Rr 'split(",") | sort | join(",")')"
        near "$(ask info .duration_ns "$path")" "$(fact "$file" samples) * $(period_of "$file")"
        near "$(ask info .clock_error_ns "$path")" "$(period_of "$file")"
        same "$file $(ask dump '[.events[] | select(.kind != "exit") | .time_ns] | unique | length - 1' "$path")" \
            "$file $(fact "$file" samples_differing_from_previous)"
    done
}

test_sessions_as_ports() {
    list=$(files '\.sr$')
    for file in $list; do
        read -r strobe edge <<<"$(fact "$file" strobe)"
        [ -n "$strobe" ] || continue
        tickwire dump "$TICKWIRE_CORPUS/$file" --raw --csv --edge "$edge" \
            --pins "strobe=$strobe,data=$(fact "$file" data_lsb_first)" | tail -n +2 >words
        same "$(awk -F, '{ sum += $4 } END { print NR, sum }' words)" "$(fact "$file" strobes) $(fact "$file" sum_of_words)"
        same "$(awk -F, 'NR <= 12 { printf "%02x\n", $4 }' words | xargs)" "$(fact "$file" first_words_hex)"
        near "$(tail -n 1 words | cut -d, -f1)" \
            "($(fact "$file" last_strobe_sample) - $(fact "$file" first_strobe_sample)) * $(period_of "$file")"
    done
}

test_a_table_with_dates() {
    file=$(files '^sigrok/.*csv$')
    path=$TICKWIRE_CORPUS/$file
    same "$(ask info .duration_ns "$path")" \
        $(($(date -d "$(fact "$file" last)" +%s%N) - $(date -d "$(fact "$file" first)" +%s%N)))
    for pair in $(fact "$file" rising_edges | tr , ' '); do
        same "$pair $(ask dump "[.events[] | select(.kind == \"begin\" and .time_ns > 0 and .name == \"${pair%:*}\")] | length" "$path")" \
            "$pair ${pair#*:}"
    done
}

# check CASE DURATION FIGURES
check() {
    same "$(ask info .duration_ns "$TICKWIRE_CASES/$1"/input.*) $(figures "$TICKWIRE_CASES/$1"/input.*)" "$2 $3"
}

test_cases() {
    check vcd-dumpall-midway 100000 \
        "board.busy=2/35000/35000 board.phase=0=2/70000/70000 board.phase=3=1/15000/15000 board.phase=5=1/15000/15000"
    check vcd-odd-timescale-no-dumpvars 1000 "probe.code=1=1/400/400 probe.code=20=1/500/500 probe.strobe=2/300/300"
    check csv-change-only-rows 1000000 "dma=1/190040/190040 irq=2/203000/203000"
}
