# shellcheck shell=bash
# The sanitised build is enough.
# Charts of traces whose times are made up, so that what they must show can be worked out by hand.
# shellcheck disable=SC2086 # a chart's command is several words

KINDS=("gantt" "gantt --by activity" "chart utilisation" "chart matrix" "chart histogram" "chart flame" "chart calls")

# draw COMMAND...: of run.twt. Leaves what the picture says of itself in the file said.
draw() {
    tickwire "$@" run.twt -o chart.svg 2>err
    xmllint --xpath 'string(/*/*[local-name() = "desc"])' chart.svg >said
}

# paints COLOUR FROM TO COMMAND...: the chart of run.twt has the colour there, in percent of its time.
paints() {
    tickwire "${@:4}" run.twt -o chart.pdf --width 300 --title '' --no-footer 2>err
    pdftoppm -r 144 chart.pdf | python3 "$ROOT/tests/analysis/colour_runs.py" "${@:1:3}"
}

# The lines of a chart of 40 columns, and nothing else.
text() {
    tickwire gantt run.twt --width 49 "$@" 2>err | grep '|$'
}

# Rank 1 waits for rank 0 from 100 to 300, and then has the critical path.
late_sender() {
    plot "@0 0..300:work 300..310:MPI_Send/send:0,1,0,7,64" \
        "@1 0..100:work 100..310:MPI_Recv/receive:0,1,0,7,64 310..400:finish"
}

test_the_terminal_has_a_letter_for_each_activity_and_a_line_for_waits() {
    late_sender
    tickwire gantt run.twt --width 49 --waits --critical-path --title Late --no-footer >out
    same "$(head -7 out)" "Late
rank 0 |WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWS         |
       |==============================          |
rank 1 |WWWWWWWWWWRRRRRRRRRRRRRRRRRRRRRFFFFFFFFF|
       |          ~~~~~~~~~~~~~~~~~~~~==========|
        +---------+---------+---------+---------
    ns  0         100       200       300"
    contains out "R MPI_Recv   S MPI_Send   F finish   W work"
    contains out "Late sender 200 ns"
    same "$(text --from 200ns --where 'rank == 1' --waits)" "rank 1 |RRRRRRRRRRRRRRRRRRRRRRFFFFFFFFFFFFFFFFFF|
       |~~~~~~~~~~~~~~~~~~~~                    |"
    same "$(text --by activity --where 'rank == 1' --width 51 | tr -s ' ' | cut -d'|' -f1 | xargs)" "MPI_Recv finish work"
    same "$(text --by activity --width 64 --height 3 | grep work | cut -d'|' -f2)" "##########++++++++++++++++++++          "
}

test_the_terminal_gets_its_width_and_colours_and_no_control_from_a_name() {
    printf 'time_ns,location,name,duration_ns\n0,"日本語\033[2J の長い名前の場所です","a\033[31m",100\n' >run.csv
    cat >on_terminal.py <<'END'
import os, pty, sys, termios
child, master = pty.fork()
if child == 0:
    termios.tcsetwinsize(1, (24, 57))
    os.execvp(sys.argv[1], sys.argv[1:])
try:
    while data := os.read(master, 4096):
        sys.stdout.buffer.write(data.replace(b"\r", b""))
except OSError:
    pass
END
    TERM=xterm NO_COLOR='' python3 on_terminal.py tickwire gantt run.csv >coloured
    TERM=xterm NO_COLOR=1 python3 on_terminal.py tickwire gantt run.csv >plain
    contains coloured $'\033[38;5;'
    same "$(sed $'s/\033\\[[0-9;]*m//g' coloured)" "$(cat plain)"
    same "$(LC_ALL=C.UTF-8 wc -L <plain)" 57
    contains plain 'A a\x1b[31m'
    COLUMNS=44 tickwire gantt run.csv >piped
    same "$(cat plain piped | grep -c $'\033' || true) $(LC_ALL=C.UTF-8 wc -L <piped)" "0 44"
}

test_a_picture_has_waits_the_path_and_messages_in_their_places() {
    late_sender
    paints 1A1A1A 25 75 gantt --waits --no-messages
    paints FFF000 0 75 gantt --critical-path --no-messages
    paints 861F52 25 77.5 chart utilisation
    draw gantt
    contains said "work, message."
    draw gantt --messages --to 200ns
    contains said "No message passes"
}

