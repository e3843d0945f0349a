# shellcheck shell=bash disable=SC2016
# The sanitised build is enough.
# Captures: VCD, sigrok sessions and tables of samples, as wires and as ports; and VCD as a target.

PREFIX=$(dirname "$(command -v tickwire)")/..

# vcd 'TYPE WIDTH CODE NAME'... -- CHANGE...: writes in.vcd, with nanoseconds and the scope top.
vcd() {
    {
        echo '$timescale 1 ns $end $scope module top $end'
        while [ "$1" != -- ]; do
            echo "\$var $1 \$end"
            shift
        done
        echo '$upscope $end $enddefinitions $end'
        printf '%s\n' "${@:2}"
    } >in.vcd
}

# port WORD...: writes in.vcd, with a word on 8 pins every 10 ns. A word may also be x.
port() {
    local changes=('#0 0s b0 d') count=0 word bits bit
    for word; do
        bits=x
        [ "$word" = x ] || bits=$(for bit in {7..0}; do printf %d $((word >> bit & 1)); done)
        count=$((count + 1))
        changes+=("#$((10 * count)) $((count % 2))s b$bits d")
    done
    vcd 'wire 1 s strobe' 'wire 8 d bus [7:0]' -- "${changes[@]}"
}

PORT=(--pins 'strobe=strobe,data=bus')

# words TRACE OPTION...: "WORD@TIME" for each strobe, or "gap".
words() {
    tickwire dump "$@" --raw --csv 2>/dev/null |
        awk -F, 'NR > 1 { print $3 == "gap" ? "gap" : $4 "@" $1 }' | xargs
}

# session VERSION RATE UNITSIZE 'NAMES' HEX...: writes in.sr, with a member for each run of samples.
session() {
    python3 - "$@" <<'END'
import sys, zipfile
version, rate, unit, names, *parts = sys.argv[1:]
with zipfile.ZipFile("in.sr", "w") as archive:
    archive.writestr("version", version)
    probes = "".join(f"probe{n + 1} = {name}\n" for n, name in enumerate(names.split()) if name != "-")
    archive.writestr("metadata", f"[device 1]\ncapturefile = logic-1\nunitsize = {unit}\nsamplerate = {rate}\n{probes}")
    for number, part in reversed(list(enumerate(parts, 1))):
        if part != "missing":
            archive.writestr("logic-1" if version == "1" else f"logic-1-{number}", bytes.fromhex(part))
END
}

test_wires_vectors_texts_reals_and_aliases() {
    vcd 'wire 1 ! a' 'wire 1 ! alias' 'reg 4 $ v[3:0]' 'string 0 # state' 'real 64 long heat' \
        'event 1 e ping' -- '$dumpvars x! bx $ $end' '#10 1! b101 $ sin\040use # r1.5 long' \
        '#20 1! b0101 $ r1.5 long 1e' '#30 z! b1x $ r-2e3 long' '#40 H! b0 $ sidle #' '#100'
    same "$(figures in.vcd)" "top.a=2/80/80 top.alias=2/80/80 top.state=idle=1/60/60 \
top.state=in use=1/30/30 top.v=0=1/60/60 top.v=5=1/20/20"
    same "$(ask info '[.locations, .duration_ns, .complete]' in.vcd)" '[6,90,true]'
    same "$(tickwire dump in.vcd --csv | grep -E ',(counter|mark),' | cut -d, -f1,4,5 | xargs)" \
        "0,top.heat,value=1.5 10,top.ping, 20,top.heat,value=-2000"
}

# These are the changes that Icarus 11 dumps for an event that is triggered at 10 and at 50.
test_an_event_in_a_dump_of_all_values_has_not_happened() {
    vcd 'event 1 ! ping' -- '#0 $dumpvars 1! $end' '#10 1!' '#20 $dumpall 1! $end' '#30 $dumpoff $end' \
        '#40 $dumpon 1! $end' '#50 1!'
    same "$(ask dump '[.events[].time_ns] | [length, last - first]' in.vcd)" '[2,40]'
}

