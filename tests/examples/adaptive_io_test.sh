# shellcheck shell=bash
# One build is enough: the times are a model's, and the workload is long.

test_the_rules_beat_every_fixed_policy_and_nearly_match_the_best_in_each_phase() {
    exits 0 "$ROOT/examples/adaptive_io/study.sh"
    same "$(cat err)" ""
    same "$(sort -u policies.txt | wc -l) $(wc -l <fixed.txt)" "42 42"
    # The manual's rows are this run's.
    # shellcheck disable=SC2016 # these are Markdown's fences
    sed -n '/^```text$/,/^```$/ { /^[`.]/!p }' "$ROOT/docs/tutorials/adaptive-io.md" >expected
    contains expected "Adaptive, against the best"
    same "$(grep -vxFf out expected || true)" ""
    same "$(events 'map(select(.name == "stripe_kib").parameters.value) | unique')" "[8,256]"

    # Without a cache, the scan's 49,152 requests take 0.3 ms, 1 KiB at 10 MB/s and 10 us each. Its
    # 0.2 % of strays and the starts of its passes add seeks.
    tail -1 fixed.txt | awk '{ least = 49152 * (300e-6 + 1024 / 10e6 + 10e-6)
        exit !($1 > least && $1 < least + 250 * 8e-3) }'

    # No fixed policy would pass for the adaptive one.
    paste -d '' policies.txt fixed.txt >rows
    while read -r seconds; do
        exits 1 awk -f "$ROOT/examples/adaptive_io/table.awk" rows - <<<"$seconds"
    done <fixed.txt
}