test_dense_messages_are_thinned_and_the_chart_says_so() {
    # Each of 9 ranks sends 4 messages in each of 100 rounds.
    tool bench/stencil run.twt 9 $((9 * 41 * 100)) >/dev/null
    draw gantt
    contains said "3,600 messages are too many to draw"
    draw gantt --messages
    contains said " of 3,600 messages are drawn"
    same "$(tickwire chart matrix run.twt --json | jq -c '[.messages, .bytes, ([.pairs[].messages] | add)]')" \
        "[3600,$((3600 * 4096)),3600]"
}

test_many_locations_give_one_small_picture_on_any_number_of_cores() {
    tool bench/stencil run.twt 1000 $((1000 * 41 * 2)) >/dev/null
    local chart=(gantt --waits --critical-path --messages)
    taskset -c "$(taskset -pc $$ | grep -oP ': \K\d+')" tickwire "${chart[@]}" run.twt -o alone.svg
    draw "${chart[@]}"
    cmp alone.svg chart.svg
    contains said "Each line of dots stands for 2 locations."
    [ "$(wc -c <chart.svg)" -lt 700000 ]
    draw chart matrix
    contains said "Each cell sums 4 senders"
}

test_utilisation_shares_out_the_time() {
    plot "@0 0+main 100..300:MPI_Barrier 300..400:pthread_join 1000-main" \
        "@1 0+main 0+inner 0..100:omp_wait 200-inner 500-main"
    draw chart utilisation
    contains said "Key: computing 55.0%, MPI 10.0%, threads 5.0%, OpenMP's waiting 5.0%, no activity 25.0%."
    draw chart utilisation --by activity --depth 2 --to 200ns
    contains said "Key: MPI_Barrier 25.0%, inner 50.0%, main 25.0%, no activity 0.0%."
    draw chart utilisation --by activity --where 'name == "main"'
    contains said "Key: main 50.0%, no activity 50.0%."
}

test_the_matrix_counts_each_pair() {
    plot "@0 10/send:0,1,0,7,64 20/send:0,1,0,7,36 30/send:0,2,0,7,5 @1 @2 40/send:2,0,0,7,9000000000 @1 50..60:work"
    same "$(tickwire chart matrix run.twt --csv | xargs)" \
        "sender,receiver,messages,bytes,job 0,1,2,100,0 0,2,1,5,0 2,0,1,9000000000,0"
    same "$(tickwire chart matrix run.twt --csv --from 5ns --to 25ns --where 'rank == 0' | tail -n +2 | xargs)" \
        "0,1,1,36,0 0,2,1,5,0"
    same "$(tickwire chart matrix run.twt | sed -n 2p | xargs)" "rank 0 rank 1 2 100"
    draw chart matrix
    contains said "The scale is logarithmic. In all 4 messages with 8.4 GiB"

    printf 'time_ns,kind,name,parameters\n' >far.csv
    printf '%s,send,m,sender=%s receiver=%s bytes=1\n' 1 0 1 2 1 0 3 1000000 7 >>far.csv
    tickwire convert far.csv run.twt --force
    draw chart matrix --height 200
    contains said "Each cell sums 16,384 senders"

    # A flow's start does not name its receiver.
    echo '[{"ph":"s","id":1,"name":"f","cat":"c","ts":1,"pid":1,"tid":2}, {"ph":"f","id":1,"name":"f","cat":"c","ts":2,"pid":1,"tid":3},
           {"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"near"}},
           {"ph":"M","name":"thread_name","pid":1,"tid":3,"args":{"name":"far"}}]' >flow.json
    same "$(tickwire chart matrix flow.json --json | jq -c '[.unaddressed, (.pairs[] |
        (.sender | test("near")), (.receiver | test("far")), .messages)]')" "[0,true,true,1]"
}

