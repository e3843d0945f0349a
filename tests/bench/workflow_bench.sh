# shellcheck shell=bash
# How the reading of a workflow grows with its steps.
# shellcheck source=tests/bench/peers.sh
. "$ROOT/tests/bench/peers.sh"

echo "A chain of steps, in seconds, best of 3."
printf '%8s %10s %20s %8s\n' steps workflow "stats --level step" OTLP
for steps in 10000 100000; do
    awk -v steps=$steps 'BEGIN {
        printf "^1,0,workflow,w 0( %d)\n", 50 * (steps + 2)
        for (i = 2; i < steps + 2; i++) printf "^%d,1,step,s%d%s %d( %d)\n", i, i, (i > 2 ? ",s" (i - 1) : ""), 50 * i, 50 * i + 40
    }' | "$BUILD/tests/programs/plot" >run.twt
    printf '%8d %10.2f %20.2f %8.2f\n' $steps "$(least 3 seconds tickwire workflow run.twt)" \
        "$(least 3 seconds tickwire stats run.twt --level step)" "$(least 3 seconds tickwire convert run.twt run.otlp)"
done
