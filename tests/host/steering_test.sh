# shellcheck shell=bash
# The sanitised build is enough.
# Sensors and actuators, with tests/programs/steered.c. It answers "batch policy gain level changes".
export PROBE=${PROBE:-soft}

# start OPTION...: records the program, which then listens to say.
start() {
    build steered
    mkfifo lines answers
    tickwire record --probe "$PROBE" --quiet --force -o run.twt "$@" -- ./steered <lines >answers &
    recorder=$!
    exec 8>lines 9<answers
    tickwire steer list run.twt 'sampled*' --wait 60s >/dev/null
}

say() {
    echo "$1" >&8
    read -r answer <&9
    echo "$answer"
}

says() {
    [ "$(say "$1")" = "$2" ]
}

finish() {
    exec 8>&-
    wait "$recorder"
}

steer() {
    tickwire steer "$1" run.twt "${@:2}" 8>&-
}

set_soon() {
    exits 3 steer set "$@" --key run.key --wait 1ms
}

has_lines() {
    [ "$(grep -c "$2" "$1")" -ge "$3" ]
}

# values NAME: in the trace, each with its cause if it has one.
values() {
    events "map(select(.name == \"$1\") | [.value // .parameters.value, .parameters.cause // empty] | join(\"/\")) | join(\" \")"
}

test_actuators_take_what_they_declare_and_each_change_is_an_event() {
    start --steer run.key
    same "$(stat -c %a run.key)" 600
    same "$(steer list actuator --json | jq -c '.instruments | map([.name, .value, .least, .most, .mode, .fallback])')" \
        '[["batch",8,1,64,"procedural","default"],["policy",1,0,2,"procedural","last"],["gain",0.5,-1,1,"threaded","default"],["level",10,0,20,"procedural","last"]]'
    same "$(steer list actuator --json | jq -c '[.instruments[].integer]')" '[true,true,false,true]'

    set_soon batch 32
    contains err "pending"
    set_soon policy ALL
    same "$(say 5)" "8 1 0.5 10 0"
    same "$(say f)" "8 1 0.5 10 0"
    same "$(say a)" "32 2 0.5 10 1"
    exits 0 steer set gain -0.25 --key run.key
    contains out "gain := -0.25"
    same "$(say 5)" "32 2 -0.25 10 1"

    refuses "batch: 65 is out of range; it takes whole numbers from 1 to 64" steer set batch 65 --key run.key
    refuses "1.5 is a fraction" steer set batch 1.5 --key run.key
    refuses "'nan' is no number" steer set gain nan --key run.key
    refuses "none of none,some,all" steer set policy most --key run.key
    refuses "add the name of one" steer set actuator 1 --key run.key
    refuses "no actuator has the tags 'plain', only a sensor" steer set plain 1 --key run.key
    refuses "give --key" steer set batch 2
    sed "2y/0123456789abcdef/123456789abcdef0/" run.key >other.key
    refuses "not the key of this recording" steer set batch 2 --key other.key

    # Its function adds the command to the value, and refuses 13.
    for step in 3 11 -4; do
        steer set level $step --key run.key --wait 60s >"step$step" 2>&1 &
        eventually eval "say a >/dev/null; ! kill -0 $! 2>/dev/null"
    done
    contains step3 "not set: the program"
    contains step11 "not set: 21 is out of range"
    contains step-4 "level := 6"
    same "$(say a)" "32 2 -0.25 6 1"
    finish
    same "$(values batch), $(values policy), $(values gain), $(values level)" \
        "8/0 32/1, 1/0 2/1, 0.5/0 -0.25/1, 10/0 6/1"
}

test_sensors_are_found_by_tags_and_give_what_their_options_say() {
    start
    names() { steer list "$1" --json | jq -r '.instruments | map(.name) | join(" ")'; }
    same "$(names test)" "plain mean square steps"
    same "$(names "test, kind=*,program=steered,host=$(hostname)")" plain
    same "$(names 's*s')" steps
    same "$(names nothing)" ""
    refuses "nothing with these tags has appeared within 0" steer list nothing --wait 0
    refuses "start it with --steer" steer set batch 2 --key "$ROOT/tests/samples/version-1.key"

    say 2 >/dev/null
    for format in csv json sddf; do
        tickwire steer watch run.twt 'sensor,program=*' --${format/json/json-lines} >watched.$format 8>&- &
    done
    for format in csv json sddf; do
        eventually has_lines watched.$format sensor 6
    done
    for value in 4 4 7; do
        say $value >/dev/null
    done
    eventually has_lines watched.csv mean 4
    same "$(grep -c batched watched.csv)" 1
    say 10 >/dev/null
    eventually has_lines watched.csv batched 5
    say x >/dev/null
    say 1 >/dev/null
    eventually exits 2 steer list plain --wait 0

    steer watch system,host.used_bytes --limit 1 --json-lines >memory
    total=$(awk '/^MemTotal/ { print $2 * 1024 }' /proc/meminfo)
    same "$(jq ".value > 1e6 and .value < $total" memory)" true
    steer watch link.backlog_bytes --limit 2 >backlog
    finish
    wait
    expected="plain=2,4,4,7,10 mean=2,3,3.333,5,7,6 square=4,16,16,100 steps=2,4,7,10,1 batched=2,4,4,7,10,1"
    # shellcheck disable=SC2016 # these are jq's
    summary='. as $all | [("plain", "mean", "square", "steps", "batched") as $name |
        "\($name)=\([$all[] | select(.name == $name) | (.value // .parameters.value) * 1000 | round / 1000] | join(","))"] | join(" ")'
    same "$(grep -vc '^{.*}$' watched.json || true)" 0
    same "$(jq -rs "$summary" watched.json)" "$expected"
    same "$(events "$summary")" "$expected"
    contains watched.csv '"sampled ""gain""",sensor,0.5,0,'
    same "$(ask dump '[.events[] | select(.name == "mean") | .parameters.Value] | .[:2]' watched.sddf)" "[2,3]"
}

