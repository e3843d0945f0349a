# shellcheck shell=bash disable=SC2317 # 'each' calls the inner functions
# One build is enough: each of these starts the command some hundred times.
# What the head of docs/reference/commands.md promises of all commands.
REFERENCE=$ROOT/docs/reference/commands.md
SAMPLE=$ROOT/tests/samples/version-1

# each FUNCTION: calls it with the words of each command's name.
each() {
    local names words
    mapfile -t names < <(tickwire help --all | sed -En 's/^  ([a-z]+( [a-z]+)?)   *.*/\1/p')
    ((${#names[@]} > 70))
    for words in "${names[@]}"; do
        # shellcheck disable=SC2086 # some names have two words
        "$1" $words
    done
}

# The files that the examples name.
make_files() {
    local name p size
    plot '^1,0,workflow,w 0( 30000000) ^2,1,step,all 1( 29000000)' \
        '@0 %2000 10+main 20..9000000:solve 9000001..9000100:MPI_Send/send:0,1,0,7,64 20000000-main' \
        '@1 10+main 20..9000200:MPI_Recv/receive:0,1,0,7,64 9000300..15000000:solve 20000000-main'
    for name in old1 old2 new crashed; do cp run.twt $name.twt; done
    cp "$SAMPLE.commands" nightly.commands
    cp "$SAMPLE.fcl" batch.fcl
    cp "$SAMPLE.tdl" rtos.tdl
    cp "$SAMPLE.csv" capture.bin
    echo 'assert count("solve") == 2;' >app.checks
    echo 'digraph { solve [kind=parallel, n=any] }' >app.dot
    echo 'digraph { parameters="workers=2"; a [kind=parallel, n=workers, time="det(1ms)"] }' >render.dot
    echo 'int main(void) { return 0; }' >app.c
    for name in copy:1e6 db:7 backup:1e6; do
        awk -v size="${name#*:}" 'BEGIN { print "time_ns,name,location,parameters"
            for (i = 0; i < 16; i++) print i ",read,a,offset=" i * size " size=" size + 0 }' >"${name%:*}.twt"
    done
    for p in 2 4 8 16; do
        for size in 1 2 3; do
            printf 'start_ns,duration_ns,location,name\n0,%d,a,solve\n' $((8000 * size / p)) >one.csv
            tickwire runs add solver.db one.csv --program solver --param p=$p --param n=$size &>/dev/null
        done
    done
    for name in ring tree; do
        for p in 1 2; do tickwire runs add two.db one.csv --program $name --param p=$p &>/dev/null; done
    done
}

# try_example EXAMPLE NAME: a check may end as it will, but not with bad usage or bad input.
try_example() {
    local example=$1 status=0
    cp solver.db runs.db
    case $2 in
    cc) example=${example/mpicc/cc} ;;
    "runs cross" | "runs factors") cp two.db runs.db ;;
    "model infer") rm app.dot ;;
    "classify run") example=${example/run.twt/copy.twt} ;;
    # These need boards, other computers, MPI, counters or a recording. Their options are read.
    record | span | measure | top) example=${example/ -- / --help -- } ;;
    status | resume | agent | keys | control* | request | steer* | "rules run" | view | "runs memory" | \
        probes | doctor | flash | "rig discover" | "rig echo") example="${example%% && *} --help" ;;
    esac
    eval "$example" >out 2>err || status=$?
    [[ $status == [013] ]] || echo "$example: $(cat err)"
}

test_every_help_fits_a_screen_and_has_an_example_that_works() {
    fits() {
        exits 0 tickwire "$@" --help
        awk -v name="$*" '
            NR == 1 && index($0, "Usage: tickwire " name) != 1 || NR > 30 || length > 100 { print name ": " $0 }
            has_title { has_example = has_example || index($0, "tickwire " name) }
            $0 == "Example:" { has_title = 1 }
            END { if (!has_example) print name ": no example" }' out err >>faults
    }
    fits_and_works() {
        local lines
        fits "$@"
        mapfile -t lines <out
        try_example "${lines[-1]}" "$*" >>faults
        [[ $overview =~ \ $1(,|$'\n') ]] || fail "the overview lacks $1"
    }
    make_files
    fits runs
    fits
    overview=$(cat out)
    each fits_and_works
    same "$(cat faults)" ""
    same "$(tickwire help stats)" "$(tickwire stats -h)"
    exits 2 tickwire
    same "$(cat err)" "$overview"
    refuses "no command 'stat', but there is 'stats'" tickwire stat
}

