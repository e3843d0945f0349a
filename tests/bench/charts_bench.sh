# shellcheck shell=bash
# A Gantt chart of 100 M events on 1,000 locations is to take under 2 s and 300 MB, and at most
# eleven times as long as one of 10 M. The traces are an MPI stencil, and nested calls at random.
# shellcheck source=tests/bench/peers.sh
. "$ROOT/tests/bench/peers.sh"

# Prints the seconds, the processor's seconds and the peak KiB.
measure() {
    local start=$EPOCHREALTIME
    /usr/bin/time -o usage -f '%U + %S %M' tickwire "$@" >/dev/null
    local usage
    usage=$(<usage)
    echo "$(calculate "$EPOCHREALTIME - $start") $(calculate "${usage% *}") ${usage##* }"
}

# row FILE ARGUMENT...: leaves the figures of the fastest run in time and memory.
row() {
    local processor
    read -r time processor memory < <(least "${RUNS:-3}" measure "${@:2}" -o "$1")
    memory=$((memory * 1024 / 1000000))
    printf '%-66s %7.2f %7.2f %6d %8d\n' "${*:2} -o $1" "$time" "$processor" "$memory" $(($(wc -c <"$1") / 1000))
}

verdict() {
    printf '  %s: %s\n' "$1" "$([ "$(calculate "$2")" = 1 ] && echo met || echo MISSED)"
}

printf '%-66s %7s %7s %6s %8s\n' "1,000 locations" s "CPU s" MB "file kB"
for kind in stencil calls; do
    for millions in 10 100; do
        if [ $kind = stencil ]; then
            "$BUILD/tests/bench/stencil" $kind-${millions}M.twt 1000 ${millions}000000 >/dev/null
        else
            "$BUILD/tests/bench/global_order" make $kind-${millions}M.twt 1000 ${millions}000000
        fi
    done
    for file in chart.svg chart.png; do
        row $file gantt $kind-10M.twt
        small=$time
        row $file gantt $kind-100M.twt
        verdict "under 2 s and 300 MB" "($time < 2 && $memory < 300)"
        verdict "$(printf '%.1f' "$(calculate "$time / $small")") times the time, of at most 11" "($time <= 11 * $small)"
    done
done

echo
RUNS=1
row chart.pdf gantt stencil-100M.twt
row chart.svg gantt stencil-100M.twt --by activity
row chart.svg gantt stencil-100M.twt --messages --waits --critical-path
for kind in utilisation matrix histogram flame calls; do
    row chart.svg chart $kind stencil-100M.twt
done
