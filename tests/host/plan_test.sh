# shellcheck shell=bash
# The sanitised build is enough.
# 'tickwire rig plan' and 'tickwire rig check', and their pages.

cluster=(tickwire rig plan --node pi4 --nodes 8 --ranks 32 --rate 100k)

# shows EXPECTED ACTUAL: the same lines, where a line of three dots stands for any.
shows() {
    awk 'FILENAME == ARGV[1] { wanted[++wishes] = $0; next } { got[++lines] = $0 }
        function matches(wish, line) {
            for (; wish <= wishes && wanted[wish] != "..."; wish++)
                if (line > lines || wanted[wish] != got[line++]) return 0
            if (wish > wishes) return line > lines
            for (; line <= lines + 1; line++) if (matches(wish + 1, line)) return 1
            return 0
        }
        END { exit !matches(1, 1) }' "$1" "$2"
}

# Saves a page's rig under the name in its first line, and runs each command of its console blocks.
run_page() {
    awk '/^```ini$/ { getline; file = $2; sub(/:$/, "", file) } /^```console$/ { getline }
         /^```/ { file = "" } /^\$ / { file = ++count ".shown"; print substr($0, 3) >(count ".sh"); next }
         file { print >file }' "$1"
    local script
    for script in *.sh; do
        bash "$script" >printed 2>&1 || true
        shows "${script%.sh}.shown" printed || fail "$(cat "$script") prints: $(head -n 50 printed)"
    done
}

test_the_pages_show_what_the_commands_print() {
    mkdir rig buying stale
    (cd rig && run_page "$ROOT/docs/hardware/rig.md")
    (cd buying && run_page "$ROOT/docs/hardware/buying.md")
    sed 's/^Boards  2 /Boards  3 /' "$ROOT/docs/hardware/buying.md" >stale.md
    if (cd stale && run_page ../stale.md 2>/dev/null); then
        fail "a stale page passes"
    fi
}

test_the_guide_has_the_clock_errors_of_the_plans() {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n 's/^| `\([0-9]*m\)` | \(.*\) ns | \(.*\) ns |$/\1 [\2,\3]/p' "$ROOT/docs/hardware/buying.md" >rows
    same "$(wc -l <rows)" 5
    while read -r cable figures; do
        same "$("${cluster[@]}" --cable "$cable" --json | jq -c '[.probes[1].cable_ns, .cable_error_ns]')" \
            "$figures"
    done <rows
}

test_a_written_rig_has_the_wires_of_its_plan() {
    exits 0 "${cluster[@]}" --nodes 'head,Pi[08-14].lab' --nearly-full --cable 20m --json -o lab.rig
    contains lab.rig "serial, from 'tickwire probes'"
    same "$(jq -r '[.nodes[0, 1, 7].name] | join(" ")' out)" "head Pi08.lab Pi14.lab"
    same "$(tickwire rig check lab.rig --wiring --json | jq -c '.probes, .nodes, .ports, .wires')" \
        "$(jq -c '.probes, .nodes, .ports, .wires' out)"
    same "$(jq -c '[.chosen.boards, .shared.width, .own.width, .own.boards, .agents]' out)" "[2,16,5,8,1]"
}

wires() {
    tickwire rig check "$1" --wiring --json |
        jq -r '.wires[] | "\(.from) \(.from_pin) > \(.to) \(.to_pin): \(.signal), \(.through)"' >wires
}

# The pins are from the Pi's and the DB25's pinouts, the boards' manuals and the 74LVC245A's.
test_wires_are_as_worked_by_hand() {
    wires "$ROOT/tests/samples/version-1.rig"
    contains wires "pi1 7 (GPIO 4) > probe left J4 4: port 0 strobe"
    contains wires "pi1 22 (GPIO 25) > probe left J3 10: port 1 data 5"
    contains wires "pi1 6 > probe left J4 7: ground"
    same "$(grep -c '^probe left J2 6 > pi1 13 (GPIO 27): nearly full' wires)" 1
    contains wires "pc 8 > probe right PMOD1A 9: port 0 data 6, shifter 1, in 9, out 11"
    contains wires "pc 9 > probe right PMOD1A 10: port 0 data 7, shifter 2, in 2, out 18"
    contains wires "pc 18 > probe right PMOD1B 5: ground"
    contains wires "buffer 1 17 > probe right PMOD1B 9: tick, 82 ohm"

    printf '[rig]\nversion = 1\n[probe a]\n' >one.rig
    wires one.rig
    same "$(cat wires)" "probe a J2 5 > probe a J2 4: tick, null"
    printf '[rig]\nversion = 1\ntick = pps\n[probe a]\ncable = 30 m\n' >far.rig
    wires far.rig
    contains wires "PPS source output > driver 1 1, 7, 9, 15: tick"
    contains wires "driver 1 2 > receiver a 2: tick +"
    contains wires "receiver a 3 > probe a J2 4: tick"
}

# Prints "HEADER PIN" for each pin that a board's drawing calls ground.
drawn_grounds() {
    awk -F'[<>]' '/font-size="14"/ { header = $3 ~ /USB/ ? "pin" : $3 } /font-size="9"/ { pin = $3 }
        $3 == "ground" { print header, pin }' "$ROOT/boards/$1/wiring.svg" | sort
}

test_the_drawings_show_every_ground_that_a_plan_uses() {
    for board in hx8k icebreaker pico; do
        "${cluster[@]}" --board $board --rate 10k --json | jq -r '.wires[] | select(.signal == "ground")
            | select(.to | startswith("probe")).to_pin' | sort -u >used
        [ -s used ]
        same "$(drawn_grounds $board | comm -23 used -)" ""
    done
    same "$(drawn_grounds hx8k | wc -l) $(drawn_grounds icebreaker | wc -l)" "40 4"
}

test_a_parallel_ports_strobe_is_a_data_pin() {
    exits 0 tickwire rig plan --node ppdev --rate 1k -o lab.rig
    grep -qE '^strobe *= 2$' lab.rig
    refuses "pin 1 cannot be a strobe" tickwire rig plan --node ppdev --rate 1k --pins 1..9
    refuses "pin 14 cannot be a strobe" tickwire rig plan --node ppdev --rate 1k --ranks 2 --ports own \
        --pins 2..6,14,7..9,1
}

test_a_pi_has_each_header_pin_once_and_its_awkward_pins_last() {
    tickwire rig plan --node pi4 --ranks 4 --rate 1k --ports own --json >plan.json
    same "$(jq -c '[.ports[] | .strobe, .data[]][-6:]' plan.json)" "[2,3,14,15,0,1]"
    same "$(jq '[.notes[] | select(startswith("GPIO"))] | length' plan.json)" 3
    # All 40 but those of 3.3 V and 5 V.
    same "$(jq -c '[range(1; 41)] - [.wires[] | select(.from == "localhost") | .from_pin |
        split(" ")[0] | tonumber]' plan.json)" "[1,2,4,17]"
    same "$("${cluster[@]}" --json | jq '[.notes[] | select(startswith("GPIO"))] | length')" 0
}

test_a_rig_is_replaced_only_on_request_and_never_by_a_refusal() {
    echo precious >lab.rig
    refuses "lab.rig exists; --force replaces it" "${cluster[@]}" -o lab.rig
    refuses "no rig carries that" "${cluster[@]}" --rate 1G -o lab.rig --force
    same "$(cat lab.rig)" precious
    exits 0 "${cluster[@]}" -o lab.rig --force
    exits 0 tickwire rig check lab.rig
    refuses "its folder does not exist" "${cluster[@]}" -o missing/lab.rig
    exits 2 bash -c 'tickwire rig check lab.rig >/dev/full'
}

test_rates_may_be_typed_in_several_ways() {
    "${cluster[@]}" >wanted
    for rate in 100000 100K 0.1M 1e5 100k/s '100 kHz'; do
        "${cluster[@]}" --rate "$rate" | cmp - wanted
    done
    for rate in 1m 100,000 0 -5 nan 0x10 1e99 k ''; do
        refuses "--rate: '$rate' is not a rate" "${cluster[@]}" --rate "$rate"
    done
}

test_bad_wishes_are_refused_with_the_way_out() {
    refuses "--node must name" tickwire rig plan --rate 1k
    refuses "--rate must say" tickwire rig plan --node pi4
    refuses "--node: '8' is not pi4" "${cluster[@]}" --node 8
    refuses "--board: 'uno' is not" "${cluster[@]}" --board uno
    refuses "--nodes: '4097' is not a whole number from 1 to 4096" "${cluster[@]}" --nodes 4097
    refuses "for 4 on each of 8, say 32" "${cluster[@]}" --ranks 4
    refuses "--points: '0' is not" "${cluster[@]}" --points 0
    refuses "--nodes has no name" "${cluster[@]}" --nodes ,
    refuses "--nodes: PI1 is there twice" "${cluster[@]}" --nodes 'pi[1-7],PI1'
    refuses "'pi[8-1]' is not a range" "${cluster[@]}" --nodes 'pi[8-1]'
    refuses "4096 nodes at most" "${cluster[@]}" --nodes 'pi[1-999999]'
    refuses "--ports is own, shared or a number" "${cluster[@]}" --ports some
    refuses "cannot drive pin 28" "${cluster[@]}" --pins 20..28
    refuses "pin 9 is there twice" "${cluster[@]}" --pins 4..12,9
    refuses "1000 m long at most" "${cluster[@]}" --cable 2km
    refuses "it needs 5 pins and has 4; give more --pins" "${cluster[@]}" --pins 4..7
    refuses "it needs 40 pins and has 28; leave out --ports" "${cluster[@]}" --ranks 64 --ports own
    refuses "more than a rig's 1024 boards; plan for fewer nodes" \
        tickwire rig plan --node pi4 --nodes 1025 --rate 1 --board icebreaker
    refuses "name a rig's file" tickwire rig check
    refuses "cannot read lab.rig" tickwire rig check lab.rig
}

test_a_doubtful_cluster_is_warned_of() {
    exits 0 "${cluster[@]}" -o lab.rig
    sed -i 's/^serial = /&FT/' lab.rig
    exits 0 tickwire rig check lab.rig
    same "$(<err)" ""
    mkdir rigs
    sed '0,/^data = .*/s//data = 5..13, 16..21/; s/^serial = FTb/&\nagent = node2/' lab.rig >rigs/bad.rig
    printf '%s\n' '[probe c]' 'agent = node2.lab' '[node node3.lab]' 'type = pi4' \
        '[node fw]' 'type = bare' '[node fw2]' 'type = bare' 'program = no such.elf' \
        '[node localhost]' 'type = pi5' '[probe d]' 'serial = D' '[port d.0]' 'node = localhost' \
        'strobe = 4' 'data = 5..8' 'nearly_full = 9' >>rigs/bad.rig
    exits 0 tickwire rig check rigs/bad.rig --json
    same "$(jq -r '.warnings[] | split(" ")[:5] | join(" ")' out)" "probe c: the serial number
probe c: no port is
probe c: the tick comes
probe c: another probe has
node node3.lab, node fw, node
node localhost: every computer that
node node3.lab: another node has
node node2: it is an
node fw: without 'program', its
port a.0, port a.1, port
port a.0: most such ports
node fw2: $PWD/rigs/no such.elf: cannot"
    exits 0 tickwire rig check rigs/bad.rig
    same "$(grep -c '^tickwire: warning: ' err)" 12
}

test_a_rig_is_drawn_in_each_format_unless_it_is_too_large() {
    exits 0 "${cluster[@]}" -o lab.rig
    tickwire rig draw lab.rig -o lab.svg
    tickwire rig draw lab.rig -o lab.png
    tickwire rig draw -o lab.pdf lab.rig
    contains lab.svg "<desc>1 agent, 2 probes, 8 ports and 8 nodes</desc>"
    same "$(head -c 4 lab.png | tail -c 3) $(head -c 4 lab.pdf)" "PNG %PDF"
    exits 0 tickwire rig plan --node pi4 --nodes 2048 --rate 1k --no-wiring -o huge.rig
    refuses "too large for a PNG" tickwire rig draw huge.rig -o huge.png
    refuses "end its name in .svg" tickwire rig draw lab.rig -o lab.rig
    exits 2 tickwire rig drew
    contains err "there is no command 'rig drew'"
}