test_an_extended_dump_has_ports() {
    vcd 'port 1 <0 ready' 'port [3:0] <1 bus' -- '#0 $dumpports pD 6 0 <0 pUDHL 0606 6060 <1 $end' \
        '#10 pH 0 6 <0 p0l1u 6600 0066 <1' '#15 pA 6 6 <0 pDDDZ 6660 0000 <1' '#20 p1 0 6 <0' '$vcdclose #50 $end'
    same "$(figures in.vcd) $(ask info .complete in.vcd)" "top.bus=10=1/10/10 top.bus=3=1/5/5 top.ready=2/35/35 true"
}

test_vectors_with_no_bits_or_with_a_prefix() {
    vcd 'wire 0 ! none' 'reg 3 v v' -- '#0 b ! b0b101 v' '#4'
    same "$(figures in.vcd) $(ask info .complete in.vcd)" "top.v=5=1/4/4 true"
}

test_a_wide_vector_is_decimal() {
    vcd 'wire 101 ! v' -- "#0 b1$(printf %0100d 0) !" '#5 b11 !' '#6'
    same "$(figures in.vcd)" "top.v=1267650600228229401496703205376=1/5/5 top.v=3=1/1/1"
}

test_a_sessions_channels_have_the_names_that_sigrok_was_given() {
    sigrok-cli -d demo:analog_channels=0 -C 'D0=\CS,D1=a ;b,D2= x' --samples 20 -o in.sr
    same "$(ask info '[.by_location[].name] | sort' in.sr)" '[" x","\\CS","a ;b"]'
}

test_damage_in_a_dump() {
    vcd 'wire 1 ! a' -- '#0 1!' '#10 0!' '#20 1?' '#30 1!' '#35' '#4 0!'
    exits 0 tickwire stats in.vcd
    contains err "line 6: '1?' is no change of a declared variable (and 1 more)"
    same "$(figures in.vcd) $(ask info .complete in.vcd)" "top.a=2/15/15 false"
    head -c 60 in.vcd >cut.vcd
    refuses "ends inside its header" tickwire info cut.vcd
    vcd $'wire 1 ! \1' -- '#0 1!' '#2'
    same "$(figures in.vcd)" 'top.!=1/2/2'
    vcd 'wire 70000 ! a' -- '#0'
    refuses "line 2: a vector has more than 65536 bits" tickwire info in.vcd
}

test_edges_and_settling() {
    vcd 'wire 1 s s' 'wire 2 d d' -- '#0 1s b0 d' '#10 b1 d 0s' '#12 b10 d' '#20 1s b11 d' '#30 0s' '#31 b0 d' '#35'
    same "$(words in.vcd --pins strobe=s,data=d)" "1@0 3@10 3@20"
    same "$(words in.vcd --pins strobe=s,data=d --edge rising)" "3@0"
    same "$(words in.vcd --pins strobe=s,data=d --edge falling --settle 2ns)" "2@0 0@20"
    same "$(words in.vcd --pins strobe=s,data=d --settle 11ns)" "3@0 0@10 gap"
    refuses "--edge is 'both'" tickwire info in.vcd --pins strobe=s,data=d --raw --edge up
    refuses "4 to 16 data pins, not 2" tickwire info in.vcd --pins strobe=s,data=d
}

test_unknown_levels_are_gaps() {
    vcd 'wire 1 s s' 'wire 2 d d' -- '#0 0s' '#10 1s b1 d' '#20 0s b1x d' '#30 xs' '#40 1s b0 d' '#50 0s'
    same "$(words in.vcd --pins strobe=s,data=d)" "1@0 gap gap 0@40"
    same "$(ask info '[.lost, .complete]' in.vcd --pins strobe=s,data=d --raw)" '[1,false]'
}

