# shellcheck shell=bash
# How fast traces are read, beside uftrace: 20 M events of a call loop, and then 1,000 M.
# shellcheck source=tests/bench/peers.sh
. "$ROOT/tests/bench/peers.sh"

calls=10000000
build_loop traced
build_loop_for_uftrace hooked
tickwire record -q -o run.twt -- ./traced $calls >/dev/null
uftrace record --no-libcall --no-sched ./hooked $calls >/dev/null

peer=$(least 3 seconds uftrace report)
row() {
    local time
    time=$(least 7 seconds "${@:2}")
    printf '%-44s %8.3f %12.1f %10.1f\n' "$1" "$time" "$(calculate "2 * $calls / $time / 1e6")" \
        "$(calculate "$peer / $time")"
}

printf '%-44s %8s %12s %10s\n' "20 M events, best of several runs" s "M events/s" "speed-up"
printf '%-44s %8.3f %12.1f %10.1f\n' "uftrace report" "$peer" "$(calculate "2 * $calls / $peer / 1e6")" 1
row "stats" tickwire stats run.twt
row "stats on one core" taskset -c 0 tickwire stats run.twt
row "stats --by path" tickwire stats run.twt --by path
row "stats --by activity,depth" tickwire stats run.twt --by activity,depth
row "stats --distance" tickwire stats run.twt --distance '"step"'
row "stats --distance --across" tickwire stats run.twt --distance '"step"' --across
row "stats on uftrace's data, through TDL" tickwire stats uftrace.data
row "stats --where 'duration > 1us'" tickwire stats run.twt --where 'duration > 1us'
printf 'On disk: %.2f bytes an event; uftrace %.2f\n' "$(calculate "$(wc -c <run.twt) / 2 / $calls")" \
    "$(calculate "$(cat uftrace.data/[0-9]*.dat | wc -c) / 2 / $calls")"
rm -r uftrace.data

tickwire record -qf -o run.twt -- ./traced 500000000 >/dev/null
middle=$(($(tickwire info run.twt --json | jq '.duration_ns / 2e6 | floor')))
echo
echo "$(tickwire info run.twt --json | jq .events) events, in $(du -h run.twt | cut -f1):"
/usr/bin/time -f 'stats takes %e s and %M KiB' tickwire stats run.twt 2>&1 >/dev/null | tail -1
window=(run.twt --from "${middle}ms" --to "$((middle + 1))ms")
printf 'A window of 1 ms (%d events) dumps in %.1f ms, as CSV in %.1f ms\n' \
    "$(($(tickwire dump "${window[@]}" | wc -l) - 1))" \
    "$(calculate "1000 * $(least 7 seconds tickwire dump "${window[@]}")")" \
    "$(calculate "1000 * $(least 7 seconds tickwire dump "${window[@]}" --csv)")"
