# shellcheck shell=bash
# How fast waits are found, beside stats on the same trace; and how well the probes' cost comes out.
# shellcheck source=tests/bench/peers.sh
. "$ROOT/tests/bench/peers.sh"

# row TITLE: of run.twt.
row() {
    local events time
    events=$(tickwire info run.twt --json | jq .events)
    time=$(least 3 seconds tickwire waits run.twt 2>/dev/null)
    printf '%-44s %10.0f %8.2f %12.1f %8d %10.1f\n' "$1" "$(calculate "$events / 1e6")" "$time" \
        "$(calculate "$events / $time / 1e6")" \
        $(($(/usr/bin/time -f %M tickwire waits run.twt 2>&1 >/dev/null | tail -1) / 1024)) \
        "$(calculate "$time / $(least 3 seconds tickwire stats run.twt)")"
}

printf '%-44s %10s %8s %12s %8s %10s\n' "waits, best of 3" "M events" s "M events/s" MiB "x stats"
for size in "32 1e7" "32 1e8" "1000 1e7" "1000 1e8"; do
    read -r ranks events <<<"$size"
    "$BUILD/tests/bench/stencil" run.twt "$ranks" "$events" >/dev/null
    row "stencil on $ranks ranks, 90 % MPI's events"
done
for ranks in 32 1000; do
    "$BUILD/tests/bench/stencil" run.twt $ranks 1e8 100 >/dev/null
    row "the same with 100 calls in each computation"
done

echo 'function brief_*' >brief.points
cc -O2 "$ROOT/tests/programs/brief.c" -o plain
tickwire cc --points brief.points -O2 "$ROOT/tests/programs/brief.c" -o traced
calls=200000

# compensated CLOCK KIND ROUNDS: prints the nanoseconds of the loop as recorded, and without the probe.
compensated() {
    tickwire record --probe soft --clock "$1" -qf -o run.twt -- ./traced "$2" $calls "$3" | tr '\n' ' '
    tickwire stats run.twt --compensate --json | jq '.activities[] | select(.name == "brief_loop").inclusive_ns'
}

median() {
    sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

printf '\n%-30s %10s %10s %12s %8s\n' "ns a call, median of 15" plain recorded compensated error
for kind in chain parallel table; do
    rounds=$(calculate "int(100 * 50 * $calls / $(least 5 ./plain $kind $calls 50))")
    rounds=$(calculate "int(100 * $rounds * $calls / $(least 5 ./plain $kind $calls "$rounds"))")
    for clock in counter ordered; do
        for _ in $(seq 15); do
            echo "$(./plain $kind $calls "$rounds") $(compensated $clock $kind "$rounds")"
        done >runs
        read -r plain recorded moved < <(for i in 1 2 3; do cut -d' ' -f$i runs | median; done | xargs)
        printf '%-30s %10.1f %10.1f %12.1f %+7.1f%%\n' "$kind, --clock $clock" "$(calculate "$plain / $calls")" \
            "$(calculate "$recorded / $calls")" "$(calculate "$moved / $calls")" "$(calculate "100 * ($moved / $plain - 1)")"
    done
done
