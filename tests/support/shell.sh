# shellcheck shell=bash
# For the tests that are scripts. Each function named test_* runs in an empty folder of its own,
# under 'set -e', with the build's tickwire in PATH and ROOT naming the sources.

fail() {
    printf '%s\n' "$*" >&2
    exit 1
}

same() {
    [ "$1" = "$2" ] || fail "expected '$2', but got '$1'"
}

contains() {
    grep -qF -- "$2" "$1" || fail "$1 lacks '$2'; it is: $(head -c 2000 "$1")"
}

# exits STATUS COMMAND...: leaves the command's output in the files out and err.
exits() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    [ "$status" = "$1" ] || fail "'${*:2}' ended with $status, not $1: $(head -c 2000 err)"
}

# refuses TEXT COMMAND...: with status 2, and one line that holds the text.
refuses() {
    exits 2 "${@:2}"
    contains err "$1"
    same "$(wc -l <err) $(wc -c <out)" "1 0"
}

# build PROGRAM [OPTION...]: one of tests/programs.
build() {
    tickwire cc -D_GNU_SOURCE -O2 "${@:2}" "$ROOT/tests/programs/$1.c" -o "$1"
}

# With the probe that PROBE names, or on simulated boards; WRAP may choose the wrappers.
record() {
    tickwire record --probe "${PROBE:-sim}" --wrap "${WRAP:-auto}" --quiet --force -o run.twt "$@"
}

# tool PATH ARGUMENT...: runs one of the build's test programs, such as bench/stencil.
tool() {
    "$(dirname "$(command -v tickwire)")/../tests/$1" "${@:2}"
}

# plot WORDS...: writes run.twt, as tests/support/plot.h says.
plot() {
    tool programs/plot <<<"$*" >run.twt
}

# These two take a jq filter.
info() {
    tickwire info run.twt --json 2>/dev/null | jq -cr "$1"
}

stats() {
    tickwire stats run.twt --json 2>/dev/null | jq -cr "$1"
}

# "NAME=COUNT" for each of the program's own activities, in the order of their names.
counts() {
    stats '[.activities[] | select(.library | not) | "\(.name)=\(.count)"] | sort | join(" ")'
}

# The same with the calls of libraries.
all_counts() {
    stats '[.activities[] | "\(.name)=\(.count)"] | sort | join(" ")'
}

# Waits up to a minute for the command to succeed.
eventually() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.1
    done
    fail "'$*' never succeeded"
}

# mpi KIND RANKS COMMAND...: prints the words that start it under openmpi or mpich, on this computer.
mpi() {
    if [ "$1" = openmpi ]; then
        echo mpirun.openmpi --allow-run-as-root --oversubscribe --mca plm_rsh_agent false -n "${@:2}"
    else
        echo env UCX_TLS=self,sm mpirun.mpich -launcher fork -n "${@:2}"
    fi
}

# events FILTER: applies a jq filter to the list of the trace's events.
events() {
    tickwire dump run.twt --json 2>/dev/null | jq -cr ".events | $1"
}

# ask COMMAND FILTER TRACE [OPTION...]: applies a jq filter to what info, stats or dump says of any trace.
ask() {
    tickwire "$1" "${@:3}" --json 2>/dev/null | jq -cr "$2"
}

# figures TRACE [OPTION...]: "NAME=COUNT/INCLUSIVE/EXCLUSIVE" for each activity, in nanoseconds.
figures() {
    ask stats '[.activities[] | "\(.name)=\(.count)/\(.inclusive_ns)/\(.exclusive_ns)"] | sort | join(" ")' "$@"
}
