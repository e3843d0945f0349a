# shellcheck shell=bash disable=SC2016,SC2034
# Tries the limits of docs/limits.md on recordings and their clients.
#
# These have their tests in 'make test':
#   a spool's locations; marks in C++     tests/aicos/runtime_test.sh, languages_test.sh
#   OpenMP's nesting; descriptors         tests/aicos/wrappers_test.sh
#   subscribers; backlogs; --max-size     tests/host/feed_test.c, backlog_test.c, long_runs_test.sh
#   the rates of ports and links          tests/sim/accuracy_test.sh, board_test.c, pico_test.c
#   samples of sensors                    tests/host/steering_test.sh
#   the time of an emulation              tests/sim/target_test.sh
# shellcheck source=tests/stress/trying.sh
. "$ROOT/tests/stress/trying.sh"

export RECORD='tickwire record --probe soft -fo run.twt'

# recorded STATEMENTS: builds a program whose main has them, and N for n.
recorded() {
    echo "#include <tickwire.h>
        #include <tickwire_steering.h>
        #include <unistd.h>
        static int value;
        static int descend(int levels) { return levels > 0 ? descend(levels - 1) + 1 : 0; }
        int main(void) { $1; return 0; }" >app.c
    tickwire cc -DN="$n" app.c -o app
}

programs() {
    local record="$RECORD -- ./app" made='tw_sensor_new(&(struct tw_sensor_options){.name = "s", .type = TW_INT, .variable = &value'
    local sensors='recorded "for (int i = 0; i < N; i++) $made})"' window='recorded "$made, .window = N})"'
    local warnings="$record 2>err && echo warnings=\$(grep -c 'does nothing' err)."
    try 'recording: sensors' 4096 0 warnings=0. "$sensors" "$warnings"
    try 'recording: sensors' 4097 0 warnings=1. "$sensors" "$warnings"
    try 'recording: a window' 65536 0 warnings=0. "$window" "$warnings"
    try 'recording: a window' 65537 0 warnings=1. "$window" "$warnings"
    local deep="ulimit -s 1000000; $record && tickwire stats run.twt --json | jq -c ." whole='tickwire info run.twt --json | jq -c "[.locations, .complete]"'
    try 'recording: nesting' $((MIB - 2)) 0 "\"count\":$((MIB - 1))" 'recorded "descend(N)"' "$deep"
    try 'recording: nesting' $((3 * MIB)) 0 "\"count\":$((3 * MIB + 1))" 'recorded "descend(N)"' "$deep"
    try 'recording: locations' $((MIB + 100)) 0 '[1048576,false]' 'source_threads $n; tickwire cc -O2 -pthread app.c -o app' "$record && $whole"
}

excesses() {
    tickwire cc --marks-only -O1 -D_GNU_SOURCE -I"$ROOT" "$ROOT/tests/stress/excess.c" -o excess
    local totals='tickwire info run.twt --json | jq -c "[.events, .lost, .complete]"'
    excess() {
        try "recording: $1" "$2" 0 "$3" : "$RECORD --wrap none -- ./excess $1 \$n && $totals"
    }
    excess points 6000000 '[12,0,true]'
    excess points $((30 * MIB)) '[34,0,false]'
    excess descriptions 63 '[126,0,true]'
    excess descriptions 1000 '[128,0,false]'
    excess handlers 65536 '[65538,0,true]'
    excess handlers 65537 '[65538,1,false]'
    excess handlers 10000000 '[65538,9934464,false]'
    excess names 4096 '[4096,0,true]'
    excess names 4097 '[4096,0,false]'
    excess names 1000000 '[4096,0,false]'
    local files="$RECORD --wrap io -- ./excess paths \$n && tickwire stats run.twt --json | jq -c '[.files | length, (map(.written_bytes) | add)]'"
    try 'recording: paths' 100000 0 '[100000,100000]' : "$files"
    try 'recording: paths' 300000 0 '[100000,300000]' : "$files"
}

# The recording has an agent of its own. Those that live at once yield to the collector, as on a cluster they would not share its cores.
agents() {
    local throng="$RECORD -- $BUILD/tests/stress/throng \$n >away; echo \$(cat away) \$(tickwire info run.twt --json | jq .complete)"
    try 'agents beside one' 65535 0 '0 were sent away true' : "$throng"
    try 'agents beside one' 70000 0 '4465 were sent away false' : "$throng"
    try 'agents at once, with the usual limit of files' 1000 0 '[4096000,true]' : \
        "ulimit -Sn 1024; $RECORD --listen localhost -- nice -n 19 $BUILD/tests/bench/collector agents \$n 1 \$((4096 * n)) &&
        tickwire info run.twt --json | jq -c '[.events, .complete]'"
}