test_a_profile_counts_recursion_once_and_says_what_it_leaves_out() {
    plot "@0 0+main 0+sort 100+sort 200+sort 300-sort 400-sort 500-sort" \
        "500+a 500..600:big 600-a 600+b 600..750:big 750-b 1000-main"
    draw chart flame
    contains said "0 main (1.00 µs, 100.0%); 1 a (100 ns, 10.0%); 2 big (100 ns, 10.0%); 1 b (150 ns, 15.0%)"
    contains said "1 sort (500 ns, 50.0%); 2 sort (300 ns, 30.0%); 3 sort (100 ns, 10.0%)"
    draw chart flame --depth 1 --from 500ns
    contains said "from 500 to 1000 ns. Calls deeper than 1 level count as their callers."
    contains said "0 main (500 ns, 100.0%). Key"
    draw chart calls --limit 3
    contains said "Shown: 3 of 5 activities; none of the others takes more than 150 ns."
    contains said "sort: in all 500 ns (50.0%), itself 500 ns (50.0%); main: in all 1.00 µs (100.0%), itself 250 ns"
    contains said "main calls sort: 500 ns 1×; sort calls sort: 300 ns 2×; main leads to big: 250 ns 2×."
    draw chart histogram --limit 2
    contains said "Shown: 2 of 5 activities"
    contains said "Histograms; sort: 3×, median 300 ns, longest 500 ns; big: 2×, median 100 ns, longest 150 ns."
}

test_counters_are_chosen_by_name() {
    echo time_ns,kind,name,value >run.csv
    for name in a b c d e1 e2; do
        echo "10,counter,$name,5" >>run.csv
    done
    tickwire convert run.csv run.twt
    draw gantt
    contains said "Left out: 2 more counters; --counters chooses by name. Gantt chart. Counters: a, b, c, d. "
    draw gantt --counters 'e*'
    contains said "Counters: e1, e2. "
    refuses "no counter called 'f*'" tickwire gantt run.twt -o chart.svg --counters 'f*'
}

test_a_gap_shows_in_every_chart_that_it_touches() {
    plot "@0 0..100:work 100..110:MPI_Send/send:0,1 600?1 900..100000:work @1 0..120:MPI_Recv/receive:0,1"
    for kind in "${KINDS[@]}"; do
        draw $kind
        grep -qE 'Events are lost in 1 gap on 1 location|gap: events lost' said || fail "$kind: $(cat said)"
    done
    for kind in "gantt --by activity" "chart matrix" "chart flame"; do
        draw $kind --to 500ns
        same "$kind $(grep -cE 'Events are lost|gap: events lost' said || true)" "$kind 0"
    done
    paints E8270C 50 50 gantt --to 1200ns
    same "$(text | cut -c1-11)" $'rank 0 |!WW\nrank 1 |r  '
}

test_an_empty_trace_gets_a_picture_and_bad_input_leaves_the_old_one() {
    plot ""
    for kind in "${KINDS[@]}"; do
        draw $kind
        grep -qE 'There are no events|No (activity|messages|time)' said || fail "$kind: $(cat said)"
    done
    tickwire gantt run.twt >out 2>err
    contains out "There are no events to show."
    late_sender
    cp chart.svg before.svg
    refuses "--width: " tickwire chart calls run.twt -o chart.svg --width 239
    exits 2 tickwire gantt run.twt -o chart.svg --where 'name == '
    refuses "--by is bytes or messages, not 'rank'" tickwire chart matrix run.twt --by rank
    refuses "choose one of" tickwire chart matrix run.twt -o chart.svg --json
    refuses "name the picture with -o" tickwire chart flame run.twt
    refuses "need a picture" tickwire gantt run.twt --messages
    cmp chart.svg before.svg
}

test_the_examples_of_the_manual_run() {
    tool bench/stencil run.twt 6 2000 >/dev/null
    awk '/^```/ { is_shell = /sh/; next } is_shell' "$ROOT/docs/guide/charts.md" >page.sh
    exits 0 bash -e page.sh
    mapfile -t pictures < <(grep -oP -- '-o \K\S+' page.sh)
    same "$(find "${pictures[@]}" -size +2k | wc -l)" 7
}

test_a_rank_computes_between_its_calls_but_not_in_a_gap() {
    plot "@0 0..10:MPI_Init 40?20 90..100:MPI_Finalize @0.1 0..50:work"
    tickwire chart utilisation run.twt -o busy.svg 2>/dev/null
    contains busy.svg "computing 55.0%, MPI 10.0%"
    contains busy.svg "no activity 25.0%"
}

test_the_terminal_has_room_for_the_unit_beside_the_shortest_name() {
    printf 'time_ns,location,name,duration_ns\n0,a,work,5000000\n' >run.csv
    tickwire gantt run.csv --width 60 >out
    grep -q '^ms  0 ' out
}