test_ways_to_name_pins() {
    vcd 'wire 1 s clk' 'wire 1 a D0' 'wire 1 b D1' 'wire 1 c D2' 'wire 4 v up [4:7]' 'wire 1 a split [0]' \
        'wire 1 b split [1]' 'wire 1 x in.twin' 'wire 1 y out.twin' -- '#0 0s' '#1 1s 1a 1b 0c b0011 v'
    for pair in 'D0..D2 3' 'D2..D0 6' 'top.D0..2 3' 'd2+d0 2' 'D2+D0..D1 6' 'up 3' 'up[4]..up[7] 12' 'split 3'; do
        same "$pair: $(words in.vcd --pins "data=${pair% *}, strobe=clk")" "$pair: ${pair#* }@0"
    done
    refuses "no wire 'D3'; the capture has top.clk, top.D0," tickwire info in.vcd --pins strobe=clk,data=D0..D3
    refuses "both top.in.twin and top.out.twin" tickwire info in.vcd --pins strobe=twin,data=D0
    refuses "the strobe has 4 bits" tickwire info in.vcd --pins strobe=up,data=D0
    refuses "names one wire twice" tickwire info in.vcd --pins strobe=D0,data=D0..D2
    refuses "needs a strobe and data" tickwire info in.vcd --pins strobe=clk
    refuses "has the bits 7 to 4 only" tickwire info in.vcd --pins 'strobe=clk,data=up[3]'
}

# By docs/reference/protocols.md, on 8 pins: 20 and 24 begin and end point 1, and 44 marks point 2. Writer n
# announces itself with 2 and then 5 for n = 0, or 18 and then 5 for n = 1.
test_words_are_decoded_by_writer() {
    port 5 44 2 5 20 18 5 20 44 24 2 5 24
    same "$(figures in.vcd "${PORT[@]}")" "identifier 1=2/100/100"
    same "$(ask info '[.complete, [.by_location[].name]]' in.vcd "${PORT[@]}")" \
        '[true,["port","port writer 0","port writer 1"]]'
}

test_a_gap_on_a_shared_port_lasts_until_an_announcement() {
    port 2 5 44 18 5 44 x 44 44 2 5 44
    same "$(ask info '[.events, .lost, .gaps]' in.vcd "${PORT[@]}")" '[3,2,2]'
    port 2 5 44 x 44 44
    same "$(ask info '[.events, .gaps, .complete]' in.vcd "${PORT[@]}")" '[3,1,false]'
}

test_sigrok_sessions() {
    session 2 '3 MHz' 2 'a - - - - - - - - b' 000001000100 0100 030200020000
    same "$(figures in.sr)" "a=1/1333.333333/1333.333333 b=1/666.666666/666.666666"
    same "$(ask info '[.duration_ns, .clock_error_ns] | map(round)' in.sr)" '[2333,333]'
    same "$(words in.sr --pins strobe=b,data=a --edge rising --settle 1ns)" "0@0"
    session 1 1000 1 'a b' 00010302
    same "$(figures in.sr)" "a=1/2000000/2000000 b=1/2000000/2000000"
}

test_damaged_sessions() {
    session 2 '1 MHz' 1 a 000100 missing 0100
    same "$(figures in.sr) $(ask info .complete in.sr)" "a=1/1000/1000 false"
    session 2 '1 MHz' 1 a 000100 4142434441
    LC_ALL=C sed -i 's/ABCDA/ABCDB/' in.sr
    exits 0 tickwire stats in.sr
    contains err "its part logic-1-2 is damaged"
    same "$(figures in.sr)" "a=1/1000/1000"
    head -c 200 in.sr >cut.sr
    refuses "cut off or damaged" tickwire info cut.sr
}

test_all_that_sigrok_writes_agrees() {
    sigrok-cli -d demo:analog_channels=0 -c samplerate=3m --samples 600 -o in.sr
    expected=$(figures in.sr | tr ' ' '\n' | cut -d/ -f1 | xargs)
    count=$(sigrok-cli -i in.sr -O csv | awk -F, '/^[01]/ { n += $1 && !last; last = $1 } END { print n }')
    same "${expected%% *}" "D0=$count"
    for form in csv csv:label=channel csv:time=true csv:time=true:label=channel vcd; do
        sigrok-cli -i in.sr -O $form >capture
        same "$form $(figures capture | tr ' ' '\n' | cut -d/ -f1 | sed 's/libsigrok.//' | xargs)" "$form $expected"
        same "$form $(ask info '[(.duration_ns / 1000), .clock_error_ns / 10] | map(round)' capture)" "$form [200,33]"
    done
}

