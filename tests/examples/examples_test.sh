# shellcheck shell=bash
# One build is enough: Open MPI does not pass the leak checker.

test_the_demo_records_the_ray_tracer_on_two_boards() {
    exits 0 "$ROOT/examples/raytracer/demo.sh" "$(command -v tickwire)" .
    contains out "Wait for Results"
    same "$(info '[.properties.boards, .complete, [.by_location[].rank]]')" '["2",true,[0,1,2,3,4,5]]'
    same "$(counts | sed 's/ Write Pixels=[0-9]*//')" "Distribute Jobs=50 Receive Results=50 \
Send Jobs=50 Wait for Job=55 Wait for Results=50 Work=50"
    xmllint --noout run.svg run.html

    # No result is received before its job has begun, whichever boards the two are on.
    tickwire dump run.twt --csv | awk -F, '$3 != "begin" { next }
        $4 == "Work" { begun[$5] = 1 } $4 == "Receive Results" && !begun[$5] { exit 1 }'

    # The picture is the one that a plain build draws with a single servant.
    mpicc -O2 -DTICKWIRE_OFF -I"$ROOT/aicos/include" ./*.c -lm -o plain
    mpirun --allow-run-as-root --oversubscribe --mca plm_rsh_agent false -n 2 ./plain plain.ppm
    cmp picture.ppm plain.ppm
    same "$(wc -c <picture.ppm)" $((15 + 640 * 400 * 3))
    [ "$(od -An -v -tx1 -w3 -j 15 picture.ppm | sort -u | wc -l)" -gt 10000 ]
}

# A page's sources are saved under the names in their first lines, and its shell blocks are run. Each line
# of its text blocks must be printed.
follow() {
    : >expected
    awk '/^```(c|tdl|checks)$/ { getline; file = $2; print >file; next } /^```sh$/ { file = "page.sh"; next }
         /^```text$/ { file = "expected"; next } /^```/ { file = ""; next } file { print >file }' "$ROOT/docs/$1"
    unset TICKWIRE_CC
    exits 0 bash -e page.sh
    same "$(grep -vxFf out expected || true)" ""
}

test_the_tutorial_runs() {
    follow tutorials/first-chart.md
    contains out "Merge"
    [ -s sort.svg ] && [ -s sort.pdf ]
    contains sort.html "sort.c:"
}

test_the_pages_on_statistics_run() {
    follow guide/statistics.md
    rm page.sh
    follow guide/compare.md
}

test_the_page_on_steering_runs() {
    follow guide/steering.md
}

test_the_pages_on_measuring_run() {
    follow guide/measuring.md
    rm page.sh
    follow guide/metrics.md
}

# The program counts its own evaluations, and each round is one MPI_Allreduce on every rank.
test_the_workflows_of_a_java_service_and_mpi_are_one_trace() {
    cp -r "$ROOT/examples/workflow/." .
    MPIRUN=$(mpi openmpi 4) exits 0 ./run.sh
    local name evaluations
    for name in coarse fine; do
        evaluations=$(sed -n "s/^$name: 312.1.* from \\([0-9]*\\) evaluations/\\1/p" out)
        same "$(ask stats '[.activities[] | select(.name | test("^queued|MPI") | not) | "\(.name)=\(.count)"] |
            sort | join(" ")' run.twt --workflow $name)" "$(printf '%s\n' "application integrate=4" \
            "application numeric.pa_integrate=1" "eval=$evaluations" "workflow $name=1" integrate=1 main=4 \
            numeric.Service.mpiIntegrate=1 prepare=1 report=1 solve=1 | LC_ALL=C sort | paste -sd ' ')"
        # shellcheck disable=SC2016 # these are jq's variables
        same "$(ask workflow '.spans as $all | [$all[] | . as $span | "\(first($all[] |
            select(.id == $span.parent_id).name) // "")>\(.name):\(.level)"] | join(" ")' run.twt --workflow $name)" \
            ">$name:workflow $name>prepare:step $name>solve:region solve>integrate:step \
integrate>numeric.pa_integrate:application numeric.pa_integrate>integrate:application $name>report:step"
    done
    same "$(ask stats '[.activities[].path | select(test("queued") | not)] | sort | join(" ")' run.twt --by path \
        --workflow coarse --application numeric.pa_integrate)" "application integrate application integrate;main \
application integrate;main;eval application numeric.pa_integrate \
application numeric.pa_integrate;numeric.Service.mpiIntegrate"
    same "$(events '[.[] | select(.name | IN("workflow coarse", "workflow fine")).kind] | join(" ")') $(info .complete)" \
        "begin begin end end true"
    xmllint --noout --schema "$ROOT/docs/schemas/requests.xsd" ./*.xml
    same "$(xmllint --xpath 'concat(count(//event[@name="eval"]) div 2, " ", //event[@name="submit"]/*/@value)' \
        fine-events.xml)" "$evaluations simpson"
    same "$(xmllint --xpath 'count(//unit[@language="java"]//call[@callee="numeric.Service.mpiIntegrate"] |
        //unit[@language="c"]/function[@name="main"]/call[@callee="eval"])' answers.xml)" 2
    [ -s workflows.png ] && [ -s ranks.png ]
}