# Prints "COMMAND|LETTER|OPTION|VALUE" for each option of each command.
list_options() {
    explain() { tickwire help --all "$@" | sed -En "s/^  (-(.),|   ) (--[a-z-]+) ([^ ]*) .*/$*|\2|\3|\4/p"; }
    each explain
}

test_options_agree_with_each_other_and_with_the_reference() {
    list_options >options
    same "$(awk -F '|' '$2 { print $2, $3 }' options | sort -u | xargs)" "f --force n --limit o --output q --quiet w --watch y --yes"
    same "$(awk -F '|' '!$2 && $3 ~ /^--(force|limit|output|quiet)$/' options)" ""
    # These alone take different kinds of values in different commands.
    same "$(cut -d '|' -f 3,4 options | sort -u | cut -d '|' -f 1 | uniq -d | xargs)" \
        "--after --at --before --counters --last --machine --on --output --pins --points --program --region --sort --version --workflow"

    # A section's title names its commands. What comes before the first holds for all.
    awk -F '|' '
        FILENAME == "options" { split($1, words, " "); takes[words[1] " " $3]; exists[$3]; next }
        /^## tickwire / { title = $0; gsub(/,/, "", title); count = split(title, names, " ") }
        { for (rest = $0; match(rest, /--[a-z][a-z-]*/); rest = substr(rest, RSTART + RLENGTH)) {
              option = substr(rest, RSTART, RLENGTH)
              if (!(option in exists)) print "there is no " option
              if (!count) common[option]
              for (i = 3; i <= count; i++) named[names[i] " " option]
        } }
        END { for (pair in takes) if (!(pair in named) && !(substr(pair, index(pair, " ") + 1) in common)) print pair }
    ' options "$REFERENCE" >faults
    same "$(cat faults)" ""
    has_usage() { grep -qE "(^    tickwire |^\| \`)$*[ \`]" "$REFERENCE" || fail "the reference lacks $*"; }
    each has_usage
}

test_every_command_refuses_bad_usage_alike() {
    refuses_alike() {
        # These hand what they do not know to a compiler.
        [[ $1 != cc && $1 != instrument ]] || return 0
        exits 2 tickwire "$@" --hel
        same "$(<out)$(<err)" "tickwire: there is no option --hel, but there is --help; see 'tickwire $* --help'"
    }
    each refuses_alike
    refuses "choose --csv or --json" tickwire runs list runs.db --json --csv
    refuses "no option --fro, but there is --from" tickwire dump run.twt --fro 1ms
    refuses "there is no option --json; see" tickwire top --json
    refuses "no option --fro," tickwire dump run.twt --fro
    refuses "--from needs a value" tickwire dump run.twt --from
    refuses "--json takes no value" tickwire dump run.twt --json=yes
    refuses "no option -x" tickwire convert -fx run.twt run.csv
    refuses "-o needs a name" tickwire filter run.twt -o -
    refuses "takes --json-lines" tickwire status --watch --json
    cp "$SAMPLE.twt" ./-n
    same "$(tickwire dump --csv --from=1us --to 1us -- -n 2>/dev/null | cut -d , -f 1 | xargs)" "time_ns 1000 1000"
}

# The viewer's answers are its page's own affair, and other tools' formats have their own keys.
list_keys() {
    (cd "$ROOT" && grep -rhoPz --include '*.c' --exclude-dir={viewer,editor,model} \
        'tw_(json|sheet)_\w+\([^,()"]+,\s+"\w+"' aicos analysis cli host) |
        tr '\n\0' ' \n' | sed -E 's/\(.*"(.*)"/ \1/' | sort -u
}

test_what_was_released_is_still_there() {
    name() { echo "$*"; }
    { each name; list_options | cut -d '|' -f 1-3; list_keys | sed 's/.* /key /'; } >names
    same "$(grep -vxFf names "$SAMPLE.names" || true)" ""
}

