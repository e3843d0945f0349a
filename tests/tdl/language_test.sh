# shellcheck shell=bash
# The sanitised build is enough.
# shellcheck source=tests/support/formats.sh
. "$ROOT/tests/support/formats.sh"

# describe STATEMENTS...: writes d.tdl, with a clock of 1 ns.
describe() {
    printf '%s\n' 'tdl 1; clock 1 ns;' "$@" >d.tdl
}

test_binary_types_have_their_values() {
    describe 'binary big; record { a: s8; b: u16; c: s24 little; d: u64; e: uvar; f: svar; g: f32; h: f64 little;' \
        'i: text[4]; j: text; k: bytes[1]; m: u8 flags { 0 read, 2 run, 7 old };' \
        'n: u16 bits { low: 4 signed; rest: 12 token { 0x123 known }; };' \
        'mark "all" with a, b, c, d, e, f, g, h, i, j, k, m, run = m.run, low, rest; }'
    printf '\xFE\x01\x02\x00\x00\x80\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xAC\x02\x05\x3F\xC0\0\0\0\0\0\0\0\0\x04\xC0ab\0xcd\0e\x05\x12\x3F' >in
    same "$(tickwire dump in --tdl d.tdl --csv | tail -1 | cut -d, -f5)" \
        "a=-2 b=258 c=-8388608 d=18446744073709551615 e=300 f=-3 g=1.5 h=-2.5 i=ab j=cd k=e m=read|run run=1 low=-1 rest=known"
}

test_segments_have_headers_and_deltas() {
    describe 'binary little; record { core: u8; base: u16; size: u8; location "core " + core; time base;' \
        'within size { count: u8; repeat count { step: uvar; time advances step; mark "tick"; } } }'
    printf '\x01\x64\x00\x05\x02\x05\x80\x01!\x00\x0A\x00\x02\x01\x00' >in
    lists in --tdl d.tdl <<'END'
0 core 0 mark tick
95 core 1 mark tick
223 core 1 mark tick
END
    for size in 1 3 6 10 14; do
        head -c $size in >part
        tickwire info part --tdl d.tdl --json >out 2>err || same $? 2
        same "$(wc -l <err) $(grep -c '"complete": true' out || true)" "1 0"
    done
    contains err "byte 9: the file ends inside"
}