test_tables() {
    printf '%s\n' 'Time [s],Channel 0,Channel 1,volts' '2025-12-31T23:59:59.999999999+00:00,1,0,0' \
        '2026-01-01T01:00:00.000000004+01:00,0,1,3.3' '2026-01-01T00:00:01Z,0,0,3.2' >iso.csv
    same "$(figures iso.csv)" "Channel 0=1/5/5 Channel 1=1/999999996/999999996"
    same "$(words iso.csv --pins 'strobe=Channel 1,data=Channel 0')" "0@0 0@999999996"
    printf 'Bench 3\r\n\r\nTIME (ms);irq\r\n0,5;1\r\n;\r\n2,25;0\r\n' >saved.csv
    same "$(figures saved.csv)" "irq=1/1750000/1750000"
    printf 'Time [ns],a,b,remark\n0,1,0,start\n4,0,0\n' >noted.csv
    same "$(figures noted.csv) $(ask info .complete noted.csv)" "a=1/4/4 true"
    printf '%s\n' 'Time [s],A-Analog, Time [s],A-Digital, Time [s],B-Digital' '0.0, 4.7, 0.0, 0, 0.0, 1' \
        '0.1, 4.8, 0.5, 1, 0.7, 0' >mixed.csv
    refuses "their own columns of times" tickwire info mixed.csv
    printf 'a,b\n0,1\n1,1\n1,0\n' >rows.csv
    refuses "--time-unit 24MHz" tickwire info rows.csv
    same "$(figures rows.csv --time-unit 1MHz)" "a=1/2000/2000 b=1/2000/2000"
    printf 'Time [us],a,b\n0,1,0\n2,0,0\n3,1' >cut.csv
    exits 0 tickwire stats cut.csv
    contains err "line 4: this row has too few cells"
}

# on_pins PROGRAM ARGUMENT...: captures it in run.vcd, as docs/guide/captures.md says.
on_pins() {
    sed -n '/^\[rig\]/,/^pace/p' "$ROOT/docs/guide/captures.md" >pins.rig
    ASAN_OPTIONS=verify_asan_link_order=0 "$PREFIX/tests/programs/analyser" run.vcd \
        tickwire record --probe external --rig pins.rig -- "$@"
}

GPIO=(--pins 'strobe=gpio[11],data=gpio[4]..gpio[10]')

test_a_program_on_linux_needs_no_board() {
    cat >app.c <<'END'
#include <setjmp.h>
#include <tickwire.h>
static jmp_buf back;
static void descend(int depth) { if (depth == 0) longjmp(back, 1); descend(depth - 1); }
static void after(void) { TW_MARK_WITH("done", "score", -2.5, "none", 0); }
int main(void) { if (!setjmp(back)) descend(3); after(); return 7; }
END
    tickwire cc -w app.c -o app
    exits 7 on_pins ./app
    strip app
    same "$(tickwire dump run.vcd "${GPIO[@]}" --elf app --csv | tail -n +2 | cut -d, -f3-5 | uniq -c | xargs)" \
        "1 begin,main, 4 begin,descend, 4 end,descend, 1 begin,after, 1 mark,done,score=-2.5 none=0 1 end,after, 1 end,main,"
    same "$(ask info '[.events, .complete]' run.vcd "${GPIO[@]}")" '[13,true]'
    build tally
    refuses "another build than tally" tickwire info run.vcd "${GPIO[@]}" --elf tally
    refuses "not a linked program" tickwire info run.vcd "${GPIO[@]}" --elf app.c
    refuses "no section tickwire_points" tickwire info run.vcd "${GPIO[@]}" --elf /bin/sh
}

test_the_points_of_version_1_name_words_and_newer_ones_are_refused() {
    local old=(-x c "$ROOT/tests/samples/version-1.program" -L"$PREFIX/lib" -ltickwire -shared -fPIC)
    cc "${old[@]}" -o 1.so
    cc "${old[@]}" -DVERSION=2 -o 2.so
    printf 'time_ns,word\n100,20\n350,24\n' >words.csv
    same "$(figures words.csv --tdl words --elf 1.so)" main=1/250/250
    refuses "reads points of version 1, not 2; install a newer one" tickwire info words.csv --tdl words --elf 2.so
    # A location's first event, with the hash 1 and the version 2.
    printf 'time_ns,word\n100,18\n120,2053\n' >words.csv
    refuses "reads a port's words of version 1, not 2; install a newer one" tickwire info words.csv --tdl words
}