test_the_page_on_workflows_runs() {
    follow guide/workflows.md
    rm page.sh
    follow guide/requests.md
}

allow_mpirun() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm_rsh_agent=false
}

test_the_tutorial_of_mpi_runs_and_finds_the_bottleneck() {
    allow_mpirun
    follow tutorials/bottleneck.md
    contains out "add_source (heat.c:22) on rank 0"
    same "$(grep '^middle' out | uniq -c | awk '{ print $1 }')" 12
}

test_the_pages_on_runs_run() {
    allow_mpirun
    follow guide/runs.md
    rm page.sh
    follow guide/scaling.md
}

# Where the two cross depends on the computer; how often they pass data does not.
test_the_sweep_of_two_algorithms_runs() {
    MPIRUN="$(mpi openmpi | sed 's/ -n *$//')" MPICC=mpicc.openmpi RANKS=4 REPEATS=1 LENGTHS="8 512 8192" \
        exits 0 "$ROOT/examples/allreduce/sweep.sh"
    same "$(grep -c ' 3  holds' out)" 2
    contains speed.svg "Speed of doubling against ring"
    same "$(tickwire runs query allreduce.db --raw "select program, sum(messages), sum(bytes) from run
        join communication_summary on run = id where parameters ->> 'n' = 512 group by 1" | xargs)" \
        "doubling $((21 * 4 * 2)) $((21 * 4 * 2 * 4096)) ring $((21 * 4 * 6)) $((21 * 4 * 6 * 1024))"
}

# released TRACE ACTIVITY: in how many turns the master's Send Jobs ends within that turn's activity. The
# last turn sends no job.
released() {
    # shellcheck disable=SC2016 # jq's variables
    tickwire dump "$1" --json | jq --arg name "$2" '
        def times($kind; $of): [.events[] | select(.kind == $kind and .name == $of).time_ns][:24];
        [times("begin"; $name), times("end"; "Send Jobs"), times("end"; $name)]
        | transpose | map(select(.[0] != null and .[0] < .[1] and .[1] < .[2])) | length'
}

test_the_case_study_runs_and_shows_the_blocked_send() {
    allow_mpirun
    ln -s "$ROOT/examples" examples
    follow tutorials/case-study.md
    cd study || return
    [ -s coarse.png ] && [ -s refined.png ] && [ -s model.png ]
    for file in *.[ch]; do cmp "$file" "$ROOT/examples/raytracer/$file"; done

    # Messages force these orders, however busy the computer is.
    same "$(released coarse.twt Work) $(released coarse.twt "Send Results")" "24 0"
    same "$(released refined.twt "Work'") $(released refined.twt "Send Results")" "0 24"

    # With small jobs, the master does its waiting where it should.
    same "$(ask stats '.activities | map({(.name): .inclusive_ns}) | add | .["Send Jobs"] < .["Wait for Results"]' cured.twt)" true
}

test_the_tutorial_of_tdl_runs() {
    follow tutorials/describing.md
    contains expected "value=300"
    xmllint --noout rtos.svg
}

test_the_example_of_assertions_runs() {
    follow guide/assertions.md
    same "$(xmllint --xpath 'count(//testcase/failure)' report.xml)" 1
}

# RUNS=200, with TEST_SECONDS=600, gives the figure in the manual.
test_the_recipe_for_ci_keeps_its_verdicts_under_load() {
    ln -s "$ROOT/examples" examples
    follow guide/validation.md
    cd race || return
    xmllint --noout model-check/report.xml model-check/run.svg
    mv histogram racy
    tickwire cc --model histogram.dot -O2 -pthread histogram.c -o sound
    for _ in $(seq $((2 * $(nproc)))); do
        timeout 600 sh -c 'while :; do :; done' &
    done
    trap 'kill $(jobs -p)' EXIT
    for _ in $(seq "${RUNS:-5}"); do
        exits 0 ./check-model.sh histogram.dot ./sound
        exits 1 ./check-model.sh histogram.dot ./racy
    done
}
