# shellcheck shell=bash
# One build is enough: MPI and OpenMP do not pass the leak checker.
# Real programs with planted delays. A busy computer stretches those, so each wait is compared with
# what the program's own clock says of it.
# shellcheck disable=SC2016,SC2046 # jq has variables, and a launcher several words

# agrees TRACE SCENES: with the moments in the file of that name.
agrees() {
    awk '{ sum[$1] += $2 } END { for (name in sum) printf "{\"%s\": %d}\n", name, sum[name] }' moments |
        jq -s add >expected
    same "$(jq length expected)" "$2"
    tickwire waits "$1" --json | jq -r --slurpfile expected expected '
        .patterns[] | select($expected[0][.name]) as $found | $expected[0][.name] as $true |
        ([.calls[] | select(.caller == $found.name).total_ns] | add // 0) as $time |
        select(($time - $true | fabs) > 0.02 * $true or .causes[0].activity != "planted") |
        "\(.name) is \($time), not \($true), and caused by \(.causes)"' >wrong
    [ ! -s wrong ]
}

# finds SCENES COMMAND...: also once it is an OTF2 archive. A thread that is preempted between
# reading the clock and its call would spoil a run.
finds() {
    for _ in 1 2 3; do
        record -- "${@:2}" 60 >moments
        agrees run.twt "$1" || continue
        tickwire convert run.twt run.otf2
        agrees run.otf2 "$1" || break
        return
    done
    fail "$(cat wrong)"
}

test_each_wait_of_mpi() {
    TICKWIRE_CC=mpicc.openmpi build delays --marks-only -DWITH_MPI
    PROBE=soft finds 10 $(mpi openmpi 2 ./delays)
    same "$(ask waits '[.patterns[] | select(.count > 0).causes[0].location] | unique' run.twt)" '["rank 0","rank 1"]'
    same "$(info '[.communicators[].members] | sort')" "[[0],[0,1],[1]]"
}

test_each_wait_of_threads_on_a_simulated_board() {
    build delays --marks-only -pthread
    finds 4 ./delays
}

test_each_wait_of_openmp() {
    TICKWIRE_CC=clang build delays --marks-only -fopenmp
    PROBE=soft finds 2 ./delays
}