test_threads_that_share_the_pins() {
    build tally --marks-only
    on_pins ./tally 1 3 100
    same "$(ask info '[.complete, [.by_location[].events]]' run.vcd "${GPIO[@]}" --elf tally)" '[true,[100,100,100]]'
    same "$(tickwire dump run.vcd "${GPIO[@]}" --elf tally --csv |
        awk -F, 'NR > 1 { print $2, int(substr($5, 8) / 1e6) }' | sort -u | wc -l)" 3
    refuses "no program wrote to the pins" on_pins true
    TICKWIRE_LAB_DENIED=1 refuses "/dev/gpiomem0: Permission denied" on_pins ./tally 1 1 1
    refuses "takes no --output" tickwire record --probe external --rig pins.rig -o run.twt -- true
}

# The firmware runs on this computer, and its names come from a build for a Cortex-M0 that has the
# same points in the same order.
test_firmware() {
    sources=(-Os -fno-toplevel-reorder -I"$PREFIX/include" "$PREFIX/share/tickwire/tickwire_bare.c" "$ROOT/tests/programs/firmware.c")
    cc -D_GNU_SOURCE "${sources[@]}" "$ROOT/tests/programs/xor_register.c" -o firmware
    ./firmware >run.csv
    echo 'SECTIONS { .text : { *(.text*) *(.rodata*) } .data 0x20000000 : { *(.data*) . = ALIGN(4);
        __start_tickwire_points = .; KEEP(*(tickwire_points)) __stop_tickwire_points = .; } }' >link.ld
    arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -nostdlib -T link.ld "${sources[@]}" -o firmware.elf
    options=(--pins 'strobe=D8,data=D0..D7' --time-unit 10MHz --elf firmware.elf --where 'job < 200')
    same "$(ask stats '[.activities[] | [.name, .count]]' run.csv "${options[@]}")" '[["Work",200]]'
    same "$(tickwire dump run.csv "${options[@]}" --csv 2>/dev/null | grep ',begin,' | cut -d, -f2,5 | tail -n 2 | xargs)" \
        "port writer 0,job=198 port writer 2,job=199"
}

round_trip() {
    tickwire convert "$1" out.vcd 2>/dev/null
    same "$(figures out.vcd)" "$(figures "$1")"
    facts='[.events, .lost, .gaps, .duration_ns, .clock_error_ns, .complete, ([.by_location[].name] | sort)]'
    same "$(ask info "$facts" out.vcd)" "$(ask info "$facts" "$1")"
}

test_a_round_trip_keeps_the_figures() {
    jq -n '[("B f 0", "B f 1", "B g 2", "E g 2", "B f 2", "E f 4", "E f 4", "B f 4", "E f 5", "i m 5", "E f 7", "B cut 8", "i m 9")
        | split(" ") | {ph: .[0], name: .[1], ts: (.[2] | tonumber), pid: 1, tid: 1}]
        + [("a $end b", "", "é\\040\n", "a_b", "a b") | {ph: "X", name: ., ts: 3, dur: 0.001, pid: 1, tid: 2}]
        + [{ph: "C", name: "queue", ts: 1, pid: 1, tid: 2, args: {value: 0.1}}]' >in.json
    round_trip in.json
    same "$(ask stats '.activities[] | select(.name == "f") | [.count, .inclusive_ns]' out.vcd)" '[4,7000]'
    head -n -3 out.vcd >cut.vcd
    same "$(ask info .complete cut.vcd)" false
    port 2 5 20 18 5 20 x 44 2 5 24 20 24
    tickwire convert in.vcd gaps.twt "${PORT[@]}" 2>/dev/null
    round_trip gaps.twt
    round_trip "$ROOT/tests/samples/version-1.twt"
}

test_sigrok_reads_the_export() {
    jq -n '[{ph: "X", name: "outer loop", ts: 0, dur: 6}, {ph: "X", name: "inner", ts: 1, dur: 3},
        {ph: "X", name: "inner", ts: 2, dur: 1}, {ph: "C", name: "queue", ts: 1, args: {value: 2}}]' >in.json
    tickwire convert in.json out.vcd
    sigrok-cli -I vcd -i out.vcd -O bits >levels
    contains levels "at 1 MHz"
    contains levels "outer_loop:111111"
    contains levels "inner:011100"
}
