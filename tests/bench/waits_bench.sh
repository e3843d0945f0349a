# shellcheck shell=bash
# How fast waits are found, beside stats on the same trace; and how well the probes' cost comes out.
# shellcheck source=tests/bench/peers.sh
. "$ROOT/tests/bench/peers.sh"

# row RANKS CALLS: a tenth of the trace is timed ten times between any two runs of the whole, so that
# the machine's moods meet both.
row() {
    local whole=0 tenths=0 best=1e9 time
    "$BUILD/tests/bench/stencil" whole.twt "$1" 1e8 "$2" >/dev/null
    "$BUILD/tests/bench/stencil" tenth.twt "$1" 1e7 "$2" >/dev/null
    for _ in 1 2 3; do
        time=$(seconds tickwire waits whole.twt 2>/dev/null)
        whole=$(calculate "$whole + $time")
        best=$(calculate "($time < $best ? $time : $best)")
        for _ in $(seq 10); do
            tenths=$(calculate "$tenths + $(seconds tickwire waits tenth.twt)")
        done
    done
    printf '%6d %14d %8.2f %12.1f %6d %14.1f %16.1f\n' "$1" "$2" "$best" "$(calculate "100 / $best")" \
        $(($(/usr/bin/time -f %M tickwire waits whole.twt 2>&1 >/dev/null | tail -1) / 1024)) \
        "$(calculate "$best / $(least 3 seconds tickwire stats whole.twt)")" "$(calculate "10 * $whole / $tenths")"
}

echo "waits on 100 M events of an MPI stencil, best of 3. With no calls of its own, 90 % of its events are MPI's."
printf '%6s %14s %8s %12s %6s %14s %16s\n' ranks "calls a round" s "M events/s" MiB "times stats'" "times a tenth's"
for calls in 100 0; do
    row 32 $calls
    row 1000 $calls
done

echo 'function brief_*' >brief.points
cc -O2 "$ROOT/tests/programs/brief.c" -o plain
tickwire cc --points brief.points -O2 "$ROOT/tests/programs/brief.c" -o traced
calls=200000

# compensated CORES CLOCK KIND ROUNDS: prints the nanoseconds of the loop as recorded, and without the probe.
compensated() {
    local recorder=() program=()
    [ "$1" = shared ] || recorder=(taskset -c 0) program=(taskset -c 1)
    "${recorder[@]}" tickwire record --probe soft --clock "$2" -qf -o run.twt -- "${program[@]}" ./traced "$3" $calls "$4" |
        tr '\n' ' '
    tickwire stats run.twt --compensate --json | jq '.activities[] | select(.name == "brief_loop").inclusive_ns'
}

# The recorder may preempt the program where they share cores, and no trace tells of that. The best
# run is the fastest by the program's own clock.
runs=25
printf '\n%-36s %8s %10s %12s %8s %14s\n' "ns a call, best of $runs" plain recorded compensated error "of the medians"
for kind in chain parallel table; do
    rounds=$(calculate "int(100 * 50 * $calls / $(least 9 ./plain $kind $calls 50))")
    rounds=$(calculate "int(100 * $rounds * $calls / $(least 9 ./plain $kind $calls "$rounds"))")
    for setting in "own counter" "own ordered" "shared counter"; do
        read -r cores clock <<<"$setting"
        rm -f plain-runs recorded-runs
        for _ in $(seq $runs); do
            ./plain $kind $calls "$rounds" >>plain-runs
            compensated "$cores" "$clock" $kind "$rounds" >>recorded-runs
        done
        paste <(sort -g plain-runs) <(sort -g recorded-runs) |
            awk -v title="$kind, $cores core, $clock" -v calls=$calls -v runs=$runs '
            NR == 1 { printf "%-36s %8.1f %10.1f %12.1f %+7.1f%%", title, $1 / calls, $2 / calls, $3 / calls, 100 * ($3 / $1 - 1) }
            NR == (runs + 1) / 2 { printf " %+13.1f%%\n", 100 * ($3 / $1 - 1) }'
    done
done