test_of_a_flood_the_lost_samples_are_counted_and_the_last_arrives() {
    start --disable plain
    say 0 >/dev/null
    tickwire steer watch run.twt plain --csv >watched 2>warned 8>&- &
    eventually has_lines watched plain 1
    say z >/dev/null
    eventually grep -q ',plain,sensor,200000,' watched
    finish
    wait
    same "$(awk -F, 'NR > 2 { seen += 1 + $6; wrong += $5 != seen } END { print seen, wrong }' watched)" "200000 0"
    same "$(cat warned)" ""
}

test_a_dead_controller_leaves_the_last_or_the_default_value() {
    start --steer run.key
    for setting in "batch 20" "policy none" "gain 1"; do
        # shellcheck disable=SC2086 # two words
        tickwire steer set run.twt $setting --key run.key --hold >>held 8>&- &
        holders+=($!)
    done
    eventually says a "20 0 1 10 1"
    kill -KILL "${holders[@]}"
    eventually says a "8 0 0.5 10 2"

    # shellcheck disable=SC2046,SC2086 # flags are words
    cc $SANITIZER "$ROOT/tests/programs/controller.c" -o controller \
        $(PKG_CONFIG_PATH=$(dirname "$(command -v tickwire)")/../lib/pkgconfig pkg-config --cflags --libs tickwire-steer)
    say 3 >/dev/null
    ./controller run.twt >powerless 8>&- &
    eventually grep -q "1: 5 6 only a holder of the key" powerless
    ./controller run.twt key=run.key >orderly 8>&- &
    eventually says a "6 0 0.5 10 3"
    say 40 >/dev/null
    eventually grep -q "2: 5 80 80 is out of range" orderly
    say 0 >/dev/null
    wait $!
    same "$(head -3 orderly | tr '\n' '|')" "batch 1 64 8|1: 4 6 |1: 3 6 |"
    same "$(say a) $(say 5)" "6 0 0.5 10 3 6 0 0.5 10 3"
    ./controller run.twt key=run.key >dying 8>&- &
    eventually says a "10 0 0.5 10 4"
    say 1 >/dev/null
    eventually says a "8 0 0.5 10 5"
    finish
    same "$(values batch)" "8/0 20/1 8/2 6/1 10/1 8/2"
}

test_a_dead_collector_is_a_dead_controller() {
    sed 's/$/\r/' "$ROOT/tests/samples/version-1.key" >run.key
    start --steer "$ROOT/tests/samples/version-1.key"
    tickwire steer set run.twt gain 1 --key run.key --hold >held 8>&- &
    eventually says a "8 1 1 10 0"
    tickwire steer watch run.twt system --csv >watched 2>warned 8>&- &
    eventually has_lines watched host 1
    kill -KILL "$recorder"
    eventually grep -q "the recording broke off" warned
    eventually says a "8 1 0.5 10 0"
    tickwire resume run.twt --quiet 8>&- &
    recorder=$!
    exits 0 steer set gain 0 --key run.key --wait 60s
    finish
    same "$(values gain)" "0.5/0 1/1 0.5/2 0/1"
}

test_a_mean_forgets_what_has_left_and_options_that_mislead_are_refused() {
    cat >odd.c <<'END'
#include <tickwire_steering.h>
int main(void)
{
    int value = 100, place = 0;
    tw_sensor *mean = tw_sensor_new(&(struct tw_sensor_options){.name = "mean", .window = 3});
    for (int i = 0; i < 8; i++)
        tw_sense_value(mean, i == 3 ? 0x3p60 : i);
    tw_actuator_new(&(struct tw_actuator_options){
        .name = "odd", .type = TW_INT, .variable = &value, .most = 10, .fallback = TW_RESTORE_DEFAULT});
    tw_actuate_within(tw_actuator_new(&(struct tw_actuator_options){
        .name = "threads", .labels = "1,2,4,8", .type = TW_INT, .variable = &place}), 100);
    return place != 2;
}
END
    tickwire cc odd.c -o odd
    record --steer run.key -- ./odd 2>said &
    refuses "'3' is none of 1,2,4,8" steer set threads 3 --key run.key --wait 60s
    steer set threads 4 --key run.key >/dev/null
    wait $!
    contains said "'odd' does nothing: it is to restore its default"
    same "$(events 'map(select(.name == "mean").parameters.value | if . > 1e18 then "huge" else . end)')" \
        '[0,0.5,1,"huge","huge","huge",5,6]'
    cp run.twt other.twt
    refuses "other.twt is a recording" tickwire measure 'count(mark)' run.twt -o other.twt
    refuses "other.twt is a recording" tickwire classify train a=run.twt b=run.twt -o other.twt
}

test_without_a_recording_they_do_nothing() {
    for flag in -DTICKWIRE_ON -DTICKWIRE_OFF; do
        build steered -Wall -Wextra -Werror "$flag"
        same "$(printf '1\na\nf\nx\n' | ./steered 2>&1 | uniq)" "8 1 0.5 10 0"
    done
    refuses "no recording on this computer" tickwire steer list run.twt
}