test_shortcuts_give_the_times_of_a_wrapping_counter() {
    describe 'binary big; record { w: u16 bits downward { is_end: 1; id: 3; stamp: 12; };' \
        'time stamp wraps 4096; if is_end { end "f" + id; } else { begin "f" + id; } }'
    python3 -c 'import struct, sys
for i in range(40000):
    sys.stdout.buffer.write(struct.pack(">H", i % 2 << 15 | i // 2 % 2 << 12 | (i // 2 * 3000 + i % 2 * 700) % 4096))' >in
    same "$(figures in --tdl d.tdl)" "f0=10000/7000000/7000000 f1=10000/7000000/7000000"
    same "$(ask info .duration_ns in --tdl d.tdl)" $((19999 * 3000 + 700))
}

test_a_field_of_an_earlier_record_is_up_to_date() {
    describe 'binary little; header { id = 0; } record { kind: u8; stamp: u16; time stamp;' \
        'if kind == 0 { id: u8; mark "set"; } else { mark "id " + id; } }'
    python3 -c 'import struct, sys
for i in range(3000):
    sys.stdout.buffer.write(struct.pack("<BHBBH", 0, i, i % 3, 1, i))' >in
    same "$(ask stats '[.marks[] | "\(.name)=\(.count)"] | sort | join(",")' in --tdl d.tdl)" "id 0=1000,id 1=1000,id 2=1000,set=3000"
}

test_spans_messages_and_lanes_come_in_any_order() {
    describe 'text separator ","; record { what: word; at: number; a: int; b: int optional; time at;' \
        'switch what { "job" { lanes "slot"; span "job" for a; } "out" { location a rank a; send "m" from a to b bytes 8; }' \
        '"in" { location a rank a; receive "m" from b to a; } } }'
    printf '%s\n' job,10,5 in,7,1,0 job,0,10 job,2.5,1 out,6,0,1 >in
    same "$(listing in --tdl d.tdl | cut -d' ' -f1-4 | xargs)" \
        "0 slot 1 begin 2.5 slot 2 begin 3.5 slot 2 end 6 0 send m 7 1 receive m 10 slot 1 end 10 slot 1 begin 15 slot 1 end"
    same "$(ask info .messages in --tdl d.tdl)" 1
}

test_a_faulty_line_is_passed_over_and_named() {
    describe 'text; record { at: int; name: rest; time at; mark name; }'
    printf '1 one\nx two\n3 three  words\n4.5 four\n' >in
    exits 0 tickwire dump in --tdl d.tdl
    same "$(cat err)" "tickwire: warning: in is not complete: line 2: at is 'x', which is no whole number (and 1 more)"
    contains out "three  words"
    exits 1 tickwire tdl check d.tdl in
    contains out "fault: at is 'x'"
    echo junk >in
    refuses "line 1" tickwire stats in --tdl d.tdl
}

test_a_variable_may_be_named_like_a_statement() {
    describe 'text; record { state = line; time advances 5; state state; }'
    printf '%s\n' idle busy >in
    same "$(listing in --tdl d.tdl | cut -d' ' -f1,3,4 | xargs)" "0 begin idle 5 end idle 5 begin busy"
}

test_a_header_may_state_the_rate_and_a_wrong_length_is_shown() {
    echo 'tdl 1; clock 1 s; binary little; header { rate: u32; }
        record { ticks: u8; size: u16; name: text[size]; time ticks / rate; mark name; }' >d.tdl
    printf '\x00\x36\x6E\x01\x00\x01\x00a\x30\x01\x00b' >in
    same "$(ask info .duration_ns in --tdl d.tdl)" 2000
    sed -i s/little/big/ d.tdl
    refuses "the file ends inside name: its length is 256, with 5 left" tickwire info in --tdl d.tdl
}

test_dates_cross_a_month_in_any_order_and_their_mistakes_are_named() {
    describe 'text; record { stamp: word; took: number; time date(stamp, "[%FT%T]") - took * 1s; lanes "slot"; span "job" for took * 1s; }'
    printf '%s\n' '[2024-03-01T00:00:00.000000001] 0.25' '[2024-02-29T23:59:59] 1.5' >in
    same "$(ask info .duration_ns in --tdl d.tdl) $(figures in --tdl d.tdl)" "2500000001 job=2/1750000000/1750000000"
    sed 's/1 ns/1 s/' d.tdl >other.tdl
    refuses "needs 'clock 1 ns;'" tickwire info in --tdl other.tdl
    sed 's/%FT/%F_/' d.tdl >other.tdl
    refuses "line 1: '[2024-03-01T00:00:00.000000001]' is no date of the layout '[%F_%T]'" tickwire info in --tdl other.tdl
    describe 'text; record { stamp: word; time stamp; mark "x"; }'
    refuses "date(TEXT, LAYOUT) reads a date" tickwire info in --tdl d.tdl
}

test_a_name_that_a_table_lacks_is_told_by_its_key() {
    describe 'text; map names; header { names[1] = "one"; } record { id: int; time 0; mark names[id]; }'
    echo 7 >in
    refuses "'names' has no name under '7'" tickwire info in --tdl d.tdl
}

test_a_table_that_may_be_misread_gets_a_warning() {
    describe 'columns; record { job: word; place: word; at: number; took: number; time at; location place; span job for took; }'
    warns() {
        printf 'job;place;at;took\n%b' "$1" >in
        exits 0 tickwire info in --tdl d.tdl --json
        if [ -n "$3" ]; then contains err "$3"; else same "$(cat err)" ""; fi
        same "$(jq .complete out)" "$2"
    }
    warns 'a;x;0;10\na;x;9;10\n' true "instances of 'a' overlap on 'x' without nesting"
    exits 0 tickwire stats in in --tdl d.tdl --from 1ns
    contains err "instances of 'a' overlap"
    warns 'a;x;0;10\na;x;0;5\na;x;5;5\na;x;10;0\na;x;10;3\nb;x;11;9\na;y;9;10\n' true ''
    warns 'a;x;0;1,200\na;y;0;950.5\n' false "line 3: took is '950.5', and so has both points and commas"
    warns 'a;x;0.5;1,200\na;y;1.5;950,5\n' true ''
    warns 'fr\xe4sen;x;0;1\n' true "is not UTF-8"
    warns 'a;S\xe4ge;0;1\n' true "is not UTF-8"
    warns 'fräsen;Säge;0;1\n' true ''
    printf 'job;place;at;took\na;x;0;1e30\n' >in
    refuses "it counts the units of 'clock'" tickwire info in --tdl d.tdl
    printf 'Jobs of May\njob;place;at;Dauer\na;x;0;1\n' >in
    refuses "names the column 'took'" tickwire info in --tdl d.tdl
}

test_a_mistake_in_a_description_has_a_caret() {
    describe 'binary little;' 'record { stamp: u32;' '  time stmap; }'
    exits 2 tickwire tdl check d.tdl
    same "$(cat err)" "tickwire: d.tdl:4:8: no field or variable above has this name; did you mean 'stamp'?
      time stmap; }
           ^"
    while IFS='|' read -r source message; do
        describe "$source"
        exits 2 tickwire tdl check d.tdl
        contains err "$message"
    done <<'END'
record { }|first say what the file is
text; record { a: u8; }|a type of text
binary big; record { a: u8 bits { b: 5; c: 4; }; }|from 1 to 3
binary big; record { a: u8 token { 1 x }; switch a { y { } } }|no token of this name
binary big; record { a: u8 token { 1 x, 1 y }; }|lists 1 twice
text; record { begn "x"; }|did you mean 'begin'
text; record { span "x"; }|expected 'for'
text;|expected a 'record'
binary big; record { a: u8 flags: u8; }|expected ';'
binary big; record { a: u8[4]; }|write 'bytes[N]'
binary big; record { a: u8 token { x = 1 }; }|the number comes first
binary big; record { a: u8 token { 1 leave }; switch a { leav { } } }|did you mean 'leave'
binary big; record { a: u8 token { 1 leave }; switch a { default { } } }|or 'else { ... }'
text; header { i = 0; i += 1; }|as in 'i = i + 1;'
text; header { for i in 0..9 { } }|a loop is 'repeat N
text; header { rate: int; clock rate Hz; }|'time ticks / rate;'
text; record { if true { }|2:14: this block, or one in it, lacks its '}'
text; /* a log */|a comment starts with '#'
clock 24; text;|'24' is not a time
text; record { id: int; location = id; }|the statement 'location' has no '='
text; record { time: int; begin "x"; }|nothing says when the activities begin
END
    echo 'tdl 2;' >d.tdl
    exits 2 tickwire tdl check d.tdl
    contains err "install a newer one"
}

test_a_description_cannot_hang() {
    echo data >in
    describe 'binary little; record { while true { } }'
    refuses "does not end" tickwire info in --tdl d.tdl
    describe 'binary little; record { peek { a: u8; } }'
    refuses "reads no byte" tickwire info in --tdl d.tdl
}

test_the_description_of_version_1_still_reads() {
    same "$(figures "$ROOT/tests/samples/version-1.csv" --tdl "$ROOT/tests/samples/version-1.tdl")" \
        "$(figures "$ROOT/tests/samples/version-1.twt")"
}