# crowd COUNT COMMAND...: runs so many beside a recording that waits for them, and prints their statuses and messages.
crowd() {
    rm -f ./*.client
    $RECORD --quiet --steer key -- ./app &
    local recorder=$! clients=()
    tickwire steer list run.twt s --wait 60s >/dev/null
    for ((i = 0; i < $1; i++)); do
        "${@:2}" >/dev/null 2>$i.client &
        clients+=($!)
    done
    wait "${clients[@]}"
    touch over
    wait $recorder
    rm over
    echo "$(cat ./*.client | sort | uniq -c | xargs -d '\n')."
}

clients() {
    export -f crowd
    local waiting='recorded "tw_sensor_new(&(struct tw_sensor_options){.name = \"s\", .type = TW_INT, .variable = &value, .period = 0.1});
        while (access(\"over\", F_OK)) usleep(10000)"'
    try 'clients: measuring' 64 0 . "$waiting" '[ "$(crowd $n tickwire measure run_time live:run.twt --for 15s)" = . ] && echo .'
    try 'clients: measuring' 100 0 '36 tickwire: ' "$waiting" 'crowd $n tickwire measure run_time live:run.twt --for 15s'
    try 'clients: steering' 32 0 . "$waiting" '[ "$(crowd $n tickwire steer watch run.twt s --for 15s)" = . ] && echo .'
    try 'clients: steering' 50 0 '18 tickwire: ' "$waiting" 'crowd $n tickwire steer watch run.twt s --for 15s'
    local measure='crowd 1 tickwire measure "$(seq -f "count(line == %g)" -s , $n)" live:run.twt --for 1s'
    try 'clients: measurements' 1024 0 . "$waiting" "[ \"\$($measure)\" = . ] && echo ."
    try 'clients: measurements' 1025 0 '1,024 measurements' "$waiting" "$measure"
    local document='echo "<wirl>$(many $((n / 8)) "<enable><region name=\"main\"/>$(many 8 "<event name=\"e\" at=\"before\"/>")</enable>")</wirl>" >requests.xml'
    try 'requests: events' 65528 0 . "$document; $waiting" '[ "$(crowd 1 tickwire request run.twt requests.xml)" = . ] && echo .'
    try 'requests: events' 65536 0 65535 "$document; $waiting" 'crowd 1 tickwire request run.twt requests.xml'
}

# The program looks at its actuator only when all commands have come.
commands() {
    local options
    read -ra options < <(PKG_CONFIG_PATH=$BUILD/lib/pkgconfig pkg-config --cflags --libs tickwire-steer)
    cc -I"$ROOT" "$ROOT/tests/stress/commander.c" "${options[@]}" -o commander
    local app='recorded "tw_actuator *a = tw_actuator_new(&(struct tw_actuator_options){.name = \"a\", .type = TW_INT, .variable = &value, .most = N});
        while (access(\"over\", F_OK)) usleep(10000); tw_actuate(a)"'
    local steered="$RECORD --quiet --steer key -- ./app & refused=\$(./commander run.twt key \$n); touch over; wait; rm over
        echo \$refused \$(tickwire dump run.twt --where 'cause == 1' --json | jq -c '.events | map(.parameters.value) | [length, first, last]')"
    try 'actuator: commands' 64 0 '0 refused [64,1,64]' "$app" "$steered"
    try 'actuator: commands' 65 0 '1 refused [64,2,65]' "$app" "$steered"
    try 'actuator: commands' 100000 0 '99936 refused [64,99937,100000]' "$app" "$steered"
    try 'actuator: commands to a stopped program' 1000000 0 'it went and came back' "$app" \
        "$RECORD --quiet --steer key -- sh -c 'echo \$\$ >pid; exec ./app' &
        tickwire steer list run.twt a --wait 60s >/dev/null && went=\$(./commander run.twt key \$n \$(cat pid)) &&
        tickwire steer list run.twt a --wait 60s >/dev/null && echo \$went and came back; touch over; wait; rm over"
}

# stall COUNT SECONDS: stops a client with so many measurements for so long, or until the collector has hung up.
stall() {
    $RECORD --quiet -- ./app &
    local recorder=$!
    : >rows
    tickwire measure "$(seq -f 'run_time + %gns' -s , "$1")" live:run.twt --interval 1ms --csv --for 1h >rows 2>client &
    local client=$! sockets i
    while kill -0 $client && [ "$(wc -l <rows)" -lt 2 ]; do sleep 0.1; done
    kill -STOP $client
    sockets=$(find /proc/$recorder/fd -lname 'socket:*' | wc -l)
    for ((i = 0; i < $2 && $(find /proc/$recorder/fd -lname 'socket:*' | wc -l) >= sockets; i++)); do sleep 1; done
    kill -CONT $client
    touch over
    wait
    rm over
    echo "cut off: $(grep -cm 1 'fell too far behind' client); complete: $(tickwire info run.twt --json | jq .complete)"
}

# stall_watcher COUNT: stops a steering client while so many programs declare 12 MB of sensors each.
stall_watcher() {
    $RECORD --quiet -- sh -c "until [ -e stopped ]; do sleep 0.1; done; for i in \$(seq $1); do ./app; done; touch declared
        until [ -e over ]; do sleep 0.1; done" &
    : >rows
    tickwire steer watch run.twt --wait 60s --json-lines >rows 2>client &
    local client=$! status=0
    while kill -0 $client && [ ! -s rows ]; do sleep 0.1; done
    kill -STOP $client
    touch stopped
    until [ -e declared ]; do sleep 0.1; done
    kill -CONT $client
    # Samples come again when it has caught up, and the first says how many it has missed.
    while kill -0 $client 2>/dev/null && ! grep -q '"lost": *[1-9]' rows; do sleep 0.1; done
    touch over
    wait $client || status=$?
    wait
    rm stopped declared over
    echo "status $status: $(cat client)."
}

backlogs() {
    export -f stall stall_watcher
    local declaring='recorded "static char text[1001]; for (int i = 0; i < 1000; i++) text[i] = 97;
        for (int i = 0; i < 4000; i++) tw_sensor_new(&(struct tw_sensor_options){.name = text, .tags = text, .labels = text})"'
    try 'a stopped watcher: programs' 10 0 'status 0: .' "$declaring" 'stall_watcher $n'
    try 'a stopped watcher: programs' 30 0 'fell too far behind' "$declaring" 'stall_watcher $n'
    local waiting='recorded "while (access(\"over\", F_OK)) usleep(10000)"'
    try 'a stopped client: measurements' 100 0 'cut off: 0; complete: true' "$waiting" 'stall $n 2'
    try 'a stopped client: measurements' 1000 0 'cut off: 1; complete: true' "$waiting" 'stall $n 200'
}

excesses
programs
clients
commands
backlogs
agents
[ $failures = 0 ]