test_every_key_is_documented_and_tells_its_unit() {
    list_keys >keys
    contains keys "tw_json_ns duration_ns"
    # shellcheck disable=SC2016 # the quotes are Markdown's
    cat "$ROOT"/docs/*.md "$ROOT"/docs/*/*.md | grep -oE '`\w+`' | tr -d '`' >documented
    same "$(awk 'FILENAME == "documented" { known[$1]; next }
        !($2 in known || $2 "_ns" in known) { print "no page has", $2 }
        $1 ~ /_(ns|ticks)$/ && $2 !~ /_ns$/ || $2 ~ /[A-Z]|percent|_(ps|us|ms|s|seconds|kb|mb)$/ { print "misnamed:", $2 }
        $2 ~ /^(lost.*|(earliest|latest).*|first|last)_ns$/ { print "reads as lost events, or as a moment:", $2 }
        $1 ~ /_(bool|flag|share)$/ { sort[$2] = $1 }
        $1 ~ /_(count|text|bytes)$/ { other[$2] = $1 }
        END { for (key in sort) if (key in other) print key, "is written by", sort[key], "and by", other[key] }
    ' documented keys)" ""
}

test_json_tells_of_a_trace_that_is_not_complete() {
    echo 'never "error";' >a.checks
    echo 'digraph { main }' >a.dot
    for words in info dump stats waits report "chart matrix" "check a.checks" "validate a.dot" "model fit a.dot" \
        "measure send_count" "points --cost 1ns" "sound -o a.wav --length 100ms" "rules replay $SAMPLE.fcl"; do
        read -ra words <<<"$words"
        tickwire "${words[@]}" "$SAMPLE.twt" --json 2>/dev/null >>answers || same $? 3
    done
    same "$(jq -cs '[length, (map(.complete) | unique)]' answers)" "[13,[false]]"
}

test_a_dash_is_the_standard_input() {
    echo 'digraph { a [time="det(2ms)"] }' >m.dot
    same "$(tickwire model eval - --json <m.dot | jq .mean_ns)" 2000000
    same "$(tickwire rig check - --json <"$SAMPLE.rig" | jq -r .tick)" left
    same "$(tickwire rules eval - queue=0 --json <"$SAMPLE.fcl" | jq .batch)" 4
    printf 'time_ns,location,kind,name\n1,a,mark,m\n' | tickwire tdl check "$SAMPLE.tdl" - >out
    contains out "In all: 1 event"
}

test_a_model_is_replaced_only_by_force() {
    plot '^1,0,workflow,w 0( 9) ^2,1,step,a 1( 2)'
    echo 'digraph { a }' >m.dot
    echo mine >kept.dot
    for words in "workflow run.twt" "model draw m.dot"; do
        read -ra words <<<"$words"
        refuses "kept.dot exists; --force replaces it" tickwire "${words[@]}" -o kept.dot
        same "$(cat kept.dot)" mine
        cp kept.dot forced.dot
        exits 0 tickwire "${words[@]}" -o forced.dot --force
        contains forced.dot digraph
    done
}

test_a_limit_of_zero_is_none() {
    plot "@0 $(for i in 1 2 3 4 5 6 7; do echo "${i}0..${i}5:step$i"; done)"
    same "$(ask waits '.critical_path | length' run.twt -n 2) $(ask waits '.critical_path | length > 6' run.twt -n 0)" "2 true"
    tickwire dump run.twt --csv >run.csv
    contains <(tickwire tdl check "$SAMPLE.tdl" run.csv -n 0) step7
    same "$(tickwire tdl check "$SAMPLE.tdl" run.csv | grep -c step7)" 0
}

test_a_stream_has_an_object_on_each_line() {
    mkfifo end
    tickwire record --probe soft -o run.twt -- cat end 2>/dev/null &
    eventually tickwire status run.twt &>/dev/null
    tickwire status run.twt --watch --json-lines >lines &
    eventually test -s lines
    : >end
    wait
    same "$(head -n 1 lines | jq -c '[.lost, .problem, has("problem")]')" '[0,null,true]'
}

test_progress_shows_on_a_terminal_only() {
    mkfifo shown quiet
    TERM=xterm tickwire info quiet >out 2>err &
    TERM=xterm script -qefc 'stty cols 80; tickwire info shown' screen >/dev/null &
    eventually grep -qs 'info: reading, 1 s' screen
    for pipe in shown quiet; do printf 'time_ns,location,kind,name\n1,a,mark,m\n' >$pipe; done
    wait
    same "$(cat err)" ""
    # The line is wiped before the results, and does not come back.
    same "$(sed -n '/\x1b8\x1b\[K/,$ { s/.*\x1b8\x1b\[K//; /^Script done/q; p }' screen | tr -d '\r')" "$(sed s/quiet/shown/ out)"
}
